"""The two ends of the feed. Publishers bind, subscribers connect; either may start first."""

import errno
import logging
import uuid
from contextlib import suppress
from typing import Self

import zmq
from zmq.utils.monitor import parse_monitor_message

from mocap_stream.errors import ConfigError, NetworkError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.gate import guard
from mocap_stream.feed.message import MAX_MESSAGE_BYTES, encode
from mocap_stream.frames import Frame

log = logging.getLogger(__name__)

_MAX_SUBSCRIPTION_BYTES = 4096
_HANDSHAKE_FAILED = (
    zmq.Event.HANDSHAKE_FAILED_AUTH
    | zmq.Event.HANDSHAKE_FAILED_PROTOCOL
    | zmq.Event.HANDSHAKE_FAILED_NO_DETAIL
)


class Publisher:
    """Sends frames to every subscriber. Waits `patience` seconds for one whose queue is full."""

    def __init__(self, address: FeedAddress, patience: float = 0.0) -> None:
        self._linger_ms = round(1000 * max(1.0, 5 * patience))
        self._context = zmq.Context()
        # XPUB, unlike PUB, hears when a subscriber joins.
        self._socket = self._context.socket(zmq.XPUB)
        self._socket.maxmsgsize = _MAX_SUBSCRIPTION_BYTES
        if patience:
            self._socket.xpub_nodrop = True
            self._socket.sndtimeo = round(patience * 1000)
        if address.keys:
            guard(self._socket, address.keys)
        try:
            self._socket.bind(address.url)
        except zmq.ZMQError as error:
            self.close()
            remedy = (
                "Stop the other publisher, or choose another --feed"
                if error.errno in (errno.EADDRINUSE, zmq.EADDRINUSE)
                else "Give --feed as tcp://ADDRESS:PORT, with an IP address of this machine"
            )
            raise NetworkError(
                f"cannot publish on {address.endpoint}: {zmq.strerror(error.errno or 0)}. {remedy}"
            ) from None
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        if not address.keys and not self.endpoint.startswith(("tcp://127.", "ipc:", "inproc:")):
            log.warning(
                "Anyone who can reach %s can read this feed. "
                "To encrypt it, see `mocap-stream keys --help`",
                self.endpoint,
            )

    def wait_for_subscriber(self, seconds: float) -> bool:
        return bool(self._socket.poll(round(seconds * 1000)))

    def send(self, frame: Frame) -> bool:
        """False if patience ran out, so that the frame went only to those who had room."""
        message = encode(frame)
        try:
            self._socket.send(message)
        except zmq.Again:
            self._socket.xpub_nodrop = False
            self._socket.send(message)
            self._socket.xpub_nodrop = True
            return False
        return True

    def close(self) -> None:
        self._context.destroy(linger=self._linger_ms)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Subscriber(zmq.Socket[bytes]):
    """A socket of frame messages. Its owner calls `check` about twice a second."""

    dropped: int = 0
    """How often a message was so bad that ZeroMQ hung up on it."""
    _address: FeedAddress
    _events: zmq.Socket[bytes] | None = None
    _last_event: int = 0
    _trouble: str | None = None

    def check(self) -> str | None:
        """Why the publisher and this end do not get on, if so. Logs each new reason.

        ZeroMQ reconnects when a publisher comes back, but gives up for good, and in silence, after
        a refused key or an oversized message. This starts it again.
        """
        trouble, quiet = self._trouble, True
        while self._events is not None and self._events.poll(0):
            happened = parse_monitor_message(self._events.recv_multipart())
            self._last_event, quiet = happened["event"], False
            if happened["event"] == zmq.Event.HANDSHAKE_SUCCEEDED:
                trouble = None
            elif happened["event"] & _HANDSHAKE_FAILED:
                trouble = self._explain(happened["event"])
        if quiet and self._last_event == zmq.Event.DISCONNECTED:  # and no retry has followed
            self.dropped += not trouble
            trouble = trouble or (
                f"sent a message of over {MAX_MESSAGE_BYTES} bytes, or broke ZeroMQ's protocol. "
                "Check the program that publishes"
            )
            self._last_event = 0
            with suppress(zmq.ZMQError):
                self.disconnect(self._address.url)
            self.connect(self._address.url)
        explained = trouble and f"The publisher at {self._address.endpoint} {trouble}"
        if trouble and trouble != self._trouble:
            log.warning("%s", explained)
        self._trouble = trouble
        return explained

    def close(self, linger: int | None = None) -> None:
        if self._events is not None and not self.closed:
            with suppress(zmq.ZMQError):
                self.monitor(None, 0)
            self._events.close(0)
        super().close(linger)

    def _explain(self, failure: int) -> str:
        if self._address.keys is None:
            return "is encrypted, or is no feed. Give --feed-key and --feed-trust, or check --feed"
        if failure == zmq.Event.HANDSHAKE_FAILED_AUTH:
            return "refuses this end's key. Give the publisher this end's .key with --feed-trust"
        return (
            "does not hold the key given with --feed-trust, or is not encrypted. "
            "Start it with --feed-key, and give --feed-trust the .key file of that pair"
        )


def subscribe(context: zmq.Context[zmq.Socket[bytes]], address: FeedAddress) -> Subscriber:
    keys = address.keys
    if keys and len(keys.trusted) != 1:
        raise ConfigError("a subscriber has one publisher. Give --feed-trust once, with its key")
    socket = context.socket(zmq.SUB, socket_class=Subscriber)
    assert isinstance(socket, Subscriber)
    socket.linger = 0
    socket.maxmsgsize = MAX_MESSAGE_BYTES
    # A subscriber never sends, so it would not notice that the publisher's machine had restarted.
    socket.tcp_keepalive = socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = 1
    if keys:
        socket.curve_publickey, socket.curve_secretkey = keys.public, keys.secret
        socket.curve_serverkey = keys.trusted[0]
    socket.subscribe(b"")

    watched = _HANDSHAKE_FAILED | zmq.Event.HANDSHAKE_SUCCEEDED | zmq.Event.DISCONNECTED
    place = f"inproc://events-{uuid.uuid4()}"
    socket.monitor(place, watched | zmq.Event.CONNECT_RETRIED)
    socket._address, socket._events = address, context.socket(zmq.PAIR)
    socket._events.rcvhwm = 0  # a full queue of events would stall ZeroMQ's own thread
    socket._events.connect(place)
    try:
        socket.connect(address.url)
    except zmq.ZMQError as error:
        socket.close()
        raise NetworkError(
            f"cannot subscribe to {address.endpoint}: {zmq.strerror(error.errno or 0)}. "
            "Give --feed as tcp://HOST:PORT"
        ) from None
    return socket
