"""A Qualisys QTM real-time server."""

import socket
import struct

from mocap_stream.frames import Frame
from tools.simulators.servers import TcpSimulator, is_seen

ERROR, COMMAND, XML, DATA, NO_MORE_DATA, EVENT = 0, 1, 2, 3, 4, 6


def packet(kind: int, body: bytes = b"") -> bytes:
    return struct.pack("<II", 8 + len(body), kind) + body


def _text(kind: int, text: str) -> bytes:
    return packet(kind, text.encode() + b"\0")


class QtmSimulator(TcpSimulator):
    default_port = 22223
    up_axes = ("z", "y", "x", "-z", "-y", "-x")
    newest_version = 25

    def greeting(self) -> bytes:
        return _text(COMMAND, "QTM RT Interface connected")

    def request_size(self, header: bytes) -> int:
        return int.from_bytes(header[:4], "little")

    def answer(self, client: socket.socket, request: bytes) -> None:
        match request[8:].rstrip(b"\0").decode(errors="replace").lower().split():
            case ["version", version]:
                known = version in [f"1.{minor}" for minor in range(self.newest_version + 1)]
                reply = (COMMAND, f"Version set to {version}")
                self.write(
                    client, _text(*reply) if known else _text(ERROR, "Version NOT supported")
                )
            case ["getparameters", *_]:
                self.write(client, _text(XML, self._parameters()))
            case ["streamframes", "stop"]:
                self.streaming.discard(client)
            case ["streamframes", "allframes", *_]:
                self.streaming.add(client)
                self.wanted.set()
            case _:
                self.write(client, _text(ERROR, "Parse Error"))

    def encode(self, frame: Frame) -> bytes:
        labeled, unlabeled = self.scene(frame)
        labeled.view("<u4")[~is_seen(labeled)] = 0xFFFFFFFF
        with_ids = [struct.pack("<3fI", *point, n) for n, point in enumerate(unlabeled.tolist())]
        head = struct.pack("<qII", round(frame.time * 1e6), frame.number, 2)
        return packet(
            DATA,
            head
            + packet(1, struct.pack("<I4x", len(labeled)) + labeled.tobytes())
            + packet(2, struct.pack("<I4x", len(unlabeled)) + b"".join(with_ids)),
        )

    def _parameters(self) -> str:
        root = f"QTM_Parameters_Ver_1.{self.newest_version}"
        return (
            f"<{root}><General><Frequency>{self.rate:g}</Frequency></General>"
            f"<The_3D><AxisUpwards>{self.up.upper():+>2}</AxisUpwards></The_3D></{root}>"
        )
