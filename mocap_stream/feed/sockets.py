"""The two ends of the feed. Publishers bind, subscribers connect; either may start first."""

from typing import Self

import zmq

from mocap_stream.errors import NetworkError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.message import MAX_MESSAGE_BYTES, encode
from mocap_stream.frames import Frame

_LINGER_MS = 1000


class Publisher:
    """Sends frames to every subscriber, and never waits for a slow one."""

    def __init__(self, address: FeedAddress) -> None:
        self._context = zmq.Context()
        # XPUB, unlike PUB, hears when a subscriber joins.
        self._socket = self._context.socket(zmq.XPUB)
        try:
            self._socket.bind(address.endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise NetworkError(
                f"cannot publish on {address.endpoint}: {zmq.strerror(error.errno or 0)}. "
                "Stop the other publisher, or choose another --feed"
            ) from None
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def wait_for_subscriber(self, seconds: float) -> bool:
        return bool(self._socket.poll(round(seconds * 1000)))

    def send(self, frame: Frame) -> None:
        self._socket.send(encode(frame))

    def close(self) -> None:
        self._context.destroy(linger=_LINGER_MS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def subscribe(context: zmq.Context[zmq.Socket[bytes]], address: FeedAddress) -> zmq.Socket[bytes]:
    """A socket of frame messages. ZeroMQ reconnects it whenever the publisher comes back."""
    socket = context.socket(zmq.SUB)
    socket.linger = 0
    socket.maxmsgsize = MAX_MESSAGE_BYTES
    socket.subscribe(b"")
    try:
        socket.connect(address.endpoint)
    except zmq.ZMQError as error:
        socket.close()
        raise NetworkError(
            f"cannot subscribe to {address.endpoint}: {zmq.strerror(error.errno or 0)}. "
            "Give --feed as tcp://HOST:PORT"
        ) from None
    return socket
