"""Reading each die's rolls from a sheet, by the rules in docs/rolls.md and in their order.

A table loses its titles, comments and summary rows, and is turned if it runs across. Its columns
are then a log or counts. Whatever is not used is named, and what the rules leave open is asked.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain, combinations, islice, pairwise, product
from operator import itemgetter
from statistics import fmean, median

from dicewright.core.messages import Choice, DiceError, listed, mention, suggestion
from dicewright.core.tables import Row, Sheet, Table, has_number, joined, padded, quoted
from dicewright.design.options import faces_of
from dicewright.polyhedra.catalogue import MAX_RESTS

from .chat import chat_table
from .options import MAX_FACES, RollsOptions, Sum, face_label, question

MAX_DICE = 200

_TOO_MANY_DICE = f"It has more than the limit of {MAX_DICE} dice."
_ACROSS, _POOLED = "along the rows", "line by line"
_SAMPLE = 5_000  # cells that show what a column holds
_FEW_COLUMNS = 4  # without headings, more than this are one die's rolls, typed in lines
_SHORT = 30  # a list no longer than this could be the faces of any die, or their counts
_HIGHEST_ROLL = 20  # of the common dice
_UNCLEAR = "It can be read in more than one way."

_HEADINGS = {  # the first that matches the whole of a heading says what stands under it
    "share": r".*((?<!d)%|\b(percent|percentage|pct|share|proportion|probability|relative)\b).*",
    "length": r"opposite|across|diameter|width|thickness|distance|(.*\W)?(mm|inch|inches)\W?",
    "aside": r"#|nr|id|index|row|turn|round|time|time ?stamp|notes?|comments?|remarks?|dc|mod"
    r"|(trial|attempt)( ?(#|no|number))?|(roll|throw|toss) ?(#|no|nr|num|number|id|index)"
    r"|(expected|cumulative|running|modifier|bonus|deviation|diff|difference|residual|average"
    r"|mean|chi\W?(2|sq|squared?))\b(?! (die|d\d)).*",
    "player": r"(player|character|user)( name)?|who|roller|session|game|date|day",
    "total": r"(grand )?totals?|sum|all",
    "count": r".*\b(counts?|freq|frequency|times|tally|observed|occurrences?|qty|quantity)\b.*"
    r"|hits|(#|no|number) of .*",
    "die": r"(die|dice)( ?(name|id|type|#|no|number|colou?r|size))?"
    r"|name|bag|set|colou?r|type|brand|sides|formula",
    "face": r"((die|dice|roll) )?(faces?|side|values?|outcomes?|labels?|pips|results?|scores?)"
    r"( value| up| rolled)?|number rolled",
    "roll": r"((die|dice|natural|raw) )?(roll|throw|toss|flip)|natural|nat|coin",
    "rolls": r"((die|dice|natural|raw) )?(rolls|rolled|throws|tosses|flips)",  # or how many
}
_SUMMARY = re.compile(  # the words of the first group could be a face's or a player's
    r"(?:((?:grand )?totals?(?: \w+)??|sum|all|count|rolls|n|max|min|highest|lowest|mean|average)"
    r"|avg|median|mode|maximum|minimum|expected|variance|sd|st(?:andar)?d\.? ?dev\w*|percent\w*"
    r"|share|%|chi(?:2|\xb2|\W?sq\w*)|p[ -]value|nat(?:ural)? \d+s)[:=,;]?(?:[ ,;]+([-\d].*))?",
    re.IGNORECASE,
)
_STATISTICS: dict[str, Callable[[list[int]], float]] = {
    "max": max, "highest": max, "min": min, "lowest": min, "mean": fmean, "average": fmean,
}  # fmt: skip
_DECLARED_FACES = re.compile(r'"?# faces: (.+?)"?[,;\t]*\n')  # as the page's tally starts a log
_WHOLE = re.compile(r"x?([+-]?\d{1,15})(?:[.,]0{1,2}|[.)])?|[1-9]\d{0,2}(?:[,.' \u2019]\d{3}){1,4}")
_FRACTION = re.compile(r"\(?([+-]?\d*[.,]\d+ ?%?|\d+ ?%)\)?")
_WHEN = re.compile(  # a date, a time, or a place in a list
    r".*(\d[-/.]\d+[-/.]\d|\d:\d\d).*|(roll|throw|toss|trial|turn) ?#?\d+", re.IGNORECASE
)
_NO_VALUE = re.compile(r"#[\w/]+[!?]|#?n/a|nan|-?inf")  # as a spreadsheet or a program leaves one


class NoRollsError(DiceError):
    """A table holds something else, so it need not stop the tables beside it."""


@dataclass(frozen=True)
class RollRecord:
    """What was recorded of one die. Faces are spelt by `face_label`."""

    counts: Mapping[str, int]  # in the order of the table
    sequence: Sequence[str] | None  # the rolls in order, from a log
    name: str = ""
    kind: str = ""  # text that may say what was rolled, such as "red d20" or "2d6"
    read_as: str = ""
    left_out: Sequence[str] = ()
    notes: Sequence[str] = ()
    faces: Sequence[str] = ()  # all of the die's labels, where the options or the file give them
    source: str = ""  # its table, as a message names it
    could_be_counts: bool = False  # it is a short list of numbers, under no heading that says more


@dataclass(frozen=True, eq=False)
class _Column:
    """What it holds is judged from its first `_SAMPLE` filled cells."""

    number: int  # from 1
    name: str
    cells: Sequence[str]
    in_file: str = "column"  # or "row", where the table was turned

    def __str__(self) -> str:
        return quoted(self.name) if self.name else f"{self.in_file} {self.number}"

    @cached_property
    def heading(self) -> str:
        is_how_many = self.name in ("#", "n", "N") and self.number > 1 and not self.counts_up
        return "count" if is_how_many else heading(self.name)

    @cached_property
    def sample(self) -> list[str]:
        return [cell.casefold() for cell in islice(filter(None, self.cells), _SAMPLE)]

    @cached_property
    def numbers(self) -> list[int]:
        """Its whole numbers, or none unless they are half of its cells."""
        numbers = _numbers(self.sample)
        return numbers if 2 * len(numbers) >= len(self.sample) and not self.has_fractions else []

    @cached_property
    def has_fractions(self) -> bool:
        """Fractions that repeat, or are headed as faces, are labels and do not count."""
        are_labels = heading(self.name) == "face" or 5 * len(set(self.sample)) <= len(self.sample)
        fractions = [c for c in self.sample if _FRACTION.fullmatch(c) and _whole(c) is None]
        is_share = "%" in "".join(fractions[:1])
        return 4 * len(fractions) > len(self.sample) and (is_share or not are_labels)

    @cached_property
    def says_when(self) -> bool:
        return all(map(_WHEN.fullmatch, self.sample[:50]))

    @property
    def repeats(self) -> bool:
        return 2 * len(set(self.sample)) <= min(len(self.cells), _SAMPLE)

    @cached_property
    def counts_up(self) -> bool:
        """Whether it goes 1, 2, 3, perhaps with a gap or starting again now and then."""
        steps = [b == a + 1 for a, b in pairwise(self.numbers)]
        if len(steps) < 8:
            return bool(steps) and all(steps) and self.numbers[0] <= 1
        return sum(steps) >= 0.75 * len(steps)

    @property
    def numbers_rows(self) -> bool:
        """Whether it counts up, or goes on too long without a repeat to be a die's rolls."""
        if Sum.named_in(self.name) or not self.numbers:
            return False
        is_rising = len(self.numbers) >= 10 and self.numbers == sorted(self.numbers)
        is_long = len(self.numbers) > 2 * _SHORT or min(self.numbers) > 10**6
        never_repeats = len(set(self.numbers)) == len(self.numbers)
        return self.counts_up or (never_repeats and (is_rising or is_long))

    @property
    def holds_values(self) -> bool:
        """Whether it could hold rolls, counts, faces or names."""
        is_aside = self.heading in ("share", "length", "aside", "player")
        return not (is_aside or self.has_fractions or self.says_when)

    @property
    def names_dice(self) -> bool:
        if self.heading == "die":
            return self.repeats or (not self.numbers and len(set(self.cells)) < len(self.cells))
        return self.heading not in ("face", "roll") and all(map(Sum.named_in, self.sample[:50]))

    @property
    def could_name_dice(self) -> bool:
        """Whether it holds a few words over and over, from its first row."""
        is_words = not self.numbers and not self.has_fractions and bool(self.cells[0])
        return is_words and self.repeats and len(set(self.sample)) > 1


@dataclass(frozen=True)
class _Reading:
    """The part that each column of a table plays. Any other column is left out."""

    data: Sequence[_Column]  # of rolls or of counts
    by: Sequence[_Column] = ()  # that say which die each row is of
    is_counts: bool = False
    faces: _Column | None = None  # that the counts are of

    def described(self, layout: str = "") -> str:
        """Such as: a log of rolls in "result", split by "die"."""
        parts = ["a table of counts" if self.is_counts else "a log of rolls", layout]
        if self.data[0].name or self.data[-1].number > 1:
            parts[0] += f" in {listed(self.data)}"
        if self.is_counts:
            parts.append(f"with the faces in {self.faces or 'order'}")
        if self.by:
            parts.append(f"split by {listed(self.by)}")
        return ", ".join(filter(None, parts))

    def unused(self, columns: Sequence[_Column]) -> list[str]:
        return [str(c) for c in columns if c not in [*self.data, *self.by, self.faces]]


def records_in(sheets: Sequence[Sheet], options: RollsOptions) -> list[RollRecord]:
    """Each die of a file. A faulty table stops the others only if it is the longest."""
    tables = [(sheet.title, *found) for sheet in sheets for found in _tables(sheet, options)]
    records: list[RollRecord] = []
    left_out, failures, longest = [], [], 0
    for sheet, table, its_options in tables:
        try:
            found = _records(table, its_options)
        except DiceError as error:
            failures.append((len(table.rows), error.within(f"In {table}" if tables[1:] else "")))
            left_out.append(str(table))
            continue
        longest = max(longest, len(table.rows))
        sheet = sheet if len(sheets) > 1 else ""
        records += [
            replace(r, name=_name(sheet, r.name), kind=r.kind or sheet, source=str(table))
            for r in found
        ]
    faults = [(rows, error) for rows, error in failures if not isinstance(error, NoRollsError)]
    if stops := [x for x in faults if x[0] >= longest] or ([] if records else failures):
        raise max(stops, key=itemgetter(0))[1]
    if not records:
        raise DiceError("It holds no rolls.")

    logs = [Counter(record.counts) for record in records if record.sequence]
    summaries = [record for record in records if logs and _sums_up(record, logs)]
    *records, last = [record for record in records if record not in summaries]
    if len(records) >= MAX_DICE:
        raise DiceError(_TOO_MANY_DICE)
    left_out = [*last.left_out, *left_out, *dict.fromkeys(record.source for record in summaries)]
    notes = [f"A table was left out. {error.template}" for _, error in faults]
    return [*records, replace(last, left_out=left_out, notes=notes)]


def _tables(sheet: Sheet, options: RollsOptions) -> list[tuple[Table, RollsOptions]]:
    """The tables of a sheet, each with the options and whatever the sheet adds to them."""
    if declared := _DECLARED_FACES.match(sheet.text):
        sheet = replace(sheet, text=sheet.text[declared.end() :])
        if not (options.faces or options.sides):
            faces = faces_of(declared[1].replace('""', '"'), ranges=False)
            options = options.model_copy(update={"faces": tuple(map(face_label, faces))})
    as_log = options.model_copy(update={"log": True})
    top = [face_label(line) for line in sheet.text[:2000].split("\n")[:50] if line]
    is_saved_log = bool(declared) and top[:1] == ["roll"]
    is_a_face_to_a_line = len(top) > 2 and set(top[1:]) <= set(options.known_faces)
    if is_saved_log or (is_a_face_to_a_line and not options.counts):  # so no label is split
        first, *rest = rows = list(filter(None, replace(sheet, separator="\t").rows()))
        is_headed = is_saved_log or not (top[0] in options.known_faces or has_number(first))
        return [(Table(rest, first) if is_headed and rest else Table(rows), as_log)]
    if chat := chat_table(sheet.text):
        return [(chat, as_log)]
    return [(table, options) for table in sheet.tables(heading)]


def _name(*parts: str) -> str:
    return ": ".join(filter(None, parts))


def _sums_up(record: RollRecord, logs: Sequence[Counter[str]]) -> bool:
    """Whether these are a log's own counts, or unnamed counts of such things as "crits"."""
    is_of_words = not record.name and not _numbers(record.counts)
    return not record.sequence and (is_of_words or Counter(record.counts) in logs)


@lru_cache(maxsize=1024)
def heading(cell: str) -> str:
    """The key of `_HEADINGS` that a cell would be, or "" if it could be a name."""
    words = " ".join(re.sub(r"[_:.*]", " ", cell[:80]).casefold().split())
    return next((kind for kind, form in _HEADINGS.items() if re.fullmatch(form, words)), "")


@lru_cache(maxsize=4096)
def _whole(cell: str) -> int | None:
    """The number in a cell such as 7, 7.0 or 3,407."""
    if not (found := _WHOLE.fullmatch(cell.replace("\N{MINUS SIGN}", "-"))):
        return None
    return int(found[1] or re.sub(r"\D", "", cell))


def _numbers(cells: Iterable[str]) -> list[int]:
    return [number for number in map(_whole, cells) if number is not None]


# From a table to its columns


def _arranged(table: Table, options: RollsOptions) -> tuple[Table, str]:
    """The table with each thing recorded in a column, and how the file differs from that."""
    table = _without_summary(_with_numbered_headings(table), options)
    is_pooled = options.column == ("all",) and "all" not in table.headings
    if not is_pooled and _runs_across(table, options):
        return _without_summary(_turned(table), options), _ACROSS
    if is_pooled or (not table.headings and _is_one_list(table.rows, options)):
        rolls = [(cell,) for cell in chain.from_iterable(table.rows) if cell]
        return replace(table, rows=rolls, headings=()), _POOLED if table.rows[1:] else ""
    return table, ""


def _with_numbered_headings(table: Table) -> Table:
    """A first row such as "face,1,2,3" above 1, 2, 3 numbers the dice, as pandas's ",0" does."""
    (corner, *rest), *body = table.rows[:MAX_RESTS]
    is_numbered = _is_run(rest) and _is_run([row[0] for row in body]) and not table.headings
    if is_numbered and not corner:
        raise DiceError(
            "Both the rows and the columns are numbered; "
            'write "face" or "die" in the corner, to say what the rows are.'
        )
    if body and (corner, *rest) == ("", "0"):
        return replace(table, headings=("", "rolls"), rows=table.rows[1:])
    if is_numbered and heading(corner) not in ("", "die"):
        return replace(table, headings=table.rows[0], rows=table.rows[1:])
    return table


def _without_summary(table: Table, options: RollsOptions) -> Table:
    """The table without its last rows, where they are totals, statistics or a sentence."""
    rows, end = table.rows, len(table.rows)
    recent = Counter(face_label(cell) for row in rows[-200:] for cell in row[:3])
    recent.update(2 * options.known_faces)

    def is_summary(row: Row) -> bool:
        is_sentence = len(joined(row).split()) > 3 and has_number(rows[0]) and not has_number(row)
        is_alone = recent[face_label(next(filter(None, row), ""))] <= 1
        return is_alone and (is_sentence or bool(_SUMMARY.fullmatch(joined(row))))

    while end and is_summary(rows[end - 1]):
        end -= 1
    if not end and (len(rows) > 1 or len(joined(rows[0]).split()) < 4):
        raise NoRollsError("It holds no rolls.")
    end = max(end, 1)  # a lone row such as "Rolls: 3 1 4"
    while end < len(rows) and not _bears_out(rows[:end], joined(rows[end])):
        end += 1
    summary = [f"the row {quoted(joined(row))}" for row in rows[end:]]
    return replace(table, rows=rows[:end], left_out=[*table.left_out, *summary])


def _bears_out(above: Sequence[Row], text: str) -> bool:
    """Whether a row such as "Total 120" or "Max 6" is true of the rows above it."""
    found = _SUMMARY.fullmatch(text)
    if not found or not found[1]:
        return True
    figures = (found[2] or "").split()
    if len(_numbers(figures)) < len(figures):
        return True
    statistic = _STATISTICS.get(found[1].lower(), sum)
    columns = list(filter(None, map(_numbers, zip(*padded(above), strict=True))))
    true = [round(statistic(numbers)) for numbers in columns if len(numbers) > 1]
    true += [len(above)] if len(above) >= 10 and statistic is sum else []
    if statistic is sum or len(figures) == 1:
        return not set(true).isdisjoint(_numbers(figures))
    return bool(figures) and _numbers(figures) == true[-len(figures) :]


def _is_run(cells: Sequence[str]) -> bool:
    """Whether they go up in ones or tens, as a die's faces do. One may be a word."""
    numbers = _numbers(cells)
    steps = {b - a for a, b in pairwise(numbers)}
    return len(numbers) >= len(cells) - 1 and steps in ({1}, {10}) and numbers[0] <= 10


def _runs_across(table: Table, options: RollsOptions) -> bool:
    """Whether each row is a die: under a row of faces, after its name, or unlike the others."""
    headings, rows = table.headings, table.rows
    if len(rows) > MAX_DICE + 1 or options.by:
        return False
    names = [row[0] for row in rows]
    are_distinct = len(set(names)) == len(rows)
    if headings:
        are_faces = headings[1:] and all(heading(x) in ("", "total") for x in headings[1:])
        is_one_row = len(rows) == 1 and not options.log and not any(map(Sum.named_in, headings))
        are_dice = heading(headings[0]) == "die" and are_distinct
        return bool(are_faces) and has_number(rows[0][1:]) and (is_one_row or are_dice)
    if _whole(names[0]) is None:
        are_names = all(name[:1].isalpha() and not _WHEN.fullmatch(name) for name in names)
        are_new = are_distinct and set(names).isdisjoint(chain(*(row[1:] for row in rows)))
        are_values = all(len(_numbers(row)) > 2 or 2 * len(set(row)) <= len(row) for row in rows)
        is_corner = not names[0] or bool(heading(names[0]))
        return (is_corner and _is_run(rows[0][1:])) or (are_names and are_new and are_values)
    if len(rows) == 1 or (_is_run(names[:9]) and len(rows) > 2):
        return False
    is_faces = _is_run(rows[0]) and not _is_run(rows[1]) and (len(rows) == 2 or len(rows[0]) > 3)
    is_wide = options.counts and len(rows[0]) > _FEW_COLUMNS
    return (is_faces and names[1] != "2" and not options.log) or is_wide or _differ_in_range(rows)


def _turned(table: Table) -> Table:
    """The table with its rows as columns, headed by their names if they have any."""
    rows = [table.headings, *table.rows] if table.headings else table.rows
    first, *others = zip(*padded(rows), strict=True)
    if _whole(first[-1]) is not None and heading(first[0]) != "die":
        return replace(table, headings=(), rows=[first, *others], left=0)
    corner = "face" if heading(first[0]) == "die" and len(first) > 1 else first[0]
    return replace(table, headings=(corner, *first[1:]), rows=others, left=0)


def _differ_in_range(groups: Iterable[Iterable[str]]) -> bool:
    """Whether some group of rolls never reaches the values that it often should have."""
    rolls = [numbers for group in groups if (numbers := _numbers(islice(group, _SAMPLE)))]
    pooled = Counter(chain(*rolls))
    return any(
        len(numbers) * sum(n for roll, n in pooled.items() if roll > top) > 12 * pooled.total()
        for numbers, top in zip(rolls, map(max, rolls), strict=True)
    )


def _is_one_list(rows: Sequence[Row], options: RollsOptions) -> bool:
    """Whether the line breaks mean nothing, as when rolls are typed ten to a line."""
    top = [row[:MAX_DICE] for row in rows[:200]]
    is_wide = len(top[0]) > _FEW_COLUMNS or any(len(a) < len(b) for a, b in pairwise(top))
    if len(rows) == 1 or options.column or options.by or options.counts or not is_wide:
        return len(rows) == 1
    first, *others = columns = _columns(Table(top))
    if not any(column.numbers for column in columns):
        return not set(first.sample).isdisjoint(chain(*(c.sample for c in others)))
    are_rolls = all(column.numbers for column in columns if len(column.sample) > len(top) / 2)
    is_numbered = first.counts_up and len(top) > 3
    are_alike = any(c.numbers for c in others) and not _differ_in_range(c.cells for c in columns)
    return are_rolls and are_alike and not is_numbered


def _columns(table: Table, in_file: str = "column") -> list[_Column]:
    rows, columns = padded(table.rows), []
    for i, name in enumerate((table.headings + ("",) * len(rows[0]))[: len(rows[0])]):
        if any(cells := list(map(itemgetter(i), rows))):
            columns.append(_Column(table.left + i + 1, name, cells, in_file))
        if len(columns) > MAX_DICE + 20:  # with room for faces, dates and notes
            raise DiceError(_TOO_MANY_DICE)
    return columns


# The part that each column plays


def _reading(columns: Sequence[_Column], title: str, options: RollsOptions) -> _Reading:
    is_pooled = options.column == ("all",) and len(columns) == 1
    picked = [] if is_pooled else [_named(columns, name, "column") for name in options.column]
    by = [_named(columns, name, "by") for name in options.by]
    if both := [column for column in by if column in picked]:
        raise DiceError(f"{mention('column')} and {mention('by')} both name {both[0]}.", "by")
    others = [c for c in _without_side_summary(columns) if c not in picked + by]
    if not by and any(c.holds_values and not c.names_dice for c in picked + others):
        by = [c for c in others if c.names_dice]
        by = by if any(c not in by and not c.counts_up for c in picked + others) else []
    others = [c for c in others if c not in by]
    as_counts = None if options.log else _as_counts(picked, by, others, title, options)
    return as_counts or (_Reading(picked, by) if picked else _as_log(by, others, columns))


def _named(columns: Sequence[_Column], given: str, option: str) -> _Column:
    """The column with this heading, or else this number."""
    named = [c for c in columns if c.name.casefold() == given.casefold()]
    if found := named or [c for c in columns if str(c.number) == given]:
        return found[0]
    raise NoRollsError(
        f"{mention(option)}: there is no column {quoted(given)}, only {listed(columns, 12)}."
        f"{suggestion(given, (column.name for column in columns))}",
        option,
    )


def _without_side_summary(columns: Sequence[_Column]) -> Sequence[_Column]:
    """A summary that touches a log starts with a short column of labels, to the right of it."""
    for i, column in enumerate(columns[1:], 1):
        is_short = not any(chain(*(c.cells[len(c.cells) // 2 :] for c in columns[i:])))
        is_labels = (not column.numbers or column.heading == "face") and not _has_repeats(column)
        if is_short and is_labels and len(column.cells) > 10:
            return columns[:i]
    return columns


def _as_counts(
    picked: list[_Column],
    by: list[_Column],
    others: list[_Column],
    title: str,
    options: RollsOptions,
) -> _Reading | None:
    """The table as counts, if it is headed so or lists each face once beside them."""
    numeric = [c for c in others if c.numbers and c.holds_values]
    headed = [c for c in picked or others if c.heading == "count" and c.holds_values]
    is_told = options.counts or bool(headed)
    pool = [c for c in others if c not in headed and (c.holds_values or is_told)]
    for faces in sorted(pool, key=lambda c: (c.heading != "face", not c.holds_values)):
        data = picked or headed or _but_totals([c for c in numeric if c is not faces])
        names = [c for c in others[: others.index(faces)] if c.could_name_dice and not options.by]
        reading = _Reading(data, by + names, True, faces)
        is_named = faces.heading in (("face", "roll", "total") if is_told else ("face",))
        is_listed = (is_named or _could_be_faces(faces)) and _lists_once(faces, reading.by)
        if data and is_told and (is_named or is_listed or (headed and len(pool) == 1)):
            if faces.name and (stray := [c for c in numeric if not c.name]):
                raise DiceError(
                    f"There are numbers but no heading in {stray[0]}. Give it one, or write the "
                    "counts without commas."
                )
            return reading
        if data and is_listed and _are_counts(reading, faces, others, title, options):
            return reading
    data = picked or headed or numeric
    if not is_told or not data or (not options.counts and len(data[0].sample) > MAX_RESTS):
        return None
    if not picked and any(c.has_fractions and c.heading != "share" for c in others):
        raise _no_rolls(others)
    return _Reading(data, by, True)


def _could_be_faces(column: _Column) -> bool:
    """Whether it holds labels, or most of the numbers up to its highest."""
    if not column.numbers:
        return not column.has_fractions and not column.says_when and column.heading != "aside"
    step = 1 if any(number % 10 for number in column.numbers) else 10
    span = (max(column.numbers) - min(step, *column.numbers)) // step + 1
    return 0.7 * span <= len(set(column.sample)) and span <= MAX_RESTS


def _lists_once(faces: _Column, by: Sequence[_Column]) -> bool:
    """Whether it has a face for most rows, and no die has two rows for one face."""
    if not len(faces.cells) <= 2 * len(faces.sample) < 2 * _SAMPLE:
        return False
    dice = [
        [faces.cells[i] for i in rows if faces.cells[i]] for rows in _groups(by, faces).values()
    ]
    return all(1 < len(set(labels)) == len(labels) <= MAX_FACES for labels in dice)


def _are_counts(
    reading: _Reading, faces: _Column, others: Sequence[_Column], title: str, options: RollsOptions
) -> bool:
    """Whether numbers beside 1, 2, 3 count those faces, or are rolls in a numbered list."""
    if any(c.heading in ("face", "roll") for c in reading.data):
        return False
    length = len(set(faces.sample))
    if faces.heading == "face" or any("%" in c.sample[0] or c.heading == "share" for c in others):
        return True
    values = [number for column in reading.data for number in column.numbers]
    if len(faces.numbers) < len(faces.sample) or not values:
        return bool(values) and length <= MAX_RESTS
    low, high = min(values), max(values)
    if sides := _sides(f"{reading.data[0].name} {title}", options):
        if high > sides or length != sides:
            return high > sides >= length
    elif (
        high > 100
        or (_is_bunched(values) and low > 5)
        or (high > _HIGHEST_ROLL and 2 * low >= median(values))
    ):
        return True
    is_even = low == 1 and 8 * sum(4 * value > 3 * high for value in values) > len(values)
    is_index = not faces.name and bool(reading.data[0].name) and faces.numbers[0] == 0
    is_unbroken = max(faces.numbers) <= length and length != 100
    if is_index or (length > _SHORT and (is_even or is_unbroken)):
        return False
    log = "a log of rolls in numbered rows" if faces.counts_up else "a log of rolls in each column"
    choices = [Choice(reading.described(), {"counts": True}), Choice(log, {"log": True})]
    raise question(_UNCLEAR, choices)


def _is_bunched(values: Sequence[int]) -> bool:
    """Whether rolls would stay so far above 1 less than one time in fifty."""
    return min(values) > 1 and (1 - (min(values) - 1) / max(values)) ** (len(values) - 1) < 0.02


def _sides(name: str, options: RollsOptions) -> int | None:
    """How many values the die has, if the options or its name say."""
    named = Sum.named_in(name.replace("d%", "d100"))
    return (
        len(options.known_faces) or options.sides or (named.dice * named.sides if named else None)
    )


def _but_totals(columns: Sequence[_Column]) -> list[_Column]:
    return [c for c in columns if c.heading != "total"] or list(columns)


def _as_log(by: list[_Column], others: list[_Column], columns: Sequence[_Column]) -> _Reading:
    """Each column of values is a die. A column that might be, or might name one, is asked about."""
    free = [c for c in others if c.holds_values]
    free = [c for c in free if not c.numbers_rows] or free
    free = _but_totals([c for c in free if not _is_a_sum(c, columns)])
    headed = [c for c in free if c.heading in ("face", "roll", "rolls")]
    numeric = [c for c in free if c.numbers]
    words = [c for c in free if not c.numbers and (c.could_name_dice or c.repeats or len(free) < 2)]
    data = headed or numeric or [c for c in words if len(set(c.sample)) > 1] or words
    unused = [c for c in columns if c not in [*data, *by]]
    if not data or (not any(_has_repeats(c) for c in data) and any(map(_is_measured, unused))):
        raise _no_rolls(columns)

    readings = [_Reading(data, by)]
    if more := [c for c in numeric if c not in data and not Sum.named_in(c.name)]:
        readings.append(_Reading([c for c in columns if c in data + numeric], by))
    elif headed:
        readings = [_Reading(data := [c for c in columns if c in data + numeric], by)]
    if not data[0].numbers and set(data[0].sample).isdisjoint(data[-1].sample):
        readings += [_Reading([data[-1]], by), _Reading(data[1:], [*by, data[0]])]
    names = [c for c in free if c.could_name_dice and c not in data]
    if names and not more and not any(c.name for c in columns):
        return _Reading(data, [*by, *names])
    players = [c for c in unused if c.heading == "player" and c.repeats and not by]
    for column in players:
        groups = _groups([column], data[0]).values()
        if _differ_in_range(map(data[0].cells.__getitem__, rows) for rows in groups):
            names.append(column)
    readings[:0] = [_Reading(data, [*by, column]) for column in names]
    if len(readings) > 1:
        raise question(_UNCLEAR, [_choice(reading, columns) for reading in readings[:6]])
    return readings[0]


def _has_repeats(column: _Column) -> bool:
    return len(set(column.sample)) < len(column.sample)


def _is_measured(column: _Column) -> bool:
    """Whether it holds shares, lengths or other figures that may be what the table is about."""
    has_figures = not column.numbers and all(re.search(r"\d", cell) for cell in column.sample)
    is_unknown = column.heading in ("", "count") and not column.says_when
    return column.heading in ("share", "length") or (has_figures and is_unknown)


def _is_a_sum(column: _Column, columns: Sequence[_Column]) -> bool:
    """Whether it adds up two other columns, as of a roll and its modifier, or all of them."""
    total = column.numbers[:_SHORT]
    parts = [c.numbers[: len(total)] for c in columns if c is not column and not c.counts_up]
    parts = [part for part in parts if len(part) == len(total) > 3 and any(part)]
    choices = [parts, *combinations(parts[:6], 2)] if len(parts) > 1 else []
    return any(list(map(sum, zip(*some, strict=True))) == total for some in choices)


def _choice(reading: _Reading, columns: Sequence[_Column]) -> Choice:
    """Columns are given by number where a heading would need quotes, or is shared."""
    names = Counter(column.name.casefold() for column in columns)

    def typed(some: Sequence[_Column]) -> str:
        plain = [c for c in some if c.name.isidentifier() and names[c.name.casefold()] == 1]
        return ",".join(c.name if c in plain else str(c.number) for c in some)

    options = {"column": typed(reading.data)} | ({"by": typed(reading.by)} if reading.by else {})
    return Choice(told(reading.described(), reading.unused(columns)), options)


def told(read_as: str, left_out: Sequence[str]) -> str:
    """How a table was read, ending with what was not."""
    return f"{read_as}, leaving out {listed(left_out, 12)}" if left_out else read_as


def _could_be_counts(cells: Sequence[str], kind: str, how: str, options: RollsOptions) -> bool:
    """Whether a log of values alone is short enough to be a tally. Asks if it looks like one."""
    values = _numbers(cells[: MAX_RESTS + 1])
    if options.log or not 1 < len(values) <= MAX_RESTS or set(cells) <= set(options.known_faces):
        return False
    low, high = min(values), max(values)
    are_tens = high <= 100 and not any(value % 10 for value in values) and len(set(values)) > 2
    if high <= (_sides(kind, options) or 6) or are_tens:
        return False
    is_short = len(values) <= 2 * _SHORT
    if (_is_bunched(values) and (is_short or low > 10)) or median(values) > MAX_RESTS:
        raise log_or_counts(is_block=how == _POOLED)
    return is_short


def log_or_counts(*, is_block: bool = False) -> DiceError:
    """The question about numbers that have no faces beside them, and are not like rolls."""
    choices = [
        Choice("a count for each face", {"counts": True}),
        Choice("a log of rolls", {"log": True}),
    ]
    if is_block:
        one = {"counts": True, "column": "all"}
        choices[:1] = [
            Choice("the counts of several dice", {"counts": True}),
            Choice("the counts of one die", one),
        ]
    return question("Its numbers could be counts, since they are not like fair rolls.", choices)


def _no_rolls(columns: Sequence[_Column]) -> DiceError:
    if any(column.heading == "length" for column in columns):
        return NoRollsError(
            "It holds measurements, not rolls; give it to `dicewright calipers`, with the columns "
            "face,opposite,mm."
        )
    if not any(re.search(r"\d", "".join(column.sample)) for column in columns):
        return NoRollsError("It holds text, but no rolls.")
    shares = [c for c in columns if c.heading == "share" or c.has_fractions]
    why = (
        f": {shares[0]} has shares or other fractions, so give the count instead" if shares else ""
    )
    return NoRollsError(
        f"It is not a log of rolls or a count for each face{why}. If a column does hold them, "
        f"name it with {mention('column')}."
    )


# From columns to dice


def _records(table: Table, options: RollsOptions) -> list[RollRecord]:
    """One for each column of data, in each group of rows."""
    table, how = _arranged(table, options)
    columns = _columns(table, "row" if how == _ACROSS else "column")
    reading = _reading(columns, table.title, options)
    groups = _groups(reading.by, reading.data[0])
    if len(groups) * len(reading.data) > MAX_DICE:
        raise DiceError(_TOO_MANY_DICE)
    left_out = [*reading.unused(columns), *table.left_out]
    # Among d1, d2 and d3, d8 is the eighth die, and may have any number of sides.
    are_numbered = any(re.search(r"(?i)\bd0*1\b", x) for x in [*groups, *table.headings])
    is_alone = len(groups) == len(reading.data) == 1

    def cut(column: _Column | None, rows: Sequence[int]) -> Sequence[str]:
        cells = column.cells if column else ()
        return [cells[row] for row in rows] if cells and len(groups) > 1 else cells

    records = []
    for (group, rows), (n, column) in product(groups.items(), enumerate(reading.data, 1)):
        own = column.name if column.heading in ("", "total") and not group else ""
        name = joined((group, (column.name or f"die {n}") if reading.data[1:] else own))
        kind = "" if are_numbered else joined((name, table.title if is_alone else ""))
        if not any(cells := cut(column, rows)):
            continue
        try:
            if reading.is_counts:
                record = counted(cut(reading.faces, rows), cells, options)
            else:
                cells = [*"".join(cells)] if _is_run_together(column, options) else cells
                could_be = _could_be_counts(cells, kind, how, options) and not column.heading
                record = replace(logged(cells, options), could_be_counts=could_be)
        except DiceError as error:
            raise error.within("" if is_alone else name) from None
        record = replace(record, name=_name(table.title, name), kind=kind, faces=options.faces)
        unused = [*left_out, *record.left_out]
        records.append(replace(record, read_as=reading.described(how), left_out=unused))
    return records


def _groups(by: Sequence[_Column], column: _Column) -> Mapping[str, Sequence[int]]:
    """The rows of each die. A blank continues the name above, as when cells are merged."""
    if not by:
        return {"": range(len(column.cells))}
    groups: dict[str, list[int]] = defaultdict(list)
    spelling: dict[str, str] = {}
    label = cache(face_label)
    continued = (accumulate(c.cells, _or_above) for c in by)
    for row, name in enumerate(map(cache(joined), zip(*continued, strict=True))):
        groups[spelling.setdefault(label(name), name)].append(row)
    return groups


def _or_above(above: str, cell: str) -> str:
    return cell or above


def _is_run_together(column: _Column, options: RollsOptions) -> bool:
    """Whether its rolls were typed with nothing between them, as HTTH or 35261."""
    words = set(column.sample[:-1] or column.sample)
    text, shortest = "".join(words), min(map(len, words))
    if shortest < 4 or not words.isdisjoint(options.known_faces):
        return False
    if not text.isdecimal():
        return set(text) <= set("ht") or len(set(text)) <= min(6, len(text) / 4)
    is_d6 = shortest > 4 and set(text) <= set("123456")
    if not (is_d6 or (options.log and shortest > 4) or max(map(len, words)) >= 10):
        return False
    if (options.sides or 0) > 10:
        raise DiceError("Its digits run together; put a space or a comma between the rolls.")
    return True


def logged(cells: Sequence[str], options: RollsOptions) -> RollRecord:
    """The record of one die's rolls, in order. An empty cell is a gap."""
    labels = {cell: face_label(cell) for cell in set(cells)}
    sequence = list(map(labels.__getitem__, filter(None, cells)))
    counts = Counter(sequence)
    if len(counts) > MAX_FACES:
        raise DiceError(f"It has over {MAX_FACES:,} different values, so is not a die's rolls.")
    known = options.known_faces
    words = [label for label in counts if _whole(label) is None and label not in known]
    is_numeric = 2 * len(words) < len(counts)
    is_text = len(words) > 5 or len(words) < len(counts) or " " in "".join(words)
    is_text = is_text or any(map(heading, words))
    if words and len(counts) == len(sequence) <= 2 * len(words) and is_text:
        raise NoRollsError("It holds text, but no rolls.")
    for word in words:  # one that is as common as the other values is a face, such as "skull"
        _refuse_no_value(word)
        is_rare = counts[word] * (3 if is_numeric else 10) * len(counts) < len(sequence)
        if is_rare or (is_numeric and re.search(r"\d", word) and not _FRACTION.fullmatch(word)):
            raise DiceError(
                f"{quoted(word)} stands among rolls that are not like it. Correct or remove it; "
                f"if it is a face, give {mention('faces')}; if it starts another die, put an "
                "empty line above it."
            )
    return RollRecord(counts, sequence, read_as="a log of rolls")


def counted(faces: Sequence[str], cells: Sequence[str], options: RollsOptions) -> RollRecord:
    """The record of one die's counts, of these faces or else of its faces in order."""
    known, left_out = options.known_faces, []
    *above, last = _numbers(cells) or [0]
    is_bare = not faces[-1] if faces else len(above) > 3 and len(cells) != options.sides
    if is_bare and last == sum(above) == _whole(cells[-1]):
        faces, cells, left_out = faces[:-1], cells[:-1], ["the total"]
    if not faces:
        faces = known if len(known) == len(cells) else [str(n + 1) for n in range(len(cells))]
    rows = [(face, cell) for face, cell in zip(faces, cells, strict=True) if face or cell]
    while len(rows) > 2 and not rows[-1][1]:  # the column is shorter than that of a larger die
        rows.pop()
    if len(rows) > MAX_FACES:
        raise DiceError(
            f"It lists more than {MAX_FACES:,} faces; for a log, use {mention('log', True)}."
        )
    counts: dict[str, int] = {}
    for face, cell in rows:
        label = face_label(face)
        count = _whole(cell) if cell.strip("-\N{EN DASH}\N{EM DASH}") else 0
        if count is None or count < 0 or re.fullmatch(r"0\d\d", cell):
            raise DiceError(
                f"The count for face {quoted(face)} is {quoted(cell)}, not a whole number of rolls."
            )
        if not face:
            raise DiceError(f"The count {quoted(cell)} has no face beside it.")
        if label in counts:
            raise DiceError(
                f"The face {quoted(face)} is listed twice; for several dice, use {mention('by')}, "
                f"and for a log, {mention('log', True)}."
            )
        if label not in known:
            _refuse_no_value(label)
            if re.search(r"\b(totals?|sum)\b", label):
                raise DiceError(
                    f"The row {quoted(face)} has {count:,}, but those above it add up to "
                    f"{sum(counts.values()):,}; correct or remove it, or, if it is a face, give "
                    f"{mention('faces')}."
                )
        counts[label] = count
    return RollRecord(counts, None, read_as="a table of counts", left_out=left_out)


def _refuse_no_value(label: str) -> None:
    if _NO_VALUE.fullmatch(label):
        raise DiceError(f"{quoted(label)} stands where a face should be; correct or remove it.")
