"""Text files of numbers in columns, as capture software writes them and spreadsheets save them."""

import csv
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.cells import NO_NUMBER, Integers, Numbers, Wanted, read_cells

MAX_LINE = 2**23
MAX_COLUMNS = 300_000
_MAX_HEADER_ROWS = 10_000
_HEAD = 2**13
_PADDING = re.compile(r" (?<! {2}) *+(?=[\n\t,;]|\Z)")
_BLOCK = 2**17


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


def is_data(cell: str) -> bool:
    """Whether the cell holds a number, or stands for a missing one."""
    return not math.isnan(number(cell)) or cell.lower() in NO_NUMBER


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
        self.lacks_last_newline = False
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

    def header(self, most: int = _MAX_HEADER_ROWS) -> list[list[str]]:
        """The rows before the next one that starts with a number."""
        rows: list[list[str]] = []
        while len(rows) < most and (cells := self.row()):
            if cells[0] and is_data(cells[0]):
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
        wanted = Wanted.of(columns, width)
        while text := self._unread + self._file.read(_BLOCK):
            self._unread = ""
            text += self._rest_of_line()
            self.lacks_last_newline = not text.endswith("\n")
            end = until.search(f"\n{text}") if until else None
            if text := text[: end.start()] if end else text:
                for block in read_cells(*self._plain(text), self.line + 1, wanted, keep_empty):
                    self.line += block.line_count
                    self._data_lines.append(block.lines)
                    yield block.values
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
        if delimiter != " " and " " in text:
            text = _PADDING.sub("", text)
        if delimiter != ",":
            text = text.replace(",", ".")
        return (text if text.endswith("\n") else f"{text}\n").encode(), ord(delimiter)
