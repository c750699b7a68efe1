"""Shelves: small ribs under whatever a printer would otherwise have to start in mid-air.

On a face that looks downwards, the lowest point of a raised mark, or of an island in a groove,
hangs below its floor. A rib from there back to the floor lets it grow out of the die.
"""

import numpy as np
from manifold3d import Manifold, OpType

from dicewright.core.mesh import Mesh
from dicewright.core.vectors import Floats, Z, length, unit
from dicewright.engraving.outlines.paths import Outline
from dicewright.polyhedra.polytope import centroid

from .cut import Cut, Lining, Together, border
from .grooves import Recess

_WIDTH = 0.6  # mm: a bead and a half, so that every slicer draws it
_FALL = np.radians(4)  # its underside slopes down to the floor by this much
_STRETCH = 1.1  # a groove that is any deeper could use up that fall
_FLATTEST = np.radians(1)  # a face that is more nearly level lies on the bed
_BURIED = 0.05  # mm into the floor and the mark
_OVERLAP = 0.005  # mm, so that no two surfaces coincide

_LEVEL = 1e-4  # mm


def shelved(cut: Cut, depth: float, down: Floats) -> Cut:
    """The cut with the shelves that it needs near `depth`. `down` is the way to the bed."""
    if not 1e-6 < down[2] < np.cos(_FLATTEST):
        return cut
    parts = [_ribbed(part, depth, down) for part in cut.parts]
    return Together(parts) if len(parts) > 1 else parts[0]


def _ribbed(hollow: Cut, depth: float, down: Floats) -> Cut:
    lining = hollow.lining(depth)
    ribs = [_rib(tip, down, depth) for tip in _hanging(lining, down, depth)]
    if not ribs:
        return hollow
    solid = Manifold.batch_boolean([lining.plug().solid(), *ribs], OpType.Subtract)
    return Shelved(hollow, depth, solid.simplify(_LEVEL))


class Shelved(Cut):
    """One hollow, less its ribs. It is cut once, at the depth that it would have had without them.

    At any other depth, a recess has the same things on a sunken floor, and a groove is stretched.
    """

    def __init__(self, cut: Cut, depth: float, solid: Manifold) -> None:
        self._cut, self._depth, self._is_recess = cut, depth, isinstance(cut, Recess)
        self._removed = solid.volume() * np.append(1, centroid(solid))
        self._mesh = Mesh.of(solid).inside_out()
        self.shallowest, self.takes_inlay = cut.shallowest, cut.takes_inlay
        self.deepest = cut.deepest if self._is_recess else min(cut.deepest, _STRETCH * depth)

    @property
    def strokes(self) -> Outline:
        return self._cut.strokes

    def removed(self, depth: float) -> Floats:
        if not self._is_recess:
            return np.asarray(self._removed * np.power(depth / self._depth, [1, 1, 1, 2]))
        ribs = self._cut.removed(self._depth) - self._removed
        ribs[3] -= ribs[0] * (depth - self._depth)
        return np.asarray(self._cut.removed(depth) - ribs)

    def lining(self, depth: float) -> Lining:
        inner = self._mesh.select(np.flatnonzero(self._mesh.corners[..., 2].min(axis=1) < -_LEVEL))
        tops, heights = inner.corners[..., 2].max(axis=1), inner.vertices[:, 2]
        stands = self._is_recess & (_LEVEL - self._depth < tops) & (tops < -_LEVEL)
        sinking = heights < -_LEVEL if self._is_recess else -heights / self._depth
        moved = inner.moved(shift=np.outer(sinking * (self._depth - depth), Z))
        return Lining(moved, border(inner.triangles), ~stands)

    def drawing(self, depth: float) -> Outline:
        """The hollow's, since the ribs are not meant to be seen."""
        return self._cut.drawing(depth)

    def opening(self, depth: float) -> Outline:
        """The hollow's, since the ribs lie below the face."""
        return self._cut.opening(depth)


def _rib(tip: Floats, down: Floats, depth: float) -> Manifold:
    """It caps the tip, but stays under the face, and juts out to be the nearer the bed."""
    downhill, tilt = unit(down * [1, 1, 0]), np.arccos(down[2])
    across, level = _WIDTH / 2 * np.cross(Z, downhill), min(tip[2] + _OVERLAP, -_OVERLAP)
    jut = max((tip[2] - level) * np.cos(tilt), 0) / np.sin(tilt) + 2 * _OVERLAP
    top = np.append(tip[:2], level) + np.outer([jut, -_BURIED], downhill)
    height = level + depth + _BURIED
    base = top - height * Z + np.outer([height / np.tan(max(tilt - _FALL, tilt / 2)), 0], downhill)
    sides = [top + across / 2, top - across / 2, base + across, base - across]
    return Manifold.hull_points(np.vstack(sides))


def _hanging(lining: Lining, down: Floats, depth: float) -> Floats:
    """(n, 3): the points of plastic, clear of the floor, that no neighbour is lower than."""
    mesh = lining.mesh
    drops, (start, end) = mesh.vertices @ down, mesh.edges.T
    is_lowest = mesh.vertices[:, 2] > 2 * _BURIED - depth
    is_lowest[start[drops[end] > drops[start] + _LEVEL]] = False
    is_lowest[end[drops[start] > drops[end] + _LEVEL]] = False
    # The face goes on downhill from the lower side of a rim, and from an island's upper side.
    for rim in lining.rims:
        before, here, after = (mesh.vertices[np.roll(rim, by), :2] for by in (1, 0, -1))
        inwards = unit(unit(here - before) + unit(after - here))[:, ::-1] * [-1, 1]
        is_lowest[rim[inwards @ down[:2] <= 0]] = False
    tips = mesh.vertices[is_lowest]
    return np.asarray(tips[~np.triu(length(tips[:, None] - tips) < _WIDTH / 4, 1).any(axis=0)])
