import itertools
import socket
from contextlib import ExitStack, suppress

import pytest
from pythonosc.osc_message import OscMessage

from mocap_stream.config import load_config
from mocap_stream.frames import Frame
from mocap_stream.osc import outputs
from mocap_stream.service import service
from tests.teaching.live.bodies import RATE, REST, repetition, taught


class Receiver:
    """A real UDP port, read with python-osc."""

    def __init__(self, bound):
        bound.bind(("127.0.0.1", 0))
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**20)
        bound.setblocking(False)
        self._socket, self._heard, self.to = bound, [], f"127.0.0.1:{bound.getsockname()[1]}"

    def read(self):
        with suppress(BlockingIOError):
            while True:
                message = OscMessage(self._socket.recv(2**16))
                self._heard.append((message.address, *message.params))

    @property
    def heard(self):
        """All that was sent so far, which a last datagram of our own proves."""
        self.read()
        self._socket.sendto(b"/end\0\0\0\0,\0\0\0", self._socket.getsockname())
        while ("/end",) not in self._heard[-1:]:
            self.read()
        self._heard.pop()
        return list(self._heard)

    def at(self, address):
        return [tuple(arguments) for heard, *arguments in self.heard if heard == address]


class Stage:
    """A service whose frames are handed to it, and whose clock is the frames' own."""

    def __init__(self, model, folder, stack):
        self._model, self._path, self._stack = model, folder / "show.toml", stack
        self._receivers, self._numbers, self.now = [], itertools.count(), 0.0

    def receiver(self):
        bound = self._stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self._receivers.append(Receiver(bound))
        return self._receivers[-1]

    def open(self, destination="", settings=""):
        """Starts with these lines of config, and gives the destination's receiver."""
        receiver = self.receiver()
        self._path.write_text(f'{settings}\n[[osc]]\nto = "{receiver.to}"\n{destination}', "utf-8")
        self.service = service.Service(self._model, load_config(self._path), "")
        self._stack.callback(self.service.outputs.close)
        self.service.begin()
        return receiver

    def perform(self, *names, until=3):
        """One repetition by each performer, two metres apart. None rests."""
        takes = [[f.markers for f in repetition(n)] if n else [REST] * 3 * RATE for n in names]
        for bodies in list(zip(*takes, strict=True))[: round(until * RATE)]:
            placed = [body + (2 * number, 0, 0) for number, body in enumerate(bodies)]  # noqa: RUF005
            self.show([marker for body in placed for marker in body])

    def show(self, markers):
        number = next(self._numbers)
        self.now = number / RATE
        self.service.take(Frame(number, self.now, markers), self.now)
        for receiver in self._receivers:
            receiver.read()


@pytest.fixture(scope="session")
def two_poses():
    return taught("crouch", "reach")


@pytest.fixture
def stage(two_poses, tmp_path, monkeypatch):
    with ExitStack() as stack:
        stage = Stage(two_poses, tmp_path, stack)
        for module in (outputs, service):
            monkeypatch.setattr(module, "perf_counter", lambda: stage.now)
        yield stage
