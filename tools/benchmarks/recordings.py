"""Loading each format beside a plain reader, and the size, memory and speed of a long session."""

import csv
import logging
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from itertools import cycle, islice
from pathlib import Path

import c3d
import numpy as np

from mocap_stream.frames import Frame
from mocap_stream.recordings.loading import load_recording
from mocap_stream.recordings.session import Recorder
from tools.benchmarks.harness import print_table, side_by_side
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
RATE, MARKERS = 120, 50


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


def compared(name, path, plain, goal):
    seconds = side_by_side({"ours": lambda: load_recording(path), "plain": plain}, rounds=5)
    milliseconds = (f"{seconds[side] * 1000:.1f} ms" for side in ("ours", "plain"))
    return name, *milliseconds, f"{seconds['plain'] / seconds['ours']:.1f} x", goal


def loading(folder):
    for name in C3D_FILES:
        path = DATA / name
        yield compared(path.name, path, lambda path=path: bare_c3d(path), "0.83 x")
    for name, (delimiter, header, counters) in TEXT_FILES.items():
        short = DATA / name
        long = lengthened(short, delimiter, header, counters, folder)
        for path in (short, long):
            title = f"{path.name}, {len(load_recording(path)):,} frames"
            yield compared(
                title, path, lambda p=path, d=delimiter, h=header: csv_loop(p, d, h), "2 x"
            )


def record_session(path, takes, seconds):
    """The takes in turn, with markers added beside the body's own to make up the number."""
    bodies = np.concatenate([load_recording(take).dense() for take in takes])
    bodies = np.concatenate([bodies, bodies[:, : MARKERS - bodies.shape[1]] + 0.02], axis=1)
    with Recorder(path) as recorder:
        for number, markers in enumerate(islice(cycle(bodies), seconds * RATE)):
            recorder.add(Frame(number, 1.8e9 + number / RATE, markers))
    assert recorder.failure is None
    return path


def peak_memory(path):
    tracemalloc.start()
    for _ in load_recording(path):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def command(*arguments):
    start = time.perf_counter()
    program = [sys.executable, "-m", "mocap_stream", *map(str, arguments)]
    subprocess.run(program, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def session(folder):
    takes, model = sorted((DATA / "rehab" / "s01").glob("*.c3d")), folder / "ten.model"
    minute = record_session(folder / "minute.mocap", takes, 60)
    hour = record_session(folder / "hour.mocap", takes, 3600)
    command("train", *takes, "-o", model)
    command("classify", model, minute)  # compiles the kernels, if this is their first use
    yield "On disk", f"{hour.stat().st_size / 1e6:.0f} MB", "under 300 MB"
    yield "Memory to read a minute", peak_memory(minute), ""
    yield "Memory to read the hour", peak_memory(hour), "the same"
    yield "`info`", f"{command('info', hour):.2f} s", ""
    speed = 3600 / command("classify", model, hour)
    yield "`classify`, ten poses, with start-up", f"{speed:.0f} x real time", "100 x"


def main() -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        header = ("File", "`load_recording`", "Plain reader", "Speed", "Goal")
        print_table("Loading recordings", header, loading(Path(name)))
        print(
            "\nThe plain reader is the `c3d` library's `read_frames`, or a `csv` loop that calls "
            "`float` on each cell. `load_recording` also drops model points and copies, and finds "
            "the units and up axis. The longer text files repeat the shorter ones' rows."
        )
        title = f"A one-hour session, {RATE} Hz, {MARKERS} markers"
        print_table(title, ("Measure", "Result", "Goal"), session(Path(name)))
    logging.disable(logging.NOTSET)
