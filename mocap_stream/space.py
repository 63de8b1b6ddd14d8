"""From another system's units and up axis to ours."""

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import Markers

METRES_PER_UNIT = {"mm": 0.001, "cm": 0.01, "m": 1.0}

# Rotations, never reflections: a left arm must stay a left arm.
_TO_Z_UP = {
    "z": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "y": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "x": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
    "-z": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    "-y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "-x": [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
}
UP_AXES = tuple(_TO_Z_UP)


def to_stage(points: NDArray[np.floating], scale: float, up: str, floor: float = 0.0) -> Markers:
    """Points in metres with Z up. `scale` is metres per unit; `floor` is in metres."""
    with np.errstate(invalid="ignore", over="ignore"):  # hidden markers stay non-finite
        staged: Markers = np.asarray(points, np.float32) @ np.array(_TO_Z_UP[up], np.float32)
        staged /= np.float32(1 / scale)  # a float32 holds 1000 exactly, but not 0.001
    if floor:
        staged[..., 2] -= floor
    return staged
