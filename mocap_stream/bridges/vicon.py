"""Vicon's DataStream, over TCP: Nexus, Tracker, Shogun and Evoke."""

import struct

import numpy as np

from mocap_stream.bridges.links import HEADER_BYTES, TcpLink
from mocap_stream.bridges.packets import NO_POINTS, Cursor, Reading
from mocap_stream.bridges.session import Calibration, Session, System
from mocap_stream.bridges.target import Target
from mocap_stream.errors import MessageError, NetworkError

Objects = dict[int, bytes]
"""The bodies of a packet's objects, by kind."""

_PACKET = 0x1A2B0001
_KINDS, _REQUEST_FRAME, _CONTENTS = 100001, 100002, 100004
_STREAM, _SUBJECT, _FRAME, _LABELED, _UNLABELED, _APPLICATION = 1, 2, 5, 6, 7, 37
# Subjects go unread, but Vicon's own client always asks for them.
_WANTED = (_STREAM, _SUBJECT, _FRAME, _LABELED, _UNLABELED, _APPLICATION, _CONTENTS)

_BLOCK = struct.Struct("<II")
_KIND = np.dtype("<u4")
_PERIOD = struct.Struct("<q")
_TICKS_PER_SECOND = 135_000_000
_UP_AXES = {b"\0": "z", b"\1": "y"}
_MARKERS = {
    _LABELED: np.dtype([("before", "V16"), ("xyz", "<f8", 3), ("after", "V76")]),
    _UNLABELED: np.dtype([("before", "V8"), ("xyz", "<f8", 3), ("after", "V76")]),
}


def packet_size(header: bytes) -> int:
    kind, size = _BLOCK.unpack(header)
    if kind != _PACKET:
        raise NetworkError("what it sends is not DataStream, so the port may be wrong")
    return int(HEADER_BYTES + size)


def decode_objects(packet: bytes, earlier: Objects) -> Objects:
    """The packet's objects, with those of the packet before that it lists as unchanged."""
    objects, at, end = {}, HEADER_BYTES, len(packet)
    while at + _BLOCK.size <= end:  # without a Cursor, for speed
        kind, size = _BLOCK.unpack_from(packet, at)
        at += _BLOCK.size + size
        objects[kind] = packet[at - size : at]
    if at != end:
        raise MessageError("the packet ends inside an object")
    if _CONTENTS in objects:
        contents = Cursor(objects[_CONTENTS])
        contents.skip(8 * contents.u32())
        for kind in _kinds(contents):
            if kind in earlier and kind in _WANTED:
                objects.setdefault(kind, earlier[kind])
    return objects


def decode_frame(objects: Objects) -> Reading | None:
    if _FRAME not in objects:
        return None
    lists = [NO_POINTS]
    for kind, marker in _MARKERS.items():
        if kind in objects:
            cursor = Cursor(objects[kind])
            lists.append(cursor.array(marker, cursor.u32())["xyz"])
    with np.errstate(all="ignore"):  # what float32 cannot hold becomes a hidden marker
        points = np.concatenate(lists, dtype=np.float32)
    # Vicon's software counts from 1, the wire from 0.
    return Reading(Cursor(objects[_FRAME]).u32() + 1, points)


def decode_calibration(objects: Objects, earlier: Calibration) -> Calibration:
    rate, up = earlier.rate, earlier.up
    if _STREAM in objects:
        (period,) = Cursor(objects[_STREAM]).fields(_PERIOD)
        rate = _TICKS_PER_SECOND / period if period > 0 else None
    if _APPLICATION in objects and (up := _UP_AXES.get(objects[_APPLICATION][:1])) is None:
        raise MessageError("the up axis is neither Y nor Z")
    return earlier if (rate, up) == (earlier.rate, earlier.up) else Calibration(rate, 0.001, up)


def _kinds(cursor: Cursor) -> list[int]:
    kinds: list[int] = cursor.array(_KIND, cursor.u32()).tolist()
    return kinds


def _request(kind: int, body: bytes) -> bytes:
    return _BLOCK.pack(_PACKET, _BLOCK.size + len(body)) + _BLOCK.pack(kind, len(body)) + body


class Vicon(Session):
    system = System(
        name="vicon",
        software="Vicon",
        port=801,
        units="mm",
        up="z",
        if_no_answer="Check that Nexus, Tracker or Shogun runs there, "
        "and that its firewall lets the DataStream port through",
        if_no_frames="Put Nexus, Tracker or Shogun in Live mode, and check that it is not paused",
        if_no_markers="If markers are in view, set the processing level in Vicon's software "
        "to Reconstruct or higher",
    )
    calibration = Calibration(scale=0.001)

    def __init__(self, target: Target) -> None:
        self.link = TcpLink(target, packet_size)
        self._objects: Objects = {}
        self._has_read_frame = False

    def begin(self) -> None:
        greeting = self.link.receive(self.patience)
        if greeting is None:
            raise NetworkError("it accepts the connection but says nothing")
        offered = _kinds(Cursor(decode_objects(greeting, {}).get(_KINDS, b"")))
        wanted = [kind for kind in _WANTED if kind in offered]
        self.link.send(_request(_KINDS, struct.pack(f"<{1 + len(wanted)}I", len(wanted), *wanted)))
        self.link.send(_request(_REQUEST_FRAME, b"\1"))  # every frame, as it is made

    def read(self, packet: bytes) -> Reading | None:
        try:
            objects = decode_objects(packet, self._objects)
            self.calibration = decode_calibration(objects, self.calibration)
            reading = decode_frame(objects)
        except MessageError as error:
            if not self._has_read_frame:  # the axis and the rate come once, at the start
                raise NetworkError(f"its first frame is malformed: {error}") from None
            self._objects = {}  # "unchanged" must not bring back markers from before this packet
            raise
        if reading:
            self._objects, self._has_read_frame = objects, True
        return reading
