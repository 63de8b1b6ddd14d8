"""Finding where a pose is held in a demonstration that nobody has marked.

The pose is a place where the body pauses or turns back, unlike both ends of the demonstration.
"""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import Frame

Distances = Callable[[int | slice, slice | NDArray[np.intp]], NDArray[np.float32]]
"""Metres between the shapes of frames: one against many, or many against as many."""

_ALL = slice(None)
_SAME = 0.025
"""Shapes closer than this differ only by sway."""
_STILL = 0.04
"""Metres a second."""
_SLOW_SHARE = 0.3
_SPEED_SECONDS = 0.1
_LONG_PAUSE = 1.0
_MOST_PAUSES = 200
_INSTANT = 1e-4
_NEAR_SHARE = 0.35
_HELD_SHARE = 0.15
"""A hold reaches this share of the way back from its pause."""


class _Pause(NamedTuple):
    first: int
    last: int
    seconds: float

    @property
    def middle(self) -> int:
        return (self.first + self.last) // 2


def find_holds(frames: list[Frame]) -> list[tuple[float, float]]:
    """The start and end of each repetition's hold. Every frame must show the body."""
    times = np.array([frame.time for frame in frames])
    apart = _distances(frames)
    pauses = _pauses(times, apart)
    from_first = apart(0, _ALL)
    if end := _before_unfinished(pauses, apart, from_first):
        logging.getLogger(__name__).info(
            "the trial stops in mid-repetition, so the shape that it begins in is taken as the rest"
        )
        return find_holds(frames[:end])
    from_ends = np.minimum(from_first, apart(len(frames) - 1, _ALL))

    def peak(pause: _Pause) -> int:
        return pause.first + int(from_ends[pause.first : pause.last + 1].argmax())

    def merit(pause: _Pause) -> float:
        return float(from_ends[peak(pause)] * min(pause.seconds, _LONG_PAUSE) ** 0.25)

    inner = [
        pause
        for pause in pauses
        if pause.first > 0
        and pause.last < len(frames) - 1
        and from_ends[peak(pause)]
        > max(_SAME, (0.25 if pause.seconds > 0.5 else 0.5) * from_first[-1])
    ]
    if not inner and from_ends.max() > 2 * max(_SAME, from_first[-1]):
        # There and back, with a turn too brief or too noisy to show as a pause.
        turn = int(from_ends.argmax())
        inner = [_Pause(turn, turn, _INSTANT)]
    if inner:
        # What is repeated counts for more than a single stumble, however large.
        peaks, merits = np.array([*map(peak, inner)]), np.array([*map(merit, inner)])
        repeats = [
            np.sum(apart(each, peaks) < 0.3 * from_ends[each]) for each in peaks[:_MOST_PAUSES]
        ]
        best = int(peaks[np.argmax(merits[:_MOST_PAUSES] * np.minimum(repeats, 3) ** 0.5)])
        away, reach = apart(best, _ALL), float(from_ends[best])
        held = [each for each in peaks.tolist() if away[each] < 0.6 * reach < from_ends[each]]
    else:
        # It begins or ends in the pose. Of a rest and a pose, the pose more often comes last.
        longest = max(pause.seconds for pause in pauses)
        held = [[pause for pause in pauses if pause.seconds >= 0.4 * longest][-1].middle]
        away = apart(held[0], _ALL)
        reach = float(away.max())
        if reach < 2 * _SAME:
            return [(float(times[0]), float(times[-1]) + _INSTANT)]

    # Pauses with no way back between them are one hold.
    holds = []
    for first, last in _runs(away < 0.7 * reach):
        if within := [each for each in held if first <= each <= last]:
            around = slice(first, last + 1)
            start = times[around][apart(within[0], around) <= _HELD_SHARE * reach][0]
            end = times[around][apart(within[-1], around) <= _HELD_SHARE * reach][-1]
            holds.append((float(start), float(end) + _INSTANT))
    return holds


def _before_unfinished(
    pauses: list[_Pause], apart: Distances, from_first: NDArray[np.float32]
) -> int | None:
    """The last rest, if all that follows is part of a repetition that was shown whole before."""
    near = _NEAR_SHARE * from_first.max()
    rest = max((each.middle for each in pauses if from_first[each.middle] < near), default=0)
    if from_first[-1] < max(near, 2 * _SAME) or from_first[: rest + 1].max() < 2 * near:
        return None
    later = (each.middle for each in pauses if each.middle > rest)
    is_new = (apart(each, slice(rest)).min() > _NEAR_SHARE * from_first[each] for each in later)
    return None if any(is_new) else rest


def _distances(frames: list[Frame]) -> Distances:
    if frames[0].mask is not None:
        from mocap_stream.silhouettes.method import shapes  # needs the camera extra

        vectors = shapes(frames)
        return lambda one, many: np.abs(vectors[one] - vectors[many]).mean(axis=-1)
    from mocap_stream.recognition.robust.mending import aligned, distance, mend

    tracks = mend(frames, len(frames) // 2)
    return lambda one, many: distance(
        aligned(tracks[many], tracks[one]), aligned(tracks[one], tracks[one])
    )


def _pauses(times: NDArray[np.float64], apart: Distances) -> list[_Pause]:
    step = int(np.clip(np.searchsorted(times, times[0] + _SPEED_SECONDS), 1, len(times) - 1))
    moved = apart(slice(step, None), slice(None, -step))
    speeds = np.pad(moved / _SPEED_SECONDS, (step // 2, step - step // 2), mode="edge")
    limit = max(_STILL, _SLOW_SHARE * np.quantile(speeds, 0.9), 1.5 * np.quantile(speeds, 0.05))
    return [
        _Pause(first, last, times[last] - times[first]) for first, last in _runs(speeds <= limit)
    ]


def _runs(flags: NDArray[np.bool_]) -> list[list[int]]:
    """The first and last frame of each run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    runs: list[list[int]] = (edges - [0, 1]).tolist()
    return runs
