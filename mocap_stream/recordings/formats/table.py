"""Text files of numbers in columns, as capture software writes them and spreadsheets save them."""

import csv
import json
import math
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError

Numbers = NDArray[np.float64]
Integers = NDArray[np.intp]

MAX_LINE = 2**23
MAX_COLUMNS = 300_000
_MAX_HEADER_ROWS = 10_000
_HEAD = 2**13
_BLOCK = 2**17
_BLOCK_CELLS = 2**20
_NO_NUMBER = {"", "-", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "1.#qnan", "-1.#ind"}
_NEWLINE, _COMMA = b"\n,"
_JSON_NUMBERS = msgspec.json.Decoder(list[float])


@contextmanager
def open_table(path: Path) -> Iterator["Table"]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        yield Table(text)


def number(cell: str) -> float:
    """NaN if the cell holds no number."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def count(cell: str) -> int:
    """0 if the cell holds no whole number."""
    return int(cell) if cell.isdecimal() and len(cell) < 20 else 0


class Table:
    """Read from top to bottom: header rows as text, then the rest as numbers."""

    def __init__(self, file: TextIO) -> None:
        self.head = head = file.read(_HEAD)
        file.seek(0)
        # Beside tabs or semicolons, a comma is a decimal mark.
        counts = {"\t": head.count("\t") * 2, ";": head.count(";") * 2, ",": head.count(",")}
        self.delimiter = max(counts, key=counts.__getitem__) if any(counts.values()) else " "
        self.line = 0
        """The number of the last line read."""
        self._file, self._last, self._unread = file, "", ""
        self._data_lines: list[Integers] = []

    def row(self) -> list[str]:
        """The next row that is not blank, or [] at the end."""
        while line := self._readline():
            cells = self._cells(line)
            if any(cells):
                return cells
        return []

    def find(self, start: re.Pattern[str]) -> list[str]:
        """The next row that starts like this, or []."""
        while line := self._readline():
            if start.match(line):
                return self._cells(line)
        return []

    def header(self) -> list[list[str]]:
        """The rows before the next one that starts with a number."""
        rows: list[list[str]] = []
        while len(rows) < _MAX_HEADER_ROWS and (cells := self.row()):
            if not math.isnan(number(cells[0])) or cells[0].lower() in ("nan", "null"):
                self.unread()
                break
            rows.append(cells)
        return rows

    def unread(self) -> None:
        """Put the last row back."""
        self._unread, self.line = self._last, self.line - 1

    def numbers(
        self,
        columns: Sequence[int] | None = None,
        width: int = MAX_COLUMNS,
        *,
        until: re.Pattern[str] | None = None,
        keep_empty: bool = False,
    ) -> Iterator[Numbers]:
        """The remaining rows in blocks, with NaN for empty cells: these columns, or else all.

        No row may be wider than `width`. With `keep_empty`, a row of delimiters counts as a row.
        """
        places = None
        if columns is not None:
            places = np.full(width, -1)
            places[columns] = range(len(columns))
        while text := self._unread + self._file.read(_BLOCK):
            self._unread = ""
            text += self._rest_of_line()
            end = until.search(f"\n{text}") if until else None
            if text := text[: end.start()] if end else text:
                yield from self._blocks(text, places, width, keep_empty)
            if end:
                return

    def line_of(self, row: int) -> int:
        """Where a row that `numbers` gave stands in the file."""
        return int(np.concatenate(self._data_lines)[row])

    def _readline(self) -> str:
        self._last, self._unread = self._unread or self._rest_of_line(), ""
        self.line += 1
        return self._last

    def _rest_of_line(self) -> str:
        line = self._file.readline(MAX_LINE)
        if len(line) == MAX_LINE:
            raise RecordingError(f"a line is longer than the limit of {MAX_LINE:,} characters")
        return line

    def _cells(self, line: str) -> list[str]:
        if self.delimiter == " ":
            return line.split()
        try:
            cells = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True), [])
        except csv.Error as error:
            raise RecordingError(f"line {self.line} is damaged ({error})") from None
        if len(cells) > MAX_COLUMNS:
            raise RecordingError(f"line {self.line} is over the limit of {MAX_COLUMNS:,} columns")
        return list(map(str.strip, cells))

    def _plain(self, text: str) -> tuple[bytes, int]:
        """Whole lines with decimal points and without quotes, and the delimiter in them."""
        delimiter = self.delimiter
        if '"' in text:
            rows = (
                self._cells(line.replace("\t", " ") if delimiter != "\t" else line)
                for line in text.removesuffix("\n").split("\n")
            )
            text, delimiter = "".join("\t".join(row) + "\n" for row in rows), "\t"
        elif delimiter == " ":
            text = text.replace("\t", " ")
        if delimiter != ",":
            text = text.replace(",", ".")
        return (text if text.endswith("\n") else f"{text}\n").encode(), ord(delimiter)

    def _blocks(
        self, text: str, places: Integers | None, width: int, keep_empty: bool
    ) -> Iterator[Numbers]:
        data, delimiter = self._plain(text)
        letters = np.frombuffer(data, np.uint8).copy()
        ends = np.flatnonzero((letters == delimiter) | (letters == _NEWLINE))
        sizes = np.diff(ends, prepend=-1)
        row_ends = np.flatnonzero(letters[ends] == _NEWLINE) + 1
        row_sizes = np.diff(row_ends, prepend=0)

        filled = np.flatnonzero(sizes > 1)
        filled_ends = np.searchsorted(filled, row_ends)
        counts = np.diff(filled_ends, prepend=0)
        is_row = (counts > 0) | (keep_empty & (row_sizes > 1))
        lines = self.line + 1 + np.flatnonzero(is_row)
        self.line += len(row_ends)
        self._data_lines.append(lines)
        rows = np.repeat(np.arange(len(lines)), counts[is_row])
        if self.delimiter == " ":  # a run of spaces is one delimiter
            columns = np.arange(len(filled)) - np.repeat(filled_ends - counts, counts)
        else:
            columns = filled - np.repeat(row_ends - row_sizes, counts)

        def cell(index: int) -> str:
            end = ends[filled[index]]
            return data[end - sizes[filled[index]] + 1 : end].decode().strip()

        is_wanted = columns < width
        for index in np.flatnonzero(~is_wanted).tolist():
            if cell(index):
                raise RecordingError(
                    f"line {lines[rows[index]]} has more than the {width:,} columns expected. "
                    "Decimal commas need semicolons or tabs between the columns"
                )
        if places is None:
            width = int(columns.max(initial=0)) + 1
        else:
            columns, width = places.take(columns, mode="clip"), int(places.max()) + 1
            is_wanted &= columns >= 0
        if b"n" in data or b"N" in data:  # NaN, NULL and the like, without leaving the fast way
            firsts = letters[ends[filled] - sizes[filled] + 1] | 0x20
            is_wanted &= (firsts != ord("n")) | (sizes[filled] > len("null,"))
        if not is_wanted.all():
            filled, rows, columns = filled[is_wanted], rows[is_wanted], columns[is_wanted]

        letters[ends] = _COMMA
        if len(filled) < len(ends):
            is_kept = np.zeros(len(ends), bool)
            is_kept[filled] = True
            letters = letters[np.repeat(is_kept, sizes)]
        try:
            # A JSON parser reads numbers several times faster than float() or NumPy do.
            values = _JSON_NUMBERS.decode(b"".join([b"[", letters[:-1].data, b"]"]))
        except msgspec.DecodeError:
            cells = letters[:-1].tobytes().decode().split(",")
            values = list(map(_spelled_otherwise, cells, lines[rows].tolist()))
        flat = np.frombuffer(struct.pack(f"{len(values)}d", *values))

        step = max(_BLOCK_CELLS // width, 1)
        for first in range(0, len(lines), step):
            part = slice(*np.searchsorted(rows, (first, first + step)))
            block = np.full((min(step, len(lines) - first), width), np.nan)
            block.ravel()[(rows[part] - first) * width + columns[part]] = flat[part]
            yield block


def _spelled_otherwise(cell: str, line: int) -> float:
    """What JSON does not allow, such as `.5`, `+1` and `#N/A`."""
    try:
        return float(cell)
    except ValueError:
        if cell.strip().lower() in _NO_NUMBER:
            return math.nan
        raise RecordingError(
            f"line {line} has {cell.strip()[:30]!r} where a number belongs: correct or empty that "
            "cell. Numbers take one decimal mark, and no marks between thousands"
        ) from None
