"""The errors that every layer shares."""

from collections.abc import Iterable


class DiceError(ValueError):
    """Bad input. The message names the cause and the way out.

    `option` is the design option to change, where a single one is to blame.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class TooSmallError(DiceError):
    """A larger die would work. Whoever knows the size adds it to the message.

    `factor` is a guess at how much larger, and `otherwise` is another way out.
    """

    def __init__(
        self, cause: str, factor: float = 1.1, otherwise: str = "", option: str = "size"
    ) -> None:
        super().__init__(cause, option)
        self.factor, self.otherwise = factor, otherwise


class VerificationError(Exception):
    """A die that was built failed a check, so it must not be written."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that offers the known word nearest to `word`, or nothing if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word[:80].lower(), list(known), n=1)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
