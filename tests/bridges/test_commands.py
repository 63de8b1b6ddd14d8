"""The bridges and simulators as users start them: in processes of their own."""

import csv
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import zmq
from pythonosc.osc_message import OscMessage

from mocap_stream.bridges.target import Target
from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.keys import load_keys, make_keys
from mocap_stream.feed.message import decode
from mocap_stream.feed.sockets import Publisher, subscribe
from mocap_stream.frames import Frame
from mocap_stream.recordings.loading import load_recording
from tests.bridges.rig import (
    SESSIONS,
    UDP,
    Bridge,
    assert_same_points,
    body,
    free_udp_port,
    simulate,
    wait_until,
)

ROOT = Path(__file__).parents[2]
PATIENCE = 120


@pytest.fixture
def start(tmp_path):
    """Starts `python ARGUMENTS`. The process's `said()` is its stderr so far."""

    def started(*arguments):
        log = tmp_path / f"{len(list(tmp_path.glob('*.log')))}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [sys.executable, *map(str, arguments)], cwd=ROOT, stderr=file
            )
        stack.enter_context(process)
        stack.callback(process.kill)
        process.said = log.read_text
        return process

    with ExitStack() as stack:
        yield started


@pytest.fixture
def feed(free_port):
    return f"tcp://127.0.0.1:{free_port()}"


@pytest.fixture(scope="module")
def take(data):
    return data / "rehab/s01/deep_squat.c3d"


@pytest.fixture(scope="module")
def model(take, run, tmp_path_factory):
    path = tmp_path_factory.mktemp("bridges") / "two.model"
    run("train", take, take.with_stem("leg_raise"), "-o", path)
    return path


def bridge_to(name, simulator, feed):
    network = ["--unicast", "--data-port", simulator.data_port] if name in UDP else []
    host = f"127.0.0.1:{simulator.port}"
    return ["-m", "mocap_stream", "bridge", name, host, "--feed", feed, *network]


@contextmanager
def listening(address):
    with zmq.Context() as context, subscribe(context, address) as subscriber:
        yield subscriber


class Osc:
    """Receives what `serve` sends, and notes each cue with the frame that it came after."""

    def __init__(self, receiver):
        self._receiver, self.frame, self.cues = receiver, None, []

    def reaches(self, number, seconds):
        deadline = time.monotonic() + seconds
        with suppress(TimeoutError):
            while self.frame != number:
                self._receiver.settimeout(max(deadline - time.monotonic(), 1e-3))
                message = OscMessage(self._receiver.recv(2**16))
                if message.address == "/mocap/1/frame":
                    self.frame = message.params[0]
                elif message.address in ("/mocap/1/enter", "/mocap/1/exit"):
                    self.cues.append((self.frame, message.address[9:], message.params[0]))
        return self.frame == number


@pytest.mark.parametrize("name", SESSIONS)
def test_the_whole_chain_gives_the_cues_of_classify(name, take, model, run, start, feed, free_port):
    recording = load_recording(take)
    expected = [
        (round(float(row["time"]) * recording.rate), row["event"], row["label"])
        for row in csv.DictReader(run("classify", model, take, "--events").stdout.splitlines())
    ]
    assert len(expected) >= 16

    with (
        socket.socket(type=socket.SOCK_DGRAM) as receiver,
        simulate(name, rate=recording.rate, up="y") as simulator,
    ):
        receiver.bind(("127.0.0.1", 0))
        osc = Osc(receiver)
        addresses = ["--feed", feed, "--osc", f"127.0.0.1:{receiver.getsockname()[1]}"]
        addresses += ["--control", f"127.0.0.1:{free_udp_port()}"]
        serve = start("-m", "mocap_stream", "serve", "--model", model, *addresses)
        bridge = start(*bridge_to(name, simulator, feed))

        def passes(number, markers, seconds):
            simulator.send(Frame(number, number / recording.rate, markers))
            return osc.reaches(number + (name == "vicon"), seconds)

        # An empty stage until every link is up. Then each frame waits for the one before, so that
        # a loaded machine skips none.
        ready = (number for number in range(5 * PATIENCE) if passes(number, [], 0.2))
        first = next(ready, None)
        assert first is not None, serve.said() + bridge.said()
        first += 1
        for frame in recording:
            assert passes(first + frame.number, frame.markers, PATIENCE), bridge.said()
        assert passes(first + len(recording), frame.markers, PATIENCE)

    offset = first + (name == "vicon")
    found = [(number - offset, event, pose) for number, event, pose in osc.cues]
    assert [cue for cue in found if cue[0] < len(recording)] == expected


@pytest.mark.parametrize("name", SESSIONS)
def test_frames_flow_again_after_the_simulator_is_killed(name, take, start, free_port):
    frames = list(load_recording(take))
    target = Target(
        "127.0.0.1", free_udp_port() if name in UDP else free_port(), free_udp_port(), unicast=True
    )
    command = ["-m", "tools.simulators", name, take, "--loop", "--port", target.port]
    command += ["--data-port", target.data_port] if name in UDP else []
    times = []
    with Bridge(name, target) as bridge:
        for floor in (0.0, 5.0):  # which tells the second run's frames from the first's
            simulator = start(*command, "--floor", -floor)
            while (frame := bridge.frames.get(timeout=PATIENCE)).markers[:, 2].max() < floor:
                pass
            simulator.kill()
            simulator.wait()
            original = frames[frame.number - (name == "vicon")]
            assert_same_points(frame.markers - [0, 0, floor], original.markers, 1e-5)
            times.append(frame.time)
    assert times[1] > times[0]


def test_options_reach_an_encrypted_feed_and_ctrl_c_ends_it_quietly(start, feed, tmp_path):
    capture, stage = make_keys(tmp_path / "capture"), make_keys(tmp_path / "stage")
    options = ["--feed-key", capture[1], "--feed-trust", stage[0]]
    options += ["--up", "z", "--units", "cm", "--floor", 1, "--rate", 50]
    with (
        simulate("natnet", up="z") as simulator,
        listening(FeedAddress(feed, load_keys(stage[1], [capture[0]]))) as subscriber,
    ):
        bridge = start(*bridge_to("natnet", simulator, feed), *options)
        wait_until(lambda: simulator.send(body()) or subscriber.poll(0))
        assert_same_points(decode(subscriber.recv(), 0).markers, body().markers / 100 - [0, 0, 1])
        wait_until(lambda: simulator.send(body()) or "frames/s, 11 markers" in bridge.said())
    assert "50 Hz, cm, Z up" in bridge.said()
    if sys.platform != "win32":
        bridge.send_signal(signal.SIGINT)
        assert bridge.wait(PATIENCE) == 0
        assert "Traceback" not in bridge.said()


@pytest.mark.parametrize("command", ["serve", "record"])
def test_a_subscribing_command_explains_a_wrong_key(command, model, start, feed, tmp_path):
    capture, stage, stranger = (make_keys(tmp_path / name) for name in ("a", "b", "c"))
    osc = ["--osc", f"127.0.0.1:{free_udp_port()}", "--control", f"127.0.0.1:{free_udp_port()}"]
    own = {"serve": ["--model", model, *osc], "record": ["-o", tmp_path / "take.mocap"]}[command]
    keys = ["--feed-key", stranger[1], "--feed-trust", capture[0]]
    with Publisher(FeedAddress(feed, load_keys(capture[1], [stage[0]]))):
        process = start("-m", "mocap_stream", command, *own, "--feed", feed, *keys)
        wait_until(lambda: "refuses this end's key" in process.said())


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["vicon", "tcp://127.0.0.1:801"], "is not HOST or HOST:PORT"),
        (["qtm", "127.0.0.1:1", "--rate", "nan"], "frames a second"),
        (["qtm", "127.0.0.1:1", "--floor", "inf"], "in metres"),
        (["cortex", "127.0.0.1:1", "--group", "127.0.0.1"], "from 224.0.0.0"),
        (["natnet", "127.0.0.1:1", "--interface", "eth0"], "IPv4 address of this machine"),
    ],
)
def test_a_mistake_gets_its_remedy(run, feed, arguments, reason):
    assert reason in run("bridge", *arguments, "--feed", feed, fails=True).stderr


def examples(feed):
    page = (ROOT / "docs/own-bridge.md").read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", page.replace("tcp://127.0.0.1:5555", feed), re.DOTALL)


def test_the_ten_line_bridge_of_the_docs(start, feed):
    script = examples(feed)[0]
    assert len(script.splitlines()) <= 10
    start("-c", script)
    with listening(FeedAddress(feed)) as subscriber:
        assert subscriber.poll(1000 * PATIENCE)
        frame = decode(subscriber.recv(), 0)
    assert frame.time == frame.number / 120
    assert_same_points(frame.markers[:2], [[0, 0, 1.7], [0.2, 0, 0.9]])


def test_the_encrypted_bridge_of_the_docs(start, feed, tmp_path):
    capture, stage = make_keys(tmp_path / "capture"), make_keys(tmp_path / "stage")
    with listening(FeedAddress(feed, load_keys(stage[1], [capture[0]]))) as subscriber:
        start("-c", f"import os; os.chdir({str(tmp_path)!r})\n{examples(feed)[1]}")
        assert subscriber.poll(1000 * PATIENCE)
        assert decode(subscriber.recv(), 0).source == "mine"
