"""OptiTrack Motive's CSV. Only `Marker` columns were seen by cameras; the rest are its models."""

import re
from itertools import dropwhile

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.columns import read_rows, triples
from mocap_stream.recordings.formats.table import Table, count, number
from mocap_stream.recordings.model_points import is_unlabelled
from mocap_stream.recordings.tracks import Tracks

SIGNATURE = re.compile(r"^\W*Format Version\b", re.IGNORECASE | re.MULTILINE)
_KINDS = {"Marker", "Rigid Body", "Rigid Body Marker", "Bone", "Bone Marker"}


def read(table: Table) -> Tracks:
    first = table.find(SIGNATURE)
    facts = dict(zip(map(str.lower, first), first[1:], strict=False))
    header = list(dropwhile(lambda row: _KINDS.isdisjoint(map(str.title, row)), table.header()))
    if len(header) < 3 or header[-1][0].lower() != "frame":
        raise RecordingError("its column headings are missing: export it with Headers ticked")
    axes = [cell.upper() for cell in header[-1]]
    kinds, names = (row + [""] * len(axes) for row in header[:2])
    starts = [
        column
        for column in range(len(axes))
        if kinds[column].lower() == "marker" and axes[column : column + 3] == ["X", "Y", "Z"]
    ]
    if not starts:
        raise RecordingError(
            "there are no markers in it, only rigid bodies or bones: export it with Markers ticked"
        )
    starts.sort(key=lambda column: is_unlabelled(names[column]))
    packed, rate, times = read_rows(
        table,
        table.numbers([0, 1, *triples(starts)], len(axes)),
        [names[column] for column in starts],
        number(facts.get("export frame rate", "")),
        ("frame", "time"),
    )
    return Tracks(
        format="Motive CSV",
        packed=packed,
        rate=rate,
        times=times,
        promised=count(facts.get("total exported frames", "")),
        units=facts.get("length units"),
        up="y",
        is_up_optional=True,
    )
