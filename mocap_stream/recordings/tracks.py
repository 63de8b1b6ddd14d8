"""What a file with a column for each marker holds, packed so that only markers seen take room."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError
from mocap_stream.frames import MAX_MARKERS, NO_MARKERS, Markers

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


class Packed(NamedTuple):
    offsets: NDArray[np.int64]
    """Frame i holds `points[offsets[i]:offsets[i + 1]]`."""
    points: Markers
    columns: NDArray[np.int32]
    """Each point's place in `names`."""
    names: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Tracks:
    """A reader's result: the file's own coordinates, and what it says about them."""

    format: str
    packed: Packed
    rate: float
    """NaN if the file does not say."""
    times: NDArray[np.float64] | None = None
    """From 0: seconds or, without a rate, frames. None if no frame is left out."""
    promised: int = 0
    """How many frames the header says there are."""
    units: str | None = None
    span: float | None = None
    """For a skeleton, whose unit may be any length: its longest path from tip to tip."""
    up: str | None = None
    """As the file or its format states it."""
    is_up_optional: bool = False
    """Whether an export option changes the axis, and leaves no word of it in the file."""
    usual_up: str | None = None
    """As such files mostly have it. Only believed if the markers allow it."""
    floor: float | None = None

    def without_last_frame(self) -> Self:
        offsets, points, columns, names = self.packed
        packed = Packed(offsets[:-1], points[: offsets[-2]], columns[: offsets[-2]], names)
        return replace(self, packed=packed, times=None if self.times is None else self.times[:-1])


def pack(blocks: Iterable[NDArray[np.floating]], names: Sequence[str]) -> Packed:
    """From blocks of frames x markers x 3, without hidden markers, copies or empty columns.

    Of two copies the earlier column stays. Columns past the names are called `*N`, as in C3D.
    """
    counts, points, columns = [np.zeros(1, np.int64)], [NO_MARKERS], [np.empty(0, np.int32)]
    for block in blocks:
        with np.errstate(over="ignore", invalid="ignore"):
            flat = np.ascontiguousarray(block, np.float32).reshape(-1, 3)
            x, y, z = np.abs(flat).T
            size = x + y + z
        seen = np.flatnonzero((size > 0) & (size < np.inf))  # exporters hide markers at the origin
        rows, kept = seen // max(block.shape[1], 1), flat.take(seen, axis=0)
        if (first := _without_copies(rows, kept)) is not None:
            seen, rows, kept = seen[first], rows[first], kept[first]
        counts.append(np.bincount(rows, minlength=len(block)))
        if counts[-1].max(initial=0) > MAX_MARKERS:
            raise RecordingError(f"a frame has more than the limit of {MAX_MARKERS:,} markers")
        points.append(kept)
        columns.append((seen - rows * block.shape[1]).astype(np.int32))
    places = np.concatenate(columns)
    is_used = np.zeros(places.max(initial=-1) + 1, bool)
    is_used[places] = True
    return Packed(
        np.concatenate(counts).cumsum(),
        np.concatenate(points),
        places if is_used.all() else (is_used.cumsum(dtype=np.int32) - 1)[places],
        tuple(
            names[column] if column < len(names) and names[column] else f"*{column}"
            for column in np.flatnonzero(is_used).tolist()
        ),
    )


def _without_copies(rows: NDArray[np.intp], points: Markers) -> NDArray[np.intp] | None:
    """The points that are not a copy of an earlier one in their frame; None if none is."""
    x, y, z = points.view(np.uint32).T
    keys = rows.astype(np.uint64)
    for bits, mixer in zip((x, y, z), _MIXERS, strict=True):
        keys = (keys * mixer) ^ bits
    ordered = np.sort(keys)
    if not (ordered[1:] == ordered[:-1]).any():
        return None
    return np.sort(np.unique(keys, return_index=True)[1])
