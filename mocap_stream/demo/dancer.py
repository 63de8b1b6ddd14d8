"""Takes in which the dancer goes from rest into each pose and back, never twice alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mocap_stream.demo.body import Array, markers, turn
from mocap_stream.demo.postures import POSES, REST, Posture
from mocap_stream.frames import Frame
from mocap_stream.recordings.labels import Span

RATE = 120
SOURCE = "synthetic dancer"

_NOISE = 0.0007
# How far a pose differs between repetitions, by column: metres and degrees.
_TRUNK, _ARM, _LEG = [0.008, 0.008, 0.003, 1.5, 1.2, 2], [2.5, 2.5, 3, 3], [0.012, 0.012, 0.015, 2]
_VARIATION = np.array([*_TRUNK, *_ARM, *_ARM, *_LEG, *_LEG])
_PARTS = np.cumsum([len(part) for part in REST])[:-1]
_LEGS = _PARTS[2]
_STEP_HEIGHT = 0.07


@dataclass(frozen=True)
class Take:
    positions: Array
    """Frames x markers x 3. It ends as it begins, so that it can be looped."""
    spans: list[Span]
    rate: float = RATE

    def __iter__(self) -> Iterator[Frame]:
        """Unlabeled, as a capture system sends them: in another order each time."""
        random = np.random.default_rng(0)
        for number, positions in enumerate(self.positions):
            yield Frame(number, number / RATE, random.permutation(positions), source=SOURCE)


def lesson() -> Take:
    return _take(rounds=3, seed=1, heading=0, place=(0, 0))


def performance() -> Take:
    """Other repetitions than the lesson's, facing another way in another place."""
    return _take(rounds=2, seed=2, heading=150, place=(0.3, -0.2))


def _take(*, rounds: int, seed: int, heading: float, place: tuple[float, float]) -> Take:
    random = np.random.default_rng(seed)
    phrases, spans, start = [], [], 0
    for label, posture in [*POSES.items()] * rounds:
        seconds = random.uniform([0.25, 0.8, 0.9, 0.8, 0.25], [0.35, 1.0, 1.3, 1.0, 0.45])
        marks = np.cumsum(np.round(seconds * RATE)).astype(int)
        phrases.append(_phrase(posture, marks, random))
        leaves, arrives, departs, rests, ends = map(float, (start + marks) / RATE)
        spans += [
            Span(start / RATE, leaves, "none"),
            Span(arrives, departs, label),
            Span(rests, ends, "none"),
        ]
        start += int(marks[-1])
    joints = np.concatenate(phrases)
    joints[:, :_LEGS] += _sway(len(joints), random)
    trunk, left_arm, right_arm, left_leg, right_leg = np.split(joints, _PARTS, axis=1)
    body = markers(trunk, (left_arm, right_arm), (left_leg, right_leg))
    return Take(random.normal(body @ turn(2, heading).T + [*place, 0], _NOISE), spans)


def _phrase(posture: Posture, marks: NDArray[np.int64], random: np.random.Generator) -> Array:
    """Rest, rise, hold, return and rest, which end at the frames in `marks`."""
    rest, goal = np.concatenate(REST), np.concatenate(posture)
    is_planted = (np.arange(len(rest)) >= _LEGS) & (goal == rest)
    goal += random.normal(0, _VARIATION) * ~is_planted
    linear = np.interp(np.arange(marks[-1]), marks[:4], [0, 1, 1, 0])
    progress = linear**3 * (10 - 15 * linear + 6 * linear**2)  # the path of least jerk
    joints: Array = rest + progress[:, None] * (goal - rest)
    for leg, column in zip(posture[3:], _PARTS[2:], strict=True):
        if leg[:2] != REST.left_leg[:2]:  # a foot is lifted to its place, not slid
            joints[:, column + 2] += _STEP_HEIGHT * np.sin(np.pi * progress)
    return joints


def _sway(frames: int, random: np.random.Generator) -> Array:
    """Nobody stands quite still. Whole cycles only, or a loop would jump."""
    cycles = np.round(random.uniform(0.15, 0.5, _LEGS) * frames / RATE)
    turns = np.arange(frames)[:, None] / frames * cycles + random.random(_LEGS)
    sway: Array = 0.4 * _VARIATION[:_LEGS] * np.sin(2 * np.pi * turns)
    return sway
