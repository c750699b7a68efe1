"""Coloured triangles for the page's 3D view, and pictures of designs, files and icons."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import shapely
from PIL import Image

from dicewright.commands.build.blueprint import Blueprint
from dicewright.commands.build.finished import DEFAULT_COLOUR, FinishedDie, Place
from dicewright.commands.build.making import make, places_of
from dicewright.commands.build.preview import lettering_of
from dicewright.core.labels import with_pictures_renamed
from dicewright.core.mesh import Mesh, convex_hull
from dicewright.core.vectors import Floats, Y, Z, frame, length, rotation
from dicewright.design.die import Design
from dicewright.engraving.outlines.paths import Outline, rings
from dicewright.export.html_report import Section, painted
from dicewright.export.posing import Pose
from dicewright.export.render import FROM_ABOVE, FROM_THE_SIDE, png_url, render
from dicewright.export.sheet import paint
from dicewright.meshes.readers import FORMATS, read_parts
from dicewright.physics.mass import mass_of

Scene = dict[str, Any]
Rename = Callable[[str], str]

DRAWN = (".pdf", *(f".{kind}" for kind in FORMATS))

_INK_HEIGHT = 0.02  # mm over the face, so that it is drawn in front
_SOFT = 0.35  # of the full shading, for colours that carry meaning
_MAX_HULL_POINTS = 4_000
_MAX_TRIANGLES = 150_000
_PIXELS_TO_A_POINT = 1.6
_THUMBNAIL = 200  # pixels


def die_scene(die: FinishedDie, as_named: Rename) -> Scene:
    """Show the die as it is printed, and where each value is on it."""
    design, colours, marked = die.design, die.painted(), die.marked
    lift = Z * (design.fin_lift + design.raft) * design.fins
    corners = die.bare.corners + lift
    if supports := die.model.body if design.fins else die.model.foot:
        hull = convex_hull(corners.reshape(-1, 3)).solid()
        extra = Mesh.of((supports.solid() - hull).simplify(1e-3)).corners
        corners, marked = np.concatenate([corners, extra]), np.pad(marked, (0, len(extra)))
        colours = np.vstack([colours, paint(die.model.colour, marked[len(colours) :])])
    packed = _packed(corners, colours, np.where(marked, _SOFT, 1), _view_of(design))
    pose = Pose(die.pose.matrix, die.pose.shift + lift)
    return packed | {"places": [_listed(p, design, as_named, pose) for p in die.places]}


def sketch_scene(design: Design, blueprint: Blueprint, as_named: Rename) -> Scene:
    """Paint the marks on the blank. That needs no cutting, so it can be shown first."""
    pieces = [Mesh.of(blueprint.engraving.body.blank).corners]
    for each in blueprint.engraving.marks:
        triangles = shapely.constrained_delaunay_triangles(each.mark.cut.drawing(each.depth))
        flat = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)[:, :3]
        pieces.append(each.in_space(flat, _INK_HEIGHT))
    corners = np.concatenate(pieces) @ blueprint.turn.T
    marked = np.arange(len(corners)) >= len(pieces[0])
    colours = paint(design.colour or DEFAULT_COLOUR, marked)
    packed = _packed(corners, colours, np.where(marked, _SOFT, 1), _view_of(design), np.zeros(3))
    pose = Pose(blueprint.turn, np.zeros(3))
    return packed | {"places": [_listed(p, design, as_named, pose) for p in places_of(blueprint)]}


def _listed(place: Place, design: Design, as_named: Rename, pose: Pose) -> dict[str, Any]:
    face = design.face_for(place.key)
    body, ink = paint(design.colour or DEFAULT_COLOUR, np.array([False, True])).clip(0, 255)
    return {
        "value": with_pictures_renamed(place.value, as_named),
        "key": with_pictures_renamed(place.value, as_named) + place.key.removeprefix(place.value),
        "at": pose.of_points(place.middle).tolist(),
        "axes": pose.of_normals(place.axes).tolist(),
        "path": svg_path(place.drawing) if place.drawing else "",
        "body": body.tolist(),
        "placing": {
            "x": face.x or 0,
            "y": face.y or 0,
            "scale": face.scale,
            "turn": face.turn,
            "depth": round(place.depth, 2),
            "colour": face.colour or f"#{bytes(ink.astype('u1')).hex()}",
        },
    }


def _view_of(design: Design) -> Floats:
    return FROM_THE_SIDE if design.is_on_point or design.solid.is_tetrahedron else FROM_ABOVE


def exhibit(name: str, data: bytes, *, is_lid: bool) -> dict[str, Any]:
    """Draw a PDF's first page, or a mesh. A lid prints face down, so it is turned over."""
    kind = PurePath(name).suffix[1:]
    if kind == "pdf":
        from pypdfium2 import PdfDocument

        return {"picture": png_url(PdfDocument(data)[0].render(scale=_PIXELS_TO_A_POINT).to_pil())}
    mesh = Mesh.weld(np.concatenate([part.corners for part in read_parts(data, kind)]))
    mesh = mesh.moved(rotation(Y, np.pi * is_lid))
    colours = paint(DEFAULT_COLOUR, lettering_of(mesh) & is_lid)
    return {"scene": _packed(mesh.corners, colours, 1, FROM_ABOVE)}


def thumbnail(dice: Sequence[Design]) -> Image.Image:
    """Draw the dice in a row, each overlapping the next."""
    step = min(_THUMBNAIL, 2 * _THUMBNAIL // max(len(dice) - 1, 1))
    size = _THUMBNAIL if len(dice) < 4 else int(step * 1.5)
    image = Image.new("RGBA", (step * (len(dice) - 1) + size, _THUMBNAIL))
    for i, die in enumerate(map(make, dice)):
        picture = render(die.bare, die.painted(), FROM_ABOVE @ die.laying, size)
        image.alpha_composite(picture, (i * step, (_THUMBNAIL - size) * (i % 2)))
    return image


def svg_path(shape: Outline) -> str:
    """Write an outline as SVG does, with y running down."""
    loops = ("L".join(f"{x:.3f} {-y:.3f}" for x, y in ring) for ring in rings(shape))
    return "".join(f"M{loop}Z" for loop in loops)


def bias_scene(section: Section) -> Scene:
    """The die itself where it can be drawn, so that its own marks tell its faces apart."""
    facets, body, mesh = section.facets, section.body, section.surface
    real = mesh is not None and len(mesh.triangles) <= _MAX_TRIANGLES
    if mesh is None or not real:
        thinned = body[:: 1 + len(body) // _MAX_HULL_POINTS]
        mesh = convex_hull(np.vstack([thinned, *(facet.corners for facet in facets)]))
    painting, labels, view = painted(section, mesh), [], FROM_ABOVE
    for facet in sorted(facets, key=lambda facet: abs(facet.bias)):
        axes, middle = frame(facet.normal), facet.corners.mean(axis=0)
        face = shapely.Polygon(facet.corners @ axes[:2].T)
        view = FROM_ABOVE @ axes  # which ends on the worst face

        aside = 0.62 if real else 0  # towards a corner, clear of the marks
        at = middle + aside * (facet.corners[0] - middle)
        if not real or section.lettered:
            room, out = 2 * face.area / face.length * (1 - aside), facet.normal.tolist()
            labels.append({"text": facet.label, "at": at.tolist(), "out": out, "room": room})
    return _packed(painting.mesh.corners, painting.colours, _SOFT, view) | {"labels": labels}


def _packed(
    corners: Floats,
    colours: Floats,
    shading: Floats | float,
    view: Floats,
    middle: Floats | None = None,
) -> Scene:
    paints = np.column_stack([colours.clip(0, 255), np.broadcast_to(255 * shading, len(colours))])
    points = corners.reshape(-1, 3)
    if middle is None:
        middle = mass_of(convex_hull(points)).centre
    return {
        "corners": b64encode(corners.astype("<f4").tobytes()).decode(),
        "colours": b64encode(paints.astype("u1").tobytes()).decode(),
        "middle": middle.tolist(),
        "radius": float(length(points - middle).max()),
        "view": view.tolist(),
    }
