"""The files that go with the dice. Each kind is imported only when it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dicewright.design.dice_set import DiceSet, Extras
from dicewright.design.die import FileFormat
from dicewright.engraving.outlines.fonts import BUNDLED_BOLD
from dicewright.export.printing.plate import arrange_on_bed

from .braille_key import braille_key
from .die import Made
from .encoding import Item, verified_file

Files = Iterator[tuple[str, bytes]]
"""The end of each file's name, and its bytes."""


def die_files(made: Made, wanted: Extras) -> Files:
    if made.gcode:
        yield ".gcode", made.gcode
    if made.design.marks == "braille":
        yield "-key.txt", braille_key(made)
    if wanted.net:
        from dicewright.export.pictures.net import net_svg

        work = made.workings
        yield "-net.svg", net_svg(made.design.title, work.sharp, work.labels)
    if wanted.box == "screw":
        from .gift import box_files, make_screw_box

        yield from box_files(make_screw_box(made, wanted), made.design)


def set_files(dice_set: DiceSet, dice: Sequence[Made]) -> Files:
    wanted, first = dice_set.extras, dice[0].design
    if wanted.plate and not (wanted.gift and first.written_as == "3mf"):
        inlaid = any(made.design.inlay for made in dice) and first.written_as == "stl"
        kind: FileFormat = "3mf" if inlaid else first.written_as
        yield f"-plate.{kind}", _plate(dice, wanted, kind)
    if wanted.box == "tray" or (wanted.gift and wanted.box is None):
        from .gift import box_files, make_tray

        yield from box_files(make_tray(dice_set, dice), first)
    if wanted.gift:
        from .card import card_files

        yield "-plate.3mf", _plate(dice, wanted, "3mf")
        yield from card_files(dice_set, dice)


def preview_tile(made: Made, count: int) -> Any:
    from dicewright.export.pictures import render, sheet

    work, report = made.workings, made.report
    detail = f"{report['shape']}, {report['size_mm']:g} mm"
    mesh, marked = work.bare, work.marked
    views = (render.FROM_ABOVE, render.FROM_BELOW)
    colours = sheet.paint(work.item.model.colour, marked)
    pictures = [(mesh, colours, view) for view in views]
    if made.design.fins:
        supported = work.item.model.body
        plain = sheet.paint(work.item.model.colour, np.zeros(len(supported.triangles), bool))
        pictures[1] = (supported, plain, render.FROM_THE_SIDE)
    pixels = 520 if count == 1 else 340 if count <= 20 else 180
    across = 2 if count == 1 else 1
    return sheet.tile(pictures, (report["name"], detail), BUNDLED_BOLD, pixels, across)


def _plate(dice: Sequence[Made], wanted: Extras, kind: FileFormat) -> bytes:
    items = [made.workings.item for made in dice]
    shifts = arrange_on_bed([item.model.body for item in items], wanted.bed)
    placed, extruder = [], 1
    for (model, promise), shift in zip(items, shifts, strict=True):
        placed.append(Item(replace(model.shifted(shift), extruder=extruder), promise))
        extruder += len(model.parts) if wanted.gift else 0
    return verified_file(placed, kind, dice[0].design.for_slicer)[0]
