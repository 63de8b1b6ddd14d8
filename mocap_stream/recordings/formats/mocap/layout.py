"""The parts of a .mocap file."""

import struct
from typing import Annotated, Any

import msgspec

SIGNATURE = b"\x89MOCAP\r\n"
VERSION = 1
START = struct.Struct("<8sI")
MARK = b"\xf0CHK"
CHUNK = struct.Struct("<4sIIII")  # the mark, then the size and CRC-32 of the head and the body
CHUNK_FRAMES = 256

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class OpeningHead(msgspec.Struct, tag="opening"):
    date: str | None = None
    settings: dict[str, Any] | None = None


class NoteHead(msgspec.Struct, tag="note"):
    kind: str
    data: dict[str, Any]


class FramesHead(msgspec.Struct, tag="frames"):
    """A summary comes first, so that a long session opens without its bodies being read."""

    counts: dict[_Count, _Count]
    """How many frames have each number of markers."""
    origin: float
    """The sender's time at the start of the session."""
    end: float
    period: float
    missed: _Count
    source: str


class Body(msgspec.Struct):
    numbers: bytes
    times: bytes
    counts: bytes
    points: bytes
    masks: list[bytes | None]


Head = OpeningHead | NoteHead | FramesHead
