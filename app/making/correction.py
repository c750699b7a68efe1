"""Re-aiming a die's depths so that it is centred once it has been sliced."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dicewright.design.die import Design
from dicewright.export.printing.slicer import Slicer
from dicewright.fairness.toolpaths.prints import Printed, read_prints
from dicewright.polyhedra.errors import DiceError
from dicewright.polyhedra.vectors import Floats, length, on_sphere

from .batch import Maker
from .die import Made, make
from .encoding import verified_file
from .staging import file_stem

GOAL_UM = 10

_GAIN = 0.8  # layers make the response jumpy, and a full step overshoots
_GOOD_ENOUGH_UM = 4
_MOST_ROUNDS = 14
_SAME_SHAPE = 0.6  # mm that a print's surface may be from the die's


class _Round(NamedTuple):
    made: Made
    printed: Printed

    @property
    def offset_um(self) -> Floats:
        return _offset_um(self.printed)


def require_correctable(dice: Sequence[Design]) -> None:
    for design in dice:
        reasons = {
            "--fins, which are for resin printers": design.fins,
            "--inlay, which fills the marks that a correction works with": design.inlay,
            "--no-balance": not design.balance,
            "--marks none: a correction works by the depths of marks": design.marks == "none",
        }
        for reason in (reason for reason, holds in reasons.items() if holds):
            raise DiceError(f"A die cannot be corrected for the slicer with {reason}.")


def with_slicer(profile: Path, program: str | None, tell: Callable[[str], None]) -> Maker:
    slicer = Slicer.open(profile, program)

    def sliced(made: Made) -> _Round:
        design = made.design
        kind, data = design.written_as, made.workings.data
        if kind == "glb" or design.for_slicer == "orca":
            kind, (data, _) = "stl", verified_file([made.workings.item], "stl")
        gcode = slicer.slice(data, f"{file_stem(design.title)}.{kind}")
        printed = max(read_prints(BytesIO(gcode)).objects, key=lambda each: each.mass.total)
        return _Round(made._replace(gcode=gcode), printed)

    def corrected(design: Design) -> Made:
        tell(f"{design.title}: slicing")
        rounds = [sliced(make(design))]
        while len(rounds) < _MOST_ROUNDS:
            best = float(min(length(each.offset_um) for each in rounds))
            tell(f"{design.title}: {best:.0f} micrometres off after slice {len(rounds)}")
            if best < (_GOOD_ENOUGH_UM if len(rounds) < _MOST_ROUNDS / 2 else 0.8 * GOAL_UM):
                break
            last = rounds[-1].made.design
            made = _towards(last, _next_aim(rounds))
            if _is_stuck(made, last):
                break
            rounds.append(sliced(made))
        return _reported(min(rounds, key=lambda each: float(length(each.offset_um))), rounds[0])

    return corrected


def from_gcode(paths: Sequence[Path]) -> Maker:
    """One step for each file. Each must be of the die that the files before it gave."""
    prints = []
    for path in paths:
        with path.open("rb") as file:
            try:
                prints.append(read_prints(file).objects)
            except DiceError as error:
                raise DiceError(f"{path}: {error}") from None

    def corrected(design: Design) -> Made:
        made, offsets = make(design), []
        for path, objects in zip(paths, prints, strict=True):
            printed, last = _matching(made, objects, path), made.design
            offsets.append(float(length(_offset_um(printed))))
            made = _towards(last, last.aim - _GAIN * _offset_um(printed))
        outcome = (
            "the marks can do no more."
            if _is_stuck(made, last)
            else "the depths now lean against that. Slice the new file the same way and audit it. "
            "To go on, add it as one more --correct-from."
        )
        if (best := int(np.argmin(offsets))) < len(paths) - 1:
            outcome += f" The best so far is {paths[best].name}, at {offsets[best]:.1f}."
        made.report.update(
            sliced_offset_before_um=round(offsets[-1], 2),
            correction=f"{paths[-1].name} was {offsets[-1]:.1f} micrometres off; {outcome}",
        )
        made.report["warnings"] += _infill_warning(printed) + _layer_warning(made, printed)
        return made

    return corrected


def _offset_um(printed: Printed) -> Floats:
    return (printed.mass.centre - printed.centre) * 1000


def _is_stuck(made: Made, last: Design) -> bool:
    """Whether the marks can do no more."""
    return bool(length(np.subtract(made.design.aim, last.aim)) < 0.2)


def _next_aim(rounds: Sequence[_Round]) -> Floats:
    """Step from the latest round, more gently each time that the best has not been bettered."""
    errors = [float(length(each.offset_um)) for each in rounds]
    stale = len(errors) - 1 - int(np.argmin(errors))
    return np.asarray(
        np.array(rounds[-1].made.design.aim) - _GAIN / (1 + stale / 2) * rounds[-1].offset_um
    )


def _towards(design: Design, aim: Floats) -> Made:
    """The die with this aim, or with as much of the change as its marks can give."""
    for share in (1, 0.7, 0.5, 0.3, 0.15):
        nearer = np.clip(design.aim + share * (aim - design.aim), -2000, 2000).round(2) + 0.0
        try:
            return make(design.model_copy(update={"aim": tuple(nearer.tolist())}))
        except DiceError as error:
            if error.option != "aim":
                raise
    return make(design)


def _matching(made: Made, objects: Sequence[Printed], path: Path) -> Printed:
    """The object that is this die, lying the same way round."""
    directions = on_sphere(200)

    def reach(points: Floats) -> Floats:
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        return np.asarray(((points - middle) @ directions.T).max(axis=0))

    own = reach(made.workings.bare.vertices)
    alike = [each for each in objects if np.abs(reach(each.points) - own).mean() < _SAME_SHAPE / 3]
    stem = file_stem(made.design.title).casefold()
    named = [
        each
        for each in alike
        if f"-{file_stem(Path(each.name).stem)}".casefold().endswith(f"-{stem}")
    ]
    if len(named or alike) == 1:
        return (named or alike)[0]
    if alike:
        raise DiceError(
            f"{path} holds {len(alike)} objects like this die; slice it alone, or label objects."
        )
    raise DiceError(
        f"{path} holds nothing with this die's shape and size. Build it with the same options, "
        "and slice it without turning or scaling it."
    )


def _reported(best: _Round, first: _Round) -> Made:
    before, after = (float(length(each.offset_um)) for each in (first, best))
    report = best.made.report
    report.update(sliced_offset_before_um=round(before, 2), sliced_offset_um=round(after, 2))
    report["correction"] = (
        f"as sliced, {before:.1f} micrometres off before correction and {after:.1f} after."
    )
    report["warnings"] += _infill_warning(best.printed)
    if best.printed.is_solid and after > GOAL_UM:
        report["warnings"].append(
            f"It stayed over {GOAL_UM} micrometres off; try thinner layers or a larger --depth."
        )
    report["warnings"] += _layer_warning(best.made, best.printed)
    return best.made


def _infill_warning(printed: Printed) -> list[str]:
    if printed.is_solid:
        return []
    return [
        "The profile does not print it solid. Sparse infill moves the centre by more than marks "
        "can reliably undo, and differently at each place on the bed; set the infill to 100%."
    ]


def _layer_warning(made: Made, printed: Printed) -> list[str]:
    height, layer = float(made.workings.bare.vertices[:, 2].max()), float(np.median(printed.layers))
    whole = printed.layers[0] + layer * round((height - printed.layers[0]) / layer)
    if abs(whole - height) < 0.005:
        return []
    return [
        f"Its height of {height:.2f} mm is not a whole number of layers, so it will print squashed "
        f"or stretched; use --size {round(made.report['size_mm'] * whole / height, 3):g}."
    ]
