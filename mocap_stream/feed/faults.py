"""What goes wrong on a stage, on purpose: for rehearsals and for the benchmarks."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from mocap_stream.frames import Frame, Markers, visible

_HIDDEN_SECONDS = (0.2, 1.0)
_GHOST_SECONDS = (0.1, 0.5)
_GHOST_BOX = ((-1.0, -1.0, 0.0), (1.0, 1.0, 2.0))
_FARTHEST_MOVE = 2.0
_NOISE = 0.001


def disturb(
    frames: Iterable[Frame], *, hide: int = 0, ghosts: int = 0, seed: int | None = 0
) -> Iterator[Frame]:
    """The frames with `hide` markers missing and `ghosts` stray ones added, at all times."""
    random = np.random.default_rng(seed)
    occlusions, reflections = _Occlusions(hide, random), _Reflections(ghosts, random)
    now, last = 0.0, math.inf
    for frame in frames:
        now += max(frame.time - last, 0.0)  # a loop starts its times again
        last = frame.time
        if frame.mask is not None or not (hide or ghosts):
            yield frame
            continue
        body = visible(frame.markers)
        markers = np.concatenate([occlusions.apply(body, now), reflections.near(body, now)])
        yield Frame(frame.number, frame.time, markers, None, frame.source)


def restage(
    frames: Iterable[Frame], *, hide: int = 0, ghosts: int = 0, seed: int | None = 0
) -> Iterator[Frame]:
    """The take as on another day: turned, moved, noisy, disturbed, and shuffled in every frame."""
    random = np.random.default_rng(seed)
    yaw, bearing = random.uniform(0, math.tau, 2)
    cos, sin = math.cos(yaw), math.sin(yaw)
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    distance = random.uniform(0, _FARTHEST_MOVE)
    move = (distance * math.cos(bearing), distance * math.sin(bearing), 0)

    def place(frame: Frame) -> Frame:
        body = visible(frame.markers)
        markers = body @ turn + move + random.normal(0, _NOISE, body.shape)
        return Frame(frame.number, frame.time, markers, frame.mask, frame.source)

    faults_seed = int(random.integers(2**63))
    for frame in disturb(map(place, frames), hide=hide, ghosts=ghosts, seed=faults_seed):
        frame.markers = frame.markers[random.permutation(len(frame.markers))]
        yield frame


class _Occlusions:
    """Each hides one marker for a while, then another."""

    def __init__(self, count: int, random: np.random.Generator) -> None:
        self._random = random
        self._places = np.zeros((count, 3), np.float32)
        self._ends = [-math.inf] * count

    def apply(self, body: Markers, now: float) -> Markers:
        count = len(self._ends)
        if len(body) <= count:
            return body[:0]
        # Rows need not keep their order, so a hidden marker is followed by its place.
        distances = np.square(self._places[:, None] - body).sum(axis=2)
        rows: list[int] = []
        for distance in distances:
            distance[rows] = np.inf
            rows.append(int(distance.argmin()))
        for slot, end in enumerate(self._ends):
            if now >= end:
                others = [row for row in range(len(body)) if row not in rows]
                rows[slot] = others[self._random.integers(len(others))]
                self._ends[slot] = now + self._random.uniform(*_HIDDEN_SECONDS)
        self._places = body[rows]
        shown = np.ones(len(body), bool)
        shown[rows] = False
        return body[shown]


class _Reflections:
    """Each stands still near the body for a while, then somewhere else."""

    def __init__(self, count: int, random: np.random.Generator) -> None:
        self._random = random
        self._places = np.zeros((count, 3), np.float32)
        self._ends = [-math.inf] * count

    def near(self, body: Markers, now: float) -> Markers:
        for slot, end in enumerate(self._ends):
            if now >= end:
                self._places[slot] = self._random.uniform(*_GHOST_BOX)
                if len(body):
                    self._places[slot, :2] += body[:, :2].mean(axis=0)
                self._ends[slot] = now + self._random.uniform(*_GHOST_SECONDS)
        return self._places
