"""A quick, seeded part of benchmarks/sweep.py."""

from random import Random

import pytest
from oracles import program
from sweep import attempt, font_cases, shape_cases, sides_cases

SHAPES = list(shape_cases())  # those with few faces come first
CASES = [
    *Random(1).sample(SHAPES[:2400], 24),
    *Random(1).sample(SHAPES, 8),
    *Random(1).sample(sides_cases(), 4),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_case_is_built_or_refused_with_a_way_out(case):
    result = attempt(case, drawn=False)
    assert result.kind != "fault", result.words


def test_installed_fonts_are_built():
    program("fc-list")
    results = [attempt(case, drawn=False) for case in font_cases()[:4]]
    assert {result.kind for result in results} == {"built"}


@pytest.mark.parametrize(
    "case",
    [
        ("trapezohedron-47", {"marks": "none", "round": 0.4, "bumpers": 0.8, "size": 90}),
        ("trapezohedron-42", {"marks": "braille", "round": 1}),
        ("trapezohedron-52", {"marks": "none", "round": 0.4, "bumpers": 0.8}),
    ],
    ids=["folded", "dented", "wrapped twice"],
)
def test_a_die_that_defeats_the_quick_hull_is_still_verified(case):
    assert attempt(case, drawn=False).kind == "built"
