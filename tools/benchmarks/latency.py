"""From a frame sent to its label received, at 120 Hz on loopback, with default outputs on."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import zmq

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.feed.message import encode
from mocap_stream.feed.replay import paced
from tools.benchmarks.harness import print_table
from tools.benchmarks.harness.pages import open_page, stalled_page
from tools.benchmarks.harness.rehab import people, takes, taught_examples
from tools.rig import Served

RATE = 120
ROUNDS, TURN, WARM_UP = 12, 132, 12
"""The sides take turns of so many frames, of which the first few are not counted."""


class Side:
    """A feed to one service, and the socket on which it answers."""

    def __init__(self, stack: ExitStack) -> None:
        self._feed = stack.enter_context(zmq.Context.instance().socket(zmq.XPUB))
        self._feed.linger = 0
        self.feed = f"tcp://127.0.0.1:{self._feed.bind_to_random_port('tcp://127.0.0.1')}"
        self._ear = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self._ear.bind(("127.0.0.1", 0))
        self.port = self._ear.getsockname()[1]
        self.seconds: list[float] = []

    def wait_until_joined(self) -> None:
        assert self._feed.poll(60_000)

    def take_turn(self, frames: list[ms.Frame]) -> None:
        for number, frame in enumerate(paced(frames)):
            message = encode(frame)
            self._ear.setblocking(False)
            with suppress(BlockingIOError):
                while True:
                    self._ear.recv(4096)
            self._ear.settimeout(5)
            sent = time.perf_counter()
            self._feed.send(message)
            while not self._ear.recv(4096).startswith(b"/mocap/1/frame"):
                pass
            if number >= WARM_UP:
                self.seconds.append(time.perf_counter() - sent)


def reference(stack: ExitStack, kind: str, model: Path) -> Side:
    side = Side(stack)
    module = "tools.benchmarks.harness.references"
    command = [sys.executable, "-m", module, kind, side.feed, str(side.port), str(model)]
    stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
    return side


def ours(stack: ExitStack, model: Path, page=None) -> Side:
    side, options = Side(stack), ["--studio"] if page else []
    served = Served("--model", model, "--osc", side.port, *options, feed=side.feed)
    stack.enter_context(served)
    if page:
        stack.enter_context(page(re.search(r"Studio: (\S+)", served.log)[1]))
    return side


def rows(sides: dict[str, Side], markers: list[np.ndarray]) -> list[list[str]]:
    frames = ms.frames_from(cycle(markers), RATE)
    for side in sides.values():
        side.wait_until_joined()
    for _ in range(ROUNDS):
        turn = list(islice(frames, TURN))
        for side in sides.values():
            side.take_turn(turn)
    taken = {name: 1000 * np.percentile(side.seconds, [50, 99]) for name, side in sides.items()}
    floor, plain = taken["floor"][0], taken["plain"][0]
    return [
        [
            name,
            f"{median:.3f} ms",
            f"{p99:.2f} ms",
            f"{median / floor:.2f}",
            f"{(median - floor) / (plain - floor):.2f}",
        ]
        for name, (median, p99) in taken.items()
    ]


def main() -> None:
    person = people()[0]
    played = (take.tested().frames[:200] for take in takes(person).values())
    markers = [frame.markers for frames in played for frame in restage(frames, hide=4, ghosts=2)]
    header = ["Service", "Median", "p99", "Times the floor", "Share of what plain adds"]
    goal = ["Goal for `serve`", "", "under plain's", "at most 1.5", "at most 0.5"]
    with tempfile.TemporaryDirectory() as folder:
        paper, robust = Path(folder, "paper.model"), Path(folder, "robust.model")
        for path in (paper, robust):
            ms.save_model(ms.teach(ms.Model(path.stem), taught_examples(person)), path)
        for title, services in {
            "Latency": {"`serve`, `paper`": (paper,), "`serve`, `robust`": (robust,)},
            "Latency beside a stalled studio page": {"`serve --studio`": (robust, stalled_page)},
            "Latency beside Chromium showing the studio": {"`serve --studio`": (robust, open_page)},
        }.items():
            with ExitStack() as stack:
                sides = {kind: reference(stack, kind, paper) for kind in ("floor", "plain")}
                sides |= {name: ours(stack, *options) for name, options in services.items()}
                print_table(title, header, [*rows(sides, markers), goal])
