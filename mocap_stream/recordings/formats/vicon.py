"""Vicon's CSV: sections one below the other, of which `Trajectories` holds the markers."""

import re

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.columns import read_rows, triples
from mocap_stream.recordings.formats.table import Table, number
from mocap_stream.recordings.model_points import physical
from mocap_stream.recordings.tracks import Tracks

_SECTIONS = "Trajectories|Devices|Events|Joints|Segments|Model Outputs|Gait Cycle Parameters|Analog"
SIGNATURE = re.compile(rf'^[" ]*({_SECTIONS})[",;\t ]*$', re.IGNORECASE | re.MULTILINE)
_TRAJECTORIES = re.compile(r'[" ]*Trajectories[",;\t ]*$', re.IGNORECASE)
_NEXT_SECTION = re.compile(r'\n"?[A-Za-z][A-Za-z ]+"?[,;\t]*\n')


def read(table: Table) -> Tracks:
    if not table.find(_TRAJECTORIES):
        raise RecordingError("there are no markers in it: export it with Trajectories ticked")
    rate, header = number("".join(table.row()[:1])), table.header(3)
    if len(header) < 2:
        raise RecordingError("Trajectories lacks its rows of names and axes: export it again")
    axes = [cell.upper() for cell in header[1]]
    names, units = (row + [""] * len(axes) for row in (header[0], [*header, []][2]))
    # Velocities and accelerations, if they were exported, have the axes X' and X''.
    starts = [
        column
        for column in range(len(axes))
        if axes[column : column + 3] == ["X", "Y", "Z"] and units[column] in ("", "mm", "cm", "m")
    ]
    starts = [starts[each] for each in physical([names[column] for column in starts])]
    # Reading the Sub Frame column is quicker than cutting it out.
    blocks = table.numbers([0, 1, *triples(starts)], len(axes), until=_NEXT_SECTION)
    packed, rate, times = read_rows(
        table, blocks, [names[column] for column in starts], rate, ("frame", "sub frame")
    )
    return Tracks(
        format="Vicon CSV",
        packed=packed,
        rate=rate,
        times=times,
        units=units[starts[0]] if starts else None,
        up="z",
    )
