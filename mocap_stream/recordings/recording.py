"""A recording as the rest of the package sees it, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError
from mocap_stream.frames import Frame

_Number = TypeVar("_Number", int, float)


class Note(NamedTuple):
    """Something that happened during a session, such as a control message."""

    frame: int
    """The first frame after it."""
    time: float
    kind: str
    data: dict[str, Any]


class Recording(ABC):
    """Frames in metres with Z up, numbered and timed from 0. It can be iterated again and again."""

    path: Path
    format: str
    rate: float
    duration: float
    markers: int
    """The median over the frames that have any."""
    most_markers: int
    units: str | None
    up: str | None
    """The file's own units and up axis."""
    floor: float
    """The floor's height in the file, in metres."""
    names: tuple[str, ...] = ()
    """Of the markers, in formats that give each a column."""
    date: datetime | None = None
    settings: Mapping[str, Any] | None = None
    notes: Sequence[Note] = ()
    missed: int = 0
    """Frames that the sender numbered, but that never arrived."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def columns(self) -> Iterator[NDArray[np.int32]]:
        """For each frame, its markers' places in `names`. Nothing if there are no names."""
        return iter(())

    def dense(self) -> NDArray[np.float32]:
        """Frames x names x 3, with NaN where a marker is hidden."""
        raise RecordingError(f"{self.path} does not say which marker is which: iterate over it")

    def __repr__(self) -> str:
        return f"<Recording {self.path.name}: {len(self)} frames at {self.rate:g} Hz>"


def tallied_median(tally: Mapping[_Number, int]) -> _Number | None:
    """The median of the values other than 0, from how often each occurs."""
    values = sorted(value for value in tally if value)
    if not values:
        return None
    reached = np.cumsum([tally[value] for value in values])
    return values[int(np.searchsorted(reached, reached[-1] / 2))]
