"""An OptiTrack Motive server, of any NatNet version from 2.5."""

import socket
import struct
import time
from typing import Any

import numpy as np

from mocap_stream.frames import Frame, Markers
from tools.simulators.servers import Address, UdpSimulator, counted, datagram, is_seen

CONNECT, SERVER_INFO, REQUEST, RESPONSE, FRAME_OF_DATA, KEEP_ALIVE = 0, 1, 2, 3, 7, 10
UNRECOGNIZED_REQUEST = 100
LABELED, MODEL_FILLED, UNLABELED = 0x0A, 0x0D, 0x12
FORGETS_CLIENT_AFTER = 5.0


class NatNetSimulator(UdpSimulator):
    default_port, default_data_port = 1510, 1511
    up_axes = ("y", "z")
    scale = 1.0

    def __init__(self, *arguments: Any, version: tuple[int, int] = (4, 1), **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.version = version
        self._heard_at: dict[Address, float] = {}

    def answer(self, client: Address, kind: int, payload: bytes) -> bytes | None:
        if kind == CONNECT or (kind == KEEP_ALIVE and client in self._heard_at):
            self._heard_at[client] = time.monotonic()
        if kind == CONNECT:
            self.wanted.set()
            return datagram(SERVER_INFO, self._server_info())
        if kind == KEEP_ALIVE:
            return None
        value = {b"FrameRate\0": self.rate, b"UnitsToMillimeters\0": self.scale * 1000}.get(payload)
        if kind == REQUEST and value:
            return datagram(RESPONSE, struct.pack("<f", value))
        return datagram(UNRECOGNIZED_REQUEST)

    def send_packet(self, packet: bytes) -> None:
        with self._lock:
            oldest = time.monotonic() - FORGETS_CLIENT_AFTER
            self._heard_at = {client: at for client, at in self._heard_at.items() if at > oldest}
            self.destinations = set(self._heard_at)
            super().send_packet(packet)

    def encode(self, frame: Frame) -> bytes:
        version = self.version
        labeled, unlabeled = self.scene(frame)
        seen = is_seen(labeled)
        labeled[~seen] = 0.5  # Motive fills hidden markers in from its model
        markers = [
            self._marker(1 << 16 | n + 1, point, LABELED if seen[n] else MODEL_FILLED)
            for n, point in enumerate(labeled)
            if seen[n] or version >= (2, 6)
        ]
        others = unlabeled
        if version >= (3, 0):  # one list holds them all, and the older list repeats some
            markers += [self._marker(50000 + n, p, UNLABELED) for n, p in enumerate(unlabeled)]
            others = labeled[seen] if version < (4, 0) else unlabeled
        bone = self._rigid_body(labeled[:0])
        asset = struct.pack("<I", 9) + counted([bone]) + counted([self._marker(1, [0.5] * 3, 0)])
        sections = [
            ((0, 0), [name + counted(labeled) for name in (b"Performer\0", b"all\0")]),
            ((0, 0), [point.tobytes() for point in others]),
            ((0, 0), [self._rigid_body(labeled[:3])]),
            ((2, 1), [struct.pack("<I", 2) + counted([bone] * 21)]),
            ((4, 1), [asset]),
            ((2, 3), markers),
            ((2, 9), []),  # force plates
            ((2, 11), []),  # other devices
        ]
        parts = [self._section(items) for since, items in sections if version >= since]
        number = struct.pack("<i", frame.number)
        return datagram(FRAME_OF_DATA, b"".join([number, *parts, self._suffix(frame.time)]))

    def _server_info(self) -> bytes:
        info = struct.pack("<256s8B", b"Simulator", 3, 0, 0, 0, *self.version, 0, 0)
        if self.version < (3, 0):
            return info
        group = socket.inet_aton(self.group or "0.0.0.0")
        return info + struct.pack("<QH?4s", 10**7, self.data_port, bool(self.group), group)

    def _section(self, items: list[bytes]) -> bytes:
        body = b"".join(items)
        size = struct.pack("<I", len(body)) if self.version >= (4, 1) else b""
        return struct.pack("<I", len(items)) + size + body

    def _flags(self, flags: int) -> bytes:
        return struct.pack("<H", flags) if self.version >= (2, 6) else b""

    def _marker(self, number: int, point: Any, flags: int) -> bytes:
        residual = struct.pack("<f", 0.0002) if self.version >= (3, 0) else b""
        return struct.pack("<I4f", number, *point, 0.014) + self._flags(flags) + residual

    def _rigid_body(self, markers: Markers) -> bytes:
        body = struct.pack("<I7f", 1, 0, 1, 0, 0, 0, 0, 1)
        if self.version < (3, 0):
            body += counted(markers) + np.arange(len(markers), dtype="<u4").tobytes()
            body += np.full(len(markers), 0.014, "<f4").tobytes()
        return body + struct.pack("<f", 0.0001) + self._flags(1)

    def _suffix(self, seconds: float) -> bytes:
        version = self.version
        suffix = bytes(8 if version >= (3, 0) else 12)  # latency, in old versions, and timecode
        if version >= (2, 6):
            suffix += struct.pack("<d" if version >= (2, 7) else "<f", seconds)
        if version >= (3, 0):
            suffix += bytes(32 if version >= (4, 1) else 24)  # finer time stamps
        return suffix + self._flags(0) + bytes(4)
