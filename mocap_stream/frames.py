"""The data model: metres, seconds, right-handed, Z up, float32."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Markers = NDArray[np.float32]
"""N x 3 and C-contiguous, in any order. A row that is not finite is a hidden marker."""

MAX_MARKERS = 10_000
NO_MARKERS: Markers = np.empty((0, 3), np.float32)
_FLOAT32 = np.dtype(np.float32)


@dataclass(slots=True, init=False)
class Frame:
    """One instant of a feed or a recording: markers, or a silhouette as PNG bytes."""

    number: int
    time: float
    markers: Markers
    mask: bytes | None
    source: str

    def __init__(
        self,
        number: int,
        time: float,
        markers: ArrayLike,
        mask: bytes | None = None,
        source: str = "",
    ) -> None:
        self.number, self.time, self.mask, self.source = number, time, mask, source
        # The kernels check no bounds, and are compiled for this one kind of array.
        self.markers = copy = np.array(markers, _FLOAT32, order="C")
        if copy.ndim != 2 or copy.shape[1] != 3:
            if copy.size:
                raise ValueError(f"markers must be N x 3, not of shape {copy.shape}")
            self.markers = NO_MARKERS

    @property
    def is_empty(self) -> bool:
        return not len(self.markers) and self.mask is None


@dataclass(frozen=True)
class Clip:
    """Frames in memory, packed so that only the markers seen take room."""

    times: NDArray[np.float64]
    offsets: NDArray[np.int64]
    """Frame i holds `points[offsets[i]:offsets[i + 1]]`."""
    points: Markers
    masks: tuple[bytes, ...] = ()
    """One per frame in a clip of silhouettes, else empty."""

    @classmethod
    def from_frames(cls, frames: Iterable[Frame]) -> Self:
        frames = list(frames)
        seen = [frame.markers for frame in frames]
        points = np.concatenate([NO_MARKERS, *seen])
        if not np.isfinite(points).all():
            seen, points = [*map(visible, seen)], visible(points)
        has_masks = any(frame.mask is not None for frame in frames)
        return cls(
            times=np.array([frame.time for frame in frames], np.float64),
            offsets=np.cumsum([0, *map(len, seen)], dtype=np.int64),
            points=points,
            masks=tuple(frame.mask or b"" for frame in frames) if has_masks else (),
        )

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, number: int) -> Frame:
        number = range(len(self))[number]
        markers = self.points[self.offsets[number] : self.offsets[number + 1]]
        mask = self.masks[number] if self.masks else None
        return Frame(number, float(self.times[number]), markers, mask)

    def __iter__(self) -> Iterator[Frame]:
        return map(self.__getitem__, range(len(self)))


def visible(markers: Markers) -> Markers:
    """A copy without the hidden markers."""
    seen: Markers = markers[np.isfinite(markers).all(axis=1)]
    return seen
