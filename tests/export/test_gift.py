"""A gift's box and card, measured from the files that are written."""

import re
import subprocess
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from manifold3d import Manifold, Mesh
from oracles import ROOT, load_stl, program

import dicewright

BOXES = [
    ("rpsls", 0.3, "tray"),
    ("rpg", 0.1, "tray"),
    ("coin", 0.8, "tray"),
    ("d20", 0.3, "screw"),
    ("d4", 0.15, "screw"),
]
MM = 25.4 / 72


def solid(path):
    mesh = load_stl(path)
    return Manifold(Mesh(mesh.vertices.astype("f4"), mesh.faces.astype("u4")))


def holes(part, height):
    rings = map(shapely.LinearRing, part.slice(height).to_polygons())
    return [shapely.Polygon(ring) for ring in rings if not ring.is_ccw]


def clash(a, b):
    return (a ^ b).volume() > 1e-4


def height_of(part):
    return part.bounding_box()[5]


def lowered(part, onto, start):
    """The part where it comes to rest, when it is let down from this far up."""
    low, high = -1.0, start
    while high - low > 0.002:
        middle = (low + high) / 2
        low, high = (middle, high) if clash(part.translate((0, 0, middle)), onto) else (low, middle)
    return part.translate((0, 0, high))


def in_its_pocket(die, base, taken):
    """The die's hull, lowered into the smallest free hole that its shadow passes through."""
    shadow = shapely.multipoints(np.vstack(die.project().to_polygons())).convex_hull
    for hole in sorted(holes(base, height_of(base) - 0.05), key=lambda h: (h.area, -h.centroid.y)):
        shift = np.subtract(hole.centroid.coords[0], shadow.centroid.coords[0])
        if hole not in taken and hole.contains(shapely.affinity.translate(shadow, *shift)):
            taken.append(hole)
            return lowered(die.translate((*shift, 0)), base, height_of(base))
    raise AssertionError("no pocket")


@cache
def boxed(target, clearance, kind):
    """The base, the lid as it sits on that, and the dice in their pockets."""
    with TemporaryDirectory() as folder:
        options = {"clearance": clearance, "box": kind, "dedication": "For Ada", "pose": "face"}
        built = dicewright.build_files(target, output=folder, gift=True, **options)
        base, lid = (solid(Path(folder, f"{target}-{part}.stl")) for part in ("box", "lid"))
        taken = []
        dice = [in_its_pocket(solid(die.file).hull(), base, taken) for die in built.dice]
    width = base.bounding_box()[3]
    shoulder = height_of(base.trim_by_plane((1, 0, 0), width - 0.2))
    return base, lid.rotate((0, 180, 0)).translate((0, 0, shoulder + height_of(lid))), dice


@pytest.mark.slow
@pytest.mark.parametrize("case", BOXES, ids=str)
def test_each_die_fits_snugly_lifts_out_and_clears_the_lid(case):
    (base, lid, dice), clearance = boxed(*case), case[1]
    assert not clash(base, lid)
    for die in dice:
        assert not clash(Manifold.batch_hull([die, die.translate((0, 0, 100))]), base)
        assert height_of(die) > height_of(base) + 1
        assert die.min_gap(lid, 3) > 0.9 * clearance
        for way in np.vstack([np.eye(3)[:2], -np.eye(3)[:2]]):
            assert not clash(die.translate(clearance * (0.8 * way + (0, 0, 1))), base)
            assert clash(die.translate(2.5 * clearance * way), base)
    assert min(die.min_gap(lid, 5) for die in dice) < clearance + 2.3


@pytest.mark.slow
@pytest.mark.parametrize("case", BOXES, ids=str)
def test_the_lid_cannot_simply_fall_off(case):
    base, lid, _ = boxed(*case)
    assert any(clash(lid.translate((0, 0, z)), base) for z in (0.5, 1, 1.5, 2))


def test_the_screw_top_unscrews_anticlockwise():
    base, lid, _ = boxed(*BOXES[3])
    for turns in np.linspace(0, 2.2, 12):
        assert not clash(lid.rotate((0, 0, 360 * turns)).translate((0, 0, 4.5 * turns)), base)


@pytest.mark.slow
@pytest.mark.parametrize("line", ["rpg", "lo-shu --marks braille", "d20 --box screw"])
def test_nothing_needs_support_and_no_wall_is_under_two_beads(cli, line):
    cli("build", *line.split(), "--gift")
    for path in (f"{line.split()[0]}-{part}.stl" for part in ("box", "lid")):
        mesh = load_stl(path)
        # The floors of letters on the bed are bridges under 3 mm wide.
        is_steep = mesh.face_normals[:, 2] < -np.sin(np.radians(46))
        assert mesh.area_faces[is_steep & (mesh.triangles_center[:, 2] > 0.61)].sum() < 0.5
        layer = solid(path).slice(mesh.bounds[1, 2] - 2.5)
        assert (layer - layer.offset(-0.4).offset(0.6)).area() < 0.5


def test_a_name_too_long_for_its_pocket_goes_on_a_ledge(cli):
    def level_of_letters(name):
        cli("build", "d6", "--box", "tray", "--marks", "none", "--name", name)
        base = solid(f"{name}-box.stl")
        return [len(holes(base, z)) >= len(name) for z in (0.9, height_of(base) - 0.1)]

    assert level_of_letters("Magenta") == [True, False]
    assert level_of_letters("Wolfeschlegel") == [False, True]


@pytest.mark.slow
def test_the_box_prints_in_under_half_the_time_of_a_solid_one_and_weighs_what_is_said(cli):
    """A block with pockets and a 2 mm lid took 455 minutes with this profile."""
    bed = cli("build", "rpsls", "--gift", "--json").json["prints"][1]
    profile = ROOT / "tests" / "profiles" / "everyday-grid.ini"
    command = [program("prusa-slicer"), "-g", "--load", profile, "-o", "box.gcode", bed["project"]]
    subprocess.run(command, check=True, capture_output=True)
    gcode = Path("box.gcode").read_text()
    hours, minutes = map(int, re.search(r"printing time .* = (\d+)h (\d+)m", gcode).groups())
    assert 60 * hours + minutes < 455 / 2
    volume = float(re.search(r"filament used \[cm3\] = (.*)", gcode)[1])
    assert bed["grams"] == pytest.approx(1.24 * volume, rel=0.05)


def card_text(path):
    run = subprocess.run(
        [program("pdftotext"), "-layout", path, "-"], capture_output=True, text=True, check=True
    )
    return run.stdout


@pytest.mark.slow
def test_the_whole_gift(cli):
    dedication = "<b>Ada</b> & (co) \\o/"
    report = cli(
        "build", "rpsls", "--gift", "--dedication", dedication, "--paper", "letter", "--json"
    ).json
    ends = ["plate.3mf", "box.stl", "lid.stl", "card.pdf", "box-card.pdf", "box-plate.3mf"]
    assert report["files"][5:] == [f"rpsls-{end}" for end in ends]
    assert len({die["emblem"] for die in report["dice"]}) == 5
    assert all(load_stl(path).is_volume for path in report["files"] if path.endswith(".stl"))

    with zipfile.ZipFile("rpsls-plate.3mf") as plate:
        settings = ElementTree.fromstring(plate.read("Metadata/Slic3r_PE_model.config"))
        colours = re.findall(r'displaycolor="(.*?)"', plate.read("3D/3dmodel.model").decode())
    extruders = settings.findall("object/metadata[@key='extruder']")
    assert [entry.get("value") for entry in extruders] == list("12345")
    assert len(set(colours)) == 5

    for path in ("rpsls-box-card.pdf", "rpsls-card.pdf"):
        assert b"/MediaBox [ 0 0 612 792 ]" in Path(path).read_bytes()
        text = card_text(path)
        assert text.count("\f") == 1
        assert all(words in text for words in (dedication, "smashes", "How to play"))
        assert not re.search(r"Font Awesome|\btie", text)
    assert re.search(r"Rock +1, 7, 13, 19, 25 .* 12/25 +14/25 +13/25 +11/25", text)
    assert "Spock against Rock" in text


@pytest.mark.slow
@pytest.mark.parametrize(("target", "most"), [("rpsls", 4), ("lo-shu", 12), ("d6", 6)])
def test_the_small_card_folds_at_its_ticks_to_lie_on_the_dice(cli, target, most):
    import pypdfium2

    cli("build", target, "--gift")
    page = pypdfium2.PdfDocument(f"{target}-box-card.pdf")[0]
    marks = np.array(
        [each.get_bounds() for each in page.get_objects(max_depth=1) if each.type == 2]
    )
    spans, middles = MM * (marks[:, 2:] - marks[:, :2]), MM * (marks[:, 2:] + marks[:, :2]) / 2
    lines = [np.unique(middles[spans[:, axis] < 0.5, axis].round(2)) for axis in (0, 1)]
    layers = np.prod([len(each) - 1 for each in lines])
    size = sorted((np.diff(each).max() for each in lines), reverse=True)
    assert layers <= most

    base, lid, dice = boxed(target, 0.3, "tray")
    card = Manifold.cube((*size, 0.12 * layers), center=True)
    card = card.translate((0, 0, max(map(height_of, dice)) + 0.06 * layers))
    assert not clash(card, lid + base)


def square_on(text, order):
    rows = re.findall(rf"^ *((?:\d+ +){{{order - 1}}}\d+)\b", text, re.MULTILINE)
    return np.array([row.split() for row in rows], int)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["rpsls", "lo-shu", "lo-shu-columns", "seven.toml"])
def test_the_magic_square_is_magic_and_its_columns_are_the_dice(cli, target):
    cli("invent", "--magic", 7, "-o", "seven.toml")
    dice = cli("build", target, "--gift", "--json").json["dice"]
    square = square_on(card_text(f"{Path(target).stem}-card.pdf"), len(dice))
    lines = [*square, *square.T, square.diagonal(), square[::-1].diagonal()]
    assert {sum(line) for line in lines} == {len(dice) * (len(dice) ** 2 + 1) // 2}
    faces = [{int(rest["value"]) for rest in die["rests"]} for die in dice]
    assert sorted(map(sorted, square.T)) == sorted(map(sorted, faces))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "said", "unsaid"),
    [
        ('set = "condorcet"', "voters", "magic|a tie"),
        ('set = "miwin"', "on a tie.*Winkelmann", "magic"),
        ('set = "miwin"\n[[dice]]\nname = "a"\nfaces = [1, 2, 5, 6, 7, 10]', "play", "come from"),
        ('set = "lo-shu"\n[[dice]]\nname = "a"\ncounts = [4, 1, 1]', "play", "come from"),
        ('set = "rpg"', "top corner.*Fair by design", "Shake|How to play|come from"),
    ],
    ids=range(5),
)
def test_a_card_says_only_what_is_true_of_its_dice(cli, change, said, unsaid):
    Path("mine.toml").write_text(f"format = 1\n{change}")
    assert cli("build", "mine.toml", "--gift", "--marks", "none").status == 0
    text = " ".join(card_text("mine-card.pdf").split())
    assert re.search(said, text)
    assert not re.search(unsaid, text)


def test_the_names_of_grimes_dice_give_both_rings_as_their_card_says():
    dice = {d.name: [int(rest.value) for rest in d.rests] for d in dicewright.build_set("grime")}
    for ring in (sorted(dice), sorted(dice, key=len)):
        for ours, theirs in zip(ring, ring[1:] + ring[:1], strict=True):
            assert np.greater.outer(dice[ours], dice[theirs]).mean() > 0.5


@pytest.mark.slow
def test_a_card_credits_the_icons_that_it_uses(cli):
    cli("build", "d6", "--faces", "1,:skull:", "--gift")
    assert "Font Awesome" in card_text("d6-card.pdf")


@pytest.mark.slow
def test_a_dedication_keeps_its_lines_and_their_directions(cli):
    lines = ["For Ada", "שלום עולם", "عيد سعيد"]
    assert cli("build", "d6", "--gift", "--dedication", "\n".join(lines)).status == 0
    read = [line.strip(" \u202a\u202b\u202c") for line in card_text("d6-card.pdf").splitlines()]
    assert [" ".join(line.split()) for line in read if line][1:4] == lines


def test_the_lid_breaks_its_lines_where_they_were_typed(cli):
    def rows_of_letters(dedication):
        cli("build", "d6", "--box", "tray", "--marks", "none", "--dedication", dedication)
        letters = holes(solid("d6-lid.stl"), 0.05)
        spans = [shapely.box(0, letter.bounds[1], 1, letter.bounds[3]) for letter in letters]
        return len(shapely.get_parts(shapely.union_all(spans)))

    assert (rows_of_letters("A B"), rows_of_letters("A\nB")) == (2, 3)


def test_the_lid_reads_the_right_way_round_when_it_is_turned_over(cli):
    cli("build", "d6", "--box", "tray", "--marks", "none", "--name", "L")
    (letter,) = holes(solid("L-lid.stl").rotate((0, 180, 0)), -0.05)
    assert (np.array(letter.centroid.coords[0]) < letter.envelope.centroid.coords[0]).all()


@pytest.mark.slow
@pytest.mark.parametrize("target", ["oskar", "rpg", "d6"])
def test_any_set_has_a_card_of_one_page(cli, target):
    assert cli("build", target, "--gift").status == 0
    assert card_text(f"{target}-card.pdf").count("\f") == 1


@pytest.mark.slow
def test_a_card_counts_values_that_repeat(cli):
    cli("build", "d12", "--faces", "1,2", "--counts", "2,10", "--gift")
    assert "1 (twice), 2 (10 times)" in card_text("d12-card.pdf")


@pytest.mark.slow
def test_a_set_with_its_own_game_has_that_on_its_card(cli):
    cli("build", "sicherman", "--gift")
    text = card_text("sicherman-card.pdf")
    assert "Roll both dice and add them" in text
    assert not re.search("beats|higher roll wins", text)


@pytest.mark.slow
def test_a_braille_gift_has_its_card_as_text_too(cli):
    cli("build", "lo-shu", "--gift", "--marks", "braille")
    text = Path("lo-shu-card.txt").read_text(encoding="utf-8")
    assert text.count("winning 5/9 of their games") == 3
    assert "Let your opponent choose" in text


@pytest.mark.slow
def test_a_box_too_large_for_the_bed_is_refused(cli):
    result = cli("build", "rpg", "--box", "tray", "--size", 60)
    assert (result.status, list(Path().iterdir())) == (2, [])
    bed = re.search(r"--bed (\d+x\d+)", result.err)[1]
    assert cli("build", "rpg", "--box", "tray", "--size", 60, "--bed", bed).status == 0


@pytest.mark.parametrize(
    ("target", "marks", "name"),
    [("prism-3", "numerals", "\N{ZERO WIDTH SPACE}"), ("d6", "braille", "\u2800")],
)
def test_a_name_that_draws_nothing_leaves_its_pocket_unnamed(cli, target, marks, name):
    assert cli("build", target, "--marks", marks, "--name", name, "--box", "tray").status == 0
    assert load_stl("die-box.stl").is_volume
