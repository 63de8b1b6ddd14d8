"""Label files: which pose is held when. People type them, and spreadsheets save them."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from mocap_stream.errors import MocapError, RecordingError
from mocap_stream.models.poses import NONE, clean_label, label_key
from mocap_stream.recordings.spreadsheets import as_text, decode_text, from_text
from mocap_stream.recordings.times import Times
from mocap_stream.saving import replacing

MAX_BYTES = 2**23
_MAX_TITLE_ROWS = 50
_HEADINGS = {
    "start": "start|begin|onset|from",
    "end": "end|stop|offset|to",
    "label": "label|pose",
    "performer": "performer",
}
_HEADING = re.compile(
    r"#?\s*(?:{})(?:[\s_-]*time)?[\s_]*(?:[(\[]?(?:s|secs?|seconds)[)\]]?)?[\s:*]*".format(
        "|".join(f"(?P<{field}>{words})" for field, words in _HEADINGS.items())
    ),
    re.IGNORECASE,
)
_REMARK = re.compile(r"#(?!([A-Z/0]+[!?]|N/A|#+)$)")  # but not a spreadsheet's #REF! or ####
_NEEDED = {"start", "end", "label"}
_TOUCHING = 1e-6

_Row = tuple[int, list[str]]


class Span(NamedTuple):
    """Seconds from the first frame, end excluded."""

    start: float
    end: float
    label: str
    performer: int | None = None


def labels_path(recording: str | os.PathLike[str]) -> Path:
    """`take.labels.csv` for `take.c3d`."""
    return Path(recording).with_suffix(".labels.csv")


def read_labels(path: str | os.PathLike[str]) -> list[Span]:
    """The spans in order of time."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise RecordingError(f"it is over a label file's limit of {MAX_BYTES >> 20} MB")
        return _in_order(_spans(_records(decode_text(data))))
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}") from None
    except RecordingError as error:
        raise RecordingError(f"{path}: {error}") from None


def write_labels(path: str | os.PathLike[str], spans: Iterable[Span]) -> None:
    spans = list(spans)
    width = 4 if any(span.performer for span in spans) else 3
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(Span._fields[:width])
    for start, end, label, performer in spans:
        times = (f"{time:.6f}".rstrip("0").removesuffix(".") for time in (start, end))
        rows.writerow([*times, as_text(label), performer][:width])
    saved = text.getvalue()
    with replacing(Path(path)) as file:
        # Excel takes a file for UTF-8 only if it starts with a BOM.
        file.write(saved.encode("ascii" if saved.isascii() else "utf-8-sig"))


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    """The rows that are not blank, with the line that each starts on."""
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in rows:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        raise RecordingError(f"row {line} is damaged ({error}): check its quotes") from None


def _columns(cells: list[str]) -> dict[str, int] | None:
    """Where each field is, if these are the headings. A field's own name beats other words."""
    matches = [(_HEADING.fullmatch(cell[:50]), column) for column, cell in enumerate(cells)]
    found = [(str(match.lastgroup), column) for match, column in matches if match]
    found.sort(key=lambda each: (each[0] in cells[each[1]].lower(), -each[1]))
    return dict(found) if dict(found).keys() >= _NEEDED else None


def _table(text: str) -> tuple[dict[str, int], int, Iterator[_Row]]:
    """The columns, their number and the rows. The delimiter is the one that gives the headings."""
    for delimiter in ",;\t|":
        rows = _rows(text, delimiter)
        for _, cells in islice(rows, _MAX_TITLE_ROWS):
            if columns := _columns(cells):
                return columns, max(place for place, cell in enumerate(cells, 1) if cell), rows
    line, cells = next(_rows(text, ","), (1, []))
    raise RecordingError(
        f"row {line} should be the headings start,end,label, not {','.join(cells)[:60]!r}"
    )


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    columns, width, rows = _table(text)
    for line, cells in rows:
        cells += [""] * (width - len(cells))
        record = {field: cells[column] for field, column in columns.items()}
        is_remark = _REMARK.match(cells[0]) and not record["start"][:1].isdecimal()
        if is_remark or not any(record.values()) or _is_heading(record):
            continue
        if any(cells[width:]):
            raise RecordingError(
                f"row {line} has more cells than there are headings: put quotes round a label or "
                "a time that has a comma in it"
            )
        yield line, record


def _is_heading(record: dict[str, str]) -> bool:
    """Files pasted one below the other repeat their headings."""
    return all(_HEADING.fullmatch(record[field][:50]) for field in _NEEDED)


def _spans(records: Iterable[tuple[int, dict[str, str]]]) -> dict[Span, int]:
    """Each span's line."""
    records = list(records)
    times = Times(record[field] for _, record in records for field in ("start", "end"))
    spellings, spans = {NONE.label: NONE.label}, dict[Span, int]()
    for line, record in records:
        try:
            start, end = times.seconds(record["start"]), times.seconds(record["end"])
            if end <= start:
                raise RecordingError(f"its end, {record['end']}, must come after its start")
            label = clean_label(_visible(from_text(record["label"])))
            label = spellings.setdefault(label_key(label), label)
            spans.setdefault(Span(start, end, label, _performer(record.get("performer"))), line)
        except MocapError as error:
            raise RecordingError(f"row {line}: {error}") from None
    return spans


def _visible(label: str) -> str:
    if "\n" in label:
        raise RecordingError("its label runs over several lines: check its quotes")
    return re.sub("[\u200b\ufeff\u00ad]", "", label)


def _performer(cell: str | None) -> int | None:
    if not cell:
        return None
    if match := re.fullmatch(r"0*([1-9]\d{0,3})([.,]0+)?", cell):
        return int(match[1])
    raise RecordingError(f"{cell[:30]!r} is no performer: number them from 1")


def _in_order(lines: dict[Span, int]) -> list[Span]:
    for one, other in pairwise(sorted(lines, key=lambda span: (span.performer or 1, span.start))):
        if (one.performer or 1) == (other.performer or 1) and other.start < one.end - _TOUCHING:
            raise RecordingError(
                f"row {lines[other]} starts before row {lines[one]} ends: correct one, or give "
                "them different numbers in a `performer` column"
            )
    return sorted(lines, key=lambda span: (span.start, span.performer or 1))
