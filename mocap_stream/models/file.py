"""The `.model` file: a NumPy `.npz` of plain arrays, one of them a JSON manifest. No pickle."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import ModelError
from mocap_stream.frames import NO_MARKERS, Clip
from mocap_stream.models.model import MAX_POSES, Example, Learned, Model
from mocap_stream.models.poses import NONE, Pose, check_poses
from mocap_stream.saving import replacing

FORMAT = "mocap-stream model"
VERSION = 1
MAX_MODEL_BYTES = 4 * 2**30
_LEARNED = "learned."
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


class _Header(msgspec.Struct):
    format: str
    version: int


class _ExampleEntry(msgspec.Struct):
    label: str
    start: float
    end: float
    origin: str
    frames: Annotated[int, msgspec.Meta(ge=0)]


class _Manifest(_Header):
    method: str
    revision: int
    options: dict[str, float]
    poses: tuple[Pose, ...]
    retired: tuple[Pose, ...]
    examples: list[_ExampleEntry]
    learned: list[str]


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write the model. If this fails midway, a file already at `path` stays as it was."""
    entries = [
        _ExampleEntry(
            each.label, float(each.start), float(each.end), _text(each.origin), len(each.clip)
        )
        for each in model.examples
    ]
    manifest = _Manifest(
        FORMAT,
        VERSION,
        model.method,
        model.revision,
        {name: float(value) for name, value in model.options.items()},
        model.poses,
        model.retired,
        entries,
        list(model.learned),
    )
    arrays: dict[str, Any] = {
        "manifest": np.frombuffer(msgspec.json.encode(manifest), np.uint8),
        **_pack([example.clip for example in model.examples]),
        **{_LEARNED + name: array for name, array in model.learned.items()},
    }
    if sum(array.nbytes for array in arrays.values()) > MAX_MODEL_BYTES * 0.99:
        raise ModelError(f"a model is at most {MAX_MODEL_BYTES >> 30} GiB: use shorter examples")
    with replacing(Path(path)) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model. A damaged file is refused whole."""
    with _opened(path) as arrays:
        manifest = _manifest(arrays, path)
        clips = _unpack(arrays, [entry.frames for entry in manifest.examples])
        learned = {name: arrays.read(_LEARNED + name) for name in manifest.learned}
        return _model(manifest, clips, learned)


def load_outline(path: str | PathLike[str]) -> Model:
    """A model to describe, not to use: its arrays are checked for damage, but left on the disk."""
    with _opened(path) as arrays:
        manifest = _manifest(arrays, path)
        arrays.check()
        return _model(manifest, [Clip.from_frames([])] * len(manifest.examples), {})


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator["_Arrays"]:
    if not Path(path).exists():
        raise ModelError(f"{path} does not exist: make it with `mocap-stream train`")
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield _Arrays(archive, path)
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


class _Arrays:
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


def _manifest(arrays: _Arrays, path: object) -> _Manifest:
    text = arrays.read("manifest").tobytes()
    header = msgspec.json.decode(text, type=_Header)
    if header.format != FORMAT:
        raise ValueError(f"it is a {header.format}")
    if header.version > VERSION:
        raise ModelError(f"{path} was saved by a newer mocap-stream: upgrade to open it")
    manifest = msgspec.json.decode(text, type=_Manifest)
    check_poses(manifest.poses, manifest.retired)
    if len(manifest.poses) > MAX_POSES:
        raise ModelError(f"{path} is over the limit of {MAX_POSES} poses")
    labels = {pose.label for pose in (NONE, *manifest.poses)}
    if any(entry.label not in labels for entry in manifest.examples):
        raise ValueError("an example belongs to no pose")
    return manifest


def _model(manifest: _Manifest, clips: list[Clip], learned: Learned) -> Model:
    return Model(
        method=manifest.method,
        poses=manifest.poses,
        examples=tuple(
            Example(entry.label, clip, entry.start, entry.end, entry.origin)
            for entry, clip in zip(manifest.examples, clips, strict=True)
        ),
        retired=manifest.retired,
        options=manifest.options,
        learned=learned,
        revision=manifest.revision,
    )


def _text(origin: str) -> str:
    """File names can hold bytes that are no text, which JSON cannot."""
    return origin.encode(errors="replace").decode()


def _pack(clips: list[Clip]) -> dict[str, NDArray[Any]]:
    masks = [mask for clip in clips for mask in clip.masks]
    return {
        "times": np.concatenate([np.empty(0), *(clip.times for clip in clips)]),
        "counts": np.concatenate([np.empty(0, np.int64), *(np.diff(c.offsets) for c in clips)]),
        "points": np.concatenate([NO_MARKERS, *(clip.points for clip in clips)]),
        "mask_sizes": np.array([len(mask) for mask in masks], np.int64),
        "masks": np.frombuffer(b"".join(masks), np.uint8),
    }


def _unpack(arrays: _Arrays, lengths: list[int]) -> list[Clip]:
    times, points = arrays.vector("times", np.float64), arrays.read("points")
    offsets = _offsets(arrays.vector("counts", np.int64))
    mask_offsets = _offsets(arrays.vector("mask_sizes", np.int64))
    mask_bytes = arrays.vector("masks", np.uint8).tobytes()
    is_whole = (
        len(times) == len(offsets) - 1 == sum(lengths)
        and points.dtype == np.float32
        and points.shape == (offsets[-1], 3)
        and len(mask_offsets) - 1 in (0, len(times))
        and mask_offsets[-1] == len(mask_bytes)
    )
    if not is_whole or not (np.isfinite(times).all() and np.isfinite(points).all()):
        raise ValueError("its examples are incomplete")
    points = np.ascontiguousarray(points)
    masks = tuple(mask_bytes[start:end] for start, end in pairwise(mask_offsets.tolist()))
    return [
        Clip(
            times[first:last],
            offsets[first : last + 1] - offsets[first],
            points[offsets[first] : offsets[last]],
            masks[first:last],
        )
        for first, last in pairwise(np.cumsum([0, *lengths]).tolist())
    ]


def _offsets(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    if ((sizes < 0) | (sizes > MAX_MODEL_BYTES)).any():
        raise ValueError("a frame has an impossible size")
    return np.concatenate([[0], np.cumsum(sizes)])
