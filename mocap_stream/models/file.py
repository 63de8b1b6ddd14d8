"""The `.model` file: a NumPy `.npz` of plain arrays, one of them a JSON manifest. No pickle."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from mocap_stream.errors import ModelError
from mocap_stream.frames import Clip
from mocap_stream.models.archive import MAX_MODEL_BYTES, Arrays, opened
from mocap_stream.models.clips import pack_clips, unpack_clips
from mocap_stream.models.model import MAX_POSES, Example, Learned, Model
from mocap_stream.models.poses import NONE, Pose, check_poses
from mocap_stream.saving import replacing

FORMAT = "mocap-stream model"
VERSION = 1
_LEARNED = "learned."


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
        **pack_clips([example.clip for example in model.examples]),
        **{_LEARNED + name: array for name, array in model.learned.items()},
    }
    if sum(array.nbytes for array in arrays.values()) > MAX_MODEL_BYTES * 0.99:
        raise ModelError(f"a model is at most {MAX_MODEL_BYTES >> 30} GiB: use shorter examples")
    with replacing(Path(path)) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model. A damaged file is refused whole."""
    with opened(path) as arrays:
        manifest = _manifest(arrays, path)
        clips = unpack_clips(arrays, [entry.frames for entry in manifest.examples])
        learned = {name: arrays.read(_LEARNED + name) for name in manifest.learned}
        return _model(manifest, clips, learned)


def load_outline(path: str | PathLike[str]) -> Model:
    """A model to describe, not to use: its arrays are checked for damage, but left on the disk."""
    with opened(path) as arrays:
        manifest = _manifest(arrays, path)
        arrays.check()
        return _model(manifest, [Clip.from_frames([])] * len(manifest.examples), {})


def _manifest(arrays: Arrays, path: object) -> _Manifest:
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
