"""The `build` command: one die, a set of them, or all their files."""

from dataclasses import replace
from functools import cached_property
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import numpy as np
from pydantic import StrictBool

from dicewright.core.messages import DiceError, mention
from dicewright.core.options import Options, Text, ending_in, force_option, option
from dicewright.core.results import FilePath, Progress, unwatched
from dicewright.core.writing import Output, Writer, file_stem, is_someones_project, signed
from dicewright.design import files
from dicewright.design.design_warnings import unused_flags
from dicewright.design.dice_set import DiceSet, Extras
from dicewright.design.die import Design
from dicewright.design.options import FileFormat
from dicewright.design.resolve import from_table, resolve

from . import batch
from .blueprint import at_one_size
from .die_report import DieReport
from .finished import FinishedDie, encoded, require_held
from .making import make
from .summary import Build

if TYPE_CHECKING:
    from trimesh import Trimesh

Target = FilePath | Design


class BuildOptions(Options):
    output: Path = option(
        ".", "the folder to write to", metavar="DIR", short="-o", validate_default=True
    )
    save_design: Annotated[Path | StrictBool, ending_in(".toml")] = option(
        False, "also write a design file that builds the same bytes again",
        metavar="FILE", may_be_bare=True,
    )  # fmt: skip
    force: bool = force_option()
    slicer_profile: Path | None = option(
        None, "also slice each die with PrusaSlicer, and centre its G-code",
        metavar="FILE.ini", group="Slicing",
    )  # fmt: skip
    slicer: Text | None = option(
        None, "PrusaSlicer, if it is not found by itself", metavar="PROGRAM", group="Slicing"
    )


CONTROLS = [*Design.controls(), *Extras.controls(), *BuildOptions.controls()]


class Die(DieReport, eq=False, repr=False):
    """A die that has been built and has passed the verifier."""

    _finished: FinishedDie

    __eq__, __hash__ = object.__eq__, object.__hash__  # two builds are two dice

    @property
    def design(self) -> Design:
        return self._finished.design

    @cached_property
    def report(self) -> dict[str, Any]:
        return self.to_dict()

    @cached_property
    def mesh(self) -> "Trimesh":
        """A copy of its body as it is saved, in mm, with any fins and without any foot or inlay."""
        from trimesh import Trimesh

        body = self._finished.model.body
        return Trimesh(body.vertices.copy(), body.triangles.copy(), process=False)

    def save(self, path: FilePath, *, force: bool = False) -> Path:
        """Write an STL, 3MF, OBJ or GLB file, chosen by the suffix, once its bytes are verified."""
        path = Path(path)
        suffix = path.suffix.lower()[1:]
        if suffix not in get_args(FileFormat):
            raise DiceError(f"{path} should end in .stl, .3mf, .obj or .glb.", "file_format")
        if suffix == "stl" and self.design.inlay:
            raise DiceError("An inlay makes two parts, which STL cannot hold; use 3MF.", "inlay")
        output = Output(path, files.files_of([self.design]), force=force)
        models, kind = [self._finished.model], cast(FileFormat, suffix)
        require_held(data := encoded(models, kind, self.design.for_slicer), kind, models)
        output.write(data)
        return path

    def __repr__(self) -> str:
        return f"<Die {self.name}: {self.shape}, {self.size_mm:g} mm, {self.offset_um:.3f} um off>"

    def _repr_png_(self) -> bytes:
        from dicewright.export.render import png

        from .preview import die_tile

        return png(die_tile(self._finished, pixels=300, across=2))


def build(target: Target, **options: Any) -> Die:
    """Build and verify one die: a dN, a shape, a design file or a `Design`.

    `options` are the fields of `Design`. Raises `DiceError` for a design that cannot work, and
    `VerificationError` if the die fails a check. Blanks and moulds come from `build_files`.
    """
    dice = _designs(target, options)
    if len(dice) > 1:
        raise DiceError(f"{target} is a set of {len(dice)} dice; use build_set.", "die")
    return _die(dice[0])


def build_set(target: Target, **options: Any) -> list[Die]:
    """Build and verify each die of a named set or a design file, as `build` does one."""
    return [_die(design) for design in at_one_size(_designs(target, options))]


def build_files(
    target: Target, *, progress: Progress = unwatched, workers: int | None = 1, **options: Any
) -> Build:
    """Write a die or a set into the folder `output`, with any extras, as `dicewright build` does.

    The files appear whole and together, or not at all. `workers` is how many processes to use;
    None is one for each core. Only with `force` does it replace one of its inputs, a read-only
    file, or a design that someone wrote or edited.
    """
    own = BuildOptions.checked({k: options.pop(k, None) for k in BuildOptions.model_fields})
    dice_set, folder = _resolved(target, options), _folder(own.output)
    usual = folder / f"{file_stem(dice_set.name)}.toml"
    design_path = usual if own.save_design is True else own.save_design or None
    writer = Writer([*dice_set.sources, own.slicer_profile, own.slicer], force=own.force)
    if design_path:
        writer.check(design_path)
    maker = _maker(own.slicer_profile, own.slicer)
    with writer.staged():
        made = batch.write_set(
            dice_set,
            lambda name, data: writer.add(folder / name, data),
            maker=maker,
            workers=workers if maker is make else 1,
            progress=progress,
            is_kept=lambda name: is_someones_project(folder / name),
        )
        if design_path:
            data = files.dump(made._dice_set, files.relative_to(design_path.parent))
            made = replace(made, files=(*made.files, writer.add(design_path, signed(data))))
    unused = unused_flags(options, dice_set.dice, made.files)
    dice = tuple(replace(die, warnings=(*die.warnings, *unused)) for die in made.dice)
    return replace(made, dice=dice, replaced=writer.replaced)


def _die(design: Design) -> Die:
    finished = make(design)
    return Die(**vars(finished.report), _finished=finished)


def _designs(target: Target, options: dict[str, Any]) -> tuple[Design, ...]:
    for name in options.keys() & Extras.model_fields:
        raise DiceError(f"{name} makes files beside the dice; use build_files.", name)
    return _resolved(target, options).dice


def _resolved(target: Target, given: dict[str, Any]) -> DiceSet:
    options = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in given.items()}
    for flag, name in (("format", "file_format"), ("for", "for_slicer")):
        if flag in options:
            options[name] = options.pop(flag)
    if isinstance(target, Design):
        return from_table({"dice": [dict(target)]}, options)
    return resolve(fspath(target), options)


def _folder(folder: Path) -> Path:
    kind = folder.suffix.lower()[1:]
    if kind in get_args(FileFormat) and not folder.is_dir():
        raise DiceError(
            f"{mention('output')} takes a folder. For a file called {folder.name}, use "
            f"{mention('name', folder.stem)} {mention('file_format', kind)}.",
            "output",
        )
    return folder


def _maker(profile: Path | None, slicer: str | None) -> batch.Maker:
    if profile:
        from .slicing import with_slicer

        return with_slicer(profile, slicer)
    if slicer:
        raise DiceError(f"{mention('slicer')} needs {mention('slicer_profile')}.", "slicer")
    return make
