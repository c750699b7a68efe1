"""The options described for a form, so that flags and the web page come from one definition."""

from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from .dice_set import Extras
from .die import Design, flag_of

Kind = Literal["switch", "choice", "number", "whole", "numbers", "text"]


class Control(NamedTuple):
    name: str
    flag: str
    group: str
    description: str
    kind: Kind
    default: Any
    choices: tuple[str, ...]
    least: float | None
    most: float | None


def controls() -> list[Control]:
    """Every option that takes one value. `die` is the target, and `face` is a table."""
    found = []
    for options in (Design, Extras):
        for name, field in options.model_fields.items():
            if name in ("die", "face"):
                continue
            assert isinstance(field.json_schema_extra, dict)
            limits = {
                bound: getattr(rule, bound)
                for rule in field.metadata
                for bound in ("gt", "ge", "le")
                if hasattr(rule, bound)
            }
            bare = _bare(field.annotation)
            kind = _kind(bare)
            found.append(
                Control(
                    name,
                    flag_of(name, options),
                    str(field.json_schema_extra["group"]),
                    field.description or "",
                    kind,
                    field.default,
                    get_args(bare) if kind == "choice" else (),
                    limits.get("ge", limits.get("gt")),
                    limits.get("le"),
                )
            )
    return found


def _bare(annotation: Any) -> Any:
    """The type inside `Annotated[T, ...] | None`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def _kind(bare: Any) -> Kind:
    if get_origin(bare) is Literal:
        return "choice"
    if get_origin(bare) is tuple and ... not in get_args(bare):
        return "numbers"
    simple: dict[Any, Kind] = {bool: "switch", float: "number", int: "whole"}
    return simple.get(bare, "text")
