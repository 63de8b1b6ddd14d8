"""The shortest links that join all the markers of a frame."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.performers.trails import NOBODY, Records, is_fixture

Links = NDArray[np.int32]

CAPACITY = 1024
"""The most markers that can be linked: a link packs two indices and its cost into 31 bits."""
_COST_UNIT = 0.002
_NO_LINK = 2**31 - 1
_UPRIGHT = 0.5
"""Height counts for this much in a link: what is above or below a person is usually theirs."""
_LOYALTY = 0.4
"""Metres added to a link unless both of its markers had the same owner."""


@kernel
def spanning_tree(trails: Records, now: float) -> Links:
    """Over all but the fixtures (Prim). A link starts at a marker that an earlier one reached."""
    count = len(trails)
    padded = (count + 7) // 8 * 8  # whole SIMD vectors
    xs, ys = np.empty(padded, np.float32), np.empty(padded, np.float32)
    zs = np.empty(padded, np.float32)
    owners, best = np.empty(padded, np.int32), np.empty(padded, np.int32)
    closed, links = np.empty(padded, np.int32), np.empty(padded, np.int32)
    latest, found = -1, 0
    for index in range(padded):
        trail = trails[min(index, count - 1)]
        xs[index], ys[index], zs[index] = trail["x"], trail["y"], _UPRIGHT * trail["z"]
        owners[index] = -1 - index if trail["owner"] == NOBODY else trail["owner"]
        best[index] = closed[index] = _NO_LINK
        if index < count and not is_fixture(trail, now):
            closed[index], latest = 0, index
    while latest >= 0:
        closed[latest] = cheapest = np.int32(_NO_LINK)
        x, y, z, owner = xs[latest], ys[latest], zs[latest], owners[latest]
        for index in range(padded):
            dx, dy, dz = xs[index] - x, ys[index] - y, zs[index] - z
            cost = np.sqrt(dx * dx + dy * dy + dz * dz)
            cost += np.float32(0 if owners[index] == owner else _LOYALTY)
            units = np.int32(min(cost * np.float32(1 / _COST_UNIT), np.float32(2000)))
            link = np.int32(np.int32(units << 20) | np.int32(latest << 10 | index))
            best[index] = link = min(best[index], link)
            cheapest = min(cheapest, np.int32(link | closed[index]))
        if cheapest == _NO_LINK:
            break
        links[found], latest = cheapest, int(cheapest) % CAPACITY
        found += 1
    return links[:found]


@kernel
def cheapest_first(links: Links) -> Links:
    ordered = np.empty(len(links), np.int32)
    for index in range(len(links)):
        rank = np.int32(0)
        for other in range(len(links)):
            rank = np.int32(rank + (links[other] < links[index]))
        ordered[rank] = links[index]
    return ordered


@kernel
def ends(link: int) -> tuple[int, int]:
    return (link >> 10) % CAPACITY, link % CAPACITY


@kernel
def gap_between(one: Any, other: Any) -> float:
    x, y, z = one["x"] - other["x"], one["y"] - other["y"], _UPRIGHT * (one["z"] - other["z"])
    return math.sqrt(x * x + y * y + z * z)
