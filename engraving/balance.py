"""Solving the depths and slides that leave the centre of mass where it is wanted.

In order of priority: the centre of mass is on target; every face loses the same volume; depths
stay near the nominal one. Like marks get like depths, and what the user has fixed stays so. Slides
take up what equal volumes leave, since deeper cuts sit nearer the middle.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from dicewright.core.vectors import Floats, Ints

from .cuts.cut import MAX_DEEPENING, Cut
from .marks.motif import Lightening
from .placement import Mark

EQUAL_WITHIN = 0.01
"""Faces lose equal mass if the most is within this share of the least."""

ON_TARGET = 1e-7  # mm
_TO_SPARE = 0.98  # a lightened mark shrinks this much more, so that its depth has some play
_ALIKE = 0.08  # mm: the most by which the depths of like marks differ
_NUDGE = 1e-5  # mm, for derivatives


@dataclass(frozen=True, eq=False)
class Solution:
    """How deep each mark is cut and how far it slides, in mm."""

    depths: Floats  # (marks,)
    slides: Floats  # (marks, 2), in each spot's plane


@dataclass(frozen=True, eq=False)
class Balance:
    """One problem for the solver: marks of settled size, and the moment that they must remove."""

    marks: Sequence[Mark]
    faces: int  # how many faces could carry marks
    nominal: float
    target: Floats  # (3,): where the centre of mass is wanted
    moment: Floats  # (3,): the first moment about the target that the cuts must remove
    volume: float  # of the blank
    min_depth: float = 0.0
    refilled: float = 0.0  # the share of its mass that an inlay puts back, in a cut that takes one
    loss: float | None = None  # mm3 that each face should lose; by default, `usual_loss`

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        usual = max(self.nominal / 2, self.min_depth), MAX_DEEPENING * self.nominal
        low, high = np.transpose([mark.motif.depths or usual for mark in self.marks])
        shallowest = [mark.cut.shallowest for mark in self.marks]
        deepest = [min(mark.cut.deepest, mark.deepest) for mark in self.marks]
        return np.maximum(low, shallowest), np.minimum(high, deepest)

    @property
    def is_held_deep(self) -> bool:
        """Whether the least depth that was asked for narrows the usual limits."""
        return self.min_depth > self.nominal / 2

    def volumes(self, depths: Floats) -> Floats:
        """The mm3 that each mark removes at its own depth."""
        return self._removed(depths)[:, 0]

    def by_face(self, volumes: Floats) -> Floats:
        """The marks' volumes summed for each face; 0 for a blank one."""
        faces = [mark.spot.face for mark in self.marks]
        return np.bincount(faces, volumes, self.faces).astype(float)

    def is_equal(self, depths: Floats) -> bool:
        """Whether at these depths every face loses the same volume, to `EQUAL_WITHIN`."""
        lost = self.by_face(self.volumes(depths))
        return bool(lost.max() <= (1 + EQUAL_WITHIN) * lost.min())

    def lightening(self, *, at_one_depth: bool = False) -> Lightening:
        """How far the marks of other faces must shrink, for the lightest to be able to match them.

        A group shrinks as one, unless the lightest face would shrink with it. `at_one_depth` asks
        that the lightest face match them without going any deeper.
        """
        least, most = (self.by_face(self.volumes(depths)) for depths in self.limits)
        most = least if at_one_depth else most
        lightest = int(np.where(most > 0, most, np.inf).argmin())
        light = [mark.motif for mark in self.marks if mark.spot.face == lightest]
        heavy = [
            (mark.motif, _TO_SPARE * float(np.sqrt(most[lightest] / least[mark.spot.face])))
            for mark in self.marks
            if least[mark.spot.face] > most[lightest]
            and not (mark.motif.depths or mark.motif.shift)
        ]
        factors = {}
        for motif in dict.fromkeys(mark.motif for mark in self.marks):
            if any(motif.group == other.group for other in light):
                needed = [factor for other, factor in heavy if other is motif]
            else:
                needed = [factor for other, factor in heavy if other.group == motif.group]
            if needed:
                factors[motif.group, motif.face] = min(needed)
        return {k: f for k, f in factors.items() if all(k != (m.group, m.face) for m in light)}

    def uniform(self) -> Solution:
        """One depth everywhere, as far as the marks can take it, and no slides."""
        depths = np.clip(self.nominal, *self.limits)
        return Solution(depths, np.zeros((len(depths), 2)))

    def with_equal_mass(self) -> Solution | None:
        """On target, with every face losing the same volume. None if the limits forbid that."""
        low, high = self.limits
        depths, play = self._levelled, 0.4 * EQUAL_WITHIN * self._thickness
        if not self.is_equal(depths):
            return None
        bounds = np.maximum(low, depths - play), np.minimum(high, depths + play)
        found = self._centred(*bounds, give=play / 10, kinds=np.arange(len(depths)))
        return found if found and self.is_equal(found.depths) else None

    def with_any_mass(self) -> Solution | None:
        """On target, however unequal the faces' losses. None if the limits forbid even that."""
        looks = [mark.motif.look or mark.motif for mark in self.marks]
        numbers = {look: i for i, look in enumerate(dict.fromkeys(looks))}
        kinds = np.array([numbers[look] for look in looks])
        found = self._centred(*self.limits, give=self._thickness, kinds=kinds)
        if found or len(numbers) == len(looks):
            return found
        # Like marks on opposite faces are the only levers on that line, so they get some play.
        counts = np.bincount(kinds)
        usual = (np.bincount(kinds, self._levelled) / counts)[kinds]
        play = np.where(counts[kinds] > 1, _ALIKE / 2, np.inf)
        bounds = np.clip([usual - play, usual + play], *self.limits)
        return self._centred(bounds[0], bounds[1], self._thickness, np.arange(len(looks)))

    def moment_of(self, solution: Solution) -> Floats:
        """(3,): the first moment about the target that the cuts remove."""
        return np.asarray(self._moments(solution.depths, solution.slides)[0].sum(axis=0))

    @property
    def usual_loss(self) -> float:
        """The mm3 that a typical face loses at the nominal depth."""
        is_free = [not mark.motif.depths for mark in self.marks]
        lost = self.by_face(self.volumes(self.uniform().depths) * (is_free if any(is_free) else 1))
        return float(np.exp(np.log(lost[lost > 0]).mean()))

    @cached_property
    def _levelled(self) -> Floats:
        """The depths that bring each face nearest to one common volume."""
        least, most = map(self.volumes, self.limits)
        floors, ceilings = self.by_face(least), self.by_face(most)
        marked = ceilings > 0
        common = np.clip(
            self.loss or self.usual_loss, *sorted([floors.max(), ceilings[marked].min()])
        )

        # Marks on one face share its volume equally, but for those held at a limit.
        wanted, faces = np.empty(len(self.marks)), np.array([m.spot.face for m in self.marks])
        for face in np.flatnonzero(marked):
            lows, highs = least[faces == face], most[faces == face]
            levels = np.sort(np.concatenate([lows, highs]))
            totals = np.clip(levels[:, None], lows, highs).sum(axis=1)
            wanted[faces == face] = np.clip(np.interp(common, totals, levels), lows, highs)
        rows = zip(self.marks, wanted, *self.limits, strict=True)
        return np.array([_depth_losing(partial(self._lost, m.cut), *row) for m, *row in rows])

    @cached_property
    def _thickness(self) -> Floats:
        """The change of depth that would, at its present rate, double each mark's volume."""
        volumes = self.volumes(self._levelled)
        rates = (volumes - self.volumes(self._levelled - _NUDGE)) / _NUDGE
        return volumes / np.maximum(rates, volumes / (2 * self._levelled))  # a V stops growing

    def _removed(self, depths: Floats) -> Floats:
        return np.array([self._lost(m.cut, d) for m, d in zip(self.marks, depths, strict=True)])

    def _lost(self, cut: Cut, depth: float) -> Floats:
        """What the cut removes, less what an inlay puts back, as a volume of the body."""
        if not self.refilled:
            return cut.removed(depth)
        inlaid = sum(part.removed(depth) for part in cut.parts if part.takes_inlay)
        return cut.removed(depth) - self.refilled * inlaid

    @cached_property
    def _frames(self) -> tuple[Floats, Floats]:
        """Each mark's axes, and its place from the target."""
        places = np.array([mark.spot.in_space(mark.position) for mark in self.marks])
        return np.array([mark.spot.axes for mark in self.marks]), places - self.target

    def _moments(self, depths: Floats, slides: Floats) -> tuple[Floats, Floats]:
        """Each mark's first moment about the target, and its volume."""
        (axes, places), removed = self._frames, self._removed(depths)
        local = removed[:, 1:] + removed[:, :1] * np.pad(slides, ((0, 0), (0, 1)))
        return removed[:, :1] * places + np.einsum("mi,mij->mj", local, axes), removed[:, 0]

    def _centred(self, low: Floats, high: Floats, give: Floats, kinds: Ints) -> Solution | None:
        """Gauss-Newton on the three moments, in a depth for each kind and two slides for each mark.

        `give` is the change of depth that costs as much as a whole slide.
        """
        members = kinds == np.arange(kinds.max() + 1)[:, None]
        means, count = members / members.sum(axis=1, keepdims=True), len(members)
        low, high = (
            np.where(members, low, 0).max(axis=1),
            np.where(members, high, np.inf).min(axis=1),
        )
        reach = np.repeat([mark.slide / np.sqrt(2) for mark in self.marks], 2)
        start = np.append((means @ self._levelled).clip(low, high), np.zeros_like(reach))
        bounds = np.append(low, -reach), np.append(high, reach)
        weights = np.append(means @ give, reach).clip(1e-9) ** 2
        state, failures = start, 0
        for _ in range(40 if (low <= high).all() else 0):
            depths, slides = state[kinds], state[count:].reshape(-1, 2)
            now, volumes = self._moments(depths, slides)
            missing = self.moment - now.sum(axis=0)
            if np.abs(missing).max() < ON_TARGET * self.volume:
                return Solution(depths, slides)
            deepening = members @ (now - self._moments(depths - _NUDGE, slides)[0]) / _NUDGE
            sliding = volumes[:, None, None] * self._frames[0][:, :2]
            matrix = np.vstack([deepening, sliding.reshape(-1, 3)]).T
            wanted = missing + matrix @ state
            state = _nearest(start, weights, *bounds, matrix, wanted)
            failures += bool(np.abs(matrix @ state - wanted).max() > ON_TARGET * self.volume)
            if failures > 2:
                break
        return None


def _depth_losing(lost: Callable[[float], Floats], volume: float, low: float, high: float) -> float:
    """By the secant method; a cut with upright walls takes one step."""
    a, b = low, high
    at_a, at_b = lost(a)[0] - volume, lost(b)[0] - volume
    for _ in range(30):
        if abs(at_b) < 1e-7 * volume or at_a == at_b:
            break
        a, at_a, b = b, at_b, min(max(b - at_b * (b - a) / (at_b - at_a), low), high)
        at_b = lost(b)[0] - volume
    return b


def _nearest(
    start: Floats, weights: Floats, low: Floats, high: Floats, matrix: Floats, wanted: Floats
) -> Floats:
    """The x in bounds with `matrix @ x == wanted` that minimises sum((x - start)**2 / weights).

    Newton's method on the three Lagrange multipliers. If there is no such x, the result is as far
    as it got.
    """

    def trial(multipliers: Floats) -> tuple[Floats, Floats, float]:
        x = np.clip(start + weights * (multipliers @ matrix), low, high)
        missing = wanted - matrix @ x
        return x, missing, float(((x - start) ** 2 / weights).sum() / 2 + multipliers @ missing)

    stiffness = (matrix * weights) @ matrix.T
    # No x in bounds costs more, so a dual value above this proves that there is none.
    dearest = (np.maximum(start - low, high - start) ** 2 / weights).sum() / 2
    multipliers: Floats = np.zeros(3)
    x, missing, dual = trial(multipliers)
    for _ in range(30):
        if np.abs(missing).max() < 1e-10 * np.abs(matrix).max() or dual > dearest:
            break
        free = (matrix * np.where((low < x) & (x < high), weights, 0)) @ matrix.T
        step = np.linalg.solve(free + 1e-6 * stiffness + 1e-12 * np.eye(3), missing)
        for _ in range(30):
            if (found := trial(multipliers + step))[2] >= dual:
                break
            step /= 2
        multipliers, (x, missing, dual) = multipliers + step, found
    return x
