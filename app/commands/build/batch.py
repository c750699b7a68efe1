"""From a set to all its files. Each kind of extra is imported only when it is asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dicewright.core.jobs import in_order
from dicewright.core.labels import value_name
from dicewright.core.messages import DiceError, VerificationError, mention
from dicewright.core.results import Progress, part_of, unwatched
from dicewright.core.writing import file_stem
from dicewright.design.dice_set import DiceSet, Extras, numbered
from dicewright.design.die import Design
from dicewright.export.formats import Model
from dicewright.export.posing import on_beds

from .blueprint import at_one_size
from .finished import Accessory, FinishedDie, encoded, require_held
from .making import make
from .projects import Project, projects
from .summary import Build, braille_key

if TYPE_CHECKING:
    from .preview import Tiles

Write = Callable[[str, bytes], str]
"""It takes a file's name and bytes, and says where it put them."""

Maker = Callable[[Design], FinishedDie]
Files = Sequence[tuple[str, bytes]]
"""The end of each file's name, and its bytes."""


class _Parcel(NamedTuple):
    die: FinishedDie
    files: Files
    box: Sequence[Model]  # its base, and then its lids
    tiles: "Tiles | None"  # its pictures for the preview


class _Shared(NamedTuple):
    files: Files = ()
    projects: Sequence[Project] = ()
    accessories: Sequence[Accessory] = ()


def write_set(
    dice_set: DiceSet,
    write: Write,
    *,
    maker: Maker = make,
    workers: int | None = None,
    progress: Progress = unwatched,
    is_kept: Callable[[str], bool] = lambda name: False,
) -> Build:
    """Make each die and each extra, and hand every file to `write` under a name of its own.

    A name that `is_kept` belongs to the user, and is passed over.
    """
    designs = at_one_size(dice_set.dice)
    paths: dict[str, str] = {}  # of each file, by its name in lower case

    def add(design: Design | None, ending: str, data: bytes) -> str:
        stem, suffix = (_stem(dice_set, design) + ending).rsplit(".", 1)
        names = (f"{name}.{suffix}" for name in numbered(stem))
        name = next(n for n in names if n.casefold() not in paths and not is_kept(n))
        return paths.setdefault(name.casefold(), write(name, data))

    if maker is make and any(design.odds for design in designs):
        told = (part_of(progress, i, len(designs), d.title) for i, d in enumerate(designs))
        maker, workers = lambda design: make(design, next(told)), 1  # the simulator uses every core
    parcel_of = partial(_parcel, maker, dice_set)
    made = in_order(parcel_of, list(designs), workers, effort=lambda design: design.solid.rests)
    parcels, reports, failures = [], [], []
    for i, (design, parcel) in enumerate(zip(designs, made, strict=True)):
        progress((i + 1) / len(designs), design.title)
        if isinstance(parcel, str):
            failures.append(parcel)
            continue
        own = {ending: add(design, ending, data) for ending, data in parcel.files}
        file = own[f".{design.written_as}"]
        reports.append(replace(parcel.die.report, file=file, gcode=own.get(".gcode")))
        parcels.append(parcel._replace(files=(), die=replace(parcel.die, data=b"")))

    shared: list[_Shared] = []
    try:
        shared += [] if failures else in_order(call, _set_jobs(dice_set, parcels), workers)
    except VerificationError as error:
        failures.append(f"The project, box or mould was not written: {error}.")
    accessories = [accessory for each in shared for accessory in each.accessories]
    if tiles := [parcel.tiles for parcel in parcels if parcel.tiles]:
        from .preview import preview_png

        add(None, "-preview.png", preview_png(tiles, accessories, dice_set.name))
    prints = []
    for each in shared:
        for ending, data in each.files:
            add(None, ending, data)
        for files, report in each.projects:
            path, *twins = [add(None, ending, data) for ending, data in files]
            prints.append(replace(report, project=path, for_prusaslicer=next(iter(twins), None)))
    return Build(
        dice=tuple(reports),
        files=tuple(paths.values()),
        projects=tuple(path for p in prints for path in (p.project, p.for_prusaslicer) if path),
        sets=dice_set.sets,
        recipients=dice_set.recipients,
        prints=tuple(prints),
        grams=round(sum(each.times * each.grams for each in prints), 1),
        moulds=tuple(accessory.mould for accessory in accessories if accessory.mould),
        failures=tuple(failures),
        _dice_set=replace(dice_set, dice=designs),
    )


def _stem(dice_set: DiceSet, design: Design | None) -> str:
    """The start of the name of one die's file or, with None, of the whole set's."""
    if len(dice_set.dice) == 1 and (design or dice_set.dice[0].odds):
        return file_stem(dice_set.dice[0].printed_name)
    return "-".join(map(file_stem, [dice_set.name, *([design.printed_name] if design else [])]))


def _parcel(maker: Maker, dice_set: DiceSet, design: Design) -> _Parcel | str:
    """One die with its own files, or else why the verifier stopped it."""
    wanted, count = dice_set.extras, len(dice_set.dice)
    try:
        die = maker(design)
        own = list(_own_accessories(die, dice_set))
        files = [*_own_files(die, wanted), *(file for each in own for file in each.files())]
    except VerificationError as error:
        return f"{design.title} was not written: {error}."
    except DiceError as error:
        raise error.within(design.title if count > 1 else None, die=design.title) from None
    tiles = None
    if wanted.preview:
        from .preview import tiles_of

        tiles = tiles_of(die, own, count)
    warnings = [*die.report.warnings, *(warning for each in own for warning in each.warnings)]
    if (np.ptp(die.model.bounds[:, :2], axis=0) > wanted.bed).any():
        warnings.append(
            f"It is larger than the bed; use a smaller {mention('size')}, or give the right "
            f"{mention('bed')}."
        )
    die = replace(die, report=replace(die.report, warnings=tuple(warnings)))
    box = [part.model for each in own if each.is_box for part in each.parts]
    return _Parcel(die, files, [replace(m, name=f"{design.title} {m.name}") for m in box], tiles)


def _own_files(die: FinishedDie, wanted: Extras) -> Iterator[tuple[str, bytes]]:
    yield f".{die.design.written_as}", die.data
    if die.gcode:
        yield ".gcode", die.gcode
    if die.design.has_braille:
        yield "-key.txt", braille_key(die)
    if wanted.net:
        from dicewright.export.net import net_svg

        labels = [(p.face, value_name(p.value), p.rings) for p in die.places if p.drawing]
        yield "-net.svg", net_svg(die.design.title, die.sharp, labels)


def _own_accessories(die: FinishedDie, dice_set: DiceSet) -> Iterator[Accessory]:
    if dice_set.extras.box == "screw":
        from .gift import screw_box_for

        yield screw_box_for(dice_set, die)
    if die.design.blanks:
        from .resin import blank_for

        yield blank_for(die, die.design.blanks)


def _set_jobs(dice_set: DiceSet, parcels: Sequence[_Parcel]) -> list[Callable[[], _Shared]]:
    """The work that needs all the dice. No job needs another, so each can have its own core."""
    wanted, dice = dice_set.extras, [parcel.die for parcel in parcels]
    jobs: list[Callable[[], _Shared]] = [partial(_plates, dice_set, dice)]
    if wanted.gift or wanted.box:
        jobs.append(partial(_boxes, dice_set, dice, [parcel.box for parcel in parcels]))
    if masters := [die for die in dice if die.design.mould]:
        jobs.append(partial(_moulds, masters, wanted))
    return jobs


def _plates(dice_set: DiceSet, dice: Sequence[FinishedDie]) -> _Shared:
    """The dice's projects, and any plate in another format. Resin masters need no project."""
    wanted, design, files = dice_set.extras, dice[0].design, []
    kind = design.written_as
    if kind == "stl" and any(die.design.inlay for die in dice):
        kind = "3mf"
    if wanted.plate and kind != "3mf":
        for placed in on_beds([die.model for die in dice], wanted.bed):
            require_held(data := encoded(placed, kind), kind, placed)
            files.append((f"-plate.{kind}", data))
    all_wanted = wanted.gift or (wanted.plate and kind == "3mf")
    models = [die.model for die in dice if all_wanted or not (die.design.fins or die.design.mould)]
    arranged = partial(projects, bed=wanted.bed, layout=design.for_slicer, thumbnail=wanted.preview)
    colours = list(dict.fromkeys(model.colour for model in models))
    if dice_set.sets == 1:
        if wanted.gift:
            models = [replace(m, filament=1 + colours.index(m.colour)) for m in models]
        return _Shared(files, list(arranged(models)))
    beds: list[Project] = []
    for colour in colours:  # a change of filament in every layer would take longer than the dice
        alike = [model for model in models if model.colour == colour]
        name = f"-{file_stem(alike[0].name)}" if len(colours) > 1 else ""
        beds += arranged(alike, name=name, sets=dice_set.sets)
    return _Shared(files, beds)


def _boxes(
    dice_set: DiceSet, dice: Sequence[FinishedDie], boxes: Sequence[Sequence[Model]]
) -> _Shared:
    """The tray, unless each die has a box of its own, their projects, and any card to go inside."""
    from .gift import tray_for

    wanted, card, trays, panels = dice_set.extras, None, [], (1, 1)
    if wanted.gift:
        from .card import card_files, card_for

        card = card_for(dice_set, dice)
    if wanted.box != "screw":
        tray, panels = tray_for(dice_set, dice, card and card.size)
        trays, boxes = [tray], [[part.model for part in tray.parts]]
    files = [file for tray in trays for file in tray.files()]
    files += card_files(card, dice_set, panels) if card else []

    arranged = partial(projects, bed=wanted.bed, thumbnail=wanted.preview)
    if len(dice_set.recipients) > 1:
        beds = [
            *arranged([base for base, *_ in boxes], name="-box", sets=dice_set.sets),
            *arranged([lid for _, *lids in boxes for lid in lids], name="-lid"),
        ]
    else:
        beds = [*arranged([part for box in boxes for part in box], name="-box", sets=dice_set.sets)]
    return _Shared(files, beds, trays)


def _moulds(masters: Sequence[FinishedDie], wanted: Extras) -> _Shared:
    from .resin import moulds_for

    made = list(moulds_for(masters, wanted.bed))
    return _Shared([file for mould in made for file in mould.files()], accessories=made)
