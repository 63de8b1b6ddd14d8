"""Columns of text for a terminal."""

from collections.abc import Iterable, Sequence


def text_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    cells = [["-" if cell is None else str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
