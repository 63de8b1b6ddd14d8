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
from tools.benchmarks.harness import print_table
from tools.benchmarks.harness.filming import filmed
from tools.benchmarks.harness.rehab import Take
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
    random = np.random.default_rng(0)
    people = [
        [
            Take(
                list(filmed(path, _VIEW + random.uniform(-5, 5), random)),
                read_labels(labels_path(path)),
            )
            for path in sorted((DATA / "rehab" / person).glob("*.c3d"))
        ]
        for person in _PEOPLE
    ]
    three, one = (_cue_figures(people, repetitions) for repetitions in (3, 1))
    print_table(
        "Silhouettes: poses taught and cued from masks",
        ["Measure", "Taught on three repetitions", "Taught on one"],
        [[measure, three[measure], one[measure]] for measure in three],
    )
    print(
        f"\nTen UI-PRMD exercises by {len(_PEOPLE)} people, taught on their first repetitions and "
        "tested on the last five. The movement is real, but the masks are rendered: ragged, at "
        f"25 Hz, {-_VIEW} degrees from the front. A real camera's masks are worse."
    )


def _cue_figures(people: list[list[Take]], repetitions: int) -> dict[str, object]:
    tally, delays = Counter(), []
    for takes in people:
        model = teach(Model(), [e for take in takes for e in take.taught(repetitions).examples()])
        for take in map(Take.tested, takes):
            holds = take.holds
            tally["holds"] += len(holds)
            for frame, (result,), events in Pipeline(model).run(take.frames):
                for span in take.spans:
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

    return {
        "Hold frames right": right(False),
        "`none` frames right": right(True),
        f"Missed cues in {tally['holds']} holds": tally["holds"] - len(delays),
        "False cues": tally["false"],
        "Cue's delay after the hold's start, median": f"{np.median(delays):.2f} s",
    }


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
