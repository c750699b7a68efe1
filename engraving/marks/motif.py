"""What a face is made of, and how it is laid out before the face gives it a size."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal

import numpy as np
import shapely

from dicewright.core.labels import value_name
from dicewright.core.messages import DiceError, mention
from dicewright.core.vectors import Floats, on_circle
from dicewright.engraving.cuts.cut import MAX_DEEPENING, Cut, Together
from dicewright.engraving.cuts.domes import DOT_HEIGHT, Ball, Dimples, braille_dots
from dicewright.engraving.cuts.grooves import Groove, Recess, Relief, SlopedGroove
from dicewright.engraving.outlines.fonts import Font, load_font
from dicewright.engraving.outlines.icons import with_icons
from dicewright.engraving.outlines.paths import (
    Outline,
    disc,
    extent,
    hull_points,
    middle,
    moved,
    tidied,
)
from dicewright.polyhedra.region import Region

from .typesetting import Typesetter, drawing, pictures_alone

SixNine = Literal["dot", "bar", "none"]

_MOAT = 0.7  # mm of floor between a raised mark and the wall of its recess

_INITIAL_WEIGHT = 600  # a little lighter than the numerals, so that the holes of A and B stay open


SMALL_EMBLEM, LARGE_EMBLEM = 0.72, 0.95
"""An initial can be read at the first height. A drawing needs the second, from a 0.4 mm nozzle."""
_BAR_HEIGHT = 0.5  # mm: lower than the dots, so that it is not read with them


@dataclass(frozen=True)
class Lettering:
    """What the marks of one die have in common."""

    font: Font
    depth: float  # of a cut mark, or the height of a raised one
    tolerance: float  # as a share of a face's width
    six_nine: SixNine = "dot"
    thicken: float = 0.0  # mm added to each stroke's width
    draft: float = 0.0  # degrees that the walls lean
    emblem: str = ""
    emblem_height: float = SMALL_EMBLEM  # of the numerals'
    raised: bool = False
    min_depth: float = 0.0

    @property
    def rise(self) -> float:
        """How tall a mark stands in its recess, in mm; 0 if marks are cut."""
        return self.depth if self.raised else 0.0

    @property
    def growth(self) -> float:
        """Sloped walls open a little wider, so that a stroke keeps its weight and some depth."""
        return self.thicken / 2 + self.depth / 4 * float(np.tan(np.radians(self.draft)))

    @property
    def margin(self) -> float:
        """The room, in mm, that a mark needs all round its outline."""
        return self.growth + (_MOAT if self.raised else 0.0)

    def groove(self, shape: Outline) -> Groove:
        """The cut for a shape that is at its final size."""
        if self.growth:
            shape = tidied(shape).buffer(self.growth, quad_segs=6)
        shape = tidied(shape)
        if shape.is_empty:
            raise DiceError(
                f"A label is too fine to cut at all; use {mention('thicken', 0.3)}.", "thicken"
            )
        if self.draft:
            return SlopedGroove(shape, self.draft, reach=MAX_DEEPENING * self.depth)
        return Groove(shape)

    def emblem_outline(self) -> Outline:
        """The emblem, centred and 1 tall. The bundled font stands in for one without letters."""
        bundled = load_font()
        text = with_icons(self.emblem, None if self.font is bundled else self.font)
        if len(pieces := pictures_alone(text)) == 1:
            return drawing(pieces[0], self.tolerance)
        initials = load_font(weight=_INITIAL_WEIGHT)
        font = initials if bundled.covers(text.replace("\n", "")) else self.font
        shape = Typesetter(font, self.tolerance).block(text)
        shape = moved(shape, 1 / extent(shape)[1])
        return moved(shape, shift=-middle(shape))


class Element(ABC):
    """One thing on a face, where it lies when the face's layout is at scale 1."""

    @abstractmethod
    def hull(self) -> Floats:
        """(n, 2) points whose hull is the room that it takes."""

    @abstractmethod
    def formed(self, scale: float) -> list[Cut | Relief]:
        """In mm: a `Cut` for what is sunk in the face, and a `Relief` for what is raised."""


@dataclass(frozen=True, eq=False)
class Ink(Element):
    """An outline: text, an icon, a picture, an emblem, or the mark that tells 6 from 9."""

    outline: Outline
    lettering: Lettering

    def hull(self) -> Floats:
        return hull_points(self.outline)

    def formed(self, scale: float) -> list[Cut | Relief]:
        groove, rise = self.lettering.groove(moved(self.outline, scale)), self.lettering.rise
        return [Relief(groove, rise) if rise else groove]


@dataclass(frozen=True, eq=False)
class Pips(Element):
    """A pattern of pips, on a grid whose pitch is 1."""

    centres: Floats  # (n, 2)
    widest: float  # the radius that a pip may grow to
    ball: Callable[[float], Ball]  # that cuts them, from the pitch in mm
    rise: float = 0.0  # mm; 0 if they are cut

    def hull(self) -> Floats:
        return (self.centres[:, None] + self.widest * 1.02 * on_circle(16)).reshape(-1, 2)

    def formed(self, scale: float) -> list[Cut | Relief]:
        dimples = Dimples(self.centres * scale, self.ball(scale), self.widest * scale)
        return [Relief(dimples, min(self.rise, dimples.deepest)) if self.rise else dimples]


@dataclass(frozen=True, eq=False)
class Cells(Element):
    """Braille and the bar under it, always raised. A scale moves it, but never grows it."""

    dots: Floats  # (n, 2) centres
    bar: Outline
    touched: Outline  # the floor that a fingertip needs

    def hull(self) -> Floats:
        return hull_points(self.touched)

    def formed(self, scale: float) -> list[Cut | Relief]:
        shift = (scale - 1) * middle(self.touched)
        dots = Relief(braille_dots(np.asarray(self.dots + shift)), DOT_HEIGHT)
        bar = Relief(Groove(moved(self.bar, shift=shift)), _BAR_HEIGHT)
        return [dots, bar] if len(self.dots) else [bar]


def merged(elements: list[Element]) -> list[Element]:
    """With the ink of each lettering as one outline, since thickened strokes may meet."""
    inks: dict[Lettering, list[Outline]] = {}
    for element in elements:
        if isinstance(element, Ink):
            inks.setdefault(element.lettering, []).append(element.outline)
    others = [element for element in elements if not isinstance(element, Ink)]
    return others + [
        Ink(outlines[0] if len(outlines) == 1 else shapely.union_all(outlines), lettering)
        for lettering, outlines in inks.items()
    ]


WHOLE_SPOT = shapely.box(-1e4, -1e4, 1e4, 1e4)
"""A recess that takes all the room there is."""

PANEL = "panel"
_PANEL_CORNER = 0.4  # mm: its radius, and its further distance from the edges
_MIN_PANEL = 0.02  # mm

Group = int | str

Lightening = Mapping[tuple[Group, str | None], float]
"""The factor by which some motifs shrink, to remove less mass. Each is known by group and face."""


@dataclass(frozen=True)
class Label:
    """What a value shows: lines of text, ":icons:" and "@pictures", or "" for nothing."""

    value: str
    text: str
    font: Font | None = None  # where it differs from the die's
    scale: float = 1.0
    turn: float = 0.0  # degrees anticlockwise


@dataclass(frozen=True, eq=False, kw_only=True)
class Motif:
    """A face's elements, laid out at scale 1 about the point where they want to be centred."""

    elements: Sequence[Element]
    recess: Outline | None = None  # the most floor that its raised elements may stand on
    reserved: Outline | None = None  # room that it takes, though nothing is there
    others: Sequence["Motif"] = ()  # layouts to use if larger; as many for all of its group

    group: Group  # a group shares one scale; numbered groups also stay near each other's
    is_words: bool = False  # words that fit at nearly one size all take that size
    fills_face: bool = False  # so wide that it is cut shallow, and needs no room to go deeper
    complaint: Callable[[float], str]  # why a scale is too small
    least: float  # the smallest scale that prints
    usual: float  # the scale that a default size grows to reach
    most: float = inf
    height: float = 0.0  # of the part that should not fill a face from edge to edge
    margin: float = 0.0  # mm that it needs all round after scaling
    apart: float = 0.0  # further room, at scale 1, where no plain edge parts it from the next
    face: str | None = None  # the value to blame for an error; None where all are alike
    look: Hashable = None  # motifs that share one are cut to one depth
    shift: tuple[float, float] | None = None  # mm from its usual place, where that is fixed
    depths: tuple[float, float] | None = None  # the least and the most, if not the usual ones

    @property
    def name(self) -> str:
        return value_name(self.face or "")

    @cached_property
    def hull(self) -> Floats:
        """(n, 2) points whose hull is the room that it takes."""
        reserved = [] if self.reserved is None else [hull_points(self.reserved)]
        return np.vstack([element.hull() for element in self.elements] + reserved)

    def cut(self, scale: float, room: Region) -> Cut:
        """All its elements as one hollow. `room` is in mm, about the motif's centre."""
        with blaming(self.face):
            forms = [form for each in merged(list(self.elements)) for form in each.formed(scale)]
        parts = [form for form in forms if isinstance(form, Cut)]
        if self.recess is not None:
            floor = moved(self.recess, scale).intersection(shapely.Polygon(room.corners))
            if self.margin:  # corners this round still clear whatever keeps the margin
                floor = floor.buffer(-0.99 * self.margin).buffer(0.99 * self.margin)
            parts.append(Recess(tidied(floor), [f for f in forms if isinstance(f, Relief)]))
        return parts[0] if len(parts) == 1 else Together(parts)

    def centred_along(self, ways: Floats) -> "Motif":
        """A copy whose ink has its centroid at the origin, as this (2, 2) projection sees it."""
        inks = [each for each in self.elements if isinstance(each, Ink)]
        rest = [each for each in self.elements if not isinstance(each, Ink)]
        if not inks or any(len(each.hull()) for each in rest):
            return self
        shift = -ways @ shapely.GeometryCollection([ink.outline for ink in inks]).centroid.coords[0]
        return replace(
            self,
            elements=rest + [replace(ink, outline=moved(ink.outline, shift=shift)) for ink in inks],
            others=[other.centred_along(ways) for other in self.others],
        )


def empty_recess(margin: float) -> Motif:
    """A blank among raised marks, which loses as much mass as they do."""
    return Motif(
        elements=[],
        recess=WHOLE_SPOT,
        reserved=disc(0.5),
        group="blank",
        complaint=lambda _: "A recess has no room on this face",
        least=1,
        usual=1,
        most=1,
        margin=margin,
    )


def panel(depth: float) -> Motif:
    """A shallow, even hollow for each blank face, which counterweighs marks of this depth."""
    return replace(empty_recess(_PANEL_CORNER), group=PANEL, depths=(_MIN_PANEL, depth))


@contextmanager
def blaming(value: str | None) -> Iterator[None]:
    """Name the face in any error. Fonts and pictures cannot, since they draw emblems too."""
    try:
        yield
    except DiceError as error:
        error.face = value or None
        raise
