"""The `invent` command."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from dicewright.commands.odds.odds import Odds, odds_of
from dicewright.core.messages import DiceError, letter, listed, mention
from dicewright.core.options import Number, Options, Whole, ending_in, force_option, option
from dicewright.core.writing import Output, signed
from dicewright.design import files
from dicewright.design.resolve import from_table
from dicewright.design.tournament import MAX_COMPARED, Tournament, magic_columns
from dicewright.polyhedra.catalogue import MAX_RESTS

from .search import invent as search

_MAX_TEXT = 5_000
_USUAL_SIDES = 6
_wanted = partial(option, None, group="What to find (give one)")
_SUMMARIES = {
    "proven best": "Proven best: with {sides} sides, the weakest win cannot be more than "
    "{weakest}.",
    "best found": "The best found, with a weakest win of {weakest}. It is not proven best.",
    "constructed": "Made by construction, with no search. It is not claimed to be best.",
    "impossible": "Impossible: no dice of {sides} sides win over half their games as these rules "
    f"ask. Try more {mention('sides')}.",
    "none found": "None found in the time, though none is ruled out. Try more "
    f"{mention('time_limit')} or more {mention('sides')}.",
}


def from_ballots(ballots: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    """A die for each candidate. Each ballot is a band of values, with its favourite highest.

    Faces from different bands win and lose equally often, so the majority decides each pair.
    """
    candidates = list(ballots[0])
    for ballot in ballots:
        if sorted(ballot) != sorted(set(candidates)):
            raise DiceError(
                f'Each ballot must rank the same candidates once each, which "{">".join(ballot)}" '
                "does not."
            )
    dice = {
        name: [
            len(candidates) * (band + 1) - ballot.index(name) for band, ballot in enumerate(ballots)
        ]
        for name in candidates
    }
    if not Tournament(dice).cycles:
        raise DiceError("The majorities on these ballots form no cycle; try ABC,BCA,CAB.")
    return dice


class InventOptions(Options):
    beats: str | None = _wanted('such as "fire>grass,grass>water,water>fire"', metavar="RULES")
    cycle: Whole | None = _wanted("N dice, each beating the next", ge=1, le=1000)
    magic: Whole | None = _wanted("the columns of a magic square of order N", ge=1, le=MAX_COMPARED)
    ballots: str | None = _wanted("rankings such as ABC,BCA,CAB or x>y>z,...", metavar="BALLOTS")
    sides: Whole | None = option(None, f"of each die (default {_USUAL_SIDES})", ge=1, le=10**6)
    time_limit: Number = option(20, "for the search", metavar="SECONDS", ge=0.1, le=86_400)
    save_design: Annotated[Path, ending_in(".toml")] | None = option(
        None, "write a design file for `build`", metavar="FILE.toml", short="-o"
    )
    force: bool = force_option()


CONTROLS = InventOptions.controls()


class Invention(Odds):
    dice: Mapping[str, tuple[int, ...]]
    optimal: bool  # whether they are proven best
    status: str
    weakest: Fraction | None  # of the wins that were asked for
    summary: str
    files: tuple[str, ...]

    def lines(self) -> list[str]:
        return [self.summary, "", *super().lines()] if self.dice else [self.summary]

    def next_step(self) -> list[str]:
        return [f"\nSaved. Build it with: dicewright build {path} --gift" for path in self.files]


def invent(**given: Any) -> Invention:
    """Find dice that beat each other in a given way.

    Give one of `beats` ("fire>grass,grass>water"), the length of a `cycle`, the order of a `magic`
    square, and `ballots` ("ABC,BCA,CAB"). `save_design` is a design file to write.
    """
    options = InventOptions.checked(given)
    ways = options.model_dump(include={"beats", "cycle", "magic", "ballots"})
    if sum(way is not None for way in ways.values()) != 1:
        raise DiceError(f"Give one of {listed([*map(mention, ways)])}.")
    path, sides = options.save_design, options.sides
    saved = Output(path, force=options.force) if path else None

    status, weakest = "constructed", None
    if options.magic is not None:
        if options.magic < 3 or options.magic % 2 == 0:
            raise DiceError("The magic square must be of odd order, 3 or more.")
        dice = {letter(i): faces for i, faces in enumerate(magic_columns(options.magic))}
    elif options.ballots is not None:
        dice = from_ballots(_chains(options.ballots, "ballots", spelled=True))
    else:
        rules = _rules(options.beats, options.cycle)
        status, dice, weakest = search(rules, sides or _USUAL_SIDES, options.time_limit)
    if status == "constructed" and sides:
        dice = {name: _repeated(faces, sides) for name, faces in dice.items()}

    odds = odds_of(Tournament(dice))
    if dice and saved:
        odds = replace(odds, replaced=saved.write(_design(dice, saved.path.stem)))
    return Invention(
        **vars(odds),
        dice={name: tuple(faces) for name, faces in dice.items()},
        optimal=status == "proven best",
        status=status,
        weakest=weakest,
        summary=_SUMMARIES[status].format(sides=sides or _USUAL_SIDES, weakest=weakest),
        files=(str(path),) if dice and path else (),
    )


def _rules(beats: str | None, cycle: int | None) -> list[tuple[str, str]]:
    """Each is a winner and a loser."""
    if cycle is not None:
        ring = [letter(i) for i in range(cycle)]
        return list(pairwise(ring + ring[:1]))
    chains = _chains(beats or "", "beats", spelled=False)
    return [rule for chain in chains for rule in pairwise(chain)]


def _chains(text: str, option: str, *, spelled: bool) -> list[list[str]]:
    """Lists of names, each ranked above the next. With `spelled`, ABC means A>B>C."""

    def refusal(reason: str) -> DiceError:
        return DiceError(mention(option) + reason, option)

    if len(text) > _MAX_TEXT:
        raise refusal(f" is too large: the limit is {_MAX_TEXT:,} characters.")
    spellings: dict[str, str] = {}  # Fire and fire are one die
    chains = []
    for entry in filter(None, map(str.strip, re.split("[,;\n]", text))):
        names = re.split(r"\s*(?:->|>|\sbeats\s)\s*", entry)
        if spelled and len(names) == 1:
            names = list(entry.lower().replace(" ", ""))
        if len(names) < 2 or not all(0 < len(name) <= 60 and name.isprintable() for name in names):
            raise refusal(f': "{entry[:60]}" should look like rock>scissors, all in quotes.')
        chains.append([spellings.setdefault(name.casefold(), name) for name in names])
    if not chains:
        raise refusal(" is empty.")
    if len(spellings) > MAX_COMPARED or (spelled and len(chains) > MAX_RESTS):
        raise refusal(f" is too large: the limit is {MAX_COMPARED} dice of {MAX_RESTS} sides.")
    return chains


def _repeated(faces: list[int], sides: int) -> list[int]:
    if sides % len(faces) or sides > MAX_RESTS:
        raise DiceError(
            f"These dice have {len(faces)} values, so {mention('sides')} must be a multiple of "
            f"that, up to {MAX_RESTS}.",
            "sides",
        )
    return sorted(faces * (sides // len(faces)))


def _design(dice: dict[str, list[int]], title: str) -> bytes:
    sides = max(2, *map(len, dice.values()))
    entries = [{"name": name, "faces": faces} for name, faces in dice.items()]
    table = {"name": title, "die": f"d{sides}", "emblem": "auto", "dice": entries}
    return signed(files.dump(from_table(table, {}), str))
