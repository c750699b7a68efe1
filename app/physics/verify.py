"""The checks that a die must pass, made on the triangles read back from its file.

Nothing here knows how the die was made, so it can catch the mistakes of whatever made it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from manifold3d import Manifold, OpType

from dicewright.core.constants import UM_PER_MM, USUAL_LAYER
from dicewright.core.mesh import Mesh, convex_hull
from dicewright.core.messages import VerificationError
from dicewright.core.vectors import Floats, cross, dot, groups, length, unit

from .mass import combined, mass_of
from .topology import is_closed, shells

CENTRED_WITHIN_UM = 0.1

_SAME_WAY = np.cos(0.002)
_ROUNDING = 1e-4  # mm

_HALF_BEAD = 0.2  # mm
_MIN_PIECE = 0.08  # mm2; no slicer draws a smaller one


@dataclass(frozen=True, eq=False)
class Promise:
    """What a die claims about itself, in the coordinates of its file."""

    downs: Floats  # (rests, 3): the outward normals of the numbered rests
    aim: Floats | None  # its centre of mass, from the centre of its shape; None claims nothing
    densities: Sequence[float] = (1.0,)  # of the body, then of any inlay
    finished: bool = False  # an edge finish may add narrow rests, higher than the numbered ones
    loaded: bool = False  # so that those need not be higher
    voids: int = 0  # how many sealed ones it has
    wall: float = 0.0  # the least thickness between any of them and the air
    printer_scale: Sequence[float] = (1.0, 1.0, 1.0)  # which the file is stretched to undo
    foot: bool = False  # its second part is a foot
    supported: bool = False  # no layer of its body, on any foot, starts in mid-air


@dataclass(frozen=True, eq=False)
class Measurement:
    offset: Floats  # of the centre of mass from the centre of the shape, in mm
    volume: float  # of the body
    mass_g: float  # with any inlay, if the promise's densities are in g/cm3
    minor_rests: int

    @property
    def offset_um(self) -> float:
        """How far the centre of mass is from the centre of the shape, in micrometres."""
        return float(length(self.offset)) * UM_PER_MM


def verify(parts: Sequence[Mesh], promise: Promise) -> Measurement:
    """Check a die's body, any foot and any inlays, each welded where its points are equal."""
    verify_solid(parts, promise.voids, promise.wall)
    if promise.supported:
        _verify_supported(parts[: 1 + promise.foot])
    parts = [parts[0], *parts[1 + promise.foot :]]
    hull = convex_hull(parts[0].vertices)
    masses = [mass_of(part, promise.densities[i > 0]) for i, part in enumerate(parts)]
    whole = combined(masses)
    offset = whole.centre - mass_of(hull).centre
    if promise.aim is not None:
        miss_um = float(length(offset - promise.aim)) * UM_PER_MM
        if not miss_um <= CENTRED_WITHIN_UM:
            raise VerificationError(f"its centre of mass is {miss_um:.3g} micrometres off")
    minor = _count_minor_rests(hull.moved(shift=-whole.centre), promise)
    return Measurement(
        offset=offset,
        volume=masses[0].total / promise.densities[0],
        mass_g=whole.total / 1000,
        minor_rests=minor,
    )


def verify_solid(parts: Sequence[Mesh], voids: int = 0, wall: float = 0.0) -> None:
    """Check that the parts are closed and wound outwards, and that the first is one piece.

    It must hold just so many sealed `voids`, each at least `wall` mm from the air.
    """
    if not all(map(is_closed, parts)):
        raise VerificationError("its mesh is not closed")
    if not all(mass_of(part).total > 0 for part in parts):
        raise VerificationError("its mesh is inside out")
    pieces = groups(shells(parts[0]))
    if len(pieces) == 1 and not voids:
        return
    surfaces = [parts[0].select(triangles) for triangles in pieces]
    outer = [surface for surface in surfaces if mass_of(surface).total > 0]
    inner = [surface for surface in surfaces if surface not in outer]
    if len(outer) > 1:
        raise VerificationError(f"it is in {len(outer)} pieces")
    if len(inner) != voids:
        raise VerificationError(f"its sealed voids number {len(inner)}, and not {voids}")
    for void in inner:
        _verify_wall(outer[0], void, wall)


def _verify_supported(parts: Sequence[Mesh]) -> None:
    """Check that every piece of every layer comes within half a bead of the layer below."""
    solid = Manifold.batch_boolean([part.solid() for part in parts], OpType.Add)
    heights = np.arange(USUAL_LAYER / 2, solid.bounding_box()[5], USUAL_LAYER)
    layers = [solid.slice(height) for height in heights]
    for height, (below, layer) in zip(heights[1:], pairwise(layers), strict=True):
        for piece in layer.decompose():
            is_apart = piece.area() > _MIN_PIECE and (piece ^ below).is_empty()
            if is_apart and (piece.offset(_HALF_BEAD) ^ below).is_empty():
                raise VerificationError(f"part of it starts in mid-air, {height:.1f} mm up")


def _verify_wall(outer: Mesh, void: Mesh, wall: float) -> None:
    points = np.vstack([outer.vertices, void.vertices])
    box = Manifold.cube(np.ptp(points, axis=0) + 2).translate(points.min(axis=0) - 1)
    gap = void.inside_out().solid().min_gap(box - outer.solid(), wall + _ROUNDING)
    if gap <= max(wall - _ROUNDING, 0):
        raise VerificationError(f"the wall round its void is only {gap:.3g} mm thick")


def _count_minor_rests(hull: Mesh, promise: Promise) -> int:
    """Check the rests of a hull whose centre of mass is at the origin."""
    hull = hull.moved(np.diag(promise.printer_scale))  # it is the print that must rest fairly
    downs = unit(promise.downs / promise.printer_scale)
    corners, areas = hull.corners, hull.area_vectors
    normals, sides = unit(areas), np.roll(corners, -1, axis=1) - corners
    noise = 1e-6 * length(hull.vertices).max()
    # Rounding tilts a narrow flat's triangles apart, so the centre can fall between them.
    under_centre = dot(unit(cross(sides, normals[:, None])), corners).min(axis=1) > -100 * noise
    wide = length(areas) > 10 * noise * length(sides).max(axis=1)
    stable = under_centre & wide
    normals, heights = normals[stable], dot(normals, corners[:, 0])[stable]

    numbered = normals @ downs.T > _SAME_WAY
    if not numbered.any(axis=0).all():
        raise VerificationError("it cannot rest on one of its numbered faces")
    stray = ~numbered.any(axis=1)
    are_minor = promise.loaded or (heights[stray] > heights[~stray].mean()).all()
    if stray.any() and not (promise.finished and are_minor):
        raise VerificationError("it can rest on a face that has no number")
    return int((~np.triu(normals[stray] @ normals[stray].T > _SAME_WAY, 1).any(axis=0)).sum())
