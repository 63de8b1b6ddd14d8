"""Follows each marker from one frame to the next, so that it remembers its owner."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.frames import Markers

Records = NDArray[Any]

NOBODY = -1
MOVED = 3
"""Moves that prove motion. One may only be a marker that has come into view beside another."""
FARTHEST = 1e4
"""Metres from the origin beyond which a marker is a fault, and counts as hidden."""

TRAIL = np.dtype(
    [
        ("x", "f4"),
        ("y", "f4"),
        ("z", "f4"),
        ("rest_x", "f4"),  # where it was when it last counted as moving
        ("rest_y", "f4"),
        ("rest_z", "f4"),
        ("row", "i2"),  # in the frame
        ("owner", "i2"),  # a body, or NOBODY
        ("moves", "i2"),  # how often it has moved, up to MOVED
        ("age", "f4"),  # seconds for which it has been followed
        ("alive_at", "f8"),  # when it last moved, or was plainly part of a body
    ],
    align=True,
)

_MOVE = 0.02
_FASTEST = 8.0
_LONGEST_STEP = 0.25
_FIXTURE_SECONDS = 1.5


@kernel
def is_fixture(trail: Any, now: float) -> bool:
    """Whether a marker has lain apart from everyone for so long that it is part of the room."""
    return bool(now - trail["alive_at"] > _FIXTURE_SECONDS)


@kernel
def place(markers: Markers, trails: Records) -> int:
    """Put the visible markers into `trails` in order of x, y and z, and count them.

    Nothing after this can depend on the order in which they came.
    """
    xs = np.empty(len(markers), np.float32)
    for row in range(len(markers)):
        size = abs(markers[row, 0]) + abs(markers[row, 1]) + abs(markers[row, 2])
        xs[row] = markers[row, 0] if size < FARTHEST else np.inf
        trails[row]["row"] = -1
    count = 0
    for row in range(len(markers)):
        x, y, z = xs[row], markers[row, 1], markers[row, 2]
        if x == np.inf:
            continue
        # Counting has no branch to mispredict, and at these sizes beats a sort.
        rank = np.int32(0)
        for other in range(len(xs)):
            rank = np.int32(rank + (xs[other] < x))
        at, source = np.int64(rank), row
        while trails[at]["row"] >= 0:  # the same x
            held = trails[at]
            if y < held["y"] or (y == held["y"] and z < held["z"]):
                y, held["y"] = held["y"], y
                z, held["z"] = held["z"], z
                source, held["row"] = held["row"], source
            at += 1
        trail = trails[at]
        trail["x"], trail["y"], trail["z"], trail["row"] = x, y, z, source
        count += 1
    return count


@kernel
def inherit(trails: Records, before: Records, now: float, elapsed: float) -> bool:
    """Give each marker the history of the nearest one before. True if the markers are the same."""
    step = min(2 * _MOVE + _FASTEST * elapsed, _LONGEST_STEP)
    same = len(trails) == len(before)
    middle = 0
    for index in range(len(trails)):
        trail = trails[index]
        x, y, z = trail["x"], trail["y"], trail["z"]
        while middle < len(before) and before[middle]["x"] < x:
            middle += 1
        # Both frames are in order of x, so the search ends once x alone is too far off.
        nearest, least = -1, np.float32(step * step)
        if index < len(before):
            squared = squared_distance(trail, before[index])
            if squared < least:
                nearest, least = index, squared
        for direction in range(-1, 2, 2):
            at = middle - (direction < 0)
            while 0 <= at < len(before) and (before[at]["x"] - x) ** 2 < least:
                squared = squared_distance(trail, before[at])
                if squared < least:
                    nearest, least = at, squared
                at += direction
        if nearest < 0:
            trail["owner"], trail["moves"], trail["age"], same = NOBODY, 0, 0, False
        else:
            old = before[nearest]
            trail["owner"], trail["age"] = old["owner"], old["age"] + elapsed
            rest_x, rest_y, rest_z = old["rest_x"], old["rest_y"], old["rest_z"]
            if (x - rest_x) ** 2 + (y - rest_y) ** 2 + (z - rest_z) ** 2 < _MOVE**2:
                trail["rest_x"], trail["rest_y"], trail["rest_z"] = rest_x, rest_y, rest_z
                trail["moves"], trail["alive_at"] = old["moves"], old["alive_at"]
                continue
            trail["moves"] = min(old["moves"] + 1, MOVED)
            same = same and not is_fixture(old, now)
        trail["rest_x"], trail["rest_y"], trail["rest_z"], trail["alive_at"] = x, y, z, now
    return same


@kernel
def squared_distance(one: Any, other: Any) -> Any:
    x, y, z = one["x"] - other["x"], one["y"] - other["y"], one["z"] - other["z"]
    return x * x + y * y + z * z
