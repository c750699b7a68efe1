"""What the card of a set says."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import numpy as np

from dicewright.core.labels import pieces_of, value_name
from dicewright.core.messages import DiceError
from dicewright.core.vectors import Floats, frame, unit
from dicewright.design.dice_set import DiceSet
from dicewright.design.die import Design
from dicewright.design.resolve import from_table, named_sets
from dicewright.design.tournament import (
    Tournament,
    capitalised,
    diagram_of,
    magic_columns,
    tournament_of,
)
from dicewright.engraving.marks.motif import Lettering
from dicewright.engraving.outlines import paths
from dicewright.engraving.outlines.bidi import runs, starts_right_to_left
from dicewright.engraving.outlines.fonts import BOLD, BUNDLED, BUNDLED_BOLD, load_font
from dicewright.engraving.outlines.icons import CREDIT, needs_credit
from dicewright.engraving.outlines.text_lines import set_line
from dicewright.export.card_pdf import (
    Card,
    DrawnLine,
    Entry,
    Section,
    Type,
    page_pdf,
    small_cards_pdf,
)
from dicewright.export.diagram import Node
from dicewright.export.render import FROM_ABOVE

from .finished import DEFAULT_COLOUR, FinishedDie
from .labelling import shows_icons
from .summary import how_often

_MAX_PLAYERS = 8  # dice for which the diagram and the table of odds can be read
_MEDIUM = 500
_LIGHT = unit(np.array([-0.3, 0.5, 1]))

_ORIGIN = "Where the numbers come from"
_ORIGINS = {
    "condorcet": "Three voters rank three candidates, and give each a face: one voter from 1 to 3, "
    "one from 4 to 6, and one from 7 to 9. As Condorcet saw in 1785, majorities can run in a ring.",
    "efron": "The statistician Bradley Efron found these dice. Each beats the next round the ring "
    "two times in three, and no ring of four dice does better.",
    "go-first": "Robert Ford and Eric Harshbarger found this way to share out the numbers from 1 "
    "to 48, so that one roll settles the order of play.",
    "grime": "The mathematician James Grime named these dice so that each beats the next in the "
    "alphabet, and also the one whose name is a letter longer. Both orders run in a ring.",
    "miwin": "Michael Winkelmann devised these dice. Each number from 1 to 9 is on two of them, "
    "and every die's faces add up to 30.",
    "oskar": "The puzzle maker Oskar van Deventer shared out the numbers from 1 to 21, so that "
    "whichever two dice are taken, a third beats them both.",
    "rpsls-strong": "A computer searched for numbers that make the weakest of the ten wins as "
    "strong as it could. Every one is 23/40 or better.",
    "sicherman": "George Sicherman found the only other way to number two cubes with whole numbers "
    "above zero that keeps the usual odds of every total.",
}


def card_for(dice_set: DiceSet, dice: Sequence[FinishedDie]) -> Card:
    """The card of a game, with its diagram and odds, or else one that shows the dice."""
    games, names = _contest(dice_set), [die.design.title for die in dice]
    entries, diagram, odds = list(map(_entry, dice)), None, []
    if games:
        nodes = {
            name: Node(
                each.name, each.colour, () if each.name == die.design.emblem else each.emblem
            )
            for name, each, die in zip(names, entries, dice, strict=True)
        }
        diagram = diagram_of(games, dice_set, nodes)
        odds = [[_odds(games, ours, theirs) for theirs in names] for ours in names]
    rules = [*(_rules(games) if games else []), *dice_set.instructions]
    sections = [
        Section("How to play" if rules else "Where to look", [*rules, *_readings(dice)]),
        _origin(dice_set, entries) or Section("Fair by design", [] if games else _fairness(dice)),
    ]
    footnote = f"Made with Dicewright. {_balance(dice)} Printing adds errors of its own."
    return Card(
        title=dice_set.heading,
        dedications=dice_set.dedications,
        dice=entries,
        diagram=diagram,
        odds=odds,
        sections=[section for section in sections if section.paragraphs],
        footnote=f"{footnote} {CREDIT}" if _shows_icons(dice_set) else footnote,
    )


def card_files(
    card: Card, dice_set: DiceSet, panels: tuple[int, int]
) -> Iterator[tuple[str, bytes]]:
    """The card as a page, as small cards that fold into `panels`, and for Braille dice as text."""
    plain, paper = BUNDLED / "Barlow-Medium.ttf", dice_set.extras.paper
    type_ = Type(plain=plain, bold=BUNDLED_BOLD, covers=cache(load_font().covers), draw=_drawn)
    yield "-card.pdf", page_pdf(card, paper, type_)
    yield "-box-card.pdf", small_cards_pdf(card, paper, type_, dice_set.extras.sets, panels)
    if any(design.has_braille for design in dice_set.dice):
        yield "-card.txt", _spoken(card)


def _contest(dice_set: DiceSet) -> Tournament | None:
    """The dice's games against each other, if they are few and that is what they are for."""
    if len(dice_set.dice) > _MAX_PLAYERS:
        return None
    try:
        games = tournament_of(dice_set)
    except DiceError:  # they do not all show numbers
        return None
    are_rivals = len({design.die for design in dice_set.dice}) == 1 and not dice_set.instructions
    return (
        games if games.cycles or (are_rivals and any(map(games.best_replies, games.dice))) else None
    )


def _odds(games: Tournament, ours: str, theirs: str) -> tuple[str, bool]:
    if ours == theirs:
        return "", False
    return str(games.matches[ours, theirs].win), games.beats(ours, theirs)


def _rules(games: Tournament) -> list[str]:
    ties = "; on a tie, roll again" * any(match.tie for match in games.matches.values())
    if not games.cycles:
        return [f"Each player rolls a die, and the higher number wins{ties}."]
    replies = {name: games.best_replies(name) for name in games.dice}
    picks = ", ".join(
        f"{capitalised(best[0])} against {capitalised(name)}"
        for name, best in replies.items()
        if best
    )
    always = "Whichever they took, another die beats it. " if all(replies.values()) else ""
    return [
        "Let your opponent choose a die first, then choose yours. Both roll, and the higher number "
        f"takes the point{ties}. The edge is small, so play to 20 points or more.",
        f"{always}The best replies: {picks}.",
    ]


def _readings(dice: Sequence[FinishedDie]) -> list[str]:
    names = dict[str, list[str]]()
    for die in dice:
        names.setdefault(die.report.read, []).append(capitalised(die.design.title))
    return [
        f"Read {', '.join(these) if len(names) > 1 or len(dice) == 1 else 'each die'} {rule}."
        for rule, these in names.items()
        if rule != "on the top face"
    ]


def _origin(dice_set: DiceSet, entries: Sequence[Entry]) -> Section | None:
    """The story of a named set that is still itself, or the magic square that the dice make."""
    for name, table in named_sets().items():
        if name in _ORIGINS and table["title"] == dice_set.title:
            theirs = from_table(table, {}).dice
            if [(d.title, d.values) for d in theirs] == [
                (d.title, d.values) for d in dice_set.dice
            ]:
                return Section(_ORIGIN, [_ORIGINS[name]])
    order = len(entries)
    if order < 3 or order % 2 == 0 or any(design.odds for design in dice_set.dice):
        return None
    by_values = {
        frozenset(design.values): entry
        for design, entry in zip(dice_set.dice, entries, strict=True)
        if len(set(Counter(design.values).values())) == 1
    }
    for columns in (magic_columns(order), np.transpose(magic_columns(order)).tolist()):
        dice = [by_values.get(frozenset(map(str, column))) for column in columns]
        if all(dice):
            total = sum(columns[0])
            words = (
                f"Each die is one column of this {order} \N{MULTIPLICATION SIGN} {order} magic "
                f"square. Its rows, columns and diagonals all add up to {total}, so every die has "
                f"the same average, {total // order}."
            )
            return Section(_ORIGIN, [words], list(zip(filter(None, dice), columns, strict=True)))
    return None


def _fairness(dice: Sequence[FinishedDie]) -> list[str]:
    if any(die.design.odds or not die.design.balance for die in dice):
        return []
    return [
        "By symmetry, every way of landing is like every other. Marks take more from some faces "
        "than from others, and are balanced to make up for it."
    ]


def _balance(dice: Sequence[FinishedDie]) -> str:
    if loaded := [die.design.title for die in dice if die.design.odds]:
        return f"Loaded on purpose: {', '.join(loaded)}."
    if all(die.gcode for die in dice):
        stage, worst = "sliced", max(die.report.sliced_offset_um or 0 for die in dice)
    elif any(any(die.design.aim) for die in dice):
        return "Each die is weighted to cancel the offset that its slicer adds."
    else:
        stage, worst = "designed", max(die.report.offset_um for die in dice)
    bound = max(np.ceil(worst * 10) / 10, 0.1)
    return f"As {stage}, each die's centre of mass is within {bound:g} micrometres of its centre."


def _shows_icons(dice_set: DiceSet) -> bool:
    texts = [dice_set.heading, *dice_set.dedications, *(d.title for d in dice_set.dice)]
    return any(map(needs_credit, texts)) or any(map(shows_icons, dice_set.dice))


@lru_cache(maxsize=256)
def _drawn(text: str, paragraph: str, strong: bool) -> DrawnLine:
    right_to_left = starts_right_to_left(paragraph)
    line = set_line(text, 0.002, weight=BOLD if strong else _MEDIUM, right_to_left=right_to_left)
    seen = (
        run.text[::-1] if run.is_right_to_left else run.text for run in runs(text, right_to_left)
    )
    return DrawnLine(paths.rings(line.outline), line.width, "".join(seen))


def _spoken(card: Card) -> bytes:
    """The card in sentences, for a screen reader. It names nobody, if it is for several."""
    names = [die.name for die in card.dice]
    wins = [
        f"{winner} beats {loser}, winning {odds} of their games."
        for winner, row in zip(names, card.odds, strict=False)
        for loser, (odds, beats) in zip(names, row, strict=True)
        if beats
    ]
    faces = [f"{die.name} has the values {die.values}." for die in card.dice]
    heading = [card.title, *card.dedications] if len(card.dedications) == 1 else [card.title]
    parts = [heading, faces, wins, *(each.paragraphs for each in card.sections), [card.footnote]]
    return "\n".join(
        "".join(f"{line}\n" for line in part if line) for part in parts if part
    ).encode()


def _entry(die: FinishedDie) -> Entry:
    design, emblem_rings = die.design, []
    if design.emblem != "none":
        font = load_font(design.font, design.weight, design.features)
        emblem = Lettering(font, design.depth, 0.005, emblem=design.emblem).emblem_outline()
        emblem_rings = paths.rings(paths.moved(emblem, 1 / paths.extent(emblem).max()))
    name, colour = capitalised(design.title), design.colour or DEFAULT_COLOUR
    return Entry(name, colour, _values(design), emblem_rings, *_picture(die))


def _picture(die: FinishedDie) -> tuple[list[tuple[Floats, float]], list[Floats]]:
    """The lit faces and the marks that are seen from nearly above the last label."""
    order = {value: i for i, value in enumerate(die.design.values)}
    labels = [place for place in die.places if place.drawing]
    last = max(labels, key=lambda label: order.get(label.value, -1), default=None)
    view = FROM_ABOVE @ (last.axes if last else frame(die.sharp.normals[0]))
    points, normals = die.sharp.vertices @ view[:2].T, die.sharp.normals @ view.T
    middle, size = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max()
    faces = [
        ((points[face] - middle) / size, 0.6 + 0.4 * max(normal @ _LIGHT, 0))
        for face, normal in zip(die.sharp.faces, normals, strict=True)
        if normal[2] > 0 and len(face)
    ]
    seen = (ring for label in labels if normals[label.face, 2] > 0 for ring in label.rings)
    return faces, [(ring @ view[:2].T - middle) / size for ring in seen]


def _values(design: Design) -> str:
    values = [_in_words(value) or "blank" for value in design.values]
    if design.font and not load_font().covers("".join(values)):
        return "as engraved"
    times, counts = design.solid.rests // len(values), Counter(values)
    if len(values) > 6 and len(counts) <= len(values) / 2:
        return ", ".join(f"{value} ({how_often(n * times)})" for value, n in counts.items())
    listed = ", ".join(values)
    if (
        len(values) > 6
        and values[0].isdecimal()
        and values == [str(int(values[0]) + n) for n in range(len(values))]
    ):
        listed = f"{values[0]} to {values[-1]}"
    return f"{listed} (each {how_often(times)})" if times > 1 else listed


def _in_words(value: str) -> str:
    """A value on one line, with each icon and picture by its name."""
    pieces = pieces_of(value_name(value))
    words = (p.content.strip(":") if p.kind == "icon" else p.content for p in pieces)
    return " ".join(" ".join(words).split())
