"""The baseline for building: the seven RPG dice, as a user would script them with trimesh.

    python benchmarks/plain_trimesh.py FONT FOLDER

It has the same font, sizes and depth as `dicewright build rpg`, with no fitting, no balancing and
no verifier.
"""

import sys
from functools import reduce

import numpy as np
import shapely
import trimesh
import uharfbuzz as hb
from fontTools.pens.basePen import BasePen
from shapely import affinity

DEPTH = 0.8
STEPS = np.linspace(0, 1, 5)[1:, None]


class Pen(BasePen):
    def __init__(self):
        super().__init__()
        self.rings = []

    def _moveTo(self, point):  # noqa: N802
        self.rings.append([point])

    def _lineTo(self, point):  # noqa: N802
        self.rings[-1].append(point)

    def _qCurveToOne(self, b, c):  # noqa: N802
        a, t = self.rings[-1][-1], STEPS
        self.rings[-1] += ((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c).tolist()


def text_shape(font, text, height):
    glyphs, x = [], 0
    for glyph in (font.get_nominal_glyph(ord(char)) for char in text):
        font.draw_glyph_with_pen(glyph, pen := Pen())
        filled = reduce(shapely.symmetric_difference, map(shapely.Polygon, pen.rings))
        glyphs.append(affinity.translate(filled, x))
        x += font.get_glyph_h_advance(glyph)
    shape = shapely.union_all(glyphs)
    left, bottom, right, top = shape.bounds
    shape = affinity.translate(shape, -(left + right) / 2, -(bottom + top) / 2)
    return affinity.scale(shape, *[height / (top - bottom)] * 2, origin=(0, 0))


def with_normals(normals, distance):
    polar = trimesh.convex.convex_hull(normals / np.linalg.norm(normals, axis=1)[:, None])
    heights = (polar.face_normals * polar.triangles_center).sum(axis=1)
    points = np.unique((polar.face_normals / heights[:, None]).round(9), axis=0)
    return trimesh.convex.convex_hull(points * distance)


def die(font, normals, distance, labels, height):
    normals = trimesh.unitize(np.array(normals, float))
    body, cutters = with_normals(normals, distance), []
    for normal, label in zip(normals, labels, strict=True):
        turn = trimesh.geometry.align_vectors([0, 0, 1], normal)
        for i, text in enumerate(label.split()):  # a d4 has three numbers to a face
            shape = affinity.translate(text_shape(font, text, height), 0, 3.5 * (" " in label))
            for part in shapely.get_parts(affinity.rotate(shape, 120 * i, origin=(0, 0))):
                cutter = trimesh.creation.extrude_polygon(part, 1, engine="manifold")
                cutter.apply_translation([0, 0, distance - DEPTH])
                cutters.append(cutter.apply_transform(turn))
    return body.difference(trimesh.util.concatenate(cutters), check_volume=False)


def main(font_file, folder):
    font = hb.Font(hb.Face(hb.Blob.from_file_path(font_file)))
    corners = trimesh.creation.box().vertices
    icosahedron = trimesh.creation.icosahedron()
    kites = [(np.cos(np.pi * i / 5), np.sin(np.pi * i / 5), 0.8 * (-1) ** i) for i in range(10)]
    counting = [str(n + 1) for n in range(20)]
    dice = {
        "d4": (corners[corners.prod(axis=1) > 0], 5, ["1 2 3", "1 3 4", "1 4 2", "2 4 3"], 3.5),
        "d6": ([*np.eye(3), *-np.eye(3)], 8, counting[:6], 10),
        "d8": (corners, 7.5, counting[:8], 6),
        "d10": (kites, 8, list("0123456789"), 6),
        "d100": (kites, 8, [f"{n}0" for n in range(10)], 4),
        "d12": (icosahedron.vertices, 9, counting[:12], 5),
        "d20": (icosahedron.face_normals, 10, counting, 3.5),
    }
    for name, recipe in dice.items():
        die(font, *recipe).export(f"{folder}/{name}.stl")


if __name__ == "__main__":
    main(*sys.argv[1:])
