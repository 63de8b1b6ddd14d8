"""The feed's socket on an event loop."""

import asyncio
from collections.abc import Callable

import zmq

from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.sockets import subscribe
from mocap_stream.service.health import Health

_CHECK_SECONDS = 0.25


class Subscription:
    """Calls `on_readable` when messages come. It is not called again until all have been taken."""

    def __init__(
        self, address: FeedAddress, on_readable: Callable[[], None], health: Health
    ) -> None:
        self._on_readable, self._health = on_readable, health
        self._loop = asyncio.get_running_loop()
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        try:
            self.socket = subscribe(self._context, address)
        except BaseException:
            self._context.destroy(linger=0)
            raise
        self._loop.add_reader(self.socket.fileno(), on_readable)
        self._timer = self._loop.call_later(_CHECK_SECONDS, self._check)

    def close(self) -> None:
        self._timer.cancel()
        self._loop.remove_reader(self.socket.fileno())
        self.socket.close()
        self._context.term()

    def _check(self) -> None:
        self._timer = self._loop.call_later(_CHECK_SECONDS, self._check)
        dropped = self.socket.dropped
        if trouble := self.socket.check():
            self._health.malformed += self.socket.dropped - dropped
            self._health.note("publisher", trouble)
            self._on_readable()  # connecting again can swallow the socket's signal
