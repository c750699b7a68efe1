"""From a design with odds to a die that the simulator throws with those odds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import ceil
from typing import TypeVar

import numpy as np

from dicewright.core.constants import ALPHA
from dicewright.core.labels import value_name
from dicewright.core.mesh import Mesh
from dicewright.core.messages import DiceError, TooSmallError, mention
from dicewright.core.vectors import Floats, Ints, length
from dicewright.design.die import Design
from dicewright.engraving.engraver import Engraving
from dicewright.engraving.voids import STURDY_WALL, Void, pocket, room_inside
from dicewright.export.posing import lying_on, on_point
from dicewright.physics.examination import Examination, Specimen
from dicewright.physics.faces import Flat, Resting
from dicewright.physics.hull import Hull
from dicewright.physics.mass import Mass, combined, mass_of
from dicewright.physics.simulator.motion import Tabletop
from dicewright.physics.simulator.rolling import simulate
from dicewright.physics.simulator.surfaces import DEFAULT_SURFACE, SURFACES
from dicewright.physics.statistics import intervals, rolls_to_notice
from dicewright.polyhedra.body import Body
from dicewright.polyhedra.proportions import Carrier, reproportioned, share_that_fits

from .blueprint import Blueprint, draw_up, with_shelves
from .die_report import LoadingReport, Prediction
from .load_solver import ROUNDS, Load, Solver, Wanted

_Figure = TypeVar("_Figure")

WITHIN = 0.01
"""How near each value's simulated odds must be to those that were asked for."""

_FIRMLY = 0.02  # of the inradius: how far inside each rest the centre of mass must be
_WITHIN_REACH = 0.75  # of the utmost load, which the solver would not be sure to find again
_MAX_CHECKS = 2  # the solver learns from a near miss, and its next die is checked afresh
_CHECKING_ROLLS = 100_000
_SAMPLING = 0.0025  # of the tolerance, what is kept back for the error of those throws
_OTHER_SURFACE_ROLLS = 10_000
_MIN_EFFORT = 0.3  # of those numbers of throws


@dataclass(frozen=True, eq=False)
class LoadedDie:
    blueprint: Blueprint
    offset: Floats  # (3,): of the centre of mass that was thrown, in the die's own coordinates
    report: LoadingReport


def load(design: Design, progress: Callable[[float], None]) -> LoadedDie:
    """Solve for the design's odds, and check the carved die on throws that the solver never saw.

    Raises `DiceError`, with the nearest odds, unless each value comes up within `WITHIN` of
    what was asked. `progress` is told of the share that is done.
    """
    design = design.model_copy(update={"balance": False})  # even depths leave the void most room
    fair = draw_up(design)
    labels = list(dict.fromkeys(design.values))
    weights = np.bincount([labels.index(value) for value in design.values], design.weights)
    shown = [labels.index(value) if value in labels else -1 for value in fair.values]
    wanted = Wanted(weights / weights.sum(), np.array(shown))

    thrower, die_with = _Thrower(wanted, progress), _stand_in(design, fair.engraving)
    solver = Solver(die_with, fair.engraving.body.solid.symmetry, wanted)
    for rolls in ROUNDS:
        solver.learn(thrower.throw(solver.step(), rolls))

    for checks_left in reversed(range(_MAX_CHECKS)):
        solver.step()
        blueprint = _drawn_with(solver.load, design, fair)
        die = _examination(blueprint.engraving.body, combined(_masses(design, blueprint.engraving)))
        counts = thrower.throw(die, _CHECKING_ROLLS)
        miss = np.abs(wanted.misses(counts)).max()
        if miss <= (WITHIN / 2 if checks_left else WITHIN - _SAMPLING):
            break
        if miss > 2 * WITHIN or not checks_left:
            nearest = die_with(solver.load.eased(_WITHIN_REACH)) or die
            totals = wanted.by_value(thrower.throw(nearest, _CHECKING_ROLLS // 2))
            raise _out_of_reach(design, fair.size, _by_label(labels, _pooled(totals, wanted.odds)))
        solver.learn(counts)

    thrown = {DEFAULT_SURFACE: counts} | {
        surface: thrower.throw(die, _OTHER_SURFACE_ROLLS, surface)
        for surface in SURFACES
        if surface != DEFAULT_SURFACE
    }
    report = _report(labels, wanted, solver.load, blueprint.engraving.void, die, thrown)
    return LoadedDie(blueprint, die.mass.centre - die.centre, report)


def _report(
    labels: Sequence[str],
    wanted: Wanted,
    load: Load,
    void: Void | None,
    die: Examination,
    thrown: Mapping[str, Ints],
) -> LoadingReport:
    """`thrown` has the counts of the rests on each surface."""
    odds = np.array(_pooled(wanted.by_value(thrown[DEFAULT_SURFACE]), wanted.odds))
    is_even = np.ptp(wanted.odds) < 1e-9
    return LoadingReport(
        asked=_by_label(labels, wanted.odds.round(5).tolist()),
        void_mm3=round(void.space.volume(), 1) if void else 0.0,
        reproportioned=bool(load.taper.any() or load.shifts.any()),
        heights_mm=(round(float(die.across.min()), 2), round(float(die.across.max()), 2)),
        predictions=tuple(
            _prediction(surface, labels, wanted.by_value(counts).astype(int))
            for surface, counts in thrown.items()
        ),
        rolls_to_detect=None if is_even else rolls_to_notice(odds),
    )


class _Thrower:
    """Gives each set of throws a seed of its own, in an order that is the same on every run."""

    _TOTAL = sum(ROUNDS) + _CHECKING_ROLLS + (len(SURFACES) - 1) * _OTHER_SURFACE_ROLLS

    def __init__(self, wanted: Wanted, progress: Callable[[float], None]) -> None:
        # Rare values are known as closely from fewer throws, and their dice are slower to stop.
        self.effort = max(float((4 * wanted.odds * (1 - wanted.odds)).max()), _MIN_EFFORT)
        self.progress, self.done = progress, 0
        self.seeds = count(1000)  # clear of those that an audit is likely to be given

    def throw(self, die: Examination, rolls: int, surface: str = DEFAULT_SURFACE) -> Ints:
        table, enough = Tabletop(*SURFACES[surface]), int(round(self.effort * rolls, -3))
        start, self.done = self.done, self.done + rolls

        def told(share: float) -> None:
            self.progress(min((start + share * rolls) / self._TOTAL, 1))

        return simulate(die, table, enough, next(self.seeds), told).counts


def _stand_in(design: Design, fair: Engraving) -> Callable[[Load], Examination | None]:
    """The die for any load, without carving it: its marks weigh as they do on the fair die."""
    marks = [*_masses(design, fair), mass_of(Mesh.of(fair.body.hull), -design.density)]

    def die_with(load: Load) -> Examination | None:
        if (body := reproportioned(fair.body, load.taper, load.shifts)) is None:
            return None
        masses = [*marks, mass_of(Mesh.of(body.hull), design.density)]
        if void := _void(body, fair.deepest, load):
            masses.append(mass_of(Mesh.of(void.space), -design.density))
        mass = combined(masses)
        return _examination(body, mass) if _rests_rightly(body, mass.centre) else None

    return die_with


def _void(body: Body, depth: float, load: Load) -> Void | None:
    try:
        return pocket(room_inside(body, depth, STURDY_WALL), STURDY_WALL, load.void)
    except TooSmallError:  # a thin die is loaded by its proportions alone
        return None


def _rests_rightly(body: Body, centre: Floats) -> bool:
    """Whether it lies firmly on each of its rests, and on no other face."""
    margin, rests = _FIRMLY * body.sharp.distances[0], list(range(body.solid.rests))
    firm = body.core.shifted(-centre).stable_faces(slack=-margin).tolist()
    possible = body.sharp.shifted(-centre).stable_faces(slack=1e-3).tolist()
    return bool(firm[: len(rests)] == possible == rests)


def _masses(design: Design, engraving: Engraving) -> list[Mass]:
    masses = [mass_of(engraving.carve()[0], design.density)]
    if design.inlay and engraving.marks:
        masses.append(mass_of(engraving.inlay(), design.inlay_density))
    return masses


def _examination(body: Body, mass: Mass) -> Examination:
    """Its faces are known, so they are given in the order of the rests, and not searched for."""
    # A long sum's last bits vary with the number of threads, and the throws would vary with them.
    mass = replace(mass, centre=mass.centre.round(6) + 0.0, spread=mass.spread.round(6) + 0.0)
    hull = Hull.of(Mesh.of(body.hull).vertices)
    solid, faces = mass_of(hull.mesh), []
    for rest, down in enumerate(body.solid.downs):
        rim, area = body.rim(rest), body.core.area(rest)
        width = 2 * area / float(length(rim - np.roll(rim, 1, axis=0)).sum())
        faces.append(Flat(down=down, corners=rim, area=area, width=width, share=0.0))
    return Examination(
        specimen=Specimen("", hull.mesh.vertices, mass),
        hull=hull,
        solid=solid,
        centre=solid.centre,
        mass=mass,
        shares=np.zeros(len(hull.normals)),
        resting=Resting(faces, other_places=0),
    )


def _drawn_with(load: Load, design: Design, fair: Blueprint) -> Blueprint:
    body = reproportioned(fair.engraving.body, load.taper, load.shifts)
    assert body is not None  # the solver only steps to dice that there can be
    drawn = with_shelves(fair if body is fair.engraving.body else _on(body, design, fair), design)
    void = _void(body, drawn.engraving.deepest, load)
    return replace(drawn, engraving=replace(drawn.engraving, void=void, equal_mass=False))


def _on(body: Body, design: Design, fair: Blueprint) -> Blueprint:
    """The marks of the largest fair die whose faces fit in this body's, so none is distorted."""
    faces = {spot.face for spot in fair.spots}
    share = min(1, *(share_that_fits(fair.engraving.body.sharp, body.sharp, f) for f in faces))
    try:
        small = draw_up(design.model_copy(update={"size": fair.size * share}))
    except DiceError:
        raise DiceError(
            "These odds change its proportions, which leaves some faces too small for their "
            f"marks; use {mention('size', ceil(fair.size / share))} or more.",
            "size",
        ) from None

    old = small.engraving.body.sharp
    carried = {s: s.carried(Carrier.between(old, body.sharp, s.face)) for s in small.spots}
    marks = [
        replace(e, mark=replace(e.mark, spot=carried[e.mark.spot])) for e in small.engraving.marks
    ]
    lying = lying_on(body.solid.downs[small.values.index(design.values[-1])], small.lying[1])
    return replace(
        fair,
        values=small.values,
        spots=list(carried.values()),
        engraving=replace(small.engraving, body=body, marks=marks),
        turn=on_point(body.sharp) if design.is_on_point else lying,
        lying=lying,
    )


def _prediction(surface: str, labels: Sequence[str], counts: Ints) -> Prediction:
    ends = np.transpose(intervals(counts, ALPHA)).round(4).tolist()
    return Prediction(
        surface=surface,
        rolls=int(counts.sum()),
        odds=_by_label(labels, (counts / counts.sum()).round(4).tolist()),
        intervals=_by_label(labels, [(low, high) for low, high in ends]),
    )


def _by_label(labels: Sequence[str], figures: Sequence[_Figure]) -> dict[str, _Figure]:
    return dict(zip(map(value_name, labels), figures, strict=True))


def _pooled(counts: Floats, asked: Floats) -> list[float]:
    """Odds from counts. Values that were asked for alike, and came up alike, are made equal."""
    odds = counts / counts.sum()
    alike = np.isclose(asked[:, None], asked) & (np.abs(odds[:, None] - odds) < WITHIN / 2)
    return [float(odds[row].mean()) for row in alike]


def _out_of_reach(design: Design, size: float, nearest: Mapping[str, float]) -> DiceError:
    values = design.values
    shares = [nearest[value_name(value)] / values.count(value) for value in values]
    weights = ",".join(f"{max(round(share, 3), 0.001):g}" for share in shares)
    return DiceError(
        f"No {design.die} of {size:g} mm was found within {WITHIN:g} of these odds. The nearest "
        f"that can be had are {mention('odds', weights)}; a larger die may come nearer.",
        "odds",
    )
