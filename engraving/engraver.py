"""Planning a balanced engraving.

The marks' depths do what they can, with slides too small to see. Where that is not enough, the
blank faces get a shallow panel. Whatever is left is for a void to cancel.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from math import ceil, floor

import numpy as np

from dicewright.core.mesh import Mesh
from dicewright.core.messages import Choice, DiceError, TooSmallError, mention
from dicewright.core.vectors import Floats, Ints, length
from dicewright.polyhedra.body import Body
from dicewright.polyhedra.spots import Spot

from .balance import EQUAL_WITHIN, ON_TARGET, Balance, Solution
from .cuts.cut import MAX_DEEPENING, Lining, border, flat
from .cuts.shelves import shelved
from .marks.motif import PANEL, Lightening, Motif, panel
from .placement import Mark, Requirements, place
from .voids import Void

_SHORTEST = 1e-5  # mm: the ends of a shorter edge could merge in single precision
_IN_PLANE = 1e-6  # mm
_USUAL_REACH = 1.1  # times the nominal depth: the most that wide marks tend to need
_FAINT = 0.55  # of the nominal depth: panels are better than a mark this shallow
_MAX_LIGHTENING = 0.75  # of its size, what a heavy mark keeps when it shrinks for equal mass

_Problem = Callable[[float], Balance]  # from the depth to leave room for, in nominal depths
_Found = tuple[Balance, Solution] | None


@dataclass(frozen=True, eq=False)
class Engraved:
    mark: Mark
    depth: float
    slide: Floats

    def in_space(self, points: Floats, height: float = 0.0) -> Floats:
        """(..., 2) points of the cut as (..., 3) points of the die, `height` mm above its face."""
        spot = self.mark.spot
        on_face = spot.in_space(points + self.mark.position + self.slide)
        return np.asarray(on_face + height * spot.axes[2])

    @property
    def placement(self) -> tuple[Floats, Floats]:
        """The turn and shift from the cut's coordinates to the die's."""
        return self.mark.spot.axes.T, self.in_space(np.zeros(2))


@dataclass(frozen=True, eq=False)
class Engraving:
    """A body with its marks settled, ready to cut."""

    body: Body
    marks: Sequence[Engraved]
    equal_mass: bool
    aim: Floats  # (3,): where its centre of mass is wanted
    unbalanced: Floats  # (3,): the first moment that is left for a void to remove
    balance: Balance | None = None  # the problem that its depths solve, if they were to
    void: Void | None = None

    @property
    def deepest(self) -> float:
        return max((engraved.depth for engraved in self.marks), default=0.0)

    @property
    def has_panels(self) -> bool:
        return any(engraved.mark.motif.group == PANEL for engraved in self.marks)

    def with_shelves(self, down: Floats) -> "Engraving":
        """With a shelf under all that would hang, if the bed is `down`, and balanced again."""
        marks = [
            replace(e.mark, cut=shelved(e.mark.cut, e.depth, e.mark.spot.axes @ down))
            for e in self.marks
        ]
        kept = [replace(each, mark=mark) for each, mark in zip(self.marks, marks, strict=True)]
        if self.balance is None:
            return replace(self, marks=kept)
        # The pose was chosen for the depths of the top and bottom marks, so faces keep their loss.
        balance = replace(self.balance, marks=marks, loss=self.balance.usual_loss)
        as_before = Solution(np.array([e.depth for e in kept]), np.array([e.slide for e in kept]))
        solution = balance.with_equal_mass() or balance.with_any_mass() or as_before
        return _engraving(self.body, balance, solution, balance.moment)

    def carve(self) -> tuple[Mesh, Ints]:
        """The finished die, and for each triangle the rest whose mark it is inside, or else -1."""
        solid = self.body.blank - self.void.cutter if self.void else self.body.blank
        blank = Mesh.of(solid.simplify(_SHORTEST))
        faces: dict[int, list[Engraved]] = {}
        for engraved in self.marks:
            faces.setdefault(engraved.mark.spot.face, []).append(engraved)

        vertices, triangles, owners = [blank.vertices], [], []
        is_kept, start = np.ones(len(blank.triangles), bool), len(blank.vertices)
        for marks in faces.values():
            spot = marks[0].mark.spot
            is_level = np.abs((blank.vertices - spot.origin) @ spot.axes[2]) < _IN_PLANE
            in_face = is_level[blank.triangles].all(axis=1)
            is_kept &= ~in_face
            linings = [e.mark.cut.lining(e.depth).moved(*e.placement) for e in marks]
            lining = Lining.join(linings)
            points = np.vstack([blank.vertices, lining.mesh.vertices]) @ spot.axes[:2].T
            holes = [rim + len(blank.vertices) for rim in lining.rims]
            face = flat(points, border(blank.triangles[in_face]), holes)
            face[face >= len(blank.vertices)] += start - len(blank.vertices)
            vertices.append(lining.mesh.vertices)
            triangles += [face, lining.mesh.triangles + start]
            owners.append(np.full(len(face), -1))
            for each, own in zip(marks, linings, strict=True):
                is_inked = own.sunk & (each.mark.motif.group != PANEL)
                owners.append(np.where(is_inked, each.mark.spot.rest, -1))
            start += len(lining.mesh.vertices)
        die = Mesh(np.vstack(vertices), np.vstack([*triangles, blank.triangles[is_kept]]))
        return die, np.concatenate([*owners, np.full(is_kept.sum(), -1)])

    def inlay(self, rests: Container[int] | None = None) -> Mesh:
        """The pieces that fill the marks of these rests, or all, flush. A recess is left open."""
        return Mesh.join(
            [
                part.lining(each.depth).plug().moved(*each.placement)
                for each in self.marks
                for part in each.mark.cut.parts
                if part.takes_inlay and (rests is None or each.mark.spot.rest in rests)
            ]
        )


def plan(
    body: Body, marked: Sequence[tuple[Spot, Motif]], blanks: Sequence[Spot], required: Requirements
) -> Engraving:
    """Settle the marks' sizes, depths and slides. `blanks` are the spots that may take a panel."""
    # A recess is never filled, so it loses its whole mass and only the cuts beside it lose less.
    recessed = any(motif.recess is not None for _, motif in marked)
    share = 1.0 if recessed else required.lost_share

    @cache
    def wanted() -> Floats:
        """The blank is slow to make, so it is left until the marks are known to fit."""
        return np.asarray(body.imbalance - body.blank.volume() * required.aim)

    def problem(spots: Sequence[tuple[Spot, Motif]], lighten: Lightening, reach: float) -> Balance:
        balance = Balance(
            marks=place(body, spots, required, reach, lighten),
            faces=body.solid.rests,
            nominal=required.depth,
            target=body.centre + required.aim,
            moment=wanted() / share if abs(share) > 1e-3 else np.zeros(3),
            volume=body.blank.volume(),
            min_depth=required.min_depth,
            refilled=1 - required.lost_share if recessed and required.balanced else 0.0,
        )
        _require_depth(balance, required)
        return balance

    def poser(spots: Sequence[tuple[Spot, Motif]]) -> Callable[[Lightening], _Problem]:
        unchanged = cache(partial(problem, spots, {}))
        return lambda lighten: cache(partial(problem, spots, lighten)) if lighten else unchanged

    if not marked:
        left = wanted() if required.balanced else np.zeros(3)
        return Engraving(body, [], True, body.centre + required.aim, left)
    posed = poser(marked)
    found = _centre(posed, required) if required.balanced else None
    is_faint = found and found[1].depths.min() < _FAINT * required.depth
    if required.balanced and blanks and (is_faint or not found):
        panelled = poser([*marked, *((spot, panel(required.depth)) for spot in blanks)])({})
        freer = _ever_freer(panelled, required)
        found = _with_equal_mass(panelled, required) or _with_any_mass(freer) or found
    usual = posed({})(_USUAL_REACH)
    balance, solution = found or (usual, usual.uniform())
    engraving = _engraving(body, balance, solution, wanted(), share)
    if required.balanced:
        return engraving
    return replace(engraving, unbalanced=np.zeros(3), balance=None)


def _engraving(
    body: Body, balance: Balance, solution: Solution, wanted: Floats, share: float = 1.0
) -> Engraving:
    """The marks should remove the moment `wanted`, and each loses a `share` of what it cuts."""
    left = wanted - share * balance.moment_of(solution)
    is_off = length(left) >= 2 * ON_TARGET * balance.volume
    marks = list(map(Engraved, balance.marks, solution.depths.tolist(), solution.slides))
    is_equal = balance.is_equal(solution.depths)
    return Engraving(body, marks, is_equal, balance.target, left * is_off, balance)


def _centre(posed: Callable[[Lightening], _Problem], required: Requirements) -> _Found:
    """Shrink the marks, to lighten them or to make room for depth, only as needed."""
    problem = posed({})
    if found := _with_equal_mass(problem, required):
        return found
    usual = problem(_USUAL_REACH)
    lighten = usual.lightening()
    lightened = partial(_lightened, posed, required)
    # Numbers keep their common size while they can, unless a least depth is what is in the way.
    of_own_size = all(isinstance(group, str) and face for group, face in lighten)
    if lighten and (usual.is_held_deep or of_own_size):
        found = lightened(lighten) or _with_any_mass(_ever_freer(problem, required))
    else:
        found = _with_any_mass(_ever_freer(problem, required)) or lightened(lighten)
    if not found and usual.is_held_deep:  # in a thin die, a deep cut has too little leverage
        found = lightened(usual.lightening(at_one_depth=True))
    return found


def _lightened(
    posed: Callable[[Lightening], _Problem], required: Requirements, lighten: Lightening
) -> _Found:
    """Heavy marks shrink a little for equal mass, and further only to centre the die."""
    if not lighten:
        return None
    is_slight = min(lighten.values()) >= _MAX_LIGHTENING
    if is_slight and (found := _with_equal_mass(posed(lighten), required)):
        return found
    if found := _with_any_mass([posed({})(_USUAL_REACH)]):
        return found
    for further in (1.15, 1, 0.85, 0.7):
        lighter = posed({key: further * factor for key, factor in lighten.items()})
        if found := _with_equal_mass(lighter, required) or _with_any_mass([lighter(_USUAL_REACH)]):
            return found
    return None


def _with_equal_mass(problem: _Problem, required: Requirements) -> _Found:
    if _could_be_equal(problem(_USUAL_REACH)):
        # A sloped mark that shrinks to make room gets shallower too, and is soon too small to read.
        for reach in (_USUAL_REACH,) if required.sloped else (_USUAL_REACH, 1.5, MAX_DEEPENING):
            with suppress(TooSmallError):
                if solution := problem(reach).with_equal_mass():
                    return problem(reach), solution
    return None


def _with_any_mass(balances: Iterable[Balance]) -> _Found:
    with suppress(TooSmallError):
        for balance in balances:
            if solution := balance.with_any_mass():
                return balance, solution
    return None


def _ever_freer(problem: _Problem, required: Requirements) -> Iterator[Balance]:
    """The problems to try in turn, for a die whose faces cannot lose equal mass."""
    yield (usual := problem(_USUAL_REACH))
    # Sloped walls meet in a V, so light marks cannot go deeper, and heavy ones must go shallower.
    if required.sloped:
        yield from (replace(usual, nominal=share * usual.nominal) for share in (0.85, 0.7, 0.55))
    yield problem(MAX_DEEPENING)


def _shallower(balance: Balance) -> str:
    return f"less {mention('depth')}" + (
        f" and {mention('min_depth')}" if balance.is_held_deep else ""
    )


def _could_be_equal(balance: Balance) -> bool:
    """Whether equal mass is within the depth limits, given room enough between the cuts."""
    roomy = replace(balance, marks=[replace(mark, deepest=np.inf) for mark in balance.marks])
    least, most = (roomy.by_face(roomy.volumes(depths)) for depths in roomy.limits)
    return bool(least.max() <= (1 + EQUAL_WITHIN) * most.min())


def _require_depth(balance: Balance, required: Requirements) -> None:
    low, high = balance.limits
    for mark, least, most in zip(balance.marks, low, high, strict=True):
        if mark.motif.depths and most < least:
            is_too_deep = mark.cut.shallowest <= most
            limit = (floor(100 * most) if is_too_deep else ceil(100 * mark.cut.shallowest)) / 100
            raise DiceError(
                f'The mark "{mark.motif.name}" cannot be that deep; give it a depth of {limit:g} '
                f"or {'less' if is_too_deep else 'more'}.",
                "face",
                face=mark.motif.face,
                choices=[Choice("the nearest depth", {"depth": limit})],
            )
    if any(m.deepest < required.depth - 1e-9 for m in balance.marks if not m.motif.depths):
        cause = f"Cuts {required.depth:g} mm deep would meet inside the die"
        raise TooSmallError(cause, otherwise=_shallower(balance))
    if (high < low).any():
        cause = f"The marks are too narrow to be cut even {low.max():g} mm deep"
        limit = "min_depth" if balance.is_held_deep else "depth"
        otherwise = f"{mention('thicken')}, or less {mention('draft')} or {mention(limit)}"
        raise TooSmallError(cause, otherwise=otherwise)
    if balance.refilled and balance.volumes(low).min() <= 0:
        raise DiceError(
            "The inlay would add more mass than the recess beside it removes, which cannot be "
            f"balanced; use less {mention('inlay_density')}.",
            "inlay_density",
        )
