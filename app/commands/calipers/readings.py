"""Caliper readings, and the distances across a die that they make."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean, median
from typing import IO, Any, Literal
from unicodedata import normalize

from dicewright.core.constants import MAX_OBJECTS
from dicewright.core.messages import DiceError, mention
from dicewright.core.results import FilePath
from dicewright.core.tables import Row, Table, joined, padded, quoted, read_sheets, refuse_a_date

Unit = Literal["mm", "cm", "in"]
Faces = tuple[str, ...]
"""Two opposite faces, or one that has no opposite."""

MM_PER: dict[Unit, float] = {"mm": 1.0, "cm": 10.0, "in": 25.4}

MIN_MM, MAX_MM = 4, 200
"""The sizes of die that are believed. Dice measured in inches or centimetres read less."""

FINEST_MM = 0.01
"""What calipers resolve. Further digits come from averaging, unless the user says otherwise."""

MAX_UNEVEN = 0.2
"""How far a distance may be from the median, as a share of it, however often it is confirmed."""

_LIKELY_SLIP = 0.05  # from the median; a die this uneven would look it
_REPEATS_AGREE = 0.01  # as shares of the distance
_FINEST_INCH = 0.0005  # the fourth decimal of digital calipers is only ever 0 or 5

_SPELLINGS: dict[Unit, str] = {
    "mm": r"mm|millimet(?:er|re)s?",
    "cm": r"cm|centimet(?:er|re)s?",
    "in": "inch(?:es)?|in|[\"\u201d\u2033]|['\u2032]{2}",
}
_NUMBER = r"\+?(?:\d{1,9}(?:[.,]\d{1,20})?|[.,]\d{1,20})"
_UNIT = "|".join(_SPELLINGS.values())
_LENGTH = re.compile(rf"({_NUMBER})\s*({_UNIT})?\.?", re.IGNORECASE)

# A comma is a decimal one only where what follows it could not start the next entry.
_ENTRY = re.compile(
    rf"([^=:,;\n]+)[=:]\s*({_NUMBER}(?:\s*(?:{_UNIT}))?)(?:\s*[,;]\s*|\s+(?![\s=:-])|$)",
    re.IGNORECASE,
)
_BETWEEN_FACES = re.compile(
    "(?<=\\S)\\s*(?:[-/&\u2013\u2014\u2194]| and | to | vs\\.? )\\s*(?=\\S)"
)
_NO_OPPOSITE = re.compile(r"|none|n/a|corner|vertex|point|tip|apex|edge")
MAX_CALIPER_BYTES = 1_000_000

_SUMMARY = (
    r"total|sum|mean|average|avg|median|min|max|range|spread|sd|std|st ?dev|deviation|dev|diff"
    r"|difference|error|nominal|target"
)
_TOTALS = ("total", "sum", "mean", "average")  # in place of a die's name
_HEADINGS = {  # the first that matches the whole of a heading says what stands under it
    "opposite": r"opp|opposite( face| side)?|(face|side) ?[b2]|other( face| side)?|bottom|to",
    "face": r"(faces?|sides?)( ?[a1])?|pairs?|axis|label|top|from",
    "die": r"dice|die( name)?|name",
    "unit": r"units?",
    "summary": rf".*\b({_SUMMARY})\b.*",
    "aside": r"notes?|comments?|date|time|no|id|temp|temperature|weight|mass",
    "length": r"(readings?|measured?|measurement|distance|diameter|width|length|height|thickness"
    r"|size|across)\b.*|(reading|trial|try|run|mm|cm|in|inch|inches) ?\d*",
}
_NUMBERING = re.compile(  # what may differ between the headings of repeated readings
    r"\d+(st|nd|rd|th)?|\b(\w|first|second|third|again|mm|cm|in|inch|inches)\b|[\W_]"
)
_EXPECTED = "It should have the columns face, opposite and mm, with a row such as 1,6,15.92."


@dataclass(frozen=True)
class Reading:
    """The distance across one pair of faces."""

    place: str  # where it was written, for messages
    faces: Faces
    number: Decimal  # with its trailing zeros, which show the resolution
    unit: Unit | None  # written beside the number
    heading_unit: Unit | None = None  # written above it, where a template may have left it

    @classmethod
    def of(cls, place: str, faces: Faces, text: str, heading: str = "") -> "Reading":
        """From a length such as 15.92, "15,92 mm" or 0.627in."""
        if not (match := _as_length(text)):
            raise DiceError(f'{place}: "{text[:40]}" should be a length, such as 15.92 or 0.627in.')
        number = Decimal(match[1].replace(",", "."))
        return cls(place, faces, number, unit_in(match[2] or ""), unit_in(heading))


def is_length(text: str) -> bool:
    return bool(_as_length(text))


def _as_length(text: str) -> re.Match[str] | None:
    return _LENGTH.fullmatch(normalize("NFKC", text).strip())


def unit_in(text: str) -> Unit | None:
    """The unit that a text such as "Width (in)" or "width in mm" names."""
    for unit, spelling in _SPELLINGS.items():
        if re.search(rf"(?<![a-z])(?:{spelling})(?![a-z])", text, re.IGNORECASE):
            return unit
    return None


def face_name(text: str) -> str:
    """One spelling for a face: 6, "6." and 6.0 are the same, and so are Yes and YES."""
    name = normalize("NFKC", text).strip().casefold().replace("\u2212", "-")
    whole = re.fullmatch(r"([+-]?\d+)(?:[.,]0*|_)", name)
    return whole[1] if whole else name


def faces_in(face: str, opposite: str | None = None) -> Faces:
    """From two cells, or from one such as 1-6."""
    if opposite is None:
        face, opposite = [*_BETWEEN_FACES.split(face.strip(), maxsplit=1), ""][:2]
    first, second = face_name(face), face_name(opposite)
    return (first,) if _NO_OPPOSITE.fullmatch(second) else (first, second)


def listed_readings(text: str) -> list[Reading]:
    """From a list such as 1-6=15.92,2-5=16.04."""
    readings, text, start = [], text.strip(), 0
    while start < len(text):
        if not (entry := _ENTRY.match(text, start)):
            raise DiceError(
                f'"{text[start : start + 40]}" should be a pair of faces and a length, such as '
                "1-6=15.92."
            )
        place = f'"{entry[1].strip()}={entry[2]}"'
        readings.append(Reading.of(place, faces_in(entry[1]), entry[2]))
        start = entry.end()
    return readings


@dataclass(frozen=True)
class Span:
    """The distance across one pair of faces, or from one face to what is opposite it."""

    faces: Faces
    mm: float  # the mean of its readings
    slack: float  # the true distance is within this of `mm`
    readings: Sequence[Reading]

    @property
    def name(self) -> str:
        return "-".join(self.faces)


@dataclass(frozen=True)
class Survey:
    spans: Sequence[Span]
    resolution: float  # mm
    in_inches: bool

    @classmethod
    def of(cls, readings: Sequence[Reading], inches: bool, resolution: float | None) -> "Survey":
        """Raises a question where units are unclear, or repeated readings disagree.

        `resolution` is in the readings' units. By default it is their finest last digit, since
        spreadsheets drop trailing zeros.
        """
        units = {reading: _unit_of(reading, inches) for reading in readings}
        step = min(_step(reading, unit, resolution) for reading, unit in units.items())
        pairs: dict[frozenset[str], list[Reading]] = {}
        for reading in readings:
            pairs.setdefault(frozenset(reading.faces), []).append(reading)
        spans = [_span(same, [_mm(r, units[r]) for r in same], step) for same in pairs.values()]
        return cls(spans, step, in_inches="in" in units.values())

    @property
    def is_uneven(self) -> bool:
        longest = max(span.mm - span.slack for span in self.spans)
        shortest = min(span.mm + span.slack for span in self.spans)
        return longest - shortest > 1e-9

    def question_slips(self) -> None:
        """Raises a question about a distance far from the others, unless it was read twice."""
        usual = median(span.mm for span in self.spans)
        for span in sorted(self.spans, key=lambda span: -abs(span.mm - usual)):
            away = (abs(span.mm - usual) - self.resolution) / usual
            said = f"{span.name} reads {span.mm:.2f} mm, where most read about {usual:.2f}."
            if away > MAX_UNEVEN:
                raise DiceError(
                    f"{said} Is it a slip? If not, the die is past the limit of "
                    f"{MAX_UNEVEN:.0%} uneven, and far from fair."
                )
            if away > _LIKELY_SLIP and len(span.readings) == 1:
                raise DiceError(
                    f"{said} Is it a slip? Measure it again, and if it is right, list it twice."
                )


def _mm(reading: Reading, unit: Unit) -> float:
    return float(reading.number) * MM_PER[unit]


def _unit_of(reading: Reading, inches: bool) -> Unit:
    unit = reading.unit or ("in" if inches else reading.heading_unit) or "mm"
    mm = _mm(reading, unit)
    if MIN_MM <= mm <= MAX_MM:
        return unit
    said = f"{reading.place}: {reading.number} {unit} is outside the limits of {MIN_MM} to "
    said += f"{MAX_MM} mm."
    if unit == "mm" and MIN_MM <= _mm(reading, "in") <= MAX_MM:
        raise DiceError(
            f"{said} Is it a slip, or in inches? For inches give {mention('inches', True)}; "
            f"or write the unit, as in {reading.number}in or {reading.number}cm.",
            "inches",
        )
    if MIN_MM <= _mm(reading, "mm") <= MAX_MM:
        raise DiceError(f"{said} Is it in mm? If so, write {reading.number}mm.", "inches")
    raise DiceError(f"{said} Is it a slip, such as a misplaced decimal point?")


def _step(reading: Reading, unit: Unit, resolution: float | None) -> float:
    if resolution:
        return resolution * MM_PER[unit]
    last_digit = 10.0 ** int(reading.number.as_tuple().exponent)
    finest = _FINEST_INCH * MM_PER["in"] if unit == "in" else FINEST_MM
    return max(last_digit * MM_PER[unit], finest)


def _span(readings: Sequence[Reading], lengths: Sequence[float], step: float) -> Span:
    mean = fmean(lengths)
    scatter = max(abs(mm - mean) for mm in lengths)
    span = Span(readings[0].faces, mean, step / 2 + scatter, readings)
    if max(lengths) - min(lengths) > _REPEATS_AGREE * mean + step:
        raise DiceError(
            f"{span.name} is given more than once, as {min(lengths):.2f} and {max(lengths):.2f} "
            "mm, which are too far apart to average. Is one a slip, or across another pair?"
        )
    return span


def tabled_readings(source: FilePath | IO[Any]) -> tuple[dict[str, list[Reading]], list[str]]:
    """The readings of each die by its name, and what was left out. A lone die may be called ""."""
    sheets = read_sheets(source, MAX_CALIPER_BYTES)
    if sheets[0].text.lstrip().partition("\n")[0].count("=") > 1 and "==" not in sheets[0].text:
        return {"": listed_readings(sheets[0].text)}, []
    tables = [(sheet.title, table) for sheet in sheets for table in sheet.tables(_kind)]
    used = [each for each in tables if _names_faces(each[1])] or tables[:1]
    left_out = [str(table) for sheet, table in tables if (sheet, table) not in used]
    dice: dict[str, list[Reading]] = {}
    spelling: dict[str, str] = {}
    for sheet, table in used:
        title = table.title if len(used) > 1 else ""
        left_out += [quoted(table.title)] if table.title != title else []
        left_out += table.left_out
        for die, reading in _readings(table.headings, table.rows, left_out):
            name = joined((sheet if used[0][0] != used[-1][0] else "", title, die))
            dice.setdefault(spelling.setdefault(face_name(name), name), []).append(reading)
    if not dice:
        raise DiceError(f"It holds no readings. {_EXPECTED}")
    if len(dice) > MAX_OBJECTS:
        raise DiceError(f"It holds more than the limit of {MAX_OBJECTS} dice.")
    return dice, left_out


def _kind(heading: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", heading[:80].casefold()))
    kind = next((kind for kind, form in _HEADINGS.items() if re.fullmatch(form, words)), "")
    return kind or ("length" if unit_in(heading) and not is_length(heading) else "")


def _is_pair(cell: str) -> bool:
    faces = faces_in(cell[:80])
    return len(faces) == 2 and all(face.isdecimal() for face in faces)


def _names_faces(table: Table) -> bool:
    """Whether it has lengths, and a pair, a heading for faces or a row that starts with one."""
    cells = [cell for row in [table.headings, *table.rows[:20]] for cell in row[:200]]
    has_faces = any(_is_pair(cell) or _kind(cell) == "face" for cell in cells)
    return any(map(is_length, cells)) and (has_faces or table.rows[-1][0].isdecimal())


def _readings(
    headings: Row, body: Sequence[Row], left_out: list[str]
) -> Iterator[tuple[str, Reading]]:
    """Each reading, with the name of its die, which holds for the rows below it."""
    if max(map(len, [headings, *body])) > 2 * MAX_OBJECTS:
        raise DiceError(f"It has more than the limit of {2 * MAX_OBJECTS} columns.")
    if sum(map(_is_pair, headings)) > 1:
        headings, body = _turned(headings, body)
    elif headings and (wide := [row for row in body if any(map(is_length, row[len(headings) :]))]):
        raise DiceError(
            f"{_place(wide[0])} has more numbers than there are headings. Write decimals with a "
            "point, and give each repeated reading a row or a heading of its own."
        )
    headings, *body = padded([headings, *body])
    kinds = _kinds(headings, body)
    lengths = [i for i, kind in enumerate(kinds) if kind == "length"]
    left_out += [quoted(headings[i]) for i, kind in enumerate(kinds) if kind == "aside"]
    are_dice, die = _name_dice([headings[i] for i in lengths]), ""
    for row in body:
        cells = dict(zip(kinds, row, strict=True))
        face, opposite = cells["face"], cells.get("opposite")
        refuse_a_date(face)
        die = cells.get("die") or die
        filled = [i for i in lengths if row[i]]
        if not filled and (opposite or is_length(face) or _is_pair(face)):
            raise DiceError(f"{_place(row)} has no reading. What is the distance across it?")
        is_summary = _kind(face or joined(row)) == "summary" and not opposite
        if not filled or is_summary or die.casefold() in _TOTALS:
            left_out.append(f"the row {quoted(joined(row))}")
            continue
        if not face:
            raise DiceError(f"{_place(row)} names no face. Which faces is it across?")
        for i in filled:
            unit = cells.get("unit") or headings[i]
            name = joined((die, headings[i])) if are_dice else die
            yield name, Reading.of(_place(row), faces_in(face, opposite), row[i], unit)


def _turned(headings: Row, body: Sequence[Row]) -> tuple[Row, Sequence[Row]]:
    """A table with pairs across the top, as one with a column for each of its rows."""
    columns = list(zip(*padded([headings, *body]), strict=True))
    labels = [column for column in columns if not _is_pair(column[0])]
    corner, *names = next((c for c in labels if _kind(c[0]) == "die"), columns[0])
    if _is_pair(corner):
        names = [""] * len(body)
    elif _kind(corner) == "die":
        names = [f"die {name}" if name.isdecimal() else name for name in names]
    elif unit := unit_in(corner):
        names = [f"{name} {unit}" for name in names]
    return ("pair", *names), [
        column for column in columns if column[0] != corner or _is_pair(corner)
    ]


def _kinds(headings: Row, body: Sequence[Row]) -> list[str]:
    """What each column holds. Where no heading says, they come in the order face, opposite, mm."""
    columns = [list(filter(None, cells)) for cells in zip(*body, strict=True)]
    kinds = [
        _kind(heading) if cells else "empty"
        for heading, cells in zip(headings, columns, strict=True)
    ]
    unknown = [i for i, kind in enumerate(kinds) if not kind]
    pairs = [i for i, cells in enumerate(columns) if 2 * sum(map(_is_pair, cells)) > len(cells)]
    if pairs:
        kinds = ["aside" if kind in ("face", "opposite") else kind for kind in kinds]
        kinds[pairs[0]] = "face"
    elif "face" not in kinds and unknown:
        kinds[unknown[0]] = "face"
        is_lone = len(faces_in(columns[unknown[0]][0])) == 1 and "opposite" not in kinds
        if is_lone and len(unknown) > 1 and len(unknown) + kinds.count("length") > 2:
            kinds[unknown[1]] = "opposite"
    if "length" not in kinds:
        for i, cells in enumerate(columns):
            numbers_rows = cells == [str(n + 1) for n in range(len(cells))]
            if not kinds[i] and 2 * sum(map(is_length, cells)) > len(cells) and not numbers_rows:
                kinds[i] = "length"
    lengths = [cell for i, cells in enumerate(columns) if kinds[i] == "length" for cell in cells]
    if not lengths:
        raise DiceError(f"It has no column of distances, so no readings. {_EXPECTED}")
    # Whole numbers side by side may be one length, split at a decimal comma.
    is_split = not any(headings) and kinds.count("length") > 1 and all(map(str.isdecimal, lengths))
    if is_split or kinds.count("face") != 1:
        raise DiceError(f"Its columns are not clear. {_EXPECTED}")
    return ["aside" if kind in ("", "summary") else kind for kind in kinds]


def _name_dice(labels: Sequence[str]) -> bool:
    """Whether they tell dice apart, as "red" and "blue" do, or only number repeated readings."""
    names = {" ".join(_NUMBERING.sub(" ", label.casefold()).split()) for label in labels}
    return len(names) > 1 or (len(labels) > 1 and names <= {"die", "dice"})


def _place(row: Row) -> str:
    return f"The row {quoted(', '.join(filter(None, row)))}"
