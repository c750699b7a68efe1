"""The surface that a print rolls on, from the outlines of its layers.

Outlines are drawn with one bead width, but a slicer narrows its beads into corners and thin walls.
There an outline juts out by up to half a bead, and the hull of all of them would be a tent over
each face. Most layers do lie true, so each face's plane is fitted to those, and the hull is planed.
"""

from collections.abc import Sequence

import numpy as np
from manifold3d import Manifold

from dicewright.polyhedra.mesh import Mesh
from dicewright.polyhedra.vectors import Floats, length, unit

_BANDS = (0.2, 0.1, 0.05, 0.025, 0.015)  # mm either side of a plane, narrowing as it is refitted
_DEEPEST = 0.3  # mm that may be planed off
_SHORTEST_EDGE = 0.3  # mm
_SMALLEST_FACE = 0.002  # of the surface
_SAME_WAY = np.cos(np.radians(1.5))
_SEEDS = 400


def planed(outlines: Sequence[Floats], thickness: Floats) -> Floats:
    """The corners of the surface. Each outline is a closed (n, 3) ring at its layer's middle."""
    bed, top = (outlines[i] + [0, 0, way * thickness[i] / 2] for i, way in ((0, -1), (-1, 1)))
    points = np.concatenate([*outlines, bed, top])
    solid = Manifold.hull_points(points)
    facets, surface = Mesh.of(solid), solid.surface_area()

    edges = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in outlines])
    lengths = length(edges[:, 1] - edges[:, 0])
    walls = lengths * np.repeat(thickness, [len(ring) - 1 for ring in outlines])
    edges, walls = edges[lengths > _SHORTEST_EDGE], walls[lengths > _SHORTEST_EDGE]

    found = [np.array([0, 0, 1.0]), np.array([0, 0, -1.0])]  # the top and bottom are flat already
    for seed in np.argsort(-length(facets.area_vectors))[:_SEEDS]:
        normal = unit(facets.area_vectors[seed])
        if (found @ normal).max() > _SAME_WAY:
            continue
        normal, point, area = _fitted(edges, walls, normal, facets.corners[seed, 0])
        if area > _SMALLEST_FACE * surface and ((points - point) @ normal).max() < _DEEPEST:
            found.append(normal)
            solid = solid.trim_by_plane(-normal, -float(point @ normal))
    return Mesh.of(solid).vertices


def _fitted(
    edges: Floats, walls: Floats, normal: Floats, point: Floats
) -> tuple[Floats, Floats, float]:
    """The plane near this one that most edges lie in: its normal, a point, and their area."""
    for band in _BANDS:
        near = np.abs((edges - point) @ normal).max(axis=1) < band
        edges, walls = edges[near], walls[near]
        if len(np.unique(edges[:, 0, 2])) < 3:
            return normal, point, 0.0
        ends, weights = edges.reshape(-1, 3), np.repeat(walls, 2)
        point = np.average(ends, axis=0, weights=weights)
        thinnest = np.linalg.eigh(np.cov(ends.T, aweights=weights))[1][:, 0]
        normal = thinnest * np.sign(thinnest @ normal)
    return normal, point, float(walls.sum() / max(length(normal[:2]), 0.1))
