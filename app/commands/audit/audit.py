"""The `audit` command: its options, and telling what kind of file each source is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from os import PathLike, fspath
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field

from dicewright.commands.verdicts import VerdictOptions, Verdicts
from dicewright.core.archives import open_archive, refuse_a_pointer, unpacked
from dicewright.core.messages import DiceError, mention
from dicewright.core.options import AnyCase, Number, Percent, Several, Whole, option
from dicewright.core.results import FilePath, Progress, optional, part_of, unwatched
from dicewright.design.dice_set import numbered
from dicewright.meshes.read_3mf import Part
from dicewright.meshes.readers import FORMATS, MAX_MESH_BYTES, read_parts
from dicewright.physics.simulator.surfaces import (
    DEFAULT_SURFACE,
    MAX_ROLLS,
    SURFACES,
    USUAL_ROLLS,
    Surface,
    can_simulate,
    require_simulator,
)

from .audited import OFTEN_ELSEWHERE, AuditedDie, Throws, simulated
from .gcode_audit import audit_gcode
from .mesh_audit import audit_parts

if TYPE_CHECKING:
    from trimesh import Trimesh

    from dicewright.commands.build.build import Die

Source: TypeAlias = "FilePath | Die | Trimesh"

_GCODE = (".gcode", ".gco", ".g", ".bgcode", ".gcode.3mf")
_UNNAMED = re.compile(r"(body|die|geometry|mesh|object|part|shape)?[\W\d_]*", re.IGNORECASE)

# What numpy, Qhull and Manifold raise on geometry that is degenerate in a way that nobody foresaw.
_NUMERICAL = (ArithmeticError, LookupError, MemoryError, RuntimeError, ValueError)

_Found = tuple[list[AuditedDie], float | None]  # and, for G-code, all the filament that it feeds

_simulation = partial(option, group="Simulation")


class AuditOptions(VerdictOptions):
    size: Number | None = option(
        None, "rescale each die to this height at rest", metavar="MM", ge=0.1, le=10_000
    )
    density: Annotated[tuple[Annotated[Number, Field(ge=0.01, le=25)], ...], Several] = option(
        (), "g/cm3 of each part of a mesh, or each tool in G-code, in order", metavar="D,D"
    )
    max_bias: Percent | None = option(
        None, "exit with status 1 unless every face is estimated to be within this of its share",
        metavar="PERCENT", ge=0, le=1000,
    )  # fmt: skip
    simulate: Whole | None = _simulation(
        None, f"throw each die so often (with --html and the extra, {USUAL_ROLLS:,} by default)",
        metavar="ROLLS", ge=0, le=MAX_ROLLS,
    )  # fmt: skip
    seed: Whole = _simulation(0, "for the throws", ge=0, le=2**53)
    surface: Annotated[Literal["table", "felt", "wood", "glass"], AnyCase] = _simulation(
        DEFAULT_SURFACE, "what the die is thrown on"
    )
    restitution: Number | None = _simulation(None, "in place of the surface's", ge=0, le=0.95)
    friction: Number | None = _simulation(None, "in place of the surface's", ge=0.02, le=2)

    def throws(self) -> Throws | None:
        rolls = (
            USUAL_ROLLS if self.simulate is None and self.html and can_simulate() else self.simulate
        )
        if not rolls:
            if self.model_fields_set & {"surface", *Surface._fields}:
                raise DiceError(f"A surface needs {mention('simulate')}.", "simulate")
            return None
        require_simulator("simulate")
        own = self.model_dump(include=set(Surface._fields), exclude_none=True)
        return Throws(rolls, SURFACES[self.surface]._replace(**own), self.seed)


CONTROLS = AuditOptions.controls()


class Audit(Verdicts[AuditedDie]):
    TITLE = "Dice audit"
    METHOD = (
        "The offset runs from the centre of the die's shape to its centre of mass. For a mesh the "
        "shape is its convex hull; for G-code it is the stack of each layer's convex outline.",
        "The odds are the best estimate: a formula, fitted to rigid-body throws, in the depth of "
        "the well that each face rests in, the height of the centre of mass and the inertia. Its "
        "intervals cover its disagreement with those throws, not theirs with a real table.",
        "Odds are among throws that end on a face. Bias is a face's odds over its fair share, less "
        "one. Each face is shown as it is seen from above when it comes up.",
        "Simulated odds come from rigid-body throws on a table. Their intervals hold together "
        "with 95% confidence, and cover sampling alone, not errors of the model.",
        "The rolls to notice a bias are those with which a chi-squared test at 5% finds it four "
        "times in five. No die was weighed or rolled.",
    )

    extruded_mm: float | None = optional()  # all the filament that the G-code feeds
    errors: tuple[str, ...]  # of files that could not be audited
    over_max_bias: tuple[str, ...] | None = optional()  # dice not shown to be within it

    def lines(self) -> list[str]:
        lines = super().lines()
        if len(self.dice) > 1:
            lines += ["", *self.overview().as_lines()]
        if self.extruded_mm is not None:
            lines += ["", f"Filament in all, with purge and supports: {self.extruded_mm:,.1f} mm"]
        return lines

    def complaints(self) -> tuple[int, list[str]]:
        over = [
            f"{name} is not shown to be within --max-bias." for name in self.over_max_bias or ()
        ]
        return 2 if self.errors else 1 if over else 0, [*self.errors, *over]


def audit(
    source: "Source | list[Source]", *others: Source, progress: Progress = unwatched, **given: Any
) -> Audit:
    """Say how fair the dice are in mesh files, G-code, a `Die` or a `trimesh.Trimesh`.

    One bad file does not stop the others; `DiceError` is raised only if none can be audited.
    `max_bias` is in percent, and `html` is a page to write.
    """
    options = AuditOptions.checked(given)
    sources = [*source, *others] if isinstance(source, list) else [source, *others]
    page, throws, limit = options.page(sources), options.throws(), options.max_bias

    dice, extruded, errors = list[AuditedDie](), list[float](), list[DiceError]()
    for each in sources:
        try:
            found, fed = _audit_source(each, options)
        except DiceError as error:
            errors.append(error)
        else:
            dice += found
            extruded += [] if fed is None else [fed]
    if not dice:
        every = "\n".join(error.template for error in errors) or "Give something to audit."
        raise errors[0] if len(errors) == 1 else DiceError(every)

    for i, die in enumerate(dice):
        if throws and die.bias is not None:
            dice[i] = simulated(die, throws, part_of(progress, i, len(dice), die.name))
    return Audit(
        dice=tuple(dice),
        extruded_mm=round(sum(extruded), 3) if extruded else None,
        errors=tuple(error.template for error in errors),
        over_max_bias=None if limit is None else tuple(d.name for d in dice if _is_over(d, limit)),
    ).written_to(page)


def _audit_source(source: Source, options: AuditOptions) -> _Found:
    if not isinstance(source, str | PathLike):
        return _audit_in_memory(source, options), None
    name = fspath(source)
    try:
        with Path(name).open("rb") as file:
            dice, extruded = _audit_file(name, file, options)
    except DiceError as error:
        raise error.within(name) from None
    except OSError as error:
        raise DiceError(f"{name}: {error.strerror or error}") from None
    except _NUMERICAL as error:
        said = f"Its geometry defeated the audit ({error!r}); please report this, with the file."
        raise DiceError(said).within(name) from error
    return [replace(die, file=name) for die in _named_after(PurePath(name).name, dice)], extruded


def _audit_file(name: str, file: IO[bytes], options: AuditOptions) -> _Found:
    refuse_a_pointer(file.read(64))
    file.seek(0)
    kind = PurePath(name).suffix.lower()[1:]
    if name.lower().endswith(_GCODE):
        return _audit_gcode(name, file, options)
    if kind not in FORMATS:
        raise DiceError(f"It should be G-code, or one of {', '.join(FORMATS).upper()}.")
    data = file.read(MAX_MESH_BYTES + 1)
    if len(data) > MAX_MESH_BYTES:
        raise DiceError(f"It is over the limit of {MAX_MESH_BYTES // 10**6} MB.")
    header = data[:80] if kind == "stl" else data
    if kind == "3mf" and data:
        archive = open_archive(BytesIO(data), MAX_MESH_BYTES)
        members = {member: PurePath(member).suffix.lower() for member in archive.namelist()}
        header = b"".join(unpacked(archive, m) for m in members if members[m] == ".model")
        if ".gcode" in members.values() and b"<triangle" not in header:
            return _audit_gcode(name, file, options)
    return audit_parts(read_parts(data, kind), header, options.size, options.density, name), None


def _audit_gcode(name: str, file: IO[bytes], options: AuditOptions) -> _Found:
    if options.size:
        raise DiceError(f"{mention('size')} is for meshes; G-code is in millimetres.", "size")
    return audit_gcode(file, options.density, Path(name).parent)


def _audit_in_memory(source: "Die | Trimesh", options: AuditOptions) -> list[AuditedDie]:
    from trimesh import Trimesh

    from dicewright.commands.build.build import Die

    if isinstance(source, Die):
        design, data = source.design, source._finished.data
        if design.inlay and not options.density:
            options = options.model_copy(update={"density": (design.density, design.inlay_density)})
        dice, _ = _audit_file(f"die.{design.written_as}", BytesIO(data), options)
        return _named_after(source.name, dice)
    if not isinstance(source, Trimesh):
        raise DiceError(f"Give a path, a Die or a Trimesh to audit, not a {type(source).__name__}.")
    corners = np.asarray(source.triangles)
    if not len(corners) or not np.isfinite(corners).all():
        raise DiceError("The mesh has no triangles, or some of its coordinates are not finite.")
    return _named_after(
        "mesh", audit_parts([Part("", corners)], b"", options.size, options.density)
    )


def _named_after(whole: str, dice: Sequence[AuditedDie]) -> list[AuditedDie]:
    """The dice under one name. Where there are several, each adds its own or its shape's."""
    named: dict[str, AuditedDie] = {}
    for die in dice:
        shape = "coin" if len(die.rests) == 2 else f"d{len(die.rests)}"
        own = shape if die.kind != "no verdict" else "object"
        own = own if _UNNAMED.fullmatch(die.name) else die.name
        names = numbered(f"{whole}: {own}" if len(dice) > 1 else whole)
        named[next(name for name in names if name not in named)] = die
    return [replace(die, name=name) for name, die in named.items()]


def _is_over(die: AuditedDie, percent: float) -> bool:
    if die.bias is None or die.worst_bias is None or die.offset_um is None:
        return True
    bias = die.worst_bias[1] if die.rough else die.bias
    return bias > percent / 100 or die.other_rests.odds >= OFTEN_ELSEWHERE
