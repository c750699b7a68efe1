"""Thin fins under a die's lowest edges, on a raft: a resin master's supports, or an FDM foot."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from manifold3d import Manifold, OpType

from dicewright.core.mesh import Mesh
from dicewright.core.messages import DiceError, mention
from dicewright.core.vectors import Floats, Z, cross, length, on_circle, unit
from dicewright.polyhedra.polytope import Polytope

_MAX_FINS = 6  # more would merge into a cone under the point
_BITE = 0.15  # mm into the edge
_ALONG = 0.92  # the share of an edge that its fin runs under
_STEEPEST = np.sin(np.radians(80))


@dataclass(frozen=True)
class Fins:
    contact: float  # width where a fin meets the die
    base: float  # width where it meets the raft
    lift: float  # from the top of the raft to the die
    raft: float  # thickness


FOOT = Fins(contact=0.5, base=1.3, lift=0.4, raft=0.4)
"""A foot for FDM. Its fins are one bead wide at the die, where they break, and three at the bed."""


def supports(die: Mesh, ridges: list[Floats], keep_clear: list[Floats], fins: Fins) -> Manifold:
    """A fin under each ridge of a die that stands on z = 0, and the raft below them.

    No fin enters the hull of any set of points in `keep_clear`.
    """
    hull, floor = Manifold.hull_points(die.vertices), -fins.lift
    marks = Manifold.batch_boolean([Manifold.hull_points(p) for p in keep_clear], OpType.Add)
    # Their tops differ a little, or two that mirror each other would touch in a single point.
    bites = np.linspace(_BITE, 1.1 * _BITE, len(ridges))
    blades = [_blade(hull, ridge, fins, bite) for ridge, bite in zip(ridges, bites, strict=True)]
    blades = [blade for blade in blades if not blade.is_empty() and (blade ^ marks).is_empty()]
    if len(blades) < 2:
        raise DiceError(
            "Fins this wide would touch the marks; "
            f"use less {mention('fin_contact')} and {mention('fin_base')}, "
            f"or a smaller {mention('mark_scale')}.",
            "fins",
        )
    blades = [blades[i] for i in _spread(len(blades))]
    feet = np.concatenate([Mesh.of(blade).vertices[:, :2] for blade in blades])
    outline = (feet[:, None] + 1.5 * on_circle(16)).reshape(-1, 2)
    levels = [
        np.column_stack([outline, np.full(len(outline), z)]) for z in (floor - fins.raft, floor)
    ]
    raft = Manifold.hull_points(np.concatenate(levels))
    return Manifold.batch_boolean([raft, *blades], OpType.Add)


def ridges_from(sharp: Polytope, vertex: int, posed: Floats) -> list[Floats]:
    """The runs of edges that climb from a vertex, each in one upright plane, in order round it.

    `posed` holds the polytope's vertices as they stand.
    """
    onward: dict[int, list[int]] = {}
    for a, b in sharp.face_left_of:
        onward.setdefault(a, []).append(b)
    ridges = []
    for first in onward[vertex]:
        path = [vertex, first]
        heading = unit((posed[first] - posed[vertex])[:2])
        while True:
            steps = posed[onward[path[-1]]] - posed[path[-1]]
            climb = unit(steps)[:, 2]
            straight = (unit(steps[:, :2]) @ heading > 1 - 1e-6) & (climb > 0) & (climb < _STEEPEST)
            if not straight.any():
                break
            path.append(onward[path[-1]][straight.argmax()])
        ridges.append((float(np.arctan2(*heading)), posed[path]))
    return [ridge for _, ridge in sorted(ridges, key=lambda entry: entry[0])]


def _spread(count: int) -> list[int]:
    chosen = min(count, _MAX_FINS)
    return [i * count // chosen for i in range(chosen)]


def _blade(hull: Manifold, ridge: Floats, fins: Fins, bite: float) -> Manifold:
    """A fin that follows the finished edge, which a rounding or chamfer has moved inwards."""
    start, run = ridge[0] * [1, 1, 0], (ridge[-1] - ridge[0]) * [1, 1, 0]
    heading, side = unit(run), unit(cross(run, Z))
    stations = np.linspace(0, _ALONG * length(run), 9)
    above = np.array([0, 0, hull.bounding_box()[5] + 1])
    floor = -fins.lift - fins.raft / 2
    sections = []
    for foot in start + stations[:, None] * heading:
        if hits := hull.ray_cast(tuple(foot - Z), tuple(foot + above)):
            top = foot + Z * (hits[0].position[2] + bite)
            ends = [(top, fins.contact), (foot + Z * floor, fins.base)]
            sections.append(
                [point + s * width / 2 * side for point, width in ends for s in (1, -1)]
            )
    if len(sections) < 2:
        return Manifold()
    sections[0] = [point - heading * fins.contact / 2 for point in sections[0]]
    pieces = [Manifold.hull_points(np.vstack(pair)) for pair in pairwise(sections)]
    return Manifold.batch_boolean(pieces, OpType.Add)
