"""What the distances across one of our dice say of the printer that made it.

A printer that scales the axes by s takes a distance d along the unit normal n to d / |n / s|. So
(d / measured)^2 is linear in 1 / s^2, and a least-squares fit needs no iteration.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from dicewright.commands.build.blueprint import Blueprint, draw_up
from dicewright.core.messages import DiceError, mention
from dicewright.core.results import Record, Vector, optional, vector
from dicewright.core.vectors import Floats
from dicewright.design.die import Design
from dicewright.design.options import MAX_CORRECTION, Correction

from .layout import Layout, rests_by_span

_SURFACE = 0.02  # mm by which a good print strays from any smooth account of it
_LOOSEST = 0.005  # a scale known less well than this is no better than a guess
_LEVEL = 0.9999  # the least upward part of the normal of a face that is on the bed, or the top


@dataclass(frozen=True, eq=False)
class PrinterFit:
    """Printed over intended lengths, and the further errors that the readings call for."""

    scale: Floats  # (3,)
    doubt: float  # the most that the readings' slack could move any of the three
    misfit: float  # mm: the most that a reading differs from the fit
    fits: bool
    is_checked: bool  # whether there were readings to spare
    shares_xy: bool  # X and Y could not be told apart, and were taken to be alike
    height_error: float | None  # mm, between the bed and the top face alone
    skew_degrees: float | None  # by which the angle from X to Y is short of square


def fit_printer(normals: Floats, size: float, measured: Floats, slack: Floats) -> PrinterFit | None:
    """The simplest account that fits, or else the plain one; None if no account is settled.

    The die was meant to be `size` across along each of the (n, 3) `normals`, in the printer's axes.
    """
    for shares_xy in (False, True):
        plain, *richer = [
            _fit(normals, size, measured, slack, shares_xy=shares_xy, height=height, skew=skew)
            for skew, height in product((False, True), repeat=2)
        ]
        if plain:
            checked = [fit for fit in richer if fit and fit.is_checked]
            return next((fit for fit in [plain, *checked] if fit.fits), plain)
    return None


def _fit(
    normals: Floats,
    size: float,
    measured: Floats,
    slack: Floats,
    *,
    shares_xy: bool,
    height: bool,
    skew: bool,
) -> PrinterFit | None:
    x, y, z = normals.T
    terms = {"x": x * x + y * y} if shares_xy else {"x": x * x, "y": y * y}
    terms["z"] = z * z
    if height:
        terms["height"] = 1.0 * (np.abs(z) > _LEVEL)
    if skew:
        terms["skew"] = 2 * x * y
    matrix = np.column_stack(list(terms.values()))
    if np.linalg.matrix_rank(matrix, tol=1e-6) < len(terms):
        return None

    inverse = np.linalg.pinv(matrix)
    solution = inverse @ (size / measured) ** 2
    found = dict(zip(terms, solution.tolist(), strict=True))
    squares = np.array([found["x"], found.get("y", found["x"]), found["z"]])
    doubt = float((np.abs(inverse) @ (slack / measured))[: 2 if shares_xy else 3].max())
    if doubt > _LOOSEST or squares.min() <= 0:
        return None

    misfits = np.abs(size / np.sqrt(matrix @ solution) - measured)
    allowed = np.abs(np.eye(len(measured)) - matrix @ inverse) @ slack + _SURFACE
    scale = squares**-0.5
    top = size / np.sqrt(found["z"] + found.get("height", 0))
    return PrinterFit(
        scale=scale,
        doubt=doubt,
        misfit=float(misfits.max()),
        fits=bool((misfits <= allowed).all()),
        is_checked=len(measured) > len(terms),
        shares_xy=shares_xy,
        height_error=float(top - size * scale[2]) if height else None,
        skew_degrees=float(-np.degrees(found["skew"])) if skew else None,
    )


_OTHER_SIZE = 0.04  # a die this far from its design's size was more likely built at another
_MAX_ERROR = 0.1  # that the option can cancel


class Printer(Record):
    """The printer's errors, if the die was printed as posed. Without a `scale`, it says why."""

    scale: Vector | None = None  # printed over intended length: the next print's printer scale
    scale_within: float | None = optional()
    height_error_mm: float | None = optional()  # from the bed to the top face, beyond the scale
    skew_degrees: float | None = optional()
    misfit_mm: float | None = optional()
    advice: str


def printer_of(layout: Layout, design: Design, blueprint: Blueprint) -> Printer:
    """The scale allows for the one that the design already has, and so takes its place."""
    try:
        rests, normals = _as_printed(layout, blueprint)
    except DiceError as error:
        return Printer(advice=f"No printer errors were fitted. {error.template}")
    if design.corrections:
        return Printer(
            advice=f"Its design is corrected already; {mention('save_design')} adds these readings."
        )
    fit = fit_printer(normals, blueprint.size, layout.heights[rests], layout.slack[rests])
    if fit is None:
        return Printer(
            advice="These readings cannot settle the printer's scale: they are too coarse, or in "
            "this pose they do not tell its axes apart. Measure a d6 printed on a face, to 0.01 mm."
        )
    if not fit.fits:
        return Printer(
            misfit_mm=round(fit.misfit, 3),
            advice="The readings do not fit a printer's errors of scale: the nearest fit misses "
            f"by {fit.misfit:.2f} mm. The die may be sanded, warped, printed in another pose, or "
            "not from this design.",
        )
    scale = fit.scale * design.printer_scale
    if np.abs(scale - 1).max() > _MAX_ERROR:
        return Printer(
            advice=f"The printer would be over {_MAX_ERROR:.0%} out, which is more than "
            f"{mention('printer_scale')} can cancel. Check its axes, and the slicer's scale."
        )
    return Printer(
        scale=vector(scale, 4),
        scale_within=round(fit.doubt, 5),
        height_error_mm=None if fit.height_error is None else round(fit.height_error, 3),
        skew_degrees=None if fit.skew_degrees is None else round(fit.skew_degrees, 2),
        misfit_mm=round(fit.misfit, 3),
        advice=_advice(fit, vector(scale, 4), design, blueprint.size),
    )


def corrected_design(layout: Layout, design: Design) -> Design:
    """The design with each distance moved by its measured error, on top of earlier corrections.

    The height on the bed is a whole number of layers, so the others are brought to it.
    """
    rests, downs = _as_printed(layout, draw_up(design.model_copy(update={"corrections": ()})))
    heights = layout.heights[rests]
    on_the_bed = np.median(heights) if design.is_on_point else heights[abs(downs[:, 2]).argmax()]
    taller = on_the_bed - heights
    for each in design.corrections:
        taller[abs(downs @ [each.x, each.y, each.z]).argmax()] += each.mm
    if abs(taller).max() > MAX_CORRECTION:
        raise DiceError(f"It is over {MAX_CORRECTION} mm out, which is too far to correct.")
    corrections = tuple(
        Correction(x=x, y=y, z=z, mm=round(mm, 3))
        for (x, y, z), mm in zip((downs.round(3) + 0.0).tolist(), taller.tolist(), strict=True)
        if round(mm, 3)
    )
    return design.model_copy(update={"corrections": corrections})


def _as_printed(layout: Layout, blueprint: Blueprint) -> tuple[list[int], Floats]:
    """One rest for each distance, and their normals in the printer's axes."""
    if abs((measured := np.median(layout.heights)) / blueprint.size - 1) > _OTHER_SIZE:
        raise DiceError(
            f"The die is about {measured:.1f} mm, and its design {blueprint.size:g} mm. If it was "
            f"built at another size, give {mention('size')}.",
            "size",
        )
    rests = [span[0] for span in rests_by_span(layout.solid)]
    return rests, layout.solid.downs[rests] @ blueprint.turn.T


def _advice(fit: PrinterFit, scale: Vector, design: Design, size: float) -> str:
    errors = ", ".join(f"{axis} {s - 1:+.2%}" for axis, s in zip("XYZ", scale, strict=True))
    setting = mention("printer_scale", ",".join(f"{s:g}" for s in scale))
    said = [
        f"If this is Dicewright's {size:g} mm {design.title}, printed as posed and not sanded, the "
        f"printer's errors are {errors}, each to within {fit.doubt:.2%}. Build the next with "
        f"{setting}."
    ]
    if design.printer_scale != (1, 1, 1):
        said.append("That takes the place of the design's own printer scale, and allows for it.")
    if fit.shares_xy:
        said.append("The readings cannot tell X from Y, so the two were taken to be alike.")
    if not fit.is_checked:
        said.append(
            "No reading is left over to check the fit, or to tell scale from a squashed first "
            "layer or thick walls."
        )
    if fit.height_error is not None:
        said.append(
            f"From the bed to its top face it is also {abs(fit.height_error):.2f} mm too "
            f"{'tall' if fit.height_error > 0 else 'short'}, which no scale mends; check the first "
            f"layer, and build with {mention('layer')}."
        )
    if fit.skew_degrees is not None:
        said.append(
            f"X and Y are also {abs(fit.skew_degrees):.2f} degrees out of square, which no scale "
            "mends; or else the die was turned on the bed, and the X and Y above are not the "
            "printer's."
        )
    return " ".join(said)
