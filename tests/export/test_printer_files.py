import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from oracles import assert_sound, built, load_stl, mesh_of, strict_meshes

from dicewright.core.mesh import Mesh


def settings(path, name):
    with zipfile.ZipFile(path) as archive:
        assert "Metadata/project_settings.config" not in archive.namelist()
        return ElementTree.fromstring(archive.read(f"Metadata/{name}.config"))


def entries(element):
    return {entry.get("key"): entry.get("value") for entry in element.findall("metadata")}


def solid(mesh):
    return Mesh(np.array(mesh.vertices), np.array(mesh.faces)).solid()


def test_3mf_for_prusaslicer(cli):
    name = '<"Ada\'s"> & co'
    path = cli("build", "d20", "--format", "3mf", "--name", name, "--json").json["dice"][0]["file"]
    assert_sound(strict_meshes(path)[name])
    own = entries(settings(path, "Slic3r_PE_model").find("object"))
    assert (own["name"], own["fill_density"]) == (name, "100%")


@pytest.mark.parametrize(("kind", "mm_per_unit"), [("obj", 1), ("glb", 1000)])
def test_obj_and_glb(cli, kind, mm_per_unit):
    path = cli("build", "d12", "--format", kind, "--json").json["dice"][0]["file"]
    mesh = trimesh.load(path, force="mesh").apply_scale(mm_per_unit)
    mesh.merge_vertices(merge_norm=True)
    assert_sound(mesh)
    assert mesh.volume == pytest.approx(mesh_of(built("d12")).volume, rel=1e-5)


def test_glb_has_y_up_over_the_vertices_of_the_stl(cli):
    die = built("d4")
    scene = trimesh.load(die.save("d4.glb"), process=False)
    (own,) = scene.geometry.values()
    assert np.array_equal(own.triangles, mesh_of(die).triangles)
    x, y, z = own.vertices.T
    assert scene.to_mesh().vertices * 1000 == pytest.approx(np.column_stack([x, z, -y]))


@pytest.mark.parametrize(
    "line",
    [
        "d4 --format 3mf --fins",
        "d6 --inlay",
        "d6 --inlay --for orca",
        pytest.param("percentile --format 3mf --gift --blanks 1 --mould", marks=pytest.mark.slow),
    ],
)
def test_every_3mf_stands_on_the_bed_in_the_positive_octant(cli, line):
    files = cli("build", *line.split(), "--json").json["files"]
    for path in [path for path in files if path.endswith(".3mf")] or pytest.fail("no 3MF"):
        lows = np.min([mesh.bounds[0] for mesh in strict_meshes(path).values()], axis=0)
        assert (lows >= 0).all()
        assert lows[2] < 1e-6
        assert trimesh.load(path).bounds[0] == pytest.approx(lows, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("density", [0.9, 1.24, 3])
def test_an_inlay_is_flush_and_balanced_for_both_densities(cli, density):
    options = ["--marks", "pips", "--inlay", "--inlay-density", density, "--for", "orca"]
    path = cli("build", "d6", *options, "--json").json["dice"][0]["file"]
    body, inlay = strict_meshes(path).values()
    assert body.volume + inlay.volume == pytest.approx(16**3)
    assert (solid(body) ^ solid(inlay)).volume() < 1e-3
    masses = np.array([body.volume * 1.24, inlay.volume * density])
    centre = masses @ [body.center_mass, inlay.center_mass] / masses.sum()
    assert centre == pytest.approx(body.bounds.mean(axis=0), abs=1e-4)
    parts = settings(path, "model_settings").findall("object/part")
    assert [entries(part)["extruder"] for part in parts] == ["1", "2"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "options"),
    [
        *(
            (name, {})
            for name in [
                "d4",
                "d6",
                "d10",
                "d20",
                "d24",
                "d60",
                "bipyramid-5",
                "prism-6",
                "antiprism-4",
                "coin",
            ]
        ),
        ("d12", {"round": 1}),
        ("d8", {"bumpers": 0.5}),
        ("d6", {"marks": "braille"}),
        ("prism-3", {"caps": "round"}),
    ],
    ids=str,
)
def test_fins_make_one_solid_and_fill_no_mark(target, options):
    whole = mesh_of(built(target, fins=True, fin_lift=5, raft=1.5, **options))
    die = mesh_of(built(target, pose="point", min_depth=0.8, mould=True, **options))  # no shelves
    die.apply_translation([0, 0, 6.5])
    assert whole.is_volume
    assert (whole.body_count, whole.bounds[0, 2]) == (1, pytest.approx(0, abs=1e-6))
    assert (solid(die) - solid(whole)).volume() < 0.01
    blank = built(
        target,
        **options
        | {"marks": "none", "pose": "point", "size": built(target, **options).report["size_mm"]},
    )
    marks = solid(mesh_of(blank).apply_translation([0, 0, 6.5])) - solid(die)
    assert (marks ^ solid(whole)).volume() < 0.01
    assert solid(whole).slice(1).area() > solid(whole).slice(2).area() > 0


def test_a_printers_scale_error_is_undone(cli):
    path = cli("build", "d20", "--printer-scale", "1.01,1,0.98", "--json").json["dice"][0]["file"]
    printed = load_stl(path).apply_scale([1.01, 1, 0.98])
    assert_sound(printed)
    assert printed.extents == pytest.approx(mesh_of(built("d20")).extents, abs=1e-4)
