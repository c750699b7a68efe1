"""The `calipers` command."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import IO, Annotated, Any

import numpy as np

from dicewright.commands.build.blueprint import at_one_size
from dicewright.commands.verdicts import VerdictOptions, Verdicts
from dicewright.core.messages import DiceError, listed, mention
from dicewright.core.options import Number, ending_in, option
from dicewright.core.results import FilePath, optional
from dicewright.core.tables import name_of
from dicewright.core.writing import Output, signed
from dicewright.design import files
from dicewright.design.dice_set import DiceSet
from dicewright.design.die import Design
from dicewright.design.resolve import from_table, resolve

from .measured import MeasuredDie, design_for, judge_survey
from .printer import corrected_design
from .readings import MAX_MM, MIN_MM, Reading, Survey, faces_in, listed_readings, tabled_readings

_ours = partial(option, None, group="For one of Dicewright's dice")


class CalipersOptions(VerdictOptions):
    across: Any = option(  # text, or a mapping from "1-6" or (1, 6) to one length or many
        None, "the distance across each pair of faces, in place of a file",
        metavar="1-6=15.92,...", repeats=True,
    )  # fmt: skip
    inches: bool = option(False, "the readings are in inches")
    resolution: Number | None = option(
        None, "the calipers' least step, in the readings' units; by default their last digit",
        metavar="STEP", ge=0.00001, le=1,
    )  # fmt: skip
    die: Any = _ours("the dN, shape or design file that it was built from", metavar="TARGET")
    size: Number | None = _ours(
        "the size that it was built at, if not the design's", metavar="MM", ge=MIN_MM, le=MAX_MM
    )
    save_design: Annotated[Path, ending_in(".toml")] | None = _ours(
        "write the design again, with each pair of faces moved by its error", metavar="FILE"
    )


CONTROLS = CalipersOptions.controls()


class Calipers(Verdicts[MeasuredDie]):
    TITLE = "Measured dice"
    METHOD = (
        "The die is modelled as a fair solid with sharp edges, filled evenly, whose faces are "
        "moved to the measured distances. One with no opposite faces is also strained. Its odds "
        "are the best estimate that an audit would give that solid. Bias is a face's odds over "
        "its fair share, less one.",
        "Each interval covers the doubt in that estimate, and every reading being out by half the "
        "resolution and by its scatter. With no design, it also covers every order in which the "
        "pairs could lie round the die.",
        "The odds are predicted from the readings. They are not counted from rolls.",
    )

    saved_design: str | None = optional()

    def next_step(self) -> list[str]:
        if not self.saved_design:
            return []
        return [
            f"Wrote {self.saved_design}. Build it, and print it with the same printer and "
            "settings, turned the same way on the bed. No real printer has tried this."
        ]


def calipers(
    source: FilePath | IO[Any] | Mapping[Any, Any] | None = None, **given: Any
) -> Calipers:
    """Say how fair a real die is, and how to mend it, from the distances across its faces.

    Give a table with the columns face, opposite and mm, or else `across`. `die` is the design that
    it was built from, at `size` if not the design's own. `resolution` is in the readings' units,
    `html` is a page to write, and `save_design` a design file whose next print should be even.
    Readings that are unclear raise a `DiceError` that asks.
    """
    options = CalipersOptions.checked(given)
    page, across = options.page([source, options.die]), options.across
    dice_set, path = _built_from(options), options.save_design
    inputs = [source, *(dice_set.sources if dice_set else ())]
    saved = Output(path, inputs, force=options.force) if path else None
    if (source is None) == (across is None):
        example = mention("across", "1-6=15.92,2-5=16.04,3-4=16.21")
        raise DiceError(f"Give either a table of readings, or {example}.", "across")
    left_out: list[str] = []
    if source is None or isinstance(source, Mapping):
        origin, dice = "", {"": _given(across if source is None else source)}
    elif isinstance(source, str | PathLike) or hasattr(source, "read"):
        origin = name_of(source)
        try:
            dice, left_out = tabled_readings(source)
        except DiceError as error:
            raise error.within(origin) from None
    else:
        raise DiceError(f"Give a path or a mapping of readings, not a {type(source).__name__}.")

    judged, corrected = [], dict[str, Design]()
    for name, readings in dice.items():
        place = ": ".join(filter(None, [origin, name]))
        try:
            survey = Survey.of(readings, options.inches, options.resolution)
            design = design_for(survey, name, dice_set.dice) if dice_set else None
            title = name or Path(origin).name or (design.title if design else "die")
            judged.append(judge_survey(title, survey, design))
            if saved and design:
                if design.title in corrected:
                    raise DiceError(
                        f"The {design.title} was measured twice. Which print is it for?"
                    )
                corrected[design.title] = corrected_design(judged[-1]._layout, design)
        except DiceError as error:
            raise error.within(place) from None
    if left_out:
        note = f"The table was read without {listed([*dict.fromkeys(left_out)], 12)}."
        judged[-1] = replace(judged[-1], notes=(*judged[-1].notes, note))
    result = Calipers(dice=tuple(judged)).written_to(page)
    if not (saved and dice_set):
        return result
    dice_set = replace(dice_set, dice=tuple(corrected.get(d.title, d) for d in dice_set.dice))
    replaced = saved.write(signed(files.dump(dice_set, files.relative_to(saved.path.parent))))
    return replace(result, saved_design=str(path), replaced=result.replaced + replaced)


def _built_from(options: CalipersOptions) -> DiceSet | None:
    die, size = options.die, {} if options.size is None else {"size": options.size}
    if die is None:
        for name in options.model_fields_set & {"size", "save_design"}:
            raise DiceError(f"{mention(name)} needs {mention('die')}.", name)
        return None
    if isinstance(die, Design):
        return from_table({"dice": [dict(die)]}, size)
    dice_set = resolve(fspath(die), size)
    return replace(dice_set, dice=at_one_size(dice_set.dice))


def _given(across: object) -> list[Reading]:
    if isinstance(across, Mapping):
        readings = [each for pair, given in across.items() for each in _of_pair(pair, given)]
    elif isinstance(across, str | list):
        readings = listed_readings(
            across if isinstance(across, str) else ";".join(map(str, across))
        )
    else:
        raise DiceError(f"{mention('across')} should be text or a mapping.", "across")
    if not readings:
        raise DiceError(f"{mention('across')} holds no readings.", "across")
    return readings


def _of_pair(pair: object, lengths: Any) -> list[Reading]:
    names = [str(face) for face in pair] if isinstance(pair, tuple) else [str(pair)]
    if len(names) not in (1, 2):
        raise DiceError(f"{pair} should be a pair of faces, such as (1, 6).", "across")
    faces = faces_in(*names)
    return [Reading.of("-".join(faces), faces, str(length)) for length in np.ravel(lengths)]
