"""Boxes with a pocket for each die. Both halves print as written, with no supports.

Solid layers take most of a print's time. So a tray is thin walls on a thin floor, which they
stiffen, and its pockets are packed as closely as their shapes allow.
"""

from collections.abc import Sequence
from math import ceil, prod
from typing import NamedTuple

import numpy as np
import shapely
from manifold3d import CrossSection, Manifold, OpType
from shapely import Polygon
from shapely.affinity import scale, translate
from shapely.geometry.base import BaseGeometry

from dicewright.core.mesh import Mesh
from dicewright.core.messages import DiceError, mention
from dicewright.core.vectors import Floats, Z, length, on_circle

_FLOOR, _NAME_DEPTH = 1.0, 0.4
_LID_TOP, _LID_WORDS_DEPTH = 1.2, 0.6
_WALL = 0.9  # two beads
_LID_WALL = 1.3  # three
_SCREW_WALL = 2.0
_CORNER = 4.0  # a tray's radius, where its pockets allow it
_BEVEL = 0.8
_NECK = 5.0  # the height that a tray's lid overlaps
_MIN_TRAY = 30.0  # so that its lid can hold a few words
_NAME_SCALES = (1, 0.9, 0.8, 0.7, 0.6)

_SUNK = 0.6  # of a die's height, at most; fingers take it by the rest
_TALLEST_SUNK = 0.45  # in a tray, where its neighbours keep fingers from its sides
_HEADROOM = 0.4  # between a die and the lid, beyond the clearance
_SNAP = 0.3  # how far the lid must flex to pass the ridge
_PITCH = 4.5
_THREAD = 1.1  # its depth; with this pitch its flanks lean 33 degrees

_MAX_PANELS = (3, 4)  # that a card is folded into, across and down
_CARD_MARGIN = 3.0  # less than the tray, to pass its round corners
_PAPER = 0.15  # the thickness of each panel, when folded


class PocketName(NamedTuple):
    """A die's name, centred on the origin."""

    letters: BaseGeometry
    braille: Manifold | None = None  # standing on z = 0, behind the letters


class Box(NamedTuple):
    """The two halves of a box, in mm, each standing on z = 0 as it prints."""

    base: Manifold
    lid: Manifold  # face down, and blank
    lid_room: Floats  # the width and height that its words may take
    card_panels: tuple[int, int] = (1, 1)  # across and down, for the card to fit inside

    def lid_with(self, words: BaseGeometry) -> Manifold:
        """The lid with this outline sunk into it, to be read when it is turned over."""
        return self.lid - _prism(scale(words, -1, 1, origin=(0, 0)), -1, _LID_WORDS_DEPTH)


def tray(
    dice: Sequence[Floats],
    names: Sequence[PocketName],
    clearance: float,
    bed: tuple[float, float],
    card: tuple[float, float] | None = None,
) -> Box:
    """A tray whose lid snaps over two ridges, with room on the dice for a card of this size.

    Each die is the points of its hull, lying on z = 0. The names are in the floors of the pockets,
    or else on ledges in front of them, if they are too long for that or are to be felt.
    """
    shadows = [shapely.multipoints(die[:, :2]).convex_hull for die in dice]
    pockets = [_centred(shadow).buffer(clearance, quad_segs=4) for shadow in shadows]
    name_scale = _scale_to_fit(names, pockets)
    cells = pockets if name_scale else list(map(_with_ledge, pockets, names))
    places = _packed(cells, bed, 2 * (_WALL + clearance + _LID_WALL))
    walls = shapely.union_all(
        [translate(cell.buffer(_WALL), *at) for cell, at in zip(cells, places, strict=True)]
    )
    least = np.divide(card or 0, _MAX_PANELS) + _CARD_MARGIN
    size = np.maximum(np.ptp(np.reshape(walls.bounds, (2, 2)), axis=0), least.clip(_MIN_TRAY))
    neck = _rounded_round(walls, size)
    outside = neck.buffer(clearance + _LID_WALL)

    heights = np.array([die[:, 2].max() for die in dice])
    top = _FLOOR + max(_TALLEST_SUNK * heights.max(), _NECK + 2)
    seats = (top - _SUNK * heights).clip(_FLOOR)
    gaps = (neck.buffer(-_WALL) - walls).buffer(-1).buffer(1, quad_segs=4)  # with no slivers
    hollows, raised = [_prism(gaps, _FLOOR, top + 1)], []
    for pocket, name, at, seat in zip(pockets, names, places, seats, strict=True):
        hollows.append(_prism(translate(pocket, *at), seat, top + 1))
        if name_scale:
            letters, level = scale(name.letters, name_scale, name_scale, origin=(0, 0)), seat
        else:
            letters, level = translate(name.letters, 0, _ledge_line(pocket, name)), top
        hollows.append(_prism(translate(letters, *at), level - _NAME_DEPTH, level + 1))
        if name.braille:
            raised.append(name.braille.translate((at[0], at[1] + _ledge_line(pocket, name), top)))
    ridges = _ridges(size, top - _NECK / 2, clearance + _SNAP)
    block = _prism(outside, 0, top - _NECK) + _prism(neck, 0, top) + ridges
    base = Manifold.batch_boolean([block, *hollows], OpType.Subtract)

    panels = _panels(card, size - _CARD_MARGIN) if card else (1, 1)
    ceiling = (seats + heights).max() + clearance + _HEADROOM + _PAPER * prod(panels)
    depth = _LID_TOP + ceiling - (top - _NECK)
    bevelled = [_prism(outside.buffer(-_BEVEL), 0, depth), _prism(outside, _BEVEL, depth)]
    grooves = _ridges(size, depth - _NECK / 2, clearance + _SNAP + 0.15)
    lid = Manifold.batch_hull(bevelled) - _prism(neck.buffer(clearance), _LID_TOP, depth + 1)
    lid_room = size - np.minimum(size / 12, 6)
    return Box(Manifold.batch_boolean([base, *raised], OpType.Add), lid - grooves, lid_room, panels)


def screw_box(die: Floats, clearance: float) -> Box:
    height = float(die[:, 2].max())
    radius = float(length(die[:, :2]).max()) + clearance + _SCREW_WALL
    shoulder = _FLOOR + clearance + max(_SUNK * height - 2 * _PITCH, 2.0)
    top = shoulder + 2 * _PITCH
    ceiling = top + (1 - _SUNK) * height + clearance + _HEADROOM

    outer = (radius + _THREAD + clearance + _SCREW_WALL) / np.cos(np.pi / 12)
    outside = Polygon(outer * on_circle(12))  # twelve flats to grip
    base = _prism(outside, 0, shoulder) + _thread(radius, shoulder - 0.5, top)
    base -= _way_out(die + Z * (top - _SUNK * height), clearance)
    lid = _prism(outside, shoulder, ceiling + _LID_TOP)
    lid -= _thread(radius + clearance, shoulder - 0.5, ceiling)
    face_down = lid.translate((0, 0, -(ceiling + _LID_TOP))).rotate((0, 180, 0))
    return Box(base, face_down, outer * np.array([1.6, 0.9]))


def _scale_to_fit(names: Sequence[PocketName], pockets: Sequence[Polygon]) -> float | None:
    """The largest scale at which every name lies within its pocket; None if they need ledges."""
    if any(name.braille for name in names):
        return None
    floors = shapely.buffer(pockets, -1)
    for size in _NAME_SCALES:
        spans = [scale(name.letters.envelope, size, size, origin=(0, 0)) for name in names]
        if shapely.covers(floors, spans).all():
            return size
    return None


def _name_span(name: PocketName) -> Floats:
    """(2, 2): the low and the high corner of the room that a name takes on a ledge."""
    corners = [(0, -3), (0, 3), *shapely.get_coordinates(name.letters)]  # all rows alike
    if name.braille:  # with a blank cell between it and the next
        corners += [*np.reshape(name.braille.bounding_box(), (2, 3))[:, :2] + [[-3, 0], [3, 0]]]
    return np.array([np.min(corners, axis=0) - 2, np.max(corners, axis=0) + 2])


def _ledge_line(pocket: Polygon, name: PocketName) -> float:
    """Where the name's own y = 0 is, on the ledge in front of this pocket."""
    return float(pocket.bounds[1] - _name_span(name)[1, 1])


def _with_ledge(pocket: Polygon, name: PocketName) -> Polygon:
    ledge = translate(shapely.box(*_name_span(name).ravel()), 0, _ledge_line(pocket, name))
    return (pocket | ledge).envelope


def _packed(cells: Sequence[Polygon], bed: tuple[float, float], border: float) -> Floats:
    """(n, 2) shifts that put the cells in rows round the origin, with one wall between them."""
    bounds = shapely.bounds(cells).reshape(-1, 2, 2)
    sizes, places = np.ptp(bounds, axis=1) + _WALL, -bounds.mean(axis=1)
    columns = _columns(len(cells), sizes.max(axis=0), bed, border)
    placed: BaseGeometry = Polygon()
    for start in range(0, len(cells), columns):
        row = slice(start, start + columns)
        widths = sizes[row, 0]
        places[row, 0] += widths.cumsum() - widths / 2 - widths.sum() / 2
        shape = shapely.union_all(list(map(translate, cells[row], *places[row].T)))
        if start:  # it slides up until it nests against the row above
            rise = placed.bounds[1] - shape.bounds[3] - _WALL
            while (gap := translate(shape, 0, rise).distance(placed) - _WALL) > 0.005:
                rise += gap
            shape = translate(shape, 0, rise)
            places[row, 1] += rise
        placed |= shape
    return np.asarray(places - np.reshape(placed.bounds, (2, 2)).mean(axis=0))


def _columns(count: int, cell: Floats, bed: tuple[float, float], border: float) -> int:
    """How many cells to a row, so that they fit the bed, with few gaps and a card's shape."""
    grids = [(columns, ceil(count / columns)) for columns in range(1, count + 1)]
    if not (fitting := [grid for grid in grids if (cell * grid + border <= bed).all()]):
        width, depth = np.ceil(min((cell * grid + border for grid in grids), key=max))
        raise DiceError(
            "A box for these dice does not fit the bed; "
            f"use {mention('bed', f'{width:g}x{depth:g}')} or more, or {mention('box', 'screw')}.",
            "bed",
        )

    def awkwardness(grid: tuple[int, int]) -> float:
        width, depth = cell * grid
        return float(abs(np.log(width / depth / 1.6)) + 2 * (prod(grid) / count - 1))

    return min(fitting, key=awkwardness)[0]


def _rounded_round(shape: BaseGeometry, size: Floats) -> Polygon:
    """A rectangle about the origin, with corners as round as can be without cutting the shape."""
    x, y = (size / 2 - np.abs(shapely.get_coordinates(shape))).clip(0).T  # from the nearest corner
    radius = min(_CORNER, (x + y + np.sqrt(2 * x * y)).min())
    return shapely.box(*(radius - size / 2), *(size / 2 - radius)).buffer(radius, quad_segs=12)


def _panels(card: tuple[float, float], room: Floats) -> tuple[int, int]:
    """The fewest that a card can be folded into, to lie in the room either way round."""
    ways = [np.ceil(np.divide(card, space) - 1e-9) for space in (room, room[::-1])]
    across, down = min(ways, key=prod)
    return int(across), int(down)


def _ridges(neck: Floats, level: float, height: float) -> Manifold:
    """Along the two long sides, where a lid flexes most. They slope at under 45 degrees."""
    long = int(neck[1] > neck[0])
    along, across = np.eye(3)[long], np.eye(3)[1 - long]
    tips = height * np.array([across, -across, along, -along, 1.15 * Z, -1.15 * Z])
    ends = neck[long] / 5 * np.array([along, -along]) + level * Z
    ridge = Manifold.hull_points((ends[:, None] + tips).reshape(-1, 3))
    to_side = across * neck[1 - long] / 2
    return ridge.translate(tuple(to_side)) + ridge.translate(tuple(-to_side))


def _thread(root: float, start: float, end: float) -> Manifold:
    """A threaded rod between two heights: a trapezoid swept along a helix, then cut to length."""
    steps, turns = 96, ceil((end - start) / _PITCH) + 3
    step, row = np.mgrid[: steps + 1, : 4 * turns + 1]
    turn, corner = np.divmod(row + 4 * (step // steps), 4)  # a full circle meets the next turn
    step %= steps
    rise = turn + np.array([0, 0.125, 0.5, 0.625])[corner] + step / steps
    radius = np.where(corner >= 2, root + _THREAD, root)
    grid = np.dstack([radius[..., None] * on_circle(steps)[step], start + _PITCH * (rise - 1.5)])

    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    corners = [np.stack(three, axis=2).reshape(-1, 3, 3) for three in ((a, b, c), (a, c, d))]
    bottom = np.vstack([grid[:, 0], grid[0, 3::-1]])[::-1]
    top = np.vstack([grid[:, -1], grid[-1, -2:-6:-1]])
    for rim in (bottom, top):
        hub = np.broadcast_to(rim.mean(axis=0) * Z, rim[1:].shape)
        corners.append(np.stack([rim[:-1], rim[1:], hub], axis=1))
    rod = Mesh.weld(np.concatenate(corners)).solid()
    return rod.trim_by_plane((0, 0, 1), start).trim_by_plane((0, 0, -1), -end)


def _way_out(die: Floats, clearance: float) -> Manifold:
    """All the space that the die passes through as it is lifted out, and the clearance round it."""
    ring = np.insert(on_circle(12), 2, 0, axis=1)
    ball = 1.09 * np.vstack([ring, 0.71 * (ring - Z), -Z])  # its flats are about 1 from its centre
    grown = (die[:, None] + clearance * ball).reshape(-1, 3)
    return Manifold.hull_points(np.vstack([grown, grown * (1, 1, 0) + Z * (die[:, 2].max() + 1)]))


def _centred(shape: BaseGeometry) -> BaseGeometry:
    return translate(shape, -shape.centroid.x, -shape.centroid.y)


def _prism(shape: BaseGeometry, bottom: float, top: float) -> Manifold:
    if shape.is_empty:  # Manifold can crash on a boolean with an empty extrusion
        return Manifold()
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    section = CrossSection([shapely.get_coordinates(ring)[:-1] for ring in rings])
    return section.extrude(top - bottom).translate((0, 0, bottom))
