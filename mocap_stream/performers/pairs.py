"""Finds two people in a group that has the bulk of two, though no gap runs through it."""

import math

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.performers.links import Links, ends, gap_between
from mocap_stream.performers.trails import NOBODY, Records, squared_distance

NO_CUT = -1

Sums = NDArray[np.float32]
"""Over a marker and all that hang on it."""
_COUNT, _X, _Y, _Z, _SQUARES, _SUMS = range(6)

_SHORTEST_PAIR = 8.0
"""Metres of links. Most single bodies have fewer, and need no closer look."""
_BALL, _MOST_BALLS = 0.3, 18.5
"""One body fills about 12 balls of this radius, in any pose, with 30 markers or 100."""
_NEAREST = 0.45
"""The least distance between the centres of the two."""
_LEAST_SHARE = 0.3
"""Of the other's markers."""
_LEAST_GYRATION = 0.42
"""Root mean square metres from the centre: more than half a body has, less than one who sits."""


@kernel
def cut_between_two(
    root: int, groups: Records, trails: Records, tree: Links, people: Records
) -> int:
    """A long link that parts a group evenly, if it leaves two bodies. Else NO_CUT."""
    if groups[root]["length"] < _SHORTEST_PAIR or _is_tangle(root, groups, trails, people):
        return NO_CUT
    if _bulk(root, groups, trails) < _MOST_BALLS:
        return NO_CUT
    sums = _own_sums(root, groups, trails)
    whole, cut, best = sums.sum(axis=0), NO_CUT, -1.0
    for link in tree[::-1]:
        start, end = ends(link)
        if groups[start]["root"] == groups[end]["root"] == root:
            sums[start] += sums[end]
            fewer = min(sums[end, _COUNT], whole[_COUNT] - sums[end, _COUNT])
            merit = fewer * math.sqrt(gap_between(trails[start], trails[end]))
            if merit > best:
                cut, best = link, merit
    branch = sums[ends(cut)[1]]
    return cut if _are_bodies(branch, whole - branch) else NO_CUT


@kernel
def _own_sums(root: int, groups: Records, trails: Records) -> Sums:
    """A row for each marker alone, measured from the root so that the squares stay small."""
    sums, origin = np.zeros((len(trails), _SUMS), np.float32), trails[root]
    for index in range(len(trails)):
        if groups[index]["root"] == root:
            own, trail = sums[index], trails[index]
            own[_X], own[_Y] = trail["x"] - origin["x"], trail["y"] - origin["y"]
            own[_Z] = trail["z"] - origin["z"]
            own[_COUNT], own[_SQUARES] = 1, squared_distance(trail, origin)
    return sums


@kernel
def _are_bodies(one: Sums, other: Sums) -> bool:
    fewer, more = min(one[_COUNT], other[_COUNT]), max(one[_COUNT], other[_COUNT])
    x = one[_X] / one[_COUNT] - other[_X] / other[_COUNT]
    y = one[_Y] / one[_COUNT] - other[_Y] / other[_COUNT]
    is_large = min(_gyration(one), _gyration(other)) > _LEAST_GYRATION
    return bool(is_large and fewer > _LEAST_SHARE * more and math.hypot(x, y) > _NEAREST)


@kernel
def _gyration(sums: Sums) -> float:
    centre = (sums[_X] ** 2 + sums[_Y] ** 2 + sums[_Z] ** 2) / sums[_COUNT]
    return math.sqrt(max(sums[_SQUARES] - centre, 0) / sums[_COUNT])


@kernel
def _bulk(root: int, groups: Records, trails: Records) -> float:
    """How many balls a group fills. A marker shares one with its neighbours; a ghost has none."""
    balls = 0.0
    for index in range(len(trails)):
        if groups[index]["root"] == root:
            neighbours = -1.0
            for other in range(len(trails)):
                neighbours += max(1 - squared_distance(trails[index], trails[other]) / _BALL**2, 0)
            balls += min(neighbours, 1) / (neighbours + 1)
    return balls


@kernel
def _is_tangle(root: int, groups: Records, trails: Records, people: Records) -> bool:
    """Whether two known people share the group. Their markers' history tells them apart better."""
    known = NOBODY
    for index in range(len(trails)):
        owner = trails[index]["owner"]
        if groups[index]["root"] == root and owner != NOBODY and people[owner]["is_trusted"]:
            if NOBODY != known != owner:
                return True
            known = owner
    return False
