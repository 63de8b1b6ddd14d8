"""Pairing the points of two clouds one to one.

A key is a squared distance's float bits with a point's index in the lowest byte. Keys order as
distances do, so a single integer minimum finds both the distance and the point.
"""

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.recognition.robust.records import Cloud, Record

_FAR = 0x7F000000
_UNCLAIMED = 0x7FFFFFFF
_INDEX = 0xFF


@kernel
def square_of(key: int) -> np.float32:
    """The squared distance in a key."""
    return np.int32(key).view(np.float32)


@kernel
def find_nearest(
    points: Cloud, count: int, others: Cloud, other_count: int, keys: NDArray[np.int32]
) -> None:
    """For each point, the key of the nearest of the others."""
    lanes = (count + 7) // 8 * 8  # whole vectors are quicker than a remainder loop
    for i in range(lanes):
        keys[i] = _FAR
    for j in range(other_count):
        x, y, z = others[0, j], others[1, j], others[2, j]
        for i in range(lanes):
            dx, dy, dz = points[0, i] - x, points[1, i] - y, points[2, i] - z
            bits = np.float32(dx * dx + dy * dy + dz * dz).view(np.int32)
            keys[i] = min(keys[i], np.int32(bits & np.int32(~_INDEX) | np.int32(j)))


@kernel
def pair_up(work: Record, points: Cloud, count: int, others: Cloud, other_count: int) -> None:
    """Set `work.partner` to each point's own one of the others, or -1 if they ran out.

    Each point claims its nearest and the closest claim wins; the losers try again among the rest.
    `work.closest` keeps the keys of the first round.
    """
    left, right, keys, claims = work.left, work.right, work.keys, work.claims
    for i in range(count):
        left[0, i], left[1, i], left[2, i] = points[0, i], points[1, i], points[2, i]
        work.left_index[i], work.partner[i] = i, -1
    for j in range(other_count):
        right[0, j], right[1, j], right[2, j] = others[0, j], others[1, j], others[2, j]
        work.right_index[j] = j
    is_first_round = True
    while count and other_count:
        find_nearest(left, count, right, other_count, keys)
        if is_first_round:
            is_first_round = False
            for i in range(count):
                work.closest[i] = keys[i]
        for j in range(other_count):
            claims[j] = _UNCLAIMED
        for i in range(count):
            j = keys[i] & _INDEX
            claims[j] = min(claims[j], keys[i] & ~_INDEX | i)
        # No branches below: who wins is as good as random to the processor.
        losers = 0
        for i in range(count):
            j = keys[i] & _INDEX
            lost = claims[j] & _INDEX != i
            work.partner[work.left_index[i]] = -1 if lost else work.right_index[j]
            left[0, losers], left[1, losers], left[2, losers] = left[0, i], left[1, i], left[2, i]
            work.left_index[losers] = work.left_index[i]
            losers += lost
        free = 0
        for j in range(other_count):
            right[0, free], right[1, free], right[2, free] = right[0, j], right[1, j], right[2, j]
            work.right_index[free] = work.right_index[j]
            free += claims[j] == _UNCLAIMED
        count, other_count = losers, free
