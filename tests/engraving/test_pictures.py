import numpy as np
import pytest
import shapely
from oracles import assert_sound, downs, likeness, marks_on, mesh_of, values

import dicewright
from dicewright.engraving.outlines.pictures import picture

RING = 'd="M10 10H90V90H10Z M30 30H70V70H30Z"'
FRAME = shapely.box(0, 0, 8, 8) - shapely.box(2, 2, 6, 6)
ELL = shapely.Polygon([(0, 0), (6, 0), (6, 2), (2, 2), (2, 8), (0, 8)])
DRAWN_ELL = '<path d="M10 10h20v60h40v20H10z"/>'


def svg(tmp_path, content, page='viewBox="0 0 100 100"'):
    path = tmp_path / "logo.svg"
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{content}</svg>')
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
        (DRAWN_ELL + '<path display="none" d="M0 0h99v99z"/>', ELL),
        (DRAWN_ELL + '<g style="display:none"><text>draft</text><image href="x.png"/></g>', ELL),
        (DRAWN_ELL + '<path class="a" d="M0 0h99v99z"/><style>.a{fill:none}</style>', ELL),
        *(
            (DRAWN_ELL + f'<{unused}><rect width="50" height="50"/></{unused}>', ELL)
            for unused in ("symbol", "marker", "mask", "flowRoot")
        ),
        (
            '<symbol id="s" viewBox="5 5 1 1"><path d="M5 5h1v1h-1z"/></symbol>'
            '<path d="M10 10h20v80H10z"/><use href="#s" x="30" y="70" width="20" height="20"/>'
            '<use href="#s" x="40" y="70" width="40%" height="20"/>',
            ELL,
        ),
        (
            '<path d="M10 10h20v80H10z"/><svg x="30" y="70"><rect width="40" height="20"/></svg>',
            ELL,
        ),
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


@pytest.mark.parametrize("size", ["1em", "100%", "210mm", "auto"])
@pytest.mark.parametrize("view", ['viewBox="0 0 100 100"', 'viewBox="10,10,60,80"', ""])
def test_the_stated_size_makes_no_difference(tmp_path, size, view):
    path = svg(tmp_path, DRAWN_ELL, f'width="{size}" height="{size}" {view}')
    assert likeness(picture(path, 1e-4), ELL) > 0.999


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<text>hi</text>", "holds text"),
        ('<image href="x.png"/>', "bitmap"),
        ('<path mask="url(#m)" d="M0 0h9v9z"/>', "mask"),
        ('<path style="clip-path:url(#c)" d="M0 0h9v9z"/>', "clip path"),
        ('<style>.a{clip-path:url(#c)}</style><g class="a"><path d="M0 0h9v9z"/></g>', "clip path"),
        ('<path marker-end="url(#m)" stroke="red" d="M0 0h9"/>', "marker"),
        ('<text><textPath href="#p">hi</textPath></text>', "holds text"),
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
