"""What slicers say about their G-code in its comments, and in a few commands."""

import re
from dataclasses import dataclass, field

_FEATURE = re.compile(
    r"(?:type:|feature:? )\s*(.*)|((?:outer|inner) perimeter|solid layer|infill|bridge|gap fill"
    r"|skirt|raft|(?:dense )?support|prime pillar|ooze shield|(?:ex|in)ternal single extrusion)",
    re.IGNORECASE,
)
_NOT_THE_DIE = re.compile(r"skirt|brim|raft|support|tower|pillar|shield|custom|purge|prime|flush")
_OUTER_WALL = re.compile("external perimeter|outer wall|wall-outer|outer perimeter")
_OBJECT = re.compile(
    r"(?:printing object |mesh:|exclude_object_start name="
    r"|start printing object, unique label )(.*)",
    re.IGNORECASE,
)
_END_OF_OBJECT = re.compile("stop printing object|mesh:nonmesh|exclude_object_end", re.IGNORECASE)
_FILAMENT = re.compile(
    r"filament_?(densit|diameter)(?:y|ies|s)?\s*[=:,]\s*([\d.,;| ]+)", re.IGNORECASE
)
_HEIGHT = re.compile(r"(?:layer_)?height: ?(\d*\.?\d+)", re.IGNORECASE)
_NEW_LAYER = ("LAYER_CHANGE", "CHANGE_LAYER")
_VOLUMETRIC = re.compile(r"use_volumetric_e = 1|flavor:UltiGCode", re.IGNORECASE)


@dataclass
class Commentary:
    """The state that the comments so far have set."""

    has_features: bool = False
    is_die: bool = False  # whether the present feature is part of an object
    is_outer_wall: bool = False
    label: str = ""  # of the present object
    densities: list[float] = field(default_factory=list)  # for each tool
    diameters: list[float] = field(default_factory=list)
    volumetric: bool = False  # whether E is in cubic millimetres
    first_layer: float | None = None  # its thickness, where that is stated and there is no raft
    _layers_to_die: int = 0  # begun by the time that a die is
    _die_begun: bool = False
    _numbered: dict[str, str] = field(default_factory=dict)  # names from M486
    _number: str = ""

    def read(self, text: str) -> bool:
        """Take in a comment or a named command. True if what is being printed has changed."""
        if match := _FEATURE.fullmatch(text):
            feature = (match[1] or match[2] or "").lower()
            self.has_features, self.is_die = True, not _NOT_THE_DIE.search(feature)
            self.is_outer_wall = bool(_OUTER_WALL.match(feature))
            self._die_begun |= self.is_die
        elif _END_OF_OBJECT.match(text):
            self.label = ""
        elif match := _OBJECT.match(text):
            self.label = (
                self.label if text.startswith("start") and self.label else match[1].strip("'\" ")
            )
        elif match := _FILAMENT.fullmatch(text):
            numbers = [float(number) for number in re.findall(r"\d+\.?\d*|\.\d+", match[2])]
            (self.densities if match[1].lower() == "densit" else self.diameters)[:] = numbers
            return False
        else:
            self.volumetric |= bool(_VOLUMETRIC.fullmatch(text))
            if not self._die_begun:
                self._read_first_layer(text)
            return text[:5].upper() == "LAYER"
        return True

    def _read_first_layer(self, text: str) -> None:
        if text.upper() in _NEW_LAYER:
            self._layers_to_die, self.first_layer = self._layers_to_die + 1, None
        elif self._layers_to_die == 1 and (match := _HEIGHT.fullmatch(text)):
            self.first_layer = self.first_layer or float(match[1])

    def read_m486(self, arguments: str) -> None:
        """Objects as Marlin numbers them: S picks one, and A names it."""
        if match := re.search(r"(?:^|\s)S(-?\d+)", arguments):
            self._number = match[1]
        if match := re.search(r"(?:^|\s)A(.+)", arguments):
            self._numbered[self._number] = match[1].strip("'\" ")
        unnamed = "" if self._number in ("", "-1") else f"object {self._number}"
        self.label = unnamed and f"{self._numbered.get(self._number, 'object')} id:{self._number}"
