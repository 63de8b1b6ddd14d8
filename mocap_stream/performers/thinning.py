"""Stands a few markers in for a cloud of thousands, whose grouping would take too long."""

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import Markers
from mocap_stream.performers.trails import FARTHEST

_FINEST_CELL = 0.04
_CELLS_PER_AXIS = 2**20


def thin(markers: Markers, most: int) -> tuple[Markers, Markers, NDArray[np.intp]]:
    """The visible markers, at most `most` stand-ins, and the row of each marker's stand-in.

    A stand-in is the mean of the markers in a cell of the finest grid that leaves few enough.
    """
    exact = markers.astype(np.float64)
    is_visible = np.abs(exact) @ np.ones(3) < FARTHEST
    markers, exact = markers[is_visible], exact[is_visible]
    cells = ((exact + FARTHEST) / _FINEST_CELL).astype(np.int64)
    weights = _CELLS_PER_AXIS ** np.arange(3, dtype=np.int64)
    while np.count_nonzero(np.diff(np.sort(keys := cells @ weights))) >= most:
        cells >>= 1
    _, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
    means = [np.bincount(rows, axis) / counts for axis in exact.T]
    return markers, np.stack(means, axis=1).astype(np.float32), rows
