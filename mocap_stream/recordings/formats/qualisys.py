"""Qualisys Track Manager's TSV. The headings and the frame and time columns are all optional."""

import re

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.columns import read_rows, triples
from mocap_stream.recordings.formats.table import MAX_COLUMNS, Table, count, number
from mocap_stream.recordings.tracks import Tracks

SIGNATURE = re.compile(r"^\W*NO_OF_(FRAMES|SAMPLES)\b", re.IGNORECASE | re.MULTILINE)
_TYPES = {"Measured", "Gap-filled", "Virtual", "Edited"}


def read(table: Table) -> Tracks:
    header = table.header()
    facts = {row[0].upper(): row[1:] for row in header}
    if "MARKER_NAMES" not in facts:
        raise RecordingError("there are no markers in it: export 3D data, with the TSV header")
    # Unidentified trajectories come last, and have no names.
    names, kinds = (
        [name for name in facts["MARKER_NAMES"] if name],
        facts.get("TRAJECTORY_TYPES", []),
    )
    markers = min(count("".join(facts.get("NO_OF_MARKERS", []))), MAX_COLUMNS // 4)
    names += [""] * (markers - len(names))
    rate = number("".join(facts.get("FREQUENCY", [])))
    headings = [cell.lower() for cell in header[-1]]
    if headings[0] == "marker_names" or not _starts(headings):
        headings = _headings(table.row(), len(names), rate)
        table.unread()
    if len(starts := _starts(headings)) != len(names):
        raise RecordingError("its columns are not X, Y and Z of each marker: export it again")
    stamps = {name: headings.index(name) for name in ("frame", "time") if name in headings}
    real = [each for each in range(len(names)) if kinds[each : each + 1] != ["Virtual"]]
    packed, rate, times = read_rows(
        table,
        table.numbers([*stamps.values(), *triples(starts[each] for each in real)], len(headings)),
        [names[each] for each in real],
        rate,
        list(stamps),
    )
    return Tracks(
        format="Qualisys TSV",
        packed=packed,
        rate=rate,
        times=times,
        promised=count("".join(facts.get("NO_OF_FRAMES", []))),
        usual_up="z",
    )


def _starts(headings: list[str]) -> list[int]:
    axes = "".join(heading[-1:] or " " for heading in headings)
    return [match.start() for match in re.finditer("xyz", axes)]


def _headings(first: list[str], markers: int, rate: float) -> list[str]:
    """For an export without any, from its first row. A hidden marker's cells may be empty."""
    columns = ["x", "y", "z", *["type"] * (not _TYPES.isdisjoint(first))] * markers
    extra = max((place for place, cell in enumerate(first, 1) if cell), default=0) - len(columns)
    frame, time, timecode = [*first, "", "", ""][:3]
    is_timed = extra > 0 or (count(frame) and abs(count(frame) - 1 - number(time) * rate) < 0.01)
    stamps = ["frame", "time", *["timecode"] * (":" in timecode)] if is_timed else []
    if extra > len(stamps):
        raise RecordingError("its columns cannot be told apart: export it with column headers")
    return stamps + columns
