"""Loaded dice, judged from their files on throws that the solver never saw."""

import re
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from oracles import load_stl
from scipy.stats import chisquare
from slicers import prusa

import dicewright
from dicewright import Design, DiceError

SIXES = (1, 1, 1, 1, 1, 2)


@cache
def loaded(target="d6", odds=SIXES, **options):
    return dicewright.build(target, odds=odds, **options)


def thrown(path):
    """Each value's share of fresh throws of a file."""
    (audited,) = dicewright.audit(path, simulate=60_000, seed=7).dice
    return {rest.value: rest.simulated for rest in audited.rests}


@pytest.mark.slow
def test_its_file_comes_up_as_was_asked(tmp_path):
    die = loaded()
    path = die.save(tmp_path / "d6.stl")
    assert thrown(path) == pytest.approx(dict.fromkeys("12345", 1 / 7) | {"6": 2 / 7}, abs=0.01)
    assert die.loaded.reproportioned
    assert load_stl(path).convex_hull.volume == pytest.approx(16**3, rel=1e-4)


@pytest.mark.slow
def test_a_void_alone_leaves_the_outside_fair_and_the_bytes_repeat(tmp_path):
    options = {"faces": list("654321"), "odds": (5.4, 5, 5, 5, 5, 4.6), "size": 20}
    first, second = (dicewright.build("d6", **options) for _ in range(2))
    path = first.save(tmp_path / "first.stl")
    assert path.read_bytes() == second.save(tmp_path / "second.stl").read_bytes()
    asked = dict.fromkeys("2345", 5 / 30) | {"6": 5.4 / 30, "1": 4.6 / 30}
    assert thrown(path) == pytest.approx(asked, abs=0.01)
    (audited,) = dicewright.audit(path).dice
    assert (audited.symmetry, audited.voids) == ("Oh", 1)


@pytest.mark.slow
def test_a_refusal_names_odds_that_can_be_had():
    with pytest.raises(DiceError, match="nearest") as refusal:
        dicewright.build("d4", odds=(1, 1, 1, 20))
    nearest = tuple(map(float, re.search('odds="(.*?)"', str(refusal.value))[1].split(",")))
    assert nearest[3] > 1.1 * max(nearest[:3])
    assert dicewright.build("d4", odds=nearest).loaded


@pytest.mark.slow
def test_a_rare_value_gets_most_of_its_loading_though_none_would_be_nearly_within_tolerance():
    (table, *_) = loaded("d60", (1,) * 59 + (1.5,)).loaded.predictions
    assert table.intervals["60"][0] > 1 / 60
    assert table.odds["60"] == pytest.approx(1.5 / 60.5, abs=0.003)


@pytest.mark.parametrize("typed", ["1:1:2", "25%,25%,50%", "1/4 1/4 1/2", "25%;0,25;1/2"])
def test_odds_are_typed_as_ratios_percentages_or_fractions(typed):
    first, second, third = Design(die="d6", faces="1,2,3", odds=typed).odds
    assert first == second == third / 2


def test_a_counted_label_takes_one_weight_or_one_for_each_face():
    coin = {"die": "d6", "faces": "H,T", "counts": "2,4"}
    assert Design(**coin, odds="1,1").weights == (0.5, 0.5, 0.25, 0.25, 0.25, 0.25)
    assert Design(**coin, odds=SIXES).weights == SIXES
    assert not Design(**coin, odds="1,1").problems()
    assert "needs 2 weights" in str(Design(**coin, odds="1,1,1").problems()[0])


@pytest.mark.slow
def test_the_report_predicts_each_surface_and_the_rolls_that_a_class_needs():
    die = loaded()
    assert [p.surface for p in die.loaded.predictions] == ["table", "felt", "wood", "glass"]
    assert "loaded" in die.notes[0]
    assert any("predictions" in note for note in die.notes)
    odds = np.array(list(die.loaded.predictions[0].odds.values()))
    classes = np.random.default_rng(0).multinomial(
        die.loaded.rolls_to_detect, odds / odds.sum(), size=4000
    )
    assert (chisquare(classes, axis=1).pvalue < 0.05).mean() == pytest.approx(0.8, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["stl", "3mf", "obj", "glb"])
def test_the_file_and_the_audit_say_that_it_is_loaded(kind, tmp_path):
    path = loaded().save(tmp_path / f"d6.{kind}")
    assert "loaded on purpose" in dicewright.audit(path).dice[0].verdict


@pytest.mark.slow
def test_a_header_too_short_for_its_labels_still_says_so(tmp_path):
    faces = tuple(f"{letter}éé" for letter in "abcdef")
    path = loaded(odds=(1, 1, 1, 1, 1, 1.1), faces=faces).save(tmp_path / "d6.stl")
    assert path.read_bytes()[:80].split() == [b"Dicewright;", b"loaded"]


@pytest.mark.slow
@pytest.mark.parametrize(("infill", "every_object"), [(100, False), (15, True)])
def test_centre_sees_the_void_and_leaves_it_alone(infill, every_object, tmp_path):
    gcode = Path(prusa(loaded().save(tmp_path / "d6.stl"), infill=infill))
    before = gcode.read_bytes()
    (note,) = dicewright.centre(gcode, all=every_object).notes
    assert gcode.read_bytes() == before
    assert "loaded" in note
    assert ("sliced solid" in note) == (infill < 100)
    assert "loaded" in dicewright.audit(gcode).dice[0].verdict


@pytest.mark.parametrize(("name", "is_centred"), [("d6-loaded", False), ("downloaded", True)])
def test_centre_goes_by_a_name_too(name, is_centred, tmp_path):
    model = dicewright.build("d6").save(tmp_path / f"{name}.stl")
    assert bool(dicewright.centre(prusa(model, "--gcode-label-objects")).dice) == is_centred


@pytest.mark.parametrize("clash", [{"hollow": 2}, {"fins": True}, {"layer": 0.2}])
def test_options_that_would_spoil_it_are_refused(clash):
    with pytest.raises(DiceError, match="loaded die cannot") as refusal:
        dicewright.build("d6", odds=SIXES, **clash)
    assert refusal.value.option in clash


def test_it_is_not_sliced_and_centred(tmp_path):
    (profile := tmp_path / "printer.ini").write_text("layer_height = 0.2\n")
    with pytest.raises(DiceError, match="undo the loading"):
        dicewright.build_files(
            "d6", odds=SIXES, output=tmp_path, slicer_profile=profile, slicer=sys.executable
        )


def test_calipers_do_not_take_it_for_a_fair_die():
    with pytest.raises(DiceError, match="loaded"):
        dicewright.calipers(across="1-6=15.3,2-5=16.4,3-4=16.4", die=Design(die="d6", odds=SIXES))
