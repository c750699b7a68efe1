"""dicewright shapes"""

from argparse import ArgumentParser, Namespace
from itertools import groupby

from dicewright.polyhedra.catalogue import SHAPES

from .terminal import declare_json, print_json, print_table


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="list every member of each axial family")
    declare_json(parser)


def run(given: Namespace) -> int:
    keys = ("name", "family", "rests", "symmetry", "order")
    if given.json:
        print_json({"shapes": [{key: getattr(s, key) for key in keys} for s in SHAPES.values()]})
        return 0
    rows: list[tuple[object, ...]] = []
    for family, members in groupby(SHAPES.values(), lambda shape: shape.family):
        shapes = list(members)
        first, last = shapes[0], shapes[-1]
        if given.all or not first.n:
            rows += [shape[: len(keys)] for shape in shapes]
        else:
            rests = "N" if first.rests == first.n else "2N"
            name = f"{family}-N, N from {first.n} to {last.n}"
            rows.append((name, family, rests, f"DN{first.symmetry[-1]}", "4N"))
    print_table(keys, rows)
    return 0
