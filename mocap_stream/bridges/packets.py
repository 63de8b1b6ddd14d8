"""Reading a packet that may be cut short or may lie about its counts."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import MessageError

Points = NDArray[np.float32]
"""N x 3, in a capture system's own units and axes."""

XYZ = np.dtype(("<f4", 3))
NO_POINTS: Points = np.empty(0, XYZ)

_U32 = struct.Struct("<I")
_DATAGRAM_HEADER = struct.Struct("<HH")


@dataclass(slots=True)
class Reading:
    """A frame as its capture system sent it."""

    number: int
    points: Points
    hidden: NDArray[np.bool_] | None = None
    """Which of the first points the system marks as hidden. A repeat of one is hidden too."""
    seconds: float | None = None


class Cursor:
    """Little-endian reads that check the length first, so that no count can cost memory."""

    __slots__ = ("_at", "_data")

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def skip(self, size: int) -> int:
        """Moves on, and returns where it was."""
        start = self._at
        if not 0 <= size <= len(self._data) - start:
            raise MessageError(f"the packet claims {size} more bytes but has {self.left}")
        self._at = start + size
        return start

    def take(self, size: int) -> bytes:
        return self._data[self.skip(size) : self._at]

    def u32(self) -> int:
        value: int = _U32.unpack_from(self._data, self.skip(4))[0]
        return value

    def fields(self, layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack_from(self._data, self.skip(layout.size))

    def array(self, item: np.dtype[Any], count: int) -> NDArray[Any]:
        return np.frombuffer(self._data, item, count, self.skip(count * item.itemsize))

    def skip_name(self) -> None:
        end = self._data.find(0, self._at)
        if end < 0:
            raise MessageError("the packet ends inside a name")
        self._at = end + 1


def pack_datagram(kind: int, payload: bytes = b"") -> bytes:
    """NatNet and Cortex share this envelope: a kind, a length and a payload."""
    return _DATAGRAM_HEADER.pack(kind, len(payload)) + payload


def unpack_datagram(datagram: bytes) -> tuple[int, bytes]:
    cursor = Cursor(datagram)
    kind, size = cursor.fields(_DATAGRAM_HEADER)
    return kind, cursor.take(size)


def positive_float(payload: bytes | None) -> float | None:
    """A rate or a scale given as an answer, unless it is missing or absurd."""
    if payload is None or len(payload) < 4:
        return None
    value: float = struct.unpack_from("<f", payload)[0]
    return value if 1e-3 <= value <= 1e6 else None
