"""What a 0.4 mm nozzle makes of the default dice: nothing in mid-air, and no detail too fine."""

import subprocess
from itertools import pairwise

import numpy as np
import pytest
import shapely
import trimesh
from manifold3d import Manifold
from oracles import ROOT, assert_sound, built, downs, marks_on, mesh_of, program, section

import dicewright
from dicewright.core.mesh import Mesh
from dicewright.physics.verify import Promise, verify
from dicewright.polyhedra.catalogue import SHAPES


def in_mid_air(layers):
    """The pieces of each layer that nothing in the layer below comes within half a bead of."""
    return [
        piece
        for below, layer in pairwise(layers)
        for piece in shapely.get_parts(layer)
        if piece.area > 0.1 and piece.distance(below) > 0.22
    ]


def sections(mesh):
    def section(shell, z):
        lines = trimesh.intersections.mesh_plane(shell, (0, 0, 1), (0, 0, z))[:, :, :2]
        return shapely.build_area(shapely.multilinestrings(lines.round(6))) if len(lines) else None

    shells = mesh.split()
    heights = np.arange(0.1001, mesh.bounds[1, 2], 0.2)
    return [shapely.union_all([section(shell, z) for shell in shells]) for z in heights]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("d4", {"marks": "braille"}),
        ("d12", {"marks": "braille"}),
        ("d7", {"marks": "braille"}),
        ("d8", {"marks": "braille+numerals", "emblem": ":star:", "round": 1}),
        ("d20", {"raised": True}),
        ("d6", {"marks": "pips", "raised": True}),
    ],
)
def test_no_raised_mark_starts_on_nothing(target, options):
    mesh = mesh_of(built(target, **options), with_foot=True)
    assert in_mid_air(sections(mesh)) == []
    die, foot = sorted(mesh.split(), key=lambda shell: -shell.volume)
    assert_sound(die)
    assert foot.bounds[0, 2] == 0 < die.bounds[0, 2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("rpg", {}),
        ("crystals", {}),
        ("rpsls", {}),
        ("d60", {}),
        ("d12", {"emblem": ":skull:", "draft": 20}),
        ("d8", {"emblem": ":scissors:", "hollow": 2, "size": 24}),
        ("d10", {"emblem": ":skull:", "balance": False}),
    ],
)
def test_no_island_of_an_engraved_mark_starts_on_nothing(target, options):
    for die in dicewright.build_set(target, **options):
        assert in_mid_air(sections(mesh_of(die))) == []


@pytest.mark.slow
def test_a_loaded_die_has_shelves_for_its_own_tilted_faces():
    die = dicewright.build("d6", marks="braille", odds=[1, 1, 1, 1, 1, 2], size=20)
    assert die.loaded.reproportioned
    assert in_mid_air(sections(mesh_of(die, with_foot=True))) == []


def test_the_verifier_finds_an_island_that_has_no_shelf():
    die = built("d12", mould=True)
    assert in_mid_air(sections(mesh_of(die)))
    body = Mesh(die.mesh.vertices.view(np.ndarray), die.mesh.faces.view(np.ndarray))
    with pytest.raises(dicewright.VerificationError, match="mid-air"):
        verify([body], Promise(downs(die), aim=None, supported=True))


def test_the_verifier_finds_a_piece_that_is_joined_only_by_less_than_a_layer():
    bar = Manifold.cube((30, 2, 0.1)).rotate((0, -3, 0)).translate((1, 0.5, 1))
    body = Mesh.of(Manifold.cube((3, 3, 2)) + bar)
    assert in_mid_air(sections(trimesh.Trimesh(body.vertices, body.triangles)))
    with pytest.raises(dicewright.VerificationError, match="mid-air"):
        verify([body], Promise(np.array([[0, 0, -1.0]]), aim=None, supported=True))


@pytest.mark.parametrize("target", ["d8", "d10", "d20"])
def test_shelves_leave_the_top_and_bottom_marks_as_deep_as_they_were(target):
    def depths(die):
        return [face.marks[0].depth_mm for face in die.faces if abs(face.normal[2]) > 0.999]

    without = depths(built(target, mould=True))
    assert len(without) == 2
    assert depths(built(target)) == pytest.approx(without, abs=0.002)


def test_a_shelf_leaves_every_dot_apart_and_of_its_size():
    die = built("d12", marks="braille", faces="\N{BRAILLE PATTERN DOTS-123456}")
    mesh = mesh_of(die)
    for face in die.faces:
        just_above_the_floor = section(mesh, face.normal, face.marks[0].depth_mm - 0.005)
        dots = [part for part in just_above_the_floor.geoms if part.area < 3]
        widths = 2 * shapely.length(shapely.maximum_inscribed_circle(dots, 0.001))
        assert widths == pytest.approx([1.59] * 6, abs=0.02)
        assert max(dot.area for dot in dots) < 1.15 * np.pi * 0.8**2


def test_a_blank_among_braille_has_its_bar_and_no_dots():
    die = built("d6", marks="braille", faces=",a")
    mesh = mesh_of(die)
    for face in die.faces:
        floor = section(mesh, face.normal, face.marks[0].depth_mm - 0.005)
        assert len(floor.geoms) == 2 + len(face.marks[0].value)  # with the wall and the bar


def test_on_a_face_the_dots_would_start_on_nothing_and_a_warning_says_so():
    die = built("d6", marks="braille", pose="face")
    assert in_mid_air(sections(mesh_of(die)))
    assert "mid-air" in die.warnings[0]


@pytest.mark.slow
def test_every_bead_of_a_sliced_braille_die_lies_on_another(cli):
    (project,) = cli("build", "d12", "--marks", "braille", "--json").json["projects"]
    profile = ROOT / "tests" / "profiles" / "everyday-grid.ini"
    command = [program("prusa-slicer"), "-g", "--load", profile, "-o", "d12.gcode", project]
    subprocess.run(command, check=True, capture_output=True)
    layers, at = {}, {"X": 0, "Y": 0, "Z": 0, "E": 0}
    for line in open("d12.gcode"):  # noqa: PTH123, SIM115
        if line.startswith(("G1 ", "G92 ")):
            to = at | {word[0]: float(word[1:]) for word in line.split(";")[0].split()[1:]}
            if to["E"] > at["E"] and (to["X"], to["Y"]) != (at["X"], at["Y"]):
                layers.setdefault(to["Z"], []).append([(p["X"], p["Y"]) for p in (at, to)])
            at = to
    plastic = [
        shapely.line_merge(shapely.multilinestrings(beads)).buffer(0.25, quad_segs=2)
        for _, beads in sorted(layers.items())
    ]
    assert len(plastic) > 130
    assert in_mid_air(plastic) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", [each.name for each in dicewright.sets().sets])
def test_a_named_set_has_no_warning_and_no_narrow_island(name):
    for die in dicewright.build_set(name):
        assert die.warnings == ()
        mesh = mesh_of(die)
        for down in downs(die):
            for mark in marks_on(mesh, down).geoms:
                for island in map(shapely.Polygon, mark.interiors):
                    assert 2 * shapely.maximum_inscribed_circle(island, 0.001).length >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    "target",
    ["d19", "d36", "d61", "d100", *(name for name, s in SHAPES.items() if s.family == "other")],
)
def test_a_default_die_has_no_warning_and_is_a_whole_number_of_layers(target):
    die = built(target)
    assert die.warnings == ()
    assert (die.mesh.bounds[1, 2] + 1e-6) % 0.2 < 1e-5


@pytest.mark.parametrize(
    ("target", "faces", "rerolls"), [("d19", 20, 1), ("d34", 34, 0), ("d36", 48, 12)]
)
def test_a_default_solid_can_be_read(target, faces, rerolls):
    values = [rest.value for rest in built(target).rests]
    assert (len(values), values.count("reroll")) == (faces, rerolls)


def test_strokes_that_close_a_hole_are_refused_with_the_most_that_would_not():
    with pytest.raises(dicewright.DiceError, match=r"close a hole.*thicken=0\.\d or less") as error:
        dicewright.build("d20", thicken=1)
    most = float(str(error.value).split("thicken=")[1].split()[0])
    assert dicewright.build("d20", thicken=most).offset_um < 0.1
