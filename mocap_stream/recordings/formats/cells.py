"""Lines of delimited numbers to an array, without a Python step for each cell."""

import math
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError

Numbers = NDArray[np.float64]
Integers = NDArray[np.intp]

_MOST_CELLS = 2**18
NO_NUMBER = {"", "-", "nan", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "1.#qnan", "-1.#ind"}
_NEWLINE, _COMMA, _SPACE = b"\n, "
_JSON_NUMBERS = msgspec.json.Decoder(list[float])


class Wanted(NamedTuple):
    columns: Integers | None
    """None for all."""
    is_read: NDArray[np.bool_]
    """As long as the widest row allowed."""

    @classmethod
    def of(cls, columns: Sequence[int] | None, width: int) -> Self:
        if columns is None:
            return cls(None, np.broadcast_to(True, width))
        is_read = np.zeros(width, bool)
        is_read[columns] = True
        return cls(np.array(columns, np.intp), is_read)


class Block(NamedTuple):
    values: Numbers
    """Rows x columns, with NaN for empty cells."""
    lines: Integers
    """Each row's line number."""
    line_count: int
    """With blank lines, which give no row."""


def read_cells(
    data: bytes, delimiter: int, first_line: int, wanted: Wanted, keep_empty: bool
) -> Iterator[Block]:
    """`data` is whole lines, without quotes. A run of spaces is one delimiter."""
    letters = np.frombuffer(data, np.uint8).copy()
    is_newline = letters == _NEWLINE
    is_end = letters == delimiter
    is_end |= is_newline
    if delimiter == _SPACE:
        is_end[1:] &= (letters[:-1] != _SPACE) & ~is_newline[:-1] | is_newline[1:]
        is_end[0] = is_newline[0]
    ends = is_end.nonzero()[0]
    row_sizes = _steps(is_newline[ends].nonzero()[0])
    height, limit, width = len(row_sizes), len(wanted.is_read), int(row_sizes.max())
    full_width = width if wanted.columns is None else max(width, limit)
    if height > 1 and height * full_width > _MOST_CELLS:  # a few long rows among many short ones
        cut = ends[row_sizes[: height // 2].sum() - 1] + 1
        yield from read_cells(data[:cut], delimiter, first_line, wanted, keep_empty)
        yield from read_cells(data[cut:], delimiter, first_line + height // 2, wanted, keep_empty)
        return

    sizes = _steps(ends)
    is_filled = (sizes > 1) & (letters[ends - 1] != _SPACE if delimiter == _SPACE else True)
    is_cell = np.arange(full_width) < row_sizes[:, None]
    is_value = np.zeros_like(is_cell)
    is_value[is_cell] = is_filled
    is_row = is_value.any(axis=1) | (keep_empty & (row_sizes > 1))
    if is_value[:, limit:].any():
        raise RecordingError(
            f"line {first_line + is_value[:, limit:].any(axis=1).argmax()} has more than the "
            f"{limit:,} columns expected. Decimal commas need semicolons or tabs between columns"
        )

    is_value[:, :limit] &= wanted.is_read[:full_width]
    is_kept = is_value[is_cell]
    if b"n" in data or b"N" in data:  # NaN, NULL and the like
        is_kept &= (letters[ends - sizes + 1] | 0x20 != ord("n")) | (sizes > len("null,"))
        is_value[is_cell] = is_kept
    letters[ends] = np.where(is_kept, np.uint8(_COMMA), np.uint8(_SPACE))
    if np.count_nonzero(is_kept) < np.count_nonzero(is_filled):
        letters = letters[is_kept.repeat(sizes)]

    values = np.full(is_value.shape, np.nan)
    values[is_value] = _numbers(letters, is_value, first_line)
    values = values if is_row.all() else values[is_row]
    values = values if wanted.columns is None else values.take(wanted.columns, axis=1)
    yield Block(values, first_line + is_row.nonzero()[0], height)


def _steps(ends: Integers) -> Integers:
    """The lengths of pieces that end at these places."""
    steps = np.empty_like(ends)
    steps[0] = ends[0] + 1
    np.subtract(ends[1:], ends[:-1], out=steps[1:])
    return steps


def _numbers(letters: NDArray[np.uint8], is_value: NDArray[np.bool_], first_line: int) -> Numbers:
    """From text in which a comma follows each number."""
    try:
        # A JSON parser reads numbers several times faster than float() or NumPy do.
        values = _JSON_NUMBERS.decode(b"".join([b"[", letters.data, b"0]"]))
    except msgspec.DecodeError:
        lines = (first_line + is_value.nonzero()[0]).tolist()
        values = [*map(_spelled_otherwise, letters.tobytes().decode().split(","), lines), 0]
    return np.frombuffer(struct.Struct(f"{len(values)}d").pack(*values))[:-1]


def _spelled_otherwise(cell: str, line: int) -> float:
    """What JSON does not allow, such as `.5`, `+1` and `#N/A`."""
    try:
        return float(cell.replace("\u2212", "-"))
    except ValueError:
        if cell.strip().lower() in NO_NUMBER:
            return math.nan
        raise RecordingError(
            f"line {line} has {cell.strip()[:30]!r} where a number belongs: correct or empty that "
            "cell. Numbers take one decimal mark, and no marks between thousands"
        ) from None
