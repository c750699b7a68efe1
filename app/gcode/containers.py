"""The three kinds of G-code file, opened so that their text can be replaced."""

import json
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_BE, BOM_UTF32_LE
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import md5
from io import SEEK_END, BytesIO, TextIOWrapper
from itertools import islice
from typing import IO
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import ZipFile

from dicewright.core.archives import ZIP_MAGIC, open_archive, refuse_a_pointer, unpacked
from dicewright.core.messages import DiceError, UnsupportedError

MAX_GCODE_BYTES = 1_000_000_000

_LINES_AT_ONCE = 10_000
_MARKS = {  # of byte order, longest first
    BOM_UTF32_LE: "utf-32-le",
    BOM_UTF32_BE: "utf-32-be",
    BOM_UTF8: "utf-8",
    BOM_UTF16_LE: "utf-16-le",
    BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class Plate:
    text: bytes
    settings: Sequence[str] = ()  # the slicer's, where the file keeps them apart from the text
    names: Mapping[str, str] = field(default_factory=dict)  # of objects that the text only numbers

    def lines(self) -> Iterator[str]:
        """The lines with their endings. Bytes that are not text survive, to be written back."""
        buffer = BytesIO(self.text)
        buffer.seek(len(self._mark))
        try:
            yield from TextIOWrapper(buffer, self.encoding, self._errors, "")
        except UnicodeError:
            raise DiceError("It is damaged, or is not G-code.") from None

    def with_lines(self, lines: Iterable[str]) -> "Plate":
        buffer, remaining = BytesIO(), iter(lines)
        buffer.write(self._mark)
        while some := list(islice(remaining, _LINES_AT_ONCE)):
            buffer.write("".join(some).encode(self.encoding, self._errors))
        return replace(self, text=buffer.getvalue())

    @property
    def encoding(self) -> str:
        """The name of its encoding, in which stray bytes count as UTF-8."""
        return _MARKS.get(self._mark) or json.detect_encoding(self.text[:4])

    @property
    def _mark(self) -> bytes:
        return next(filter(self.text.startswith, _MARKS), b"")

    @property
    def _errors(self) -> str:
        """Only UTF-8 can write stray bytes back."""
        return "surrogateescape" if self.encoding == "utf-8" else "strict"


@dataclass(frozen=True)
class GcodeFile:
    suffix: str  # that files of its kind have
    plates: Sequence[Plate]
    with_plates: Callable[[Sequence[Plate]], bytes]  # the whole file, holding these instead


def open_gcode(file: IO[bytes]) -> GcodeFile:
    """Open text, a sliced 3MF or binary G-code, going by content since slicers rename files."""
    if file.seek(0, SEEK_END) > MAX_GCODE_BYTES:
        raise UnsupportedError(f"It is over the limit of {MAX_GCODE_BYTES // 10**6:,} MB.")
    file.seek(0)
    data = file.read()
    refuse_a_pointer(data)
    if data.startswith(b"GCDE"):
        return _binary(data)
    if data.startswith(ZIP_MAGIC):
        return _sliced_3mf(data)
    return GcodeFile(".gcode", [Plate(data)], lambda plates: plates[0].text)


def _binary(data: bytes) -> GcodeFile:
    from .bgcode import BinaryGcode

    binary = BinaryGcode.read(data, MAX_GCODE_BYTES)
    plate = Plate(binary.text, binary.settings)
    return GcodeFile(".bgcode", [plate], lambda plates: binary.with_text(plates[0].text))


def _sliced_3mf(data: bytes) -> GcodeFile:
    archive = open_archive(BytesIO(data), MAX_GCODE_BYTES)
    members = {name: unpacked(archive, name) for name in archive.namelist()}
    names = [name for name in members if name.lower().endswith(".gcode")]
    names.sort(key=lambda name: (len(name), name))
    if not names:
        raise DiceError("It holds no G-code; export the sliced plate, not the project.")

    def with_plates(plates: Sequence[Plate]) -> bytes:
        changed = {name: plate.text for name, plate in zip(names, plates, strict=True)}
        for name in names:
            checksum = md5(changed[name], usedforsecurity=False).hexdigest().upper()
            changed[f"{name}.md5"] = checksum.encode()
        with ZipFile(buffer := BytesIO(), "w") as written:
            written.comment = archive.comment
            for entry in open_archive(BytesIO(data), MAX_GCODE_BYTES).infolist():
                written.writestr(entry, changed.get(entry.filename, members[entry.filename]))
        return buffer.getvalue()

    objects = _object_names(members.get("Metadata/slice_info.config", b""))
    plates = [Plate(members[name], names=objects) for name in names]
    return GcodeFile(".gcode.3mf", plates, with_plates)


def _object_names(slice_info: bytes) -> dict[str, str]:
    """The names by number, from the record that Bambu Studio and OrcaSlicer keep of a slice."""
    try:
        objects = fromstring(slice_info).iter("object")
    except ParseError:
        return {}
    return {each.get("identify_id", ""): each.get("name", "") for each in objects}
