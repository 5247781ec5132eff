"""How every Numba kernel of the project is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)

# No "nnan" or "ninf": kernels may meet NaN. "reassoc" lets sums of floats vectorise.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile on first use, without the interpreter lock, and keep the result on disk if possible."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the package nor the home folder can be written to
        return cast(Function, numba.njit(**_OPTIONS)(function))
