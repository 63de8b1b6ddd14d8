"""What `serve` and `replay` cost over a show: start-up, flat out, idle, and drift."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
import zmq

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.feed.message import decode
from mocap_stream.recordings.session import Recorder
from tools.benchmarks.harness import figure, print_table
from tools.rig import COMMAND, Ear, Served, free_feed, until

SPEED, SECONDS = 50, 15
IDLE_SECONDS = 10
DRIFT_SECONDS = float(os.environ.get("DRIFT_SECONDS", 30))


def cpu_share(process: psutil.Process, seconds: float) -> float:
    process.cpu_percent()
    time.sleep(seconds)
    return process.cpu_percent()


def serve_row(model: Path, take: Path) -> list[str]:
    with Ear(ignoring=(b"/mocap/1/",)) as ear:
        options = "--model", model, "--osc", ear.address
        with Served(*options):  # compiles, if this is the first run
            pass
        start = time.perf_counter()
        with Served(*options) as served:
            ready, process = time.perf_counter() - start, psutil.Process(served.process.pid)
            idle = cpu_share(process, IDLE_SECONDS)
            replay = [*COMMAND, "replay", "--feed", served.feed]
            with subprocess.Popen([*replay, take, "--end", "7"], stderr=subprocess.DEVNULL):
                until(lambda: "Frames are arriving" in served.log)
                live = cpu_share(process, 5)
            laps = round(SPEED * SECONDS / ms.load_recording(take).duration)
            flat_out = [*replay, *[take] * laps, "--speed", str(SPEED)]
            subprocess.run(flat_out, stderr=subprocess.DEVNULL, check=True)
            rate = statistics.median(rate for _, rate, _ in ear.all_of("/mocap/status")[-10:])
            memory = process.memory_info().rss / 1e6
            served.process.terminate()
            ending = until(lambda: re.search(r"(\d+) frames: (\d+) skipped", served.log))
    skipped = f"{int(ending[2]):,} of {int(ending[1]) + int(ending[2]):,}"
    cpu = f"{idle:.1f}%", f"{live:.0f}%"
    return [f"{ready:.1f} s", *cpu, f"{rate:,.0f}", skipped, f"{memory:.0f} MB"]


def lateness(take: Path) -> Iterator[float]:
    """Each replayed frame's arrival, less its own time."""
    feed = free_feed()
    command = [*COMMAND, "replay", take, "--loop", "--feed", feed]
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.subscribe(b"")
        socket.connect(feed)
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as replay:
            for _ in range(round(DRIFT_SECONDS * figure.RATE)):
                message = socket.recv()
                yield time.perf_counter() - decode(message, 0).time
            replay.terminate()


def main() -> None:
    random = np.random.default_rng(0)
    poses = figure.random_poses(1000, random)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        take, model = Path(folder, "dance.mocap"), Path(folder, "dance.model")
        dance = (frame.markers for pose in poses[:10] for frame in figure.repetition(pose, random))
        with Recorder(take) as recorder:
            for frame in restage(ms.frames_from(dance, figure.RATE), hide=4, ghosts=2):
                recorder.add(frame)
        for count in (10, 1000):
            examples = (
                figure.demonstration(f"pose {number}", pose, random)
                for number, pose in enumerate(poses[:count])
                for _ in range(3)
            )
            ms.save_model(ms.teach(ms.Model(), examples), model)
            rows.append([f"{count:,}", *serve_row(model, take)])
        late = 1000 * np.array(list(lateness(take)))
    header = ["Poses", "Ready in", "Idle", "At 120 Hz", "Frames a second", "Skipped", "Memory"]
    goals = ["Goal", "2 s", "under 1%", "", "6,000", "0", "under 250 MB"]
    print_table("The service", header, [*rows, goals])
    drift = np.median(late[-figure.RATE :]) - np.median(late[: figure.RATE])
    jitter = np.percentile(late, 99) - np.median(late)
    row = [f"{DRIFT_SECONDS:g} s", f"{drift:+.2f} ms", f"{jitter:.2f} ms", "under 8.3 ms in 600 s"]
    print_table("Replay", ["Played for", "Drift", "p99 after the median", "Goal for drift"], [row])
