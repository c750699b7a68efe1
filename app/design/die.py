"""The design of one die, and what follows from its options."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from dicewright.core.messages import DiceError, mention
from dicewright.polyhedra.catalogue import (
    MAX_RESTS,
    SHAPES,
    Shape,
    default_shape,
    readable_shape,
    shape_named,
)

from .label_lists import Quoted, range_in, read_as_text, spelt_out
from .options import PERCENTILE_FACES, DieOptions, Face, FileFormat

REROLL = "reroll"

_UNCHANGED = Face.model_construct()


class Design(DieOptions):
    def __init__(self, **options: Any) -> None:
        """Raises `DiceError` for a die or a shape that does not exist."""
        super().__init__(**options)
        _ = self.solid

    @property
    def title(self) -> str:
        return self.name or self.die

    @property
    def printed_name(self) -> str:
        """What its file and its object are called. A loaded die's says that it is loaded."""
        says_so = re.search(r"(?<!not.)\bloaded$", self.title, re.IGNORECASE)
        return f"{self.title}-loaded" if self.odds and not says_so else self.title

    @property
    def written_as(self) -> FileFormat:
        return self.file_format or ("3mf" if self.inlay or self.for_slicer else "stl")

    @property
    def has_braille(self) -> bool:
        return "braille" in self.marks

    @property
    def has_numerals(self) -> bool:
        return "numerals" in self.marks

    @property
    def has_reliefs(self) -> bool:
        """Whether its marks stand in recesses, where they would hang from a face on the bed."""
        return self.has_braille or self.raised

    @property
    def has_shelves(self) -> bool:
        """Engraved marks need them too, unless an inlay holds them up or the die is for resin."""
        return self.has_reliefs or not (self.inlay or self.fins or self.mould)

    @property
    def is_self_supporting(self) -> bool:
        """Whether no layer may start in mid-air. Bumpers lift a whole face off the bed."""
        return self.has_foot if self.has_reliefs else self.has_shelves and not self.bumpers

    @property
    def has_foot(self) -> bool:
        return self.has_reliefs and self.pose is None and not self.fins

    @property
    def is_on_point(self) -> bool:
        return self.has_foot or self.fins or self.pose == "point"

    @property
    def is_skewed(self) -> bool:
        """Whether it is uneven on purpose, to cancel the errors of a printer or a slicer."""
        return any(self.aim) or bool(self.corrections) or self.printer_scale != (1, 1, 1)

    @property
    def sides(self) -> int | None:
        """The N of a dN; None where the die is named by its shape."""
        if self.die == "d%":
            return 10
        if not (match := re.fullmatch("d([0-9]{1,9})", self.die)):
            return None
        if not 2 <= int(match[1]) <= MAX_RESTS:
            raise DiceError(f"There is no {self.die}; dice run from d2 to d{MAX_RESTS}.", "die")
        return int(match[1])

    @property
    def solid(self) -> Shape:
        """The one that is named, or the usual one for so many sides."""
        if self.sides is None:
            return shape_named(self.die, "die")
        if self.shape == "crystal" and self.sides > 4:
            return SHAPES.get(f"crystal-{self.sides}") or SHAPES[f"prism-{self.sides}"]
        if self.shape:
            return shape_named(self.shape)
        if self.sides == 4 and self.has_braille:  # a tetrahedron has no top face to feel
            return SHAPES["prism-4"]
        is_axial = self.stretch != 1 or len(self.faces or ()) > self.sides  # as only a cone can be
        return default_shape(self.sides) if is_axial else readable_shape(self.sides)

    @property
    def labels(self) -> tuple[str, ...]:
        """`faces`, with their ranges spelt out unless those are text on this die."""
        typed = self._typed
        text, spelt = tuple(map(str, typed)), spelt_out(typed)
        if text == spelt or read_as_text(typed):
            return text
        return text if self.is_filled_by(text) and not self.is_filled_by(spelt) else spelt

    @property
    def _typed(self) -> list[str]:
        """A label that `face` changes is a value, so no range."""
        return [Quoted(label) if label in self.face else label for label in self.faces or ()]

    @property
    def ranges_as_text(self) -> list[str]:
        """The labels that stay as typed, though they look like ranges and have no quotes."""
        labels = self.labels
        return [label for label in self._typed if label in labels and range_in(label)]

    def is_filled_by(self, labels: Sequence[str]) -> bool:
        """Whether so many labels suit its solid, its counts and its odds."""
        if self.counts and len(self.counts) != len(labels):
            return False
        count = sum(self.counts) if self.counts else len(labels)
        return self._has_room_for(count) and (
            not self.odds or len(self.odds) in (count, len(labels))
        )

    def _has_room_for(self, count: int) -> bool:
        repeats, spare = divmod(self.solid.rests, count)
        may_be_spare = self.reroll or (not self.shape and (self.sides or 1) % count == 0)
        return repeats > 0 and (may_be_spare or not spare)

    @property
    def values(self) -> tuple[str, ...]:
        """One round of the values, before they are repeated to fill the solid."""
        if self.faces is not None:
            return self._counted(self.labels)
        if self.die == "d%":
            return PERCENTILE_FACES
        return tuple(str(n + 1) for n in range(self.sides or self.solid.rests))

    def _counted(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        if self.counts is None:
            return labels
        if len(self.counts) != len(labels):
            raise DiceError(
                f"{mention('counts')} has {len(self.counts)} numbers for {len(labels)} labels; "
                f"give one for each.{self._how_counted()}",
                "counts",
            )
        pairs = zip(labels, self.counts, strict=True)
        return tuple(label for label, count in pairs for _ in range(count))

    @property
    def shown(self) -> list[str]:
        """The label that each of `values` is shown as."""
        changed = {value: face.label for value, face in self.face.items() if face.label is not None}
        return [changed.get(value, value) for value in self.values]

    def face_for(self, key: str) -> Face:
        """The changes to a value or, for a key such as "hit#2", to its second face."""
        if not self.face:
            return _UNCHANGED
        shared, own = (self.face.get(each, _UNCHANGED) for each in (self.value_of(key), key))
        return shared.model_copy(update={name: getattr(own, name) for name in own.model_fields_set})

    def value_of(self, key: str) -> str:
        """The value that a key of `face` is about."""
        return key if key in self.values else re.sub(r"#\d+$", "", key)

    @property
    def weights(self) -> tuple[float, ...]:
        """`odds`, for each of `values`. A weight for a counted label is shared among its faces."""
        odds = self.odds or ()
        if not self.counts or len(odds) != len(self.counts):
            return odds
        pairs = zip(odds, self.counts, strict=True)
        return tuple(weight / count for weight, count in pairs for _ in range(count))

    def filled(self) -> tuple[list[str], list[str]]:
        """The values repeated as often as they fit, and a reroll for each face left over."""
        count, solid = len(self.values), self.solid
        repeats, spare = divmod(solid.rests, count)
        blamed = "counts" if self.counts else "faces" if self.faces else "shape"
        if not repeats:
            raise DiceError(
                f"{count} values are more than the {solid.rests} faces of the {solid.name}; "
                f"choose a larger die or shape.{self._how_counted()}",
                blamed,
            )
        if not self._has_room_for(count):
            fitting = ", ".join(str(n) for n in range(1, solid.rests + 1) if solid.rests % n == 0)
            raise DiceError(
                f"{count} values do not divide the {solid.rests} faces of the {solid.name} evenly "
                f"({fitting} would); add {mention('reroll', True)} to mark the spare faces to "
                f"roll again.{self._how_counted()}",
                blamed,
            )
        return list(self.values) * repeats, [REROLL] * spare

    def _how_counted(self) -> str:
        """A sentence on any label that may not have counted as its author expected."""
        for label in self._typed:
            if (found := range_in(label)) and label in self.ranges_as_text:
                return f" {label} is one label here; for a range, write {found.with_dots}."
            if found:
                return f" {label} is {len(found.labels)} labels; for text, put it in double quotes."
        if self.faces and self.faces[-1] == "" and not self.counts:
            return " The last label is a blank, as a comma at the end makes one."
        return ""

    def idle_options(self) -> dict[str, str]:
        """The options that are set but could have no effect on this die, each with the reason."""
        return self.unmet(_NEEDS)

    def problems(self) -> list[DiceError]:
        try:
            values = [value for group in self.filled() for value in group]
        except DiceError as error:
            return [error]
        idle = self.idle_options().items()
        found = [DiceError(f"{mention(name)} {reason}.", name) for name, reason in idle]
        if self.odds and len(self.weights) != len(self.values):
            needed = len(self.counts or self.values)
            message = f"{mention('odds')} needs {needed} weights, one for each label."
            found.append(DiceError(message, "odds"))
        if self.counts and not self.faces:
            found.append(DiceError(f"{mention('counts')} needs {mention('faces')}.", "counts"))
        return found + [
            DiceError(f'There is no face "{value}" to change on this die.', "face", face=value)
            for value in self.face
            if value not in (*values, *face_keys(values))
        ]


def face_keys(values: Sequence[str]) -> list[str]:
    """For each of a die's values in turn, the key of that face alone: 6#1, or hit#1 and hit#2."""
    return [f"{value}#{values[: i + 1].count(value)}" for i, value in enumerate(values)]


def _engraved(design: Design) -> bool:
    return design.has_numerals or design.marks == "pips"


_NEEDS: list[tuple[str, Callable[[Design], bool], str]] = [
    ("shape", lambda d: d.sides is not None or d.shape == d.die, "is for a dN, such as d6"),
    (
        "font weight features six_nine",
        lambda d: d.has_numerals,
        f"needs {mention('marks', 'numerals')}",
    ),
    (
        "draft",
        lambda d: d.marks == "numerals" and not d.raised,
        f"needs {mention('marks', 'numerals')}, not raised: other marks keep their form",
    ),
    ("thicken inlay", _engraved, "needs numerals or pips: Braille keeps its form"),
    (
        "mark_scale",
        lambda d: _engraved(d) and not d.has_braille,
        "needs numerals or pips alone: Braille keeps its form",
    ),
    ("emblem", lambda d: _engraved(d) or d.emblem == "auto", "needs numerals or pips"),
    ("raised", _engraved, "needs numerals or pips: Braille is always raised"),
    ("raised", lambda d: not d.inlay, f"leaves no cut for {mention('inlay', True)} to fill"),
    ("face min_depth", lambda d: d.marks != "none", "needs marks"),
    ("braille", lambda d: d.has_braille, f"needs {mention('marks', 'braille')}"),
    (
        "pip_layout",
        lambda d: (
            (d.marks, d.solid.name, d.numbering) == ("pips", "cube", "balanced")
            and sorted(d.values) == list("123456")
        ),
        "needs a cube with the pips 1 to 6, in balanced numbering",
    ),
    ("read", lambda d: d.solid.is_tetrahedron, "is for a d4 with four triangular faces"),
    ("caps", lambda d: d.solid.has_caps, "is for prisms and antiprisms with ends"),
    ("stretch", lambda d: d.solid.has_axis, "would make this solid unfair; it is for axial shapes"),
    (
        "cap_height twist",
        lambda d: d.solid.has_caps or d.solid.name == "shard",
        "is for a crystal, a shard, or a prism or antiprism with ends",
    ),
    ("diameter", lambda d: d.solid.name == "coin", "is for a coin"),
    (
        "stretch",
        lambda d: not d.diameter,
        f"cannot go with {mention('diameter')}, which settles it",
    ),
    ("for_slicer", lambda d: d.written_as == "3mf", f"is for {mention('file_format', '3mf')}"),
    ("inlay", lambda d: d.written_as != "stl", "makes two parts, which STL cannot hold; use 3MF"),
    (
        "density",
        lambda d: d.inlay or bool(d.hollow),
        f"needs {mention('inlay', True)} or {mention('hollow')}",
    ),
    ("inlay_density", lambda d: d.inlay, f"needs {mention('inlay', True)}"),
    ("fins", lambda d: d.pose != "face", f"needs {mention('pose', 'point')}"),
    ("layer", lambda d: not d.fins and d.pose != "point", "is for a die that prints on a face"),
    ("first_layer", lambda d: d.layer is not None, f"needs {mention('layer')}"),
    ("fin_contact fin_base fin_lift raft", lambda d: d.fins, f"needs {mention('fins', True)}"),
    ("corrections", lambda d: not d.odds, f"cannot go with {mention('odds')}"),
    ("aim", lambda d: d.balance, f"cannot be met with {mention('balance', False)}"),
]
