"""From a design to a planned engraving, at a size that works."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, floor, log2, sqrt

import numpy as np

from dicewright.core.constants import BRAILLE_RECESS, UM_PER_MM, USUAL_LAYER
from dicewright.core.labels import value_name
from dicewright.core.mesh import Mesh
from dicewright.core.messages import DiceError, TooSmallError, mention
from dicewright.core.vectors import Floats
from dicewright.design.die import Design, face_keys
from dicewright.design.options import MAX_SIZE
from dicewright.engraving import voids
from dicewright.engraving.cuts.grooves import Groove
from dicewright.engraving.engraver import Engraving, plan
from dicewright.engraving.marks.motif import Ink, Motif
from dicewright.engraving.marks.pips import cube_arrangement
from dicewright.engraving.numbering import arrange
from dicewright.engraving.outlines.paths import DRAWING_TOLERANCE
from dicewright.engraving.placement import Requirements
from dicewright.engraving.printability import THINNEST, island_widths
from dicewright.export.posing import lying_on, on_point
from dicewright.polyhedra.body import Body, Finish, make_body
from dicewright.polyhedra.catalogue import COIN_WIDTH
from dicewright.polyhedra.seeds import Proportions
from dicewright.polyhedra.solid import Solid, make_solid
from dicewright.polyhedra.spots import (
    Spot,
    find_spots,
    is_crowded,
    turned_to_cancel,
    with_whole_face,
)

from .correcting import corrected_body, levelled
from .labelling import logo_rest, motifs_of

_THICKEST_COIN = 2.5  # its diameter, in thicknesses
_MIN_SIZE = 2

_SPECK = 0.25  # mm: a hole that is any narrower was no part of the mark's look

_HARMLESS_SHIFT = 0.004  # mm, of the centre of mass
_ABOVE_RELIEF = 0.25  # mm, nominal: it leaves room to balance a recess that clears what is in it

SANDED_DEPTH = 0.8
"""In mm: a master on fins will be sanded, so by default none of its marks is shallower."""


@dataclass(frozen=True, eq=False)
class Blueprint:
    """A die whose size, layout and depths are settled, but which is not yet cut."""

    size: float
    values: Sequence[str]  # of each rest
    spots: Sequence[Spot]
    engraving: Engraving
    turn: Floats  # (3, 3): into the pose of the file
    lying: Floats  # (3, 3): onto the face that shows its last value, whatever the pose
    grown: str = ""  # why the usual size was refused, with mentions; empty if it did not grow


def draw_up(design: Design) -> Blueprint:
    """At the size asked for or, by default, the least from the usual one that suits the marks."""
    if design.cap_height and design.size is None:  # whether a cap is too low depends on the size
        usual = draw_up(design.model_copy(update={"cap_height": None}))
        return replace(draw_up(design.model_copy(update={"size": usual.size})), grown=usual.grown)
    if design.fins and design.min_depth is None and not design.draft:  # sloped walls meet early
        with suppress(DiceError):  # a default must not refuse a die that could be made without it
            return _drawn_up(design, min(SANDED_DEPTH, design.depth))
    return _drawn_up(design, design.min_depth or 0.0)


def _drawn_up(design: Design, min_depth: float) -> Blueprint:
    drafter = _Drafter(design, min_depth)
    try:
        blueprint = _at_its_size(drafter)
    except DiceError:
        if design.size is None or design.emblem == "none":
            raise
        drafter = _Drafter(design, min_depth, large_emblem=False)
        blueprint = _at_its_size(drafter)
    _require_holes(design, blueprint)
    return _in_whole_layers(drafter, blueprint, design.layer) if design.layer else blueprint


def with_shelves(blueprint: Blueprint, design: Design) -> Blueprint:
    """With any that it needs. They come last, since they depend on its pose and its depths."""
    if not design.has_shelves:
        return blueprint
    shelved = blueprint.engraving.with_shelves(-blueprint.turn[2])
    return replace(blueprint, engraving=_with_void(shelved, design, blueprint.turn))


def _require_holes(design: Design, blueprint: Blueprint) -> None:
    """Refuse strokes that are widened until a hole closes, as that of a 0 or an 8 could."""
    for mark in (each.mark for each in blueprint.engraving.marks if design.thicken or design.draft):
        widened = 2 * max(
            (e.lettering.growth for e in mark.motif.elements if isinstance(e, Ink)), default=0
        )
        holes = [mark.scale * width for width in island_widths(mark.motif)]
        if closed := [width for width in holes if _SPECK < width < widened + _SPECK / 2]:
            blamed = "thicken" if design.thicken else "draft"
            value = blueprint.values[mark.spot.rest]
            most = floor(10 * (design.thicken - widened + min(closed) - THINNEST)) / 10
            cure = f"{mention(blamed, most)} or less" if most > 0 else f"less {mention(blamed)}"
            raise DiceError(
                f'Strokes this wide close a hole in "{value_name(value)}"; use {cure}, or a larger '
                f"{mention('size')}.",
                blamed,
                face=value,
            )


def _at_its_size(drafter: "_Drafter") -> Blueprint:
    design = drafter.design
    if design.diameter:
        return _coin_of_its_diameter(drafter, design.diameter)
    if design.size is None:
        return _smallest(lambda size: drafter.at(size, usual=True), design.solid.usual_size)
    try:
        return drafter.at(design.size, usual=False)
    except TooSmallError as error:
        enough = _smallest(lambda size: drafter.at(size, usual=False), floor(design.size) + 1).size
        otherwise = f", or {error.otherwise}" if error.otherwise else ""
        cure = f"use {mention('size', enough)} or more{otherwise}"
        raise DiceError(f"{error.template}; {cure}.", error.option, face=error.face) from None


def _coin_of_its_diameter(drafter: "_Drafter", diameter: float) -> Blueprint:
    """A coin whose diameter is given does not grow."""
    design = drafter.design
    size = design.size or design.solid.usual_size

    def attempt(diameter: float) -> Blueprint:
        wider = _Drafter(design.model_copy(update={"diameter": diameter}), drafter.min_depth)
        return replace(wider.at(size, usual=False), size=diameter)

    try:
        return drafter.at(size, usual=False)
    except TooSmallError as error:
        if error.otherwise:  # it is too thin, or its finish is too large
            cure = f"a larger {mention('size')}, or {error.otherwise}"
        else:
            cure = f"{mention('diameter', _smallest(attempt, floor(diameter) + 1).size)} or more"
        raise DiceError(f"{error.template}; use {cure}.", "diameter", face=error.face) from None


def _solid(design: Design, size: float) -> Solid:
    """The design's solid, for a die of this size. An end that is too low names one that is not."""
    diameter = design.diameter and max(design.diameter, _THICKEST_COIN * size)
    stretch = COIN_WIDTH * size / diameter if diameter else design.stretch
    form = Proportions(design.caps, stretch, (design.cap_height or 0) / size, design.twist)
    try:
        return make_solid(design.solid.name, form)
    except DiceError as error:
        heights = (
            np.arange(0.5, 2 * size, 0.5 * ceil(size / 16)) if error.option != "stretch" else ()
        )
        for height in sorted(heights, key=lambda mm: abs(mm - (design.cap_height or 0))):
            with suppress(DiceError):
                make_solid(design.solid.name, form._replace(cap_height=height / size))
                break
        else:
            raise
    raise DiceError(
        "With ends like these it could come to rest on one; use "
        f"{mention('cap_height', float(height))}.",
        "cap_height",
    )


def _in_whole_layers(drafter: "_Drafter", near: Blueprint, layer: float) -> Blueprint:
    """At the nearest size whose file is a whole number of layers tall, and that suits the marks."""
    design, up = drafter.design, near.turn[2]
    first = design.first_layer or layer

    def height(size: float) -> float:
        hull = Mesh.of(make_body(drafter.solid, size, drafter.finish).hull)
        return float(np.ptp(hull.vertices @ up)) / design.printer_scale[2]

    def in_layers(count: int) -> Blueprint:
        size = near.size
        for _ in range(4):  # a finish keeps its width, so height is not quite in proportion
            size *= (first + count * layer) / height(size)
        return replace(drafter.at(round(size, 6), usual=design.size is None), grown=near.grown)

    nearest = round((height(near.size) - first) / layer)
    try:
        return in_layers(nearest)
    except TooSmallError:
        return in_layers(nearest + 1)


def at_one_size(dice: Sequence[Design]) -> tuple[Design, ...]:
    """Dice of one shape that have no size of their own all grow as far as the neediest does."""
    families: dict[object, dict[str, Design]] = {}
    for design in (design for design in dice if design.size is None):
        marking = design.model_dump_json(exclude={"name", "colour"})
        families.setdefault(_shape_of(design), {})[marking] = design
    sizes = {shape: _grown_size([*kin.values()]) for shape, kin in families.items() if len(kin) > 1}
    return tuple(
        d if d.size else d.model_copy(update={"size": sizes.get(_shape_of(d))}) for d in dice
    )


def _shape_of(design: Design) -> object:
    return design.solid, design.caps, design.stretch, design.diameter


def _grown_size(kin: Sequence[Design]) -> float | None:
    """The least size that suits all their marks; None if that is the usual one."""
    usual = size = kin[0].solid.usual_size
    for design in kin:
        plain = design.model_copy(update={"balance": False, "hollow": None, "cap_height": None})
        drafter = _Drafter(plain, design.min_depth or 0.0)
        with suppress(DiceError):  # which is raised again, with the die's name, when it is built
            size = int(_smallest(partial(drafter.at, usual=True), size).size)
    return float(size) if size > usual else None


def _smallest(attempt: Callable[[float], Blueprint], size: int) -> Blueprint:
    """Climb to a whole size that works, then bisect back to the first that does."""
    failed, found, cause = size - 1, None, ""
    while found is None or failed + 1 < found.size:
        try:
            found = attempt(size)
        except TooSmallError as error:
            if size >= MAX_SIZE:
                way = error.otherwise or "shorter labels or a shape with fewer faces"
                message = f"{error.template}, even at {MAX_SIZE} mm; use {way}."
                raise DiceError(message, error.option, face=error.face) from None
            cause = cause or error.template
            failed, size = size, min(ceil(size * (1 + error.factor) / 2), MAX_SIZE)
        if found is not None:
            size = (failed + int(found.size)) // 2
    return replace(found, grown=cause)


class _Drafter:
    """Holds what does not depend on the size."""

    def __init__(self, design: Design, min_depth: float, *, large_emblem: bool = True) -> None:
        self.design, self.min_depth = design, min_depth
        self.solid = _solid(design, design.size or design.solid.usual_size)
        self.finish = Finish(design.round, design.chamfer, design.bumpers, design.clip)
        self.mirrored, _ = cube_arrangement(design.pip_layout)
        self.values: list[str] = []
        crowded = design.marks == "pips" and is_crowded(self.solid)
        self._motifs_at = partial(
            motifs_of, design, min_depth=min_depth, crowded=crowded, large_emblem=large_emblem
        )
        self._latest: dict[float, dict[str, Motif]] = {}

    def at(self, size: float, *, usual: bool) -> Blueprint:
        design = self.design
        if size < _MIN_SIZE:
            raise TooSmallError(f"A die {size:g} mm tall is too small to print")
        if design.diameter and design.diameter < _THICKEST_COIN * size:
            cause = f"A coin {size:g} mm thick would often stand on its rim"
            raise TooSmallError(cause, _THICKEST_COIN * size / design.diameter)
        self.solid = _solid(design, size)
        body = make_body(self.solid, size, self.finish)
        motifs = self._motifs(body)
        aspects = [np.divide(*np.ptp(motif.hull, axis=0)) for motif in motifs.values()]
        spots = find_spots(body, design.read, aspect=min(max(aspects, default=1.0), 4.0))
        if design.marks != "pips" and self.solid.name in ("cube", "coin"):
            spots = turned_to_cancel(spots)
        self.values = self.values or self._arranged(spots)

        showing = self.values.index(design.values[-1])
        lying = self._lying(spots, showing)
        turn = on_point(body.sharp) if design.is_on_point else lying
        aim = turn.T @ np.multiply(design.aim, design.printer_scale) / UM_PER_MM
        required = Requirements(
            depth=self._nominal_depth(),
            min_depth=self.min_depth,
            balanced=design.balance,
            aim=aim,
            lost_share=1 - design.inlay_density / design.density if design.inlay else 1,
            shrink=design.mark_scale,
            usual=usual,
            sloped=bool(design.draft),
        )
        spots, marked = self._marked(body, spots, motifs)
        shown = dict(marked)
        blanks = [] if design.inlay else [spot for spot in spots if spot not in shown]
        engraving = plan(body, marked, blanks, required)
        is_free = not (design.pose or design.is_on_point or design.odds or aim.any())
        if is_free and self.solid.opposites is not None:
            turn = self._lying(
                spots, _best_for_layers(engraving, showing, design.layer or USUAL_LAYER)
            )
        if design.corrections:  # last, so that it has the pose of the print that was measured
            body, carried = corrected_body(body, design, turn, spots)
            spots, blanks = list(carried.values()), [carried[spot] for spot in blanks]
            marked = [(carried[spot], motif) for spot, motif in marked]
            engraving = plan(body, marked, blanks, replace(required, usual=False))
            lying = levelled(lying, body)
            turn = turn if design.is_on_point else levelled(turn, body)
        return Blueprint(size, self.values, spots, _with_void(engraving, design, turn), turn, lying)

    def _motifs(self, body: Body) -> dict[str, Motif]:
        """Drawn finely enough to fill a face. Nearby sizes share them."""
        tolerance = 2.0 ** floor(log2(DRAWING_TOLERANCE / sqrt(body.sharp.area(0))))
        if tolerance not in self._latest:
            self._latest.clear()  # first, since long labels take much memory
            self._latest[tolerance] = self._motifs_at(tolerance)
        return self._latest[tolerance]

    def _nominal_depth(self) -> float:
        design = self.design
        depth = max(design.depth, self.min_depth)
        if design.has_braille:
            return max(depth, BRAILLE_RECESS)
        return depth + _ABOVE_RELIEF if design.raised else depth

    def _marked(
        self, body: Body, spots: list[Spot], motifs: dict[str, Motif]
    ) -> tuple[list[Spot], list[tuple[Spot, Motif]]]:
        """The die's spots, and those that show something, each with its motif."""
        pairs = zip(face_keys(self.values), self.values, strict=True)
        keys = [key if key in self.design.face else value for key, value in pairs]
        logo = logo_rest(self.design, keys)
        if logo is not None:
            spots = with_whole_face(body, spots, logo, motifs[keys[logo]].hull)
        marked = [(spot, motifs[keys[spot.rest]]) for spot in spots if keys[spot.rest] in motifs]
        if logo is not None:
            whole, motif = marked.pop()
            marked.append((whole, replace(motif, group="whole face", look=None, fills_face=True)))
        return spots, marked

    def _arranged(self, spots: Sequence[Spot]) -> list[str]:
        one_each = len(spots) == self.solid.rests
        shown = [spot.face for spot in spots] if one_each else range(self.solid.rests)
        values = arrange(self.solid, *self.design.filled(), shown, self.design.numbering)
        swapped = {"3": "4", "4": "3"} if self.mirrored else {}
        return [swapped.get(value, value) for value in values]

    def _lying(self, spots: Sequence[Spot], rest: int) -> Floats:
        """The turn that lays the die on this rest, with its value upright from the front."""
        spot = next(spot for spot in spots if spot.rest == rest)
        return lying_on(self.solid.downs[rest], spot.axes[1])


def _best_for_layers(engraving: Engraving, usual: int, layer: float) -> int:
    """The rest to print on. A slicer rounds the depths of the top and bottom marks to whole layers.

    It is the usual one unless that rounding would move the centre, and then the one where it would
    move it least.
    """
    body = engraving.body

    def shift(rest: int) -> float:
        moment = 0.0
        for each in engraving.marks:
            cut, way = each.mark.cut, each.mark.spot.axes[2] @ body.solid.downs[rest]
            if abs(way) > 0.999:
                area = sum(part.outline.area for part in cut.parts if isinstance(part, Groove))
                rounded = layer * round((each.depth + body.finish.bumpers) / layer)
                moment += way * area * (rounded - each.depth - body.finish.bumpers)
        return float(abs(moment) * body.sharp.distances[rest] / body.blank.volume())

    return usual if shift(usual) < _HARMLESS_SHIFT else min(range(body.solid.rests), key=shift)


def _with_void(engraving: Engraving, design: Design, turn: Floats) -> Engraving:
    """With its hollow, or else with a small hidden void if its marks could not centre it."""
    body, aim, left = engraving.body, engraving.aim, engraving.unbalanced
    if design.hollow:
        room = voids.room_inside(body, engraving.deepest, design.hollow)
        marks = [
            voids.Footprint(each.mark.spot.face, each.in_space(each.mark.cut.widest))
            for each in engraving.marks
        ]
        drains = voids.drains(body, room, marks, up=turn[2]) if design.fins else []
        return replace(engraving, void=voids.hollow(body, room, design.hollow, aim, left, drains))
    if not left.any():
        return engraving
    if design.fins or design.mould:
        raise DiceError(
            "These marks can be balanced only by a hidden void, which resin cannot have. Make "
            f"them more alike, move one with x and y, or use {mention('balance', False)}.",
            "face" if design.face else "faces",
        )
    room = voids.room_inside(body, engraving.deepest, voids.STURDY_WALL)
    return replace(engraving, void=voids.counterweight(room, voids.STURDY_WALL, aim, left))
