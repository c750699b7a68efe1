"""Making sense of a table of rolls: a log or counts, for one die or several."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Literal

from dicewright.fairness.reading.tables import Row
from dicewright.polyhedra.errors import DiceError

Layout = Literal["log", "counts"]

MOST_COLUMNS = 200
MOST_FACES = 1_000

_WHOLE = re.compile(r"[+-]?\d{1,15}(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"\d{1,3}(?:[,.' \u202f\u2019]\d{3}){1,4}")
_FACE = r"faces?|sides?|values?|outcomes?|labels?|numbers?|pips|results?|scores?"
_COUNT = r"counts?|freq\w*|times|tally|observed|occurrences?|hits|total|n"
_ROLL = r"rolls?|rolled|throws?|tosse?s?|dice|die|d\d+|d%"
_ASIDE = r"#|no\.?|nr\.?|id|index|trial|(roll|throw) ?(#|no\.?|number|id)|date|time|timestamp|notes?|comments?|player|expected.*|percent.*|%|share|probability"  # noqa: E501
_TOTAL = r"(grand )?totals?:?|sum:?|all"


@dataclass(frozen=True)
class Record:
    name: str
    counts: dict[str, int]  # faces in the order of the table
    sequence: Sequence[str] | None  # the rolls in order, from a log


def records(rows: list[Row], layout: Layout | None) -> list[Record]:
    header, body = _header_and_body(rows, layout)
    body = [row for row in body[:-1]] + [
        row for row in body[-1:] if not _is(_TOTAL, next(filter(None, row)))
    ]
    if not body:
        raise DiceError("It holds no rolls.")
    if len(body) == 1 and not header and layout != "counts":
        body = [(cell,) for cell in body[0]]
    width = max(map(len, body))
    if width > MOST_COLUMNS:
        return [_log("", list(chain.from_iterable(body)))]
    if len(header) >= 2 and all(map(_is_whole, header[1:])):  # the faces run across the top
        return _across(header, body)

    names = [*header, *[""] * width][:width]
    columns = [
        (name, cells)
        for name, cells in zip(names, zip_longest(*body, fillvalue=""), strict=True)
        if any(cells)
    ]
    kept = [(name, cells) for name, cells in columns if not _is(_ASIDE, name)]
    columns = kept or columns
    if (layout or _layout_of(columns)) == "counts":
        return _tallies(columns)
    if len(columns) > 1 and _is_running_number(columns[0][1]):
        columns = columns[1:]
    if (
        len(columns) == 2
        and _is("dice|die|name", columns[0][0])
        and _is(f"{_FACE}|{_ROLL}", columns[1][0])
    ):
        pairs = list(zip(columns[0][1], columns[1][1], strict=True))
        return [
            _log(die, [roll for own, roll in pairs if own == die])
            for die in dict.fromkeys(columns[0][1])
        ]
    if (
        len(columns) > 1
        and not header
        and (layout is None or len(body) <= len(columns))
        and len(columns) > 4
    ):
        return [_log("", list(chain.from_iterable(body)))]  # rolls typed in lines
    return [
        _log(name if len(columns) > 1 or not _is(f"{_FACE}|rolls?", name) else "", cells)
        for name, cells in columns
    ]


def _is(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text.strip(" :").replace("_", " "), re.IGNORECASE))


def _is_whole(text: str) -> bool:
    return bool(_WHOLE.fullmatch(text) or _GROUPED.fullmatch(text))


def _is_running_number(cells: Sequence[str]) -> bool:
    return (
        len(cells) > 2
        and cells[0] in "01"
        and all(c == str(i) for i, c in enumerate(cells, int(cells[0] or 2)))
    )


def _header_and_body(rows: list[Row], layout: Layout | None) -> tuple[Row, list[Row]]:
    """The body starts at the first row that looks like the rest. Titles lie above the header."""
    if not rows:
        raise DiceError("It holds no rolls.")
    tail = rows[len(rows) // 2 :][-200:]
    numeric = sum(
        _is_whole(next(filter(None, reversed(row)))) or any(map(_is_whole, row[1:])) for row in tail
    ) * 2 > len(tail)
    seen = Counter(cell.casefold() for row in rows[:2000] for cell in row)

    def is_data(row: Row) -> bool:
        filled = [cell for cell in row if cell]
        if not numeric:
            words = f"{_FACE}|{_ROLL}"
            return all(
                seen[cell.casefold()] > 1 and not _is(words, cell) for cell in filled
            ) or not _is_heading(row, tail)
        return (
            sum(map(_is_whole, filled)) >= min(usual, len(filled))
            and len(filled) - sum(map(_is_whole, filled)) <= spare
        )

    usual = max(1, min(sum(map(_is_whole, row)) for row in tail))
    spare = max(
        sum(bool(cell) and not _is_whole(cell) for cell in row) for row in tail[:-1] or tail
    )
    start = next((i for i, row in enumerate(rows) if is_data(row)), len(rows))
    body = rows[start:]
    if (
        body
        and len(body[0]) > 2
        and (_is(_FACE, body[0][0]) or _is("dice|die|name", body[0][0]) or not body[0][0])
        and _runs_up(body[0][1:])
    ):
        return body[0], body[1:]
    if len(body) == 2 and len(body[0]) > 2 and _runs_up(body[0]) and layout != "log":
        return ("", *body[0]), [("", *body[1])]
    header = rows[start - 1] if start else ()
    width = max(map(len, body[:200]), default=0)
    if (
        sum(map(bool, header)) < width - 1
        or any(header[width:])
        or (width == 2 and len(header) == 1)
    ):
        header = ()
    return header, body


def _is_heading(row: Row, tail: list[Row]) -> bool:
    """Above words such as rock and paper, a heading is known by its own words or its length."""
    text, longest = " ".join(filter(None, row)), max(len(" ".join(other)) for other in tail)
    known = {cell.casefold() for other in tail for cell in other}
    strange = len(tail) > 10 and not any(cell.casefold() in known for cell in row if cell)
    return (
        strange
        or len(text) > 2 * longest + 4
        or any(_is(f"{_FACE}|{_ROLL}|{_ASIDE}", cell) for cell in row)
    )


def _runs_up(cells: Sequence[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 9]
    steps = {b - a for a, b in zip(numbers, numbers[1:], strict=False)}
    return len(numbers) >= len(cells) - 1 > 1 and steps in ({1}, {10})


def _layout_of(columns: list[tuple[str, Sequence[str]]]) -> Layout:
    first, cells = columns[0]
    others = [name for name, _ in columns[1:]]
    distinct = len({cell.casefold() for cell in cells}) == len(cells) <= MOST_FACES
    countable = all(
        not cell or _is_whole(cell)
        for _, column in columns[1:2] or columns
        for cell in column[:MOST_FACES]
    )
    if len(columns) == 1:
        if _is(_COUNT, first):
            return "counts"
        numbers = [_count(cell) for cell in cells[:MOST_FACES] if cell] if countable else [0]
        if first or len(cells) > 120 or max(numbers) <= 20 or 2 * len(set(cells)) <= len(cells):
            return "log"
    elif any(_is(_COUNT, name) for name in others) or (
        distinct and countable and _is(_FACE, first)
    ):
        return "counts"
    elif not distinct or not countable or len(cells) > 120:
        return "log"
    elif not all(map(_is_whole, cells)):
        return "counts"
    else:
        numbers = [_count(cell) for _, column in columns[1:] for cell in column if _is_whole(cell)]
        if _runs_up(sorted(cells, key=_count)) and (min(numbers) > 20 or max(numbers) > 120):
            return "counts"
        if (
            _is(_ROLL, first)
            and others
            and all(_is(f"{_ROLL}|{_FACE}", name) for name in others)
            and not _is("rolls?", others[0])
        ):
            return "log"
    raise DiceError(
        "It could be a log of rolls or a table of counts; say which with --log or --counts."
    )


def _count(cell: str) -> int:
    if _GROUPED.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    return int(re.split("[.,]", cell)[0] or 0)


def face_label(cell: str) -> str:
    """One spelling for a face. Leading zeros stay, since 00 is a face of a percentile die."""
    return re.split("[.,]", cell)[0] if _WHOLE.fullmatch(cell) else cell.casefold()


def _log(name: str, cells: Sequence[str]) -> Record:
    labels = {cell: face_label(cell) for cell in set(cells) if cell}
    sequence = [labels[cell] for cell in cells if cell]
    counts = Counter(sequence)
    strays = [label for label in counts if not _is_whole(label)]
    if strays and sum(counts[label] for label in strays) < len(sequence) / len(counts) / 3:
        raise DiceError(
            f'"{strays[0][:40]}" stands among rolls that are numbers; correct or remove it.'
        )
    if len(counts) > MOST_FACES:
        raise DiceError(
            f"It has more than {MOST_FACES:,} different values, so it is not a die's rolls."
        )
    return Record(name, dict(counts), sequence)


def _tallies(columns: list[tuple[str, Sequence[str]]]) -> list[Record]:
    if len(columns) == 1:
        columns = [("", [str(n + 1) for n in range(len(columns[0][1]))]), *columns]
    elif _is(_COUNT, columns[0][0]) and len(columns) == 2:
        columns = columns[::-1]
    (_, faces), *dice = columns
    if len(dice) > 1:
        dice = [(name, cells) for name, cells in dice if not _is(_TOTAL, name)]
    return [
        _tally("" if _is(f"{_COUNT}|rolls", name) else name, faces, cells) for name, cells in dice
    ]


def _across(header: Row, body: list[Row]) -> list[Record]:
    rows = [[*row, *[""] * len(header)][: len(header)] for row in body]
    return [_tally("" if _is(_COUNT, row[0]) else row[0], header[1:], row[1:]) for row in rows]


def _tally(name: str, faces: Sequence[str], cells: Sequence[str]) -> Record:
    while cells and not cells[-1]:  # beside a die with more faces
        faces, cells = faces[:-1], cells[:-1]
    counts: dict[str, int] = {}
    for face, cell in zip(faces, cells, strict=True):
        if cell and (not _is_whole(cell) or _count(cell) < 0):
            raise DiceError(
                f'The count for face "{face[:40]}" is "{cell[:40]}", not a whole number of rolls.'
            )
        if face_label(face) in counts or not face:
            raise DiceError(
                f'The face "{face[:40]}" is missing or is listed twice; for a log, use --log.'
            )
        counts[face_label(face)] = _count(cell)
    if len(counts) > MOST_FACES:
        raise DiceError(f"It lists more than {MOST_FACES:,} faces; for a log, use --log.")
    return Record(name, counts, None)
