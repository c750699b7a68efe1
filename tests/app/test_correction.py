import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from oracles import load_stl, offset_um, program

from dicewright.export.printing import slicer

SOLID = """layer_height = 0.2
first_layer_height = 0.2
fill_density = 100%
fill_pattern = rectilinear
filament_density = 1.24
"""


@pytest.fixture
def profile(cli):
    Path("my printer.ini").write_text(SOLID)
    return "my printer.ini"


def sliced(path, *options):
    result = str(Path(path).with_suffix(".gcode"))
    command = [program("prusa-slicer"), "-g", "--center", "100,100", "-o", result, *options, path]
    subprocess.run(command, check=True, capture_output=True)
    return result


def audited(cli, path, *options):
    return cli("audit", path, "--json", *options).json


def plain_centre(path):
    """Of the beads in PrusaSlicer's G-code, with none of the product's code."""
    at, feature, moments = dict.fromkeys("XYZE", 0.0), "", np.zeros(4)
    for line in Path(path).read_text().splitlines():
        feature = line if line.startswith(";TYPE:") else feature
        if line.startswith(("G1 ", "G92 ")):
            to = at | {word[0]: float(word[1:]) for word in line.split(";")[0].split()[1:]}
            moved = (to["X"], to["Y"]) != (at["X"], at["Y"])
            if moved and to["E"] > at["E"] and not re.search("Skirt|Custom", feature):
                middle = [1, (at["X"] + to["X"]) / 2, (at["Y"] + to["Y"]) / 2, to["Z"] - 0.1]
                moments += (to["E"] - at["E"]) * np.array(middle)
            at = to
    return moments[1:] / moments[0]


@pytest.mark.parametrize(
    "die", ["d4", "d8", "d10", "d20", "d30", "d6 --round 1.5", "d12 --chamfer 0.8", "crystal"]
)
def test_a_sliced_die_has_the_faces_of_its_design(cli, profile, die):
    (built,) = cli("build", *die.split(), "--json").json["dice"]
    (found,) = audited(cli, sliced(built["file"], "--load", profile))["dice"]
    designed, printed = (np.array([r["down"] for r in each["rests"]]) for each in (built, found))
    assert len(printed) == len(designed)
    assert (designed @ printed.T).max(axis=1).min() > np.cos(np.radians(0.2))
    assert found["across_spread"] < 0.01


@pytest.mark.parametrize(("target", "goal"), [("d20", 10), ("d4", 15)])
def test_the_real_slicer_is_corrected_for(cli, profile, target, goal):
    program("prusa-slicer")
    (die,) = cli("build", target, "--slicer-profile", profile, "--save-design", "--json").json[
        "dice"
    ]
    assert die["sliced_offset_um"] <= goal < die["sliced_offset_before_um"]
    assert offset_um(load_stl(die["file"])) == pytest.approx(die["offset_um"], abs=0.01)
    assert not die["equal_mass"]
    assert "that slicer profile and this pose alone" in " ".join(die["warnings"])

    (measured,) = audited(cli, die["gcode"])["dice"]
    assert measured["offset_um"] == pytest.approx(die["sliced_offset_um"], abs=0.01)
    assert measured["centre_of_mass"] == pytest.approx(plain_centre(die["gcode"]), abs=1e-4)
    assert len(measured["rests"]) == len(die["rests"])
    assert cli("build", f"{target}.toml", "-o", "again").status == 0
    assert Path("again", die["file"]).read_bytes() == Path(die["file"]).read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        "--z-offset 0.1",
        "--z-offset -0.1",
        "--z-offset 3",
        "--first-layer-height 0.3 --layer-height 0.1",
        "--raft-layers 1",
        "--raft-layers 3 --first-layer-height 0.3",
        "--use-volumetric-e",
    ],
)
def test_a_plain_cube_is_centred_however_its_first_layer_is_laid(cli, profile, options):
    cli("build", "d6", "--marks", "none")
    (die,) = audited(cli, sliced("d6.stl", "--load", profile, *options.split()))["dice"]
    assert die["offset_um"] < 15
    assert die["mass_g"] == pytest.approx(1.24 * 1.6**3, rel=0.02)
    assert die["across_spread"] < 0.002


def test_one_step_from_gcode_and_a_second(cli, profile):
    rounds, offsets = [], []
    for step in "012":
        (path,) = cli("build", "d20", "-o", step, *rounds, "--json").json["files"]
        rounds += ["--correct-from", sliced(path, "--load", profile)]
        offsets.append(audited(cli, rounds[-1])["dice"][0]["offset_um"])
    assert min(offsets[1:]) < offsets[0] / 2
    assert "nothing with this die's shape" in cli("build", "d6", *rounds).err


def test_sparse_infill_and_a_part_layer_are_warned_of(cli):
    program("prusa-slicer")
    Path("sparse.ini").write_text(SOLID.replace("100%", "15%"))
    result = cli("build", "d6", "--size", 16.07, "--slicer-profile", "sparse.ini")
    assert "set the infill to 100%" in result.out
    assert "use --size 16." in result.out


def test_steps_from_sparse_gcode_say_what_to_change_and_when_to_stop(cli):
    Path("sparse.ini").write_text(SOLID.replace("100%", "15%"))
    cli("build", "d20")
    rounds = ["--correct-from", sliced("d20.stl", "--load", "sparse.ini")]
    assert "set the infill to 100%" in cli("build", "d20", *rounds).out
    assert "the marks can do no more" in cli("build", "d20", *rounds * 8).out


def test_a_3mf_slices_solid_and_its_inlay_takes_a_second_tool(cli):
    (path,) = cli("build", "d6", "--inlay", "--json").json["files"]
    gcode = sliced(path, "--fill-density", "15%", "--nozzle-diameter", "0.4,0.4")
    report, text = audited(cli, gcode), Path(gcode).read_text()
    assert report["dice"][0]["fill"] > 0.95
    used = re.search(r"filament used \[mm\] = ([\d.]+), ([\d.]+)", text)
    assert report["extruded_mm"] == pytest.approx(float(used[1]) + float(used[2]), abs=0.1)
    assert float(used[2]) > 20


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in slicers are shell scripts")
@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "was not found"),
        ("echo no such nozzle; exit 3", "no such nozzle"),
        ("exit 0", "made no G-code"),
        ("echo thinking; sleep 600", "thinking"),
    ],
)
def test_a_missing_failing_or_hanging_slicer(cli, profile, monkeypatch, script, message):
    monkeypatch.setattr(slicer, "TIMEOUT", 2)
    if script:
        Path("slicer").write_text(f"#!/bin/sh\n{script}\n")
        Path("slicer").chmod(0o755)
    result = cli(
        "build",
        "d6",
        "--slicer-profile",
        profile,
        "--slicer",
        Path("slicer").resolve(),
        "-o",
        "out",
    )
    assert result.status == 2
    assert message in result.err
    assert not Path("out").exists()
