"""The sockets to a capture system. A link hands over whole packets, and knows no vendor."""

import select
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from mocap_stream.bridges.target import Target
from mocap_stream.errors import ConfigError, NetworkError

MAX_PACKET_BYTES = 4 * 2**20
HEADER_BYTES = 8

_CONNECT_SECONDS = 1.0
_CHUNK_BYTES = 2**16


class TcpLink:
    """`packet_size` tells the length of a whole packet from its first HEADER_BYTES."""

    def __init__(self, target: Target, packet_size: Callable[[bytes], int]) -> None:
        self._packet_size = packet_size
        self._received = bytearray()
        self._socket = socket.create_connection(_resolve(target), _CONNECT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def send(self, packet: bytes) -> None:
        self._socket.sendall(packet)

    def receive(self, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while (packet := self._whole_packet()) is None:
            if not select.select([self._socket], [], [], max(0, deadline - time.monotonic()))[0]:
                return None
            chunk = self._socket.recv(_CHUNK_BYTES)
            if not chunk:
                raise NetworkError("it closed the connection")
            self._received += chunk
        return packet

    def close(self) -> None:
        self._socket.close()

    def _whole_packet(self) -> bytes | None:
        if len(self._received) < HEADER_BYTES:
            return None
        size = self._packet_size(bytes(self._received[:HEADER_BYTES]))
        if not HEADER_BYTES <= size <= MAX_PACKET_BYTES:
            # Past a wrong length nothing shows where the next packet starts.
            raise NetworkError(f"it announced a packet of {size} bytes, so the port may be wrong")
        if len(self._received) < size:
            return None
        packet = bytes(self._received[:size])
        del self._received[:size]
        return packet


class UdpLink:
    """A socket for questions and answers, and after `listen` others for the stream of frames."""

    def __init__(self, target: Target) -> None:
        self.stranger: str | None = None
        """The latest address, other than the host's, that a datagram came from."""
        self.streamed = False
        """Whether the latest packet came to the data port."""
        self._host = _resolve(target)
        self._interface = target.interface or _interface_towards(self._host)
        self._listeners: list[socket.socket] = []
        self._asker = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._asker.bind((self._interface, 0))
        except OSError as error:
            self.close()
            raise ConfigError(
                f"cannot use the interface {self._interface}: {error.strerror}. "
                "Give --interface an address of this machine, or leave it out"
            ) from None
        self._asker.setblocking(False)

    def listen(self, port: int, group: str | None) -> None:
        """Hears the data port: what is sent to this interface, and to the group on it."""
        try:
            listener = self._listener(self._interface, port)
            if group is None:
                return
            if sys.platform != "win32":  # elsewhere, a socket bound to an interface hears no group
                listener = self._listener(group, port)
            membership = socket.inet_aton(group) + socket.inet_aton(self._interface)
            listener.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        except OSError as error:
            raise NetworkError(f"cannot listen on data port {port} ({error.strerror})") from None

    def send(self, packet: bytes) -> None:
        with suppress(BlockingIOError):  # as good as lost on the way
            self._asker.sendto(packet, self._host)

    def receive(self, seconds: float) -> bytes | None:
        for ready in select.select([*self._listeners, self._asker], [], [], max(0, seconds))[0]:
            try:
                packet, (sender, _) = ready.recvfrom(_CHUNK_BYTES)
            except BlockingIOError:  # a bad checksum is found only on reading
                continue
            if sender == self._host[0]:
                self.streamed = ready is not self._asker
                return bytes(packet)
            self.stranger = sender
        return None

    def close(self) -> None:
        for opened in (self._asker, *self._listeners):
            opened.close()

    def _listener(self, address: str, port: int) -> socket.socket:
        listener = socket.socket(type=socket.SOCK_DGRAM)
        self._listeners.append(listener)
        listener.setblocking(False)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)  # other clients may run
        try:
            listener.bind((address, port))
        except OSError:
            self._listeners.pop().close()
            raise
        return listener


def _resolve(target: Target) -> tuple[str, int]:
    try:
        return socket.gethostbyname(target.host), target.port
    except OSError:
        raise NetworkError("no machine of that name is known; try its IP address") from None


def _interface_towards(host: tuple[str, int]) -> str:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(host)  # sends nothing, but picks the route
        return str(probe.getsockname()[0])
