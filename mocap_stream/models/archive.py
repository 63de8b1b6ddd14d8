"""A model file's arrays, read so that any damage becomes one clear error."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import ModelError

MAX_MODEL_BYTES = 4 * 2**30
# What zipfile, NumPy and msgspec raise for bytes that are not as they were written.
_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def opened(path: str | PathLike[str]) -> Iterator["Arrays"]:
    if not Path(path).exists():
        raise ModelError(f"{path} does not exist: make it with `mocap-stream train`")
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield Arrays(archive, path)
        except MemoryError:
            raise ModelError(
                f"{path} needs more memory than is free: close other programs. If it is a small "
                "file, it is damaged: restore a copy"
            ) from None
        except _DAMAGE as error:
            cause = " ".join(str(error).split())[:120]
            raise ModelError(
                f"{path} is damaged, or is not a model ({cause}): restore a copy, or train it again"
            ) from None


class Arrays:
    """The archive's arrays, each checked against its checksum."""

    def __init__(self, archive: zipfile.ZipFile, path: object) -> None:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_MODEL_BYTES:
            raise ModelError(f"{path} is over the limit of {MAX_MODEL_BYTES >> 30} GiB")
        self._archive = archive

    def read(self, name: str) -> NDArray[Any]:
        with self._archive.open(f"{name}.npy") as entry:
            array: NDArray[Any] = np.lib.format.read_array(entry, allow_pickle=False)
            if entry.read(1):  # the checksum is only compared at an entry's end
                raise ValueError(f"its {name} are longer than it says")
        return array

    def check(self) -> None:
        if name := self._archive.testzip():
            raise ValueError(f"{name} has the wrong checksum")

    def vector(self, name: str, dtype: type[np.generic]) -> NDArray[Any]:
        array = self.read(name)
        if array.dtype != dtype or array.ndim != 1:
            raise ValueError(f"its {name} are of the wrong type")
        return array
