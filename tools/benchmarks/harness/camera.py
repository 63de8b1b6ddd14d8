"""The live half of the silhouette benchmark: a video to OSC, and cues from masks."""

import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from mocap_stream.frames import NO_MARKERS, Clip, Frame
from mocap_stream.models.file import save_model
from mocap_stream.models.model import Example, Model
from mocap_stream.pipeline import Pipeline
from mocap_stream.recordings.labels import labels_path, read_labels
from mocap_stream.silhouettes.masks import encode
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import labelled_examples
from tools.benchmarks.harness import print_table
from tools.benchmarks.harness.filming import filmed
from tools.data import DATA
from tools.simulators.camera import film, photographed

_VIEW = -40
_PEOPLE = ("s07", "s08")


def video_to_osc(library: Path, poses: np.ndarray) -> list[list[str]]:
    """`bridge camera` into `serve`, with the library and a model of ten poses."""
    video, model = library.with_suffix(".mp4"), library.with_suffix(".model")
    film(video, map(photographed, poses))
    masks = [encode(photographed(pose)) for pose in poses[:: len(poses) // 10]]
    clips = (Clip.from_frames([Frame(0, 0.0, NO_MARKERS, mask)]) for mask in masks)
    save_model(teach(Model(), (Example(f"p{i}", c, 0, 1) for i, c in enumerate(clips))), model)
    with socket.socket(type=socket.SOCK_DGRAM) as osc:
        osc.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**21)
        osc.bind(("127.0.0.1", 0))
        feed = ["--feed", f"tcp://127.0.0.1:{_free_port()}"]
        serve = ["serve", "--library", library, "--model", model]
        serve += ["--osc", f"127.0.0.1:{osc.getsockname()[1]}"]
        with _started(*serve, "--control", "off", *feed):
            osc.settimeout(120)
            osc.recv(4096)
            rows = []
            for pace, speed in (("played at 150 frames/s", "5"), ("flat out", "inf")):
                start, times = time.perf_counter(), []
                with _started("bridge", "camera", video, "--speed", speed, *feed) as bridge:
                    while True:
                        message = osc.recv(4096)
                        if message.startswith(b"/mocap/1/frame"):
                            times.append(time.perf_counter())
                        elif message.startswith(b"/mocap/status") and bridge.poll() is not None:
                            break
                seen = (
                    f"{len(times) / (times[-1] - times[0]):.0f} frames/s; {len(times)} of "
                    f"{len(poses)} answered, the first after {times[0] - start:.1f} s"
                )
                rows.append([f"640 x 480 video to cues and joints, {pace}", seen, "120 frames/s"])
    return rows


@contextmanager
def _started(*arguments):
    command = [sys.executable, "-m", "mocap_stream", *arguments]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def print_cues() -> None:
    random, tally, delays = np.random.default_rng(0), Counter(), []
    for person in _PEOPLE:
        takes, examples = [], []
        for path in sorted((DATA / "rehab" / person).glob("*.c3d")):
            frames = list(filmed(path, _VIEW + random.uniform(-5, 5), random))
            spans = read_labels(labels_path(path))
            holds = [span for span in spans if span.label != "none"]
            taught, tested = ((holds[n - 1].end + holds[n].start) / 2 for n in (3, 5))
            examples += labelled_examples(frames, [span for span in spans if span.end <= taught])
            takes.append(([frame for frame in frames if frame.time >= tested], spans, holds[5:]))
        model = teach(Model(), examples)
        for frames, spans, holds in takes:
            tally["holds"] += len(holds)
            for frame, (result,), events in Pipeline(model).run(frames):
                for span in spans:
                    if span.start <= frame.time < span.end:
                        tally[span.label == "none", result.pose.label == span.label] += 1
                for cue in (event for event in events if event.kind == "enter"):
                    due = (h for h in holds if h.start - 0.75 <= cue.time <= h.end)
                    if hold := next((h for h in due if h.label == cue.pose.label), None):
                        holds.remove(hold)
                        delays.append(cue.time - hold.start)
                    else:
                        tally["false"] += 1

    def right(is_none: bool) -> str:
        return f"{tally[is_none, True] / (tally[is_none, True] + tally[is_none, False]):.1%}"

    rows = [
        ["Hold frames right", right(False)],
        ["`none` frames right", right(True)],
        [f"Missed cues in {tally['holds']} holds", tally["holds"] - len(delays)],
        ["False cues", tally["false"]],
        ["Cue's delay after the hold's start, median", f"{np.median(delays):.2f} s"],
    ]
    print_table("Silhouettes: poses taught and cued from masks", ["Measure", "Seen"], rows)
    print(
        f"\nTen UI-PRMD exercises by {len(_PEOPLE)} people, taught on three repetitions and tested "
        f"on five. The movement is real, but the masks are rendered: ragged, at 25 Hz, {-_VIEW} "
        "degrees from the front. A real camera's masks are worse."
    )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
