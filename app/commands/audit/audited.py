"""What is said of a die that was audited, from the estimate or from simulated throws."""

from collections.abc import Callable, Sequence
from dataclasses import field, replace
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from dicewright.commands.verdicts import Verdict
from dicewright.core.constants import ALPHA, NEGLIGIBLE_BIAS, UM_PER_MM
from dicewright.core.messages import mention, percent, sentences
from dicewright.core.results import Record, Vector, optional, vector
from dicewright.core.vectors import Floats, length, unit
from dicewright.export.html_report import Facet, Line, Section
from dicewright.physics.estimate import Estimate, estimate
from dicewright.physics.examination import Examination
from dicewright.physics.recognition import is_round, why_not_a_die
from dicewright.physics.simulator.surfaces import Surface
from dicewright.physics.statistics import intervals, rolls_to_notice
from dicewright.physics.toppling import interval_elsewhere

OFTEN_ELSEWHERE = 0.15
"""A die that stops off its faces in this share of throws is never called fair."""

MEASURE_A_PRINT = "To see how it comes out, measure a print with `dicewright calipers`."

_TOLERANCE = 0.05  # that the intervals of a fair die may reach; a print's are widened by its beads
_WORTH_SAYING = 0.01  # of throws, ending off the faces
_REFUTES = 0.001  # the chance that throws refute a true estimate
_LEVEL = 0.999  # the cosine of a face that is as good as level
_ALSO = 0.4  # of the main cause's effect, for another to be named too


class AuditedRest(Record):
    """One face that the die can lie on. Odds are among throws that end on a face."""

    down: Vector  # its outward normal
    value: str | None  # what the die then shows, where that can be known
    letter: str  # which stands for that in the report, where it cannot
    odds: float | None = None  # the best estimate; None where there is no verdict
    odds_interval: tuple[float, float] | None = None
    area_mm2: float
    height_mm: float  # of the centre of mass
    simulated: float | None = optional()
    simulated_count: int | None = optional()
    simulated_interval: tuple[float, float] | None = optional()


class OtherRests(Record):
    """The places, other than faces, where the die can stop."""

    count: int
    odds: float = 0.0  # the best estimate of their share of all throws


class Simulation(Record):
    rolls: int
    seed: int
    restitution: float
    friction: float
    on_no_face: int
    never_settled: int
    worst_bias: tuple[float, float]  # its interval


class AuditedDie(Verdict):
    """One die of a file. Vectors are in the file's coordinates, and spreads are shares."""

    file: str = ""
    closed: bool
    size_mm: float
    offset_um: float | None  # None where it cannot be weighed
    offset_direction: Vector | None
    centre_of_mass: Vector | None
    area_spread: float | None
    across_spread: float | None
    inertia_departure: float | None
    symmetry: str | None
    symmetry_tolerance_mm: float
    voids: int
    other_rests: OtherRests
    other_rests_interval: tuple[float, float] | None = None  # of `other_rests.odds`
    rough: bool = False  # whether the estimate is only a rough one
    rolls_to_notice: tuple[int, int] | None = None  # at the top and the bottom of `worst_bias`
    cause: str | None = None
    rests: tuple[AuditedRest, ...] = field(repr=False)
    mass_g: float | None = optional()  # this and the next three are for G-code
    fill: float | None = optional()  # the share of its shape that is plastic
    infill: float | None = optional()
    advice: str | None = optional()
    simulation: Simulation | None = optional()
    _examination: Examination = field(repr=False, compare=False)
    _caveats: tuple[str, ...] = field(default=(), repr=False)  # said before the verdict
    _remarks: tuple[str, ...] = field(default=(), repr=False)  # and after it
    _cure: Callable[[Examination], str] | None = field(default=None, repr=False, compare=False)

    def section(self) -> Section:
        shape, sides = self._examination, len(self.rests)
        lettered = all(rest.value is None for rest in self.rests)
        labels = [rest.letter if lettered else rest.value or "" for rest in self.rests]
        rows = zip(labels, self.rests, strict=True)
        lines = [_line(label, rest, sides) for label, rest in rows if rest.odds is not None]

        # Where faces have opposites, colour the one that comes up, as a player would expect.
        cosines = shape.downs @ shape.downs.T
        paired = sides > 0 and cosines.min(axis=1).max() < -_LEVEL
        shown = cosines.argmin(axis=1) if paired else range(sides)
        facets = [
            Facet(shape.resting.faces[face].corners, label, rest.odds * sides - 1)
            for face, label, rest in zip(shown, labels, self.rests, strict=True)
            if rest.odds is not None
        ]
        caption = (
            f"How often each face {'comes up' if paired else 'lands down'}, by the best estimate."
        )
        if lettered:
            caption += " Its values are not known, so its faces are lettered."
        columns = ["face" if lettered else "value", "up", "odds", "simulated", "bias"]
        return Section(
            name=self.name,
            verdict=self.verdict,
            facts=_audit_facts(self),
            notes=self.notes,
            facets=facets,
            body=shape.hull.mesh.vertices,
            caption=caption,
            columns=[column for column in columns if self.simulation or column != "simulated"],
            lines=sorted(lines, key=lambda line: (len(line.cells[0]), line.cells[0])),
            range_title="its interval",
            surface=shape.specimen.looks,
            lettered=lettered,
        )


class Throws(NamedTuple):
    rolls: int
    surface: Surface
    seed: int


def report_on(
    die: Examination, values: list[str] | None, not_a_die: str | None = None, **further: Any
) -> AuditedDie:
    """The audit of a die, whose rests show `values` if those are known.

    `not_a_die` is a reason to give no verdict, where the caller knows one. `further` are more
    fields of the result.
    """
    measured = replace(_measured(die, values), **further)
    if reason := not_a_die or why_not_a_die(die):
        return _worded(measured, f"It is not a die: {reason}. There is no verdict.")
    if len(die.downs) < 2:
        return _worded(measured, "It has no faces to compare: it is round, or lies on one side.")
    return _judged(measured, die.estimate, die.elsewhere)


def simulated(die: AuditedDie, throws: Throws, progress: Callable[[float], None]) -> AuditedDie:
    """The audit with the outcome of some throws. `progress` is told of the share that is done.

    The throws become the best estimate if their intervals are narrower, or if they refute it.
    """
    from dicewright.physics.simulator.motion import Tabletop
    from dicewright.physics.simulator.rolling import simulate

    table = Tabletop(*throws.surface)
    tally = simulate(die._examination, table, throws.rolls, throws.seed, progress)
    counts = tally.counts
    odds, (low, high) = counts / max(counts.sum(), 1), intervals(counts, ALPHA)
    rests = tuple(
        replace(
            rest,
            simulated=float(odds[i]),
            simulated_count=int(counts[i]),
            simulated_interval=(float(low[i]), float(high[i])),
        )
        for i, rest in enumerate(die.rests)
    )
    thrown, best = Estimate(odds, low, high, rough=False), die._examination.estimate
    simulation = Simulation(
        rolls=throws.rolls,
        seed=throws.seed,
        restitution=throws.surface.restitution,
        friction=throws.surface.friction,
        on_no_face=tally.elsewhere,
        never_settled=tally.unsettled,
        worst_bias=thrown.worst_bias,
    )
    lowest, highest = intervals(counts, _REFUTES)
    is_refuted = ((lowest > best.high) | (highest < best.low)).any()
    source = f"{throws.rolls:,} simulated rolls agree, but are too few to say more."
    if is_refuted or np.mean(high - low) < np.mean(best.high - best.low):
        best, source = thrown, f"These figures are from {throws.rolls:,} simulated rolls."

    elsewhere = die.other_rests.odds
    (least,), (most,) = intervals(np.array([tally.elsewhere]), ALPHA, throws.rolls)
    if not least <= elsewhere <= most:
        elsewhere = tally.elsewhere / throws.rolls
    die = replace(die, rests=rests, simulation=simulation, _remarks=(*die._remarks, source))
    return _judged(die, best, elsewhere)


def _measured(die: Examination, values: list[str] | None) -> AuditedDie:
    faces, offset, symmetry = die.resting.faces, die.offset, die.symmetry
    heights = die.heights(die.mass.centre) * die.scale
    rests = tuple(
        AuditedRest(
            down=vector(face.down),
            value=values[i] if values else None,
            letter=_letter(i),
            area_mm2=round(face.area * die.scale**2, 4),
            height_mm=round(float(heights[i]), 5),
        )
        for i, face in enumerate(faces)
    )
    return AuditedDie(
        name=die.specimen.name,
        closed=die.specimen.closed,
        size_mm=round(die.size, 4),
        offset_um=None if offset is None else _micrometres(offset),
        offset_direction=None if offset is None else vector(unit(offset.round(6))),
        centre_of_mass=None if offset is None else vector(die.mass.centre),
        area_spread=die.area_spread if faces else None,
        across_spread=die.across_spread if faces else None,
        inertia_departure=die.inertia_departure,
        symmetry=symmetry.symbol if symmetry else None,
        symmetry_tolerance_mm=round(die.tolerance * die.scale, 5),
        voids=die.specimen.voids,
        other_rests=OtherRests(count=die.resting.other_places),
        notes=tuple(die.specimen.notes),
        rests=rests,
        _examination=die,
    )


def _micrometres(offset: Floats) -> float:
    return round(float(length(offset)) * UM_PER_MM, 3)


def _letter(index: int) -> str:
    """A to Z, and then AA, AB and so on."""
    lap, place = divmod(index, len(ascii_uppercase))
    return (_letter(lap - 1) if lap else "") + ascii_uppercase[place]


def _judged(die: AuditedDie, best: Estimate, elsewhere: float) -> AuditedDie:
    """The die with its odds and its verdict, all from one estimate so that they cannot disagree.

    `elsewhere` is the share of throws that end on no face.
    """
    interval = interval_elsewhere(elsewhere)
    rests = tuple(
        replace(rest, odds=float(odds), odds_interval=(float(low), float(high)))
        for rest, odds, low, high in zip(die.rests, best.odds, best.low, best.high, strict=True)
    )
    die = replace(
        die,
        rests=rests,
        rough=best.rough,
        other_rests=replace(die.other_rests, odds=elsewhere),
        other_rests_interval=interval,
        rolls_to_notice=None,
        cause=None,
    )
    shape, sides, sliced = die._examination, len(rests), die.mass_g is not None
    off_faces = (
        f"{percent(elsewhere)} of throws ({percent(interval[0])} to {percent(interval[1])}) should "
        f"end on none of its {sides} faces, but on a rim or an edge."
    )
    before, after, proviso = [], [], ""
    if sides == 2 and not is_round(shape):
        before.append("It has only two faces to lie on, so it is judged as a coin.")
    if die.offset_um is None:
        before.append("Its balance is unknown, so this is of its shape alone.")
        proviso = "If it is solid"
    if elsewhere >= OFTEN_ELSEWHERE:
        before.append(f"Not a fair d{sides} as it stands: roughly {off_faces}")
        proviso = "If those are thrown again"
    elif elsewhere >= _WORTH_SAYING:
        after.append(f"Roughly {off_faces}")

    die = die.judged(best, [_face_name(rest, rests, sliced) for rest in rests], _TOLERANCE, proviso)
    if die.kind == "fair":
        after.insert(0, "That is the file; a real die adds the errors of its making.")
    elif (die.bias or 0) >= NEGLIGIBLE_BIAS:
        cause, reason = cause_of_bias(shape, sliced)
        die = replace(die, cause=cause, rolls_to_notice=_rolls_to_notice(best))
        after.insert(0, f"The cause is {reason}.")
        if best.rough and not die.simulation:
            after.append(
                "It is far from the fair solids that the estimate knows, so this is a rough "
                f"answer; {mention('simulate')} does better."
            )
    return _worded(die, *before, die.verdict, *after)


def _worded(die: AuditedDie, *finding: str) -> AuditedDie:
    """The die with its whole verdict, which ends with the next step if there is one."""
    step = die.advice or ""
    if die.cause and not step:
        step = die._cure(die._examination) if die._cure else MEASURE_A_PRINT
    return replace(die, verdict=sentences(*die._caveats, *finding, *die._remarks, step))


def _rolls_to_notice(best: Estimate) -> tuple[int, int]:
    """The rolls that it would take at the top of the bias's interval, and at the bottom."""
    rolls, bias = rolls_to_notice(best.odds), best.bias
    latest, soonest = np.ceil(rolls * (bias / np.maximum(best.worst_bias, bias / 10)) ** 2)
    return int(soonest), int(latest)


def _face_name(rest: AuditedRest, rests: Sequence[AuditedRest], sliced: bool) -> str:
    """What comes up on a rest, in words that cannot be taken for a value that it is not."""
    if rest.value and sum(other.value == rest.value for other in rests) > 1:
        return f'a face marked "{rest.value}"'
    if rest.value is not None:
        return f'the value "{rest.value}"' if rest.value else "a blank face"
    if sliced and abs(rest.down[2]) > _LEVEL:
        return f"face {rest.letter} ({'' if rest.down[2] > 0 else 'opposite '}the face on the bed)"
    return f"face {rest.letter}"


def _vector_text(direction: Sequence[float] | Floats) -> str:
    return "({:.2f}, {:.2f}, {:.2f})".format(*np.round(direction, 2) + 0.0)


def _line(label: str, rest: AuditedRest, sides: int) -> Line:
    low, high = rest.odds_interval or (0, 0)
    up, odds = np.negative(rest.down), rest.odds or 0
    cells = [label, _vector_text(up), f"{odds:.2%} ({low:.2%} to {high:.2%})"]
    if rest.simulated_interval:
        least, most = rest.simulated_interval
        cells.append(f"{rest.simulated:.2%} ({least:.2%} to {most:.2%})")
    return Line([*cells, f"{odds * sides - 1:+z.2%}"], low * sides - 1, high * sides - 1, up)


def _audit_facts(die: AuditedDie) -> list[tuple[str, str]]:
    facts = {"faces": f"{len(die.rests)}, at a size of {round(die.size_mm, 2):,g} mm"}
    if (others := die.other_rests).count and die.other_rests_interval:
        facts["other rests"] = f"{others.count:,}, taking about {percent(others.odds)} of throws"
    if die.mass_g is not None:
        facts["mass"] = f"{die.mass_g:.3f} g, filling {die.fill:.0%} of its shape"
    facts["offset"] = "unknown" if die.offset_um is None else f"{die.offset_um:.1f} micrometres"
    if die.offset_direction and (die.offset_um or 0) >= 0.05:
        facts["offset"] += f" towards {_vector_text(die.offset_direction)}"
    if die.symmetry:
        facts["face areas"] = f"differ by {percent(die.area_spread or 0)}"
        facts["distances across"] = f"differ by {percent(die.across_spread or 0)}"
        facts["symmetry"] = f"{die.symmetry}, within {die.symmetry_tolerance_mm:.2g} mm"
    if die.inertia_departure is not None:
        facts["inertia"] = f"{percent(die.inertia_departure)} from symmetric"
    if run := die.simulation:
        surface = f"restitution {run.restitution:g}, friction {run.friction:g}"
        facts["simulated"] = f"{run.rolls:,} rolls, {surface}"
        facts["not counted"] = f"{run.on_no_face:,} on no face, {run.never_settled:,} never settled"
    return list(facts.items())


def cause_of_bias(die: Examination, sliced: bool) -> tuple[str, str]:
    """One word for the main cause, and a clause that explains it."""
    even = replace(die.solid, centre=die.centre)
    shifted = replace(even, centre=die.mass.centre)
    shape, offset = (
        np.log(estimate(die.hull, mass, die.resting.faces, die.specimen.blur).odds)
        for mass in (even, shifted)
    )
    of_shape, of_offset = shape.std(), (offset - shape).std()
    of_inertia = (np.log(die.estimate.odds) - offset).std()
    of_inside = np.hypot(of_offset, of_inertia)
    if die.offset is None or of_inside < _ALSO * of_shape:
        return "shape", _uneven_shape(die)

    cause, what = _inner_cause(die, sliced)
    effects = []
    if of_offset > _ALSO * of_inertia:
        effects.append(f"the centre of mass {_micrometres(die.offset):.1f} micrometres off")
    if of_inertia > _ALSO * of_offset:
        effects.append("its inertia uneven")
    inside = f"{what} {', and '.join(effects) or 'it uneven'}"
    if of_shape > of_inside:
        return "shape", f"{_uneven_shape(die)}; and also {inside}"
    if of_shape > _ALSO * of_inside:
        return cause, f"{inside}; and also {_uneven_shape(die)}"
    return cause, inside


def _uneven_shape(die: Examination) -> str:
    spreads = {"its faces' areas": die.area_spread, "the distances across it": die.across_spread}
    unequal = [f"{what} differ by {percent(by)}" for what, by in spreads.items() if by >= 5e-5]
    return f"its shape: {', and '.join(unequal) or 'its edges or corners are not all alike'}"


def _inner_cause(die: Examination, sliced: bool) -> tuple[str, str]:
    if sliced:
        return "slicing", "the way it is sliced, which leaves"
    if die.specimen.voids:
        return "void", "a void inside it, which leaves"
    if die.specimen.densities > 1:
        return "parts", "its parts of different density, which leave"
    return "marks", "its marks or other hollows, which leave"
