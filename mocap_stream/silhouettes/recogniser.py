"""Labelling masks: the nearest exemplar wins, if it is within its pose's tolerance."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from mocap_stream.frames import Frame
from mocap_stream.models.model import Model
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.silhouettes.exemplars import LEAST_TOLERANCE, LINGERING, NOISE, Learned
from mocap_stream.silhouettes.shape import Shape, shape_in

_STILL = 0.8
"""The share of a pose's tolerance that a body at rest in it may move in `_STILL_SECONDS`."""
_STILL_SECONDS = 0.2
_LONGEST_PASS = 0.5
"""Seconds in a pose after which it is held, however much the outline flickers."""
_NEAREST_FEW = 3


class Recogniser:
    def __init__(self, model: Model, rules: Sequence[Rules]) -> None:
        self._learned = learned = Learned.of(model)
        self._poses = (NONE, *(each.pose for each in rules))
        self._rows = {pose.index: row for row, pose in enumerate(self._poses)}
        self._tolerances = np.append(0, learned.tolerances * [r.pose.sensitivity for r in rules])
        self._as_taught = np.array([True, *(each.side != "mirrored" for each in rules)])
        self._mirrored = np.array([False, *(each.side != "taught" for each in rules)])
        self._mirrored[0] = self._mirrored.any()
        self._asked = [row for row, each in enumerate(rules, 1) if each.match]
        self._recent: deque[tuple[float, Shape]] = deque(maxlen=256)
        self._row = 0
        self.reset()
        if square := Shape.of(np.full((8, 8), 255, np.uint8)):  # loads the kernels
            learned.distances(square)
            square.distance(square)

    def recognise(self, frame: Frame) -> tuple[Pose, float]:
        shape = shape_in(frame.mask)
        if shape is None:
            self.reset()
            return NONE, 0.0
        self._recent.append((frame.time, shape))
        while len(self._recent) > 2 and frame.time - self._recent[1][0] >= _STILL_SECONDS:
            self._recent.popleft()
        away = np.where(self._as_taught, self._learned.distances(shape), math.inf)
        if self._mirrored[0]:
            flipped = self._learned.distances(shape.mirrored())
            away = np.minimum(away, np.where(self._mirrored, flipped, math.inf))
        self._away, row = away, int(away.argmin())
        row = row if away[row] <= self._tolerances[row] else 0
        if row != self._row:
            self._row, self._since = row, frame.time
        score = 1 - 0.5 * away[row] / self._tolerances[row] if row else 0
        return self._poses[row], float(score)

    def settled(self) -> bool:
        if len(self._recent) < 2:
            return False
        (_, earlier), (now, shape) = self._recent[0], self._recent[-1]
        allowed = max(LEAST_TOLERANCE, _STILL * self._tolerances[self._row])
        return bool(now - self._since >= _LONGEST_PASS or earlier.distance(shape) < allowed)

    def lingers_at(self, pose: Pose) -> bool:
        row = self._rows.get(pose.index, 0)
        if not row:
            return False
        # Rest must end a pose, however near to it, or the next repetition would go uncounted.
        short_of_rest = 0.75 * self._learned.reaches[row - 1]
        nearest = min(self._tolerances[row], self._away.min())
        return bool(self._away[row] <= min(LINGERING * nearest, short_of_rest))

    def matches(self) -> dict[Pose, float]:
        away, inside = self._away[1:], self._tolerances[1:]
        span = np.maximum(self._learned.reaches - inside, NOISE)
        progress = np.clip(1 - (away - inside) / span, 0, 1)
        if self._away[0] < LEAST_TOLERANCE:  # at a taught rest, which may be nearer than usual
            progress[away > self._away[0]] = 0
        rows = self._asked + (1 + np.argsort(away)[:_NEAREST_FEW]).tolist()
        return {self._poses[row]: float(progress[row - 1]) for row in rows}

    def reset(self) -> None:
        self._recent.clear()
        self._row, self._since = 0, 0.0
        self._away = np.full(len(self._poses), math.inf)
