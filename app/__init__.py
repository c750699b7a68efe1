"""Dice whose centre of mass is at the centre.

    import dicewright

    dicewright.build("d20", size=22).save("d20.stl")

The names in `__all__` are the public API. The rest of the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import Design, DiceError, Die, VerificationError, build, build_set

__all__ = ["Design", "DiceError", "Die", "VerificationError", "build", "build_set"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Load the geometry only when it is asked for, so that `--help` is instant."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)
