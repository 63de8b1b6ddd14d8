"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# All of fast-math that leaves NaN and infinity alone: they mark hidden markers.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk. Sums may be reordered, for SIMD."""
    compile_ = numba.njit(cache=True, error_model="numpy", fastmath=_FAST_MATH)
    return cast(Function, compile_(function))


def exact_kernel(function: Function) -> Function:
    """As `kernel`, with arithmetic in the order written."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
