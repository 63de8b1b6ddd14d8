"""The feed's socket on an event loop."""

import asyncio
from collections.abc import Callable

import zmq
from zmq.utils.monitor import parse_monitor_message

from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.sockets import subscribe

_RETRY_SHOWS_WITHIN = 0.02


class Subscription:
    """Calls `on_readable` when messages come. It is not called again until all have been taken.

    ZeroMQ drops a publisher that sends an oversized message, and then never reconnects. That
    shows as a disconnection with no retry: `on_refused` is called, and we subscribe afresh.
    """

    def __init__(
        self, address: FeedAddress, on_readable: Callable[[], None], on_refused: Callable[[], None]
    ) -> None:
        self._address, self._on_readable, self._on_refused = address, on_readable, on_refused
        self._loop = asyncio.get_running_loop()
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._revival: asyncio.TimerHandle | None = None
        try:
            self._open()
        except BaseException:
            self._context.destroy(linger=0)
            raise

    def close(self) -> None:
        self._cancel_revival()
        self._close_sockets()
        self._context.term()

    def _open(self) -> None:
        self.socket = subscribe(self._context, self._address)
        self._monitor = self.socket.get_monitor_socket(
            zmq.EVENT_DISCONNECTED | zmq.EVENT_CONNECT_RETRIED
        )
        self._loop.add_reader(self.socket.fileno(), self._on_readable)
        self._loop.add_reader(self._monitor.fileno(), self._read_events)
        self._read_events()  # a socket signals only once it has been found empty

    def _close_sockets(self) -> None:
        self.socket.disable_monitor()
        for socket in (self._monitor, self.socket):
            self._loop.remove_reader(socket.fileno())
            socket.close(linger=0)

    def _read_events(self) -> None:
        while self._monitor.poll(0):
            event = parse_monitor_message(self._monitor.recv_multipart())["event"]
            self._cancel_revival()
            if event == zmq.EVENT_DISCONNECTED:
                self._revival = self._loop.call_later(_RETRY_SHOWS_WITHIN, self._revive)

    def _cancel_revival(self) -> None:
        if self._revival:
            self._revival.cancel()
        self._revival = None

    def _revive(self) -> None:
        self._read_events()
        if self._revival:
            self._cancel_revival()
            self._on_refused()
            self._close_sockets()
            self._open()
            self._on_readable()
