import itertools
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from icepool import Die, d

import dicewright

RPSLS = "scissors>paper>rock>lizard>spock>scissors>lizard>paper>spock>rock>scissors"


@pytest.mark.parametrize(
    ("line", "theirs"),
    [
        ("--die 3d6 --totals", 3 @ d(6)),
        ("3d6 --totals", 3 @ d(6)),
        ("--die d6 --totals", d(6)),
        ("--die 2D8 --die d4 --die -1,0,1 --totals --sum 2", 2 @ (2 @ d(8) + d(4) + d(3) - 2)),
        ("sicherman --totals", 2 @ d(6)),
        ("percentile --totals", d(100) - 1),
        ("--die hit,HIT,miss,,,crit --sum 4 --count hit", 4 @ Die([1, 1, 0, 0, 0, 0])),
        ("--die :shield:,\N{SHIELD},miss --count \N{SHIELD}", Die([1, 1, 0])),
        ("--die 5d10 --die d6 --count 10", 5 @ Die([0] * 9 + [1])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_totals_agree_with_icepool(cli, line, theirs):
    found = cli("odds", *line.split(), "--json").json
    assert found["totals"] == {str(n): str(theirs.probability(n)) for n in theirs.outcomes()}
    assert found["at_least"] == {
        str(n): str(theirs.probability(">=", n)) for n in theirs.outcomes()
    }
    assert Fraction(found["mean"]) == theirs.mean()


def test_several_dice_can_play_as_one():
    ours = dicewright.odds(die={"pair": "2d6", "one": "d12"}).wins["pair"]["one"]
    assert ours == (2 @ d(6) > d(12)).probability(True)


@pytest.mark.parametrize(
    ("die", "faces"),
    [
        ("d6", "1-3,MISS"),
        ("d6", "1-5,MISS"),
        ("d6", "1-2,3-4,MISS"),
        ("d20", "1-19,MISS"),
        ("d4", "1..3,MISS"),
    ],
)
def test_labels_are_counted_as_they_are_built(die, faces):
    built, _ = dicewright.Design(die=die, faces=faces).filled()
    found = dicewright.odds(die=[faces], count="MISS")
    assert found.totals[1] == Fraction(built.count("MISS"), len(built))
    assert ("is one label here" in found.summary) == any("-" in label for label in built)


def test_the_point_of_the_sicherman_pair_is_said_of_it_alone(cli):
    assert "as likely as with ordinary dice, 2d6" in cli("odds", "sicherman", "--totals").out
    for dice in (["--die", "2d6"], ["--die", "1,2,2,3,3,4", "--die", "1,3,4,5,7,8"]):
        assert "ordinary" not in cli("odds", *dice, "--totals").out


def test_the_chart_has_a_bar_for_each_total_and_keeps_text_as_text(cli):
    cli("odds", "--die", "<b>,x,x", "--sum", 2, "--count", "<b>", "--diagram", "a.svg")
    chart = ElementTree.fromstring(Path("a.svg").read_bytes())
    assert [float(bar.get("height")) for bar in chart.findall("{*}rect")] == [260, 260, 65]
    assert '"<b>"' in chart.find("{*}title").text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--die hit,miss --totals", 'has the face "hit"'),
        ("--die hit,miss --count hti", 'No die shows "hti"'),
        ("--die 1-3,MISS --count 2", "for a range, write 1..3"),
        ("--die 2d6+3 --count 6", "each part its own --die"),
        ("--die 4dF --totals", "-1,0,1"),
        ("--die 201d6 --totals", "the limit is 200"),
        ("--die 200d999 --totals", "too many different totals"),
        ("--die 9d6 --die d20", "use --sum"),
        ("--die 3d6", "--totals"),
    ],
)
def test_refusals(cli, line, cause):
    result = cli("odds", *line.split())
    assert (result.status, cause in result.err) == (2, True), result.err


def test_the_strong_set_wins_each_rule_more_often_than_the_published_one():
    dice = {s.name: s.dice for s in dicewright.sets().sets}["rpsls-strong"]
    chain = RPSLS.split(">")
    wins = [(Die(dice[a]) > Die(dice[b])).probability(True) for a, b in itertools.pairwise(chain)]
    assert {len(faces) for faces in dice.values()} == {20}
    assert (len(wins), min(wins)) == (10, Fraction(23, 40))


@pytest.mark.slow
def test_more_sides_do_no_worse_than_a_divisor_of_them(monkeypatch):
    ticks = itertools.count(step=0.001)  # a clock that counts the search's steps, on any machine
    monkeypatch.setattr("time.monotonic", ticks.__next__)
    assert dicewright.invent(beats=RPSLS, sides=20, time_limit=30).weakest >= Fraction(14, 25)
