"""TRC, from Motion Analysis and OpenSim. Unnamed markers follow the named ones, in ragged rows."""

import re
from collections.abc import Iterator

import msgspec
import numpy as np

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.cells import Numbers
from mocap_stream.recordings.formats.columns import read_rows, triples
from mocap_stream.recordings.formats.table import Table, count, number
from mocap_stream.recordings.grid import Grid
from mocap_stream.recordings.model_points import physical
from mocap_stream.recordings.spreadsheets import as_text
from mocap_stream.recordings.tracks import Tracks

SIGNATURE = re.compile(r"^\W*PathFileType\b", re.IGNORECASE | re.MULTILINE)
OUR_REMARK = "(mocap-stream {}-up)"


def read(table: Table) -> Tracks:
    title = " ".join(table.find(SIGNATURE))
    keys, values = ([cell for cell in table.row() if cell] for _ in range(2))
    facts = dict(zip(map(str.lower, keys), values, strict=False))
    header = table.header(2)
    if "datarate" not in facts or not header or not header[0][0].lower().startswith("frame"):
        raise RecordingError("its TRC header lacks the DataRate or Frame# row: export it again")
    # Writers differ in the number of empty cells that they put after each name.
    names = [name for name in header[0][2:] if name]
    left_out = set(range(len(names))) - set(physical(names))
    computed = np.array(triples(2 + 3 * each for each in left_out), np.intp)

    def without_computed(block: Numbers) -> Numbers:
        block[:, computed[computed < block.shape[1]]] = np.nan
        return block

    blocks = map(without_computed, table.numbers())
    packed, rate, times = read_rows(
        table, blocks, names, number(facts["datarate"]), ("frame", "time")
    )
    up = next((axis for axis in "yz" if OUR_REMARK.format(axis.upper()) in title), None)
    return Tracks(
        format="TRC",
        packed=packed,
        rate=rate,
        times=times,
        promised=count(facts.get("numframes", "")),
        units=facts.get("units"),
        up=up,
        floor=0.0 if up else None,
    )


def encode(grid: Grid, file_name: str) -> Iterator[bytes]:
    # TRC has no place for the up axis, so it follows the file's name, which readers ignore.
    title = f"{file_name} {OUR_REMARK.format(grid.up.upper())}"
    rate, length, width = f"{grid.rate:.7g}", grid.length, len(grid.names)
    keys = "DataRate CameraRate NumFrames NumMarkers Units OrigDataRate OrigDataStartFrame"
    # OpenSim ends a name at a space.
    names = (as_text(re.sub(r'[\s"]+', "_", name)) for name in grid.names)
    header: tuple[list[object], ...] = (
        ["PathFileType", 4, "(X/Y/Z)", as_text(" ".join(title.split()))],
        [*keys.split(), "OrigNumFrames"],
        [rate, rate, length, width, "mm", rate, 1, length],
        ["Frame#", "Time", *(f"{name}\t\t" for name in names)],
        ["", "", *(f"{axis}{marker}" for marker in range(1, width + 1) for axis in "XYZ")],
        [],
    )
    yield "".join("\t".join(map(str, row)) + "\n" for row in header).encode(errors="replace")
    first = 0
    for block in grid.blocks():
        rows = range(first, first := first + len(block))
        points = block.reshape(len(block), -1).astype(float).round(3).tolist()
        # A JSON encoder writes numbers several times faster than formatting does.
        lines = (
            b"%d,%.6f,%b\n" % (row + 1, row / grid.rate, msgspec.json.encode(cells)[1:-1])
            for row, cells in zip(rows, points, strict=True)
        )
        yield b"".join(lines).replace(b"null", b"").replace(b",", b"\t")
