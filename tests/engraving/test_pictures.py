import numpy as np
import pytest
import shapely
from oracles import assert_sound, downs, likeness, marks_on, mesh_of, values

import dicewright
from dicewright.engraving.outlines.pictures import picture

RING = 'd="M10 10H90V90H10Z M30 30H70V70H30Z"'
FRAME = shapely.box(0, 0, 8, 8) - shapely.box(2, 2, 6, 6)
ELL = shapely.Polygon([(0, 0), (6, 0), (6, 2), (2, 2), (2, 8), (0, 8)])


def svg(tmp_path, content):
    path = tmp_path / "logo.svg"
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{content}</svg>'
    )
    return path


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f'<path fill-rule="evenodd" {RING}/>', FRAME),
        (f"<path {RING}/>", shapely.box(0, 0, 1, 1)),
        (f'<path fill="#fff" style="fill-rule:evenodd" {RING}/>', FRAME),
        (f'<path d="M0 0h100v100H0z"/><path fill="white" fill-rule="evenodd" {RING}/>', FRAME),
        ('<path d="M10 10H90V90H10Z"/><path fill="#fff" d="M30 30H70V70H30Z"/>', FRAME),
        ('<path fill="gold" d="M10 10H90V90H10Z"/><path d="M30 30H70V70H30Z"/>', FRAME),
        ('<path fill="none" stroke="currentColor" stroke-width="20" d="M20 20H80V80H20Z"/>', FRAME),
        ('<path d="M10 10h20v60h40v20H10z"/><path display="none" d="M0 0h99v99z"/>', ELL),
        ('<g transform="translate(80) scale(-1 1)"><path d="M70 10h-20v60h-40v20h60z"/></g>', ELL),
        (
            '<path id="a" d="M0 0h20v80H0z"/><use href="#a" transform="matrix(3 0 0 .25 0 60)"/>',
            ELL,
        ),
        (
            '<path stroke="red" stroke-width="10" transform="scale(1 4)" d="M10 10h40"/>',
            shapely.box(0, 0, 1, 1),
        ),
        (
            '<path stroke="red" stroke-width="10" stroke-dasharray="10" d="M10 10h30"/>',
            shapely.box(0, 0, 1, 1) | shapely.box(2, 0, 3, 1),
        ),
        (
            '<path stroke="red" stroke-width="20" stroke-linecap="round" d="M50 50h0"/>',
            shapely.Point(0, 0).buffer(1),
        ),
        ('<circle cx="50" cy="50" r="30"/>', shapely.Point(0, 0).buffer(1)),
        (
            '<clipPath id="c"><rect width="100" height="100"/></clipPath>'
            f'<g clip-path="url(#c)"><path fill-rule="evenodd" {RING}/></g>',
            FRAME,
        ),
    ],
)
def test_a_picture_is_what_a_person_sees(tmp_path, content, expected):
    assert likeness(picture(svg(tmp_path, content), 1e-4), expected) > 0.99


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<text>hi</text>", "holds text"),
        ('<image href="x.png"/>', "bitmap"),
        ('<path mask="url(#m)" d="M0 0h9v9z"/>', "mask"),
        ('<path style="clip-path:url(#c)" d="M0 0h9v9z"/>', "clip path"),
        ("", "draws nothing"),
        ("<path", "not an SVG"),
        ('<g id="a"><use href="#a"/></g>', "contain themselves"),
        (
            '<g id="g0"/>'
            + "".join(
                f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 9 + "</g>" for n in range(12)
            ),
            "elements",
        ),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_name(tmp_path, content, cause):
    with pytest.raises(dicewright.DiceError, match=cause):
        picture(svg(tmp_path, content), 1e-3)


def test_a_logo_for_one_value_of_a_d4_is_at_that_values_spots_only(tmp_path):
    logo = svg(
        tmp_path, '<circle cx="50" cy="50" r="30" fill="none" stroke="#000" stroke-width="15"/>'
    )
    die = dicewright.build("d4", faces=["1", "2", "3", f"@{logo}"])
    mesh = mesh_of(die)
    assert_sound(mesh)
    rings = [sum(len(mark.interiors) for mark in marks_on(mesh, down).geoms) for down in downs(die)]
    assert rings == list(np.array(values(die)) != "@logo.svg")
