"""dicewright rolls"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .numbers import between, whole
from .reports import declare_outputs, print_sections, refuse_overwriting, write_page
from .terminal import print_json


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        metavar="FILE",
        help="CSV, xlsx or text; - for standard input",
    )
    parser.add_argument(
        "--sides", type=whole(2, 1000), metavar="N", help="how many faces the die has"
    )
    parser.add_argument(
        "--faces", default="", metavar="LABELS", help="its labels, such as 1,2,2,3,3,4"
    )
    parser.add_argument(
        "--expect",
        default="",
        metavar="ODDS",
        help="odds other than equal: 1,1,2 or heads=3,tails=1",
    )
    layout = parser.add_argument_group("Where the file could be either")
    for name, meaning in (
        ("log", "it lists rolls one by one"),
        ("counts", "it gives a count for each face"),
    ):
        layout.add_argument(
            f"--{name}", dest="layout", action="store_const", const=name, help=meaning
        )
    parser.add_argument(
        "--alpha",
        type=between(0.001, 0.5),
        default=0.05,
        help="the false-alarm rate (default 0.05)",
    )
    parser.add_argument(
        "--within",
        type=between(0.01, 100),
        default=10,
        metavar="PERCENT",
        help="how near its share every face must be shown to be, for a fair verdict (default 10)",
    )
    declare_outputs(parser)


def run(given: Namespace) -> int:
    from dicewright.auditing.presentation import ROLLS_METHOD, rolls_section
    from dicewright.auditing.rolls import Expectation, judge_table
    from dicewright.design.values import faces_of
    from dicewright.fairness.reading.tables import MOST_TABLE_BYTES

    refuse_overwriting(given.html)
    piped = given.file == "-"
    if piped and sys.stdin.isatty():
        print("Paste the rolls, then press Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr)
    with sys.stdin.buffer if piped else Path(given.file).open("rb") as file:
        data = file.read(MOST_TABLE_BYTES + 1)

    faces = tuple(faces_of(given.faces))
    expected = Expectation(given.sides, faces, given.expect, given.alpha, given.within / 100)
    reports = judge_table("standard input" if piped else given.file, data, given.layout, expected)

    if given.html:
        write_page(given.html, "Real rolls", list(map(rolls_section, reports)), ROLLS_METHOD)
    if given.json:
        print_json({"dice": reports})
    else:
        print_sections(list(map(rolls_section, reports)))
    return 0
