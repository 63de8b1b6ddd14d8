"""The frame message: one msgpack map."""

import math
from typing import Any

import msgpack
import numpy as np

from mocap_stream.errors import MessageError
from mocap_stream.frames import MAX_MARKERS, NO_MARKERS, Frame, Markers
from mocap_stream.space import METRES_PER_UNIT, UP_AXES, to_stage

MAX_MESSAGE_BYTES = 4 * 2**20
_MAX_KEYS = 256
_MAX_SOURCE_LENGTH = 200
_XYZ = np.dtype(("<f4", 3))
_HIDDEN = (math.nan,) * 3


def encode(frame: Frame) -> bytes:
    message: dict[str, object] = {"frame": frame.number, "time": frame.time}
    if frame.mask is None:
        message["markers"] = frame.markers.astype("<f4", copy=False).tobytes()
    else:
        message["mask"] = frame.mask
    if frame.source:
        message["source"] = frame.source
    packed: bytes = msgpack.packb(message)
    return packed


def decode(data: bytes, arrival: float) -> Frame:
    """The frame in `data`, in metres with Z up. `arrival` stands in for a missing time."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise MessageError(f"a message of {len(data)} bytes is over {MAX_MESSAGE_BYTES}")
    try:
        message = msgpack.unpackb(
            data, max_array_len=MAX_MARKERS, max_map_len=_MAX_KEYS, strict_map_key=False
        )
    except (ValueError, TypeError) as error:
        raise MessageError(f"not msgpack, or past a size limit ({error})") from None
    if type(message) is not dict:
        raise MessageError("the message must be a msgpack map")

    number, time = message.get("frame"), message.get("time")
    if type(number) is not int:
        if type(number) is not float or not number.is_integer():  # JavaScript has only floats
            raise MessageError("`frame` must be an integer")
        number = int(number)
    if time is None:
        time = arrival
    elif type(time) not in (float, int) or not math.isfinite(time):
        raise MessageError("`time` must be a finite number of seconds")
    source = message.get("source")
    source = source[:_MAX_SOURCE_LENGTH] if type(source) is str else ""

    if message.get("markers") is not None:
        return Frame(number, float(time), _markers(message), None, source)
    if type(message.get("mask")) is bytes:
        return Frame(number, float(time), NO_MARKERS, message["mask"], source)
    raise MessageError("the message needs `markers`, or `mask` as PNG bytes")


def _markers(message: dict[str, Any]) -> Markers:
    given = message["markers"]
    if type(given) is not bytes:
        markers = _from_rows(given)
    elif len(given) % _XYZ.itemsize or len(given) > MAX_MARKERS * _XYZ.itemsize:
        raise MessageError(f"`markers` must be 12 bytes a marker, and at most {MAX_MARKERS}")
    else:
        markers = np.frombuffer(given, _XYZ)

    units, up = message.get("units") or "m", message.get("up") or "z"
    if units == "m" and up == "z":
        return markers
    if type(units) is not str or units.lower() not in METRES_PER_UNIT:
        raise MessageError("`units` must be mm, cm or m")
    if type(up) is not str or up.lower() not in UP_AXES:
        raise MessageError("`up` must be x, y or z")
    return to_stage(markers, METRES_PER_UNIT[units.lower()], up.lower())


def _from_rows(rows: Any) -> Markers:
    if rows == []:
        return NO_MARKERS
    try:
        with np.errstate(over="ignore"):
            markers = np.array([_HIDDEN if row is None else row for row in rows], np.float32)
        if markers.ndim == 2 and markers.shape[1] == 3:
            return markers
    except (ValueError, TypeError):
        pass
    raise MessageError("`markers` must be bin, or an array of [x, y, z]")
