"""Qualisys Track Manager's TSV. The headings and the frame and time columns are all optional."""

import re

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.columns import read_rows, triples
from mocap_stream.recordings.formats.table import Table, count, number
from mocap_stream.recordings.tracks import Tracks

SIGNATURE = re.compile(r"^\W*NO_OF_(FRAMES|SAMPLES)\b", re.IGNORECASE | re.MULTILINE)


def read(table: Table) -> Tracks:
    header = table.header()
    facts = {row[0].upper(): [cell for cell in row[1:] if cell] for row in header}
    names, kinds = facts.get("MARKER_NAMES"), facts.get("TRAJECTORY_TYPES", [])
    if not names:
        raise RecordingError("there are no markers in it: export 3D data, with the TSV header")
    headings = [cell.lower() for cell in header[-1]]
    starts = [column for column, heading in enumerate(headings) if heading.endswith(" x")]
    if len(starts) == len(names):
        width = len(headings)
        stamps = {name: headings.index(name) for name in ("frame", "time") if name in headings}
    else:
        first = table.row()
        table.unread()
        extra = max(sum(map(bool, first)) - 3 * len(names), 0)
        if extra not in (0, 2):
            raise RecordingError("its columns cannot be told apart: export it with column headers")
        width, stamps = extra + 3 * len(names), {"frame": 0, "time": 1} if extra else {}
        starts = list(range(extra, width, 3))
    real = [each for each in range(len(names)) if kinds[each : each + 1] != ["Virtual"]]
    packed, rate, times = read_rows(
        table,
        table.numbers([*stamps.values(), *triples(starts[each] for each in real)], width),
        [names[each] for each in real],
        number("".join(facts.get("FREQUENCY", []))),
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
