"""From an examined die to counts of where its throws end."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numba
import numpy as np

from dicewright.core.vectors import Floats, Ints, frame, length, on_circle
from dicewright.physics.examination import Examination

from .lanes import ELSEWHERE, UNSETTLED, Body, Traps, throw
from .motion import Tabletop, charted, single

_BATCH = 2_000
_QUEUE = 256  # batches
_RING = on_circle(120)
_CONE_STEP = np.radians(0.75)

# A coin is flipped, not bowled. Thrown along an endless table, it sheds every motion but that of a
# wheel, and the rounder its rim is, the more often it stops there.
_COIN_TOSS = 0.5


@dataclass(frozen=True, eq=False)
class Tally:
    counts: Ints  # for each face
    elsewhere: int
    unsettled: int


def simulate(
    die: Examination,
    table: Tabletop,
    rolls: int,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
) -> Tally:
    """Throw the die `rolls` times. One seed gives one tally, on any number of cores."""
    (body, traps), totals = shape_of(die), np.zeros(len(die.downs) - UNSETTLED, np.int64)
    if len(die.downs) == 2:
        table = table._replace(toss=_COIN_TOSS)
    key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]

    def batch(first: int) -> Ints:
        return throw(body, traps, table, key, first, min(_BATCH, rolls - first))

    firsts = range(0, rolls, _BATCH)
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        for queued in range(0, len(firsts), _QUEUE):
            for outcomes in pool.map(batch, firsts[queued : queued + _QUEUE]):
                totals += np.bincount(outcomes - UNSETTLED, minlength=len(totals))
                progress(totals.sum() / rolls)
    return Tally(
        counts=totals[-UNSETTLED:],
        elsewhere=int(totals[ELSEWHERE - UNSETTLED]),
        unsettled=int(totals[0]),
    )


def shape_of(die: Examination) -> tuple[Body, Traps]:
    """The hull in its principal axes, scaled to radius 1 about the true centre of mass."""
    moments, axes = np.linalg.eigh(die.mass.inertia)
    axes = axes * np.linalg.det(axes)  # a mirror image would spin the other way
    hull = die.hull.of_corners()
    vertices = (hull.mesh.vertices - die.mass.centre) @ axes
    radius = length(vertices).max()
    vertices, downs = vertices / radius, die.downs @ axes
    cones, barriers = np.transpose([_well(vertices, down) for down in downs]).copy()
    starts, neighbours, _ = hull.fans
    x, y, z = map(single, radius**2 / moments)
    return Body(charted(vertices, starts, neighbours), (x, y, z)), Traps(downs, cones, barriers)


def _well(vertices: Floats, down: Floats) -> tuple[float, float]:
    """The cone round a rest whose rim is highest: its cosine, and the rim's lowest point.

    A die that points into the cone with less energy than that can never get out. Leaving out
    vertices can only lower the rim, so it is safe.
    """
    points = vertices[:: 1 + len(vertices) // 3_000] @ frame(down).T
    sideways, widest = points[:, :2] @ _RING.T, length(points[:, :2])
    angle, rim = 0.0, 0.0
    while angle < np.pi / 2:
        wider = angle + _CONE_STEP
        out, under = np.sin(wider), np.cos(wider) * points[:, 2]
        high = out * widest + under >= rim  # the others cannot raise it
        height = float((out * sideways[high] + under[high, None]).max(axis=0, initial=0).min())
        if height < rim:
            break
        angle, rim = wider, height
    return float(np.cos(angle)), rim * 0.9995  # the ring is only sampled
