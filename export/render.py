"""A small z-buffer renderer."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from dicewright.core.mesh import Mesh
from dicewright.core.vectors import Floats, Ints, X, Z, length, rotation, runs, unit

INK = "#22252b"
FAINT_INK = "#5c616a"
FROM_ABOVE = rotation(X, -0.42) @ rotation(Z, -0.16)
FROM_BELOW = rotation(X, np.pi - 0.42) @ rotation(Z, 0.16)
FROM_THE_SIDE = rotation(X, -1.25) @ rotation(Z, -0.3)

_LIGHT = unit([-0.45, 0.55, 0.7])
_OVERSAMPLE = 2
_CREASE = 0.55  # of its light, what a pixel on a crease keeps
_DEPTH_STEPS = 1 << 20  # to a pixel
_LOW_BITS = 24


def is_light(rgb: ArrayLike) -> bool:
    """Whether dark ink shows better than white on this colour, whose parts run from 0 to 255."""
    return bool(np.dot(rgb, (0.3, 0.59, 0.11)) > 150)  # Rec. 601, rounded


def render(mesh: Mesh, colours: Floats, view: Floats, pixels: int) -> Image.Image:
    """A square RGBA picture. `colours` is (t, 3), 0 to 255; the viewer looks down `view[2]`."""
    size = pixels * _OVERSAMPLE
    points = mesh.vertices @ view.T
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    points *= 0.47 * size / np.abs(points[:, :2]).max()
    normals = unit(Mesh(points, mesh.triangles).area_vectors)
    facing = np.flatnonzero(normals[:, 2] > 1e-4)
    corners = (points * [1, -1, 1] + size / 2)[mesh.triangles[facing]]
    seen = _nearest_triangle(corners, normals[facing, :2] / normals[facing, 2:] * [-1, 1], size)

    normals = np.vstack([np.zeros(3), normals[facing]])  # the first row is the background's
    shade = 0.6 + 0.48 * np.clip(normals @ _LIGHT, 0, 1)
    lit = (np.vstack([np.zeros(3), colours[facing]]) * shade[:, None]).clip(0, 255)
    seen.flat[_creases(seen, normals)] += len(lit)
    opacity = np.where(normals.any(axis=1), 255, 0)
    palette = np.column_stack([np.vstack([lit, _CREASE * lit]), np.tile(opacity, 2)])
    return Image.fromarray(palette.astype(np.uint8).take(seen, axis=0)).reduce(_OVERSAMPLE)


def png(image: Image.Image) -> bytes:
    """The bytes of a PNG file, with no date or other metadata."""
    image.save(buffer := BytesIO(), "PNG", compress_level=3)
    return buffer.getvalue()


def png_url(image: Image.Image) -> str:
    return f"data:image/png;base64,{b64encode(png(image)).decode()}"


def _nearest_triangle(corners: Floats, slopes: Floats, size: int) -> Ints:
    """For each pixel, the nearest of the (t, 3, 3) triangles that covers it, from 1; or else 0.

    `slopes` is how much nearer each gets with a pixel across, and with a pixel down.
    """
    triangle, row, start, stop = _spans(corners)
    (x, y, z), (across, down) = corners[:, 0].T.take(triangle, 1), slopes.T.take(triangle, 1)
    depth = z + across * (start + 0.5 - x) + down * (row + 0.5 - y)

    # Depth in the high bits and the triangle in the low ones: one maximum settles both.
    first = ((depth + 8 * size) * _DEPTH_STEPS).astype(np.int64) << _LOW_BITS | triangle + 1
    step = (across * _DEPTH_STEPS).astype(np.int64) << _LOW_BITS
    span, along = runs(stop - start)
    nearest = np.zeros(size * size, np.int64)
    np.maximum.at(nearest, (row * size + start)[span] + along, first[span] + step[span] * along)
    nearest &= (1 << _LOW_BITS) - 1
    return nearest.reshape(size, size)


def _spans(corners: Floats) -> Ints:
    """(4, n): each run of pixels in a triangle, as the triangle, row, first column and end."""
    order = corners[:, :, 1].argsort(axis=1)
    top, mid, bottom = np.take_along_axis(corners[:, :, :2], order[:, :, None], 1).swapaxes(0, 1)
    spans = []
    for upper, lower in ((top, mid), (mid, bottom)):
        first = _first_pixel(upper[:, 1])
        triangle, down = runs(_first_pixel(lower[:, 1]) - first)
        row = first[triangle] + down
        one, other = (_crossing(*edge, triangle, row) for edge in ((upper, lower), (top, bottom)))
        found = np.array([triangle, row, np.minimum(one, other), np.maximum(one, other)])
        spans.append(found.compress(one != other, axis=1))
    return np.hstack(spans)


def _crossing(upper: Floats, lower: Floats, edge: Ints, row: Ints) -> Ints:
    """The first pixel of each row that is to the right of its edge."""
    across, down = (lower - upper).T
    lean = across / np.where(down > 0, down, 1)
    return _first_pixel(upper[edge, 0] + lean[edge] * (row + 0.5 - upper[edge, 1]))


def _first_pixel(position: Floats) -> Ints:
    """The first whose centre is at or past the position."""
    return np.asarray(np.ceil(position - 0.5), np.int64)


def _creases(seen: Ints, normals: Floats) -> Ints:
    """The pixels where the surface bends sharply. Inking them shows faces that are lit alike."""
    _, facet = np.unique(normals.round(6) @ [1, np.e, np.pi], return_inverse=True)
    pixels, width = seen.ravel(), len(seen)
    facets = facet.astype(np.int32).take(pixels)
    found = []
    for onward in (1, width):
        edge = np.flatnonzero(facets[:-onward] != facets[onward:])
        bend = normals.take(pixels[edge], axis=0) - normals.take(pixels[edge + onward], axis=0)
        found.append(edge[length(bend) > 0.2])
    return np.concatenate(found)
