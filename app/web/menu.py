"""What the page is built from: the controls, and the gallery."""

from typing import Any

from dicewright.auditing.simulation import can_simulate
from dicewright.design.controls import controls
from dicewright.design.dice_set import Extras
from dicewright.design.files import Table
from dicewright.design.resolve import named_sets
from dicewright.fairness.simulator.surfaces import USUAL_ROLLS
from dicewright.polyhedra.catalogue import SHAPES

_USUAL_DICE = ("d4", "d6", "d8", "d10", "d12", "d20", "d30", "d60")
_AXIAL = ("bipyramid-8", "trapezohedron-7", "prism-5", "antiprism-5")
_OF_ONE_DIE = ("name", "shape", "reroll", "faces")


def gallery() -> dict[str, dict[str, Table]]:
    """By shelf and by name, the designs to start from. Each has a picture in static/gallery."""
    shapes = [name for name, shape in SHAPES.items() if not shape.n and shape.family != "platonic"]
    sets = named_sets()
    order = sorted(sets, key=lambda name: name not in ("rpg", "rpsls"))
    return {
        "Dice": {name: {"dice": [{"die": name}]} for name in _USUAL_DICE},
        "Sets": {name: {"name": name} | sets[name] for name in order},
        "Shapes": {name: {"dice": [{"die": name}]} for name in [*shapes, *_AXIAL]},
    }


def menu() -> dict[str, Any]:
    return {
        "controls": [
            control._asdict() | {"key": control.name.replace("_", "-"), "of": _owner(control.name)}
            for control in controls()
        ],
        "gallery": gallery(),
        "shapes": list(SHAPES),
        "simulations": [USUAL_ROLLS, 10 * USUAL_ROLLS] if can_simulate() else [],
    }


def _owner(name: str) -> str:
    return "set" if name in Extras.model_fields else "die" if name in _OF_ONE_DIE else "either"
