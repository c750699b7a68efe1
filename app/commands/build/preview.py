"""What the preview shows: each die, the faces that deserve a closer look, and the accessories."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from dicewright.core.labels import pieces_of, value_name
from dicewright.core.mesh import Mesh
from dicewright.core.vectors import Bools, Floats, X, Y, rotation
from dicewright.design.die import Design
from dicewright.engraving.outlines.fonts import BUNDLED_BOLD
from dicewright.engraving.outlines.icons import with_icons
from dicewright.export import sheet
from dicewright.export.render import FROM_ABOVE, FROM_BELOW, FROM_THE_SIDE

from .finished import DEFAULT_COLOUR, Accessory, AccessoryPart, FinishedDie
from .labelling import label_text

MAX_CLOSE_UPS = 1500
"""On one sheet, shared equally among its dice. More would not fit in memory."""

_MAX_PARTS = 61  # of one accessory: a box and sixty lids
_OVER_A_PART = rotation(X, -0.5)
_DEEPEST_LETTERING = 1.01


class Tiles(NamedTuple):
    die: Image
    faces: list[Image]
    parts: list[Image]  # of its accessories


def tiles_of(die: FinishedDie, own: Sequence[Accessory], count: int) -> Tiles:
    """The pictures of one of `count` dice. The more there are, the smaller each is drawn."""
    pixels = 520 if count == 1 else 340 if count <= 20 else 180
    parts = [part for accessory in own for part in accessory.parts[:_MAX_PARTS]]
    return Tiles(
        die=die_tile(die, pixels=pixels, across=2 if count == 1 else 1),
        faces=_close_ups(die, pixels=260 if count == 1 else pixels, most=MAX_CLOSE_UPS // count),
        parts=[_part_tile(part, die.report.name, pixels) for part in parts],
    )


def preview_png(dice: Sequence[Tiles], shared: Sequence[Accessory], name: str) -> bytes:
    parts = [part for accessory in shared for part in accessory.parts[:_MAX_PARTS]]
    return sheet.sheet(
        [tiles.die for tiles in dice],
        [face for tiles in dice for face in tiles.faces],
        [part for tiles in dice for part in tiles.parts],
        [_part_tile(part, name, 850 if len(parts) <= 4 else 340) for part in parts],
    )


def die_tile(die: FinishedDie, *, pixels: int, across: int) -> Image:
    """Two views over a caption. Each is so many pixels wide, with so many views `across`."""
    pictures = [(die.bare, die.painted(), view) for view in _views(die)]
    if die.design.fins or die.model.foot:
        supported = die.model.parts[die.model.name]
        plain = sheet.paint(die.model.colour, np.zeros(len(supported.triangles), bool))
        pictures[1] = (supported, plain, FROM_THE_SIDE)
    caption = (die.report.name, f"{die.report.shape}, {die.report.size_mm:g} mm")
    return sheet.tile(pictures, caption, BUNDLED_BOLD, pixels, across)


def _close_ups(die: FinishedDie, *, pixels: int, most: int) -> list[Image]:
    """A view of one face for each value that has an icon, a picture or a change of its own."""
    colours, design = die.painted(), die.design
    order = dict.fromkeys([*design.values, *design.face])
    views = {name: die.pose.of_normals(p.axes) for p in die.places for name in (p.value, p.key)}
    keys = islice((key for key in order if key in views and _is_special(design, key)), most)
    captions = {key: " ".join(with_icons(value_name(key)).split()) or "blank" for key in keys}
    return [
        sheet.tile([(die.bare, colours, views[key])], (text, die.report.name), BUNDLED_BOLD, pixels)
        for key, text in captions.items()
    ]


def _part_tile(part: AccessoryPart, name: str, pixels: int) -> Image:
    """A view of the side that is used, with any words or seats inked."""
    mesh = part.model.body.moved(rotation(Y, np.pi) if part.face_down else None)
    size = " \N{MULTIPLICATION SIGN} ".join(f"{mm:.0f}" for mm in np.ptp(mesh.vertices, axis=0))
    inked = lettering_of(mesh) & part.engraved
    heights = mesh.corners[:, :, 2].max(axis=1, keepdims=True)
    shade = 0.82 + 0.18 * (heights - heights.min()) / np.ptp(heights)  # floors differ from rims
    view = (mesh, shade * sheet.paint(DEFAULT_COLOUR, inked), _OVER_A_PART)
    return sheet.low_tile(view, (part.model.name, f"{name}, {size} mm"), BUNDLED_BOLD, pixels)


def _views(die: FinishedDie) -> list[Floats]:
    """The views from above and below, unless one would show a blank in place of a label."""
    views: list[Floats] = [FROM_ABOVE @ die.laying, FROM_BELOW @ die.laying]
    places = [place._replace(axes=die.pose.of_normals(place.axes)) for place in die.places]
    facing = [max(places, key=lambda p: p.axes[2] @ view[2], default=None) for view in views]
    labelled = {p.value: p.axes for p in places if label_text(die.design, p.value).strip()}
    seen = {place.value for place in facing if place}
    unseen = [axes for value, axes in labelled.items() if value not in seen]
    for i, place in enumerate(facing):
        if unseen and place and place.value not in labelled:
            views[i] = FROM_ABOVE @ unseen.pop(0)
    return views


def _is_special(design: Design, value: str) -> bool:
    pieces = pieces_of(with_icons(label_text(design, value)))
    return value in design.face or any(piece.kind != "text" for piece in pieces)


def lettering_of(mesh: Mesh) -> Bools:
    """The flat triangles that look up from just under a broader flat."""
    heights, upward = mesh.corners[:, :, 2], mesh.area_vectors[:, 2]
    is_floor = (upward > 1e-9) & (np.ptp(heights, axis=1) < 1e-3)
    levels, level_of = np.unique(heights[is_floor, 0].round(3), return_inverse=True)
    areas, depths = np.bincount(level_of, upward[is_floor]), levels - levels[:, None]
    is_under = (depths > 0.01) & (depths < _DEEPEST_LETTERING) & (areas > areas[:, None])
    is_floor[is_floor] = is_under.any(axis=1)[level_of]
    return np.asarray(is_floor)
