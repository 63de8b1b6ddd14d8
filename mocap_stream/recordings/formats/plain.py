"""A plain CSV of x, y, z columns: a row for each frame, or a row for each marker in each frame."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocap_stream.errors import RecordingError
from mocap_stream.frames import MAX_MARKERS
from mocap_stream.recordings.formats.cells import Numbers
from mocap_stream.recordings.formats.columns import Rows, read_rows, timing
from mocap_stream.recordings.formats.table import Table, is_data, number
from mocap_stream.recordings.model_points import physical
from mocap_stream.recordings.tracks import Tracks, pack

_UNIT = re.compile(r"(.*?)[\s_]*(?:[(\[]\s*(\w+)\s*[)\]]|(?<=[\s_])(mm|cm|m|ms|s))", re.IGNORECASE)
_AXES = (
    re.compile(r"(?P<name>.*?)[\s_.:-]+(?P<axis>[xyz])(\.\d+)?", re.IGNORECASE),
    re.compile(r"(?P<axis>[xyz])(?P<name>\d*|[\s_.:-].*)", re.IGNORECASE),
    re.compile(r"(?P<name>.+)(?P<axis>[xyz])", re.IGNORECASE),
)
_STAMPS = {
    "frame": re.compile(r"frames?[\s_]*(#|no\.?|number|num|id|index|idx)?", re.IGNORECASE),
    "time": re.compile(r"t|time[\s_]*(stamp)?|sec(ond)?s", re.IGNORECASE),
}
_NO_POSITION = re.compile(
    r"(^|[\s_.:-])(force|moment|angle|rot(ation)?|quat|vel(ocity)?|acc(el\w*)?|gyro?)s?$",
    re.IGNORECASE,
)
_MAX_TITLE_ROWS = 50
_MAX_HEADING = 200
_ROWS_AT_ONCE = 2**16


class _Layout(NamedTuple):
    stamps: dict[str, int]
    markers: list[tuple[str, list[int]]]
    width: int
    units: str | None = None
    seconds_per_tick: float = 1.0


def read(table: Table) -> Tracks:
    layout = _layout(table)
    markers = [layout.markers[each] for each in physical([name for name, _ in layout.markers])]
    columns = [*layout.stamps.values(), *(column for _, xyz in markers for column in xyz)]

    def blocks() -> Iterator[Numbers]:
        for block in table.numbers(columns, layout.width, keep_empty=not layout.stamps):
            if "time" in layout.stamps:
                block[:, len(layout.stamps) - 1] *= layout.seconds_per_tick
            yield block

    names, stamps = [name for name, _ in markers], list(layout.stamps)
    if len(layout.markers) == 1 and stamps:
        packed, rate, times = _read_long(table, blocks(), stamps)
    else:
        packed, rate, times = read_rows(table, blocks(), names, math.nan, stamps)
    if rate < 1:
        raise RecordingError(
            f"its frames are {1 / rate:.3g} seconds apart: if the times are milliseconds, "
            "call their column `time (ms)`"
        )
    return Tracks(format="CSV", packed=packed, rate=rate, times=times, units=layout.units)


def _layout(table: Table) -> _Layout:
    above: list[str] = []
    for _ in range(_MAX_TITLE_ROWS):
        row = table.row()
        if len(row) >= 3 and all(map(is_data, row)):
            if any(above[2:]):
                break
            table.unread()
            return _without_headings(row)
        if layout := _from_headings(row, above):
            return _from_headings(_with_units(row, table), above) or layout
        above = row
    raise RecordingError(
        "there are no markers in it that can be read: give a C3D, TRC, BVH or .mocap file, an "
        "export from Vicon, Motive or Qualisys, or a CSV with columns like time,hip_x,hip_y,hip_z"
    )


def _with_units(headings: list[str], table: Table) -> list[str]:
    """The headings, with the units from the next row if that is a row of units."""
    row = table.row()
    units = [cell.strip("()[]").lower() for cell in row]
    if not {"mm", "cm", "m"} & set(units) or not all(math.isnan(number(cell)) for cell in row):
        table.unread()
        return headings
    units += [""] * len(headings)
    return [
        f"{heading} ({unit})" if unit.isalpha() else heading
        for heading, unit in zip(headings, units, strict=False)
    ]


def _from_headings(row: list[str], above: list[str]) -> _Layout | None:
    stamps: dict[str, int] = {}
    markers: dict[tuple[str, int], dict[str, int]] = {}
    repeats = Counter[tuple[str, str]]()
    units: dict[int, str] = {}
    for column, cell in enumerate(row):
        heading = cell[:_MAX_HEADING].lstrip("# ")
        if match := _UNIT.fullmatch(heading):
            heading, units[column] = match[1], (match[2] or match[3]).lower()
        stamp = next((name for name, form in _STAMPS.items() if form.fullmatch(heading)), None)
        if stamp:
            stamps.setdefault(stamp, column)
        elif match := next(filter(None, (form.fullmatch(heading) for form in _AXES)), None):
            name, axis = match["name"].strip(" _.:-"), match["axis"].lower()
            markers.setdefault((name, repeats[name, axis]), {})[axis] = column
            repeats[name, axis] += 1
    whole = [
        (name or "".join(above[axes["x"] : axes["x"] + 1]), [axes[axis] for axis in "xyz"])
        for (name, _), axes in markers.items()
        if len(axes) == 3
        and units.get(axes["x"]) not in ("deg", "rad", "n")
        and not _NO_POSITION.search(name)
    ]
    if not whole:
        return None
    stated = {units.get(column) for _, columns in whole for column in columns} - {None}
    if len(stated) > 1:
        raise RecordingError("its columns are in several units: give all coordinates in one")
    tick = 0.001 if units.get(stamps.get("time", -1)) == "ms" else 1.0
    return _Layout(dict(sorted(stamps.items())), whole, len(row), next(iter(stated), None), tick)


def _without_headings(row: list[str]) -> _Layout:
    """Whatever is left over from the triples comes first: a time, or a frame number and a time."""
    width = len(row) - (len(row) % 3 == 1 and not row[-1])
    extra = width % 3
    names = [(), ("time" if "." in row[0] or "," in row[0] else "frame",), ("frame", "time")][extra]
    markers = [("", [start, start + 1, start + 2]) for start in range(extra, width, 3)]
    return _Layout({name: column for column, name in enumerate(names)}, markers, width)


def _read_long(table: Table, blocks: Iterator[Numbers], stamps: list[str]) -> Rows:
    """Rows with the same frame number or time are one frame's markers, in whatever order."""
    rows = np.concatenate([np.empty((0, len(stamps) + 3)), *blocks])
    is_placed = np.isfinite(rows[:, 0])
    if not is_placed.all():
        raise RecordingError(f"line {table.line_of(int(is_placed.argmin()))} has no {stamps[0]}")
    order = np.argsort(rows[:, 0], kind="stable")
    _, firsts, counts = np.unique(rows[order, 0], return_index=True, return_counts=True)
    width = int(counts.max(initial=1))
    if width > MAX_MARKERS:
        raise RecordingError(f"a frame has more than the limit of {MAX_MARKERS:,} markers")

    def frames() -> Iterator[Numbers]:
        for start, end in pairwise([*range(0, len(firsts), _ROWS_AT_ONCE // width), len(firsts)]):
            is_filled = np.arange(width) < counts[start:end, None]
            block = np.full((end - start, width, 3), np.nan)
            block[is_filled] = rows[order[firsts[start] :][: is_filled.sum()], -3:]
            yield block

    columns = dict(zip(stamps, rows[order[firsts]].T, strict=False))
    rate, times = timing(
        table, math.nan, columns.get("frame"), columns.get("time"), order[firsts].tolist()
    )
    return Rows(pack(frames(), ()), rate, times)
