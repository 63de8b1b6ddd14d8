"""The real `serve` command with its studio, a dancer on its feed, and an ear on its OSC."""

import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.sockets import Publisher
from mocap_stream.frames import Frame
from mocap_stream.osc.message import decode, encode
from tests.teaching.live.bodies import RATE, REST, SHAPES

COMMAND = [sys.executable, "-m", "mocap_stream"]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


class Show:
    def __init__(self, folder, free_port):
        self.folder, self.model, self.log = folder, folder / "show.model", folder / "serve.log"
        self.feed = f"tcp://127.0.0.1:{free_port()}"
        self.heard = []
        self._control, self._studio = free_port(socket.SOCK_DGRAM), free_port()

    @contextmanager
    def serving(self, *options):
        with ExitStack() as stack:
            self._ear = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            self._ear.bind(("127.0.0.1", 0))
            self._ear.settimeout(0.05)
            stack.enter_context(repeating(self._listen))
            arguments = [
                *("serve", "--model", self.model, "--feed", self.feed),
                *("--osc", f"127.0.0.1:{self._ear.getsockname()[1]}"),
                *("--control", f"127.0.0.1:{self._control}"),
                *("--studio-address", f"127.0.0.1:{self._studio}", "--studio-folder", self.folder),
            ]
            log = stack.enter_context(self.log.open("wb"))
            self.process = stack.enter_context(
                subprocess.Popen([*COMMAND, *map(str, [*arguments, *options])], stderr=log)
            )
            stack.callback(self.process.terminate)
            until(lambda: "Ready" in self._logged() or self.process.poll() is not None)
            assert self.process.poll() is None, self._logged()
            self.url = re.search(r"Studio: (\S+)", self._logged())[1]
            yield self
        assert "Traceback" not in self._logged(), self._logged()

    @contextmanager
    def dancing(self, places=(0,)):
        with Publisher(FeedAddress(self.feed)) as publisher:
            dancers = Dancers(publisher, places)
            with repeating(dancers.step):
                yield dancers

    def all_of(self, address):
        return [arguments for heard, arguments in list(self.heard) if heard == address]

    def control(self, address, *arguments):
        """Sends a command over OSC, and returns why it was refused, or None."""
        since = len(self.heard)
        self._ear.sendto(encode(address, *arguments), ("127.0.0.1", self._control))
        replies = ("/mocap/ack", "/mocap/error")
        (reply,) = until(
            lambda: [a for name, a in self.heard[since:] if name in replies and a[0] == address]
        )
        return reply[1] if reply[1:] else None

    def _listen(self):
        with suppress(TimeoutError):
            self.heard += decode(self._ear.recv(65536))

    def _logged(self):
        return self.log.read_text(errors="replace")


class Dancers:
    """They stand at their places along x, and move to the shapes that they are given."""

    def __init__(self, publisher, places):
        self._publisher, self._number = publisher, 0
        self._places = np.array([[[x, 0, 0]] for x in places])
        self._shapes = np.array([REST] * len(places))
        self._goals, self._left = self._shapes.copy(), 0
        self._noise = np.random.default_rng(0)

    def take(self, name, performer=1):
        """Moves into the shape, or with None to rest, and stays in it."""
        self._goals[performer - 1] = SHAPES[name] if name else REST
        self._left = RATE // 2
        goal = self._number + RATE + RATE // 4
        until(lambda: self._number > goal)

    def repeat(self, name, performer=1):
        for shape in (name, None):
            self.take(shape, performer)

    def step(self):
        if self._left:
            self._shapes += (self._goals - self._shapes) / self._left
            self._left -= 1
        markers = self._noise.normal(self._shapes + self._places, 0.001).reshape(-1, 3)
        self._publisher.send(Frame(self._number, self._number / RATE, markers, source="<i>rig</i>"))
        self._number += 1
        time.sleep(0.5 / RATE)


@contextmanager
def repeating(work):
    done = threading.Event()

    def repeat():
        while not done.is_set():
            work()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
