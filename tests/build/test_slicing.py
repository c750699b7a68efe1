import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from beads import offsets_um
from oracles import load_stl, offset_um, program

pytestmark = pytest.mark.slow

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


@pytest.mark.parametrize(
    ("target", "infill"), [("d20", 100), ("d4", 100), ("d6 --marks none", 15), ("d4", 15)]
)
def test_a_profile_gives_centred_gcode_at_any_infill(cli, target, infill):
    program("prusa-slicer")
    unwanted = "post_process = false\ngcode_binary = 1\nbinary_gcode = 1\n"
    Path("a.ini").write_text(SOLID.replace("100%", f"{infill}%") + unwanted)
    (die,) = cli("build", *target.split(), "--slicer-profile", "a.ini", "--json").json["dice"]
    assert die["sliced_offset_um"] <= min(5, die["sliced_offset_before_um"])
    assert offsets_um(die["gcode"])[0] <= 5
    assert offset_um(load_stl(die["file"])) < 0.1

    (measured,) = audited(cli, die["gcode"])["dice"]
    assert measured["offset_um"] == pytest.approx(die["sliced_offset_um"], abs=0.01)
    assert measured["fill"] > 0.9
    assert len(measured["rests"]) == len(die["rests"])


def test_the_gift_is_centred_and_its_card_says_so(cli, profile):
    program("prusa-slicer")
    line = ["rpsls", "--gift", "--draft", 30, "--slicer-profile", profile]
    dice = cli("build", *line, "--json").json["dice"]
    assert [offsets_um(die["gcode"])[0] <= 5 for die in dice] == [True] * 5
    card = subprocess.check_output([program("pdftotext"), "rpsls-card.pdf", "-"], text=True)
    stated = float(re.search(r"As sliced, .* within ([\d.]+) micrometres", card)[1])
    assert max(die["sliced_offset_um"] for die in dice) <= stated <= 5


@pytest.mark.parametrize(
    ("options", "step"),
    [("", "open d6-plate.3mf"), ("--fins", "in resin"), ("--marks braille", "snap off")],
)
def test_a_build_ends_with_the_next_step(cli, options, step):
    last = cli("build", "d6", *options.split()).out.splitlines()[-1]
    assert (last.startswith("Next: "), step in last) == (True, True)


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


def test_the_layers_are_made_to_fit_a_die_of_any_size(cli):
    program("prusa-slicer")
    Path("sparse.ini").write_text(SOLID.replace("100%", "15%"))
    cli("build", "d6", "--size", 16.07, "--slicer-profile", "sparse.ini")
    top = re.findall(r";Z:([\d.]+)", Path("d6.gcode").read_text())[-1]
    assert float(top) == pytest.approx(16.07, abs=0.005)


def test_a_3mf_slices_solid_and_its_inlay_takes_a_second_tool(cli):
    _, path = cli("build", "d6", "--inlay", "--json").json["projects"]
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
        ("sleep 600", "did not finish"),
    ],
)
def test_a_missing_failing_or_hanging_slicer(cli, profile, monkeypatch, script, message):
    if message == "did not finish":  # time flies, but a wait with no limit would still hang
        wait = subprocess.Popen.wait
        monkeypatch.setattr(subprocess.Popen, "wait", lambda it, most: wait(it, most / 100))
    if script:
        Path("slicer").write_text(f"#!/bin/sh\n{script}\n")
        Path("slicer").chmod(0o755)
    result = cli("build", "d6", "--slicer-profile", profile, "--slicer", "./slicer", "-o", "out")
    assert result.status == 2
    assert message in result.err
    assert not Path("out").exists()
