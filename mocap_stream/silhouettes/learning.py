"""Choosing each pose's exemplars and tolerance from its demonstrations."""

import functools
import math
from dataclasses import replace

import numpy as np

from mocap_stream.errors import ModelError
from mocap_stream.frames import Frame
from mocap_stream.models.model import Example, Model
from mocap_stream.models.poses import NONE
from mocap_stream.silhouettes.exemplars import LEAST_TOLERANCE, LINGERING, NOISE, Learned
from mocap_stream.silhouettes.shape import Shape, Shapes, shape_in

_MOST_TOLERANCE = 2.0
_USUAL_REACH = 4.0
"""How far rest is taken to be from a pose whose demonstrations do not show the way in."""
_USUAL_GAP = 1.1
"""What a ragged edge and a slightly other stance put between two repetitions."""

_FRAMES_PER_HOLD = 8
_FRAMES_PER_APPROACH = 5
_FRAMES_PER_POSE = 96
_NONE_FRAMES = 200
_MOST_EXEMPLARS = 24
_MOST_NONE_EXEMPLARS = 128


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
    learned, poses, notes = Learned.of(model), (NONE, *model.poses), []
    for row, pose in enumerate(model.poses, 1):
        own = range(learned.starts[row], learned.starts[row] + learned.sizes[row])
        away = np.median([learned.distances(learned.exemplars.at(i)) for i in own], axis=0)
        alike = away[:row] < learned.tolerances[row - 1]
        alike[0] |= learned.reaches[row - 1] < LINGERING * LEAST_TOLERANCE
        notes += [
            f"{pose.label} and {poses[other].label if other else 'rest'} have much the same "
            "outline from this camera: turn so that the limbs that move are seen beside the body"
            for other in np.flatnonzero(alike).tolist()
        ]
    return notes


_example_shape = functools.lru_cache(maxsize=2048)(shape_in)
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
    while len(chosen) < most and away.max(initial=0) > NOISE / 2:
        chosen.append(candidates[int(away.argmax())])
        away = np.minimum(away, packed.distances(chosen[-1]))
    return chosen


def _reach(exemplars: Shapes, examples: list[Example], resting: list[Shape]) -> float:
    """How far from the pose the performer sets out."""
    ways_in = [_sample(example.approach(), _FRAMES_PER_APPROACH) for example in examples]
    far = [max(exemplars.distances(shape).min() for shape in way) for way in ways_in if way]
    far = [each for each in far if each > LEAST_TOLERANCE]
    far = far or [exemplars.distances(shape).min() for shape in resting] or [_USUAL_REACH]
    return max(float(np.median(far)), NOISE)


def _tolerance(holds: list[list[Shape]], reach: float) -> float:
    """Wider than one repetition differs from the others, yet well short of rest."""
    if len(holds) == 1:  # nothing shows how repetitions differ
        wanted = min(math.hypot(_USUAL_GAP, 0.3 * reach), 0.6 * reach)
    else:
        gaps = []
        for left_out, hold in enumerate(holds):
            others = Shapes.of([s for i, other in enumerate(holds) if i != left_out for s in other])
            gaps.append(np.median([others.distances(shape).min() for shape in hold]))
        wanted = min(max(2 * float(np.median(gaps)), 0.35 * reach), 0.5 * reach)
    return max(LEAST_TOLERANCE, min(wanted, _MOST_TOLERANCE))
