"""OptiTrack's NatNet, over UDP: Motive."""

import functools
import socket
import struct
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mocap_stream.bridges.packets import (
    XYZ,
    Cursor,
    Reading,
    pack_datagram,
    positive_float,
    unpack_datagram,
)
from mocap_stream.bridges.session import Calibration, Questions, System, UdpSession
from mocap_stream.errors import ConfigError, MessageError, NetworkError

Version = tuple[int, int]

OLDEST, NEWEST_KNOWN = (2, 3), (4, 3)

_CONNECT, _SERVER_INFO, _REQUEST, _RESPONSE, _FRAME, _KEEP_ALIVE = 0, 1, 2, 3, 7, 10
_UNRECOGNIZED = 100
_DATA_PORT, _GROUP = 1511, "239.255.42.99"
_SENDER = struct.Struct("<256s4s4B")
_CONNECTION = struct.Struct("<8xH?4s")
# It asks for no version of the stream, so that Motive sends the one that it announces.
_GREETING = pack_datagram(_CONNECT, _SENDER.pack(b"mocap-stream", b"\3\0\0\0", 3, 0, 0, 0))

_OCCLUDED, _SEEN_BY_CAMERAS, _FILLED_IN = 0x01, 0x02, 0x04
# Motive calls some visible markers occluded, so what the cameras saw counts first.
_IS_HIDDEN = np.array(
    [
        bool(flags & (_OCCLUDED | _FILLED_IN)) and not flags & _SEEN_BY_CAMERAS
        for flags in range(256)
    ]
)


@dataclass(frozen=True)
class ServerInfo:
    version: Version
    data_port: int = _DATA_PORT
    group: str | None = _GROUP
    """None if Motive says that it sends by unicast. Before NatNet 3 it does not say."""


def decode_server_info(payload: bytes) -> ServerInfo:
    cursor = Cursor(payload)
    _, _, major, minor, _, _ = cursor.fields(_SENDER)
    if cursor.left < _CONNECTION.size:
        return ServerInfo((major, minor))
    port, is_multicast, group = cursor.fields(_CONNECTION)
    if is_multicast and not 224 <= group[0] <= 239:
        raise MessageError(f"{socket.inet_ntoa(group)} is not a multicast group")
    return ServerInfo((major, minor), port, socket.inet_ntoa(group) if is_multicast else None)


def decode_frame(payload: bytes, version: Version) -> Reading:
    """Labeled and unlabeled markers. Some versions list a marker as both, so points can repeat."""
    cursor = Cursor(payload)
    number = cursor.u32()
    marker = _marker(version)
    if version >= (4, 1):  # every section states its size
        _skip_section(cursor)  # marker sets: repeats, with hidden markers filled in
        others = cursor.array(XYZ, _count_of(cursor, XYZ.itemsize))
        for _ in ("rigid bodies", "skeletons", "assets"):
            _skip_section(cursor)
        markers = cursor.array(marker, _count_of(cursor, marker.itemsize))
    else:
        for _ in range(cursor.u32()):
            cursor.skip_name()
            cursor.skip(XYZ.itemsize * cursor.u32())
        others = cursor.array(XYZ, cursor.u32())
        _skip_rigid_bodies(cursor, version)
        for _ in range(cursor.u32()):
            cursor.skip(4)
            _skip_rigid_bodies(cursor, version)
        markers = cursor.array(marker, cursor.u32())

    hidden = _IS_HIDDEN.take(markers["flags"]) if version >= (2, 6) else None
    return Reading(number, np.concatenate([markers["xyz"], others]), hidden)


@functools.cache
def _marker(version: Version) -> np.dtype[Any]:
    fields = [("id", "V4"), ("xyz", XYZ), ("size", "V4")]
    if version >= (2, 6):
        fields += [("flags", "u1"), ("more_flags", "V1")]
    if version >= (3, 0):
        fields += [("residual", "V4")]
    return np.dtype(fields)


def _skip_section(cursor: Cursor) -> None:
    cursor.skip(4)
    cursor.skip(cursor.u32())


def _count_of(cursor: Cursor, item_size: int) -> int:
    count, size = cursor.u32(), cursor.u32()
    if count * item_size != size:
        raise MessageError(f"{count} markers do not make the {size} bytes claimed")
    return count


def _skip_rigid_bodies(cursor: Cursor, version: Version) -> None:
    count = cursor.u32()
    if version >= (3, 0):
        cursor.skip(38 * count)
        return
    for _ in range(count):
        cursor.skip(32)
        cursor.skip(20 * cursor.u32() + (6 if version >= (2, 6) else 4))


class NatNet(UdpSession):
    system = System(
        name="natnet",
        software="Motive",
        port=1510,
        units="m",
        up="y",
        if_no_answer="In Motive's Streaming settings, enable NatNet (Broadcast Frame Data), set "
        "Local Interface to the address given here, and compare the Command Port",
        if_no_frames="Check that Motive is live or playing. If it is, something blocks its data "
        "port or multicast: set Transmission Type to Unicast in its Streaming settings",
        if_no_markers="In Motive's Streaming settings, turn on Labeled Markers "
        "and Unlabeled Markers",
    )
    questions = Questions(_REQUEST, _RESPONSE, _UNRECOGNIZED, rate=b"FrameRate")

    def begin(self) -> None:
        self._server = server = decode_server_info(self.greet(_GREETING, _SERVER_INFO))
        version = "NatNet {}.{}".format(*server.version)
        if server.version < OLDEST or server.version[0] > NEWEST_KNOWN[0]:
            raise ConfigError(
                f"{self.target} speaks {version}, and this bridge reads 2.3 to 4.x. "
                "Use a Motive that speaks one of those, or look for a newer mocap-stream"
            )
        if server.version > NEWEST_KNOWN:
            self.remark = f"{version} is newer than this bridge, which reads it as 4.3"
        rate = positive_float(self.ask(self.questions.rate))
        millimetres = positive_float(self.ask(b"UnitsToMillimeters"))
        self.calibration = Calibration(rate, millimetres and millimetres / 1000)

        port = self.target.data_port or server.data_port
        group = None if self.target.unicast else self.target.group or server.group
        if group:
            self.link.listen(port, group)
        else:
            with suppress(NetworkError):  # by unicast, most versions send to the socket that asked
                self.link.listen(port, None)
        self.keep_alive()

    def read(self, packet: bytes) -> Reading | None:
        kind, payload = unpack_datagram(packet)
        if kind == _FRAME:
            return decode_frame(payload, self._server.version)
        self.note_answer(kind, payload)
        return None

    def keep_alive(self) -> None:
        if self._server.group is None or self._server.version < (3, 0):
            self.link.send(pack_datagram(_KEEP_ALIVE))
