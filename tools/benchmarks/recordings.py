"""Loading each format beside a plain reader, and the size and memory of a long session."""

import csv
import logging
import tempfile
import tracemalloc
import warnings
from itertools import cycle, islice
from pathlib import Path

import c3d
import numpy as np

from mocap_stream.recordings.loading import load_recording
from tools.benchmarks.harness import print_table, sessions, side_by_side
from tools.data import DATA

C3D_FILES = (
    "formats/c3d/encodings/pc_int.c3d",
    "formats/c3d/vicon_nexus.c3d",
    "movement/HDM_bd_05-01_01_120.c3d",
)
# Each with its delimiter, its number of header lines and how many columns count the frames.
TEXT_FILES = {
    "formats/trc/opensim_subject01_walk1.trc": ("\t", 6, 2),
    "formats/trc/motion_analysis_Unnamed.trc": ("\t", 6, 2),
    "formats/vicon_csv/nexus_trajectories.csv": (",", 5, 1),
    "formats/motive_csv/v1.23_unlabeled.csv": (",", 7, 2),
    "formats/qualisys_tsv/Measurement1.tsv": ("\t", 12, 2),
}
LONG_TAKE = 7200


def bare_c3d(path):
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        return np.array([points for _, points, _ in c3d.Reader(file).read_frames()])


def csv_loop(path, delimiter, header):
    with path.open(newline="") as file:
        rows = islice(csv.reader(file, delimiter=delimiter), header, None)
        return [[float(cell) if cell else np.nan for cell in row] for row in rows]


def lengthened(path, delimiter, header, counters, folder):
    """The same rows over and over, numbered on."""
    lines, rate = path.read_text().splitlines(), load_recording(path).rate
    rows = (line.split(delimiter)[counters:] for line in cycle(lines[header:]) if line)
    body = (
        delimiter.join([str(number + 1), f"{number / rate:.5f}"][:counters] + row)
        for number, row in enumerate(islice(rows, LONG_TAKE))
    )
    longer = folder / path.name
    longer.write_text("\n".join([*lines[:header], *body, ""]))
    return longer


def compared(name, path, plain, goal, up=None):
    seconds = side_by_side({"ours": lambda: load_recording(path, up=up), "plain": plain}, rounds=5)
    milliseconds = (f"{seconds[side] * 1000:.1f} ms" for side in ("ours", "plain"))
    return name, *milliseconds, f"{seconds['plain'] / seconds['ours']:.1f} x", goal


def loading(folder):
    for name in C3D_FILES:
        path = DATA / name
        yield compared(path.name, path, lambda path=path: bare_c3d(path), "0.83 x")
    for name, (delimiter, header, counters) in TEXT_FILES.items():
        short = DATA / name
        long = lengthened(short, delimiter, header, counters, folder)
        for path, up in ((short, None), (long, load_recording(short).up)):
            title = f"{path.name}, {len(load_recording(path, up=up)):,} frames"
            yield compared(
                title, path, lambda p=path, d=delimiter, h=header: csv_loop(p, d, h), "2 x", up
            )


def peak_memory(path):
    tracemalloc.start()
    for _ in load_recording(path):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def session(folder):
    minute = sessions.exercising(folder / "minute.mocap", 60)
    hour = sessions.exercising(folder / "hour.mocap", 3600)
    yield "On disk", f"{hour.stat().st_size / 1e6:.0f} MB", "under 300 MB"
    yield "Memory to read a minute", peak_memory(minute), ""
    yield "Memory to read the hour", peak_memory(hour), "the same"


def main() -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        header = ("File", "`load_recording`", "Plain reader", "Speed", "Goal")
        print_table("Loading recordings", header, loading(Path(name)))
        print(
            "\nThe plain reader is the `c3d` library's `read_frames`, or a `csv` loop that calls "
            "`float` on each cell. `load_recording` also drops model points and copies, and finds "
            "the units and up axis. The longer text files repeat the shorter ones' rows, and are "
            "told their axis."
        )
        title = f"A one-hour session, {sessions.RATE} Hz, {sessions.MARKERS} markers"
        print_table(title, ("Measure", "Result", "Goal"), session(Path(name)))
    logging.disable(logging.NOTSET)
