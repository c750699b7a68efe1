"""Sizing each motif to its spot."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dicewright.core.messages import Choice, DiceError, TooSmallError
from dicewright.core.vectors import Floats
from dicewright.polyhedra.body import Body
from dicewright.polyhedra.region import Region
from dicewright.polyhedra.spots import Spot, deepest_cut

from .cuts.cut import Cut
from .marks.motif import PANEL, Group, Lightening, Motif

_SLIDE = 0.25  # mm: the furthest that balancing may move a mark, which is too little to see

_EDGE_MARGIN = 0.35  # mm, or
_EDGE_SHARE = 0.08  # of the spot's inradius, whichever is more
_TALLEST = 1.45  # inradii: text any taller looks crammed, even where it fits
_STEP = 1.2  # how much larger a label may be drawn than one with a digit more
_FOR_CENTRING = 0.92  # the share of its size that a label keeps when it moves to the middle
_WORD_STEP = 1.35  # a word that fits less than this much larger than another takes its size
_WORTH_IT = 1.1  # how much larger another layout must be, such as one on more lines

_Key = tuple[Group, tuple[int, bool]]  # a group of motifs, and a kind of spot


@dataclass(frozen=True, kw_only=True)
class Requirements:
    depth: float  # the nominal one, in mm
    min_depth: float = 0.0  # no more than the nominal one
    balanced: bool = True
    aim: Floats  # (3,): for the centre of mass, from the body's centre
    lost_share: float = 1.0  # of the mass cut away, what an inlay does not put back
    shrink: float = 1.0  # marks take this share of the largest size that fits
    usual: bool = False  # whether marks must reach their usual size, not merely print
    sloped: bool = False  # whether the marks' walls lean, so that they cannot go deep


@dataclass(frozen=True, eq=False)
class Mark:
    spot: Spot
    position: Floats  # (2,), in the spot's plane
    cut: Cut
    motif: Motif
    scale: float
    slide: float  # how far balancing may move it
    deepest: float  # any deeper and it could meet another face's cut


class _Fit(NamedTuple):
    """A group of motifs in a kind of spot."""

    room: Region
    reach: Floats
    scale: float


def place(
    body: Body,
    spots: Sequence[tuple[Spot, Motif]],
    required: Requirements,
    reach: float,
    lighten: Lightening,
) -> list[Mark]:
    """Marks as large as the spots allow for cuts `reach` times the nominal depth.

    As far as their least size allows, the motifs in `lighten` shrink by a further factor.
    """
    depth, usual = required.depth, required.usual
    fit = partial(_fit, body, depth=depth, reach=reach)
    spots = _best_laid_out(_centred_where_depth_fails(body, spots), fit)
    motifs = [motif for _, motif in spots]
    members = defaultdict(list)
    for spot, motif in spots:
        members[motif.group, spot.kind].append((spot, motif))
    fits = {key: fit(pairs) for key, pairs in members.items()}
    scales = _shared_scales(fits, required.shrink, words={m.group for m in motifs if m.is_words})
    _require_size(motifs, scales, usual)

    marks, cuts = [], {}
    positions = _positions(fits, scales)
    for spot, motif in spots:
        key, scale = (motif.group, spot.kind), scales[motif.group]
        if factor := lighten.get((motif.group, motif.face)):
            scale = min(scale, max(factor * scale, motif.usual if usual else motif.least))
        position, room = positions[key], fits[key].room
        if motif.shift:
            # What stands in a recess must stay within it. A cut may go nearer to the edge.
            widest = spot.room(_EDGE_MARGIN, depth).inset(motif.margin)
            position = _shifted(motif, scale, position, room if motif.recess else widest)
        if (motif, spot.kind) not in cuts:
            about_it = room.inset(room.normals @ position - motif.margin)
            cuts[motif, spot.kind] = motif.cut(scale, about_it)
        cut = cuts[motif, spot.kind]
        outline = cut.widest + position
        slide = 0.0 if motif.shift or motif.group == PANEL else _SLIDE
        deepest = deepest_cut(body, spot, outline, slide)
        marks.append(Mark(spot, position, cut, motif, scale, slide, deepest))
    return marks


def _centred_where_depth_fails(
    body: Body, spots: Sequence[tuple[Spot, Motif]]
) -> Sequence[tuple[Spot, Motif]]:
    """No depth can move a prism's centre along its axis, so that way each mark centres itself."""
    if not (ways := body.solid.faceless_ways).any():
        return spots
    centred = {}
    for spot, motif in spots:
        if (motif, spot.kind) not in centred:
            centred[motif, spot.kind] = motif.centred_along(spot.axes[:2] @ ways @ spot.axes[:2].T)
    return [(spot, centred[motif, spot.kind]) for spot, motif in spots]


def _shifted(motif: Motif, scale: float, position: Floats, room: Region) -> Floats:
    """The place that the user has moved a mark to. One that it does not fit in is refused."""
    shift = np.array(motif.shift)
    hull = motif.hull if motif.recess else np.vstack([each.hull() for each in motif.elements])
    spare = (room.offsets - scale * room.reach(hull) - room.normals @ position).clip(0)
    needed = room.normals @ shift
    if (needed <= spare + 1e-6).all():
        return np.asarray(position + shift)
    x, y = np.trunc(100 * shift * (spare / needed.clip(1e-9))[needed > 0].min()) / 100 + 0.0
    raise DiceError(
        f'Moved so far, "{motif.name}" would run over an edge or into another mark. The most that '
        f"fits is x = {x:g}, y = {y:g}; to move it further, give it a smaller scale.",
        "face",
        face=motif.face,
        choices=[Choice("as far as fits", {"x": float(x), "y": float(y)})],
    )


def _best_laid_out(
    spots: Sequence[tuple[Spot, Motif]], fit: Callable[[Sequence[tuple[Spot, Motif]]], _Fit]
) -> list[tuple[Spot, Motif]]:
    """Each group in its first layout, unless a later one is plainly larger."""
    groups = defaultdict(list)
    for spot, motif in spots:
        if motif.others:
            groups[motif.group].append((spot, motif))
    chosen: dict[Motif, Motif] = {}
    for pairs in groups.values():
        spot, motifs = pairs[0][0], list(dict.fromkeys(motif for _, motif in pairs))
        best = 0.0
        for layouts in zip(*([motif, *motif.others] for motif in motifs), strict=True):
            scale = fit([(spot, layout) for layout in layouts]).scale
            if scale > _WORTH_IT * best:
                best = scale
                chosen.update(zip(motifs, layouts, strict=True))
    return [(spot, chosen.get(motif, motif)) for spot, motif in spots]


def _fit(body: Body, pairs: Sequence[tuple[Spot, Motif]], depth: float, reach: float) -> _Fit:
    spot, motifs = pairs[0][0], [motif for _, motif in pairs]
    inradius = spot.region.inradius
    depth *= 1 if motifs[0].fills_face else reach
    room = spot.room(max(_EDGE_MARGIN, _EDGE_SHARE * inradius), depth)
    room = room.inset(_SLIDE + motifs[0].margin)
    extent = room.reach(np.concatenate([motif.hull for motif in motifs]))
    extent = extent + motifs[0].apart * spot.openness

    outwards = extent > 1e-9
    scale = max(float((room.offsets[outwards] / extent[outwards]).min()), 0.0)  # when centred
    if body.solid.self_centring and body.solid.rests > 2:
        largest = room.largest_scale(extent)
        scale = min(max(scale, _FOR_CENTRING * largest, motifs[0].usual), largest * (1 - 1e-9))
    if tallest := max(motif.height for motif in motifs):
        scale = min(scale, _TALLEST * inradius / tallest)
    return _Fit(room, extent, min(scale, motifs[0].most))


def _shared_scales(fits: dict[_Key, _Fit], shrink: float, words: set[Group]) -> dict[Group, float]:
    scales: dict[Group, float] = {}
    for (group, _), fit in fits.items():
        scales[group] = min(fit.scale * shrink, scales.get(group, np.inf))
    lengths = sorted(group for group in scales if isinstance(group, int))
    for shorter, longer in pairwise(lengths):
        scales[longer] = min(scales[longer], scales[shorter])
    for longer, shorter in pairwise(reversed(lengths)):
        scales[shorter] = min(scales[shorter], _STEP * scales[longer])
    for smaller, larger in pairwise(sorted(words, key=scales.__getitem__)):
        if scales[larger] < _WORD_STEP * scales[smaller]:
            scales[larger] = scales[smaller]
    return scales


def _positions(fits: dict[_Key, _Fit], scales: dict[Group, float]) -> dict[_Key, Floats]:
    """As near the middle as they fit, but short labels line up with the longest."""

    def nearest(key: _Key, point: Floats) -> Floats:
        room, reach, _ = fits[key]
        return point + room.inset(scales[key[0]] * reach + room.normals @ point).nearest_origin()

    positions = {key: nearest(key, np.zeros(2)) for key in fits}
    longest = max((group for group in scales if isinstance(group, int)), default=None)
    if longest is None:
        return positions
    lined_up = dict(positions)
    for group, kind in fits:
        if isinstance(group, int) and (longest, kind) in fits:
            lined_up[group, kind] = nearest((group, kind), positions[longest, kind])
    return lined_up


def _require_size(motifs: Sequence[Motif], scales: dict[Group, float], usual: bool) -> None:
    def shortfall(motif: Motif) -> tuple[float, float]:
        wanted = motif.usual if usual else motif.least
        return wanted / max(scales[motif.group], wanted / 4), float(np.ptp(motif.hull[:, 0]))

    worst = max(motifs, key=shortfall)
    if (factor := shortfall(worst)[0]) > 1 + 1e-9:
        raise TooSmallError(worst.complaint(scales[worst.group]), factor, face=worst.face)
