"""The objects in a G-code file, each with its mass and its printed shape."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from dicewright.fairness.mass import Mass, combined
from dicewright.fairness.reading.archives import open_archive
from dicewright.fairness.topology import components
from dicewright.polyhedra.errors import DiceError
from dicewright.polyhedra.vectors import Floats

from .machine import Machine
from .patches import BED_LEVEL, Patch, bounding, hull_of, islands, patches
from .surface import planed

MOST_GCODE_BYTES = 1_000_000_000
MOST_OBJECTS = 200

_USUAL_DENSITY = 1.24  # PLA
_USUAL_DIAMETER = 1.75
_FEWEST_LAYERS = 3
_THICKEST_FIRST_LAYER = 0.45  # mm, from a common nozzle
_OVERFULL = 1.25
_SOLID = 0.8  # a die printed solid fills at least this much of its outline, marks and all


@dataclass(frozen=True, eq=False)
class Printed:
    name: str
    mass: Mass  # in grams
    centre: Floats  # the centroid of the stack of each layer's convex outline
    points: Floats  # the corners of the surface that it rolls on
    layers: Floats  # the thickness of each
    fill: float  # plastic, as a share of the stack's volume

    @property
    def is_solid(self) -> bool:
        return self.fill >= _SOLID


@dataclass(frozen=True, eq=False)
class Print:
    objects: list[Printed]
    extruded_mm: float  # all filament, with purge and supports
    notes: list[str]


def read_prints(file: IO[bytes], densities: Sequence[float] = ()) -> Print:
    """From text G-code, or a 3MF that holds some. `densities` replace the file's, tool by tool."""
    if file.seek(0, io.SEEK_END) > MOST_GCODE_BYTES:
        raise DiceError(f"It is over the limit of {MOST_GCODE_BYTES // 10**6:,} MB.")
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    if start == b"GCDE":
        raise DiceError(
            "It is binary G-code. In PrusaSlicer, use File > Convert > Convert binary G-code to "
            "ASCII, or turn off Printer Settings > General > Supports binary G-code and slice "
            "again."
        )
    if start != b"PK\x03\x04":
        return _read(file, start, densities)
    archive = open_archive(file, MOST_GCODE_BYTES)
    names = sorted(name for name in archive.namelist() if name.lower().endswith(".gcode"))
    if not names:
        raise DiceError("It holds no G-code; export the sliced plate, not the project.")
    plates = [_read(archive.open(name), b"", densities) for name in names]
    return Print(
        [printed for plate in plates for printed in plate.objects],
        sum(plate.extruded_mm for plate in plates),
        list(dict.fromkeys(note for plate in plates for note in plate.notes)),
    )


def _read(file: IO[bytes], start: bytes, densities: Sequence[float]) -> Print:
    machine, found, extruded = Machine(), list[Patch](), 0.0
    for chunk in machine.run(io.TextIOWrapper(file, json.detect_encoding(start), errors="replace")):
        extruded += float(chunk.beads[:, 5].sum())
        found += patches(chunk)

    said, notes = machine.commentary, []
    if said.has_features:
        found = [patch for patch in found if patch.marked]
    else:
        notes.append(
            "The file does not mark its features. First-layer paths that reach beyond an object "
            "were taken for skirt, brim or purge; any supports were counted as part of the die."
        )
    tools = range(1 + max((patch.tool for patch in found), default=0))
    density = _for_each_tool(densities or said.densities, tools, _USUAL_DENSITY, "density", notes)
    diameter = _for_each_tool(said.diameters, tools, _USUAL_DIAMETER, "diameter", notes)
    section = np.ones(len(tools)) if said.volumetric else np.pi / 4 * diameter**2

    groups = [group for group in _objects(found) if len({p.z for p in group}) >= _FEWEST_LAYERS]
    if not groups:
        raise DiceError(
            "It prints no object: it is empty, cut short, or not G-code that extrudes by E."
        )
    if len(groups) > MOST_OBJECTS:
        raise DiceError(f"It prints more than the limit of {MOST_OBJECTS} objects.")
    groups.sort(key=lambda group: tuple(group[0].box[1::-1].round(-1)))
    objects = [_weighed(group, section, density, said.first_layer) for group in groups]
    if any(printed.fill > _OVERFULL for printed in objects):
        notes.append(
            "It extrudes more plastic than its shape can hold, so these figures are unsound. The "
            "filament may be thinner than the file says, or E may be in cubic millimetres."
        )
    return Print(objects, extruded, notes)


def _for_each_tool(
    given: Sequence[float], tools: range, usual: float, what: str, notes: list[str]
) -> Floats:
    values = np.array([given[min(tool, len(given) - 1)] if given else 0 for tool in tools], float)
    if not values.all():
        notes.append(f"The file gives no filament {what}, so {usual} was assumed.")
    return np.where(values > 0, values, usual)


def _objects(found: Sequence[Patch]) -> Iterator[list[Patch]]:
    """Islands of patches with one label. Those that lie mostly on one another are parts of one."""
    doubtful = [patch for patch in found if patch.marked is None and patch.z <= BED_LEVEL]
    labelled = defaultdict(list)
    for patch in found:
        if patch.marked or patch.z > BED_LEVEL:
            labelled[patch.label].append(patch)
    parts = [
        [group[i] for i in island]
        for group in labelled.values()
        for island in islands(np.array([patch.box for patch in group]))
    ]
    if not parts or len(parts) > 10 * MOST_OBJECTS:
        yield from parts
        return
    boxes = np.array([bounding(np.array([patch.box for patch in part])) for part in parts])
    shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(
        boxes[:, None, :2], boxes[:, :2]
    )
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    links = np.argwhere((shared >= 0).all(axis=2) & (shared.prod(axis=2) >= 0.6 * areas))
    roots = components(len(parts), links)
    for root in np.unique(roots):
        group = [patch for i in np.flatnonzero(roots == root) for patch in parts[i]]
        ground = _ground(group)
        yield group + [p for p in doubtful if ground.covers(shapely.multipoints(p.outline))]


def _ground(group: Sequence[Patch]) -> BaseGeometry:
    """Where an object's first layers can lie, going by how it widens or narrows above them."""
    lowest = min(patch.z for patch in group)
    near, far = (
        shapely.multipoints(
            np.concatenate([p.outline for p in group if p.z >= z] or [group[0].outline])
        ).convex_hull
        for z in (lowest, lowest + 0.7)
    )
    base = shapely.multipoints(np.concatenate([p.outline for p in group if p.z < lowest + 0.1]))
    narrowing = (near.length - far.length) / np.pi
    return base.convex_hull.buffer(0.15 + narrowing)


def _weighed(
    group: Sequence[Patch], section: Floats, density: Floats, first_layer: float | None
) -> Printed:
    layers = defaultdict(list)
    for patch in group:
        layers[patch.z].append(patch)
    tops = np.array(sorted(layers))
    usual = float(np.median(np.diff(tops)))
    on_bed = 0 < tops[0] <= max(_THICKEST_FIRST_LAYER, 2 * usual)  # not on a raft, or a Z offset
    thickness = np.diff(tops, prepend=tops[0] - (first_layer or (tops[0] if on_bed else usual)))
    middles = tops - thickness / 2

    masses, volume, widths = [], 0.0, []
    for top, middle, height in zip(tops, middles, thickness, strict=True):
        for patch in layers[top]:
            _, x, y, xx, xy, yy = patch.sums / patch.sums[0]
            spread = [
                [xx - x * x, xy - x * y, 0],
                [xy - x * y, yy - y * y, 0],
                [0, 0, height**2 / 12],
            ]
            plastic = patch.sums[0] * section[patch.tool]
            masses.append(
                Mass(
                    plastic * density[patch.tool] / 1000, np.array([x, y, middle]), np.array(spread)
                )
            )
            volume += plastic
            # A bead is a rectangle with round sides.
            widths.append(
                patch.feed_per_mm * section[patch.tool] / max(height, 0.01)
                + height * (1 - np.pi / 4)
            )

    lines = [hull_of(np.concatenate([patch.outline for patch in layers[top]])) for top in tops]
    half_width = min(float(np.median(widths)) / 2, 0.6)
    outlines = [
        shapely.linestrings(line).convex_hull.buffer(half_width, quad_segs=4) for line in lines
    ]
    slabs = shapely.area(outlines) * thickness
    centres = np.column_stack([shapely.get_coordinates(shapely.centroid(outlines)), middles])
    rings = [
        np.insert(shapely.get_coordinates(outline), 2, middle, axis=1)
        for outline, middle in zip(outlines, middles, strict=True)
    ]
    label = max(group, key=lambda patch: (bool(patch.label), patch.sums[0])).label
    name = re.sub(r"[ _]id[:_].*", "", label)
    return Printed(
        name,
        combined(masses),
        slabs @ centres / slabs.sum(),
        planed(rings, thickness),
        thickness,
        volume / slabs.sum(),
    )
