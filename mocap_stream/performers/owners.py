"""Settles the owner of every marker in a frame."""

from typing import Any

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.performers.claims import claim_groups, find_tangles
from mocap_stream.performers.groups import LOOSE, TIGHT, group
from mocap_stream.performers.people import MAX_PEOPLE, PATIENCE, admit, update
from mocap_stream.performers.props import LARGEST_PROP, is_lifelike
from mocap_stream.performers.trails import MOVED, NOBODY, Records, squared_distance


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
        groups[root]["is_lifelike"] = is_lifelike(
            root, groups, trails, largest, min_markers, min_size
        )
    for index in range(len(trails)):
        if trails[index]["owner"] != NOBODY:
            votes[groups[index]["root"], trails[index]["owner"]] += 1

    claim_groups(people, groups, roots, votes, now, before)
    find_tangles(people, groups, roots, votes, now)
    news = False
    for index in range(MAX_PEOPLE):
        person = people[index]
        if person["here"] and person["group"] >= 0:
            update(person, groups[person["group"]], people, now, before, min_markers)
        news |= person["here"] and person["seen_at"] == before < now  # just gone out of sight
        if person["here"] and now - person["seen_at"] > PATIENCE:
            person["here"], news = False, True
            if person["group"] >= 0:
                groups[person["group"]]["holder"] = NOBODY
    for root in roots:
        own = groups[root]
        is_put_down = own["votes"] > 0 and own["count"] <= min(LARGEST_PROP, largest // 2)
        if own["holder"] == NOBODY and own["is_lifelike"] and not is_put_down:
            own["holder"] = admit(own, people, trails, now)
            news |= own["holder"] != NOBODY
    _hand_over(trails, groups, people, now)
    return news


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
def _nearest_owner(trail: Any, trails: Records, people: Records) -> int:
    owner, least = NOBODY, np.inf
    for other in trails:
        if other["owner"] != NOBODY and people[other["owner"]]["entangled"]:
            squared = squared_distance(trail, other)
            if squared < least:
                owner, least = other["owner"], squared
    return owner
