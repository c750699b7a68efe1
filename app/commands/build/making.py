"""Making one die: draw it up, carve it, pose it, and verify its file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from manifold3d import Manifold

from dicewright.core.constants import UM_PER_MM, USUAL_LAYER
from dicewright.core.labels import value_name
from dicewright.core.mesh import Mesh
from dicewright.core.messages import DiceError, mention
from dicewright.core.vectors import Floats, Ints, Z
from dicewright.design.die import Design, face_keys
from dicewright.engraving.engraver import Engraved
from dicewright.engraving.marks.motif import PANEL
from dicewright.engraving.outlines.icons import CREDIT
from dicewright.export.fins import FOOT, Fins, ridges_from, supports
from dicewright.export.formats import Model, PrintSettings
from dicewright.export.posing import Pose, lowest_point
from dicewright.meshes.notes import LOADED, ON_FINS, SKEWED, with_values_note
from dicewright.physics.simulator.surfaces import require_simulator
from dicewright.physics.verify import Promise, verify
from dicewright.polyhedra.body import Finish

from .blueprint import Blueprint, draw_up, with_shelves
from .die_report import report_on
from .finished import DEFAULT_COLOUR, FinishedDie, Place, encoded, read_back, solid_file
from .labelling import shows_icons

if TYPE_CHECKING:
    from .loaded_dice import LoadedDie


_INLAY_COLOUR = "#202020"
_CLASHES = {
    "hollow": "which would take out the mass that loads it",
    "fins": "since a sealed void traps resin, and can burst",
    "aim": "since the odds settle where its centre of mass is",
    "layer": "since the odds settle its height",
}

_ALL_WALLS = 24  # infill is a little denser than walls, and a tetrahedron's would all lie low


def make(design: Design, progress: Callable[[float], None] = lambda share: None) -> FinishedDie:
    """Build and verify a die. A `DiceError` from here carries the die's name.

    Only a loaded die is slow enough to tell `progress` of the share that is done.
    """
    try:
        if not design.odds:
            return _make(design, None)
        _require_loadable(design)
        from .loaded_dice import load

        return _make(design, load(design, progress))
    except DiceError as error:
        raise error.within(None, die=design.title) from None


def _require_loadable(design: Design) -> None:
    """Raises `DiceError` if another option rules out loading, or the simulator is missing."""
    for option, why in _CLASHES.items():
        if design.is_given(option):
            raise DiceError(
                f"A loaded die cannot have {mention(option)}, {why}; leave that out.", option
            )
    if len(set(design.values)) < 2:
        raise DiceError(f"{mention('odds')} needs two different labels or more.", "odds")
    require_simulator("odds")


def _make(design: Design, loaded: "LoadedDie | None") -> FinishedDie:
    blueprint = loaded.blueprint if loaded else with_shelves(draw_up(design), design)
    body = blueprint.engraving.body
    carved, owners = blueprint.engraving.carve()

    pose = Pose.standing(carved, blueprint.turn, np.array(design.printer_scale))
    downs = pose.of_normals(body.solid.downs)
    model, order = _posed_model(design, blueprint, carved, pose)
    del carved  # with long labels it is tens of megabytes

    promise = _promise(design, blueprint, downs)
    if loaded:  # the file must hold the die that was thrown
        promise = replace(promise, aim=pose.matrix @ loaded.offset, loaded=True)
    bare = model.body
    if design.has_foot:
        foot = Mesh.of(_supports(bare, blueprint, pose, FOOT).simplify(1e-4))
        model = replace(model, foot=foot).shifted(lift := Z * (FOOT.lift + FOOT.raft))
        pose, bare = replace(pose, shift=pose.shift + lift), model.body
    data = encoded([model], design.written_as, design.for_slicer)
    shells = list(map(Mesh.weld, read_back(data, design.written_as, [model])))
    measured = verify(shells, promise)
    if design.fins:
        model = _on_fins(model, design, blueprint, pose)
        data = solid_file(model, design)

    return FinishedDie(
        design=design,
        report=report_on(design, blueprint, downs, measured, loaded.report if loaded else None),
        model=model,
        data=data,
        bare=bare,
        owners=owners[order],
        inks=_inks(design, blueprint),
        sharp=body.sharp,
        places=places_of(blueprint),
        pose=pose,
        lying=_lying(blueprint),
        laying=blueprint.lying @ blueprint.turn.T,
    )


def _posed_model(
    design: Design, blueprint: Blueprint, carved: Mesh, pose: Pose
) -> tuple[Model, Ints]:
    """The die as its file holds it, and the order that this puts the triangles in."""
    engraving, posed = blueprint.engraving, pose.of_mesh(carved)
    values = [value_name(value) for value in blueprint.values] if engraving.marks else []
    order, note = with_values_note(posed, pose.of_normals(engraving.body.solid.downs), values)
    if design.odds:
        note += LOADED
    elif design.is_skewed:
        note += SKEWED
    inks, rests = _inks(design, blueprint), dict[str, list[int]]()
    for mark in (each.mark for each in engraving.marks if design.inlay):
        if any(part.takes_inlay for part in mark.cut.parts):
            rests.setdefault(inks[mark.spot.rest] or _INLAY_COLOUR, []).append(mark.spot.rest)
    model = Model(
        name=design.printed_name,
        body=Mesh(posed.vertices, posed.triangles[order]),
        inlays={colour: pose.of_mesh(engraving.inlay(own)) for colour, own in rests.items()},
        colour=design.colour or DEFAULT_COLOUR,
        note=note,
        credit=CREDIT if shows_icons(design) else "",
        settings=print_settings(
            design, float(posed.vertices[:, 2].max()), has_void=bool(engraving.void)
        ),
    )
    return model, order


def _inks(design: Design, blueprint: Blueprint) -> list[str | None]:
    return [design.face_for(key).colour for key in face_keys(blueprint.values)]


def print_settings(design: Design, height: float, *, has_void: bool) -> PrintSettings:
    """The layers are thinned or thickened a little, if that makes a whole number of them fit."""
    layer = design.layer or USUAL_LAYER
    above_first = height - (design.first_layer or layer)
    if not design.is_on_point:
        layer = round(above_first / max(round(above_first / layer), 1), 6)
    walls = _ALL_WALLS if design.solid.is_tetrahedron else PrintSettings().walls
    no_supports = bool(has_void or design.odds or design.has_foot)
    return PrintSettings(walls=walls, layer=layer, no_supports=no_supports)


def _promise(design: Design, blueprint: Blueprint, downs: Floats) -> Promise:
    void = blueprint.engraving.void
    return Promise(
        downs,
        aim=np.array(design.aim) / UM_PER_MM if design.balance else None,
        densities=(design.density, design.inlay_density),
        finished=blueprint.engraving.body.finish != Finish(),
        voids=1 if void and not void.drains else 0,
        wall=void.wall / max(design.printer_scale) if void else 0.0,
        printer_scale=design.printer_scale,
        foot=design.has_foot,
        supported=design.is_self_supporting,
    )


def _on_fins(model: Model, design: Design, blueprint: Blueprint, pose: Pose) -> Model:
    fins = Fins(design.fin_contact, design.fin_base, design.fin_lift, design.raft)
    whole = (model.body.solid() + _supports(model.body, blueprint, pose, fins)).simplify(1e-4)
    return replace(model, body=Mesh.of(whole), note=ON_FINS).shifted(Z * (fins.lift + fins.raft))


def _supports(die: Mesh, blueprint: Blueprint, pose: Pose, fins: Fins) -> Manifold:
    sharp = blueprint.engraving.body.sharp
    ridges = ridges_from(sharp, lowest_point(sharp), pose.of_points(sharp.vertices))
    keep_clear = [pose.of_points(_space_round(each)) for each in blueprint.engraving.marks]
    if void := blueprint.engraving.void:
        mouths = [drain - blueprint.engraving.body.blank for drain in void.drains]
        keep_clear += [pose.of_points(Mesh.of(mouth).vertices) for mouth in mouths]
    return supports(die, ridges, keep_clear, fins)


def _space_round(engraved: Engraved) -> Floats:
    """Points whose hull holds a mark, and a little air above it."""
    outline = engraved.mark.cut.widest
    return np.vstack([engraved.in_space(outline, z) for z in (-engraved.depth, 0.3)])


def places_of(blueprint: Blueprint) -> Sequence[Place]:
    keys, places = face_keys(blueprint.values), []
    marks = {e.mark.spot: e for e in blueprint.engraving.marks if e.mark.motif.group != PANEL}
    for spot in blueprint.spots:
        middle = spot.in_space(spot.region.corners.mean(axis=0))
        place = Place(blueprint.values[spot.rest], keys[spot.rest], spot.face, middle, spot.axes)
        if each := marks.get(spot):
            middle, drawing = each.in_space(np.zeros(2)), each.mark.cut.drawing(each.depth)
            place = place._replace(middle=middle, drawing=drawing, depth=each.depth)
        places.append(place)
    return places


def _lying(blueprint: Blueprint) -> Floats:
    points = Mesh.of(blueprint.engraving.body.hull).vertices @ blueprint.lying.T
    points[:, 2] -= points[:, 2].min()
    return points
