"""Running G-code as a printer would, to find every bead of plastic."""

import re
from collections.abc import Iterable, Iterator
from math import atan2, ceil, cos, hypot, sin, sqrt, tau
from typing import NamedTuple

import numpy as np

from dicewright.polyhedra.errors import DiceError
from dicewright.polyhedra.mesh import arc_step
from dicewright.polyhedra.vectors import Floats

from .comments import Commentary

_CHUNK = 600_000  # numbers: 100,000 beads
_MOST_TOOLS = 64  # higher T numbers are a firmware's private commands
_FURTHEST = 1e5  # mm
_COMMAND = re.compile(r"(?:N\d+\s*)?([GMT])0*(\d+)(?![\d._])(.*)", re.IGNORECASE)
_PLAIN_MOVE = re.compile(
    r"G[01](?: F[0-9.]++)?+"
    + "".join(f"(?: {axis}([-0-9.]++))?+" for axis in "XYZE")
    + r"(?: F[0-9.]++)?+ *+(?:;.*+)?+\n"
)
_WORD = re.compile(r"([A-Z])\s*([-+]?(?:[\d.,]+|INF|NAN))")


class Path(NamedTuple):
    """An unbroken run of beads."""

    first: int  # its first bead in the chunk
    label: str
    tool: int
    is_outer_wall: bool
    marked: bool | None  # whether it is part of a die; None where the file has not said


class Chunk(NamedTuple):
    beads: Floats  # (n, 6): x and y at each end, then z and mm of filament
    paths: list[Path]


class Machine:
    def __init__(self) -> None:
        self.commentary = Commentary()
        self._tool = 0
        self._relative = self._relative_e = False
        self._shift = dict.fromkeys("XYZ", 0.0)  # from G92

    def run(self, lines: Iterable[str]) -> Iterator[Chunk]:
        """Only positive extrusion during a move in X or Y lays plastic; the rest is retraction."""
        x = y = z = e = 0.0
        beads: list[float] = []
        paths: list[Path] = []
        broken = plain = True
        relative_e, said = False, self.commentary
        for number, line in enumerate(lines, 1):
            arc = None
            try:
                # Nearly every line is a plain move, so those skip the general parser.
                if plain and (move := _PLAIN_MOVE.fullmatch(line)):
                    new_x, new_y, new_z, new_e = move.groups()
                    to_x, to_y = float(new_x or x), float(new_y or y)
                    z, feed = float(new_z or z), float(new_e) if new_e else None
                else:
                    code, _, comment = line.partition(";")
                    command = _COMMAND.match(code := code.strip())
                    if not command:
                        broken |= said.read(code or comment.strip())
                        continue
                    name = command[1].upper() + command[2]
                    if name not in ("G0", "G1", "G2", "G3", "G92"):
                        broken |= self._set_mode(name, command[3])
                        plain = not (self._relative or any(self._shift.values()))
                        relative_e = self._relative or self._relative_e
                        continue
                    words = {
                        axis: float(value) for axis, value in _WORD.findall(command[3].upper())
                    }
                    if name == "G92":
                        e = words.get("E", e) if words else 0.0
                        for axis, here in zip("XYZ", (x, y, z), strict=True):
                            self._shift[axis] = (
                                here - words[axis] if axis in words else self._shift[axis]
                            )
                        plain = plain and not any(self._shift.values())
                        continue
                    to_x, to_y, z = map(self._target, "XYZ", (x, y, z), [words] * 3)
                    feed = words.get("E")
                    if name in ("G2", "G3"):
                        arc = _arc(x, y, to_x, to_y, words, clockwise=name == "G2")
            except DiceError:
                raise
            except (ValueError, ArithmeticError):
                raise DiceError(
                    f'Line {number} has a number that cannot be read: "{line.strip()[:60]}". '
                    "G-code takes decimal points."
                ) from None

            if feed is not None and not relative_e:
                feed, e = feed - e, feed
            if to_x == x and to_y == y and not arc:
                broken = broken or z != beads[-2]
                continue
            if feed is None or feed <= 0:
                x, y, broken = to_x, to_y, True
                continue
            if len(beads) > _CHUNK and (broken or len(beads) > 2 * _CHUNK):
                yield _chunk(beads, paths)
                beads, paths, broken = [], [], True
            if broken:
                marked = said.is_die if said.has_features else None
                paths.append(
                    Path(len(beads) // 6, said.label, self._tool, said.is_outer_wall, marked)
                )
                broken = False
            if arc:
                feed /= len(arc) + 1
                for via_x, via_y in arc:
                    beads += (x, y, via_x, via_y, z, feed)
                    x, y = via_x, via_y
            beads += (x, y, to_x, to_y, z, feed)
            x, y = to_x, to_y
        if beads:
            yield _chunk(beads, paths)

    def _target(self, axis: str, here: float, words: dict[str, float]) -> float:
        if axis not in words:
            return here
        return words[axis] + (here if self._relative else self._shift[axis])

    def _set_mode(self, name: str, arguments: str) -> bool:
        """True if what is being printed has changed."""
        match name:
            case "G90" | "G91":
                self._relative = name == "G91"
            case "M82" | "M83":
                self._relative_e = name == "M83"
            case "G28":
                self._shift = dict.fromkeys("XYZ", 0.0)
            case "G20":
                raise DiceError("It is in inches (G20); slice it again in millimetres.")
            case "M200":
                words = dict(_WORD.findall(arguments.upper()))
                on = float(words.get("D", 0)) > 0 and float(words.get("S", 1)) > 0
                self.commentary.volumetric = on
            case "M486":
                self.commentary.read_m486(arguments)
                return True
            case _ if name[0] == "T" and int(name[1:]) < _MOST_TOOLS:
                self._tool = int(name[1:])
                return True
        return False


def _arc(
    x: float, y: float, to_x: float, to_y: float, words: dict[str, float], *, clockwise: bool
) -> list[tuple[float, float]]:
    """Points along an arc, without its ends."""
    i, j, way = words.get("I", 0.0), words.get("J", 0.0), -1 if clockwise else 1
    if "R" in words and (chord := hypot(to_x - x, to_y - y)):
        rise = sqrt(max(words["R"] ** 2 / chord**2 - 0.25, 0)) * (way if words["R"] > 0 else -way)
        i, j = (to_x - x) / 2 - rise * (to_y - y), (to_y - y) / 2 + rise * (to_x - x)
    if not (radius := hypot(i, j)):
        return []
    start = atan2(-j, -i)
    sweep = way * (atan2(to_y - y - j, to_x - x - i) - start) % tau or tau
    count = min(ceil(sweep / arc_step(radius, 0.002)), 1000)
    angles = (start + way * sweep * n / count for n in range(1, count))
    return [(x + i + radius * cos(angle), y + j + radius * sin(angle)) for angle in angles]


def _chunk(beads: list[float], paths: list[Path]) -> Chunk:
    table = np.fromiter(beads, float, len(beads)).reshape(-1, 6)
    if not np.abs(table).max() < _FURTHEST:
        raise DiceError("Some of its coordinates are not finite, or are absurdly large.")
    return Chunk(table, paths)
