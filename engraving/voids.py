"""The spaces inside a die: a hollow with its drains, a counterweight, or a pocket that loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor
from typing import NamedTuple

import numpy as np
import shapely
from manifold3d import Manifold, OpType

from dicewright.core.mesh import Mesh
from dicewright.core.messages import TooSmallError, mention
from dicewright.core.vectors import Floats, frame, length, on_circle, unit
from dicewright.polyhedra.body import Body
from dicewright.polyhedra.polytope import Polytope, centroid

from .cuts.cut import OVERSHOOT

THINNEST_WALL = 0.4
"""In mm: one bead from a common nozzle."""

STURDY_WALL = 0.8
"""In mm: two beads, for a void that the user did not give a wall."""

_MIN_ROOM = 1.0  # mm from the middle of a hollow to its walls
_MIN_POCKET = 1.0  # mm3; a printer would fill in anything smaller

_MIN_BALL = 1.0  # mm, of a counterweight's radius
_SPARE = 1e-4  # mm of wall, for a file's rounding
_ON_TARGET = 1e-9  # mm
_PAST_THE_MIDDLE = 0.15  # of the room's reach: about where a pocket moves the centre furthest


@dataclass(frozen=True, eq=False)
class Void:
    """A space to take out of a die, in the die's own coordinates."""

    space: Manifold  # convex
    wall: float  # the least that is left between it and any face or mark
    drains: Sequence[Manifold] = ()  # shafts from it to the air

    @property
    def cutter(self) -> Manifold:
        return Manifold.batch_boolean([self.space, *self.drains], OpType.Add)


def room_inside(body: Body, depth: float, wall: float) -> Polytope:
    """All of the body that is at least `wall` behind marks `depth` deep, wherever they are."""
    finish = body.finish
    cover = finish.bumpers + depth + _SPARE
    distances = body.core.distances - max(cover + wall - finish.round, 0)
    if distances.min() < _MIN_ROOM:
        thickest = floor(10 * (body.core.distances.min() + finish.round - cover - _MIN_ROOM)) / 10
        raise TooSmallError(
            f"A wall of {wall:g} mm leaves no room for a void",
            otherwise=f"{mention('hollow', thickest)} or less" if thickest >= THINNEST_WALL else "",
        )
    return Polytope.from_planes(body.core.normals, distances)


def hollow(
    body: Body,
    room: Polytope,
    wall: float,
    target: Floats,
    moment: Floats,
    drains: Sequence[Manifold],
) -> Void:
    """The most of the room that, with its drains, has this first moment about `target`.

    So the hollow shifts to make up for its drains, and for whatever the marks left unbalanced. It
    shrinks as far as it must to stay in the room.
    """
    whole, shift = room.solid(), np.zeros(3)
    for _ in range(50):
        share = float(1 - (room.normals @ shift / room.distances).max())
        if share < 0.5:
            break
        void = Void(whole.scale((share,) * 3).translate(tuple(shift)), wall, drains)
        removed = void.cutter ^ body.blank
        miss = target + moment / removed.volume() - centroid(removed)
        if length(miss) < _ON_TARGET:
            return void
        shift = shift + miss
    raise TooSmallError("Its hollow is too small to be centred")


def counterweight(room: Polytope, wall: float, target: Floats, moment: Floats) -> Void:
    """The smallest ball in the room that has this first moment about `target`."""
    for radius in np.arange(_MIN_BALL, room.distances.min(), _MIN_BALL / 20):
        ball = Manifold.sphere(radius, 16)
        centre = target + moment / ball.volume()
        if (room.normals @ centre + radius <= room.distances).all():
            return Void(ball.translate(tuple(centre)), wall)
    raise TooSmallError(
        "Its marks are so one-sided that no void inside it could balance them",
        otherwise=f"less {mention('depth')}",
    )


def pocket(room: Polytope, wall: float, load: Floats) -> Void | None:
    """A void on the side that `load` points to, or None if it would be too small to print.

    A load of length 1 takes about half the room, and a shorter one that share of as much. A small
    pocket keeps the proportions of the largest, so it is never a sliver thinner than a layer.
    """
    way, share = unit(load), min(float(length(load)), 1.0)
    if not share:
        return None
    half = room.solid().trim_by_plane(way, -_PAST_THE_MIDDLE * float((room.vertices @ way).max()))
    if share * half.volume() < _MIN_POCKET:
        return None
    middle, scale = centroid(half), share ** (1 / 3)
    points = middle + scale * (Mesh.of(half).vertices - middle)
    return Void(Manifold.hull_points(np.array(points, order="C")), wall)


_WIDTHS = (3.0, 2.5, 2.0, 1.5)  # mm, from the best to the narrowest that is worth making
_CLEARANCE = 0.6  # mm from a drain to a mark, or to the rim of its face
_LIP = 0.2  # mm from a drain to the edge of the hollow's own face
_INTO_THE_ROOM = 0.3  # of the way to its middle, so that a hollow that shifts is still reached
_APART = 0.3  # of the room's height: the least rise from one drain to the other


class Footprint(NamedTuple):
    """Where a mark breaks a face."""

    face: int
    points: Floats  # (n, 3), whose hull holds the mark


class _Mouth(NamedTuple):
    face: int
    middle: Floats  # (3,), where the drain opens into the room


def drains(body: Body, room: Polytope, marks: Sequence[Footprint], up: Floats) -> list[Manifold]:
    """Two shafts, square to their faces: one as low as the marks allow, and one as high.

    The low one lets air in as the die prints, and either lets resin out afterwards. Neither touches
    an edge, so the die rolls on the same hull.
    """
    faces = [face for face in range(len(body.sharp.faces)) if len(room.faces[face])]
    for width in _WIDTHS:
        mouths = [mouth for face in faces for mouth in _mouths(body, room, marks, face, width)]
        heights = np.array([mouth.middle @ up for mouth in mouths]).round(6)
        if mouths and np.ptp(heights) > max(_APART * np.ptp(room.vertices @ up), 2 * width):
            ends = mouths[heights.argmin()], mouths[heights.argmax()]
            return [_shaft(body, room, mouth, width) for mouth in ends]
    raise TooSmallError(
        f"There is no room beside the marks for two drain holes {_WIDTHS[-1]:g} mm wide",
        otherwise=f"a smaller {mention('mark_scale')}",
    )


def _mouths(
    body: Body, room: Polytope, marks: Sequence[Footprint], face: int, width: float
) -> list[_Mouth]:
    """The corners of the part of one face where the middle of a drain could be."""
    axes = frame(room.normals[face])

    def outline(points: Floats) -> shapely.Geometry:
        return shapely.multipoints(points @ axes[:2].T).convex_hull

    flat = body.rim(face)
    if face < body.solid.rests:
        flat = body.panel_region(face, axes[:2], np.zeros(3)).corners @ axes[:2]
    free = outline(flat).buffer(-width / 2 - _CLEARANCE)
    free &= outline(room.corners(face)).buffer(-width / 2 - _LIP)
    for mark in marks:
        if mark.face == face:
            free -= outline(mark.points).buffer(width / 2 + _CLEARANCE)
    corners = shapely.get_coordinates(free) @ axes[:2] + room.distances[face] * axes[2]
    return [_Mouth(face, corner) for corner in corners]


def _shaft(body: Body, room: Polytope, mouth: _Mouth, width: float) -> Manifold:
    axes, inner = frame(room.normals[mouth.face]), room.distances[mouth.face]
    ring = mouth.middle + width / 2 * on_circle(32) @ axes[:2]
    outside = ring + (body.sharp.distances[mouth.face] + OVERSHOOT - inner) * axes[2]
    inside = (1 - _INTO_THE_ROOM) * ring  # it bends to the middle, so as to stay in the room
    shaft = Manifold.hull_points(np.vstack([outside, ring - _LIP / 4 * axes[2]]))
    return shaft + Manifold.hull_points(np.vstack([(1 - 1e-3) * ring, inside]))
