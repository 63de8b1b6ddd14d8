"""Sending to one destination, which may be switched off, unplugged or not yet named."""

import logging
import math
import socket
import threading
from time import perf_counter

from mocap_stream.osc.ports import Port

_RETRY_SECONDS = 1.0
_PROBLEM_SECONDS = 5.0

log = logging.getLogger(__name__)


class Sender:
    """Never waits and never raises. Its socket is its own, so a full one holds up no other."""

    def __init__(self, port: Port) -> None:
        self.port = port
        self.name = str(port)
        self._socket: socket.socket | None = None
        self._problem, self._problem_at = "", -math.inf
        self._closed, self._tried = threading.Event(), threading.Event()
        self._start_connecting(after=0.0)

    @property
    def problem(self) -> str | None:
        """Why messages have lately not arrived, as far as UDP tells."""
        return self._problem if perf_counter() - self._problem_at < _PROBLEM_SECONDS else None

    def wait_until_tried(self, seconds: float) -> None:
        self._tried.wait(seconds)

    def send(self, datagram: bytes) -> None:
        if (connected := self._socket) is None:
            return
        try:
            try:
                connected.send(datagram)
            except ConnectionError:  # news of an earlier datagram: this one has yet to go
                self._note("nothing listens there")
                connected.send(datagram)
        except (ConnectionError, BlockingIOError):
            self._note("it does not take what is sent")
        except OSError as error:  # the route, or our own address, may have changed
            self._note(error.strerror or str(error))
            self._disconnect()
            self._start_connecting(after=_RETRY_SECONDS / 10)

    def close(self) -> None:
        self._closed.set()
        self._disconnect()

    def _start_connecting(self, after: float) -> None:
        # A daemon thread: a silent name server must delay neither frames nor stopping.
        threading.Thread(target=self._keep_trying, args=(after,), daemon=True).start()

    def _keep_trying(self, pause: float) -> None:
        while self._socket is None and not self._closed.wait(pause):
            try:
                self._socket = self._connect()
            except OSError as error:
                self._note(error.strerror or str(error))
            self._tried.set()
            pause = _RETRY_SECONDS
        if self._closed.is_set():
            self._disconnect()

    def _connect(self) -> socket.socket:
        family, address = self.port.resolve()
        with socket.socket(family, socket.SOCK_DGRAM) as opened:
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            opened.setblocking(False)
            opened.connect(address)  # so that the system tells us when nothing listens
            return opened.dup()

    def _disconnect(self) -> None:
        connected, self._socket = self._socket, None
        if connected:
            connected.close()

    def _note(self, problem: str) -> None:
        if self.problem is None:
            log.warning("OSC to %s: %s. Still trying.", self.name, problem)
        self._problem, self._problem_at = problem, perf_counter()
