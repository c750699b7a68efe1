"""The jobs of the Gallery and Make tabs."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import dicewright
from dicewright.commands.build.batch import write_set
from dicewright.commands.build.blueprint import at_one_size, draw_up, with_shelves
from dicewright.commands.build.die_report import DieReport
from dicewright.commands.build.finished import MouldReport
from dicewright.commands.build.making import make
from dicewright.commands.build.summary import Build, braille_key, how_often, remark_lines
from dicewright.commands.odds.odds import data_url, wins_table
from dicewright.core.messages import DiceError
from dicewright.core.results import Progress
from dicewright.core.writing import file_stem
from dicewright.design import files
from dicewright.design.dice_set import DiceSet, Extras
from dicewright.design.resolve import entries_of, from_named_set, named_sets
from dicewright.design.tournament import diagram_of, tournament_of
from dicewright.engraving.outlines.fonts import outline_families
from dicewright.engraving.outlines.icons import symbol
from dicewright.export.render import png_url
from dicewright.export.threemf import zipped

from . import scene
from .drafts import Draft
from .editing import Edit, edited
from .replies import Reply, as_json, for_the_page

_MAX_ICONS = 48
_MAX_IN_A_TABLE = 8  # dice
_MAX_IN_A_PICTURE = 7
_MAX_EXHIBITS = 16


def edit(draft: Draft, change: Edit | None, every_die: bool) -> Reply:
    table, chosen, form = edited(
        draft.table, draft.chosen, change, every_die=every_die, uploads=draft.uploads
    )
    return as_json({"design": table, "chosen": chosen, "form": form._asdict()})


def sketch(draft: Draft) -> Reply:
    """Give a first sight of the chosen die, before it is cut. One on fins has none."""
    design = draft.design()
    if design.fins:
        return as_json(None)
    blueprint = with_shelves(draw_up(design), design)
    about = {"name": design.title, "shape": design.solid.name, "size_mm": blueprint.size}
    return as_json(
        {"report": about, "scene": scene.sketch_scene(design, blueprint, draft.as_named)}
    )


def view(draft: Draft) -> Reply:
    """Build the chosen die, and give it with its set's odds."""
    dice_set = draft.dice_set()
    die = make(draft.copies(dice_set)[0])
    seen = {
        "heading": dice_set.heading,
        "report": die.report.to_dict(),
        "remarks": _remarks([die.report], []),
        "scene": scene.die_scene(die, draft.as_named),
    }
    return as_json(seen | _odds(dice_set))


def extras(draft: Draft, progress: Progress) -> Reply:
    """Build the whole set. Give what `build` says of it, and draw any box, card or mould."""
    dice_set = draft.dice_set()
    members, result = _built(dice_set, progress)
    own, start = {die.file for die in result.dice}, f"{file_stem(dice_set.name)}-"
    others = [name for name in members if name not in own and PurePath(name).suffix in scene.DRAWN]
    if not dice_set.extras.plate:
        others = [name for name in others if name not in result.projects]
    exhibits = []
    for file in sorted(others, key=lambda name: "-lid-" in name)[:_MAX_EXHIBITS]:
        name = PurePath(file).stem.removeprefix(start)
        drawn = scene.exhibit(file, members[file], is_lid="lid" in name.split("-"))
        exhibits.append({"name": name, "file": file} | drawn)
    prints = [(p.project, how_often(p.times), f"{p.grams:.0f}") for p in result.prints]
    return as_json(
        {
            "remarks": _remarks(result.dice, result.moulds),
            "next": result.next_step(),
            "prints": [*prints, ("in all", "", f"{result.grams:,.0f}")] if result.sets > 1 else [],
            "exhibits": exhibits,
        }
    )


def download(draft: Draft, kind: str, name: str, progress: Progress) -> Reply:
    """Give the files of one button, zipped if there are several. `name` is that of one "file"."""
    dice_set = draft.dice_set(**({"file_format": kind} if kind in ("stl", "3mf") else {}))
    stem = file_stem(dice_set.name) + "-gift" * dice_set.extras.gift
    match kind:
        case "design":
            found = {f"{file_stem(dice_set.name)}.toml": files.dump(dice_set, None)}
        case "key" if (design := draft.design()).has_braille:
            found = {f"{file_stem(design.title)}-key.txt": braille_key(make(design))}
        case "stl" | "3mf":
            found = _die_files(draft, dice_set, kind, progress)
        case "project":
            found, result = _built(dice_set, progress)
            wanted = [*result.projects, *(n for n in found if n.endswith((".pdf", "-key.txt")))]
            if result.projects and not result.moulds:  # resin masters have no project
                found, stem = {name: found[name] for name in wanted}, f"{stem}-project"
        case "set":
            return Reply(zipped(_built(dice_set, progress)[0]), file_name=f"{stem}.zip")
        case "file" if name in (found := _built(dice_set, progress)[0]):
            found = {name: found[name]}
        case _:
            raise DiceError("This design has no such file.")
    name, data = found.popitem() if len(found) == 1 else (f"{stem}.zip", zipped(found))
    return Reply(data, file_name=name)


def picture(draft: Draft) -> Reply:
    """Draw the first dice of the set, for the Gallery. A load is slow to find, and is not seen."""
    dice = at_one_size(draft.dice_set().dice[:_MAX_IN_A_PICTURE])
    unloaded = [design.model_copy(update={"odds": None}) for design in dice]
    return as_json(png_url(scene.thumbnail(unloaded)))


def opened(name: str, data: bytes) -> Reply:
    """Give a design file's table, with a [[dice]] entry even where the file is of one die."""
    table = {"name": re.sub(r"(?i)\.toml$", "", name)} | files.parse(data)
    files.decoded(table.get("files", {}))  # the page keeps these, so they must be sound
    if "set" in table:
        table = from_named_set(table, entries_of(table) if "dice" in table else [], named_sets())
    table["dice"] = entries_of(table) if "dice" in table else [{"name": table["name"]}]
    # TOML has dates and infinities, and JSON has not. As text they are refused like any mistake.
    return as_json(json.loads(json.dumps(table, default=str), parse_constant=str))


def icons(word: str) -> Reply:
    """List the first icons that a word finds, each with its outline in a unit square."""
    labels = [f":{icon.name}:" for icon in dicewright.icons(word).icons[:_MAX_ICONS]]
    return as_json([{"label": label, "path": scene.svg_path(symbol(label))} for label in labels])


def fonts() -> Reply:
    return as_json(outline_families())


def _built(dice_set: DiceSet, progress: Progress) -> tuple[dict[str, bytes], Build]:
    members: dict[str, bytes] = {}

    def write(name: str, data: bytes) -> str:
        members[name] = data
        return name

    outcome = write_set(dice_set, write, workers=1, progress=progress)
    if outcome.failures:
        raise DiceError(" ".join(outcome.failures))
    return members, outcome


def _die_files(draft: Draft, dice_set: DiceSet, kind: str, progress: Progress) -> dict[str, bytes]:
    """Give the chosen die's file or, where it has copies, the beds that hold them all."""
    dice = (*draft.copies(dice_set),) * dice_set.sets
    if len(dice) == 1:
        return {f"{file_stem(dice[0].printed_name)}.{kind}": make(dice[0]).data}
    on_beds = Extras(plate=True, bed=dice_set.extras.bed)
    members, _ = _built(DiceSet(dice[0].title, dice, on_beds), progress)
    plates = re.compile(rf"{re.escape(file_stem(dice[0].title))}-plate.*\.{kind}")
    return {name: data for name, data in members.items() if plates.fullmatch(name)}


def _remarks(dice: Sequence[DieReport], moulds: Sequence[MouldReport]) -> list[str]:
    """Give the lines that `build` prints of each die and mould, naming the page's controls."""
    reworded = [replace(die, warnings=tuple(map(for_the_page, die.warnings))) for die in dice]
    return remark_lines(reworded, moulds)


def _odds(dice_set: DiceSet) -> dict[str, Any]:
    try:
        games = tournament_of(dice_set)
    except DiceError:  # one die, or faces that are not numbers
        return {}
    found: dict[str, Any] = {}
    if len(games.dice) <= _MAX_IN_A_TABLE:
        found["odds"] = wins_table(games)._asdict()
    if games.cycles:
        diagram = diagram_of(games, dice_set)
        found["diagram"] = {"picture": data_url(diagram), "words": diagram.description}
    return found
