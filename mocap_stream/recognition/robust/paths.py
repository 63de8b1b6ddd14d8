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
_LEAST_REACH = 0.03
"""A shorter way into a pose is only sway."""
_OVERSHOOT = 0.3
_COVERED = 0.08
_LONGEST_HOLD = 3
_MOST_BRANCHES = 8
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
    tracks = mend(frames, (begin + len(frames) - 1) // 2) if begin < len(frames) else None
    if tracks is None or tracks.shape[1] < FEWEST_MARKERS:
        raise ModelError(
            f"fewer than {FEWEST_MARKERS} markers stay in view in {example.label!r}, "
            f"{example.origin}: check the capture, or leave that demonstration out"
        )
    tracks = aligned(tracks, tracks[(begin + len(frames) - 1) // 2])
    rest = _rest(distance(tracks[: begin + 1], tracks[begin]), example.clip.times[: begin + 1])
    way_in, hold = _keyframes(tracks[rest : begin + 1]), tracks[begin:]
    reach = float(_arc(way_in)[-1])
    if reach < _LEAST_REACH:
        middle = len(hold) // 2
        weights = np.ones(tracks.shape[1], np.float32)
        return Demonstration(_branches(hold, hold[:0], weights), hold[middle], 0.0, 0.0)

    top = int(distance(hold, tracks[rest]).argmax())
    travel = np.linalg.norm(hold[top] - tracks[rest], axis=1)
    weights = 1 + travel / travel.mean()
    keyframes = np.concatenate([way_in, _keyframes(hold[: top + 1])[1:]])
    arc = _arc(keyframes)
    # People go farther as they warm up, so the path runs on in its last direction.
    past = 2 * keyframes[-1] - _at(keyframes, arc, arc[-1] * (1 - _OVERSHOOT))
    along = np.append(np.minimum(arc - reach, 0), _OVERSHOOT * reach)
    main = Path(np.concatenate([keyframes, past[None]]), along, weights)
    branches = _branches(hold[top:], tracks[rest : begin + top + 1], weights)
    return Demonstration([main, *branches], hold[top], reach, float(np.median(travel)))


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
        too_far = np.linalg.norm(ahead - ahead[0], axis=2).max(axis=1) > _KEYFRAME_STEP
        chosen.append(chosen[-1] + (int(too_far.argmax()) or len(ahead) - 1))
    return tracks[chosen]


def _branches(hold: Tracks, covered: Tracks, weights: NDArray[np.float32]) -> list[Path]:
    """Short paths through those parts of a hold that are not yet covered."""
    keyframes, paths = _keyframes(hold), []
    covered = covered[:: len(covered) // 100 + 1]
    for first in range(0, max(len(keyframes) - 1, 1), _LONGEST_HOLD):
        part = keyframes[first : first + _LONGEST_HOLD + 1]
        off = np.linalg.norm(part[:, None] - covered, axis=3).max(axis=2)
        if off.min(axis=1, initial=np.inf).max() > _COVERED:
            part = part if len(part) > 1 else part[[0, 0]]
            paths.append(Path(part, np.zeros(len(part), np.float32), weights))
            covered = np.concatenate([covered, part])
    return paths[:: len(paths) // (_MOST_BRANCHES + 1) + 1]


def _arc(keyframes: Tracks) -> NDArray[np.float32]:
    return np.cumsum([0, *distance(keyframes[1:], keyframes[:-1])], dtype=np.float32)


def _at(keyframes: Tracks, arc: NDArray[np.float32], length: float) -> Markers:
    key, between = divmod(np.interp(length, arc, np.arange(len(arc))), 1)
    shape: Markers = (1 - between) * keyframes[int(key)] + between * keyframes[int(key) + 1]
    return shape.astype(np.float32)
