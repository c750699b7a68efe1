"""What is said to the user: errors, and the words for options, lists and numbers.

`mention("size", 34)` gives text that can go into any f-string. Each front end then words it in its
own way: as a flag, a key or a control.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from typing import Any, Literal, NamedTuple, Self

Setting = str | bool | None
"""What an option is to be set to. None names the option alone."""

Wording = Callable[[str, Setting], str]

# Unicode keeps these noncharacters for a program's own use, so no label or file holds them.
_START, _EQUALS, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_MENTION = re.compile(f"{_START}(\\w+){_EQUALS}([^{_END}]*){_END}")
_SWITCHES: dict[str, Setting] = {"": None, "True": True, "False": False}


ControlKind = Literal["switch", "choice", "number", "whole", "numbers", "text"]


class Control(NamedTuple):
    name: str
    flag: str
    description: str
    kind: ControlKind
    default: Any = None
    choices: tuple[str, ...] = ()
    least: float | None = None
    most: float | None = None
    group: str = ""  # the heading that it stands under
    metavar: str = ""
    short: str = ""  # such as -o
    negatable: bool = False  # its flag has a twin that starts with --no-
    repeats: bool = False  # its flag may be given several times
    may_be_bare: bool = False  # its flag means True when it has no value


def mention(option: str, value: str | float | bool | None = None) -> str:
    """An option by its Python name, with the value to give it, if any."""
    if isinstance(value, float):
        value = f"{value:g}"
    return f"{_START}{option}{_EQUALS}{'' if value is None else value}{_END}"


def worded(text: str, wording: Wording) -> str:
    return _MENTION.sub(lambda m: wording(m[1], _SWITCHES.get(m[2], m[2])), text)


def as_keyword(option: str, value: Setting) -> str:
    """As in a Python call: size=34."""
    return f"`{option}`" if value is None else f"{option}={literal(value)}"


def literal(value: str | bool) -> str:
    """Text goes in quotes, and numbers and switches do not."""
    is_bare = isinstance(value, bool) or re.fullmatch(r"-?\d+(\.\d+)?", value)
    return str(value) if is_bare else f'"{value}"'


_FLAGS = {"file_format": "format", "for_slicer": "for"}  # Python and TOML have these words taken


def flag_of(option: str) -> str:
    return _FLAGS.get(option, option.replace("_", "-"))


def as_flag(option: str, value: Setting) -> str:
    """As on the command line: --size 34."""
    if isinstance(value, str):
        return f"--{flag_of(option)} {value}"
    return f"--no-{flag_of(option)}" if value is False else f"--{flag_of(option)}"


def as_key(option: str, value: Setting) -> str:
    """As in a design file: size = 34."""
    key = option.replace("_", "-")
    if isinstance(value, bool):
        return f"{key} = {str(value).lower()}"
    return key if value is None else f"{key} = {literal(value)}"


def as_control(option: str, value: Setting) -> str:
    """As the page labels it: Size 34."""
    label = flag_of(option).replace("-", " ").capitalize()
    if isinstance(value, str):
        return f"{label} {value}"
    return f"{label} off" if value is False else label


class _Prose(str):
    """A result's text. It names options by flags, as the JSON does, and can be worded again."""

    template: str


def as_prose(text: str) -> str:
    if (flagged := worded(text, as_flag)) == text:
        return text
    prose = _Prose(flagged)
    prose.template = text
    return prose


def reworded(text: str, wording: Wording) -> str:
    return worded(sentences(text), wording)


def sentences(*texts: str) -> str:
    """Texts run together, with their mentions kept."""
    return " ".join(text.template if isinstance(text, _Prose) else text for text in texts if text)


def listed(things: Sequence[object], most: int = 6) -> str:
    """The things as "a, b and c". A longer list than `most` ends with how many more there are."""
    names = [str(thing) for thing in things]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def letter(index: int) -> str:
    """A name for an unnamed die: a to z, then a2 and so on."""
    rounds, place = divmod(index, 26)
    return chr(ord("a") + place) + (str(rounds + 1) if rounds else "")


def percent(share: float) -> str:
    """To about two figures: 14%, 1.4% or 0.14%."""
    if share >= 0.1:
        return f"{share:.0%}"
    return f"{share:.1%}" if share >= 0.01 else f"{share:.2%}"


def roughly(count: int) -> str:
    """To two figures, with words for millions and above."""
    for size, word in ((10**12, ""), (10**9, "billion"), (10**6, "million")):
        if count >= size:
            return f"{float(f'{count / size:.2g}'):g} {word}" if word else "over a trillion"
    return f"{int(float(f'{count:.2g}')):,}"


class Choice(NamedTuple):
    """One answer to a question about unclear input."""

    words: str  # what it would mean
    options: Mapping[str, Any]  # the keywords that say so


class DiceError(ValueError):
    """Bad input. The message names the cause and the way out.

    Where a single one is to blame, `option` is the option to change, `die` is the die's name and
    `face` is the face's value. A question lists its possible answers as `choices`.
    """

    def __init__(
        self,
        message: str,
        option: str | None = None,
        *,
        die: str | None = None,
        face: str | None = None,
        choices: Sequence[Choice] = (),
    ) -> None:
        super().__init__(worded(message, as_keyword))
        self.option, self.die, self.face, self.choices = option, die, face, choices
        self.template = message  # with its mentions, for a front end to word

    @property
    def mistakes(self) -> Sequence["DiceError"]:
        return [self]

    def within(self, place: object, *, die: str | None = None) -> Self:
        """The same error, which now starts by naming the file or die that it arose in, if any."""
        error = copy(self)
        error.template = f"{place}: {self.template}" if place else self.template
        error.args, error.die = (worded(error.template, as_keyword),), die or self.die
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        """Subclasses take other arguments, so a copy is made without calling `__init__`."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class UnsupportedError(DiceError):
    """A sound file, of a kind or a size that is not read."""


class TooSmallError(DiceError):
    """A larger die would work. Whoever knows the size adds it to the message.

    `factor` is a guess at how much larger, and `otherwise` is another way out.
    """

    def __init__(
        self,
        cause: str,
        factor: float = 1.1,
        otherwise: str = "",
        option: str = "size",
        face: str | None = None,
    ) -> None:
        super().__init__(cause, option, face=face)
        self.factor, self.otherwise = factor, otherwise


class VerificationError(Exception):
    """A die that was built failed a check, so it must not be written."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that offers the known word nearest to `word`, or nothing if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word[:80].lower(), list(known), n=1)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
