"""A die that has passed the verifier, and the check of each file's bytes against its models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold

from dicewright.core.mesh import Mesh
from dicewright.core.messages import DiceError, VerificationError
from dicewright.core.results import Record, Vector
from dicewright.core.vectors import Bools, Floats, Ints
from dicewright.core.writing import file_stem
from dicewright.design.die import Design
from dicewright.design.options import FileFormat
from dicewright.engraving.outlines.paths import Outline, rings
from dicewright.export.formats import Model, PrintSettings, glb, obj, stl
from dicewright.export.posing import Pose
from dicewright.export.threemf import Layout, threemf
from dicewright.meshes.notes import LOADED
from dicewright.meshes.readers import read_parts
from dicewright.physics.verify import verify_solid
from dicewright.polyhedra.polytope import Polytope

from .die_report import DieReport

DEFAULT_COLOUR = "#e4ddcb"

_ROUNDING = 1e-7  # of a coordinate, in single precision


class Place(NamedTuple):
    """Where a value is shown, or would be if it were not blank, in the die's own coordinates."""

    value: str
    key: str  # by which this face alone can be changed
    face: int
    middle: Floats  # (3,): of its mark, or else of its spot
    axes: Floats  # (3, 3): right, up and out
    drawing: Outline | None = None  # of its mark, about the middle
    depth: float = 0.0

    @property
    def rings(self) -> list[Floats]:
        """Those of its mark, each (n, 3), on the face's plane."""
        return [ring @ self.axes[:2] + self.middle for ring in rings(self.drawing)]


@dataclass(frozen=True, eq=False, kw_only=True)
class FinishedDie:
    """The coordinates are those of its file, except where a field says otherwise."""

    design: Design
    report: DieReport
    model: Model  # as it is printed, with any fins
    data: bytes  # its file, verified
    bare: Mesh  # with no fins
    owners: Ints  # for each triangle of `bare`, the rest whose mark it is inside, or else -1
    inks: Sequence[str | None]  # for each rest, any colour that its mark was given
    sharp: Polytope  # in the die's own coordinates
    places: Sequence[Place]
    pose: Pose  # from those to `bare`'s
    lying: Floats  # the hull's points when the printed die lies on a face, on z = 0
    laying: Floats  # (3, 3): the turn from the pose of its file onto a face
    gcode: bytes = b""  # centred, if the die was built with a slicer

    @property
    def marked(self) -> Bools:
        """For each triangle of `bare`, whether it is inside a mark."""
        return np.asarray(self.owners >= 0)

    def painted(self) -> Floats:
        """(t, 3): the colour of each triangle of `bare`, for a picture."""
        from dicewright.export.sheet import paint

        colours = paint(self.model.colour, self.marked)
        for rest, ink in enumerate(self.inks):
            if ink:
                colours[self.owners == rest] = list(bytes.fromhex(ink[1:]))
        return colours


def encoded(models: Sequence[Model], kind: FileFormat, layout: Layout | None = None) -> bytes:
    if kind == "3mf":
        return threemf(models, layout or "orca")
    if kind == "stl":
        is_loaded = any(model.note.endswith(LOADED) for model in models)
        return stl(models, f"Dicewright;{LOADED}" if is_loaded else "Dicewright")
    return {"obj": obj, "glb": glb}[kind](models)


def read_back(data: bytes, kind: FileFormat, models: Sequence[Model]) -> list[Floats]:
    """The (t, 3, 3) triangles of each of the models' shells, as an audit would read the file."""
    try:
        corners = np.concatenate([part.corners for part in read_parts(data, kind)])
    except DiceError as error:
        raise VerificationError(f"its file cannot be read back ({error})") from None
    ends = np.cumsum([len(shell.triangles) for model in models for shell in model.shells])
    if len(corners) != ends[-1]:
        raise VerificationError("its file does not hold all its triangles")
    return np.split(corners, ends[:-1])


def require_held(data: bytes, kind: FileFormat, models: Sequence[Model]) -> None:
    """Check that a file holds just the triangles of models that have been verified already."""
    wanted = np.concatenate([shell.corners for model in models for shell in model.shells])
    moves = np.concatenate(read_back(data, kind, models)) - wanted
    if np.abs(moves - moves[0, 0]).max() > 4 * _ROUNDING * np.abs(wanted).max(initial=1):
        raise VerificationError("its file does not hold the triangles that were verified")


def solid_file(model: Model, design: Design) -> bytes:
    """A file in the design's format, of a model that need only be one closed solid."""
    data = encoded([model], design.written_as, design.for_slicer)
    verify_solid(list(map(Mesh.weld, read_back(data, design.written_as, [model]))))
    return data


class MouldReport(Record):
    """What one mould holds and takes. The volumes allow nothing for what stays in the cup."""

    name: str
    dice: tuple[str, ...]
    size_mm: Vector  # of the assembled housing
    silicone_ml: float  # both pours
    body_ml: float
    cap_ml: float
    resin_ml: float  # one cast of every die


@dataclass(frozen=True, eq=False)
class AccessoryPart:
    """One closed solid, standing on z = 0 as it prints."""

    model: Model  # whose name ends the file's
    face_down: bool = False  # the side to look at is on the bed
    engraved: bool = False  # that side has shallow cuts, which a picture should ink


@dataclass(frozen=True, eq=False, kw_only=True)
class Accessory:
    die: FinishedDie  # the first that it is for, whose format it takes
    parts: Sequence[AccessoryPart]
    warnings: tuple[str, ...] = ()  # about that die
    mould: MouldReport | None = None
    is_box: bool = False  # its parts are a base, and then one lid or more

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The end of each part's file name, and its verified bytes."""
        design = self.die.design
        for part in self.parts:
            yield (
                f"-{file_stem(part.model.name)}.{design.written_as}",
                solid_file(part.model, design),
            )


def printable(
    name: str, solid: Manifold, settings: PrintSettings, scale: Sequence[float] = (1, 1, 1)
) -> Model:
    """The solid without slivers that a file would close up, stretched to undo the `scale`."""
    mesh = Mesh.of(solid.simplify(1e-4))
    return Model(name, Mesh(mesh.vertices / np.array(scale), mesh.triangles), settings=settings)
