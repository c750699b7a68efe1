"""The `rolls` command, and its verdict on each die."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from io import StringIO
from os import PathLike
from pathlib import PurePath
from typing import IO, Any

import numpy as np

from dicewright.commands.verdicts import Verdict, Verdicts
from dicewright.core.messages import DiceError, mention, percent, roughly
from dicewright.core.results import FilePath, optional
from dicewright.core.tables import name_of, read_sheets
from dicewright.core.vectors import Floats, Ints
from dicewright.design.options import faces_of
from dicewright.engraving.numbering import arrange
from dicewright.export.html_report import Facet, Line, Section
from dicewright.physics.statistics import Assessment, assess, serial_p_value
from dicewright.polyhedra.catalogue import MAX_RESTS, default_shape
from dicewright.polyhedra.solid import make_solid

from .faces import Expected, expected_of
from .options import BLANK_FACE, RollsOptions, as_cell, face_label
from .reading import RollRecord, counted, log_or_counts, logged, records_in, told

CONTROLS = RollsOptions.controls()

_CAPTION = "How often each value came up, on a usual die. Yours may be laid out otherwise."


class RolledDie(Verdict):
    """What the rolls of one die show. Each mapping is by face."""

    read_as: str  # how its rolls were found in the file
    sum: str | None = optional()  # such as 2d6, where each "face" is a total
    rolls: int
    counts: Mapping[str, int]
    expected: Mapping[str, float]  # odds
    intervals: Mapping[str, tuple[float, float]]  # of the true odds; they hold together
    chi2: float
    p_value: float
    method: str  # by which that was found
    alpha: float  # below which it means bias, allowing for the number of dice
    serial_p_value: float | None  # for each roll's depending on the last; None for counts
    within: float  # the largest bias that the intervals still allow
    rolls_needed: int | None

    def section(self) -> Section:
        """Its verdict and facts, a line for each face, and those faces coloured on a usual die."""
        lines, biases = [], {}
        for face, count in self.counts.items():
            odds, (low, high), share = self.expected[face], self.intervals[face], count / self.rolls
            cells = [face, f"{count:,}", f"{share:.2%}", f"{odds:.2%}", f"{low:.2%} to {high:.2%}"]
            lines.append(Line(cells, low / odds - 1, high / odds - 1))
            biases[face] = share / odds - 1
        freedom = "1 degree" if len(lines) == 2 else f"{len(lines) - 1} degrees"
        facts = {
            "read as": self.read_as,
            "rolls": f"{self.rolls:,}",
            "chi-squared": f"{self.chi2:.2f} on {freedom} of freedom",
            "p-value": f"{self.p_value:.3g} ({self.method})",
        }
        if self.serial_p_value is not None:
            facts["dependence"] = f"p = {self.serial_p_value:.3g} for each roll on the one before"
        facets = [] if self.sum else _usual_die(biases)  # no face shows a total
        return Section(
            name=self.name,
            verdict=self.verdict,
            facts=list(facts.items()),
            notes=self.notes,
            facets=facets,
            body=np.concatenate([facet.corners for facet in facets] or [np.zeros((0, 3))]),
            caption=_CAPTION,
            columns=["total" if self.sum else "face", "count", "share", "expected", "interval"],
            lines=lines,
            range_title="bias, with its interval",
        )


class Rolls(Verdicts[RolledDie]):
    TITLE = "Real rolls"
    METHOD = (
        "The counts are tested with Pearson's chi-squared. With few rolls its p-value is exact, or "
        "found by Monte Carlo. A face that never came up still counts.",
        "Each face has a Clopper-Pearson interval, widened for the number of faces (Bonferroni), "
        "so that all hold together. A die is called fair only to within what those intervals rule "
        "out.",
        "With several dice in a file, the false-alarm rate is divided equally among them, so that "
        "it is the chance of calling any fair one biased.",
        "For a log, successive pairs are tested for dependence. The tests assume that the number "
        "of rolls was fixed beforehand: stopping at the first bad result overstates bias.",
    )


def rolls(source: FilePath | IO[bytes] | Iterable[Any] | Mapping[Any, int], **given: Any) -> Rolls:
    """Say how fair a die is from a file or table of rolls, a sequence, or a count for each face.

    `column` picks the rolls of a table, `by` splits its rows into dice, and `log` or `counts` says
    which it is. A file that can be read in two ways raises a `DiceError` that has the keywords
    for each as its `choices`. With `sum`, such as "2d6", each roll is a total. `within` is in
    percent, and `html` is a page to write.
    """
    options = RollsOptions.checked(given)
    page = options.page([source])
    if options.log and options.counts:
        raise DiceError(f"Give {mention('log', True)} or {mention('counts', True)}, not both.")
    if options.sum and (options.sides or options.faces or options.expect):
        raise DiceError(
            f"{mention('sum')} settles the faces and their odds, so cannot go with "
            f"{mention('sides')}, {mention('faces')} or {mention('expect')}.",
            "sum",
        )
    stream: Any = source
    if hasattr(stream, "to_csv"):  # a pandas table or series, whose index may be the faces
        is_unnamed = stream.ndim == 1 and stream.name is None
        stream = StringIO(stream.to_csv(header=["rolls"] if is_unnamed else True))
    is_file = isinstance(stream, str | PathLike) or hasattr(stream, "read")
    origin = name_of(stream) if is_file and not hasattr(source, "to_csv") else ""
    try:
        records = records_in(read_sheets(stream), options) if is_file else [_given(stream, options)]
        dice = tuple(_judged(records, options, PurePath(origin).stem or "rolls"))
    except DiceError as error:
        raise error.within(origin) from None
    return Rolls(dice=dice).written_to(page)


def faces_named(die: str) -> list[str]:
    """The faces of a die given as 6, d6 or by its labels, spelt as `rolls` spells them."""
    return [face_label(face) or BLANK_FACE for face in faces_of(die, blanks=True)]


def _given(values: Iterable[Any] | Mapping[Any, int], options: RollsOptions) -> RollRecord:
    """The record of a program's list of rolls or counts, or of its count for each face."""
    if options.column or options.by:
        raise DiceError(f"{mention('column')} and {mention('by')} are for a table.")
    given = list(values)
    if given and np.ndim(given[0]):
        raise DiceError("Give one die's rolls, such as one column, and not a whole table.")
    cells = list(map(as_cell, given))
    if isinstance(values, Mapping):
        return counted(cells, list(map(as_cell, values.values())), options)
    return counted((), cells, options) if options.counts else logged(cells, options)


def _judged(records: Sequence[RollRecord], options: RollsOptions, name: str) -> Iterator[RolledDie]:
    """The verdict on each die. One that has no name of its own takes this one, or a number."""
    for n, record in enumerate(records, 1):
        record = replace(record, name=record.name or (f"die {n}" if records[1:] else name))
        try:
            die = _tested(record, expected_of(record, options), options, len(records))
            if record.could_be_counts and die.kind == "biased":
                raise log_or_counts()
        except DiceError as error:
            raise error.within(record.name if records[1:] else "") from None
        yield die


def _tested(record: RollRecord, expected: Expected, options: RollsOptions, among: int) -> RolledDie:
    """The false-alarm rate is shared equally `among` all the dice tested (Bonferroni)."""
    faces, notes = list(expected.weights), list(filter(None, [expected.assumed, *record.notes]))
    counts = np.array([record.counts.get(face, 0) for face in faces])
    odds = np.array(list(expected.weights.values())) / sum(expected.weights.values())
    alpha = options.alpha / among
    found = assess(counts, odds, alpha, options.within / 100)
    if alpha <= found.p_value < options.alpha:
        notes.append(
            f"Alone, p = {found.p_value:.2g} would mean bias, but among {among} dice it takes "
            f"p < {alpha:.2g}. To settle it, roll this die afresh and test it by itself."
        )

    if record.could_be_counts:
        notes.append(
            f"Each number was taken as a roll; for a tally, give {mention('counts', True)}."
        )

    serial = None
    if record.sequence is not None:
        index = {face: i for i, face in enumerate(faces)}
        serial = serial_p_value(np.fromiter(map(index.get, record.sequence), int))
        if serial < alpha:
            notes.append(
                f"Each roll seems to depend on the one before (p = {serial:.2g}), which weakens "
                "every figure here. Was the die shaken well, and is the log in the order rolled?"
            )
    totals = f", as totals of {expected.total}" if expected.total else ""
    next_step = _next_step(expected) if found.kind == "biased" else ""
    return RolledDie(
        name=record.name,
        read_as=told(record.read_as + totals, record.left_out),
        sum=str(expected.total) if expected.total else None,
        rolls=int(counts.sum()),
        counts=dict(zip(faces, counts.tolist(), strict=True)),
        expected=dict(zip(faces, odds.tolist(), strict=True)),
        intervals={f: (float(found.low[i]), float(found.high[i])) for i, f in enumerate(faces)},
        chi2=found.chi2,
        p_value=found.p_value,
        method=found.method,
        alpha=alpha,
        serial_p_value=serial,
        kind=found.kind,
        bias=float(np.abs(counts / counts.sum() / odds - 1).max()),
        worst_bias=(float(max(0, *(found.low / odds - 1), *(1 - found.high / odds))), found.within),
        within=found.within,
        rolls_needed=found.rolls_needed,
        verdict=f"{_verdict(found, faces, counts, odds, options)} {next_step}".strip(),
        notes=tuple(notes),
    )


def _verdict(
    found: Assessment, faces: list[str], counts: Ints, odds: Floats, options: RollsOptions
) -> str:
    rolls = int(counts.sum())
    if found.kind == "biased":
        worst = int((np.abs(counts - rolls * odds) / np.sqrt(odds * (1 - odds))).argmax())
        seen, low, high = (
            np.array([counts[worst] / rolls, found.low[worst], found.high[worst]]) / odds[worst] - 1
        )
        return (
            f'Biased (p = {found.p_value:.2g}). "{faces[worst]}" came up {percent(abs(seen))} '
            f"{'more' if seen > 0 else 'less'} often than expected; "
            f"its true bias lies between {low:+.1%} and {high:+.1%}."
        ).replace("p = 0)", "p < 1e-300)")
    if found.kind == "fair":
        return (
            f"Fair to within {np.ceil(found.within * 1000) / 10:g}%: with {1 - options.alpha:.1%} "
            "confidence, no face is further than that from its share."
        ).replace(".0% conf", "% conf")
    assert found.rolls_needed is not None
    return (
        f"Too few rolls to tell. Nothing stands out yet (p = {found.p_value:.2g}), but a face "
        f"could still be {percent(found.within)} from its share. About "
        f"{roughly(found.rolls_needed)} rolls in all are needed to bring that within "
        f"{options.within:g}%."
    )


def _next_step(expected: Expected) -> str:
    if expected.total:
        return "To find which die is at fault, record each one separately."
    if len(expected.weights) == 2:  # calipers give a coin no verdict
        return "To confirm it, roll a fresh series."
    return "To see whether its shape is the cause, measure it with `dicewright calipers`."


def _usual_die(biases: dict[str, float]) -> Sequence[Facet]:
    if len(biases) > MAX_RESTS:
        return []
    solid = make_solid(default_shape(len(biases)).name)
    repeats, spare = divmod(solid.rests, len(biases))
    values = arrange(solid, list(biases) * repeats, [""] * spare, range(solid.rests), "balanced")
    return [Facet(solid.polytope.corners(i), v, biases.get(v, 0)) for i, v in enumerate(values)]
