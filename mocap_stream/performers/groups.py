"""Joins markers into groups along the shortest links, unless that would join two people."""

import math
from typing import Any

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.performers.links import Links, cheapest_first, ends, gap_between, spanning_tree
from mocap_stream.performers.pairs import NO_CUT, cut_between_two
from mocap_stream.performers.trails import MOVED, NOBODY, Records, squared_distance

GROUP = np.dtype(
    [
        ("root", "i4"),  # the group that this marker is in; the other fields hold for roots
        ("count", "i4"),
        ("moved", "i4"),  # how many of the markers have moved
        ("owner", "i4"),  # the body that most of them had
        ("votes", "i4"),  # how many had it
        ("holder", "i4"),  # the person who is given the group
        ("is_lifelike", "?"),
        ("is_cut", "?"),  # from another body, with no gap between them
        ("slack", "i4"),  # of the worst link that this marker hangs on by
        ("length", "f4"),  # of the links, each counted up to _LIMB
        ("age", "f4"),  # of the markers together, each counted up to a second
        ("x", "f4"),  # the mean
        ("y", "f4"),
        ("low", "f4", 3),
        ("high", "f4", 3),
    ],
    align=True,
)

TIGHT, LOOSE, STRETCHED = range(3)

_LIMB = 0.3
_ENTANGLED, _PARTED = 0.4, 0.5
"""Two people are entangled from when their centres are this close, until they are this far."""
_WIDEST = 1.45
"""No part of a body is further than this across the floor from the centre of the rest."""
_LONGEST = 1.8
"""The same across a short link, or for someone lying whose few markers may be at either end."""
_LYING, _STANDING = 0.6, 1.1
_SPARSEST = 7


@kernel
def group(trails: Records, people: Records, now: float) -> Records:
    """A record per marker. `people` are the markers' owners, as of the last frame."""
    tree = spanning_tree(trails, now)
    links, cuts = cheapest_first(tree), 0  # those that are cut move to the front
    while True:
        groups, cut = _joined(trails, links[cuts:], people), NO_CUT
        for index in range(len(groups)):
            if cut == NO_CUT and groups[index]["root"] == index:
                cut = cut_between_two(index, groups, trails, tree, people)
        if cut == NO_CUT:
            break
        for at in range(len(links) - 1, cuts, -1):
            if links[at] == cut:
                links[at], links[at - 1] = links[at - 1], cut
        cuts += 1
    for cut in links[:cuts]:
        for end in ends(cut):
            groups[groups[end]["root"]]["is_cut"] = True
    return groups


@kernel
def _joined(trails: Records, links: Links, people: Records) -> Records:
    groups = np.empty(len(trails), GROUP)
    for index in range(len(trails)):
        trail, own = trails[index], groups[index]
        own["root"], own["count"], own["moved"] = index, 1, trail["moves"] == MOVED
        own["holder"], own["slack"], own["length"], own["is_cut"] = NOBODY, TIGHT, 0, False
        own["owner"], own["votes"] = trail["owner"], trail["owner"] != NOBODY
        own["age"] = min(trail["age"], 1)
        own["x"], own["y"] = trail["x"], trail["y"]
        own["low"][0] = own["high"][0] = trail["x"]
        own["low"][1] = own["high"][1] = trail["y"]
        own["low"][2] = own["high"][2] = trail["z"]
    for link in links:
        start, end = ends(link)
        large, small = _root(groups, start), _root(groups, end)
        if groups[large]["count"] < groups[small]["count"]:
            large, small = small, large
        one, other = trails[start], trails[end]
        gap = gap_between(one, other)
        # The fewer markers a person wears, the wider the gaps between them.
        usual_gap = 4.0 / math.sqrt(groups[large]["count"] + groups[small]["count"])
        slack = int(gap > max(usual_gap, 0.6)) + int(gap > max(1.3 * usual_gap, 0.85))
        is_known = one["owner"] == other["owner"] != NOBODY and groups[small]["moved"] > 0
        if gap > _WIDEST or (slack == STRETCHED and not is_known):
            continue
        if _are_apart(groups[large], groups[small], gap, people):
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
def _are_apart(large: Any, small: Any, gap: float, people: Records) -> bool:
    """Whether two groups cannot be parts of one person."""
    distance = floor_distance(large, small)
    top, bottom = max(large["high"][2], small["high"][2]), min(large["low"][2], small["low"][2])
    is_lying = top - bottom < _LYING
    is_long = gap < _LIMB or (is_lying and large["count"] < 2 * _SPARSEST)
    if distance > (_LONGEST if is_long else _WIDEST):
        return True
    if large["owner"] != small["owner"] and min(large["owner"], small["owner"]) != NOBODY:
        one, other = people[large["owner"]], people[small["owner"]]
        if large["votes"] >= one["quorum"] and small["votes"] >= other["quorum"]:
            if not (one["has_moved"] and other["has_moved"]):  # such as a chair and its user
                return True
            return distance > (_PARTED if one["entangled"] and other["entangled"] else _ENTANGLED)
    if is_lying or small["count"] < _SPARSEST or min(span(large), span(small)) < 0.6:
        return False
    # By shape alone: two tall groups may be closer than the halves of someone lying.
    shorter = min(height(large), height(small))
    if shorter < _STANDING and _may_be_halves(large, small, gap):
        return False
    tallness = min(max((shorter - 0.5) / 0.7, 0.0), 1.0)
    return bool(distance > 1.25 - 0.6 * tallness * (small["count"] >= 1.5 * _SPARSEST))


@kernel
def _may_be_halves(large: Any, small: Any, gap: float) -> bool:
    """Whether two groups touch, or nearly do and have no more links than one tall person."""
    length, count = large["length"] + small["length"], large["count"] + small["count"]
    return bool(gap < _LIMB or (gap < 2 * _LIMB and length < 2.2 + 0.7 * math.sqrt(count)))


@kernel
def _join(large: Any, small: Any) -> None:
    small["root"] = large["root"]
    large["count"] += small["count"]
    large["moved"] += small["moved"]
    large["length"] += small["length"]
    large["age"] += small["age"]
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
