"""Opening a recording, whatever its format."""

import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError
from mocap_stream.frames import Frame
from mocap_stream.recordings.bearings import Bearings, find_bearings
from mocap_stream.recordings.formats import bvh, c3d, motive, plain, qualisys, trc, vicon
from mocap_stream.recordings.formats.mocap.layout import SIGNATURE
from mocap_stream.recordings.formats.mocap.reader import Session
from mocap_stream.recordings.formats.table import open_table
from mocap_stream.recordings.recording import Recording, tallied_median
from mocap_stream.recordings.tracks import Tracks
from mocap_stream.space import METRES_PER_UNIT, UP_AXES, to_stage

__all__ = ["SUFFIXES", "Recording", "describe_recording", "load_recording"]

log = logging.getLogger(__name__)

SUFFIXES = (".c3d", ".trc", ".csv", ".tsv", ".bvh", ".mocap")
MAX_RATE = 100_000
_POINTS_AT_ONCE = 2**14


def load_recording(
    path: str | os.PathLike[str],
    *,
    up: str | None = None,
    units: str | None = None,
    floor: float | None = None,
    rate: float | None = None,
) -> Recording:
    """The physical markers in a file of any format, in metres with Z up and the floor at 0.

    `up`, `units` and `floor` (in metres) overrule what the file states and what its markers show.
    `rate` is for a CSV that has no times.
    """
    recording = _open(Path(path), up, units, floor, rate)
    if isinstance(recording, _Take) and (unknown := recording.unknown()):
        raise RecordingError(f"{path}: {unknown}")
    return recording


def describe_recording(path: str | os.PathLike[str], **space: Any) -> dict[str, Any]:
    """Plain facts about a recording, with None for those that cannot be told."""
    recording = _open(Path(path), **space)
    if isinstance(recording, _Take) and (unknown := recording.unknown()):
        log.warning(f"{path}: {unknown}")
    is_timed = recording.rate > 0
    facts = {
        "format": recording.format,
        "frames": len(recording),
        "rate": recording.rate if is_timed else None,
        "duration": round(recording.duration, 6) if is_timed else None,
        "markers": recording.markers,
        "units": recording.units,
        "up": recording.up,
        "floor": recording.floor,
    }
    if isinstance(recording, Session):
        date = recording.date and recording.date.isoformat(timespec="seconds")
        facts |= {"date": date, "missed": recording.missed}
    return facts


def _open(
    path: Path,
    up: str | None = None,
    units: str | None = None,
    floor: float | None = None,
    rate: float | None = None,
) -> Recording:
    up, units = up and up.lower(), units and units.lower()
    if up not in (None, *UP_AXES) or units not in (None, *METRES_PER_UNIT):
        raise RecordingError("--up must be x, y or z, and --units mm, cm or m")
    if not abs(floor or 0) < 1000 or not (rate is None or 0 < rate <= MAX_RATE):
        raise RecordingError(f"--floor must be a height in metres, and --rate 0 to {MAX_RATE:,}")
    with _naming(path):
        with path.open("rb") as file:
            start = file.read(len(SIGNATURE))
        if not start:
            raise RecordingError("the file is empty: record or export it again")
        if start == SIGNATURE or path.suffix.lower() == ".mocap":
            return Session(path, up or "z", units or "m", floor or 0.0)
        tracks = _checked(path, _read(path, start), rate)
    bearings = find_bearings(tracks, up, units, floor)
    if bearings.taken:
        log.info(f"{path.name}: took {'; '.join(bearings.taken)}")
    if bearings.likely_floor is not None:
        log.warning(
            f"{path.name}: the feet are not at height 0. If the floor is not at 0 either, give "
            f"--floor {bearings.likely_floor:g} here and to the bridge"
        )
    return _Take(path, tracks, bearings, floor or 0.0)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except RecordingError as error:
        raise RecordingError(f"{path}: {error}") from None
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}") from None


def _read(path: Path, start: bytes) -> Tracks:
    """Files are told apart by their contents: three vendors' exports all end in .csv."""
    if c3d.is_c3d(start):
        return c3d.read(path)
    if path.suffix.lower() == ".c3d":
        raise RecordingError("it does not start like a C3D file: export or copy it again")
    with open_table(path) as table:
        readers = (bvh, trc, motive, qualisys, vicon)
        reader = next((each for each in readers if each.SIGNATURE.search(table.head)), plain)
        tracks: Tracks = reader.read(table)
    # A copy that broke off may end in the middle of a number.
    is_cut = table.lacks_last_newline and tracks.promised >= len(tracks.packed.offsets) > 1
    return tracks.without_last_frame() if is_cut else tracks


def _checked(path: Path, tracks: Tracks, rate: float | None) -> Tracks:
    frames = len(tracks.packed.offsets) - 1
    if not len(tracks.packed.points):
        cause = "no markers in any frame" if frames else "no frames in it"
        raise RecordingError(f"there are {cause}: check the take and export it again")
    if tracks.promised > frames + 1:
        log.warning(f"{path.name}: holds {frames:,} of the {tracks.promised:,} frames it announces")
    if tracks.rate > MAX_RATE:
        raise RecordingError(f"its rate of {tracks.rate:g} Hz is over the limit of {MAX_RATE:,}")
    if tracks.rate > 0:
        if rate and rate != tracks.rate:
            log.warning(
                f"{path.name}: has its own rate of {tracks.rate:g} Hz, so --rate is not used"
            )
        return tracks
    rate = rate or math.nan
    return replace(tracks, rate=rate, times=None if tracks.times is None else tracks.times / rate)


class _Take(Recording):
    """An export, held in memory."""

    def __init__(self, path: Path, tracks: Tracks, bearings: Bearings, floor: float) -> None:
        self.path, self.format, self.rate = path, tracks.format, tracks.rate
        self.units, self.up, self.floor = bearings.units, bearings.up, floor
        self._offsets, self._points, self._columns, self.names = tracks.packed
        self._scale, self._odd_size = bearings.scale, bearings.odd_size
        counts = np.diff(self._offsets)
        self._times = np.arange(len(counts)) / self.rate if tracks.times is None else tracks.times
        self.duration = float(self._times[-1]) + 1 / self.rate
        self.markers = tallied_median(dict(enumerate(np.bincount(counts).tolist()))) or 0
        self.most_markers = int(counts.max())
        if self._scale and self.up:
            for first in range(0, len(self._points), _POINTS_AT_ONCE):
                part = self._points[first : first + _POINTS_AT_ONCE]
                part[:] = to_stage(part, self._scale, self.up, self.floor)

    def unknown(self) -> str | None:
        """What keeps the frames from being used."""
        if not self._scale:
            return "it states no units, and its size does not show them: give --units mm, cm or m"
        if self._odd_size is not None:
            spans = f"in {self.units} its markers span {self._odd_size:.3g} m, which is no body"
            return f"{spans}: give other --units, or if that is right, --up x, y or z"
        if not self.up:
            return "neither the file nor its markers show which axis is up: give --up x, y or z"
        if not self.rate > 0:
            return "it states no frame rate: give --rate, or add a `time` column in seconds"
        return None

    def __len__(self) -> int:
        return len(self._times)

    def __iter__(self) -> Iterator[Frame]:
        spans = zip(self._times.tolist(), pairwise(self._offsets.tolist()), strict=True)
        for number, (time, (start, end)) in enumerate(spans):
            yield Frame(number, time, self._points[start:end])

    def columns(self) -> Iterator[NDArray[np.int32]]:
        return (self._columns[start:end] for start, end in pairwise(self._offsets.tolist()))

    def dense(self) -> NDArray[np.float32]:
        dense = np.full((len(self), len(self.names), 3), np.nan, np.float32)
        dense[np.repeat(np.arange(len(self)), np.diff(self._offsets)), self._columns] = self._points
        return dense
