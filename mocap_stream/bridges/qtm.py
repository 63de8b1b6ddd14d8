"""Qualisys's real-time protocol, over TCP: QTM.

The vendor's `qtm-rt` is this module's yardstick in the tests, but not its client: one packet that
states a length of zero keeps that package in a loop for ever.
"""

import re
import struct

import numpy as np

from mocap_stream.bridges.links import HEADER_BYTES, TcpLink
from mocap_stream.bridges.packets import NO_POINTS, XYZ, Cursor, Reading
from mocap_stream.bridges.session import Calibration, Session, System
from mocap_stream.bridges.target import Target
from mocap_stream.errors import ConfigError, NetworkError

_ERROR, _COMMAND, _XML, _DATA, _EVENT = 0, 1, 2, 3, 6
_HEADER = struct.Struct("<II")
_FRAME = struct.Struct("<qII")
_MARKERS = {1: np.dtype([("xyz", XYZ)]), 2: np.dtype([("xyz", XYZ), ("id", "V4")])}
# Connected, capture started, playback started, camera settings changed.
_NEW_SETTINGS_EVENTS = (b"\x01", b"\x03", b"\x08", b"\x0b")
_VERSIONS = [f"1.{minor}" for minor in range(25, 7, -1)]
_WELCOME = b"QTM RT Interface connected"
_GET_PARAMETERS = "getparameters general 3d"


def packet_size(header: bytes) -> int:
    return int(_HEADER.unpack(header)[0])


def decode_frame(body: bytes) -> Reading:
    """Labeled and unlabeled markers. A hidden one is NaN."""
    cursor = Cursor(body)
    microseconds, number, components = cursor.fields(_FRAME)
    lists = [NO_POINTS]
    for _ in range(components):
        size, kind = cursor.fields(_HEADER)
        component = Cursor(cursor.take(size - _HEADER.size))
        if kind in _MARKERS:
            count = component.u32()
            component.skip(4)  # the cameras' health
            lists.append(component.array(_MARKERS[kind], count)["xyz"])
    return Reading(number, np.concatenate(lists), seconds=microseconds / 1e6)


def decode_calibration(xml: bytes) -> Calibration:
    # Two fixed leaves need no parser, which would stop at a marker name in a Windows code page.
    rate = re.search(rb"<Frequency>\s*(\d{1,6}(?:\.\d+)?)\s*<", xml)
    up = re.search(rb"<AxisUpwards>\s*\+?(-?[XYZ])\s*<", xml)
    return Calibration(
        float(rate[1]) or None if rate else None, 0.001, up[1].decode().lower() if up else None
    )


class Qtm(Session):
    system = System(
        name="qtm",
        software="QTM",
        port=22223,
        units="mm",
        up="z",
        if_no_answer="Check that QTM runs there, and that its firewall lets the port through. The "
        "port is one above the base port under Project Options > Real-Time Output",
        if_no_frames="In QTM, start a preview or a capture (File > New), "
        "or play a file with real-time output",
        if_no_markers="If markers are in view, tick Track each frame (3D) among the real time "
        "actions in QTM's Project Options > Processing",
    )

    def __init__(self, target: Target) -> None:
        self._target = target
        self.link = TcpLink(target, packet_size)

    def begin(self) -> None:
        if all(self._ask(f"version {version}")[0] == _ERROR for version in _VERSIONS):
            raise ConfigError(
                f"{self._target} speaks none of QTM's protocols {_VERSIONS[-1]} to {_VERSIONS[0]}. "
                "Update QTM, or check the port"
            )
        kind, parameters = self._ask(_GET_PARAMETERS)
        if kind != _XML:
            raise NetworkError(f"it gives no settings ({_quoted(parameters)}); start a preview")
        self.calibration = decode_calibration(parameters)
        self._send("streamframes allframes 3d 3dnolabels")

    def read(self, packet: bytes) -> Reading | None:
        kind, body = _split(packet)
        if kind == _DATA:
            return decode_frame(body)
        if kind == _EVENT and body in _NEW_SETTINGS_EVENTS:
            self._send(_GET_PARAMETERS)
        elif kind == _XML:
            self.calibration = decode_calibration(body)
        elif kind == _ERROR:
            raise NetworkError(f"it says {_quoted(body)}")
        return None

    def _send(self, command: str) -> None:
        body = command.encode() + b"\0"
        self.link.send(_HEADER.pack(_HEADER.size + len(body), _COMMAND) + body)

    def _ask(self, command: str) -> tuple[int, bytes]:
        self._send(command)
        for kind, body in map(_split, self.packets_within(self.patience)):
            if kind in (_ERROR, _COMMAND, _XML) and not body.startswith(_WELCOME):
                if kind == _ERROR and command.startswith("version") and b"ersion" not in body:
                    raise NetworkError(f"it says {_quoted(body)}")  # such as too many clients
                return kind, body
        raise NetworkError("it accepts the connection but does not answer")


def _split(packet: bytes) -> tuple[int, bytes]:
    return Cursor(packet).fields(_HEADER)[1], packet[HEADER_BYTES:]


def _quoted(text: bytes) -> str:
    return repr(text[:200].rstrip(b"\0").decode(errors="replace"))
