"""A Vicon DataStream server."""

import socket
import struct
from typing import Any

from mocap_stream.frames import Frame
from tools.simulators.servers import TcpSimulator, counted, is_seen

PACKET = 0x1A2B0001
OBJECT_ENUMS, REQUEST_FRAME, CONTENTS = 100001, 100002, 100004
STREAM_INFO, SUBJECT_INFO, FRAME_INFO, LABELED, UNLABELED, APPLICATION_INFO = 1, 2, 5, 6, 7, 37
PING = 42
OFFERED = (1, 2, 5, 6, 7, 37, PING, REQUEST_FRAME, CONTENTS)


def block(kind: int, body: bytes) -> bytes:
    return struct.pack("<II", kind, len(body)) + body


def _kinds(kinds: Any) -> bytes:
    return counted([struct.pack("<I", kind) for kind in kinds])


def _text(text: str) -> bytes:
    return struct.pack("<I", len(text)) + text.encode()


def _packet(objects: dict[int, bytes], earlier: dict[int, bytes]) -> bytes:
    """What has not changed since the client's last packet is only listed."""
    unchanged = [k for k in objects if objects[k] == earlier.get(k) and k != FRAME_INFO]
    contents = counted([struct.pack("<II", kind, 1) for kind in objects]) + _kinds(unchanged)
    fresh = [block(kind, body) for kind, body in objects.items() if kind not in unchanged]
    return block(PACKET, b"".join([block(CONTENTS, contents), *fresh]))


class ViconSimulator(TcpSimulator):
    default_port = 801
    up_axes = ("z", "y")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._kinds_wanted: dict[socket.socket, tuple[int, ...]] = {}
        self._last_sent: dict[socket.socket, dict[int, bytes]] = {}
        self._pulling: set[socket.socket] = set()

    def greeting(self) -> bytes:
        return block(PACKET, block(OBJECT_ENUMS, _kinds(OFFERED)))

    def request_size(self, header: bytes) -> int:
        return 8 + int.from_bytes(header[4:], "little")

    def answer(self, client: socket.socket, request: bytes) -> None:
        at = 8
        while at < len(request):
            kind, size = struct.unpack_from("<II", request, at)
            body, at = request[at + 8 : at + 8 + size], at + 8 + size
            if kind == OBJECT_ENUMS:
                self._kinds_wanted[client] = struct.unpack(f"<{size // 4}I", body)[1:]
            elif kind == REQUEST_FRAME:
                (self._pulling.discard if body == b"\1" else self._pulling.add)(client)
                self.streaming.add(client)
                self.wanted.set()
            elif kind == PING:
                self.write(client, block(PACKET, block(PING, body)))

    def encode(self, frame: Frame) -> bytes:
        return _packet(self._objects(frame), {})

    def send(self, frame: Frame) -> None:
        objects = self._objects(frame)
        with self._lock:
            for client in list(self.streaming):
                wanted = self._kinds_wanted.get(client, ())
                theirs = {kind: body for kind, body in objects.items() if kind in wanted}
                self.write(client, _packet(theirs, self._last_sent.get(client, {})))
                self._last_sent[client] = theirs
            self.streaming -= self._pulling

    def _objects(self, frame: Frame) -> dict[int, bytes]:
        labeled, unlabeled = self.scene(frame)
        names = [struct.pack("<I", n + 1) + _text(f"M{n + 1}") for n in range(len(labeled))]
        seen = is_seen(labeled)
        return {
            STREAM_INFO: struct.pack("<q", round(135_000_000 / self.rate)),
            APPLICATION_INFO: bytes([self.up_axes.index(self.up)]),
            SUBJECT_INFO: b"".join(
                [struct.pack("<I", 1), _text("Performer"), counted([]), counted(names), counted([])]
            ),
            FRAME_INFO: struct.pack("<I", frame.number),
            LABELED: counted(
                [
                    struct.pack("<II4d72xI", 1, n + 1, 7.0, *point, n)
                    for n, point in enumerate(labeled.tolist())
                    if seen[n]
                ]
            ),
            UNLABELED: counted(
                [
                    struct.pack("<4d72xI", 7.0, *point, n)
                    for n, point in enumerate(unlabeled.tolist(), len(labeled))
                ]
            ),
        }
