"""Long `.mocap` sessions to time things on."""

from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from mocap_stream.frames import Frame
from mocap_stream.recordings.loading import load_recording
from mocap_stream.recordings.session import Recorder
from tools.benchmarks.harness import rehab

RATE, MARKERS = 120, 50


def record(path: Path, bodies: Iterable[np.ndarray], rate: float) -> Path:
    with Recorder(path) as recorder:
        for number, markers in enumerate(bodies):
            recorder.add(Frame(number, 1.8e9 + number / rate, markers))
    assert recorder.failure is None
    return path


def exercises() -> list[Path]:
    """One person's ten takes."""
    return sorted(rehab.people()[0].glob("*.c3d"))


def exercising(path: Path, seconds: int) -> Path:
    """The exercises in turn, with markers added beside the body's own to make up the number."""
    bodies = np.concatenate([load_recording(take).dense() for take in exercises()])
    bodies = np.concatenate([bodies, bodies[:, : MARKERS - bodies.shape[1]] + 0.02], axis=1)
    return record(path, islice(cycle(bodies), seconds * RATE), RATE)
