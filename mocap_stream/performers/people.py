"""What is known of each person in the room, performer or not."""

from typing import Any

import numpy as np

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.compiling import kernel
from mocap_stream.performers.groups import floor_distance, height
from mocap_stream.performers.props import MOVERS
from mocap_stream.performers.trails import NOBODY, Records

MAX_PEOPLE = 32
PATIENCE = LONGEST_GAP
"""Seconds for which someone may be unseen before they have left."""

PERSON = np.dtype(
    [
        ("here", "?"),  # whether this record is in use
        ("entangled", "?"),
        ("has_moved", "?"),
        ("is_tall", "?"),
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

QUORUM = 0.3
"""The share of someone's usual markers that stands for them."""
_MEMORY = 2.0
"""Seconds over which the usual number of markers is averaged."""
_PROBATION, _OWN_SPACE, _TALL = 0.3, 1.3, 1.2
"""A newcomer is trusted after these seconds, once this far from the others, this tall, or cut
from another body all the while."""


@kernel
def update(
    person: Any, group: Any, people: Records, now: float, before: float, min_markers: int
) -> None:
    person["is_tall"] = height(group) >= _TALL
    person["has_moved"] |= group["moved"] >= MOVERS
    if not (group["is_lifelike"] or (person["has_moved"] and group["count"] >= min_markers)):
        return
    person["seen_at"] = now
    if not person["entangled"]:
        person["usual"] += (group["count"] - person["usual"]) * min((now - before) / _MEMORY, 1.0)
    if not person["is_trusted"] and now - person["came_at"] >= _PROBATION:
        near = 0
        for other in people:
            near += other["here"] and floor_distance(person, other) < _OWN_SPACE
        person["is_trusted"] = near <= 1 or person["is_tall"] or group["is_cut"]
    person["quorum"] = max(3, QUORUM * person["usual"]) if person["is_trusted"] else np.inf


@kernel
def admit(group: Any, people: Records, trails: Records, now: float) -> int:
    """A record for a newcomer, or NOBODY if the room is full."""
    for index in range(MAX_PEOPLE):
        person = people[index]
        if not person["here"]:
            person["here"], person["quorum"] = True, np.inf
            person["entangled"] = person["has_moved"] = person["is_trusted"] = False
            person["usual"], person["x"], person["y"] = group["count"], group["x"], group["y"]
            person["is_tall"] = height(group) >= _TALL
            person["came_at"] = person["seen_at"] = now
            # What seemed a fixture here may be their feet, seen before the rest of them.
            for trail in trails:
                if floor_distance(trail, group) < 1.0:
                    trail["alive_at"] = now
            return index
    return NOBODY
