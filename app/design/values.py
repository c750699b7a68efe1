"""The types of options. Each takes its value as a person would type it."""

import csv
import re
import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from dicewright.polyhedra.errors import DiceError

MOST_LABEL_CHARACTERS = 24


class Options(BaseModel):
    """A frozen group of options, whose names may be written with hyphens or underscores."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        alias_generator=lambda name: name.replace("_", "-"),
        populate_by_name=True,
        defer_build=True,
    )


def option(default: Any, group: str, description: str, flag: str = "", **limits: Any) -> Any:
    """Declare an option once, for flags, design files, the API and the web page."""
    extra: dict[str, Any] = {"group": group} | ({"flag": flag} if flag else {})
    return Field(default, description=description, json_schema_extra=extra, **limits)


def split_labels(text: str) -> list[str]:
    """Labels are separated by commas; one that holds a comma goes in double quotes."""
    try:
        return next(csv.reader([re.sub("[\r\n]", " ", text)], skipinitialspace=True)) or [""]
    except csv.Error:
        raise DiceError("One of the labels is far too long.", "faces") from None


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value.lower().removesuffix("mm").replace(",", ".") if isinstance(value, str) else value


def _numbers(value: object) -> object:
    """Several numbers in one string. With another separator, a comma is a decimal one."""
    if not isinstance(value, str):
        return value
    return re.split(r"\s*[xX;]\s*" if re.search("[xX;]", value) else r"[,\s]+", value.strip())


def _word(value: object) -> object:
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


def _text(value: object) -> object:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str):
        return getattr(value, "__fspath__", lambda: value)()
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in value.strip()):
        raise ValueError("should be one line of text, with no control characters")
    return value.strip()


def _label(text: str) -> str:
    if len(text) > MOST_LABEL_CHARACTERS and not text.startswith("@"):
        raise ValueError(f"should have at most {MOST_LABEL_CHARACTERS} characters")
    return text


AnyCase = BeforeValidator(_word)
Several = BeforeValidator(_numbers)
Number = Annotated[float, BeforeValidator(_number)]
Whole = Annotated[int, BeforeValidator(_number)]
Word = Annotated[str, AnyCase]
Text = Annotated[str, BeforeValidator(_text)]
LabelText = Annotated[Text, AfterValidator(_label)]
Labels = Annotated[
    tuple[LabelText, ...],
    BeforeValidator(lambda value: split_labels(value) if isinstance(value, str) else value),
]
