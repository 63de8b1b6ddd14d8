"""From a demonstration's unlabeled frames to a track per marker, with no gaps and no ghosts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.errors import ModelError
from mocap_stream.frames import Clip, Frame, Markers
from mocap_stream.recognition.robust.motion import GHOST_SECONDS, TOGETHER, take_sorted
from mocap_stream.recognition.robust.pairing import pair_up
from mocap_stream.recognition.robust.records import BODY, MAX_POINTS, Record, Records

Tracks = NDArray[np.float32]
"""Frame x marker x 3."""

_CENSUS_SECONDS = np.array([-2.0, 0.8])
_FOUND_AGAIN = 0.2
"""A hidden marker is carried along by its neighbours, and looked for this far around."""


def mend(frames: Sequence[Frame], around: int) -> Tracks:
    """Tracks of the markers that last, of those seen in the seconds around one of the frames."""
    if max(len(frame.markers) for frame in frames) > MAX_POINTS:
        raise ModelError(f"a performer may wear at most {MAX_POINTS} markers")
    clip, work = Clip.from_frames(frames), np.zeros(1, BODY)

    def follow(order: Sequence[int], known: Markers, room: int) -> tuple[Tracks, NDArray[np.int64]]:
        tracks, seen = np.zeros((len(order), room, 3), np.float32), np.zeros(room, np.int64)
        tracks[0, : len(known)] = known
        arrays = (clip.points, clip.offsets, clip.times, np.array(order, np.int64))
        _follow(work, *arrays, len(known), tracks, seen)
        return tracks, seen

    since, until = np.searchsorted(clip.times, clip.times[around] + _CENSUS_SECONDS).tolist()
    anchor = until - 1
    census, seen = follow(range(since, until), clip.points[:0], MAX_POINTS)
    seconds = clip.times[anchor] - clip.times[since]
    least = max(len(census) * min(0.35, GHOST_SECONDS / (seconds + 1e-9)), 1)
    steady = np.argsort(-seen, kind="stable")[: round(1.3 * np.diff(clip.offsets).max())]
    markers = census[-1, steady[seen[steady] >= least]]
    before, _ = follow(range(anchor, -1, -1), markers, len(markers))
    after, _ = follow(range(anchor, len(clip)), markers, len(markers))
    return np.concatenate([before[::-1], after[1:]])


@kernel
def _follow(
    works: Records,
    points: Markers,
    offsets: NDArray[np.int64],
    times: NDArray[np.float64],
    order: NDArray[np.int64],
    known: int,
    tracks: Tracks,
    seen: NDArray[np.int64],
) -> None:
    """Fill `tracks` from its first row, and begin new tracks for as long as it has room."""
    work, room = works[0], tracks.shape[1]
    velocity = np.zeros((room, 3), np.float32)
    found = np.zeros(room, np.bool_)
    for row in range(len(order)):
        last, number = max(row - 1, 0), order[row]
        step = abs(times[number] - times[order[last]])
        count = take_sorted(work, points[offsets[number] : offsets[number + 1]])
        for j in range(known):
            for axis in range(3):
                work.placed[axis, j] = tracks[last, j, axis] + velocity[j, axis] * min(step, 0.1)
            work.pull[j] = 0.04 + 3.0 * step if found[j] else _FOUND_AGAIN
            found[j] = False
        pair_up(work, work.seen, count, work.placed, known)
        earlier, jumps = known, 0
        for i in range(count):
            j = work.partner[i]
            jumps += j >= 0 and _jump(work, i, j) > work.pull[j] ** 2
        for i in range(count):
            j = work.partner[i]
            has_jumped = j < 0 or _jump(work, i, j) > work.pull[j] ** 2
            if j < 0 or (has_jumped and jumps < TOGETHER):
                if known == room:
                    continue
                j, known = known, known + 1
            is_smooth = not has_jumped and step > 0 and work.pull[j] != np.float32(_FOUND_AGAIN)
            for axis in range(3):
                moved = work.seen[axis, i] - tracks[last, j, axis]
                velocity[j, axis] = moved / step if is_smooth else 0
                tracks[row, j, axis] = work.seen[axis, i]
            found[j], work.trust[j] = True, is_smooth
            seen[j] += 1
        for j in range(earlier):
            if not found[j]:
                _carry(work, tracks, velocity, found, earlier, row, j, step)


@kernel
def _jump(work: Record, i: int, j: int) -> float:
    square = 0.0
    for axis in range(3):
        square += (work.seen[axis, i] - work.placed[axis, j]) ** 2
    return square


@kernel
def _carry(
    work: Record,
    tracks: Tracks,
    velocity: Markers,
    found: NDArray[np.bool_],
    known: int,
    row: int,
    hidden: int,
    step: float,
) -> None:
    """Move a hidden marker as the markers near it move, above all those that it kept pace with."""
    last, total, x, y, z = max(row - 1, 0), 1e-9, 0.0, 0.0, 0.0
    for j in range(known):
        if found[j] and work.trust[j]:
            square = 1e-3
            for axis in range(3):
                square += (tracks[last, j, axis] - tracks[last, hidden, axis]) ** 2
                square += (0.2 * (velocity[j, axis] - velocity[hidden, axis])) ** 2
            weight = 1 / square**3
            total += weight
            x, y, z = (
                x + weight * velocity[j, 0],
                y + weight * velocity[j, 1],
                z + weight * velocity[j, 2],
            )
    velocity[hidden, 0], velocity[hidden, 1], velocity[hidden, 2] = x / total, y / total, z / total
    for axis in range(3):
        tracks[row, hidden, axis] = tracks[last, hidden, axis] + velocity[hidden, axis] * step


def aligned(tracks: Tracks, reference: Markers) -> Tracks:
    """Each frame centred over the origin and turned to face as `reference` does."""
    level = tracks[..., 0] + 1j * tracks[..., 1]
    level -= level.mean(axis=-1, keepdims=True)
    agreement = (level.conj() * (reference[..., 0] + 1j * reference[..., 1])).sum(axis=-1)
    level *= np.exp(1j * np.angle(agreement))[..., None]
    return np.stack([level.real, level.imag, tracks[..., 2]], axis=-1, dtype=np.float32)


def distance(one: Tracks, other: Tracks) -> NDArray[np.float32]:
    """The root mean square of the markers' distances, frame by frame."""
    root: NDArray[np.float32] = np.sqrt(((one - other) ** 2).sum(axis=-1).mean(axis=-1))
    return root


def spacing(shape: Markers) -> NDArray[np.float32]:
    """The distance between every two markers."""
    distances: NDArray[np.float32] = np.linalg.norm(shape[:, None] - shape, axis=2)
    return distances
