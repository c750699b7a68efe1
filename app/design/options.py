"""Every option of one die."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from dicewright.core.constants import PLA_DENSITY
from dicewright.core.labels import PICTURE_SUFFIX, pieces_of
from dicewright.core.options import (
    AnyCase,
    Number,
    Options,
    Several,
    Text,
    Weight,
    Whole,
    Word,
    as_text,
    option,
)
from dicewright.polyhedra.catalogue import MAX_RESTS

from .label_lists import (
    BLANK,
    Quoted,
    as_stored,
    from_stored,
    read_as_text,
    spelt_out,
    split_labels,
)

MAX_LABEL_CHARACTERS = 48
MAX_LINES = 6
PERCENTILE_FACES = tuple(f"{tens}0" for tens in range(10))

_BREAK_OR_PATH = re.compile(rf"\\n|\r\n|(?P<path>@.+?(?:{PICTURE_SUFFIX}))", re.IGNORECASE)
MAX_SIZE = 500
MAX_CORRECTION = 2

FileFormat = Literal["stl", "3mf", "obj", "glb"]
_Count = Annotated[Whole, Field(ge=1, le=MAX_RESTS)]
_Ratio = Annotated[Number, Field(ge=0.9, le=1.1)]
_Micrometres = Annotated[Number, Field(ge=-2000, le=2000)]

_die, _marks, _body, _printing = (
    partial(option, group=group) for group in ("Die", "Marks", "Body", "Printing")
)


def faces_of(die: str, *, blanks: bool = False, ranges: bool = True) -> list[str]:
    """Of a die given as 6, d6 or d%, or by its labels, which are read as a design's are.

    Blank ones are kept only with `blanks`. Without `ranges`, one among other labels is text.
    """
    sides = die.strip().lower().removeprefix("d")
    if sides == "%":
        return list(PERCENTILE_FACES)
    if re.fullmatch("[1-9][0-9]{0,2}", sides):
        return [str(n + 1) for n in range(int(sides))]
    labels = labels_listed(split_labels(die), ranges=ranges)
    return [label for label in labels if blanks or label]


def labels_listed(typed: Sequence[str], *, ranges: bool = True) -> list[str]:
    """The labels of a die that has as many faces as they need."""
    labels = [_as_meant(as_lines(label), label) for label in typed]
    return list(spelt_out(labels) if ranges and not read_as_text(labels) else map(str, labels))


def _colour(value: object) -> object:
    """As #rrggbb, from that or from a name."""
    if not isinstance(value, str) or re.fullmatch("#[0-9a-f]{6}", value):
        return value
    from PIL.ImageColor import getrgb

    try:
        return "#" + bytes(getrgb(value.replace(" ", ""))[:3]).hex()
    except ValueError:
        raise ValueError("should be a colour such as red or #c0392b") from None


def as_lines(typed: str) -> str:
    """With a newline wherever a backslash and an n were typed, except in a picture's path."""
    broken = _BREAK_OR_PATH.sub(lambda found: found["path"] or "\n", typed)
    return "\n".join(line.strip() for line in broken.strip().split("\n"))


def _lines(value: object) -> object:
    if not isinstance(value, str):
        return as_text(value)
    return "\n".join(str(as_text(line)) for line in as_lines(value).split("\n"))


def _label(text: str) -> str:
    pieces = pieces_of(text)
    words = [piece.content for piece in pieces if piece.kind == "text"]
    if any(word.strip().lower().endswith(".svg") for word in words):
        raise ValueError("should start with @ to be a picture")
    if sum(map(len, words)) + len(pieces) - len(words) > MAX_LABEL_CHARACTERS:
        raise ValueError(f"should have at most {MAX_LABEL_CHARACTERS} characters")
    if text.count("\n") >= MAX_LINES:
        raise ValueError(f"should have at most {MAX_LINES} lines")
    return text


def _emblem(label: str) -> str:
    """Its two keywords take any letter case, as every other option's do."""
    return label.lower() if label.lower() in ("none", "auto") else label


def _face_label(typed: object, checked: ValidatorFunctionWrapHandler) -> str:
    return _as_meant(checked(typed), typed)


def _as_meant(label: str, typed: object) -> str:
    """Tidying a label makes a plain string of it, which forgets that it was quoted."""
    if isinstance(typed, Quoted):
        return Quoted(label)
    return "" if label.lower() == BLANK else from_stored(label)


Colour = Annotated[str, BeforeValidator(_colour)]
Lines = Annotated[str, BeforeValidator(_lines)]
LabelText = Annotated[Lines, AfterValidator(_label)]
Emblem = Annotated[LabelText, AfterValidator(_emblem)]
Labels = Annotated[
    tuple[Annotated[LabelText, WrapValidator(_face_label), PlainSerializer(as_stored)], ...],
    BeforeValidator(lambda value: split_labels(value) if isinstance(value, str) else value),
]


class Face(Options):
    """How one value or one face is shown, where that differs from the rest of the die."""

    label: LabelText | None = None
    font: Text | None = None
    scale: Number = Field(default=1.0, ge=0.3, le=3)
    turn: Number = Field(default=0.0, ge=-360, le=360)
    x: Number | None = Field(default=None, ge=-MAX_SIZE, le=MAX_SIZE)  # mm to the right
    y: Number | None = Field(default=None, ge=-MAX_SIZE, le=MAX_SIZE)  # and up, as it is read
    depth: Number | None = Field(default=None, ge=0.05, le=20)
    colour: Colour | None = None


class Correction(Options):
    """How much taller to make the die on the face with this normal, to undo a printer's error."""

    x: Number = Field(ge=-1, le=1)
    y: Number = Field(ge=-1, le=1)
    z: Number = Field(ge=-1, le=1)
    mm: Number = Field(ge=-MAX_CORRECTION, le=MAX_CORRECTION)


class DieOptions(Options):
    """Each is checked on its own here, and against the others by `Design`."""

    is_stored: ClassVar[bool] = True

    die: Word = "d20"  # the target of a build: d2 to d120, d%, or the name of a shape
    name: Text | None = _die(None, "what the die and its file are called", max_length=60)
    shape: Word | None = _die(None, "the solid for a dN")
    reroll: bool = _die(False, "mark spare faces of the shape to roll again")
    size: Number | None = _die(
        None, "height at rest in mm; by default the usual one, grown to fit the marks",
        gt=0, le=MAX_SIZE,
    )  # fmt: skip
    faces: Labels | None = _die(
        None, 'labels or ranges, as 1-19,@logo.svg, repeated to fill the die; "" is a blank',
        min_length=1, max_length=MAX_RESTS,
    )  # fmt: skip
    counts: Annotated[tuple[_Count, ...], Several] | None = _die(
        None, "how many faces each label gets, such as 3,2,1", max_length=MAX_RESTS
    )
    faces_from: Text | None = _die(None, "a spreadsheet with a column for each die")
    copies: Whole = _die(1, "how many of this die to make", ge=1)
    numbering: Annotated[Literal["balanced", "spindown", "as-given"], AnyCase] = _die(
        "balanced", "where the values go"
    )
    face: dict[Lines, Face] = {}  # changes to how single values are shown  # noqa: RUF012

    marks: Annotated[
        Literal["numerals", "pips", "braille", "braille+numerals", "none"], AnyCase
    ] = _marks("numerals", "how the values are shown")
    depth: Number = _marks(
        0.8, "nominal depth in mm; balancing uses half to twice this", ge=0.1, le=10
    )
    min_depth: Number | None = _marks(
        None, "the least depth in mm of any mark; 0.8 on fins", ge=0.05, le=10
    )
    raised: bool = _marks(False, "stand the marks in a recess, so that they can be felt")
    balance: bool = _marks(True, "vary the depths to centre the mass")
    font: Text | None = _marks(None, "a font file, or an installed family")
    weight: Whole | None = _marks(None, "font weight; bold is 700", ge=1, le=1000)
    features: Text = _marks("", "OpenType features, such as onum,-kern", max_length=200)
    six_nine: Annotated[Literal["dot", "bar", "none"], AnyCase] = _marks(
        "dot", "how 6 and 9 are told apart"
    )
    mark_scale: Number = _marks(1.0, "marks' share of the largest size", ge=0.3, le=1)
    thicken: Number = _marks(0.0, "mm to add to the width of every stroke", ge=0, le=3)
    draft: Number = _marks(
        0.0, "degrees that the walls of marks slope, for FDM with no supports", ge=0, le=60
    )
    emblem: Emblem = _marks(
        "none", "a small initial, :icon: or @picture.svg on every face; auto picks one per die"
    )
    read: Annotated[Literal["top", "base"], AnyCase] = _marks(
        "top", "where a tetrahedral d4 is read"
    )
    braille: Annotated[Literal["auto", "letters", "digits", "number-sign"], AnyCase] = _marks(
        "auto", "letters for 1 to 26, or UEB digits without or with the number sign"
    )
    pip_layout: Whole = _marks(1, "which of the 16 standard pipped cubes", ge=1, le=16)

    round: Number = _body(0.0, "radius of the edges in mm", ge=0, le=100)
    chamfer: Number = _body(0.0, "width in mm of a flat along each edge", ge=0, le=100)
    bumpers: Number = _body(0.0, "height in mm of a frame round each face", ge=0, le=10)
    clip: Number = _body(
        0.0, "mm to cut off each corner, along the line to the centre", ge=0, le=100
    )
    caps: Annotated[Literal["pyramid", "round"], AnyCase] = _body(
        "pyramid", "the ends of a prism or antiprism"
    )
    stretch: Number = _body(1.0, "length along the axis, times the usual", ge=0.4, le=3)
    cap_height: Number | None = _body(
        None, "mm, of each end of a crystal, shard or prism", ge=0.5, le=MAX_SIZE
    )
    twist: Number = _body(0.0, "degrees that those ends are turned", ge=-180, le=180)
    diameter: Number | None = _body(
        None, "mm across a coin, whose size is its thickness", ge=5, le=MAX_SIZE
    )

    hollow: Number | None = _body(
        None, "hollow it out, leaving this many mm behind the deepest mark", ge=0.4, le=100
    )
    odds: Annotated[tuple[Weight, ...], Several] | None = _body(
        None, "load it: a weight for each label, such as 1,1,1,1,1,2", max_length=MAX_RESTS
    )

    file_format: Annotated[FileFormat, AnyCase] | None = _printing(
        None, "the file format: STL, unless another option needs 3MF"
    )
    for_slicer: Annotated[Literal["prusa", "orca"], AnyCase] | None = _printing(
        None, "write inlays for one family alone: prusa, or orca with Bambu Studio and Cura"
    )
    colour: Colour | None = _printing(None, "for previews and 3MF, such as red or #c0392b")
    inlay: bool = _printing(False, "fill the marks flush, in a second colour")
    density: Number = _printing(PLA_DENSITY, "of the body under an inlay, g/cm3", ge=0.1, le=25)
    inlay_density: Number = _printing(PLA_DENSITY, "of the inlay, g/cm3", ge=0.1, le=25)
    layer: Number | None = _printing(
        None, "the layer height in mm; the size becomes a whole number of layers",
        ge=0.01, le=2,
    )  # fmt: skip
    first_layer: Number | None = _printing(
        None, "the first layer's height in mm, if it differs", ge=0.01, le=2
    )
    pose: Annotated[Literal["face", "point"], AnyCase] | None = _printing(
        None, "what the die stands on: a face, unless it has fins, Braille or raised marks"
    )
    fins: bool = _printing(False, "stand a resin master on fins and a raft")
    fin_contact: Number = _printing(0.4, "mm across a fin at the die", ge=0.1, le=2)
    fin_base: Number = _printing(1.6, "mm across a fin at the raft", ge=0.2, le=6)
    fin_lift: Number = _printing(4.0, "mm from the raft to the die", ge=0.5, le=20)
    raft: Number = _printing(1.0, "mm that the raft is thick", ge=0.2, le=5)
    blanks: Number | None = _printing(
        None, "also write an unmarked insert, with each face this many mm further in",
        gt=0, le=50,
    )  # fmt: skip
    mould: bool = _printing(False, "also write a housing for a silicone mould")
    printer_scale: Annotated[tuple[_Ratio, _Ratio, _Ratio], Several] = _printing(
        (1.0, 1.0, 1.0), "printed over intended length in X,Y,Z, to be compensated"
    )
    corrections: tuple[Correction, ...] = Field(default=(), max_length=MAX_RESTS)
    aim: Annotated[tuple[_Micrometres, _Micrometres, _Micrometres], Several] = _printing(
        (0.0, 0.0, 0.0), "an offset to build in, X,Y,Z in micrometres"
    )
