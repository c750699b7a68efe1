"""Judging recorded rolls."""

import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from dicewright.fairness.audit.verdict import percent, roughly
from dicewright.fairness.rolls.records import MOST_FACES, Record, face_label
from dicewright.fairness.rolls.statistics import Assessment, assess, serial_p_value
from dicewright.polyhedra.errors import DiceError
from dicewright.polyhedra.vectors import Floats, Ints

_USUAL_SIDES = (2, 3, 4, 6, 8, 10, 12, 20, 30, 100)


@dataclass(frozen=True)
class Expectation:
    sides: int | None = None
    faces: tuple[str, ...] = ()  # a label given twice is expected twice as often
    odds: str = ""  # weights in the order of the faces, or as face=weight
    alpha: float = 0.05
    tolerance: float = 0.1


def judge_rolls(record: Record, expected: Expectation) -> dict[str, Any]:
    notes: list[str] = []
    weights = _weights(record, expected, notes)
    faces = list(weights)
    if strays := [face for face in record.counts if face not in weights]:
        raise DiceError(
            f'"{strays[0][:40]}" was rolled, but is not a face of this die; '
            "correct it, or give --sides or --faces."
        )
    if len(faces) < 2:
        raise DiceError(
            "Only one face appears; give --sides or --faces to say what the others are."
        )
    counts = np.array([record.counts.get(face, 0) for face in faces])
    if not counts.sum():
        raise DiceError("It holds no rolls.")
    odds = np.array(list(weights.values())) / sum(weights.values())
    found = assess(counts, odds, expected.alpha, expected.tolerance)

    serial = None
    if record.sequence is not None:
        index = {face: i for i, face in enumerate(faces)}
        serial = serial_p_value(np.array([index[roll] for roll in record.sequence]))
        if serial < expected.alpha:
            notes.append(
                f"Each roll seems to depend on the one before (p = {serial:.2g}), which weakens "
                "every figure here. Was the die shaken well, and is the log in the order rolled?"
            )
    return {
        "name": record.name,
        "rolls": int(counts.sum()),
        "counts": dict(zip(faces, counts.tolist(), strict=True)),
        "expected": dict(zip(faces, odds.tolist(), strict=True)),
        "intervals": dict(zip(faces, np.transpose([found.low, found.high]).tolist(), strict=True)),
        "chi2": found.chi2,
        "p_value": found.p_value,
        "method": found.method,
        "serial_p_value": serial,
        "kind": found.kind,
        "within": found.within,
        "rolls_needed": found.rolls_needed,
        "verdict": _verdict(found, faces, counts, odds, expected),
        "notes": notes,
    }


def _verdict(
    found: Assessment, faces: list[str], counts: Ints, odds: Floats, expected: Expectation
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
            f"Fair to within {np.ceil(found.within * 1000) / 10:g}%: with {1 - expected.alpha:.1%} "
            "confidence, no face is further than that from its share."
        ).replace(".0% conf", "% conf")
    assert found.rolls_needed is not None
    return (
        f"Too few rolls to tell. Nothing stands out yet (p = {found.p_value:.2g}), but a face could "
        f"still be {percent(found.within)} from its share. About {roughly(found.rolls_needed)} "
        f"rolls in all are needed to bring that within {100 * expected.tolerance:g}%."
    )


def _weights(record: Record, expected: Expectation, notes: list[str]) -> dict[str, float]:
    entries = [
        entry
        for entry in re.split(";" if ";" in expected.odds else ",", expected.odds)
        if entry.strip()
    ]
    if entries and all("=" in entry for entry in entries):
        pairs = (entry.rpartition("=") for entry in entries)
        return {face_label(face.strip()): _weight(weight) for face, _, weight in pairs}
    faces = Counter(map(face_label, expected.faces)) or Counter(
        _faces(record, expected.sides or len(entries) or None, notes)
    )
    if not entries:
        return {face: float(times) for face, times in faces.items()}
    if len(entries) != len(faces):
        raise DiceError(f"--expect has {len(entries)} numbers, but the die has {len(faces)} faces.")
    if not all(re.fullmatch(r"-?\d+", face) for face in faces):
        notes.append(f"The expected odds were taken in this order: {', '.join(faces)}.")
    return dict(zip(faces, map(_weight, entries), strict=True))


def _weight(text: str) -> float:
    try:
        weight = (
            float(Fraction(text.strip(" %").replace(",", ".")))
            if len(text) < 30 and "e" not in text.lower()
            else 0
        )
    except (ValueError, ZeroDivisionError):
        weight = 0
    if weight <= 0:
        raise DiceError(
            f'--expect: "{text.strip()}" should be a number above 0, such as 2, 0.25 or 1/6.'
        )
    return weight


def _faces(record: Record, sides: int | None, notes: list[str]) -> list[str]:
    """Every face of the die, with those that never came up."""
    seen = list(record.counts)
    numeric = all(re.fullmatch(r"-?\d+", face) for face in seen)
    if record.sequence is not None or numeric:
        seen.sort(key=int if numeric else None)
    named = re.search(r"\bd(\d{1,3})\b", record.name, re.IGNORECASE)
    if (
        sides is None
        and named
        and len(seen) <= int(named[1]) >= max(map(int, seen) if numeric else [0])
    ):
        sides = int(named[1])
    if sides == len(seen):
        return seen

    full = _run_through([int(face) for face in seen], sides, record) if numeric and seen else None
    if full is not None:
        spelling = {int(face): face for face in seen}
        faces = [spelling.get(n, "00" if (n, full.step) == (0, 10) else str(n)) for n in full]
        if sides is None and (missing := [face for face in faces if face not in record.counts]):
            notes.append(
                f"Taken to have {len(faces)} sides, of which {', '.join(missing[:12])} never came up; "
                "give --sides or --faces if that is wrong."
            )
        return faces
    if sides is None:
        if record.sequence is not None:
            notes.append(
                f"Taken to have only the {len(seen)} faces that came up; give --faces if it has more."
            )
        return seen
    if sides < len(seen) or (
        numeric
        and record.sequence is not None
        and len(seen) > sides / 2
        and int(seen[0]) >= 0
        and _mostly_within(record, sides)
    ):
        return [str(n + 1) for n in range(sides)] if numeric else seen[:sides]
    return seen + [f"(unseen {n + 1})" for n in range(sides - len(seen))]


def _mostly_within(record: Record, sides: int) -> bool:
    """Whether values beyond 1 to `sides` are so rare as to be slips of the pen."""
    inside = sum(count for face, count in record.counts.items() if 1 <= int(face) <= sides)
    return inside > 0.9 * sum(record.counts.values())


def _run_through(numbers: list[int], sides: int | None, record: Record) -> range | None:
    """The usual run of values (1 to N, 0 to N-1, or tens) that these belong to, if any."""
    if len(set(numbers)) < len(numbers):  # both 0 and 00
        return None
    step = (
        10
        if all(n % 10 == 0 for n in numbers) and (len(numbers) > 2 or "00" in record.counts)
        else 1
    )
    first = 0 if numbers[0] == 0 or (step == 10 and numbers[-1] < 100) else step
    reached, rolls = (numbers[-1] - first) // step + 1, sum(record.counts.values())
    if numbers[0] < 0 or reached > (sides or MOST_FACES):
        return None
    if sides is None:
        # With so many rolls, a die with that many sides would have shown more of them.
        if len(numbers) < 0.7 * reached * (1 - np.exp(-rolls / reached)):
            return None
        sides = reached
        if record.sequence is not None:  # the highest face may be one that never came up
            usual = next((n for n in _USUAL_SIDES if n >= reached), reached)
            sides = (
                usual
                if len(numbers) < reached or usual == reached + 1 or rolls < 5 * usual
                else reached
            )
    return range(first, first + step * sides, step)
