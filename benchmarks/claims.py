"""The slicer and the simulator turned on Dicewright's own dice. It needs PrusaSlicer."""

import json
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from scipy.stats import norm

from dicewright.auditing.files import Settings, audit_file
from dicewright.design.resolve import resolve
from dicewright.fairness.simulator.physics import Table
from dicewright.fairness.simulator.rolling import simulate
from dicewright.fairness.simulator.surfaces import DEFAULT_SURFACE, SURFACES
from dicewright.making.die import make

ROLLS = 4_000_000
DISPLACED = 0.2  # mm, about what sparse infill does
LAYERS = "layer_height = 0.2\nfirst_layer_height = 0.2\n"
SOLID = LAYERS + "fill_density = 100%\nfill_pattern = rectilinear\n"


def all_dice(*arguments):
    command = [sys.executable, "-m", "dicewright", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["dice"]


def dicewright(*arguments):
    return all_dice(*arguments)[0]


def corrections():
    print("| die | as sliced, um | corrected, um | mean seconds |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        solid = Path(folder, "solid.ini")
        solid.write_text(SOLID)
        for name in ("rpg", "rpsls"):
            start = perf_counter()
            dice = all_dice("build", name, "--slicer-profile", solid, "-o", folder)
            each = (perf_counter() - start) / len(dice)
            for die in dice:
                before, after = die["sliced_offset_before_um"], die["sliced_offset_um"]
                print(f"| {die['name']} | {before:.0f} | {after:.1f} | {each:.0f} |", flush=True)


def d20_files(folder):
    sparse, solid = folder / "sparse.ini", folder / "solid.ini"
    sparse.write_text(LAYERS + "fill_density = 15%\n")
    solid.write_text(SOLID)
    yield "one depth", dicewright("build", "d20", "--no-balance", "-o", folder / "a")["file"]
    balanced = dicewright("build", "d20", "-o", folder / "b")["file"]
    yield "balanced", balanced
    for name, profile in (("15% infill", sparse), ("solid", solid)):
        gcode = profile.with_suffix(".gcode")
        slicing = ["prusa-slicer", "-g", "--load", profile, "-o", gcode, balanced]
        subprocess.run(slicing, check=True, capture_output=True)
        yield f"sliced, {name}", gcode
    corrected = dicewright("build", "d20", "--slicer-profile", solid, "-o", folder / "c")
    yield "sliced, solid and corrected", corrected["gcode"]


def d20_biases():
    print("\n| d20 | offset, um | worst bias, 95% interval | height spread |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for name, file in d20_files(Path(folder)):
            die = dicewright("audit", file, "--simulate", ROLLS)
            low, high = die["simulation"]["worst_bias"]
            print(
                f"| {name} | {die['offset_um']:.1f} | {low:.1%} to {high:.1%} "
                f"| {die['across_spread']:.2%} |",
                flush=True,
            )


def displaced_counts(design, seed):
    """The value and the count of each rest, with the centre of mass moved towards the bed."""
    (audited,) = audit_file("die.stl", BytesIO(make(design).workings.data), Settings()).dice
    die = audited.examination
    die = replace(die, mass=replace(die.mass, centre=die.mass.centre - [0, 0, DISPLACED]))
    counts = simulate(die, Table(*SURFACES[DEFAULT_SURFACE]), ROLLS // 2, seed).counts
    return np.array([int(rest["value"]) for rest in audited.report["rests"]]), counts


def rpsls_odds():
    dice = {d.title: displaced_counts(d, i) for i, d in enumerate(resolve("rpsls", {}).dice)}
    worst = max(np.abs(20 * counts / counts.sum() - 1).max() for _, counts in dice.values())
    print(f"\nRPSLS, {DISPLACED} mm off centre. The worst single face is {worst:.1%} out.\n")
    print("| pair | exact | simulated, 95% interval |\n|---|---|---|")
    for (a, (ours, m)), (b, (theirs, n)) in permutations(dice.items(), 2):
        wins, p, q = ours[:, None] > theirs, m / m.sum(), n / n.sum()
        odds = p @ wins @ q
        variance = (p @ (wins @ q - odds) ** 2) / m.sum() + (q @ (p @ wins - odds) ** 2) / n.sum()
        margin = norm.isf(0.025 / 10) * variance**0.5  # the ten intervals hold together
        if wins.mean() > 0.5:
            print(f"| {a} beats {b} | {wins.mean():.0%} | {odds:.2%} +/- {margin:.2%} |")


if __name__ == "__main__":
    corrections()
    d20_biases()
    rpsls_odds()
