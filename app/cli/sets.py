"""dicewright sets"""

from argparse import ArgumentParser, Namespace

from dicewright.design.resolve import named_sets, resolve

from .terminal import declare_json, print_json, print_table


def declare(parser: ArgumentParser) -> None:
    declare_json(parser)


def run(given: Namespace) -> int:
    sets = [resolve(name, {}) for name in named_sets()]
    if given.json:
        listed = [
            {
                "name": dice_set.name,
                "title": dice_set.title,
                "dice": {d.title: [int(value) for value in d.values] for d in dice_set.dice},
            }
            for dice_set in sets
        ]
        print_json({"sets": listed})
    else:
        rows = [(s.name, s.title, ", ".join(design.title for design in s.dice)) for s in sets]
        print_table(("name", "title", "dice"), rows)
    return 0
