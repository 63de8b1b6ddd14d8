"""Decides which group of markers is which known person."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.performers.groups import floor_distance
from mocap_stream.performers.links import CAPACITY
from mocap_stream.performers.people import MAX_PEOPLE, QUORUM
from mocap_stream.performers.trails import NOBODY, Records

Indices = NDArray[np.int32]

_RUNNING = 3.0
_JUMP_SECONDS = 0.1


@kernel
def claim_groups(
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
                    claim = _strength(person, groups[root], votes[root, index], before, now)
                    if claim > best:
                        best, best_root, best_index = claim, root, index
        if best_root < 0:
            return
        people[best_index]["group"], groups[best_root]["holder"] = best_root, best_index


@kernel
def _strength(person: Any, group: Any, votes: int, before: float, now: float) -> float:
    """How strongly a person claims a group: by its markers, by its place, as a remnant, or not."""
    if votes >= QUORUM * person["usual"] and (group["is_lifelike"] or person["has_moved"]):
        # Markers that have just come into view may be those of someone entering close behind.
        weight = 0.1 + 0.9 * group["age"] / group["count"]
        return float(2.0 + weight * votes + CAPACITY * person["is_trusted"])
    if group["is_lifelike"]:
        distance = floor_distance(person, group)
        # Gone here and there at once: a recording has looped, or the next has begun.
        jumped = before - person["seen_at"] <= _JUMP_SECONDS
        if jumped or distance < 1.0 + _RUNNING * (now - person["seen_at"]):
            return float(1.0 + (jumped + 1.0 / (1.0 + distance)) / 2)
    if votes and group["count"] >= QUORUM / 2 * person["usual"]:
        return float(votes / (votes + 1.0))
    return 0.0


@kernel
def find_tangles(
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
                if share >= QUORUM * person["usual"]:  # a part of the host after all
                    person["seen_at"], host["usual"] = -np.inf, tangle["count"]
            elif is_near and tangle["count"] > host["usual"] + QUORUM * person["usual"]:
                person["entangled"] = host["entangled"] = True
                person["x"], person["y"], person["seen_at"] = tangle["x"], tangle["y"], now
