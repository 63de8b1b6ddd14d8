"""`python -m tools.soak [--hours 8]`: a long show and every fault, against the real `serve`.

It talks only to loopback, sends a bounded number of messages, and stops by itself.
"""

import gc
import math
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import click
import msgpack
import numpy as np
import psutil
import zmq

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.feed.message import MAX_MESSAGE_BYTES, encode
from mocap_stream.feed.replay import paced
from mocap_stream.osc.message import encode as encode_osc
from tools.benchmarks.harness import figure
from tools.rig import Ear, Served, until

POSES = 4
REPETITION = 2 * figure.RATE
MID_HOLD = figure.RATE + 10
MOST_GROWTH = 10 * 2**20
_STREAMS = (b"/mocap/1/match", b"/mocap/1/body")


class Dancer:
    """Repeats the taught poses on the feed, with markers hidden and ghosts about."""

    def __init__(self, endpoint: str, dance: list[np.ndarray]) -> None:
        self.sent = 0
        self._endpoint, self._frames = endpoint, ms.frames_from(cycle(dance), figure.RATE)

    def start(self) -> None:
        self._context = zmq.Context()
        self.socket = self._context.socket(zmq.XPUB)
        self.socket.bind(self._endpoint)
        self.wait_for_subscriber()

    def wait_for_subscriber(self) -> None:
        until(lambda: self.socket.poll(100) and self.socket.recv() == b"\x01")

    def stop(self) -> None:
        self._context.destroy(linger=1000)

    def play(self, count: int, speed: float = 2, change: Callable | None = None) -> None:
        for frame in paced(islice(self._frames, count), speed):
            if change:
                change(frame)
            self.socket.send(encode(frame))
            self.sent += 1


@dataclass
class Show:
    served: Served
    ear: Ear
    dancer: Dancer

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(self.served.process.pid)

    def enters(self) -> int:
        return len(self.ear.all_of("/mocap/1/enter"))

    def reasons(self) -> list[str]:
        return [reason for _, reason, *_ in self.ear.all_of("/mocap/1/exit")]

    def status(self) -> list:
        """Alive, frames a second and frames skipped, just now."""
        with Ear() as asker:
            control = ("127.0.0.1", self.served.control_port)

            def ask() -> list:
                asker.socket.sendto(encode_osc("/mocap/ping"), control)
                return asker.heard

            return until(ask)[0][1]

    def expect_cues_as_usual(self) -> None:
        self.dancer.play(-self.dancer.sent % REPETITION + REPETITION // 8)
        before = self.enters()
        self.dancer.play(2 * REPETITION, speed=1)
        until(lambda: self.enters() >= before + 2, 10)
        assert self.enters() == before + 2


@contextmanager
def show(*options: object, ignoring: tuple[bytes, ...] = _STREAMS) -> Iterator[Show]:
    """Whatever happens in the block, the service must stop cleanly with no cue left open."""
    random = np.random.default_rng(0)
    poses = figure.random_poses(POSES, random)
    examples = [figure.demonstration(f"pose {n}", pose, random) for n, pose in enumerate(poses)]
    frames = (frame.markers for pose in poses for frame in figure.repetition(pose, random))
    staged = restage(ms.frames_from(frames, figure.RATE), hide=3, ghosts=2)
    with ExitStack() as stack:
        model = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "soak.model"
        ms.save_model(ms.teach(ms.Model(), examples), model)
        ear = stack.enter_context(Ear(ignoring=ignoring))
        served = stack.enter_context(Served("--model", model, "--osc", ear.address, *options))
        dancer = Dancer(served.feed, [frame.markers for frame in staged])
        dancer.start()
        stack.callback(dancer.stop)
        gc.freeze()  # a full collection would stall the dancer, who then sends a burst
        stack.callback(gc.unfreeze)
        running = Show(served, ear, dancer)
        yield running
        served.process.terminate()
        assert served.process.wait(30) == 0, served.log
        until(lambda: len(running.reasons()) == running.enters(), 10)
    cues = [(name, a[0]) for name, a in ear.heard if name in ("/mocap/1/enter", "/mocap/1/exit")]
    assert cues[1::2] == [("/mocap/1/exit", slug) for _, slug in cues[::2]]


def long_show(hours: float, speed: float = 50) -> str:
    repetitions = round(hours * 1800)
    with show(ignoring=(*_STREAMS, b"/mocap/1/frame")) as running:
        running.dancer.play(repetitions // 10 * REPETITION, speed)
        early = running.process.memory_info().rss
        running.dancer.play((repetitions - repetitions // 10) * REPETITION, speed)
        late, skipped = running.process.memory_info().rss, running.status()[2]
        assert late - early < MOST_GROWTH
        assert running.enters() == repetitions or (skipped and running.enters() < repetitions)
    return (
        f"{running.dancer.sent:,} frames at {speed:g} times real time, {skipped:,} skipped; "
        f"{running.enters():,} of {repetitions:,} cues, each with its exit; "
        f"memory {early / 1e6:.0f} MB after a tenth and {late / 1e6:.0f} MB at the end"
    )


def publisher_restart() -> str:
    with show() as running:
        running.dancer.play(MID_HOLD, speed=1)
        running.dancer.stop()
        assert until(running.reasons) == ["lost"]
        until(lambda: "No frames arrive" in running.served.log)
        running.dancer.start()
        running.expect_cues_as_usual()
    return "the held pose exits as lost, and cues resume"


def freeze(seconds: int = 5) -> str:
    with show() as running:
        running.dancer.play(REPETITION, speed=1)
        until(running.reasons)
        running.process.suspend()
        running.dancer.play(seconds * figure.RATE, speed=1)
        frozen_until, heard = running.dancer.sent, len(running.ear.heard)
        running.process.resume()
        running.dancer.play(figure.RATE // 4, speed=1)

        def since(address: str) -> list:
            return [
                arguments[0] for name, arguments in running.ear.heard[heard:] if name == address
            ]

        until(lambda: running.dancer.sent - 1 in since("/mocap/1/frame"))
        stale = [number for number in since("/mocap/1/frame") if number < frozen_until - 12]
        assert len(stale) <= 1, stale  # it may have been frozen with one frame in hand
        assert len(since("/mocap/1/enter")) <= 1
        skipped = running.status()[2]
        assert skipped > 0.9 * seconds * figure.RATE
        running.expect_cues_as_usual()
    return f"{skipped} frames skipped and {len(stale)} stale ones answered after {seconds} s"


def wild_clocks() -> str:
    def wild(frame: ms.Frame) -> None:
        frame.number = (frame.number * 2**27, -frame.number, 2**64 - 1, 0)[frame.number // 30 % 4]
        frame.time += (0, -1e9, 1e300, -1e300, 5, -1e-3)[int(frame.time * 7) % 6]

    def backwards(frame: ms.Frame) -> None:
        frame.time = -frame.time

    with show() as running:
        running.dancer.play(2 * REPETITION, change=wild)
        running.dancer.play(REPETITION, change=backwards)
        running.expect_cues_as_usual()
    return "cues resume after frame numbers and times that jump, wrap and run backwards"


def garbage(count: int = 20_000) -> str:
    random = np.random.default_rng(0)
    junk = [random.bytes(size) for size in random.integers(0, 2000, 200)]
    bad_frames = [
        *junk,
        b"\x91" * 100_000,
        b"\xdd\xff\xff\xff\xff",
        msgpack.packb({"frame": 1, "markers": b"12345"}),
        msgpack.packb({"frame": 1, "markers": [["a", None, {}]]}),
        msgpack.packb({"frame": 1, "markers": bytes(12 * 10_001)}),
        msgpack.packb({"frame": 1, "markers": [], "time": math.nan}),
    ]
    bad_controls = [*junk, encode_osc("/mocap/mute", "x"), encode_osc("/no/such"), b"#bundle\0" * 9]
    with show() as running, socket.socket(type=socket.SOCK_DGRAM) as control:
        before = running.process.memory_info().rss
        for bad_frame, bad_control in islice(zip(cycle(bad_frames), cycle(bad_controls)), count):
            running.dancer.socket.send(bad_frame)
            control.sendto(bad_control, ("127.0.0.1", running.served.control_port))
        running.status()
        time.sleep(0.5)
        running.dancer.socket.send(bytes(MAX_MESSAGE_BYTES + 1))
        running.dancer.wait_for_subscriber()
        running.expect_cues_as_usual()
        growth, lines = running.process.memory_info().rss - before, running.served.log.count("\n")
        assert growth < 5 * MOST_GROWTH
        assert lines < 40, running.served.log
    return f"{count:,} bad messages on each port: {lines} log lines, {growth / 1e6:.0f} MB more"


def vanished_receiver() -> str:
    with Ear() as other:
        pass
    with show("--osc", other.address) as running:
        running.expect_cues_as_usual()
        assert other.address in running.served.log
        with Ear(other.port) as back:
            running.dancer.play(2 * REPETITION)
            until(lambda: len(back.all_of("/mocap/1/enter")) == 2, 10)
    return "the others get every cue, and it gets the next one after it is back"


FAULTS = (publisher_restart, freeze, wild_clocks, garbage, vanished_receiver)


@click.command()
@click.option("--hours", type=click.FloatRange(0.01, 24), default=8.0, show_default=True)
def main(hours: float) -> None:
    """Play a long show at speed, then try each fault."""
    for fault in FAULTS:
        click.echo(f"{fault.__name__}: {fault()}")
    click.echo(f"long_show: {long_show(hours)}")


if __name__ == "__main__":
    main()
