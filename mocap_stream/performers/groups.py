"""Joins markers into groups along the shortest links, unless that would join two people."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.performers.trails import MOVED, NOBODY, Records, is_fixture, squared_distance

CAPACITY = 1024
"""The most markers that can be grouped: a link packs two indices and its cost into 31 bits."""
_COST_UNIT = 0.002
_NO_LINK = 2**31 - 1

GROUP = np.dtype(
    [
        ("root", "i4"),  # the group that this marker is in; the other fields hold for roots
        ("count", "i4"),
        ("moved", "i4"),  # how many of the markers have moved
        ("owner", "i4"),  # the body that most of them had
        ("votes", "i4"),  # how many had it
        ("holder", "i4"),  # the person who is given the group
        ("is_lifelike", "?"),
        ("slack", "i4"),  # of the worst link that this marker hangs on by
        ("length", "f4"),  # of the links, each counted up to _LIMB
        ("x", "f4"),  # the mean
        ("y", "f4"),
        ("low", "f4", 3),
        ("high", "f4", 3),
    ],
    align=True,
)

TIGHT, LOOSE, STRETCHED = range(3)

_LIMB = 0.3
_UPRIGHT = 0.5
"""Height counts for this much in a link: what is above or below a person is usually theirs."""
_LOYALTY = 0.4
"""Metres added to a link unless both of its markers had the same owner."""
_ENTANGLED, _PARTED = 0.4, 0.5
"""Two people are entangled from when their centres are this close, until they are this far."""
_WIDEST = 1.45
"""No part of a body is further than this across the floor from the centre of the rest."""
_LONGEST = 1.8
"""The same for someone lying down, whose few markers may all be at either end."""
_LYING = 0.6
_SPARSEST = 7


@kernel
def group(trails: Records, people: Records, now: float) -> Records:
    """A record per marker. `people` are the markers' owners, as of the last frame."""
    groups = np.empty(len(trails), GROUP)
    for index in range(len(trails)):
        trail, own = trails[index], groups[index]
        own["root"], own["count"], own["moved"] = index, 1, trail["moves"] == MOVED
        own["holder"], own["slack"], own["length"] = NOBODY, TIGHT, 0
        own["owner"], own["votes"] = trail["owner"], trail["owner"] != NOBODY
        own["x"], own["y"] = trail["x"], trail["y"]
        own["low"][0] = own["high"][0] = trail["x"]
        own["low"][1] = own["high"][1] = trail["y"]
        own["low"][2] = own["high"][2] = trail["z"]
    for link in _shortest_links(trails, now):
        start, end = (link >> 10) % CAPACITY, link % CAPACITY
        large, small = _root(groups, start), _root(groups, end)
        if groups[large]["count"] < groups[small]["count"]:
            large, small = small, large
        one, other = trails[start], trails[end]
        gap = math.sqrt(
            (one["x"] - other["x"]) ** 2
            + (one["y"] - other["y"]) ** 2
            + (_UPRIGHT * (one["z"] - other["z"])) ** 2
        )
        # The fewer markers a person wears, the wider the gaps between them.
        usual_gap = 4.0 / math.sqrt(groups[large]["count"] + groups[small]["count"])
        slack = int(gap > max(usual_gap, 0.6)) + int(gap > max(1.3 * usual_gap, 0.85))
        is_known = one["owner"] == other["owner"] != NOBODY and groups[small]["moved"] > 0
        if gap > _WIDEST or (slack == STRETCHED and not is_known):
            continue
        if _are_apart(groups[large], groups[small], people):
            continue
        if slack != TIGHT:
            for index in range(len(groups)):
                if _root(groups, index) == small:
                    groups[index]["slack"] = max(groups[index]["slack"], slack)
        groups[large]["length"] += min(math.sqrt(squared_distance(one, other)), _LIMB)
        _join(groups[large], groups[small])
    for index in range(len(groups)):
        groups[index]["root"] = _root(groups, index)
    return groups


@kernel
def floor_distance(one: Any, other: Any) -> float:
    return math.sqrt((one["x"] - other["x"]) ** 2 + (one["y"] - other["y"]) ** 2)


@kernel
def span(group: Any) -> float:
    """The longest side of the box around a group."""
    low, high = group["low"], group["high"]
    return float(max(high[0] - low[0], high[1] - low[1], high[2] - low[2]))


@kernel
def height(group: Any) -> float:
    return float(group["high"][2] - group["low"][2])


@kernel
def _shortest_links(trails: Records, now: float) -> NDArray[np.int32]:
    """The minimum spanning tree of all but the fixtures (Prim), cheapest link first."""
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
    for index in range(found):
        rank = np.int32(0)
        for other in range(found):
            rank = np.int32(rank + (links[other] < links[index]))
        best[rank] = links[index]
    return best[:found]


@kernel
def _are_apart(large: Any, small: Any, people: Records) -> bool:
    """Whether two groups cannot be parts of one person."""
    distance = floor_distance(large, small)
    top, bottom = max(large["high"][2], small["high"][2]), min(large["low"][2], small["low"][2])
    is_lying = top - bottom < _LYING
    if distance > (_LONGEST if is_lying and large["count"] < 2 * _SPARSEST else _WIDEST):
        return True
    if large["owner"] != small["owner"] and min(large["owner"], small["owner"]) != NOBODY:
        one, other = people[large["owner"]], people[small["owner"]]
        if large["votes"] >= one["quorum"] and small["votes"] >= other["quorum"]:
            if not (one["has_moved"] and other["has_moved"]):  # such as a chair and its user
                return True
            return distance > (_PARTED if one["entangled"] and other["entangled"] else _ENTANGLED)
    if is_lying or small["count"] < _SPARSEST or min(span(large), span(small)) < 0.6:
        return False
    # With no history to go by: two tall groups may be closer than the halves of someone lying.
    tallness = min(max((min(height(large), height(small)) - 0.5) / 0.7, 0.0), 1.0)
    return bool(distance > 1.25 - 0.6 * tallness * (small["count"] >= 1.5 * _SPARSEST))


@kernel
def _join(large: Any, small: Any) -> None:
    small["root"] = large["root"]
    large["count"] += small["count"]
    large["moved"] += small["moved"]
    large["length"] += small["length"]
    share = small["count"] / large["count"]
    large["x"] += share * (small["x"] - large["x"])
    large["y"] += share * (small["y"] - large["y"])
    for axis in range(3):
        large["low"][axis] = min(large["low"][axis], small["low"][axis])
        large["high"][axis] = max(large["high"][axis], small["high"][axis])
    if large["owner"] == small["owner"]:
        large["votes"] += small["votes"]
    elif large["votes"] < small["votes"]:
        large["owner"], large["votes"] = small["owner"], small["votes"]


@kernel
def _root(groups: Records, index: int) -> int:
    while groups[index]["root"] != index:
        index = groups[index]["root"]
    return index
