"""What an audit makes of other people's meshes: their faces, their faults and their files."""

import re
import subprocess
import zipfile
from contextlib import suppress
from io import BytesIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold, OpType
from oracles import built, program
from scipy.spatial.transform import Rotation

import dicewright
from dicewright.core.mesh import Mesh
from dicewright.core.messages import DiceError
from dicewright.meshes.readers import read_parts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ASKEW = Rotation.from_euler("xyz", [0.3, 1.1, 2.0]).as_matrix()


def block(*sides, at=(0, 0, 0)):
    return Manifold.cube(sides, center=True).translate(at)


def rod(radius, height, sides=48, at=(0, 0, 0)):
    return Manifold.cylinder(height, radius, radius, sides, center=True).translate(at)


def ball(radius, at=(0, 0, 0)):
    return Manifold.sphere(radius, 24).translate(at)


def union(solids):
    return Manifold.batch_boolean(list(solids), OpType.Add)


def dice_of(corners, **options):
    soup = trimesh.Trimesh(**trimesh.triangles.to_kwargs(np.asarray(corners)), process=False)
    return dicewright.audit(soup, **options).dice


def audited(corners):
    (die,) = dice_of(corners)
    return die


def askew(solid):
    return audited(Mesh.of(solid).moved(ASKEW).corners)


def apart(*solids):
    """The triangles of each, not joined."""
    return np.concatenate([Mesh.of(solid).corners for solid in solids])


def frame_of(corners, edge):
    """A strut between each two corners that are `edge` apart."""
    pairs = [(a, b) for a, b in product(corners, corners) if a < b]
    pairs = [pair for pair in pairs if np.isclose(np.linalg.norm(np.subtract(*pair)), edge)]
    return union((ball(1, a) + ball(1, b)).hull() for a, b in pairs)


def cube():
    return block(16, 16, 16)


def loaded():
    return cube() - block(6, 6, 6, at=(0, 0, 3))


def shell():
    return cube() - block(14, 14, 14)


def legs():
    return union(rod(1.5, 10, at=(x, y, -7)) for x, y in product((-6, 6), (-3, 3)))


def tee(width, height, depth, wall):
    return block(width, depth, wall) + block(wall, depth, height, at=(0, 0, height / 2))


def not_dice():
    wall = block(2, 50, 20)
    return {
        "cup": (rod(35, 90) - rod(33, 90, at=(0, 0, 3)), "open"),
        "tall cup": (rod(20, 90) - rod(18, 90, at=(0, 0, 3)), "open"),
        "bowl": ((ball(30) - ball(27)).trim_by_plane((0, 0, -1), 0), "open"),
        "open box": (cube() - block(12, 12, 16, at=(0, 0, 2)), "open"),
        "tray": (block(80, 50, 10) - block(76, 46, 10, at=(0, 0, 2)), "open"),
        "bracket": (block(40, 20, 40) - block(40, 30, 40, at=(4, 0, 4)), "open"),
        "channel": (block(20, 20, 20) - block(16, 30, 20, at=(0, 0, 2)), "open"),
        "thick bracket": (block(30, 20, 30) - block(30, 30, 30, at=(12, 0, 12)), "bracket"),
        "T-bracket": (tee(40, 40, 20, 4), "bracket"),
        "thick T-bracket": (tee(40, 40, 20, 10), "bracket"),
        "flat T-bracket": (tee(60, 50, 3, 14), "bracket"),
        "long T": (tee(20, 20, 100, 2), "bracket"),
        "I-beam as wide as a cube": (
            tee(16, 15, 16, 2) + block(16, 16, 2, at=(0, 0, 14)),
            "bracket",
        ),
        "divided tray": (block(80, 50, 20) - block(76, 46, 20, at=(0, 0, 2)) + wall, "tray"),
        "lid": (rod(30, 6) - rod(28, 6, at=(0, 0, 2)), "open"),
        "ring": (rod(10, 5) - rod(8.5, 6), "ring"),
        "tube": (rod(10, 30) - rod(8, 31), "ring"),
    }


def dice():
    drain, corners = rod(1.5, 9, at=(0, 0, 11)), list(product((-9, 9), repeat=3))
    return {
        "cuboid": block(13, 20, 23),
        "thick cylinder": rod(10, 12),
        "coin with a hole": rod(12, 2) - block(6, 6, 3),
        "hollow": shell(),
        "hollow, with a drain": shell() - rod(1.5, 4, at=(0, 0, 8)),
        "skeletal d6": frame_of(list(product((-8, 8), repeat=3)), 16),
        "skeletal d4": frame_of([(8, 8, 8), (8, -8, -8), (-8, 8, -8), (-8, -8, 8)], 16 * 2**0.5),
        "hollow cuboid, with a drain": block(13, 20, 23) - block(11, 18, 21) - drain,
        "loaded, in a frame": cube() - block(12, 12, 6, at=(0, 0, 3)) + frame_of(corners, 18),
        "cross-shaped long die": block(14, 3, 35) + block(3, 14, 35),
        "jack": block(20, 3, 3) + block(3, 20, 3) + block(3, 3, 20),
        "pig": ball(5).scale((2, 1, 1)) + ball(3, (10, 0, 3)) + legs(),
    }


@pytest.mark.parametrize("name", list(not_dice()))
def test_a_cup_or_a_bracket_is_not_a_die(name):
    solid, reason = not_dice()[name]
    die = askew(solid)
    assert (die.kind, die.bias) == ("no verdict", None)
    assert die.verdict.startswith("It is not a die")
    assert reason in die.verdict


@pytest.mark.parametrize("name", list(dice()))
def test_an_unusual_die_is_still_a_die(name):
    assert askew(dice()[name]).kind != "no verdict"


def bevelled(sides, width):
    """A box whose edges are flats of this width, which leave a triangle at each corner."""
    inset = width * 2**0.5 * (1 - np.eye(3))
    return union(block(*(np.array(sides) - row)) for row in inset).hull()


def clipped(solid, keep):
    """With every corner cut off, at this share of its distance from the centre."""
    for corner in Mesh.of(solid).vertices:
        reach = np.linalg.norm(corner)
        solid = solid.trim_by_plane(-corner / reach, -keep * reach)
    return solid


def rounded(solid, radius):
    corners = Mesh.of(solid).vertices
    return union(Manifold.sphere(radius, 48).translate(corner) for corner in corners).hull()


def hull_of(points):
    return Manifold.hull_points(np.array(points, float))


def miscut(name, error):
    """One of our shapes, with each face's distance wrong by up to this share."""
    chance, solid = np.random.default_rng(3), block(99, 99, 99)
    for rest in built(name, marks="none").report["rests"]:
        reach = 8 * (1 + chance.uniform(-error, error))
        solid = solid.trim_by_plane(-np.array(rest["down"]), -reach)
    return solid


def d8():
    return hull_of(np.vstack([np.eye(3), -np.eye(3)]) * 10)


def d20():
    return hull_of(trimesh.creation.icosahedron().vertices * 10)


def d12():
    return hull_of(trimesh.creation.icosahedron().face_normals * 10)


def faces():
    return {
        "cuboid": (block(13, 20, 23), 6),
        "domino": (block(7, 20, 40), 6),
        "flat pentagonal prism": (rod(10, 10, 5), 7),
        "triangular prism": (rod(10, 12, 3), 5),
        "long prism with flat caps": (rod(5, 35, 6), 6),
        "thick cylinder": (rod(10, 12, 96), 2),
        "bevelled cube": (bevelled([16, 16, 16], 3), 6),
        "widely bevelled cube": (bevelled([16, 16, 16], 5.5), 6),
        "bevelled cuboid": (bevelled([13, 20, 23], 3), 6),
        "cube with one bevel": (cube().trim_by_plane((-1, -1, 0), -8.8), 6),
        "clipped cube": (clipped(cube(), 0.8), 6),
        "cube clipped to the middles of its edges": (clipped(cube(), 0.67), 6),
        "clipped d4": (clipped(Manifold.tetrahedron().scale((8, 8, 8)), 0.6), 4),
        "clipped d8": (clipped(d8(), 0.7), 8),
        "clipped d12": (clipped(d12(), 0.92), 12),
        "clipped d20": (clipped(d20(), 0.85), 20),
        "cube cut from a ball": (cube() ^ Manifold.sphere(11, 48), 6),
        "widely rounded cube": (rounded(block(5, 5, 5), 6), 6),
        "stretched d12": (d12().scale((1, 1, 1.15)), 12),
        "squashed d20": (d20().scale((1, 0.95, 0.8)), 20),
    }


@pytest.mark.parametrize("name", list(faces()))
def test_the_faces_that_a_person_would_count(name):
    solid, count = faces()[name]
    assert len(askew(solid).rests) == count


@pytest.mark.slow
@pytest.mark.parametrize("name", ["d8", "d12", "d20", "d30", "d60", "rhombic-dodecahedron"])
def test_a_face_that_is_miscut_is_not_taken_for_a_bevel(name):
    count = len(built(name, marks="none").report["rests"])
    assert len(askew(miscut(name, 0.01)).rests) == count


def test_a_face_that_is_slightly_crowned_comes_up_as_often_as_a_flat_one():
    points = Mesh.of(d20()).vertices
    middle = Mesh.of(d20()).corners[0].mean(axis=0)
    assert askew(hull_of([*points, 1.003 * middle])).bias < 0.1


def plain_shapes(chance):
    """A box, a rod and two plates, of any proportions."""
    a, b, c = np.exp(chance.uniform(np.log(1), np.log(100), 3))
    sides = int(chance.choice([3, 4, 5, 6, 8, 12, 24, 48, 128, 300]))
    return [block(a, b, c), rod(a, b, sides), block(10 * a, 10 * b, 2), rod(3 + a, b / 30, sides)]


@pytest.mark.parametrize("seed", range(12))
def test_any_box_rod_or_plate_gets_an_answer(seed, tmp_path):
    for solid in plain_shapes(np.random.default_rng(seed)):
        corners = Mesh.of(solid).moved(ASKEW if seed % 2 else None).corners.astype("f4")
        (die,) = dice_of(corners, html=tmp_path / "page.html", simulate=0)
        assert "nan" not in die.verdict
        assert die.offset_um < 1
        if die.kind == "fair" and len(die.rests) > 2:
            assert die.area_spread < 0.01


@pytest.mark.parametrize("sides", [(85, 54, 2), (60, 20, 2), (30, 30, 2)], ids=str)
def test_a_plate_is_said_to_be_judged_as_a_coin(sides):
    die = audited(apart(block(*sides)))
    assert die.verdict.startswith("It has only two faces to lie on, so it is judged as a coin.")
    assert die.symmetry == ("D4h" if sides[0] == sides[1] else "D2h")


def test_a_rod_is_not_a_die():
    assert "like a rod" in askew(rod(4, 40)).verdict


def lifted(solid, lift):
    return solid.translate((0, 0, lift - solid.bounding_box()[2]))


def posts(height, reach=4):
    places = [(0, 0), (reach, 0), (-reach, 0), (0, reach), (0, -reach)]
    return [rod(0.4, height, 8, at=(x, y, height / 2)) for x, y in places]


def supported():
    """Dice whose void is on one side, with what holds each up."""
    raft, tilted = block(24, 24, 1, at=(0, 0, 0.5)), lifted(loaded().rotate((45, 35, 0)), 4)
    fins = [block(0.8, 20, 8, at=(0, 0, 4)).rotate((0, 0, turn)) - tilted for turn in (0, 60, 120)]
    return {
        "posts": (lifted(loaded(), 3), posts(3.2)),
        "posts and a raft": (lifted(loaded(), 5), [*posts(5.2), raft]),
        "posts that are one with their raft": (lifted(loaded(), 5), [union([*posts(5.2), raft])]),
        "posts that leave a gap": (lifted(loaded(), 5), posts(4.8)),
        "fins": (tilted, [fin.translate((0, 0, 0.1)) for fin in fins]),
        "a raft alone": (lifted(loaded(), 1), [raft]),
    }


@pytest.mark.parametrize("name", list(supported()))
@pytest.mark.parametrize("winding", [1, -1])
def test_supports_that_are_separate_shells_are_left_out(name, winding):
    solid, supports = supported()[name]
    die = audited(np.concatenate([apart(solid)[:, ::winding], apart(*supports)]))
    assert (len(die.rests), die.size_mm, die.voids) == (6, 16, 1)
    assert die.offset_um == pytest.approx(LOADED_UM, abs=0.01)
    assert "Its supports, and any raft, were left out." in die.notes


@pytest.mark.parametrize("name", ["posts", "posts and a raft", "fins"])
def test_a_die_that_is_one_with_its_supports_gets_no_verdict(name):
    solid, supports = supported()[name]
    die = audited(apart(union([solid, *supports])))
    assert (die.kind, "supports" in die.verdict) == ("no verdict", True)


def test_dice_that_share_a_raft_are_told_apart_and_named_by_their_shapes():
    shapes, solids = {-25: cube(), 0: d8(), 25: cube()}, [block(80, 24, 1, at=(0, 0, 0.5))]
    for x, shape in shapes.items():
        solids += [each.translate((x, 0, 0)) for each in (lifted(shape, 4), *posts(4.2))]
    dice = dice_of(apart(*solids))
    assert [die.name for die in dice] == ["mesh: d6", "mesh: d8", "mesh: d6-2"]
    assert {die.kind for die in dice} == {"fair"}


@pytest.mark.parametrize("spiked", [False, True], ids=["a raised mark", "spikes all round"])
def test_what_stands_out_of_a_die_is_not_always_a_support(spiked):
    spikes = [rod(0.5, 30, 8).rotate(turn) for turn in [(0, 0, 0), (90, 0, 0), (0, 90, 0)]]
    pieces = spikes if spiked else [ball(1.2, at=(0, 0, -8))]
    die, whole = audited(apart(cube(), *pieces)), audited(apart(union([cube(), *pieces])))
    assert die.centre_of_mass == pytest.approx(whole.centre_of_mass, abs=1e-4)
    assert (len(die.rests), "supports" in str(die.notes)) == (len(whole.rests), False)


def test_a_coin_beside_a_die_is_not_its_raft():
    dice = dice_of(apart(lifted(cube(), 0), rod(12, 1, at=(23, 0, 0.5))))
    assert [die.name for die in dice] == ["mesh: d6", "mesh: coin"]


def both_sides(*corners):
    return [corners, corners[::-1]]


LOADED_UM = 1000 * 6**3 * 3 / (16**3 - 6**3)
A, B, C, D = (8, 8, 8), (8, -8, 8), (14, -8, 12), (14, 8, 12)
FLAPS = {
    "on a face": both_sides((1, 1, 8), (2, 1, 8), (1, 2, 8)),
    "through a face": both_sides((1, 1, 7), (2, 1, 12), (1, 2, 12)),
    "from an edge": both_sides(A, B, C),
    "from a corner": both_sides(A, C, D),
    "of one side": [(A, B, C)],
    "with crossed diagonals": [(A, B, C), (A, C, D), (D, B, A), (D, C, B)],
    "needle": [(A, (10, 10, 10), (12, 12, 12))],
    "far away": both_sides((40, 0, 0), (41, 0, 0), (40, 1, 0)),
}


@pytest.mark.parametrize("name", FLAPS)
def test_a_flap_changes_nothing_but_the_notes(name):
    die = audited(np.concatenate([Mesh.of(loaded()).corners, FLAPS[name]]) @ ASKEW)
    assert (len(die.rests), die.size_mm, die.symmetry) == (6, 16, "Oh")
    assert die.offset_um == pytest.approx(LOADED_UM, abs=0.01)
    assert die.notes == ("Flaps or slivers of no volume were left out.",)


def spoilt(corners, chance):
    """With one of the faults that modelling programs leave."""
    points = corners.reshape(-1, 3)
    some = corners[chance.integers(len(corners), size=chance.integers(1, 5))]
    old = points[chance.integers(len(points), size=(3, 3))]
    stray = np.where(chance.random((3, 3, 1)) < 0.5, old, chance.integers(-12, 12, (3, 3, 3)))
    faults = [
        [corners, some],
        [corners, some[:, ::-1]],
        [corners, some, some[:, ::-1]],
        [corners, stray],
        [corners, stray, stray[:, ::-1]],
        [corners, corners[:, ::-1]],
        [corners, corners + chance.integers(-1, 2, 3) * chance.choice([1e-6, 8, 16])],
        [corners, corners * chance.choice([0, 1e-7, 0.5, 1], 3)],
        [corners * chance.choice([1e-30, 1e-4, 1, 1, 1e6], chance.choice([1, 3]))],
        [corners + chance.choice([1e4, 1e8])],
        [corners + chance.normal(size=corners.shape) * chance.choice([1e-6, 1e-3])],
        [corners[chance.integers(len(corners)) :]],
        [some[:, [0, 0, 1]]],
    ]
    return np.concatenate(faults[chance.integers(len(faults))])


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_any_spoilt_mesh_is_audited_or_refused(seed):
    chance, audits = np.random.default_rng(seed), 0
    for solid in [cube(), loaded(), d8(), d20(), rod(8, 3, 12)] * 10:
        corners = Mesh.of(solid).corners
        for _ in range(chance.integers(1, 4)):
            corners = spoilt(corners, chance)
        with suppress(DiceError):
            dice = dice_of(corners.astype("f4"))
            assert not any("nan" in die.verdict for die in dice)
            audits += 1
    assert audits > 20


@pytest.mark.parametrize("suffix", ["stl", "3mf", "obj", "glb", "gcode", "bgcode", "step"])
def test_a_git_lfs_pointer_is_named_as_one(cli, suffix):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 684\n"
    Path(f"die.{suffix}").write_text(pointer)
    assert "Git LFS" in cli("audit", f"die.{suffix}").err


def test_a_file_of_unknown_units_says_what_size_its_lengths_are_for():
    die = audited(Mesh.of(loaded()).corners * 0.75 / 16)
    assert die.offset_um == pytest.approx(LOADED_UM, abs=0.01)
    assert "units are unknown, so all lengths are for a die 16 mm tall" in die.verdict
    assert "0.75 units tall" in die.notes[0]


def mesh_xml(number, *solids):
    mesh = Mesh.join([Mesh.of(solid) for solid in solids])
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in mesh.vertices)
    rows = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in mesh.triangles)
    inner = f"<vertices>{points}</vertices><triangles>{rows}</triangles>"
    return f'<object id="{number}" type="model"><mesh>{inner}</mesh></object>'


def model_xml(objects, items='<item objectid="9"/>', unit="millimeter"):
    return (
        f'<model unit="{unit}" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
        'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">'
        f"<resources>{objects}</resources><build>{items}</build></model>"
    )


def packed(model, others=None):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {"3D/3dmodel.model": model, **(others or {})}.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "respell",
    [
        lambda xml: re.sub(r"(x=\S+) (y=\S+) ", r"\2 \1 ", xml),
        lambda xml: re.sub(r"(v1=\S+) (v2=\S+) ", r"\2 \1 ", xml, count=1),
        lambda xml: xml.replace("/>", " />\r\n\t"),
        lambda xml: xml.replace('"', "'"),
        lambda xml: re.sub("<(/?)", r"<\1m:", xml).replace("xmlns=", "xmlns:m="),
        lambda xml: xml.replace("</mesh>", '<p:vertex x="1" y="2"/></mesh>'),
        lambda xml: xml.encode("utf-16"),
        lambda xml: xml.replace(
            "<mesh>", '<mesh><!--<vertices><vertex x="1" y="2" z="3"/></vertices>-->'
        ),
    ],
)
def test_a_3mf_is_the_same_however_its_xml_is_spelt(respell):
    solid = cube().scale((1, 2, 3))
    (part,) = read_parts(packed(respell(model_xml(mesh_xml(9, solid)))), "3mf")
    assert np.array_equal(part.corners, Mesh.of(solid).corners)


def prusa_project(kind, tool, setting="name", **model):
    volumes = "".join(
        f'<volume firstid="{first}" lastid="{first + 11}">'
        f'<metadata type="volume" key="volume_type" value="{its_kind}"/>{more}</volume>'
        for first, its_kind, more in [
            (0, "ModelPart", ""),
            (12, kind, f'<metadata type="volume" key="{setting}" value="5"/>'),
        ]
    )
    config = f'<config><object id="9" instances_count="1">{volumes}</object></config>'
    document = model_xml(mesh_xml(9, cube(), tool), **model)
    return packed(document, {"Metadata/Slic3r_PE_model.config": config})


def orca_project(kind, tool, setting="name", **model):
    """Its meshes are in a file of their own, and the second is moved into place."""
    path = 'p:path="/3D/Objects/object_1.model"'
    whole = (
        f'<object id="9"><components><component {path} objectid="1"/><component {path} '
        'objectid="2" transform="1 0 0 0 1 0 0 0 1 50 0 0"/></components></object>'
    )
    config = (
        '<config><object id="9"><part id="1" subtype="normal_part"/><part id="2" '
        f'subtype="{kind}"><metadata key="{setting}" value="5"/></part></object></config>'
    )
    meshes = model_xml(mesh_xml(1, cube()) + mesh_xml(2, tool.translate((-50, 0, 0))), "")
    others = {"3D/Objects/object_1.model": meshes, "Metadata/model_settings.config": config}
    return packed(model_xml(whole, **model), others)


def dice_in(project):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "die.3mf")).write_bytes(project)
        return dicewright.audit(path).dice


def hollow():
    return block(6, 6, 6, at=(0, 0, 3))


def through_the_top():
    return block(6, 6, 20, at=(0, 0, 14))


NEGATIVE = [(prusa_project, "NegativeVolume"), (orca_project, "negative_part")]


@pytest.mark.parametrize(("project", "kind"), NEGATIVE)
def test_a_negative_volume_is_cut_out(project, kind):
    (die,) = dice_in(project(kind, hollow()))
    assert (die.offset_um, die.voids) == (pytest.approx(LOADED_UM, abs=0.01), 1)
    (die,) = dice_in(project(kind, through_the_top()))
    assert die.offset_um == pytest.approx(1000 * 144 * 6 / (16**3 - 144), abs=0.01)
    assert (die.size_mm, len(die.rests)) == (16, 6)


@pytest.mark.parametrize(("project", "kind"), NEGATIVE)
def test_each_copy_is_cut_by_its_own_negative_volume_only(project, kind):
    items = '<item objectid="9"/><item objectid="9" transform="-1 0 0 0 1 0 0 0 1 0 0 20"/>'
    dice = dice_in(project(kind, through_the_top(), items=items))
    assert [die.offset_um for die in dice] == pytest.approx([864_000 / 3952] * 2, abs=0.01)


@pytest.mark.parametrize(
    ("project", "kind"),
    [
        *product([prusa_project], ["ParameterModifier", "SupportBlocker", "SupportEnforcer"]),
        *product([orca_project], ["modifier_part", "support_blocker", "support_enforcer"]),
    ],
)
def test_a_volume_that_is_not_printed_is_not_weighed(project, kind):
    (die,) = dice_in(project(kind, through_the_top()))
    assert (die.offset_um, die.size_mm, len(die.rests)) == (0, 16, 6)


@pytest.mark.parametrize(
    "project",
    [
        prusa_project("ParameterModifier", hollow(), "fill_density"),
        orca_project("modifier_part", hollow(), "sparse_infill_density"),
    ],
    ids=["prusa", "orca"],
)
def test_a_modifier_that_changes_the_infill_leaves_the_balance_unknown(project):
    (die,) = dice_in(project)
    assert die.offset_um is None
    assert "audit its G-code" in die.notes[0]


def test_prusaslicer_prints_a_negative_volume_as_it_was_weighed(cli):
    Path("in.3mf").write_bytes(prusa_project("NegativeVolume", hollow()))
    slicer = [program("prusa-slicer"), "--center", "100,100"]
    solid = ["--fill-density", "100%", "--fill-pattern", "rectilinear", "--layer-height", "0.2"]
    for options in (["--export-3mf", "-o", "saved.3mf"], ["-g", *solid, "-o", "die.gcode"]):
        subprocess.run([*slicer, *options, "in.3mf"], check=True, capture_output=True)
    saved, printed = cli("audit", "saved.3mf", "die.gcode", "--json").json["dice"]
    assert saved["offset_um"] == pytest.approx(LOADED_UM, abs=0.01)
    assert printed["offset_um"] == pytest.approx(LOADED_UM, abs=50)  # slicing adds its own


@pytest.mark.parametrize(("unit", "mm"), [("inch", 25.4), ("meter", 1000), ("micron", 0.001)])
def test_a_3mf_is_read_in_the_unit_that_it_states(unit, mm):
    (die,) = dice_in(packed(model_xml(mesh_xml(9, loaded().scale([1 / mm] * 3)), unit=unit)))
    assert (die.size_mm, die.notes) == (16, ())
    assert die.offset_um == pytest.approx(LOADED_UM, abs=0.01)


def test_a_component_that_holds_itself_is_refused():
    loop = '<object id="9"><components><component objectid="9"/></components></object>'
    with pytest.raises(DiceError, match="holds itself"):
        read_parts(packed(model_xml(loop)), "3mf")


@pytest.mark.filterwarnings("error")
def test_any_damaged_3mf_is_read_or_refused():
    chance = np.random.default_rng(0)
    whole = orca_project("negative_part", hollow())
    words = model_xml(mesh_xml(9, cube())).split('"')
    for _ in range(200):
        data, changed = bytearray(whole), list(words)
        data[chance.integers(len(data))] = chance.integers(256)
        changed[chance.integers(len(words))] = chance.choice(["", "-1", "nan", "1e999", "9" * 30])
        for project in (bytes(data), packed('"'.join(changed))):
            with suppress(DiceError):
                assert all(np.isfinite(part.corners).all() for part in read_parts(project, "3mf"))


def test_a_bias_of_one_face_is_not_told_as_that_of_a_value_which_others_share(tmp_path):
    die = dicewright.build("d6", faces="7", aim=(0, 0, 100))
    (audited,) = dicewright.audit(die.save(tmp_path / "sevens.stl")).dice
    assert 'a face marked "7" should come up' in audited.verdict
    assert "the value" not in audited.verdict
