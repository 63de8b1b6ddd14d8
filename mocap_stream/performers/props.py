"""Tells a person from a prop, or from marks on the floor."""

from typing import Any

from mocap_stream.compiling import kernel
from mocap_stream.performers.groups import span
from mocap_stream.performers.trails import Records

LARGEST_PROP, MOVERS = 14, 3
"""So few markers are a person only if some have moved, or if nothing marks them as a prop."""
_FLAT = 0.06
"""Of the least size."""


@kernel
def is_lifelike(
    root: Any, groups: Records, trails: Records, largest: int, min_markers: int, min_size: float
) -> bool:
    group = groups[root]
    if group["count"] < min_markers or span(group) < min_size:
        return False
    if group["moved"] >= MOVERS:
        return True
    level = 0  # such as marks on the floor
    for index in range(len(trails)):
        if groups[index]["root"] == root:
            level += trails[index]["z"] - group["low"][2] < _FLAT * min_size
    if level > 0.6 * group["count"]:
        return False
    is_spread = group["length"] >= 2 * min_size
    return bool(group["count"] > LARGEST_PROP or (is_spread and 2 * group["count"] > largest))
