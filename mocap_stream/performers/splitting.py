"""The one compiled call that a frame costs: markers in, each person's markers out."""

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.frames import Markers
from mocap_stream.performers.owners import identify
from mocap_stream.performers.people import MAX_PEOPLE
from mocap_stream.performers.trails import Records, inherit, place

STATE = np.dtype(
    [
        ("min_markers", "i8"),
        ("min_size", "f8"),
        ("side", "i8"),  # which of the two rows of trails holds the last frame
        ("count", "i8"),
        ("people", "i8"),  # no record from here on is in use
        ("time", "f8"),
        ("identified_at", "f8"),
    ]
)

SHARE = np.dtype([("start", "i4"), ("end", "i4"), ("x", "f4"), ("y", "f4")])
"""A person's rows of the sorted markers, and their place on the floor."""

_REVIEW_SECONDS = 0.065
"""While the same markers are in view, they keep their owners for this long unquestioned."""


@kernel
def split(
    markers: Markers,
    now: float,
    states: Records,
    both_trails: Records,
    people: Records,
    shares: Records,
    by_owner: Markers,
) -> bool:
    """Fill `by_owner` and `shares`. True if someone came or went."""
    state = states[0]
    before = both_trails[state["side"]][: state["count"]]
    state["side"] = 1 - state["side"]
    state["count"] = place(markers, both_trails[state["side"]])
    trails = both_trails[state["side"]][: state["count"]]
    same, news = inherit(trails, before, now, now - state["time"]), False
    state["time"] = now
    if not same or now - state["identified_at"] >= _REVIEW_SECONDS:
        news = identify(
            trails, people, now, state["identified_at"], state["min_markers"], state["min_size"]
        )
        state["identified_at"] = now
        for index in range(MAX_PEOPLE):
            if people[index]["here"]:
                state["people"] = index + 1

    end = 0
    for index in range(state["people"]):
        person, share, start = people[index], shares[index], end
        if person["here"] and not person["entangled"]:
            x = y = 0.0
            for at in range(len(trails)):
                trail = trails[at]
                if trail["owner"] == index:
                    by_owner[end, 0], by_owner[end, 1] = trail["x"], trail["y"]
                    by_owner[end, 2] = trail["z"]
                    x, y, end = x + trail["x"], y + trail["y"], end + 1
            if end > start:
                person["x"], person["y"] = x / (end - start), y / (end - start)
        share["start"], share["end"], share["x"], share["y"] = start, end, person["x"], person["y"]
    return news
