"""Finding a font, and setting text in it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np
import shapely
import uharfbuzz as hb

from dicewright.core.messages import DiceError, mention, suggestion

from .bidi import Run, runs
from .paths import FlatteningPen, Outline, fill, moved

BOLD = 700
MAX_FONT_BYTES = 64_000_000
BUNDLED = Path(str(files("fontpkg_barlow"))) / "files"
BUNDLED_BOLD = BUNDLED / "Barlow-Bold.ttf"

_FONT_FILE = re.compile(r"(.*\.(?:[ot]t[fc]|woff2?))(?:#(\d+))?", re.IGNORECASE | re.DOTALL)
_NAMES = (hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY, hb.OTNameIdPredefined.FONT_FAMILY)
_COLOUR_TABLES = {"CBDT", "COLR", "sbix"}  # such a font draws pictures, not outlines


@dataclass(frozen=True, eq=False)
class Font:
    name: str
    shaper: hb.Font
    features: dict[str, bool]

    def covers(self, text: str) -> bool:
        return all(self.shaper.get_nominal_glyph(ord(char)) for char in text)

    @lru_cache(maxsize=64)  # noqa: B019 (fonts are kept in any case)
    def outline(self, text: str, tolerance: float, spacing: float = 0.0) -> Outline:
        """Draw text in ems, on the baseline y = 0, within `tolerance` ems of the true curves."""
        glyphs, pen_x = [], 0.0
        for run in runs(text):
            drawn, pen_x = self.glyphs(run, pen_x, tolerance, spacing)
            glyphs += drawn
        shape = glyphs[0] if len(glyphs) == 1 else shapely.disjoint_subset_union_all(glyphs)
        if shape.is_empty:
            raise DiceError(
                f'The font {self.name} draws no outline for "{text}"; '
                f"choose another {mention('font')}.",
                "font",
            )
        return shape

    def glyphs(
        self, run: Run, pen_x: float, tolerance: float, spacing: float = 0.0
    ) -> tuple[list[Outline], float]:
        """Shape and draw a run rightwards from `pen_x`, and say where the pen ends, in ems."""
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(char) for char in run.text])
        buffer.direction = "rtl" if run.is_right_to_left else "ltr"
        buffer.guess_segment_properties()
        hb.shape(self.shaper, buffer, self.features)
        em, glyphs, shifts = self.shaper.face.upem, [], []
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            if info.codepoint == 0:
                rest = run.text[info.cluster :]
                raise self._lacking(next((c for c in rest if not self.covers(c)), rest[0]))
            glyphs.append(_glyph(self, info.codepoint, tolerance * em))
            shifts.append((pen_x + place.x_offset / em, place.y_offset / em))
            pen_x += place.x_advance / em + spacing
        by_point = np.repeat(
            np.reshape(shifts, (-1, 2)), shapely.get_num_coordinates(glyphs), axis=0
        )
        return list(moved(glyphs, 1 / em, by_point)), pen_x

    def _lacking(self, char: str) -> DiceError:
        other = font_covering(char)
        advice = (
            f'choose a {mention("font")} that has it, such as "{other.name}"'
            if other
            else f"no installed font has it either, so give a {mention('font')} file that does"
        )
        return DiceError(
            f'The font {self.name} has no "{char}" (U+{ord(char):04X}); {advice}.', "font"
        )


@lru_cache(maxsize=1024)
def _glyph(font: Font, glyph: int, tolerance: float) -> Outline:
    pen = FlatteningPen(tolerance)
    font.shaper.draw_glyph_with_pen(glyph, pen)
    return fill(pen.polylines())


def is_font_file(name: str) -> bool:
    return bool(_FONT_FILE.fullmatch(name)) or "/" in name or "\\" in name


def load_font(name: str | None = None, weight: int | None = None, features: str = "") -> Font:
    """Load a font by file or by installed family. `file.ttc#2` picks from a collection, from 0.

    `features` are OpenType tags, such as "onum,-kern". Figures are lining unless those say not.
    """
    if name is None or not is_font_file(name):
        return _load(name, weight, features, None)
    match = _FONT_FILE.fullmatch(name)
    path = Path(match[1] if match else name)
    if not path.is_file():
        raise DiceError(f"There is no font file {path}.", "font")
    return _load(name, weight, features, (path, path.stat().st_mtime_ns))


@lru_cache(maxsize=16)
def _load(
    name: str | None, weight: int | None, features: str, file: tuple[Path, int] | None
) -> Font:
    if name is None:
        faces = list(_faces(BUNDLED.glob("*.ttf") if weight else [BUNDLED_BOLD]))
    elif file is None:
        faces = _family(name)
    else:
        faces = _from_file(file[0], name)
    shaper = _nearest(faces, weight or BOLD)
    title = _family_names(shaper.face)[0]
    if weight and abs(shaper.get_style_value(hb.StyleTag.WEIGHT) - weight) > 150:
        raise DiceError(
            f"The font {title} has no weight near {weight}; leave out {mention('weight')}, "
            f"or use {mention('thicken')} for bolder strokes.",
            "weight",
        )
    return Font(title, shaper, _features(features, shaper.face, title))


def _from_file(path: Path, name: str) -> list[hb.Face]:
    if path.stat().st_size > MAX_FONT_BYTES:
        raise DiceError(f"{path.name} is over {MAX_FONT_BYTES // 10**6} MB.", "font")
    data = path.read_bytes()
    if data[:4] in (b"wOFF", b"wOF2"):
        data = _unpacked(data)
    faces = list(_faces_in(hb.Blob(data)))
    if not faces:
        raise DiceError(f"{path.name} is not a TTF, OTF, TTC, WOFF or WOFF2 font.", "font")
    match = _FONT_FILE.fullmatch(name)
    if match and match[2]:
        if int(match[2]) >= len(faces):
            raise DiceError(f"{path.name} holds the fonts #0 to #{len(faces) - 1}.", "font")
        return [faces[int(match[2])]]
    return faces


def _unpacked(woff: bytes) -> bytes:
    """Give the plain font inside a web font, or nothing if it is damaged."""
    from fontTools.ttLib import TTFont

    plain = BytesIO()
    try:
        font = TTFont(BytesIO(woff))
        font.flavor = None
        font.save(plain)
    except Exception:  # fontTools and brotli raise many kinds on a damaged file
        return b""
    return plain.getvalue()


def _family(name: str) -> list[hb.Face]:
    families = _installed()
    if name.casefold() not in families:
        hint = suggestion(name, families)
        raise DiceError(f'No font family "{name}" is installed; give a font file.{hint}', "font")
    return families[name.casefold()]


@lru_cache(maxsize=256)
def font_covering(text: str, weight: int = BOLD) -> Font | None:
    """Find the plainest installed font with outlines for all the text. Its name also loads it."""
    fonts = [Font(name, _nearest(_family(name), weight), {}) for name in outline_families()]
    return min(
        (font for font in fonts if font.covers(text)),
        key=lambda font: (_misfit(font.shaper, weight), "Sans" not in font.name),
        default=None,
    )


@cache
def outline_families() -> list[str]:
    """List the families with outlines, but for those that macOS hides behind a dot."""
    faces = (face for family in _installed().values() for face in family)
    names = {_family_names(f)[0] for f in faces if _COLOUR_TABLES.isdisjoint(f.table_tags)}
    return sorted(name for name in names if not name.startswith("."))


@cache
def _installed() -> dict[str, list[hb.Face]]:
    from find_system_fonts_filename import FindSystemFontsFilenameException as NoFontListError
    from find_system_fonts_filename import get_system_fonts_filename

    paths = sorted(BUNDLED.glob("*.ttf"))
    with suppress(NoFontListError):
        paths += sorted(map(Path, get_system_fonts_filename()))
    families: dict[str, list[hb.Face]] = {}
    for face in _faces(paths):
        for name in {*_family_names(face), face.get_name(hb.OTNameIdPredefined.FULL_NAME) or ""}:
            families.setdefault(name.casefold(), []).append(face)
    return families


def _faces(paths: Iterable[Path]) -> Iterator[hb.Face]:
    for path in paths:
        if path.is_file():
            yield from _faces_in(hb.Blob.from_file_path(path))


def _faces_in(blob: hb.Blob) -> Iterator[hb.Face]:
    faces = (hb.Face(blob, index) for index in range(hb.Face(blob).count))
    return (face for face in faces if face.glyph_count)


def _family_names(face: hb.Face) -> list[str]:
    return [name for name in map(face.get_name, _NAMES) if name] or ["(unnamed)"]


def _nearest(faces: Iterable[hb.Face], weight: int) -> hb.Font:
    return min((_at_weight(face, weight) for face in faces), key=lambda f: _misfit(f, weight))


def _at_weight(face: hb.Face, weight: int) -> hb.Font:
    font = hb.Font(face)
    for axis in face.axis_infos:
        if axis.tag == "wght":
            font.set_variations({"wght": min(max(weight, axis.min_value), axis.max_value)})
    return font


def _misfit(font: hb.Font, weight: int) -> tuple[float, ...]:
    """Sort upright faces first, then those of normal width, then by nearness in weight."""
    style = font.get_style_value
    return (
        style(hb.StyleTag.ITALIC) + abs(style(hb.StyleTag.SLANT_ANGLE)),
        abs(style(hb.StyleTag.WIDTH) - 100),
        abs(style(hb.StyleTag.WEIGHT) - weight),
    )


def _features(asked: str, face: hb.Face, title: str) -> dict[str, bool]:
    tags = {tag.lstrip("+-"): tag[0] != "-" for tag in asked.lower().replace(",", " ").split()}
    offered: set[str] = set()
    for table in ("GSUB", "GPOS"):
        for script, _ in enumerate(face.get_table_script_tags(table)):
            offered.update(face.get_language_feature_tags(table, script))
    if unknown := sorted(set(tags) - offered - {"lnum", "kern"}):
        raise DiceError(
            f'The font {title} has no feature "{unknown[0]}". '
            f"It has: {', '.join(sorted(offered)) or 'none'}.",
            "features",
        )
    return {"lnum": not tags.get("onum"), **tags}
