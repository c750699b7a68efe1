"""Finding dice that obey given rules, with the weakest win as strong as it can be.

A win must take more than half of all games. Breaking a tie never costs a win, so it is enough to
search the orders of all the faces. Annealing finds a good order quickly. An integer program then
either betters it or proves that nothing can.
"""

import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction
from itertools import combinations
from math import comb, exp
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array, vstack

from dicewright.core.messages import DiceError
from dicewright.core.vectors import Ints
from dicewright.design.tournament import Tournament

MAX_INVENTED = 12
MAX_SIDES = 20

_MAX_CONSTRAINTS = 60_000  # the solver gets nowhere with more, and overruns its time
_QUICKLY_SOLVED = 5_000
_DIVISORS_SHARE = 0.5  # of the time that is left, for each divisor of the sides

Order = list[int]
"""The die that each face belongs to, from the lowest face up."""

Pairs = Sequence[tuple[int, int]]


class Outcome(NamedTuple):
    """The dice that a search found, if any, and the chance of their least likely win."""

    status: Literal["proven best", "best found", "impossible", "none found"]
    dice: dict[str, list[int]]
    weakest: Fraction | None


def invent(rules: Sequence[tuple[str, str]], sides: int, seconds: float) -> Outcome:
    """The best dice found in about `seconds`. Each rule is a winner and a loser."""
    deadline = time.monotonic() + seconds
    names = list(dict.fromkeys(name for rule in rules for name in rule))
    _check(rules, names, sides)
    pairs = [(names.index(a), names.index(b)) for a, b in dict.fromkeys(rules)]

    # Repeating each face changes no odds, so the best dice with a divisor of the sides are a start.
    found: dict[int, Order] = {}
    for fewer in (n for n in range(1, sides + 1) if sides % n == 0):
        starts = [_repeated(order, fewer // n) for n, order in found.items() if fewer % n == 0]
        share = 1 if fewer == sides else _DIVISORS_SHARE
        found[fewer], proven = _search(
            pairs,
            max(starts, key=lambda order: _weakest(order, pairs), default=[*range(len(names))]),
            seconds=share * (deadline - time.monotonic()),
            most_constraints=_MAX_CONSTRAINTS if fewer == sides else _QUICKLY_SOLVED,
        )
    best = found[sides]
    if 2 * _weakest(best, pairs) <= sides**2:
        return Outcome("impossible" if proven else "none found", {}, None)

    dice = dict(zip(names, _smallest_values(best, pairs), strict=True))
    weakest = min(Tournament(dice).matches[rule].win for rule in rules)
    if weakest != Fraction(_weakest(best, pairs), sides**2):
        raise AssertionError("the dice do not win as often as the search claimed")
    return Outcome("proven best" if proven else "best found", dice, weakest)


def _search(
    pairs: Pairs, start: Order, *, seconds: float, most_constraints: int
) -> tuple[Order, bool]:
    """An order that is no worse than `start`, and whether it is proven best."""
    deadline, count = time.monotonic() + seconds, max(start) + 1
    sides = len(start) // count
    fresh = _anneal(pairs, [*range(count)] * sides, deadline - 0.7 * seconds)
    continued = _anneal(pairs, start, deadline - 0.5 * seconds)
    best = max(fresh, continued, key=lambda order: _weakest(order, pairs))
    least = max(_weakest(best, pairs), sides**2 // 2) + 1
    if least > sides**2 or 2 * comb(count, 3) * sides**3 > most_constraints:
        return best, least > sides**2
    better, proven = _solve(pairs, count, sides, least, deadline - time.monotonic())
    return better or best, proven


def _repeated(order: Order, times: int) -> Order:
    return [die for die in order for _ in range(times)]


def _check(rules: Sequence[tuple[str, str]], names: list[str], sides: int) -> None:
    if len(names) > MAX_INVENTED or sides > MAX_SIDES:
        raise DiceError(
            f"That is too large: the limit is {MAX_INVENTED} dice of {MAX_SIDES} sides."
        )
    for winner, loser in rules:
        if winner == loser:
            raise DiceError(f"{winner} cannot beat itself.")
        if (loser, winner) in rules:
            raise DiceError(
                f"The rules contradict each other: {winner} and {loser} each beat the other."
            )


def _wins(order: Order) -> list[list[int]]:
    """[a][b]: of all the games between dice a and b, how many a wins."""
    count = max(order) + 1
    below, wins = [0] * count, [[0] * count for _ in range(count)]
    for die in order:
        wins[die] = [won + lower for won, lower in zip(wins[die], below, strict=True)]
        below[die] += 1
    return wins


def _weakest(order: Order, pairs: Pairs) -> int:
    wins = _wins(order)
    return min(wins[a][b] for a, b in pairs)


def _anneal(pairs: Pairs, start: Order, deadline: float) -> Order:
    """Move one face at a time, to a place drawn by how far the wins fall short of a new record."""
    chance, count = random.Random(0), max(start) + 1
    sides = len(start) // count
    sign = [[0] * count for _ in range(count)]
    for a, b in pairs:
        sign[a][b], sign[b][a] = 1, -1
    order = start.copy()
    best, record, stale = order.copy(), _weakest(order, pairs), 0
    while stale < 400 * len(order) and record < sides**2 and time.monotonic() < deadline:
        die = order.pop(chance.randrange(len(order)))
        # How far each of this die's rules falls short, with the face at the very bottom.
        own = _wins([die, *order])[die]
        short = [
            record + 1 - (own[b] if sign[die][b] > 0 else sides**2 - own[b]) for b in range(count)
        ]
        costs = [0]
        for other in order:
            was = max(short[other], 0) ** 2
            short[other] -= sign[die][other]
            costs.append(costs[-1] + max(short[other], 0) ** 2 - was)
        lowest, heat = min(costs), (0.15, 0.4, 0.25, 0.1 * sides)[stale // (25 * len(order)) % 4]
        weights = [exp((lowest - cost) / heat) for cost in costs]
        order.insert(chance.choices(range(len(costs)), weights)[0], die)
        stale += 1
        if (weakest := _weakest(order, pairs)) > record:
            best, record, stale = order.copy(), weakest, 0
    return best


def _solve(
    pairs: Pairs, count: int, sides: int, least: int, seconds: float
) -> tuple[Order | None, bool]:
    """The best order whose weakest win is `least` or more, and whether the search was complete.

    For dice a < b, variable above[a, b][i, j] is 1 if face i of a is above face j of b. The last
    variable is the weakest win.
    """
    couples = list(combinations(range(count), 2))
    weakest = len(couples) * sides**2
    above = dict(zip(couples, np.arange(weakest).reshape(-1, sides, sides), strict=True))
    blocks, limits = [], []

    def require(columns: Sequence[Ints], factors: Sequence[int], low: float, high: float) -> None:
        index = np.column_stack([array.ravel() for array in np.broadcast_arrays(*columns)])
        rows = np.repeat(np.arange(len(index)), len(factors))
        shape = (len(index), weakest + 1)
        blocks.append(coo_array((np.tile(factors, len(index)), (rows, index.ravel())), shape))
        limits.append(np.tile([low, high], (len(index), 1)))

    for grid in above.values():  # each die's faces are in rising order
        require([grid[1:], grid[:-1]], [1, -1], 0, 1)
        require([grid[:, :-1], grid[:, 1:]], [1, -1], 0, 1)
    for a, b, c in combinations(range(count), 3):  # no three faces form a ring
        require([above[a, b][:, :, None], above[b, c], above[a, c][:, None]], [1, 1, -1], 0, 1)
    for a, b in pairs:
        games = [*above[min(a, b), max(a, b)].reshape(-1, 1), np.array([weakest])]
        require(games, [1 if a < b else -1] * sides**2 + [-1], 0 if a < b else -(sides**2), np.inf)

    last = np.arange(weakest + 1) == weakest
    result = _in_a_thread(
        milp,
        np.where(last, -1.0, 0.0),
        constraints=LinearConstraint(vstack(blocks), *np.concatenate(limits).T),
        integrality=np.ones(weakest + 1),
        bounds=Bounds(np.where(last, least, 0), np.where(last, sides**2, 1)),
        options={"time_limit": max(seconds, 0.1), "mip_rel_gap": 0},
    )
    complete = result.status in (0, 2)  # optimal, or infeasible
    if result.x is None:
        return None, complete
    ranks = np.tile(np.arange(sides), (count, 1))
    for (a, b), grid in above.items():
        chosen = np.rint(result.x[grid]).astype(int)
        ranks[a] += chosen.sum(axis=1)
        ranks[b] += sides - chosen.sum(axis=0)
    return [int(face) // sides for face in np.argsort(ranks, axis=None)], complete


def _in_a_thread(solve: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Python hears Ctrl-C only in its main thread, and never within a call to the solver."""
    pool = ThreadPoolExecutor(1)
    solving = pool.submit(solve, *arguments, **options)
    pool.shutdown(wait=False)
    while not solving.done():
        wait([solving], timeout=0.1)  # on Windows, no signal ends a wait
    return solving.result()


def _smallest_values(order: Order, pairs: Pairs) -> list[list[int]]:
    """Each face as low as it can be while it beats the same faces of the dice that it must play."""
    dice: list[list[int]] = [[] for _ in range(max(order) + 1)]
    for die in order:
        rivals = [dice[a + b - die] for a, b in pairs if die in (a, b)]
        dice[die].append(max([1, *dice[die][-1:], *(faces[-1] + 1 for faces in rivals if faces)]))
    return dice
