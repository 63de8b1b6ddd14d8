"""Decides which group of markers is which person, performer or not."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.performers.groups import group, height, span
from mocap_stream.performers.trails import NOBODY, Records, squared_distance

MAX_PEOPLE = 32
PATIENCE = 1.0
"""Seconds for which someone may be unseen before they have left."""

PERSON = np.dtype(
    [
        ("here", "?"),  # whether this record is in use
        ("entangled", "?"),
        ("has_moved", "?"),
        ("usual", "f4"),  # how many markers they show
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
_PROBATION = 0.3
"""Seconds before a newcomer is trusted not to be a part of someone else."""
_LARGEST_PROP = 14
_FLAT = 0.05
_RUNNING = 3.0
_JUMP_SECONDS = 0.1


@kernel
def identify(
    trails: Records, people: Records, now: float, before: float, min_markers: int, min_size: float
) -> bool:
    """Settle every marker's owner. True if someone came or left. `before` is the last such time."""
    quorums = np.empty(MAX_PEOPLE, np.int32)
    for index in range(MAX_PEOPLE):
        person = people[index]
        is_new = now - person["came_at"] < _PROBATION
        quorums[index] = len(trails) + 1 if is_new else max(3, int(_QUORUM * person["usual"]))
    groups = group(trails, quorums, now)
    roots, holder = np.empty(len(groups), np.int32), np.empty(len(groups), np.int32)
    count = largest = 0
    for index in range(len(groups)):
        holder[index] = NOBODY
        if groups[index]["root"] == index and groups[index]["count"] >= min(3, min_markers):
            roots[count], largest = index, max(largest, groups[index]["count"])
            count += 1
    roots = roots[:count]

    # How many of each person's markers went to each group, and which groups look like a person.
    votes = np.empty((len(groups), MAX_PEOPLE), np.int16)
    lifelike = np.empty(len(groups), np.bool_)
    for root in roots:
        lifelike[root] = _is_lifelike(groups[root], largest, min_markers, min_size)
        for index in range(MAX_PEOPLE):
            votes[root, index] = 0
    for index in range(len(trails)):
        if trails[index]["owner"] != NOBODY:
            votes[groups[index]["root"], trails[index]["owner"]] += 1

    held = np.empty(MAX_PEOPLE, np.int32)
    for index in range(MAX_PEOPLE):
        held[index], people[index]["entangled"] = -1, False
    while True:
        best, best_root, best_index = 0.0, -1, -1
        for index in range(MAX_PEOPLE):
            if people[index]["here"] and held[index] < 0:
                for root in roots:
                    if holder[root] == NOBODY:
                        claim = _claim(
                            people[index],
                            groups[root],
                            votes[root, index],
                            lifelike[root],
                            before,
                            now,
                        )
                        if claim > best:
                            best, best_root, best_index = claim, root, index
        if best_root < 0:
            break
        held[best_index], holder[best_root] = best_root, best_index

    news = False
    for index in range(MAX_PEOPLE):
        person = people[index]
        if not person["here"] or (held[index] >= 0 and lifelike[held[index]]):
            continue
        for root in roots:
            if holder[root] != NOBODY and holder[root] != index:
                host = people[holder[root]]
                if votes[root, index] and now - person["came_at"] < _PROBATION:
                    person["seen_at"] = -np.inf
                elif _hides_in(person, host, groups[root], votes[root, index]):
                    person["entangled"] = host["entangled"] = True
                    person["x"], person["y"] = groups[root]["x"], groups[root]["y"]
                    person["seen_at"] = now
    for index in range(MAX_PEOPLE):
        person = people[index]
        if held[index] >= 0:
            own = groups[held[index]]
            person["has_moved"] |= own["moved"] >= 3
            if lifelike[held[index]] or (person["has_moved"] and own["count"] >= min_markers):
                person["seen_at"] = now
                if not person["entangled"]:
                    change = own["count"] - person["usual"]
                    person["usual"] += change * min((now - before) / 2.0, 1.0)
        if person["here"] and now - person["seen_at"] > PATIENCE:
            person["here"], news = False, True
            if held[index] >= 0:
                holder[held[index]] = NOBODY
    for root in roots:
        if holder[root] == NOBODY and lifelike[root]:
            holder[root] = _admit(groups[root], people, trails, now)
            news |= holder[root] != NOBODY

    for index in range(len(trails)):
        trail, owner = trails[index], holder[groups[index]["root"]]
        if owner != NOBODY and (trail["has_moved"] or not groups[index]["loose"]):
            trail["alive_at"] = now
        # In a tangle the markers keep their owners, to tell who is who when they part.
        if owner == NOBODY or not people[owner]["entangled"]:
            trail["owner"] = owner
        elif trail["owner"] == NOBODY or not people[trail["owner"]]["entangled"]:
            trail["owner"] = _nearest_owner(trail, trails, people)
    return news


@kernel
def _is_lifelike(group: Any, largest: int, min_markers: int, min_size: float) -> bool:
    if group["count"] < min_markers or span(group) < min_size:
        return False
    if group["moved"] >= 3 or group["count"] > _LARGEST_PROP:
        return True
    return bool(2 * group["count"] > largest and height(group) >= min(_FLAT, min_size))


@kernel
def _claim(person: Any, group: Any, votes: int, lifelike: bool, before: float, now: float) -> float:
    """How strongly a person claims a group: by its markers, by its place, as a remnant, or not."""
    if votes >= _QUORUM * person["usual"] and (lifelike or person["has_moved"]):
        return 2.0 + votes
    if lifelike:
        distance = math.sqrt((group["x"] - person["x"]) ** 2 + (group["y"] - person["y"]) ** 2)
        # Gone here and there at once: a recording has looped, or the next has begun.
        jumped = before - person["seen_at"] <= _JUMP_SECONDS
        if jumped or distance < 1.0 + _RUNNING * (now - person["seen_at"]):
            return 1.0 + 1.0 / (1.0 + distance)
    if votes and group["count"] >= _QUORUM / 2 * person["usual"]:
        return float(votes / (votes + 1.0))
    return 0.0


@kernel
def _hides_in(person: Any, host: Any, group: Any, votes: int) -> bool:
    """Whether someone without a group of their own is a part of another's."""
    distance = math.sqrt((group["x"] - person["x"]) ** 2 + (group["y"] - person["y"]) ** 2)
    is_near = votes > 0 or distance < 0.5
    return bool(is_near and group["count"] > host["usual"] + _QUORUM * person["usual"])


@kernel
def _admit(group: Any, people: Records, trails: Records, now: float) -> int:
    """A record for a newcomer, or NOBODY if the room is full."""
    for index in range(MAX_PEOPLE):
        person = people[index]
        if not person["here"]:
            person["here"], person["entangled"], person["has_moved"] = True, False, False
            person["usual"], person["x"], person["y"] = group["count"], group["x"], group["y"]
            person["came_at"] = person["seen_at"] = now
            # What seemed a fixture here may be their feet, seen before the rest of them.
            for trail in trails:
                if (trail["x"] - group["x"]) ** 2 + (trail["y"] - group["y"]) ** 2 < 1.0:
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
