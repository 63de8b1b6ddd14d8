"""A recording as other tools want it: a row for every tick and a column for every marker."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError
from mocap_stream.frames import Frame, Markers
from mocap_stream.recordings.recording import Recording
from mocap_stream.space import to_stage

MAX_COLUMNS = 2000
MAX_ROWS = 2**24
_POINTS_AT_ONCE = 2**14
_SAME_MARKER = 0.03
_FROM_Z_UP = {"z": "z", "y": "-y"}


class Grid:
    """In millimetres, with NaN for hidden markers and lost frames."""

    def __init__(self, recording: Recording, up: str = "z") -> None:
        self.up, self.rate = up, recording.rate or 1.0
        self._recording = recording
        self._is_named = 0 < len(recording.names) <= MAX_COLUMNS
        unnamed = tuple(f"*{column}" for column in range(recording.most_markers))
        self.names = recording.names if self._is_named else unnamed
        if not 0 < len(self.names) <= MAX_COLUMNS:
            raise RecordingError(
                f"C3D and TRC take 1 to {MAX_COLUMNS:,} markers a frame, and no silhouettes: "
                f"keep {recording.path.name} as .mocap"
            )
        self.length = 1 + max(row for row, _ in self._rows(recording))
        if self.length > MAX_ROWS:
            raise RecordingError(f"with its gaps it is over the limit of {MAX_ROWS:,} frames")

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        """Some rows at a time, as rows x names x 3."""
        shape = (max(_POINTS_AT_ONCE // len(self.names), 1), len(self.names), 3)
        block, first = np.full(shape, np.nan, np.float32), 0
        follower, named = _Follower(len(self.names)), self._recording.columns()
        for row, frame in self._rows(self._recording):
            while row >= first + len(block):
                yield self._outward(block)
                block[:], first = np.nan, first + len(block)
            columns = next(named) if self._is_named else follower.columns(frame.markers)
            block[row - first, columns] = frame.markers
        yield self._outward(block[: self.length - first])

    def _rows(self, frames: Iterable[Frame]) -> Iterator[tuple[int, Frame]]:
        row = -1
        for frame in frames:
            row = max(row + 1, round(frame.time * self.rate))
            yield row, frame

    def _outward(self, block: NDArray[np.float32]) -> NDArray[np.float32]:
        return to_stage(block.reshape(-1, 3), 1000, _FROM_Z_UP[self.up]).reshape(block.shape)


class _Follower:
    """Keeps each unlabeled marker in one column for as long as it can be followed."""

    def __init__(self, width: int) -> None:
        self._places = np.full((width, 3), 1e6)
        self._last: NDArray[np.intp] = np.empty(0, np.intp)

    def columns(self, markers: Markers) -> NDArray[np.intp]:
        last = self._last
        if len(last) != len(markers) or not self._are_close(markers, last):
            self._last = self._nearest(markers)
        self._places[self._last] = markers
        return self._last

    def _are_close(self, markers: Markers, columns: NDArray[np.intp]) -> bool:
        return bool(np.abs(self._places[columns] - markers).max(initial=0) < _SAME_MARKER)

    def _nearest(self, markers: Markers) -> NDArray[np.intp]:
        """Markers and columns that are each other's nearest pair up; the rest take what is left."""
        places = self._places
        distances = np.square(places).sum(axis=1) - 2 * (markers @ places.T)
        distances += np.square(markers, dtype=float).sum(axis=1)[:, None]
        distances[:, places[:, 0] == 1e6] = np.inf
        columns = np.full(len(markers), -1)
        for _ in range(3):
            rows = np.flatnonzero(columns < 0)
            if not len(rows):
                return columns
            nearest = distances[rows].argmin(axis=1)
            is_pair = distances[:, nearest].argmin(axis=0) == rows
            is_pair &= distances[rows, nearest] < np.inf
            columns[rows[is_pair]] = nearest[is_pair]
            distances[rows[is_pair]] = distances[:, nearest[is_pair]] = np.inf
        is_left = columns < 0
        columns[is_left] = np.setdiff1d(np.arange(len(places)), columns)[: is_left.sum()]
        return columns
