"""Hollow dice, as trimesh and real slicers see them."""

import re

import numpy as np
import pytest
import trimesh
from beads import offsets_um
from oracles import load_stl, offset_um
from slicers import cura, prusa

import dicewright
from dicewright import DiceError


def saved(die, folder):
    return load_stl(die.save(folder / "die.stl"))


def shells(mesh):
    """The outside, then any voids."""
    groups = trimesh.graph.connected_components(mesh.face_adjacency)
    return sorted(mesh.submesh([*groups], repair=False), key=lambda shell: -shell.volume)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("d4", {}),
        ("d6", {"round": 4}),
        ("d6", {"marks": "none"}),
        ("d8", {"bumpers": 1}),
        ("d10", {"chamfer": 1}),
        ("d20", {}),
        ("shard", {"round": 1}),
    ],
)
def test_it_is_centred_and_keeps_just_its_wall(target, options, tmp_path):
    mesh = saved(dicewright.build(target, size=40, hollow=1.5, **options), tmp_path)
    outside, void = shells(mesh)
    assert mesh.is_watertight
    assert void.volume < 0
    assert offset_um(mesh) < 0.1
    _, distances, _ = trimesh.proximity.closest_point_naive(void, outside.vertices)
    assert distances.min() >= 1.5
    # A blank has vertices only at its corners, so its wall is measured from the void's planes.
    planes = -void.face_normals
    beyond = outside.vertices @ planes.T - (planes * void.triangles_center).sum(axis=1)
    assert beyond.max(axis=1).min() < (4.01 if options.get("round") else 1.6)


def test_a_blank_cube_weighs_what_its_walls_do():
    die = dicewright.build("d6", size=60, hollow=2, marks="none")
    assert die.mass_g == pytest.approx((6**3 - 5.6**3) * 1.24, abs=0.01)
    assert die.hollow.removed_mm3 == pytest.approx(56**3, rel=1e-4)


def test_the_terminal_gives_its_mass(cli):
    said = cli("build", "d6", "--size", 60, "--hollow", 2).out
    assert f"{load_stl('d6.stl').volume * 1.24e-3:.1f} g" in said


@pytest.mark.slow
@pytest.mark.parametrize("target", ["d4", "d6", "d10", "d20"])
def test_on_fins_it_drains_at_both_ends_and_is_still_centred(target, tmp_path):
    die = dicewright.build(target, size=36, hollow=2, fins=True)
    solid = dicewright.build(target, size=36, fins=True)
    assert len(shells(saved(die, tmp_path))) == 1

    drained, whole = (each._finished.bare for each in (die, solid))
    mesh = trimesh.Trimesh(drained.vertices, drained.triangles, process=False)
    assert mesh.euler_number == 0  # two holes into one hollow make one handle
    assert offset_um(mesh) < 0.1
    hull = trimesh.PointCloud(whole.vertices).convex_hull
    assert mesh.convex_hull.volume == pytest.approx(hull.volume, rel=1e-7)

    air = whole.solid() - drained.solid()
    near_the_faces = air - whole.solid().hull().translate(-hull.center_mass).scale(
        [0.98] * 3
    ).translate(hull.center_mass)
    mouths = [piece for piece in near_the_faces.decompose() if piece.volume() > 0.1]
    low, high = sorted(mouth.bounding_box()[2] for mouth in mouths)
    assert low < hull.center_mass[2] < high


def test_it_keeps_an_aim(tmp_path):
    mesh = saved(dicewright.build("d6", size=30, hollow=2, aim=(0, 0, 10)), tmp_path)
    assert mesh.center_mass[2] - 15 == pytest.approx(0.010, abs=1e-4)


def test_too_thick_a_wall_is_refused_with_values_that_work():
    with pytest.raises(DiceError, match="no room") as refusal:
        dicewright.build("d6", size=16, hollow=8)
    size, wall = re.search(r"size=(\d+).*hollow=([\d.]+) ", str(refusal.value)).groups()
    assert dicewright.build("d6", size=int(size), hollow=8).hollow
    assert dicewright.build("d6", size=16, hollow=float(wall)).hollow


def test_the_audit_finds_it_fair_and_names_its_faces(tmp_path):
    die = dicewright.build("d6", size=30, hollow=1)
    (audited,) = dicewright.audit(die.save(tmp_path / "d6.stl")).dice
    assert (audited.voids, audited.verdict[:4]) == (1, "Fair")
    for rest in die.rests:
        assert max(audited.rests, key=lambda r: np.dot(r.down, rest.down)).value == rest.value


@pytest.mark.slow
@pytest.mark.parametrize(("slicer", "infill"), [(prusa, 100), (prusa, 15), (cura, 15)])
def test_its_slice_is_centred_like_any_other(slicer, infill, tmp_path):
    model = dicewright.build("d6", size=24, hollow=2).save(tmp_path / "d6.stl")
    gcode = slicer(model, infill=infill)
    assert offsets_um(gcode)[0] > 10
    (centred,) = dicewright.centre(gcode).dice
    assert centred.centred
    assert offsets_um(gcode)[0] < 5
    assert "loaded" not in dicewright.audit(gcode).dice[0].verdict
