"""Finds each performer's markers in a frame."""

import math
from typing import NamedTuple

import numpy as np

from mocap_stream.frames import NO_MARKERS, Frame, Markers
from mocap_stream.performers.links import CAPACITY
from mocap_stream.performers.numbering import Numbers, Sighting
from mocap_stream.performers.people import MAX_PEOPLE, PATIENCE, PERSON
from mocap_stream.performers.splitting import SHARE, STATE, split
from mocap_stream.performers.thinning import thin
from mocap_stream.performers.trails import NOBODY, TRAIL
from mocap_stream.settings import Settings
from mocap_stream.silhouettes.presence import shows_body

_REVIEW_SECONDS = 0.1
_FACTS = ["came_at", "seen_at", "x", "y", "usual", "has_moved", "is_tall"]


class Body(NamedTuple):
    frame: Frame
    """This performer's part of the frame. It is empty while they are unseen or entangled."""
    present: bool
    """Stays true through a moment's absence."""
    x: float
    y: float


class Tracker:
    def __init__(self, settings: Settings) -> None:
        self._numbers = Numbers(settings.performers, settings.stage)
        self._review_at = 0.0
        self._silhouette_until = -math.inf
        self._state = np.zeros(1, STATE)
        self._state["min_markers"] = settings.stage.min_markers
        self._state["min_size"] = settings.stage.min_size
        self._trails = np.zeros((2, CAPACITY), TRAIL)
        self._people = np.zeros(MAX_PEOPLE, PERSON)
        self._facts = self._people[_FACTS]  # a view
        self._shares = np.zeros(MAX_PEOPLE, SHARE)
        self._by_owner = np.zeros((CAPACITY, 3), np.float32)
        self._memory = self._state, self._trails, self._people, self._shares, self._by_owner
        split(NO_MARKERS, 0.0, *self._memory)  # compiles, so that no live frame has to

    def split(self, frame: Frame, now: float) -> list[Body]:
        """A body for each performer, in their order. `now` is seconds, and never runs backwards."""
        if frame.mask is not None and shows_body(frame.mask):
            return self._silhouette(frame, now)
        markers, by_owner = frame.markers, self._by_owner
        if len(markers) <= CAPACITY:
            news = split(markers, float(now), *self._memory)
        else:
            news, by_owner = self._split_cloud(markers, float(now))
        if news or now >= self._review_at:
            self._review(now)
        bodies: list[Body] = []
        for holder in self._numbers.holders:
            if holder is None:
                bodies.append(_unseen(frame, now, not bodies and now <= self._silhouette_until))
            else:
                start, end, x, y = self._shares.item(holder)
                bodies.append(Body(Frame(frame.number, now, by_owner[start:end]), True, x, y))
        return bodies

    def swap(self, first: int, second: int) -> None:
        """Exchange two performers' numbers, which count from 1."""
        self._numbers.swap(first - 1, second - 1)

    def _silhouette(self, frame: Frame, now: float) -> list[Body]:
        self._silhouette_until = now + PATIENCE
        body = Body(Frame(frame.number, now, NO_MARKERS, frame.mask), True, math.nan, math.nan)
        return [body, *(_unseen(frame, now, False) for _ in self._numbers.holders[1:])]

    def _split_cloud(self, markers: Markers, now: float) -> tuple[bool, Markers]:
        """Split stand-ins, and give each marker to the owner of its own."""
        markers, stand_ins, rows = thin(markers, CAPACITY)
        news = split(stand_ins, now, *self._memory)
        trails = self._trails[self._state["side"][0], : self._state["count"][0]]
        owners = np.full(len(stand_ins), NOBODY, np.int16)
        owners[trails["row"]] = trails["owner"]
        owners = owners[rows]
        order = np.lexsort((*markers.T[::-1], owners))
        bounds = np.searchsorted(owners[order], np.arange(MAX_PEOPLE + 1))
        self._shares["start"] = bounds[:-1]
        self._shares["end"] = np.where(self._people["entangled"], bounds[:-1], bounds[1:])
        return news, markers[order]

    def _review(self, now: float) -> None:
        people = {}
        for index in self._people["here"].nonzero()[0].tolist():
            came_at, seen_at, x, y, usual, has_moved, is_tall = self._facts.item(index)
            is_seen = now - seen_at < _REVIEW_SECONDS
            people[index] = Sighting(
                came_at, (x, y), usual, bool(has_moved), bool(is_tall), is_seen
            )
        is_open = self._numbers.review(people, now)
        for index in self._numbers.replaced:
            self._people["seen_at"][index] = -math.inf  # or they might claim the newcomer's body
        self._review_at = now + _REVIEW_SECONDS if is_open else math.inf


def _unseen(frame: Frame, now: float, present: bool) -> Body:
    return Body(Frame(frame.number, now, NO_MARKERS), present, math.nan, math.nan)
