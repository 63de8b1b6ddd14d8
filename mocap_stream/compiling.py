"""How the hot loops are compiled."""

import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., object])

# All of fast-math that leaves NaN and infinity alone: they mark hidden markers.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


class _Notice(event.Listener):  # type: ignore[misc]
    _said = False

    def on_start(self, _: object) -> None:
        if not self._said:
            logging.getLogger(__name__).info(
                "Compiling for this computer. That takes up to a minute, the first time only."
            )
        self._said = True

    def on_end(self, _: object) -> None:
        pass


event.register("numba:run_pass", _Notice())


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk. Sums may be reordered, for SIMD."""
    return _compiled(function, fastmath=_FAST_MATH)


def exact_kernel(function: Function) -> Function:
    """As `kernel`, with arithmetic in the order written."""
    return _compiled(function)


def _compiled(function: Function, **options: Any) -> Function:
    # Numba's cache notices a change to the kernel's own file only, so after an upgrade it would
    # run old copies of the kernels that this one calls. The cache goes by the qualified name.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
    return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))


@functools.cache
def _digest(folder: Path) -> str:
    """Of the sources in a folder and in those above it, up to the package's own."""
    digest = hashlib.sha256()
    for level in (folder, *folder.parents):
        if level == Path(__file__).parent:
            break
        for path in sorted(level.glob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:8]
