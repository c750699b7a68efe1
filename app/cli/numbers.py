"""Numbers on the command line, checked as they are read."""

from argparse import ArgumentTypeError
from collections.abc import Callable


def between(least: float, most: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = float(text.rstrip("%").replace(",", "."))
        except ValueError:
            value = float("nan")
        if not least <= value <= most:
            raise ArgumentTypeError(f"should be a number from {least:,} to {most:,}, not {text!r}")
        return value

    return read


def whole(least: int, most: int) -> Callable[[str], int]:
    """Takes 1000000, 1,000,000 and 1e6 alike."""

    def read(text: str) -> int:
        value = between(least, most)(text.replace(",", ""))
        if not value.is_integer():
            raise ArgumentTypeError(f"should be a whole number, not {text!r}")
        return int(value)

    return read
