"""The `.library` file: a NumPy `.npz` of plain arrays, one of them a JSON manifest. No pickle."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mocap_stream.errors import ModelError
from mocap_stream.saving import replacing
from mocap_stream.silhouettes.library import SIDE, Library
from mocap_stream.silhouettes.skeleton import JOINTS

FORMAT = "mocap-stream library"
VERSION = 1
MAX_LIBRARY_BYTES = 4 * 2**30
_PIXELS = SIDE * SIDE
_ARRAYS = {
    "poses": np.float32,
    "origins": np.int32,
    "area_weights": np.float64,
    "points": np.uint16,
    "offsets": np.int64,
    "basis": np.float32,
    "terms": np.float32,
}


class _Header(msgspec.Struct):
    format: str
    version: int


class _Manifest(_Header):
    figures: int
    poses: int
    views: tuple[float, ...]
    elevation: float
    eigenvectors: int
    sources: tuple[str, ...]
    joints: tuple[str, ...]


def save_library(library: Library, path: str | PathLike[str]) -> None:
    """Write the library. If this fails midway, a file already at `path` stays as it was."""
    manifest = _Manifest(
        FORMAT,
        VERSION,
        len(library),
        len(library.poses),
        library.views,
        library.elevation,
        library.eigenvectors,
        library.sources,
        JOINTS,
    )
    arrays: dict[str, Any] = {name: getattr(library, name) for name in _ARRAYS}
    with replacing(Path(path)) as file:
        np.savez(file, manifest=np.frombuffer(msgspec.json.encode(manifest), np.uint8), **arrays)


def load_library(path: str | PathLike[str]) -> Library:
    with _opened(path) as (manifest, stored):
        arrays: dict[str, Any] = {
            name: stored[name].astype(kind, "C", "equiv", copy=False)
            for name, kind in _ARRAYS.items()
        }
        library = Library(manifest.sources, manifest.views, manifest.elevation, **arrays)
        if not _is_whole(library, manifest):
            raise ValueError("its parts do not agree")
        return library


def describe_library(path: str | PathLike[str]) -> dict[str, Any]:
    """The manifest, without reading the figures."""
    with _opened(path) as (manifest, _):
        return msgspec.structs.asdict(manifest)


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator[tuple[_Manifest, np.lib.npyio.NpzFile]]:
    remedy = "make it with `mocap-stream silhouettes build`"
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            assert arrays.zip
            if sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_LIBRARY_BYTES:
                raise ModelError(f"{path} is over the limit of {MAX_LIBRARY_BYTES >> 30} GiB")
            text = arrays["manifest"].tobytes()
            header = msgspec.json.decode(text, type=_Header)
            if header.format != FORMAT:
                raise ValueError(f"it is a {header.format}")
            if header.version > VERSION:
                raise ModelError(f"{path} was saved by a newer mocap-stream: upgrade to open it")
            yield msgspec.json.decode(text, type=_Manifest), arrays
    except FileNotFoundError:
        raise ModelError(f"{path} does not exist: {remedy}") from None
    except (
        ValueError,
        TypeError,
        LookupError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ModelError(f"{path} is damaged, or is not a library ({error}): {remedy}") from None


def _is_whole(library: Library, manifest: _Manifest) -> bool:
    """The kernels check no bounds, so every index in the file is checked here."""
    poses, width = manifest.poses, manifest.eigenvectors + 1
    figures = poses * len(library.views)
    shapes = {
        "poses": (poses, len(JOINTS), 3),
        "origins": (poses, 2),
        "area_weights": (11,),
        "offsets": (figures + 1,),
        "basis": (_PIXELS, width),
        "terms": (figures, width, 2),
    }
    return bool(
        all(getattr(library, name).shape == shape for name, shape in shapes.items())
        and all(np.isfinite(getattr(library, name).sum()) for name in shapes)
        and figures * width > 0
        and library.offsets[0] == 0
        and library.points.shape == (library.offsets[-1],)
        and 0 < np.diff(library.offsets).min() <= np.diff(library.offsets).max() <= _PIXELS
        and library.points.max() < _PIXELS
        and np.isin(library.origins[:, 0], range(len(library.sources))).all()
    )
