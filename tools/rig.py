"""The real `serve` command on free loopback ports, with an ear on its OSC."""

import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self, TypeVar

from mocap_stream.osc.message import Argument, Message, decode, encode

COMMAND = [sys.executable, "-m", "mocap_stream"]
Result = TypeVar("Result")


def until(condition: Callable[[], Result], seconds: float = 120, pause: float = 0.01) -> Result:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
    return result


def free_port(kind: int = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def free_feed() -> str:
    return f"tcp://127.0.0.1:{free_port()}"


@contextmanager
def repeating(work: Callable[[], object]) -> Iterator[None]:
    """Does the work again and again in a thread."""
    done = threading.Event()

    def repeat() -> None:
        while not done.is_set():
            work()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


class Ear:
    """Keeps the OSC that arrives at `address`."""

    def __init__(self, port: int = 0, ignoring: tuple[bytes, ...] = ()) -> None:
        self.heard: list[Message] = []
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
        self.socket.bind(("127.0.0.1", port))
        self.socket.settimeout(0.05)
        self.port = self.socket.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self._ignoring, self._stack = ignoring, ExitStack()

    def __enter__(self) -> Self:
        self._stack.enter_context(self.socket)
        self._stack.enter_context(repeating(self._listen))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def all_of(self, address: str) -> list[list]:
        return [arguments for heard, arguments in list(self.heard) if heard == address]

    def _listen(self) -> None:
        with suppress(TimeoutError):
            datagram = self.socket.recv(65536)
            if not datagram.startswith(self._ignoring):
                self.heard += decode(datagram)


class Served:
    """`serve` with these options, from when it is ready until the block ends."""

    def __init__(self, *options: object, feed: str | None = None) -> None:
        self.feed, self.control_port = feed or free_feed(), free_port(socket.SOCK_DGRAM)
        self._options = [*options, "--feed", self.feed, "--control", self.control_port]
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._log = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "serve.log"
            command = [*COMMAND, "serve", *map(str, self._options)]
            errors = stack.enter_context(self._log.open("wb"))
            self.process = stack.enter_context(subprocess.Popen(command, stderr=errors))
            stack.callback(self.process.terminate)
            until(lambda: "Ready" in self.log or self.process.poll() is not None, 280)
            assert self.process.poll() is None, self.log
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        log = self.log
        self._stack.close()
        assert "Traceback" not in log, log

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def command(self, ear: Ear, address: str, *arguments: Argument) -> str | None:
        """Sends a control message, and returns why it was refused, or None."""
        since = len(ear.heard)
        ear.socket.sendto(encode(address, *arguments), ("127.0.0.1", self.control_port))
        replies = ("/mocap/ack", "/mocap/error")
        (reply,) = until(
            lambda: [a for name, a in ear.heard[since:] if name in replies and a[0] == address]
        )
        return reply[1] if reply[1:] else None
