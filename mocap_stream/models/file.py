"""The `.model` file: a NumPy `.npz` of plain arrays, one of them a JSON manifest. No pickle."""

import zipfile
import zlib
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import ModelError
from mocap_stream.frames import NO_MARKERS, Clip
from mocap_stream.models.model import Example, Model
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.saving import replacing

FORMAT = "mocap-stream model"
VERSION = 1
MAX_MODEL_BYTES = 4 * 2**30
_LEARNED = "learned."


class _Header(msgspec.Struct):
    format: str
    version: int


class _ExampleEntry(msgspec.Struct):
    label: str
    start: float
    end: float
    origin: str
    frames: int


class _Manifest(_Header):
    method: str
    revision: int
    options: dict[str, float]
    poses: tuple[Pose, ...]
    retired: tuple[Pose, ...]
    examples: list[_ExampleEntry]


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write the model. If this fails midway, a file already at `path` stays as it was."""
    entries = [
        _ExampleEntry(each.label, each.start, each.end, each.origin, len(each.clip))
        for each in model.examples
    ]
    manifest = _Manifest(
        FORMAT,
        VERSION,
        model.method,
        model.revision,
        dict(model.options),
        model.poses,
        model.retired,
        entries,
    )
    arrays: dict[str, Any] = {
        "manifest": np.frombuffer(msgspec.json.encode(manifest), np.uint8),
        **_pack([example.clip for example in model.examples]),
        **{_LEARNED + name: array for name, array in model.learned.items()},
    }
    with replacing(Path(path)) as file:
        np.savez(file, **arrays)


def load_model(path: str | PathLike[str]) -> Model:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            assert arrays.zip
            if sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_MODEL_BYTES:
                raise ModelError(f"{path} is over the limit of {MAX_MODEL_BYTES >> 30} GiB")
            return _read(arrays, path)
    except FileNotFoundError:
        raise ModelError(f"{path} does not exist: make it with `mocap-stream train`") from None
    except (
        ValueError,
        LookupError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ModelError(
            f"{path} is damaged, or is not a model ({error}): restore a copy, or train it again"
        ) from None


def _read(arrays: np.lib.npyio.NpzFile, path: object) -> Model:
    text = arrays["manifest"].tobytes()
    header = msgspec.json.decode(text, type=_Header)
    if header.format != FORMAT:
        raise ValueError(f"it is a {header.format}")
    if header.version > VERSION:
        raise ModelError(f"{path} was saved by a newer mocap-stream: upgrade to open it")
    manifest = msgspec.json.decode(text, type=_Manifest)
    labels = {pose.label for pose in (NONE, *manifest.poses)}
    if any(entry.label not in labels for entry in manifest.examples):
        raise ValueError("an example belongs to no pose")
    clips = _unpack(arrays, [entry.frames for entry in manifest.examples])
    return Model(
        method=manifest.method,
        poses=manifest.poses,
        examples=tuple(
            Example(entry.label, clip, entry.start, entry.end, entry.origin)
            for entry, clip in zip(manifest.examples, clips, strict=True)
        ),
        retired=manifest.retired,
        options=manifest.options,
        learned={
            name.removeprefix(_LEARNED): arrays[name]
            for name in arrays.files
            if name.startswith(_LEARNED)
        },
        revision=manifest.revision,
    )


def _pack(clips: list[Clip]) -> dict[str, NDArray[Any]]:
    masks = [mask for clip in clips for mask in clip.masks]
    return {
        "times": np.concatenate([np.empty(0), *(clip.times for clip in clips)]),
        "counts": np.concatenate([np.empty(0, np.int64), *(np.diff(c.offsets) for c in clips)]),
        "points": np.concatenate([NO_MARKERS, *(clip.points for clip in clips)]),
        "mask_sizes": np.array([len(mask) for mask in masks], np.int64),
        "masks": np.frombuffer(b"".join(masks), np.uint8),
    }


def _unpack(arrays: np.lib.npyio.NpzFile, lengths: list[int]) -> list[Clip]:
    times, points, mask_bytes = arrays["times"], arrays["points"], arrays["masks"].tobytes()
    offsets = np.concatenate([[0], np.cumsum(arrays["counts"])])
    if points.shape != (offsets[-1], 3) or len(times) != sum(lengths):
        raise ValueError("its examples are incomplete")
    mask_ends = np.cumsum(arrays["mask_sizes"]).tolist()
    masks = tuple(mask_bytes[start:end] for start, end in pairwise([0, *mask_ends]))
    return [
        Clip(
            times[first:last],
            offsets[first : last + 1] - offsets[first],
            points[offsets[first] : offsets[last]],
            masks[first:last],
        )
        for first, last in pairwise(np.cumsum([0, *lengths]).tolist())
    ]
