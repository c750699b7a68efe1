import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicewright import DiceError
from dicewright.fairness.toolpaths import prints
from dicewright.fairness.toolpaths.prints import read_prints

GRAMS_PER_MM = np.pi / 4 * 1.75**2 * 1.24 / 1000

WORDS = {  # each slicer's words for an outer wall, a skirt and support, and for an object
    "prusa": (
        ";TYPE:External perimeter",
        ";TYPE:Skirt/Brim",
        ";TYPE:Support material",
        "; printing object {} id:0 copy 0",
    ),
    "orca": (
        ";TYPE:Outer wall",
        ";TYPE:Brim",
        ";TYPE:Prime tower",
        "EXCLUDE_OBJECT_START NAME={}_id_0_copy_0",
    ),
    "bambu": (
        "; FEATURE: Outer wall",
        "; FEATURE: Skirt",
        "; FEATURE: Support",
        "; printing object {} id:7 copy 0",
    ),
    "cura": (";TYPE:WALL-OUTER", ";TYPE:SKIRT", ";TYPE:SUPPORT", ";MESH:{}"),
    "simplify3d": ("; feature outer perimeter", "; feature skirt", "; feature prime pillar", ""),
}


def square(x, y, side):
    """A loop with its corner at (x, y), which takes 2 mm of filament, and then a retraction."""
    corners = [(x + side, y), (x + side, y + side), (x, y + side), (x, y)]
    return [
        f"G1 X{x} Y{y} F6000",
        *(f"G1 X{a} Y{b} E0.5" for a, b in corners),
        "G1 E-0.8",
        "G1 E0.8",
    ]


def tube(extra=lambda layer: [], start=()):
    """A square tube 10 mm each way, from (50, 50): 50 layers and 100 mm of filament."""
    lines = ["G90", "M83", *start]
    for layer in range(1, 51):
        lines += [f"G1 Z{layer / 5}", *extra(layer), *square(50, 50, 10)]
    return "\n".join(lines) + "\n"


def read(text, **options):
    return read_prints(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def absolute_e(text):
    total, lines = 0.0, []
    for line in text.replace("M83", "M82").splitlines():
        if match := re.search(r" E(\S+)", line):
            total += float(match[1])
            line = f"{line[: match.start()]} E{total:.4f}"
        if " Z" in line:
            total, line = 0.0, f"{line}\nG92 E0"
        lines.append(line)
    return "\n".join(lines)


def relative_moves(text):
    at = dict.fromkeys("XYZ", 0.0)

    def step(match):
        change, at[match[1]] = float(match[2]) - at[match[1]], float(match[2])
        return f"{match[1]}{change:.4f}"

    return re.sub(r"([XYZ])([\d.]+)", step, text.replace("G90", "G91"))


@pytest.mark.parametrize(
    "saved",
    [
        str,
        absolute_e,
        relative_moves,
        str.lower,
        lambda text: text.replace(" ", ""),
        lambda text: text.replace("G1 ", "  G01\t").replace("E0.", "E."),
        lambda text: text.replace("\n", " ; é\r\n").encode("cp1252"),
        lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: re.sub(r"(?m)^(.+)$", r"N7 \1*42", text),
        lambda text: "G1 X50\nG92 X0\n" + text.replace("X50", "X0").replace("X60", "X10"),
    ],
    ids=range(11),
)
def test_one_print_however_it_is_written(saved):
    sliced = read(saved(tube()))
    (printed,) = sliced.objects
    assert sliced.extruded_mm == pytest.approx(100)
    assert printed.mass.total == pytest.approx(100 * GRAMS_PER_MM)
    assert printed.mass.centre == pytest.approx([55, 55, 5])
    assert printed.centre == pytest.approx([55, 55, 5])
    assert np.diag(printed.mass.spread) == pytest.approx([50 / 3, 50 / 3, 100 / 12])


@pytest.mark.parametrize("slicer", WORDS)
def test_skirts_supports_and_towers_are_not_the_die(slicer):
    wall, skirt, support, label = WORDS[slicer]

    def extra(layer):
        around = [skirt, *square(45, 45, 20)] if layer == 1 else []
        return [*around, support, *square(58, 52, 6), label.format("mine"), wall]

    sliced = read(tube(extra, ["G1 X0 Y0 Z0.2", "G1 X100 E9"]))
    (printed,) = sliced.objects
    assert sliced.extruded_mm == pytest.approx(211)
    assert printed.mass.centre == pytest.approx([55, 55, 5])
    assert printed.name == ("mine" if label else "")


def test_where_nothing_is_marked_the_assumption_is_stated():
    sliced = read(tube(lambda layer: square(48, 47, 20) * (layer == 1)))
    assert sliced.objects[0].mass.total == pytest.approx(100 * GRAMS_PER_MM)
    assert "does not mark its features" in sliced.notes[0]


def test_several_objects():
    first, second = read(tube(lambda layer: square(80, 50, 6))).objects
    assert (first.mass.centre[0], second.mass.centre[0]) == pytest.approx((55, 83))


def test_each_tool_has_its_own_density():
    text = tube(lambda layer: [f"T{int(layer > 25)}", "T255"]) + "; filament_density = 1,3\n"
    assert read(text).objects[0].mass.centre[2] == pytest.approx((2.5 + 3 * 7.5) / 4)
    assert read(text, densities=[2, 2]).objects[0].mass.centre[2] == pytest.approx(5)


@pytest.mark.parametrize(
    ("arc", "y"),
    [
        ("G3 X40 Y50 I-10 J0", 20 / np.pi),
        ("G2 X40 Y50 I-10", -20 / np.pi),
        ("G3 X40 R10", 20 / np.pi),
        ("G2 I-10", 0),
    ],
)
def test_an_arcs_mass_lies_along_it(arc, y):
    layers = (f"G1 X60 Y50 Z{layer / 5}\n{arc} E2\n" for layer in range(1, 21))
    (printed,) = read("M83\n;TYPE:Outer wall\n" + "".join(layers)).objects
    assert printed.mass.centre == pytest.approx([50, 50 + y, 2], abs=0.003)


def test_the_audit_of_a_sliced_plate(cli):
    text = tube(lambda layer: square(51, 51, 8) * (layer <= 10))
    with zipfile.ZipFile("plate.gcode.3mf", "w") as archive:
        archive.writestr("Metadata/plate_1.gcode", text)
    report = cli("audit", "plate.gcode.3mf", "--json").json
    (die,) = report["dice"]
    assert report["extruded_mm"] == 120
    assert die["offset_um"] == pytest.approx(4000 * 20 / 120, abs=0.01)
    assert (len(die["rests"]), die["cause"]) == (6, "slicing")
    assert "print it solid" in die["verdict"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("GCDE\1\0\0\0", "Convert binary G-code"),
        ("", "prints no object"),
        ("Dear Ada,\nhello.", "prints no object"),
        (tube().replace("0.5", "0,5"), "decimal points"),
        ("G20\n" + tube(), "inches"),
        (tube().replace("X60", "Xinf"), "not finite"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_says_why(cli, content, cause):
    Path("a.gcode").write_text(content)
    result = cli("audit", "a.gcode")
    assert result.status == 2
    assert cause in result.err


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(prints, "MOST_GCODE_BYTES", 100)
    with pytest.raises(DiceError, match="over the limit"):
        read(tube())


COMMANDS = [
    "G0",
    "G1",
    "G2",
    "G3",
    "G28",
    "G90",
    "G91",
    "G92",
    "M82",
    "M83",
    "M200",
    "M486",
    "T1",
    ";TYPE:Skirt",
    ";TYPE:Infill",
]
ARGUMENTS = st.builds(
    "{}{}".format,
    st.sampled_from("XYZEIJRDS"),
    st.sampled_from(["0", "1", "-2.5", "55", ".", "", "1,5", "1e9"]),
)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(COMMANDS), st.lists(ARGUMENTS, max_size=4)), max_size=8))
def test_any_commands_are_weighed_or_refused(commands):
    noise = [" ".join([name, *arguments]) for name, arguments in commands]
    with suppress(DiceError):
        for printed in read(tube(lambda layer: noise * (layer == 20))).objects:
            assert printed.mass.total > 0
            assert np.isfinite([*printed.mass.centre, *printed.centre, printed.fill]).all()
