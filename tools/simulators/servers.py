"""What the simulators share: sockets, a thread that answers clients, and the scene."""

import select
import socket
import struct
import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, ClassVar, Self

import numpy as np

from mocap_stream.frames import Frame, Markers
from mocap_stream.space import to_stage

Address = tuple[str, int]


class Simulator(ABC):
    """Serves from when it is entered. `send` gives a frame to the clients that want frames."""

    default_port: ClassVar[int]
    up_axes: ClassVar[tuple[str, ...]]
    """Those that the real system offers, its default first."""
    scale = 0.001
    """Metres per unit."""

    _socket: socket.socket

    def __init__(self, *, rate: float = 120.0, up: str | None = None) -> None:
        self.rate, self.up = rate, up or self.up_axes[0]
        self.wanted = threading.Event()
        """Set once a client has asked for frames."""
        self.requests: list[bytes] = []
        """Each different packet that clients have sent."""
        self._lock = threading.RLock()
        self._closing = False
        self._thread = threading.Thread(target=self._serve, daemon=True)

    @property
    def port(self) -> int:
        return int(self._socket.getsockname()[1])

    def send(self, frame: Frame) -> None:
        self.send_packet(self.encode(frame))

    @abstractmethod
    def encode(self, frame: Frame) -> bytes: ...

    @abstractmethod
    def send_packet(self, packet: bytes) -> None: ...

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._thread.join()
        for opened in self._sockets():
            opened.close()

    def scene(self, frame: Frame) -> tuple[Markers, Markers]:
        """The labeled markers, hidden ones as NaN, and the unlabeled ones, in the system's space.

        A third of the markers are unlabeled, and one more labeled marker is always hidden.
        """
        points = frame.markers @ to_stage(np.eye(3), 1 / self.scale, self.up).T
        points = np.where(np.isfinite(points), points, np.nan).astype("<f4")
        labeled, unlabeled = np.split(points, [len(points) - len(points) // 3])
        return np.vstack([labeled, np.full(3, np.nan, "<f4")]), unlabeled[is_seen(unlabeled)]

    def _note(self, request: bytes) -> None:
        if request not in self.requests and len(self.requests) < 100:
            self.requests.append(request)

    def _sockets(self) -> list[socket.socket]:
        return [self._socket]

    @abstractmethod
    def _read(self, ready: socket.socket) -> None: ...

    def _serve(self) -> None:
        while not self._closing:
            for ready in select.select(self._sockets(), [], [], 0.05)[0]:
                with self._lock:
                    self._read(ready)


class TcpSimulator(Simulator):
    def __init__(self, address: Address = ("127.0.0.1", 0), **options: Any) -> None:
        super().__init__(**options)
        self._socket = socket.create_server(address)
        self._unread: dict[socket.socket, bytearray] = {}
        self.streaming: set[socket.socket] = set()

    @abstractmethod
    def greeting(self) -> bytes: ...

    @abstractmethod
    def request_size(self, header: bytes) -> int: ...

    @abstractmethod
    def answer(self, client: socket.socket, request: bytes) -> None: ...

    def send_packet(self, packet: bytes) -> None:
        with self._lock:
            for client in list(self.streaming):
                self.write(client, packet)

    def write(self, client: socket.socket, packet: bytes) -> None:
        try:
            client.sendall(packet)
        except OSError:
            self.streaming.discard(client)
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _sockets(self) -> list[socket.socket]:
        return [self._socket, *self._unread]

    def _read(self, ready: socket.socket) -> None:
        if ready is self._socket:
            client = ready.accept()[0]
            client.settimeout(5)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._unread[client] = bytearray()
            self.write(client, self.greeting())
            return
        with suppress(OSError, struct.error):
            if data := ready.recv(2**16):
                unread = self._unread[ready]
                unread += data
                while len(unread) >= (
                    size := max(8, self.request_size(bytes(unread[:8]).ljust(8)))
                ):
                    self._note(request := bytes(unread[:size]))
                    del unread[:size]
                    self.answer(ready, request)
                return
        self.streaming.discard(ready)
        del self._unread[ready]
        ready.close()


class UdpSimulator(Simulator):
    """Sends frames to `group` if there is one, and else to each client."""

    default_data_port: ClassVar[int]

    def __init__(
        self,
        address: Address = ("127.0.0.1", 0),
        *,
        group: str | None = None,
        data_port: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.group, self.data_port = group, data_port or self.default_data_port
        self.destinations: set[Address] = set()
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._socket.bind(address)
            if group:
                interface = socket.inet_aton(self._socket.getsockname()[0])
                self._socket.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, interface)
        except OSError:
            self._socket.close()
            raise

    @abstractmethod
    def answer(self, client: Address, kind: int, payload: bytes) -> bytes | None: ...

    def send_packet(self, packet: bytes) -> None:
        with self._lock:
            for place in [(self.group, self.data_port)] if self.group else self.destinations:
                self._socket.sendto(packet, place)

    def _read(self, ready: socket.socket) -> None:
        with suppress(ConnectionResetError):  # how Windows says that a client has left
            request, client = ready.recvfrom(2**16)
            self._note(request)
            if reply := self.answer(client, int.from_bytes(request[:2], "little"), request[4:]):
                ready.sendto(reply, client)


def is_seen(points: Markers) -> np.ndarray:
    return np.isfinite(points).all(axis=1)


def datagram(kind: int, payload: bytes = b"") -> bytes:
    return struct.pack("<HH", kind, len(payload)) + payload


def counted(items: list[bytes] | Markers) -> bytes:
    body = b"".join(items) if isinstance(items, list) else items.tobytes()
    return struct.pack("<I", len(items)) + body
