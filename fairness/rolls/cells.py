"""What the cells of a table of rolls can mean."""

import re
from collections.abc import Sequence
from itertools import pairwise
from unicodedata import normalize

# Headings, by what stands under them.
FACE = r"faces?|sides?|values?|outcomes?|labels?|numbers?|pips|results?|scores?"
COUNT = r"counts?|freq\w*|times|tally|observed|occurrences?|hits|total|n"
ROLL = r"rolls?|rolled|throws?|tosse?s?|dice|die|d\d+|d%"
DIE = r"dice|die|name"
TOTAL = r"(grand )?totals?|sum|all"
ASIDE = (
    r"#|no\.?|nr\.?|id|index|trial|(roll|throw) ?(#|no\.?|number|id)|date|time|timestamp"
    r"|notes?|comments?|remarks?|player|expected.*|percent.*|%|share|probability"
)

_WHOLE = re.compile(r"[+-]?\d{1,15}(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"\d{1,3}(?:[,.' \u202f\u2019]\d{3}){1,4}")


def says(cell: str, *kinds: str) -> bool:
    """Whether the cell is a heading of one of these kinds."""
    return bool(re.fullmatch("|".join(kinds), cell.strip(" :").replace("_", " "), re.IGNORECASE))


def is_whole(cell: str) -> bool:
    """Such as 7, 7.0 or 3,407."""
    return bool(_WHOLE.fullmatch(cell) or _GROUPED.fullmatch(cell))


def whole(cell: str) -> int:
    """The number in such a cell. An empty one holds 0."""
    if _GROUPED.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    return int(re.split("[.,]", cell)[0] or 0)


def face_label(cell: str) -> str:
    """One spelling for a face. Leading zeros stay, since 00 is a face of a percentile die."""
    cell = normalize("NFKC", cell)
    return re.split("[.,]", cell)[0] if _WHOLE.fullmatch(cell) else cell.casefold()


def runs_up(cells: Sequence[str]) -> bool:
    """In ones or in tens, as a die's faces do. One cell may be something else, such as Total."""
    numbers = [int(face_label(cell)) for cell in cells if _WHOLE.fullmatch(cell)]
    steps = {b - a for a, b in pairwise(numbers)}
    return len(numbers) >= len(cells) - 1 > 1 and steps in ({1}, {10})


def numbers_the_rows(cells: Sequence[str]) -> bool:
    """From 0 or 1, with no gap."""
    if len(cells) < 3 or face_label(cells[0]) not in ("0", "1"):
        return False
    return all(face_label(cell) == str(i) for i, cell in enumerate(cells, whole(cells[0])))
