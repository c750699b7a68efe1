import codecs
import hashlib
import json
import struct
import zipfile
import zlib
from io import BytesIO
from pathlib import Path

import heatshrink2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicewright import DiceError
from dicewright.gcode.bgcode import from_meatpack, meatpack
from dicewright.gcode.containers import MAX_GCODE_BYTES, Plate, open_gcode

TEXT = b";TYPE:Perimeter\nM104 S215\nG1 X10.5 Y-2 E.25\nG2 X1 Y2 I3 J4 E1\n; caf\xc3\xa9\nT1\n"
LONG = b"".join(b"G1 X%d Y%d E.%d\n;WIDTH:0.4\n" % (i, i * i % 97, i) for i in range(6_000))


def opened(data):
    return open_gcode(BytesIO(data))


def rewritten(data, *texts):
    return opened(data).with_plates([Plate(text) for text in texts])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"], ids=repr)
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_a_new_line_is_all_that_changes_in_text(mark, encoding, ending):
    text = ending.join(["G90", "; café\f 20 °C", "", "G1 X1  ", "M84"])
    file = opened(mark + text.encode(encoding))
    (plate,) = file.plates
    lines = list(plate.lines())
    assert (len(lines), lines[0]) == (5, f"G90{ending}")
    changed = file.with_plates([plate.with_lines([f"; new{ending}", *lines])])
    assert changed == mark + f"; new{ending}{text}".encode(encoding)


@given(st.binary(max_size=40))
def test_any_bytes_come_back_as_they_were(data):
    for start in (b"G1 X1\r\n", codecs.BOM_UTF8):
        plate = Plate(start + data)
        assert plate.with_lines(plate.lines()).text == start + data


@given(st.binary(max_size=40))
def test_bytes_that_may_be_wide_text_come_back_or_are_refused_as_not_being_so(data):
    for text in (data, codecs.BOM_UTF16_BE + data):
        plate = Plate(text)
        try:
            again = plate.with_lines(plate.lines())
        except DiceError:
            with pytest.raises(UnicodeError):
                text.decode(json.detect_encoding(text[:4]))
        else:
            assert again.text == text


def test_text_cut_within_a_character_is_refused():
    with pytest.raises(DiceError, match="damaged"):
        list(Plate("G90\n".encode("utf-16")[:-1]).lines())


def sliced_3mf(plates, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := BytesIO(), "w", method) as archive:
        archive.comment = b"from a slicer"
        picture = zipfile.ZipInfo("Metadata/plate_1.png", (2020, 1, 2, 3, 4, 6))
        archive.writestr(picture, bytes(range(256)))
        for number, text in plates.items():
            archive.writestr(f"Metadata/plate_{number}.gcode", text)
            checksum = hashlib.md5(text).hexdigest().upper()
            archive.writestr(f"Metadata/plate_{number}.gcode.md5", checksum)
        archive.writestr("3D/dé.model", "<model/>")
    return buffer.getvalue()


def members(data):
    archive = zipfile.ZipFile(BytesIO(data))
    return {
        entry.filename: (archive.read(entry), entry.date_time, entry.compress_type)
        for entry in archive.infolist()
    }


def test_the_plates_of_a_3mf_come_in_the_order_of_their_numbers():
    file = opened(sliced_3mf({10: b"ten", 2: b"two", 1: b"one"}))
    assert [plate.text for plate in file.plates] == [b"one", b"two", b"ten"]


def test_only_the_changed_plate_of_a_3mf_and_its_checksum_change():
    data = sliced_3mf({10: b"ten", 2: b"two", 1: b"one"})
    changed = rewritten(data, b"one", b"abc", b"ten")
    before, after = members(data), members(changed)
    assert list(after) == list(before)
    assert {name: after[name][0] for name in after if after[name] != before[name]} == {
        "Metadata/plate_2.gcode": b"abc",
        "Metadata/plate_2.gcode.md5": b"900150983CD24FB0D6963F7D28E17F72",  # RFC 1321
    }
    assert zipfile.ZipFile(BytesIO(changed)).comment == b"from a slicer"


def test_a_3mf_that_is_not_sliced_says_so():
    with pytest.raises(DiceError, match="export the sliced plate"):
        opened(sliced_3mf({}))


def block(kind, data, compression=0, parameters=b"\0\0", checked=True):
    """A block of binary G-code, laid out as libbgcode's specification has it."""
    head = struct.pack("<HHI", kind, compression, len(data))
    if compression == 1:
        data = zlib.compress(data)
    elif compression:
        data = heatshrink2.compress(data, window_sz2=9 + compression, lookahead_sz2=4)
    whole = head + (struct.pack("<I", len(data)) if compression else b"") + parameters + data
    return whole + (struct.pack("<I", zlib.crc32(whole)) if checked else b"")


def preamble(checked=True):
    return (
        struct.pack("<4sIH", b"GCDE", 1, checked)
        + block(3, b"printer_model=MK4\n", checked=checked)
        + block(5, b"picture", parameters=struct.pack("<HHH", 0, 16, 16), checked=checked)
        + block(2, b"filament_density=1.27\nlayer_height=0.2\n", 1, checked=checked)
    )


def binary(text=TEXT, compression=3, packed=True, checked=True):
    data = meatpack(text) if packed else text
    return preamble(checked) + block(1, data, compression, bytes([2 * packed, 0]), checked)


def unpacked_sizes(data):
    """Of the blocks after the preamble, which must be compressed and have checksums."""
    at, sizes = len(preamble()), []
    while at < len(data):
        size, stored = struct.unpack_from("<II", data, at + 4)
        at, sizes = at + 18 + stored, [*sizes, size]
    return sizes


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("compression", range(4))
def test_binary_gcode_is_written_as_it_was_packed(compression, packed, checked):
    data = binary(TEXT, compression, packed, checked)
    (plate,) = opened(data).plates
    assert plate == Plate(TEXT, ["filament_density=1.27", "layer_height=0.2"])
    new = b"; new\n" + TEXT
    assert rewritten(data, new) == binary(new, compression, packed, checked)


@pytest.mark.parametrize("start", [b"", b";" + b"x" * 70_000 + b"\n"], ids=["usual", "long line"])
def test_binary_gcode_is_written_in_blocks_that_a_printer_can_hold(start):
    data = rewritten(binary(packed=False), start + LONG)
    assert opened(data).plates[0].text == start + LONG
    assert [size for size in unpacked_sizes(data) if size > 65_535] == [len(start)] * bool(start)


def test_each_block_of_meatpack_stands_alone():
    assert opened(rewritten(binary(), LONG)).plates[0].text == LONG


def test_comments_are_kept_in_a_file_whose_encoding_had_none():
    data = preamble() + block(1, meatpack(b"G90\n"), 3, b"\1\0")
    assert rewritten(data, TEXT) == binary(TEXT)


def test_text_that_meatpack_cannot_hold_is_written_plain():
    text = "M117 ÿÿ\n".encode("cp1252")
    assert rewritten(binary(), text) == binary(text, packed=False)


ON, OFF, NO_SPACES, RESET = b"\xff\xff\xfb", b"\xff\xff\xfa", b"\xff\xff\xf7", b"\xff\xff\xf9"


@pytest.mark.parametrize(
    ("packed", "text"),
    [
        (ON + b"\x1d\xeb\xa1\xc5", b"G1 X1.5\n"),
        (ON + NO_SPACES + b"\x1d\x2e\xfbY\xc3", b"G1 X2 E Y3\n"),
        (ON + b"\x1fT\xcc\xffMS\xc0", b"T1\nMS0\n"),
        (ON + OFF + b"; a b\n" + ON + b"\x9d\xc0" + RESET + b"M84\n", b"; a b\nG90\nM84\n"),
    ],
)
def test_meatpack_worked_from_its_table(packed, text):
    assert from_meatpack(packed) == text


def test_meatpack_is_written_by_its_table():
    moves, comment = b"\x1d\x2e\x3fY\xab\xc5", b"; a\n"
    expected = ON + NO_SPACES + moves + OFF + comment + ON + b"\x1fT\xcc"
    assert meatpack(b"G1 X2 Y3 E.5\n; a\nT1\n") == expected


@pytest.mark.parametrize(
    "line",
    [b"G4 S1", b"G29 P9 X10 T", b"G1 X1 ; Easy X", b"M117 Fine  DAY", b"G1 X1 \r", b"G12 P1 S3"],
)
def test_a_command_keeps_its_spaces_through_meatpack(line):
    text = b"G1 X1\n" + line + b"\nG1 X2\n"
    assert from_meatpack(meatpack(text)) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"GCDE\1\0", "cut short"),
        (preamble(), "holds no G-code"),
        (binary()[:-9], "cut short"),
        (binary().replace(b"MK4", b"MK3"), "checksum"),
        (binary().replace(b"GCDE\1", b"GCDE\2"), "newer kind"),
        (preamble() + block(1, TEXT, 0, b"\7\0"), "newer kind"),
        (preamble() + block(1, TEXT, 4), "cannot be unpacked"),
        (preamble() + block(1, ON + b"\x1d\xffM", 0, b"\2\0"), "cannot be unpacked"),
        (sliced_3mf({1: TEXT})[:-40], "cut short"),
        (sliced_3mf({1: TEXT}, zipfile.ZIP_STORED).replace(b"S215", b"S315"), "damaged"),
    ],
    ids=range(10),
)
def test_a_damaged_file_says_why(data, cause):
    with pytest.raises(DiceError, match=cause):
        opened(data)


@pytest.mark.parametrize("data", [binary(), sliced_3mf({1: TEXT})], ids=["binary", "3mf"])
def test_a_file_cut_short_anywhere_is_refused(data):
    assert opened(data).plates[0].text == TEXT
    for size in range(4, len(data) - len("from a slicer")):
        with pytest.raises(DiceError):
            opened(data[:size])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "checked"),
    [
        (binary(), True),
        (binary(compression=0, checked=False), False),
        (binary(checked=False), False),
        (sliced_3mf({1: TEXT}), True),
        (sliced_3mf({1: TEXT}, zipfile.ZIP_LZMA), True),
    ],
    ids=range(5),
)
def test_a_file_with_any_byte_wrong_is_rewritten_or_refused(data, checked):
    """Where there are checksums, damage never reaches the G-code."""
    assert opened(data).plates[0].text == TEXT
    refused = 0
    for at in range(4, len(data)):
        for flip in (0x01, 0xFF):
            try:
                file = opened(data[:at] + bytes([data[at] ^ flip]) + data[at + 1 :])
                again = file.with_plates(file.plates)
            except DiceError:
                refused += 1
            else:
                (plate,) = opened(again).plates
                assert plate.text == TEXT or not checked
    assert refused


def test_text_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "sparse.gcode").open("w+b") as file:
        file.truncate(MAX_GCODE_BYTES + 1)
        with pytest.raises(DiceError, match="over the limit"):
            open_gcode(file)


def test_a_print_past_the_limit_does_not_stop_a_slicers_export(cli):
    with Path("huge.gcode").open("wb") as file:
        file.truncate(MAX_GCODE_BYTES + 1)
    result = cli("centre", "huge.gcode")
    assert result.status == 0
    assert result.out == "It is over the limit of 1,000 MB.\nLeft huge.gcode as it was.\n"


def test_a_file_that_would_unpack_past_the_limit_is_refused():
    too_large = struct.pack("<I", MAX_GCODE_BYTES + 1)
    packed, archive = bytearray(block(1, TEXT, 1, checked=False)), bytearray(sliced_3mf({1: TEXT}))
    packed[4:8] = too_large
    entry = archive.index(b"PK\1\2")
    archive[entry + 24 : entry + 28] = too_large
    for data in (preamble(checked=False) + packed, archive):
        with pytest.raises(DiceError, match="unpacks to more"):
            opened(data)


def test_a_block_that_understates_its_size_is_refused():
    understated = bytearray(block(1, LONG, 1, checked=False))
    understated[4:8] = struct.pack("<I", 10)
    with pytest.raises(DiceError, match="cannot be unpacked"):
        opened(preamble(checked=False) + understated)
