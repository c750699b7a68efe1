"""The boxes for a set, with the names in their pockets and the words on their lids."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from dicewright.core.messages import DiceError, listed
from dicewright.design.dice_set import DiceSet
from dicewright.design.die import Design
from dicewright.design.tournament import capitalised
from dicewright.engraving.cuts.domes import braille_domes
from dicewright.engraving.marks.braille import dot_centres
from dicewright.engraving.marks.braille_code import transcribe
from dicewright.engraving.outlines import paths
from dicewright.engraving.outlines.bidi import starts_right_to_left
from dicewright.engraving.outlines.icons import CREDIT, needs_credit
from dicewright.engraving.outlines.text_lines import set_line
from dicewright.export.boxes import Box, PocketName, screw_box, tray
from dicewright.export.formats import PrintSettings

from .finished import Accessory, AccessoryPart, FinishedDie, printable

_NAME_EM, _TITLE_EM, _DEDICATION_EM = 5.0, 10.0, 7.0  # mm; capitals are 0.7 of this
_MIN_EM = 3.0
_LEADING = 1.2  # ems from one baseline to the next
_MAX_WRAPS = 3  # line breaks added to those that were typed
_TOLERANCE = 0.004  # ems that an outline may stray, which is finer than a nozzle can follow
_SPACING = 0.03  # ems between letters, so that their grooves stay apart
_LETTER_WIDTH = 0.62  # ems, of a rather wide one
_BRAILLE_RISE = 8.5  # mm from the printed name
_MAX_BLAMED = 10  # lines in one error

_FINE = PrintSettings(infill=10, walls=2, scattered_seam=False, no_supports=True)
_QUICK = _FINE._replace(layer=0.28)  # for upright walls, with no thread or Braille to shape


class _Line(NamedTuple):
    """Words for one line. Those wrapped from one paragraph all run its way."""

    text: str
    right_to_left: bool | None = None


def tray_for(
    dice_set: DiceSet, dice: Sequence[FinishedDie], card: tuple[float, float] | None
) -> tuple[Accessory, tuple[int, int]]:
    """The tray with its lids, and the panels that a card of this size folds into to fit in it."""
    wanted, names = dice_set.extras, [_pocket_name(die.design) for die in dice]
    box = tray([die.lying for die in dice], names, wanted.clearance, wanted.bed, card)
    settings = _FINE if any(name.braille for name in names) else _QUICK
    return _with_lids(box, settings, dice_set.heading, dice_set, dice[0]), box.card_panels


def screw_box_for(dice_set: DiceSet, die: FinishedDie) -> Accessory:
    box = screw_box(die.lying, dice_set.extras.clearance)
    return _with_lids(box, _FINE, capitalised(die.design.title), dice_set, die)


def _with_lids(
    box: Box, settings: PrintSettings, title: str, dice_set: DiceSet, die: FinishedDie
) -> Accessory:
    parts = [AccessoryPart(printable("box", box.base, settings), engraved=True)]
    for name, dedication, words in _lids(title, dice_set, *box.lid_room):
        lid = printable(f"lid {name}".strip(), box.lid_with(words), settings)
        lid = replace(lid, credit=CREDIT * needs_credit(title + dedication))
        parts.append(AccessoryPart(lid, engraved=True, face_down=True))
    return Accessory(die=die, parts=parts, is_box=True)


def _lids(
    title: str, dice_set: DiceSet, width: float, height: float
) -> list[tuple[str, str, paths.Outline]]:
    """Each lid's recipient, dedication and outline. An error says whose cannot be made."""
    lids, blamed = [], dict[str, list[str]]()
    for name, dedication in zip(dice_set.recipients or [""], dice_set.dedications, strict=True):
        try:
            lids.append((name, dedication, _lid_words(title, dedication, width, height)))
        except DiceError as error:
            if not name:
                raise
            blamed.setdefault(error.template, []).append(f'"{name}"')
    if blamed:
        lines = [f"For {listed(names)}: {problem}" for problem, names in blamed.items()]
        raise DiceError("\n".join(lines[:_MAX_BLAMED]), "recipients")
    return lids


def _pocket_name(design: Design) -> PocketName:
    """In print, and for a Braille die also in raised cells."""
    line = _set(_Line(capitalised(design.title)))
    letters = paths.tidied(paths.moved(line, _NAME_EM, (0, -0.3 * _NAME_EM)))
    if not design.has_braille:
        return PocketName(letters)
    spelled = design.title.replace("%", "\N{BRAILLE PATTERN DOTS-46}\N{BRAILLE PATTERN DOTS-356}")
    try:
        dots = dot_centres(transcribe([spelled], "number-sign")[spelled])
    except DiceError:
        raise DiceError(
            f'The box names its pockets in Braille, which "{design.title}" has none of here.',
            "name",
        ) from None
    domes = braille_domes(dots + np.array([0, _BRAILLE_RISE])) if len(dots) else None
    return PocketName(letters, domes)


def _lid_words(title: str, dedication: str, width: float, height: float) -> paths.Outline:
    """The title over the dedication. A title with no room is left to the card."""
    if not dedication.strip():
        shape = _block(title, width, 0.8 * height, _TITLE_EM)
    else:
        shape = _dedication(dedication, width, height)
        left = min(0.92 * height - float(paths.extent(shape)[1]), 0.45 * height)
        if not (above := _block(title, width, left, _TITLE_EM)).is_empty:
            rise = shape.bounds[3] - above.bounds[1] + min(4, 0.08 * height)
            shape |= paths.moved(above, shift=(0, rise))
    return shape if shape.is_empty else paths.tidied(paths.moved(shape, shift=-paths.middle(shape)))


def _dedication(text: str, width: float, height: float) -> paths.Outline:
    """In under half of the lid's height, or in more where it could not otherwise be read."""
    for share in (0.35, 0.6, 0.9):
        block = _block(text, width, share * height, _DEDICATION_EM)
        if not block.is_empty:
            return block
    lines = min(int(0.9 * height / (_LEADING * _MIN_EM)), _MAX_WRAPS + 1)
    raise DiceError(
        f"The words are too long to be read on this lid, which holds {lines} lines of about "
        f"{int(width / (_LETTER_WIDTH * _MIN_EM))} letters; shorten them.",
        "dedication",
    )


def _block(text: str, width: float, height: float, largest: float) -> paths.Outline:
    """The text wrapped so as to be largest, or nothing if that is too small. Typed breaks stay."""
    paragraphs = text.strip().split("\n")
    counts, choices = [1] * len(paragraphs), []
    for wraps in range(_MAX_WRAPS + 1):
        wrapped = list(map(_wrapped, paragraphs, counts))
        widths = [max(map(_width, lines)) for lines in wrapped]
        lines = [line for paragraph in wrapped for line in paragraph]
        em = min(largest, width / max(*widths, 1), height / (_LEADING * len(lines)))
        if em >= _MIN_EM:
            choices.append((em / 1.1**wraps, em, lines))  # a break must earn its place
        counts[widths.index(max(widths))] += 1
    if not choices:
        return shapely.Polygon()
    _, em, lines = max(choices)
    return shapely.union_all(
        [paths.moved(_set(line), em, (0, -_LEADING * em * i)) for i, line in enumerate(lines)]
    )


def _wrapped(paragraph: str, count: int) -> list[_Line]:
    """On at most so many lines, of about equal length."""
    words, right_to_left = paragraph.split(), starts_right_to_left(paragraph)
    total, done = sum(len(word) + 1 for word in words), 0
    lines: dict[int, list[str]] = {}
    for word in words:
        lines.setdefault(int((done + (len(word) + 1) / 2) * count / total), []).append(word)
        done += len(word) + 1
    return [_Line(" ".join(line), right_to_left) for line in lines.values()] or [_Line("")]


@lru_cache(maxsize=256)
def _set(line: _Line) -> paths.Outline:
    shape = set_line(line.text, 0.002, spacing=_SPACING, right_to_left=line.right_to_left).outline
    shape = shape.simplify(_TOLERANCE)
    return shape if shape.is_empty else paths.moved(shape, shift=(-paths.middle(shape)[0], 0))


@lru_cache(maxsize=256)
def _width(line: _Line) -> float:
    """The line's width in ems, from a coarse and quick setting of it."""
    return set_line(line.text, 0.01, spacing=_SPACING, right_to_left=line.right_to_left).width
