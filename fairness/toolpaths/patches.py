"""Boiling beads down to a few sums for each layer of each object, so that memory stays flat."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from dicewright.polyhedra.vectors import Bools, Floats, Ints, length

from .machine import Chunk

BED_LEVEL = 0.45
"""Up to this height, unmarked paths are kept apart, since some may be a skirt or a brim."""

_TOUCHING = 0.5  # mm between bounding boxes


@dataclass(frozen=True, eq=False)
class Patch:
    """Neighbouring beads of one tool in one layer."""

    label: str
    tool: int
    marked: bool | None
    z: float
    sums: Floats  # of filament times 1, x, y, xx, xy and yy
    outline: Floats  # (n, 2): the hull of the beads' centre lines
    feed_per_mm: float  # of the outer wall, or of all beads if none is marked as that

    @property
    def box(self) -> Floats:
        return np.concatenate([self.outline.min(axis=0), self.outline.max(axis=0)])


def patches(chunk: Chunk) -> Iterator[Patch]:
    beads, firsts = chunk.beads, np.array([path.first for path in chunk.paths])
    starts, ends, feed = beads[:, :2], beads[:, 2:4], beads[:, 5]
    (x, y), (dx, dy) = ((starts + ends) / 2).T, (ends - starts).T
    terms = [feed**0, x, y, x * x + dx * dx / 12, x * y + dx * dy / 12, y * y + dy * dy / 12]
    sums = np.add.reduceat((feed * terms).T, firsts)
    runs = np.add.reduceat(length(ends - starts), firsts)
    lows = np.minimum.reduceat(np.minimum(starts, ends), firsts)
    boxes = np.hstack([lows, np.maximum.reduceat(np.maximum(starts, ends), firsts)])
    levels = np.maximum.reduceat(beads[:, 4], firsts).round(3)  # a scarf seam ramps up to its layer
    outer = np.array([path.is_outer_wall for path in chunk.paths])
    stops = np.append(firsts[1:], len(beads))

    groups = defaultdict(list)
    for i, (path, z) in enumerate(zip(chunk.paths, levels.tolist(), strict=True)):
        if path.marked is not False:
            apart = i if path.marked is None and z <= BED_LEVEL else None
            groups[path.label, path.tool, path.marked, z, apart].append(i)
    for (label, tool, marked, z, _), listed in groups.items():
        for island in islands(boxes[listed]):
            members = np.array(listed)[island]
            points = np.concatenate(
                [starts[firsts[members]], *(ends[firsts[i] : stops[i]] for i in members)]
            )
            walls = members[outer[members]] if outer[members].any() else members
            feed_per_mm = float(sums[walls, 0].sum() / runs[walls].sum())
            yield Patch(
                label, tool, marked, z, sums[members].sum(axis=0), hull_of(points), feed_per_mm
            )


def hull_of(points: Floats) -> Floats:
    return np.asarray(shapely.get_coordinates(shapely.linestrings(points).convex_hull))


def islands(boxes: Floats) -> Iterator[Ints]:
    """Groups of (n, 4) bounding boxes. Each grows from its largest until it touches no other."""
    left = np.argsort(-(boxes[:, 2:] - boxes[:, :2]).sum(axis=1))
    while len(left):
        taken = np.arange(len(left)) == 0
        while (reached := _touching(boxes[left], bounding(boxes[left[taken]]))).sum() > taken.sum():
            taken = reached
        yield left[taken]
        left = left[~taken]


def bounding(boxes: Floats) -> Floats:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def _touching(boxes: Floats, box: Floats) -> Bools:
    near = (boxes[:, :2] <= box[2:] + _TOUCHING) & (boxes[:, 2:] >= box[:2] - _TOUCHING)
    return np.asarray(near.all(axis=1))
