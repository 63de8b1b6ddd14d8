"""Decides which group of markers is which person, performer or not."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.compiling import kernel
from mocap_stream.performers.groups import (
    CAPACITY,
    LOOSE,
    TIGHT,
    floor_distance,
    group,
    height,
    span,
)
from mocap_stream.performers.trails import MOVED, NOBODY, Records, squared_distance

MAX_PEOPLE = 32
PATIENCE = LONGEST_GAP
"""Seconds for which someone may be unseen before they have left."""

PERSON = np.dtype(
    [
        ("here", "?"),  # whether this record is in use
        ("entangled", "?"),
        ("has_moved", "?"),
        ("is_trusted", "?"),  # not to be a part of someone else
        ("group", "i4"),  # theirs in this frame, or -1
        ("usual", "f4"),  # how many markers they show
        ("quorum", "f4"),  # how many of them make a group theirs, however near another is
        ("x", "f4"),
        ("y", "f4"),
        ("came_at", "f8"),
        ("seen_at", "f8"),
    ],
    align=True,
)

Indices = NDArray[np.int32]

_QUORUM = 0.3
"""The share of someone's usual markers that stands for them."""
_MEMORY = 2.0
"""Seconds over which the usual number of markers is averaged."""
_PROBATION, _OWN_SPACE, _TALL = 0.3, 1.3, 1.2
"""A newcomer is trusted after these seconds, once this far from the others or this tall."""
_LARGEST_PROP, _MOVERS = 14, 3
"""So few markers are a person only if some have moved, or if nothing marks them as a prop."""
_FLAT = 0.06
"""Of the least size."""
_RUNNING = 3.0
_JUMP_SECONDS = 0.1


@kernel
def identify(
    trails: Records, people: Records, now: float, before: float, min_markers: int, min_size: float
) -> bool:
    """Settle every marker's owner. True if someone came or went. `before` is the last such time."""
    groups = group(trails, people, now)
    roots, count, largest = np.empty(len(groups), np.int32), 0, 0
    votes = np.empty((len(groups), MAX_PEOPLE), np.int32)  # by group and former owner
    for index in range(len(groups)):
        if groups[index]["root"] == index and groups[index]["count"] >= min(3, min_markers):
            roots[count], largest = index, max(largest, groups[index]["count"])
            count += 1
            for owner in range(MAX_PEOPLE):
                votes[index, owner] = 0
    roots = roots[:count]
    for root in roots:
        groups[root]["is_lifelike"] = _is_lifelike(
            root, groups, trails, largest, min_markers, min_size
        )
    for index in range(len(trails)):
        if trails[index]["owner"] != NOBODY:
            votes[groups[index]["root"], trails[index]["owner"]] += 1

    _pair(people, groups, roots, votes, now, before)
    _find_tangles(people, groups, roots, votes, now)
    news = False
    for index in range(MAX_PEOPLE):
        person = people[index]
        if person["here"] and person["group"] >= 0:
            _update(person, groups[person["group"]], people, now, before, min_markers)
        news |= person["here"] and person["seen_at"] == before < now  # just gone out of sight
        if person["here"] and now - person["seen_at"] > PATIENCE:
            person["here"], news = False, True
            if person["group"] >= 0:
                groups[person["group"]]["holder"] = NOBODY
    for root in roots:
        own = groups[root]
        is_put_down = own["votes"] > 0 and own["count"] <= min(_LARGEST_PROP, largest // 2)
        if own["holder"] == NOBODY and own["is_lifelike"] and not is_put_down:
            own["holder"] = _admit(own, people, trails, now)
            news |= own["holder"] != NOBODY
    _hand_over(trails, groups, people, now)
    return news


@kernel
def _pair(
    people: Records, groups: Records, roots: Indices, votes: Indices, now: float, before: float
) -> None:
    """Give each person at most one group, the strongest claim first."""
    for person in people:
        person["group"], person["entangled"] = -1, False
    while True:
        best, best_root, best_index = 0.0, -1, -1
        for index in range(MAX_PEOPLE):
            person = people[index]
            if not person["here"] or person["group"] >= 0:
                continue
            for root in roots:
                if groups[root]["holder"] == NOBODY:
                    claim = _claim(person, groups[root], votes[root, index], before, now)
                    if claim > best:
                        best, best_root, best_index = claim, root, index
        if best_root < 0:
            return
        people[best_index]["group"], groups[best_root]["holder"] = best_root, best_index


@kernel
def _claim(person: Any, group: Any, votes: int, before: float, now: float) -> float:
    """How strongly a person claims a group: by its markers, by its place, as a remnant, or not."""
    if votes >= _QUORUM * person["usual"] and (group["is_lifelike"] or person["has_moved"]):
        return float(2.0 + votes + CAPACITY * person["is_trusted"])
    if group["is_lifelike"]:
        distance = floor_distance(person, group)
        # Gone here and there at once: a recording has looped, or the next has begun.
        jumped = before - person["seen_at"] <= _JUMP_SECONDS
        if jumped or distance < 1.0 + _RUNNING * (now - person["seen_at"]):
            return float(1.0 + (jumped + 1.0 / (1.0 + distance)) / 2)
    if votes and group["count"] >= _QUORUM / 2 * person["usual"]:
        return float(votes / (votes + 1.0))
    return 0.0


@kernel
def _find_tangles(
    people: Records, groups: Records, roots: Indices, votes: Indices, now: float
) -> None:
    """Look for those without a body of their own in the groups of the others."""
    for index in range(MAX_PEOPLE):
        person = people[index]
        if not person["here"] or (person["group"] >= 0 and groups[person["group"]]["is_lifelike"]):
            continue
        for root in roots:
            tangle, share = groups[root], votes[root, index]
            if tangle["holder"] == NOBODY or tangle["holder"] == index:
                continue
            host = people[tangle["holder"]]
            is_near = share > 0 or floor_distance(person, tangle) < 0.5
            if not person["is_trusted"]:
                if share >= _QUORUM * person["usual"]:  # a part of the host after all
                    person["seen_at"], host["usual"] = -np.inf, tangle["count"]
            elif is_near and tangle["count"] > host["usual"] + _QUORUM * person["usual"]:
                person["entangled"] = host["entangled"] = True
                person["x"], person["y"], person["seen_at"] = tangle["x"], tangle["y"], now


@kernel
def _update(
    person: Any, group: Any, people: Records, now: float, before: float, min_markers: int
) -> None:
    person["has_moved"] |= group["moved"] >= _MOVERS
    if not (group["is_lifelike"] or (person["has_moved"] and group["count"] >= min_markers)):
        return
    person["seen_at"] = now
    if not person["entangled"]:
        person["usual"] += (group["count"] - person["usual"]) * min((now - before) / _MEMORY, 1.0)
    if not person["is_trusted"] and now - person["came_at"] >= _PROBATION:
        near = 0
        for other in people:
            near += other["here"] and floor_distance(person, other) < _OWN_SPACE
        person["is_trusted"] = near <= 1 or height(group) >= _TALL
    person["quorum"] = max(3, _QUORUM * person["usual"]) if person["is_trusted"] else np.inf


@kernel
def _hand_over(trails: Records, groups: Records, people: Records, now: float) -> None:
    for index in range(len(trails)):
        trail, owner = trails[index], groups[groups[index]["root"]]["holder"]
        if owner == NOBODY:
            if trail["owner"] != NOBODY:
                trail["moves"] = 0  # what was put down must move anew
        elif groups[index]["slack"] <= (LOOSE if trail["moves"] == MOVED else TIGHT):
            trail["alive_at"] = now
        # In a tangle the markers keep their owners, to tell who is who when they part.
        if owner == NOBODY or not people[owner]["entangled"]:
            trail["owner"] = owner
        elif trail["owner"] == NOBODY or not people[trail["owner"]]["entangled"]:
            trail["owner"] = _nearest_owner(trail, trails, people)


@kernel
def _is_lifelike(
    root: Any, groups: Records, trails: Records, largest: int, min_markers: int, min_size: float
) -> bool:
    group = groups[root]
    if group["count"] < min_markers or span(group) < min_size:
        return False
    if group["moved"] >= _MOVERS:
        return True
    level = 0  # such as marks on the floor
    for index in range(len(trails)):
        if groups[index]["root"] == root:
            level += trails[index]["z"] - group["low"][2] < _FLAT * min_size
    if level > 0.6 * group["count"]:
        return False
    is_spread = group["length"] >= 2 * min_size
    return bool(group["count"] > _LARGEST_PROP or (is_spread and 2 * group["count"] > largest))


@kernel
def _admit(group: Any, people: Records, trails: Records, now: float) -> int:
    """A record for a newcomer, or NOBODY if the room is full."""
    for index in range(MAX_PEOPLE):
        person = people[index]
        if not person["here"]:
            person["here"], person["quorum"] = True, np.inf
            person["entangled"] = person["has_moved"] = person["is_trusted"] = False
            person["usual"], person["x"], person["y"] = group["count"], group["x"], group["y"]
            person["came_at"] = person["seen_at"] = now
            # What seemed a fixture here may be their feet, seen before the rest of them.
            for trail in trails:
                if floor_distance(trail, group) < 1.0:
                    trail["alive_at"] = now
            return index
    return NOBODY


@kernel
def _nearest_owner(trail: Any, trails: Records, people: Records) -> int:
    owner, least = NOBODY, np.inf
    for other in trails:
        if other["owner"] != NOBODY and people[other["owner"]]["entangled"]:
            squared = squared_distance(trail, other)
            if squared < least:
                owner, least = other["owner"], squared
    return owner
