"""Poses taught from masks: the nearest exemplar wins, if it is within its pose's tolerance."""

import functools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import ModelError
from mocap_stream.frames import Frame
from mocap_stream.models.model import Example, Model, damaged
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.silhouettes.library import SIDE
from mocap_stream.silhouettes.masks import decode
from mocap_stream.silhouettes.shape import Shape, Shapes

REVISION = 1

# Distances are those of `Shape.distance`, in canvas pixels.
_NOISE = 0.45
"""What a ragged edge alone puts between two frames."""
_LEAST_TOLERANCE = 0.8
_MOST_TOLERANCE = 2.0
_USUAL_REACH = 4.0
"""How far rest is taken to be from a pose whose demonstrations do not show the way in."""
_LINGERING = 1.4
_STILL = 0.8
"""The share of a pose's tolerance that a body at rest in it may move in `_STILL_SECONDS`."""
_STILL_SECONDS = 0.2
_LONGEST_PASS = 0.5
"""Seconds in a pose after which it is held, however much the outline flickers."""

_FRAMES_PER_HOLD = 8
_FRAMES_PER_APPROACH = 5
_FRAMES_PER_POSE = 96
_NONE_FRAMES = 200
_MOST_EXEMPLARS = 24
_MOST_NONE_EXEMPLARS = 128
_NEAREST_FEW = 3
_GRID = 4
_METRES = 0.15
"""Per pixel. Most of the canvas is far from the body and never changes, which dilutes a mean."""
_SMOOTHING_SECONDS = 0.1


def shapes(frames: Sequence[Frame]) -> NDArray[np.float32]:
    """A vector a frame, whose mean absolute difference is roughly metres of change in pose.

    A frame that shows nobody repeats the one before it. Neighbours in time are averaged, or a
    flickering edge would hide every pause.
    """
    vectors = np.zeros((len(frames), (SIDE // _GRID) ** 2), np.float32)
    seen = np.zeros(len(frames), bool)
    for row, frame in enumerate(frames):
        if shape := _shape(frame.mask):
            squares = shape.outside.reshape(SIDE, SIDE)[_GRID // 2 :: _GRID, _GRID // 2 :: _GRID]
            vectors[row], seen[row] = _METRES * np.sqrt(squares.ravel(), dtype=np.float32), True
    first = seen.argmax() if len(frames) else 0
    vectors = vectors[np.maximum.accumulate(np.where(seen, np.arange(len(frames)), first))]
    times = np.array([frame.time for frame in frames])
    starts, ends = np.searchsorted(times, [times - _SMOOTHING_SECONDS, times + _SMOOTHING_SECONDS])
    spans = zip(starts, np.maximum(ends, starts + 1), strict=True)
    return np.array([vectors[start:end].mean(axis=0) for start, end in spans], np.float32)


def learn(model: Model) -> Model:
    rest, *taught = model.examples_by_pose()
    resting = _sample([frame for example in rest for frame in example.hold()], _NONE_FRAMES)
    groups = [_exemplars(resting, _MOST_NONE_EXEMPLARS)]
    limits = np.zeros((len(taught), 2))
    for row, (pose, examples) in enumerate(zip(model.poses, taught, strict=True)):
        each = max(1, min(_FRAMES_PER_HOLD, _FRAMES_PER_POSE // max(1, len(examples))))
        holds = [hold for example in examples if (hold := _sample(example.hold(), each))]
        if not holds:
            raise ModelError(f"no mask of {pose.label!r} shows anyone: check the camera's picture")
        groups.append(_exemplars([shape for hold in holds for shape in hold], _MOST_EXEMPLARS))
        reach = _reach(Shapes.of(groups[-1]), examples[-8:], groups[0])
        limits[row] = _tolerance(holds, reach), reach
    packed = Shapes.of([shape for group in groups for shape in group])
    sizes = np.array([len(group) for group in groups], np.int64)
    return replace(model, learned={**packed._asdict(), "sizes": sizes, "limits": limits})


def advice(model: Model) -> list[str]:
    learned, poses, notes = _Learned.of(model), (NONE, *model.poses), []
    for row, pose in enumerate(model.poses, 1):
        own = range(learned.starts[row], learned.starts[row] + learned.sizes[row])
        away = np.median([learned.distances(learned.exemplars.at(i)) for i in own], axis=0)
        alike = away[:row] < learned.tolerances[row - 1]
        alike[0] |= learned.reaches[row - 1] < _LINGERING * _LEAST_TOLERANCE
        notes += [
            f"{pose.label} and {poses[other].label if other else 'rest'} have much the same "
            "outline from this camera: turn so that the limbs that move are seen beside the body"
            for other in np.flatnonzero(alike).tolist()
        ]
    return notes


class Recogniser:
    def __init__(self, model: Model, rules: Sequence[Rules]) -> None:
        self._learned = learned = _Learned.of(model)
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
        shape = _shape(frame.mask)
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
        allowed = max(_LEAST_TOLERANCE, _STILL * self._tolerances[self._row])
        return bool(now - self._since >= _LONGEST_PASS or earlier.distance(shape) < allowed)

    def lingers_at(self, pose: Pose) -> bool:
        row = self._rows.get(pose.index, 0)
        if not row:
            return False
        # Rest must end a pose, however near to it, or the next repetition would go uncounted.
        short_of_rest = 0.75 * self._learned.reaches[row - 1]
        nearest = min(self._tolerances[row], self._away.min())
        return bool(self._away[row] <= min(_LINGERING * nearest, short_of_rest))

    def matches(self) -> dict[Pose, float]:
        away, inside = self._away[1:], self._tolerances[1:]
        span = np.maximum(self._learned.reaches - inside, _NOISE)
        progress = np.clip(1 - (away - inside) / span, 0, 1)
        if self._away[0] < _LEAST_TOLERANCE:  # at a taught rest, which may be nearer than usual
            progress[away > self._away[0]] = 0
        rows = self._asked or (1 + np.argsort(away)[:_NEAREST_FEW]).tolist()
        return {self._poses[row]: float(progress[row - 1]) for row in rows}

    def reset(self) -> None:
        self._recent.clear()
        self._row, self._since = 0, 0.0
        self._away = np.full(len(self._poses), math.inf)


class _Learned(NamedTuple):
    exemplars: Shapes
    sizes: NDArray[np.int64]
    """How many exemplars `none` has, then each pose."""
    starts: NDArray[np.int64]
    tolerances: NDArray[np.float64]
    reaches: NDArray[np.float64]

    @classmethod
    def of(cls, model: Model) -> "_Learned":
        sizes = model.learned_array("sizes", np.int64, (len(model.poses) + 1,))
        limits = model.learned_array("limits", np.float64, (len(model.poses), 2))
        outsides = model.learned_array("outsides", np.uint8, (None, SIDE * SIDE))
        offsets = model.learned_array("offsets", np.int64, (len(outsides) + 1,))
        points = model.learned_array("points", np.uint16, (int(offsets[-1]),))
        if not (
            sum(sizes.tolist()) == len(outsides)
            and sizes[0] >= offsets[0] == 0
            and (sizes[1:] > 0).all()
            and (offsets[1:] > offsets[:-1]).all()
            and (points < SIDE * SIDE).all()
            and ((limits > 0) & (limits < SIDE)).all()
        ):
            raise damaged("its exemplars do not agree")
        return cls(Shapes(points, offsets, outsides), sizes, np.cumsum(sizes) - sizes, *limits.T)

    def distances(self, shape: Shape) -> NDArray[np.float64]:
        """To the nearest exemplar of `none`, then of each pose."""
        each = np.append(self.exemplars.distances(shape), math.inf)
        return np.where(self.sizes > 0, np.minimum.reduceat(each, self.starts), math.inf)


def _shape(png: bytes | None) -> Shape | None:
    silhouette = decode(png) if png else None
    return None if silhouette is None else Shape.of(silhouette)


_example_shape = functools.lru_cache(maxsize=2048)(_shape)
"""Live teaching learns the whole model again after each demonstration."""


def _sample(frames: list[Frame], most: int) -> list[Shape]:
    """The shapes of at most so many frames, evenly spread."""
    count = min(most, len(frames))
    picked = (frames[i * len(frames) // count] for i in range(count))
    return [shape for frame in picked if (shape := _example_shape(frame.mask))]


def _exemplars(candidates: list[Shape], most: int) -> list[Shape]:
    """Adds the worst-covered shape until all are covered."""
    packed, chosen = Shapes.of(candidates), list[Shape]()
    away = np.full(len(candidates), math.inf)
    while len(chosen) < most and away.max(initial=0) > _NOISE / 2:
        chosen.append(candidates[int(away.argmax())])
        away = np.minimum(away, packed.distances(chosen[-1]))
    return chosen


def _reach(exemplars: Shapes, examples: list[Example], resting: list[Shape]) -> float:
    """How far from the pose the performer sets out."""
    ways_in = [_sample(example.approach(), _FRAMES_PER_APPROACH) for example in examples]
    far = [max(exemplars.distances(shape).min() for shape in way) for way in ways_in if way]
    far = [each for each in far if each > _LEAST_TOLERANCE]
    far = far or [exemplars.distances(shape).min() for shape in resting] or [_USUAL_REACH]
    return max(float(np.median(far)), _NOISE)


def _tolerance(holds: list[list[Shape]], reach: float) -> float:
    """Wider than one repetition differs from the others, yet well short of rest."""
    gaps = []
    for left_out, hold in enumerate(holds if len(holds) > 1 else []):
        others = Shapes.of([s for i, other in enumerate(holds) if i != left_out for s in other])
        gaps.append(np.median([others.distances(shape).min() for shape in hold]))
    wanted = max(2 * float(np.median(gaps or [0])), 0.35 * reach)
    return max(_LEAST_TOLERANCE, min(wanted, 0.5 * reach, _MOST_TOLERANCE))
