"""From the arguments to a call of the command's function, and from its result to the terminal.

A command's flags are the `CONTROLS` of its module. Their values stay text, which it checks.
"""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from glob import glob
from pkgutil import resolve_name
from typing import Any, NamedTuple, NoReturn

from dicewright import __version__
from dicewright.core.messages import Control, DiceError, as_flag, suggestion, worded

from .terminal import complain, progress_bar, report, say


class Command(NamedTuple):
    """What the command line knows of a command before it is imported."""

    summary: str
    operand: str = ""  # in brackets if it may be left out, and with dots if there may be several
    operand_help: str = ""
    prompt: str = ""  # for a command that reads standard input when it is given no file
    is_slow: bool = False  # it tells of its progress


COMMANDS = {
    "build": Command(
        "make a die or a set, balanced and verified",
        "TARGET",
        "d2 to d120, d%, a shape, a set or a .toml design file",
        is_slow=True,
    ),
    "centre": Command(
        "centre each die in sliced G-code, by changing hidden plastic",
        "[FILE]",
        "G-code: text, .gcode.3mf or .bgcode",
    ),
    "shapes": Command("list the solids"),
    "sets": Command("list the named sets"),
    "icons": Command(
        "search the icons that a face can show",
        "[WORD]",
        "such as shield; without it, all are listed",
    ),
    "audit": Command(
        "say how fair a die is, from its mesh or its G-code",
        "FILE...",
        "STL, 3MF, OBJ, PLY, GLB or G-code",
        is_slow=True,
    ),
    "mend": Command(
        "make anyone's die fair, without changing how it looks",
        "FILE...",
        "STL, 3MF, OBJ, PLY or GLB",
    ),
    "calipers": Command(
        "say how fair a die is, from the distances across it",
        "[FILE]",
        "CSV, xlsx or text with the columns face,opposite,mm; - for standard input",
        prompt="Type a line such as 1,6,15.92 for each pair of faces",
    ),
    "rolls": Command(
        "say how fair a die is, from real rolls",
        "[FILE]",
        "CSV, xlsx, text or chat; - for standard input",
        prompt="Paste the rolls",
    ),
    "odds": Command(
        "work out who beats whom in a set", "[SET]", "a named set or a .toml design file"
    ),
    "invent": Command("find dice that beat each other as you say"),
    "serve": Command("design and audit dice in a local web page"),
}
_FUNCTIONS = {"build": "dicewright:build_files", "serve": "dicewright.web.serve:serve"}
_METAVARS = {"number": "N", "whole": "N", "numbers": "N,N", "text": "TEXT"}


class _Parser(argparse.ArgumentParser):
    def add_controls(self, controls: Sequence[Control]) -> None:
        headings = dict.fromkeys(control.group for control in controls if control.group)
        groups = {heading: self.add_argument_group(heading) for heading in headings}
        for control in controls:
            flags = filter(None, [control.short, f"--{control.flag}"])
            groups.get(control.group, self).add_argument(*flags, **_as_argument(control))

    def with_values_attached(self, arguments: list[str]) -> list[str]:
        """Join each flag to a value that starts with a hyphen, such as the faces -1,+1."""
        flags = {flag: action for action in self._actions for flag in action.option_strings}
        joined: list[str] = []
        for argument in arguments:
            needs_value = bool(joined) and joined[-1] in flags and flags[joined[-1]].nargs is None
            if needs_value and argument.startswith("-") and argument.partition("=")[0] not in flags:
                joined[-1] += f"={argument}"
            else:
                joined.append(argument)
        return joined

    def error(self, message: str) -> NoReturn:
        flags = [flag for action in self._actions for flag in action.option_strings]
        unknown = message.removeprefix("unrecognized arguments: ")
        hint = (
            suggestion(unknown.split()[0], flags) if unknown != message and unknown.strip() else ""
        )
        raise DiceError(f"{message[0].upper()}{message[1:]}.{hint} See `{self.prog} --help`.")


def run_command(arguments: Sequence[str] | None) -> int:
    # The matrices here are tiny. BLAS threads only slow the start, and sets fork their own workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every package's metadata
    gc.set_threshold(1_000_000)  # imports make many objects, and little garbage
    atexit.register(gc.freeze)  # a last collection would take a fifteenth of a set's time
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except DiceError as error:
        complain(worded(error.template, as_flag))
    except OSError as error:
        complain(f"{error.filename or 'A file'}: {error.strerror or error}.")
    except KeyboardInterrupt:  # within another program, which keeps its own Ctrl-C
        complain("Stopped.")
        return 130
    return 2


def _run(arguments: list[str]) -> int:
    name = arguments[0].lower() if arguments else "--help"
    name = "centre" if name == "center" else name
    if name in ("-h", "--help", "help"):
        say("usage: dicewright COMMAND [options]\n\nFair dice for 3D printers.\n\ncommands:")
        say(*(f"  {each:10}{command.summary}" for each, command in COMMANDS.items()))
        say("\nStart with `dicewright build rpg --preview`. Each command has its own --help.")
        return 0
    if name == "--version":
        say(f"dicewright {__version__}")
        return 0
    if name not in COMMANDS:
        hint = suggestion(name, COMMANDS)
        raise DiceError(f'There is no command "{arguments[0]}".{hint} See `dicewright --help`.')
    command, function = COMMANDS[name], resolve_name(_FUNCTIONS.get(name, f"dicewright:{name}"))
    parser = _parser(name, getattr(sys.modules[function.__module__], "CONTROLS", ()))
    given = vars(parser.parse_intermixed_args(parser.with_values_attached(arguments[1:])))
    as_json, operands = given.pop("json", False), _operands(command, given)
    with progress_bar() as progress:
        given |= {"progress": progress} if command.is_slow else {}
        given |= {"workers": None} if name == "build" else {}
        result = function(*operands, **given)
    return report(result, as_json=as_json) if result else 0


def _parser(name: str, controls: Sequence[Control]) -> _Parser:
    command = COMMANDS[name]
    parser = _Parser(
        f"dicewright {name}",
        usage=" ".join(filter(None, ["%(prog)s", command.operand, "[options]"])),
        description=command.summary,
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
    )
    if operand := command.operand:
        parser.add_argument(
            "operand",
            nargs={"]": "?", ".": "+"}.get(operand[-1], 1),
            metavar=operand.strip("[.]"),
            help=command.operand_help.replace("%", "%%"),
        )
    if name != "serve":
        parser.add_argument("--json", action="store_true", help="print one JSON object, alone")
    parser.add_controls(controls)
    return parser


def _as_argument(control: Control) -> dict[str, Any]:
    settings: dict[str, Any] = {"dest": control.name, "help": control.description}
    usual = control.default
    if control.kind == "switch":
        settings["action"] = argparse.BooleanOptionalAction if control.negatable else "store_true"
    else:
        usual = ",".join(f"{number:g}" for number in usual) if isinstance(usual, tuple) else usual
        settings["help"] += f" (default {usual})" if usual else ""
        settings["metavar"] = (
            control.metavar or "|".join(control.choices) or _METAVARS[control.kind]
        )
    settings |= {"action": "append"} if control.repeats else {}
    settings |= {"nargs": "?", "const": True} if control.may_be_bare else {}
    return settings | {"help": settings["help"].replace("%", "%%")}


def _operands(command: Command, given: dict[str, Any]) -> list[Any]:
    """Takes them out of `given`. Windows' shells leave *.stl for the program to expand."""
    typed = given.pop("operand", [])
    operands = [typed] if isinstance(typed, str) else typed
    if command.operand.endswith("..."):
        return [name for pattern in operands for name in _matching(pattern)]
    if not command.prompt or operands not in ([], ["-"]) or (not operands and "across" in given):
        return operands
    if sys.stdin.isatty():
        print(
            f"{command.prompt}, then press Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr
        )
    return [sys.stdin.buffer]


def _matching(pattern: str) -> list[str]:
    return [pattern] if os.path.lexists(pattern) else sorted(glob(pattern)) or [pattern]  # noqa: PTH207
