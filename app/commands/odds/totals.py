"""The odds of a handful of dice, of their sum or of how many show one label, with a chart."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from html import escape
from itertools import accumulate
from math import ceil
from textwrap import wrap
from typing import Any, NamedTuple

from dicewright.core.messages import DiceError, letter, mention, suggestion
from dicewright.core.results import Result, TextTable
from dicewright.design.dice_set import DiceSet
from dicewright.design.die import REROLL, Design
from dicewright.design.label_lists import range_in, split_labels
from dicewright.design.options import faces_of, labels_listed
from dicewright.design.tournament import Value, added, numbers

MAX_IN_A_HANDFUL = 200

_MAX_FACES = 1_000
_SEVERAL = re.compile(r"\s*([1-9][0-9]{0,5})?\s*(d(?:[1-9][0-9]{0,2}|%))\s*", re.IGNORECASE)
_NOTATION = re.compile(r"\s*\d*d(\d+|%|f)\b[^,;|]*", re.IGNORECASE)  # such as 2d6+3

Listed = Sequence[str | Iterable[Any]] | Mapping[str, str | Iterable[Any]]
"""Dice by their values: as typed, such as "red=1,5,9", "d6" or "3d6", or as lists."""
Chances = Mapping[Value, Fraction]

_LONGEST_BAR = 30  # characters
_LONGEST_FRACTION = 15  # characters; a longer one is left to the JSON
_WIDTH, _HEIGHT, _MARGIN = 720, 260, 56  # of the chart's plot
_BARS, _LINE, _INK = "#2f66b3", "#c8402f", "#22252b"


class Handful(NamedTuple):
    """So many of one die, rolled together."""

    labels: Sequence[str]
    dice: int = 1


def handfuls_listed(given: Listed, *, counting: bool) -> dict[str, Handful]:
    """By name. One that has none gets a letter. Only for `counting` can a label be text."""
    if isinstance(given, Mapping):
        entries = list(given.items())
    else:
        entries = [_named(entry) for entry in ([given] if isinstance(given, str) else given)]
    found: dict[str, Handful] = {}
    for i, (typed, values) in enumerate(entries):
        name = " ".join("".join(filter(str.isprintable, str(typed))).split()) or letter(i)
        if name in found:
            raise DiceError(f'Two dice are called "{name}".', "die", die=name)
        found[name] = _handful(values, counting)
        if not 0 < len(found[name].labels) <= _MAX_FACES:
            raise DiceError(f"A die needs from 1 to {_MAX_FACES:,} faces here.", "die", die=name)
    return found


def handfuls_of(dice_set: DiceSet) -> dict[str, Handful]:
    for design in dice_set.dice:
        if design.odds:
            raise DiceError(
                f"{design.title} is loaded, so its odds are not exact. To take them as they were "
                f"asked for, list each label as often as its weight, with {mention('die')}.",
                die=design.title,
            )
    return {design.title: Handful(design.values) for design in dice_set.dice}


def _named(entry: str | Iterable[Any]) -> tuple[str, str | Iterable[Any]]:
    if not isinstance(entry, str):
        return "", entry
    name, _, values = entry.partition("=")
    is_named = name.strip() and values[:1] not in ("", ",") and not re.search('[,;"]', name)
    return (name, values) if is_named else ("", entry)  # "=" may be a label, or part of one


def _handful(values: str | Iterable[Any], counting: bool) -> Handful:
    if not isinstance(values, str):
        return Handful(_labels([str(value) for value in values], counting))
    if several := _SEVERAL.fullmatch(values):
        return Handful(faces_of(several[2]), int(several[1] or 1))
    if _NOTATION.fullmatch(values):
        raise DiceError(
            f'"{values[:40]}" is not one kind of die from d1 to d999. Give each part its own '
            f"{mention('die')}, as in 2d6, then -1,0,1, then 3.",
            "die",
        )
    return Handful(_labels(split_labels(values), counting))


def _labels(typed: Sequence[str], counting: bool) -> list[str]:
    """A list such as 1-3,MISS, which fills a d6 only as text, is read as a build would."""
    text, spelt = labels_listed(typed, ranges=False), labels_listed(typed)
    is_certain = any(found.is_certain for found in map(range_in, typed) if found)
    if not counting or is_certain or not 1 < len(text) < len(spelt) < 6:
        return spelt
    fills_a_d6 = Design(die="d6").is_filled_by
    return text if fills_a_d6(text) and not fills_a_d6(spelt) else spelt


class Totals(Result):
    """The exact chance of each outcome, from the least to the greatest."""

    totals: Chances
    at_least: Chances
    mean: Fraction
    summary: str  # what was rolled and counted

    def lines(self) -> list[str]:
        return [self.summary, "", *self._table(_LONGEST_BAR).as_lines()]

    def chart(self) -> bytes:
        return chart_svg(self.totals, self.at_least, self.summary)

    def _repr_html_(self) -> str:
        source = f"data:image/svg+xml;base64,{b64encode(self.chart()).decode()}"
        return f'<img src="{source}" alt="{escape(self.summary)}">' + self._table(0).as_html()

    def _table(self, longest_bar: int) -> TextTable:
        most, rows = max(self.totals.values()), []
        for total, chance in self.totals.items():
            exact = str(chance) if len(str(chance)) <= _LONGEST_FRACTION else ""
            bar = "#" * round(longest_bar * chance / most)
            rows.append((total, exact, _percent(chance), _percent(self.at_least[total]), bar))
        return TextTable(("total", "exactly", "chance", "at least", ""), rows)


def chart_svg(chances: Chances, at_least: Chances, title: str) -> bytes:
    """A bar for each total, on the left scale, under the line of "at least", on the right one."""
    step, most = _WIDTH / len(chances), max(chances.values())
    labelled = ceil(len(chances) * (2 + max(len(str(total)) for total in chances)) / 90)
    parts, line = [], []
    for i, (total, chance) in enumerate(chances.items()):
        middle, height = (i + 0.5) * step, float(chance / most) * _HEIGHT
        parts.append(
            f'<rect x="{middle - 0.42 * step:.1f}" y="{_HEIGHT - height:.1f}" '
            f'width="{0.84 * step:.2f}" height="{height:.1f}" fill="{_BARS}"/>'
        )
        line.append(f"{middle:.1f},{_HEIGHT * float(1 - at_least[total]):.1f}")
        if i % labelled == 0:
            parts.append(_text(str(total), middle, _HEIGHT + 18, "middle"))
    parts.append(
        f'<polyline points="{" ".join(line)}" fill="none" stroke="{_LINE}" stroke-width="2"/>'
    )
    for share in (0, 0.5, 1):
        level = _HEIGHT * (1 - share) + 4
        parts.append(_text(f"{float(most) * share:.1%}", -6, level, "end", _BARS))
        parts.append(_text(f"{share:.0%}", _WIDTH + 6, level, "start", _LINE))
    parts += [
        _text("exactly", -48, -14, "start", _BARS),
        _text("at least", _WIDTH + 48, -14, "end", _LINE),
    ]
    printable = "".join(filter(str.isprintable, title))
    for i, row in enumerate(wrap(printable, 100)[:2]):
        parts.append(_text(row, _WIDTH / 2, 16 * i - 38, "middle"))
    frame = f"{-_MARGIN} {-_MARGIN} {_WIDTH + 2 * _MARGIN} {_HEIGHT + _MARGIN + 30}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{frame}" width="{_WIDTH + 2 * _MARGIN}" '
        'font-family="sans-serif" font-size="13" style="background:#fff">'
        f"<title>{escape(printable)}</title>{''.join(parts)}</svg>"
    ).encode()


def _text(text: str, x: float, y: float, anchor: str, colour: str = _INK) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(text)}</text>'


def _percent(chance: Fraction) -> str:
    """Never rounded to an impossibility or a certainty."""
    if 0 < chance < Fraction(1, 20_000):
        return "<0.01%"
    return ">99.99%" if 0 < 1 - chance < Fraction(1, 20_000) else f"{float(chance):.2%}"


def totals_of(handfuls: Mapping[str, Handful], label: str | None) -> Totals:
    """Of the sum of all the dice or, given a label, of how many of them show it."""
    rolled = sum(handful.dice for handful in handfuls.values())
    if rolled > MAX_IN_A_HANDFUL:
        raise DiceError(f"That is {rolled:,} dice; the limit is {MAX_IN_A_HANDFUL}.", "die")
    dice: list[Sequence[Value]] = []
    for name, (labels, count) in handfuls.items():
        dice += [numbers(labels, name) if label is None else _hits(labels, label)] * count
    known = [each for handful in handfuls.values() for each in handful.labels]
    if label is not None and not any(map(any, dice)):
        hint = _on_ranges(known) or suggestion(label, known)
        raise DiceError(f'No die shows "{label}".{hint}', "count")

    chances = _chances(dice)
    mean = sum((total * chance for total, chance in chances.items()), Fraction())
    from_the_top = list(accumulate(reversed(list(chances.values()))))
    return Totals(
        totals=chances,
        at_least=dict(zip(chances, reversed(from_the_top), strict=True)),
        mean=mean,
        summary=_summary(dice, label, chances, mean) + _on_ranges(known),
    )


def _hits(labels: Sequence[str], label: str) -> list[Value]:
    """An emoji is the same label as the icon that is cut for it."""
    from dicewright.engraving.outlines.icons import with_icons

    wanted = with_icons(label.strip()).casefold()
    shown = [with_icons(each).casefold() for each in labels if each != REROLL]
    hits: list[Value] = [int(each == wanted) for each in shown]
    return hits or [0]


def _on_ranges(labels: Sequence[str]) -> str:
    """A sentence on the first label that could have been meant as a range, if any could."""
    for label in labels:
        if found := range_in(label):
            return f" {label} is one label here; for a range, write {found.with_dots}."
    return ""


def _chances(dice: Sequence[Sequence[Value]]) -> dict[Value, Fraction]:
    ways = added(dice)
    throws = ways.total()
    return {total: Fraction(ways[total], throws) for total in sorted(ways)}


def _summary(
    dice: Sequence[Sequence[Value]], label: str | None, chances: Chances, mean: Fraction
) -> str:
    many = "1 die" if len(dice) == 1 else f"{len(dice)} dice"
    if label is not None:
        return f'How many of {many} show "{label}". The mean is {float(mean):.4g}.'
    summary = f"The total of {many}. The mean is {float(mean):.6g}."
    ordinary = [list(range(1, len(faces) + 1)) for faces in dice]
    is_odd = [sorted(faces) for faces in dice] != ordinary
    if is_odd and min(chances) == len(dice) and chances == _chances(ordinary):
        kinds = " + ".join(f"{n}d{sides}" for sides, n in Counter(map(len, dice)).items())
        summary += f" Every total is exactly as likely as with ordinary dice, {kinds}."
    return summary
