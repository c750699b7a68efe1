"""Coloured triangles, packed for the page's 3D view."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np

from dicewright.export.pictures.bias_map import Facet, bias_colour, colour_range
from dicewright.export.pictures.render import FROM_ABOVE, FROM_THE_SIDE
from dicewright.export.pictures.sheet import paint
from dicewright.making.die import Made
from dicewright.polyhedra.mesh import convex_hull
from dicewright.polyhedra.vectors import Bools, Floats, Z, cross, length, unit

Scene = dict[str, Any]

_GREY = (190, 188, 182)
_SOFT = 0.35  # of the full shading, for colours that carry meaning
_MOST_HULL_POINTS = 4_000
_LIFT = 0.006  # of the radius, so that a coloured face clears the body under it


def die_scene(made: Made) -> Scene:
    design, work = made.design, made.workings
    mesh, marked, shift = work.item.model.body, work.marked, np.zeros(3)
    if design.fins:
        shift = Z * (design.fin_lift + design.raft)
        marked = _marked_on_fins(made, shift)
    places = [
        {"value": value, "at": (middle + shift).tolist(), "axes": axes.tolist()}
        for value, middle, axes in work.places
    ]
    view = FROM_THE_SIDE if design.fins else FROM_ABOVE
    shading = np.where(marked, _SOFT, 1)
    packed = _packed(mesh.corners, paint(work.item.model.colour, marked), shading, view)
    return packed | {"places": places}


def bias_scene(facets: Sequence[Facet], body: Floats) -> Scene:
    points = np.vstack([body[:: 1 + len(body) // _MOST_HULL_POINTS], *(f.corners for f in facets)])
    corners = [convex_hull(points).corners]
    colours, labels = [np.tile(_GREY, (len(corners[0]), 1))], []
    lift, full = _LIFT * length(points - points.mean(axis=0)).max(), colour_range(facets)
    for outline, label, bias in facets:
        normal = unit(cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0))
        middle = outline.mean(axis=0) + lift * normal
        rim = middle + 0.96 * (outline - outline.mean(axis=0))
        corners.append(np.stack(np.broadcast_arrays(middle, rim, np.roll(rim, -1, axis=0)), axis=1))
        colours.append(np.tile(bias_colour(bias, full), (len(rim), 1)))
        room = length((rim + np.roll(rim, -1, axis=0)) / 2 - middle).min()
        labels.append({"text": label, "at": middle.tolist(), "out": normal.tolist(), "room": room})
    packed = _packed(np.concatenate(corners), np.concatenate(colours), _SOFT, FROM_ABOVE)
    return packed | {"labels": labels}


def _marked_on_fins(made: Made, shift: Floats) -> Bools:
    """Fins renumber the triangles, but never move a point that is inside a mark."""
    from scipy.spatial import KDTree

    work = made.workings
    sunk = np.setdiff1d(work.bare.triangles, work.bare.triangles[~work.marked])
    supported = work.item.model.body
    distances, _ = KDTree(work.bare.vertices[sunk] + shift).query(supported.vertices)
    return np.asarray((distances < 1e-4)[supported.triangles].any(axis=1))


def _packed(corners: Floats, colours: Floats, shading: Floats | float, view: Floats) -> Scene:
    paints = np.column_stack([colours.clip(0, 255), np.broadcast_to(255 * shading, len(colours))])
    points = corners.reshape(-1, 3)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return {
        "corners": b64encode(corners.astype("<f4").tobytes()).decode(),
        "colours": b64encode(paints.astype("u1").tobytes()).decode(),
        "middle": middle.tolist(),
        "radius": float(length(points - middle).max()),
        "view": view.tolist(),
    }
