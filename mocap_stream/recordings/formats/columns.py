"""What the text formats share: rows of a frame number, a time, and x, y, z for each marker."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.cells import Numbers
from mocap_stream.recordings.formats.table import Table
from mocap_stream.recordings.tracks import Packed, pack


class Rows(NamedTuple):
    packed: Packed
    rate: float
    times: Numbers | None


def triples(starts: Iterable[int]) -> list[int]:
    return [start + axis for start in starts for axis in range(3)]


def read_rows(
    table: Table,
    blocks: Iterable[Numbers],
    names: Sequence[str],
    rate: float,
    stamps: Sequence[str],
) -> Rows:
    """`stamps` names the blocks' first columns, `frame` or `time`. `rate` is NaN if not stated."""
    leading = [np.empty((0, len(stamps)))]

    def markers() -> Iterator[Numbers]:
        for block in blocks:
            if block.shape[1] < len(stamps):
                block = np.pad(block, ((0, 0), (0, len(stamps))), constant_values=np.nan)
            leading.append(block[:, : len(stamps)].copy())
            width = (block.shape[1] - len(stamps)) // 3
            yield block[:, len(stamps) :][:, : 3 * width].reshape(len(block), width, 3)

    packed = pack(markers(), names)
    columns = dict(zip(stamps, np.concatenate(leading).T, strict=True))
    return Rows(packed, *timing(table, rate, columns.get("frame"), columns.get("time")))


@np.errstate(all="ignore")
def timing(
    table: Table,
    rate: float,
    frames: Numbers | None,
    times: Numbers | None,
    rows: Sequence[int] | None = None,
) -> tuple[float, Numbers | None]:
    """The rate and each frame's time. Written times are rounded, so frame numbers come first."""
    stamps = [
        column - column[0] for column in (frames, times) if column is not None and len(column)
    ]
    if not stamps or len(stamps[0]) < 2:
        return rate, None
    in_order = [(np.diff(column) > 0) & np.isfinite(column[1:]) for column in stamps]
    if times is not None and not in_order[-1].all() and np.isfinite(times).all():
        # At a high rate, rounded times repeat.
        in_order[-1] = (np.diff(times) >= 0) & (stamps[-1][-1] > 0)
    is_counted = frames is not None and in_order[0].all()
    if times is None or not in_order[-1].all():
        if is_counted:
            return rate, stamps[0] / rate if rate > 0 else stamps[0]
        row = int(in_order[0].argmin()) + 1 if np.isfinite(stamps[0][0]) else 0
        raise RecordingError(
            f"line {table.line_of(rows[row] if rows else row)} has no frame number or time, or is "
            "not later than the row before it: correct or delete it"
        )
    times, counted = stamps[-1], stamps[0] if is_counted else np.arange(len(times), dtype=float)
    # A stated rate stands if the times bear it out, be they coarse or in milliseconds.
    if 0 < rate < math.inf and any(
        _fits(counted / rate, each, 0.0501) for each in (times, times / 1000)
    ):
        return rate, counted / rate
    measured = counted[-1] / times[-1]
    for candidate in (np.round(measured), float(f"{measured:.5g}")):
        if 0 < candidate < math.inf and _fits(counted / candidate, times, 0.00101):
            return float(candidate), counted / candidate
    steps = np.diff(times)
    steps = steps[steps < 1.5 * np.median(steps[steps > 0])]
    return float(f"{1 / steps.mean():.4g}"), times


def _fits(exact: Numbers, written: Numbers, rounding: float) -> bool:
    return bool(np.abs(exact - written).max() <= rounding)
