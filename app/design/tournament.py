"""Exact odds between dice, and a set's designs as the players in a tournament."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, cycle, islice, pairwise, permutations
from typing import NamedTuple

from dicewright.core.messages import DiceError, mention
from dicewright.export.diagram import Diagram, Node, Win, lay_out

from .dice_set import COLOURS, DiceSet
from .die import REROLL

Value = int | Fraction

MAX_COMPARED = 40
MAX_SUMMED = 20
MAX_CYCLES = 200

_MAX_WORK = 3_000_000  # totals times faces, over all the dice of a sum
_MAX_PATHS = 50_000


class Match(NamedTuple):
    """The exact chances of one game, for the first player. They sum to 1."""

    win: Fraction
    tie: Fraction
    loss: Fraction


def added(dice: Iterable[Sequence[Value]]) -> Counter[Value]:
    """In how many ways these dice, each given by its faces, make each total."""
    ways, work = Counter[Value]({0: 1}), 0
    for faces in dice:
        single = Counter(faces)
        work += len(ways) * len(single)
        if work > _MAX_WORK:
            raise DiceError(
                f"These dice have too many different totals; use fewer, or a smaller "
                f"{mention('sum')}.",
                "sum",
            )
        before, ways = ways, Counter()
        for total, times in before.items():
            for face, copies in single.items():
                ways[total + face] += times * copies
    return ways


def match(ours: Counter[Value], theirs: Counter[Value]) -> Match:
    """How often our total is above, equal to and below theirs, given the ways to make each."""
    values = sorted(theirs)
    up_to = [0, *accumulate(theirs[value] for value in values)]
    wins = sum(ways * up_to[bisect_left(values, value)] for value, ways in ours.items())
    unbeaten = sum(ways * up_to[bisect_right(values, value)] for value, ways in ours.items())
    games = ours.total() * up_to[-1]
    return Match(*(Fraction(n, games) for n in (wins, unbeaten - wins, games - unbeaten)))


@dataclass(frozen=True, eq=False)
class Tournament:
    """Each player rolls `count` copies of one die, and the higher total wins."""

    dice: Mapping[str, Sequence[Value]]
    count: int = 1

    @cached_property
    def matches(self) -> dict[tuple[str, str], Match]:
        """For each ordered pair of different dice, the first one's chances against the second."""
        ways = {name: added([faces] * self.count) for name, faces in self.dice.items()}
        return {(a, b): match(ways[a], ways[b]) for a, b in permutations(self.dice, 2)}

    def beats(self, a: str, b: str) -> bool:
        """Whether `a` wins more often than it loses against `b`; ties do not count."""
        return a != b and self.matches[a, b].win > self.matches[a, b].loss

    def mean(self, name: str) -> Fraction:
        return Fraction(self.count * sum(self.dice[name]), len(self.dice[name]))

    def best_replies(self, name: str) -> list[str]:
        margins = {
            other: self.matches[other, name].win - self.matches[other, name].loss
            for other in self.dice
            if self.beats(other, name)
        }
        return [other for other, margin in margins.items() if margin == max(margins.values())]

    def weakest_link(self, cycle: Sequence[str]) -> Fraction:
        return min(self.matches[pair].win for pair in pairwise([*cycle, cycle[0]]))

    @cached_property
    def cycles(self) -> list[tuple[str, ...]]:
        """Rings in which each die beats the next, longest and strongest first.

        A large set can have millions, so the search is bounded.
        """
        found = (
            path for path in islice(self._paths(), _MAX_PATHS) if self.beats(path[-1], path[0])
        )
        return sorted(found, key=lambda c: (-len(c), -self.weakest_link(c)))[:MAX_CYCLES]

    def _paths(self) -> Iterator[tuple[str, ...]]:
        """Chains of wins that start from their earliest die and could still return to it."""
        names = list(self.dice)
        beaten = {a: [b for b in names if self.beats(a, b)] for a in names}
        for i, start in enumerate(names):
            returning = {start}
            while more := {n for n in names[i:] if returning.intersection(beaten[n])} - returning:
                returning |= more
            paths: list[tuple[str, ...]] = [(start,)]
            while paths:
                yield (path := paths.pop())
                paths += [(*path, n) for n in beaten[path[-1]] if n in returning and n not in path]


def magic_columns(order: int) -> list[list[int]]:
    """The columns of the Siamese magic square of an odd order, each from the top."""
    return [
        [
            order * ((row + column + 1 + order // 2) % order) + (row + 2 * column + 1) % order + 1
            for row in range(order)
        ]
        for column in range(order)
    ]


def capitalised(name: str) -> str:
    """A die's name as a card or a box gives it: Rock, but d20 and iPhone."""
    is_word = name.islower() and not re.match(r"d[\d%]", name)
    return name[0].title() + name[1:] if is_word else name


def numbers(labels: Iterable[str], name: str) -> list[Value]:
    """A die's values. A face that is rolled again never counts."""
    values: list[Value] = []
    for typed in labels:
        if typed == REROLL:
            continue
        label = typed.strip().replace("\N{MINUS SIGN}", "-")
        if not re.fullmatch(r"[+-]?(\d{1,18}(\.\d{1,9})?|\d{1,9}/[1-9]\d{0,8})", label):
            message = f'Odds need numbers, and {name} has the face "{label[:40]}".'
            raise DiceError(message, die=name, face=label)
        value = Fraction(label)
        values.append(int(value) if value.denominator == 1 else value)
    if not values:
        raise DiceError(f"Odds need numbers, and {name} has none.", die=name)
    return values


def tournament_of(dice_set: DiceSet, count: int = 1) -> Tournament:
    if not 2 <= len(dice_set.dice) <= MAX_COMPARED:
        raise DiceError(f"Odds need from 2 to {MAX_COMPARED} dice.")
    if any(design.odds for design in dice_set.dice):
        raise DiceError("A loaded die's odds are not exact, so they cannot be compared.", "odds")
    return Tournament({d.title: numbers(d.values, d.title) for d in dice_set.dice}, count)


def diagram_of(
    games: Tournament, dice_set: DiceSet | None = None, nodes: Mapping[str, Node] | None = None
) -> Diagram:
    """Who beats whom, with the strongest of the longest cycles running round the outside.

    Each die is its name on a disc of its colour, unless `nodes` says how to draw them.
    """
    designs = dice_set.dice if dice_set else ()
    colours = dict(zip(games.dice, cycle(COLOURS))) | {
        d.title: d.colour for d in designs if d.colour
    }
    ring: Sequence[str] = games.cycles[0] if games.cycles else ()
    names = [*ring, *(name for name in games.dice if name not in ring)]
    wins = [
        Win(
            names.index(a),
            names.index(b),
            dice_set.verb(a, b) if dice_set else "beats",
            str(match.win),
        )
        for (a, b), match in games.matches.items()
        if games.beats(a, b)
    ]
    nodes = nodes or {name: Node(name, colours[name]) for name in names}
    return lay_out([nodes[name] for name in names], wins)
