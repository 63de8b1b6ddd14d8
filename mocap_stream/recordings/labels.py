"""Label files: which pose is held when."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mocap_stream.recordings.spreadsheets import as_text, from_text
from mocap_stream.saving import replacing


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
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return [
            Span(
                float(row["start"]),
                float(row["end"]),
                from_text(row["label"]),
                int(row["performer"]) if row.get("performer") else None,
            )
            for row in csv.DictReader(file)
        ]


def write_labels(path: str | os.PathLike[str], spans: Iterable[Span]) -> None:
    spans = list(spans)
    width = 4 if any(span.performer for span in spans) else 3
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(Span._fields[:width])
    for start, end, label, performer in spans:
        rows.writerow([round(start, 6), round(end, 6), as_text(label), performer][:width])
    with replacing(Path(path)) as file:
        file.write(text.getvalue().encode())
