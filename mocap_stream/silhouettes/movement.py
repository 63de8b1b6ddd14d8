"""How an outline changes through a demonstration, so that its holds can be found."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import Frame
from mocap_stream.silhouettes.library import SIDE
from mocap_stream.silhouettes.shape import shape_in

_GRID = 4
_METRES = 0.15
"""Per pixel. Most of the canvas is far from the body and never changes, which dilutes a mean."""
_SMOOTHING_SECONDS = 0.1


def shapes(frames: Sequence[Frame]) -> NDArray[np.float32]:
    """A vector a frame, whose mean absolute difference is roughly metres of change in pose.

    A frame that shows nobody repeats the one before it. Neighbours in time are averaged, or a
    flickering edge would hide every pause.
    """
    vectors = np.zeros((len(frames), (SIDE // _GRID) ** 2), np.float32)
    seen = np.zeros(len(frames), bool)
    for row, frame in enumerate(frames):
        if shape := shape_in(frame.mask):
            squares = shape.outside.reshape(SIDE, SIDE)[_GRID // 2 :: _GRID, _GRID // 2 :: _GRID]
            vectors[row], seen[row] = _METRES * np.sqrt(squares.ravel(), dtype=np.float32), True
    first = seen.argmax() if len(frames) else 0
    vectors = vectors[np.maximum.accumulate(np.where(seen, np.arange(len(frames)), first))]
    times = np.array([frame.time for frame in frames])
    starts, ends = np.searchsorted(times, [times - _SMOOTHING_SECONDS, times + _SMOOTHING_SECONDS])
    spans = zip(starts, np.maximum(ends, starts + 1), strict=True)
    return np.array([vectors[start:end].mean(axis=0) for start, end in spans], np.float32)
