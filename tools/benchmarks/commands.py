"""Every command and API call that works on files, on small and large inputs."""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import mocap_stream as ms
from mocap_stream.recordings.labels import labels_path, write_labels
from tools.benchmarks.harness import figure, print_table, sessions
from tools.data import DATA

SAMPLES = (
    "formats/c3d/vicon_nexus.c3d",
    "formats/trc/opensim_subject01_walk1.trc",
    "formats/vicon_csv/nexus_trajectories.csv",
    "formats/motive_csv/v1.23_unlabeled.csv",
    "formats/qualisys_tsv/Measurement1.tsv",
    "bvh/49_21.bvh",
)
SECONDS = 60


class Case(NamedTuple):
    poses: int
    markers: int
    rate: int

    def __str__(self) -> str:
        return f"{self.poses:,} poses, {self.markers} markers, {self.rate:,} Hz"


CASES = (Case(10, 10, 120), Case(10, 100, 1000), Case(1000, 35, 120))


class Shell:
    """Runs Python as after an ordinary install, with its bytecode already compiled."""

    def __init__(self, folder: Path) -> None:
        self._environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def python(self, *arguments: object) -> float:
        program = [sys.executable, *map(str, arguments)]
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        return timed(partial(subprocess.run, program, env=self._environment, check=True, **quiet))

    def command(self, *arguments: object) -> float:
        return self.python("-m", "mocap_stream", *arguments)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def performance(path: Path, case: Case, poses: np.ndarray, seed: int) -> Path:
    """A repetition of each of these poses in turn, with its label file."""
    random = np.random.default_rng(seed)
    bodies = (
        frame.markers
        for pose in poses
        for frame in figure.repetition(pose, random, rate=case.rate, markers=case.markers)
    )
    spans = [
        ms.Span(2 * turn + 0.75, 2 * turn + 1.25, f"pose {turn % case.poses}")
        for turn in range(len(poses))
    ]
    write_labels(labels_path(path), spans)
    return sessions.record(path, bodies, case.rate)


def case_times(shell: Shell, folder: Path, case: Case) -> dict[str, float]:
    poses = figure.random_poses(case.poses, np.random.default_rng(case))
    turns = np.arange(max(case.poses, SECONDS // 2)) % case.poses
    lesson = performance(folder / "lesson.mocap", case, poses[turns], seed=1)
    show = performance(folder / "show.mocap", case, poses[turns[: SECONDS // 2]], seed=2)
    file = folder / "show.model"
    commands = {
        "train": ("train", lesson, "-o", file),
        "classify": ("classify", file, show),
        "evaluate": ("evaluate", file, show),
        "report": ("report", file, show, "-o", folder / "show.html"),
        "convert to C3D": ("convert", show, folder / "show.c3d"),
        "convert to TRC": ("convert", show, folder / "show.trc"),
        "convert C3D to .mocap": ("convert", folder / "show.c3d", folder / "back.mocap"),
    }
    seconds = {name: shell.command(*arguments) for name, arguments in commands.items()}
    model, recording = ms.load_model(file), ms.load_recording(show)
    ms.Pipeline(model)  # loads the kernels
    calls = {
        "ms.load_model": lambda: ms.load_model(file),
        "ms.save_model": lambda: ms.save_model(model, file),
        "ms.load_recording, C3D": lambda: ms.load_recording(folder / "show.c3d"),
        "ms.load_recording, TRC": lambda: ms.load_recording(folder / "show.trc"),
        "ms.Pipeline": lambda: ms.Pipeline(model),
        "ms.classify": lambda: ms.classify(model, recording),
        "ms.teach, one more hold": lambda: ms.teach(model, model.examples[:1]),
        "ms.forget": lambda: ms.forget(model, "pose 0"),
    }
    return seconds | {name: timed(call) for name, call in calls.items()}


def quick_rows(shell: Shell, files: dict[str, Path]) -> Iterator[list[str]]:
    def fastest(run: Callable[..., float], *arguments: object) -> float:
        return min(run(*arguments) for _ in range(3))

    python = fastest(shell.python, "-c", "pass")
    commands = {"`--help`": ("--help",)}
    commands |= {f"`info`, {name}": ("info", path) for name, path in files.items()}
    for name, arguments in commands.items():
        yield [name, f"{fastest(shell.command, *arguments) - python:.2f} s", "under 0.3 s"]


def main() -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shell, ten, hour = Shell(folder), folder / "ten.model", folder / "hour.mocap"
        takes = sessions.exercises()
        shell.command("train", takes[0], "-o", ten)  # whatever needs compiling is compiled here
        shell.command("report", ten, takes[0], "-o", folder / "first.html")

        columns = {}
        for case in CASES:
            (folder / str(case)).mkdir()
            columns[case] = case_times(shell, folder / str(case), case)
        rows = [
            [f"`{work}`", *(f"{column[work] * 1000:,.0f} ms" for column in columns.values())]
            for work in columns[CASES[0]]
        ]
        print_table("A minute's recording", ["Work", *CASES], rows)
        print(
            "\nA generated figure that takes a pose every 2 s. `train` learns three holds of each "
            "of ten poses, or one of each of 1,000 (33 minutes). Commands include Python's start."
        )

        sessions.exercising(hour, 3600)
        training = shell.command("train", *takes, "-o", ten, "--force")
        speed = 3600 / shell.command("classify", ten, hour)
        rows = [
            ["`train`, ten C3D takes of ten holds each", f"{training:.1f} s", ""],
            ["`classify`, an hour at 120 Hz, 50 markers", f"{speed:.0f} x real time", "100 x"],
        ]
        print_table("Real movement", ["Command", "Result", "Goal"], rows)

        files = {Path(sample).name: DATA / sample for sample in SAMPLES}
        files |= {"the hour's .mocap": hour, "ten poses": ten}
        files["1,000 poses"] = folder / str(CASES[-1]) / "show.model"
        header = ["Command", "Beyond Python's start", "Goal"]
        print_table("Answering at once", header, quick_rows(shell, files))
    logging.disable(logging.NOTSET)
