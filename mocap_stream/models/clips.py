"""The examples' frames as a few flat arrays, and back."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import NO_MARKERS, Clip
from mocap_stream.models.archive import MAX_MODEL_BYTES, Arrays


def pack_clips(clips: list[Clip]) -> dict[str, NDArray[Any]]:
    masks = [mask for clip in clips for mask in clip.masks]
    return {
        "times": np.concatenate([np.empty(0), *(clip.times for clip in clips)]),
        "counts": np.concatenate([np.empty(0, np.int64), *(np.diff(c.offsets) for c in clips)]),
        "points": np.concatenate([NO_MARKERS, *(clip.points for clip in clips)]),
        "mask_sizes": np.array([len(mask) for mask in masks], np.int64),
        "masks": np.frombuffer(b"".join(masks), np.uint8),
    }


def unpack_clips(arrays: Arrays, lengths: list[int]) -> list[Clip]:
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
