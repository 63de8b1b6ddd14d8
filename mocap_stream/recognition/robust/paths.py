"""A demonstration as paths: keyframes from rest into the pose, and a little past it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import ModelError
from mocap_stream.frames import Markers
from mocap_stream.models.model import Example
from mocap_stream.recognition.robust.mending import Tracks, aligned, distance, mend

FEWEST_MARKERS = 4
_KEYFRAME_STEP = 0.15
"""The farthest that a marker moves between keyframes."""
_SWAY = 0.07
"""If no marker moves farther than this, the way into the pose was not shown."""
_OVERSHOOT = 0.3
_COVERED = 0.08
_LONGEST_PART = 3
_MOST_PARTS = 16
_PAUSE_SECONDS = 0.25


@dataclass(frozen=True)
class Path:
    keyframes: Tracks
    along: NDArray[np.float32]
    """Each keyframe's distance along the path: below 0 before the hold, above 0 past it."""
    weights: NDArray[np.float32]


@dataclass(frozen=True)
class Demonstration:
    paths: list[Path]
    """The way in, then any parts of the hold that lie off it."""
    peak: Markers
    reach: float
    """The length of the way in; 0 if it was not shown."""
    travel: float
    """How far the typical marker moves: large when the whole body does."""


def trace(example: Example) -> Demonstration:
    frames = [frame for frame in example.clip if frame.time < example.end]
    begin = sum(frame.time < example.start for frame in frames)
    middle = (begin + len(frames) - 1) // 2
    tracks = mend(frames, begin) if begin < len(frames) else None
    if tracks is None or tracks.shape[1] < FEWEST_MARKERS:
        raise ModelError(
            f"fewer than {FEWEST_MARKERS} markers stay in view in {example.label!r}, "
            f"{example.origin}: check the capture, or leave that demonstration out"
        )
    tracks = aligned(tracks, tracks[middle])
    rest = _rest(distance(tracks[: begin + 1], tracks[begin]), example.clip.times[: begin + 1])
    way_in, hold = _keyframes(tracks[rest : begin + 1]), tracks[begin:]
    reach = float(_arc(way_in)[-1])
    if _farthest(way_in[0], way_in[-1]) < _SWAY:
        weights = np.ones(tracks.shape[1], np.float32)
        paths = [_path(hold[:0], part, weights) for part in _uncovered(hold, hold[:0])]
        return Demonstration(paths, tracks[middle], 0.0, 0.0)

    # Nor is the rest always the same, so the path also begins a little before it.
    before = 2 * way_in[0] - _at(way_in, _arc(way_in), _OVERSHOOT * reach)
    way_in = np.concatenate([before[None], way_in])
    top = int(distance(hold, tracks[rest]).argmax())
    travel = np.linalg.norm(hold[top] - tracks[rest], axis=1)
    weights = 1 + travel / travel.mean()
    paths = [_path(way_in, _keyframes(hold[: top + 1])[1:], weights, _OVERSHOOT * reach)]
    # A pose may have a movement of its own, such as leaning back in a chair.
    turn = int(distance(hold, hold[0]).argmax())
    if _farthest(hold[turn], hold[top]) > _COVERED:
        onward = _keyframes(hold[: turn + 1])[1:]
        paths.append(_path(way_in, onward, weights, float(distance(hold[turn], hold[0]))))
        covered = tracks[rest : begin + max(top, turn) + 1]
    else:
        covered = tracks[rest : begin + top + 1]
    paths += [_path(way_in, part, weights) for part in _uncovered(hold, covered)]
    return Demonstration(paths, hold[top], reach, float(np.median(travel)))


def _path(way_in: Tracks, held: Tracks, weights: NDArray[np.float32], beyond: float = 0.0) -> Path:
    """People go farther as they warm up, so a path may run on `beyond` its last keyframe."""
    keyframes = np.concatenate([way_in, held])
    arc = _arc(keyframes)
    along = np.minimum(arc - arc[max(len(way_in) - 1, 0)], 0)
    if beyond:
        past = 2 * keyframes[-1] - _at(keyframes, arc, arc[-1] - beyond)
        keyframes, along = np.concatenate([keyframes, past[None]]), np.append(along, beyond)
    return Path(keyframes, along, weights)


def _rest(away: NDArray[np.float32], times: NDArray[np.float64]) -> int:
    """The last frame at which the body, well away from the pose, paused or turned back."""
    for frame in range(len(away) - 1, 0, -1):
        before = away[np.searchsorted(times, times[frame] - _PAUSE_SECONDS) : frame + 1]
        if away[frame] >= 0.4 * away.max() and away[frame] >= 0.98 * before.max():
            return frame
    return 0


def _keyframes(tracks: Tracks) -> Tracks:
    chosen = [0]
    while chosen[-1] < len(tracks) - 1:
        ahead = tracks[chosen[-1] : chosen[-1] + 256]
        too_far = _farthest(ahead, ahead[0]) > _KEYFRAME_STEP
        chosen.append(chosen[-1] + (int(too_far.argmax()) or len(ahead) - 1))
    return tracks[chosen]


def _uncovered(hold: Tracks, covered: Tracks) -> list[Tracks]:
    """Short runs of keyframes through those parts of a hold that are not yet covered."""
    keyframes, parts = _keyframes(hold), []
    covered = covered[:: len(covered) // 100 + 1]
    for first in range(0, max(len(keyframes) - 1, 1), _LONGEST_PART):
        part = keyframes[first : first + _LONGEST_PART + 1]
        if _farthest(part[:, None], covered).min(axis=1, initial=np.inf).max() > _COVERED:
            parts.append(part if len(part) > 1 else part[[0, 0]])
            covered = np.concatenate([covered, part])
    return parts[:: len(parts) // (_MOST_PARTS + 1) + 1]


def _farthest(one: Tracks, other: Tracks) -> NDArray[np.float32]:
    """The distance of the marker that differs most."""
    farthest: NDArray[np.float32] = np.sqrt(((one - other) ** 2).sum(axis=-1).max(axis=-1))
    return farthest


def _arc(keyframes: Tracks) -> NDArray[np.float32]:
    return np.cumsum([0, *distance(keyframes[1:], keyframes[:-1])], dtype=np.float32)


def _at(keyframes: Tracks, arc: NDArray[np.float32], length: float) -> Markers:
    key, between = divmod(np.interp(length, arc, np.arange(len(arc))), 1)
    shape: Markers = (1 - between) * keyframes[int(key)] + between * keyframes[int(key) + 1]
    return shape.astype(np.float32)
