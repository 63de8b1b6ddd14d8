"""Reading a .mocap file, past whatever is damaged."""

import logging
import mmap
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from mocap_stream.errors import RecordingError
from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.recordings.formats.mocap.layout import (
    CHUNK,
    CHUNK_FRAMES,
    MARK,
    SIGNATURE,
    START,
    VERSION,
    Body,
    FramesHead,
    Head,
    NoteHead,
)
from mocap_stream.recordings.recording import Note, Recording, tallied_median
from mocap_stream.space import METRES_PER_UNIT, to_stage

log = logging.getLogger(__name__)

_MAX_PART = 2**26
_HEADS = msgspec.msgpack.Decoder(Head)
_BODIES = msgspec.msgpack.Decoder(Body)


class Session(Recording):
    """Read from the disk on every pass, so that memory does not grow with its length."""

    format = "mocap"

    def __init__(self, path: Path, up: str = "z", units: str = "m", floor: float = 0.0) -> None:
        self.path, self.up, self.units, self.floor = path, up, units, floor
        self._space = (METRES_PER_UNIT[units], up, floor)
        self._length, self._unreadable, end = 0, 0, 0.0
        notes, counts, periods = [], Counter[int](), Counter[float]()
        with path.open("rb") as file:
            self._size = os.fstat(file.fileno()).st_size  # it may still be growing
            for head, _, _ in self._chunks(file):
                if isinstance(head, FramesHead):
                    frames = sum(head.counts.values())
                    for count, often in head.counts.items():
                        counts[count] += often
                    if head.period > 1e-6:
                        periods[float(f"{head.period:.6g}")] += frames
                    self._length, end = self._length + frames, head.end
                    self.missed += head.missed
                elif isinstance(head, NoteHead):
                    notes.append(Note(self._length, end, head.kind, head.data))
                else:
                    self.date = datetime.fromisoformat(head.date) if head.date else None
                    self.settings = head.settings
        if not self._length and self._unreadable:
            raise RecordingError("it is damaged, or cut off before its first frames: copy it again")
        if not self._length:
            raise RecordingError("it has no frames: nothing was on the feed while it was recorded")
        if self._unreadable:
            log.warning(f"{path}: passed over {self._unreadable:,} damaged or unfinished bytes")
        period = tallied_median(periods) or end / max(self._length - 1, 1)
        self.rate = float(f"{1 / period:.5g}") if period > 1e-6 else 0.0
        self.duration, self.notes = end + period, notes
        self.markers, self.most_markers = tallied_median(counts) or 0, max(counts)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Frame]:
        number, time = 0, 0.0
        with self.path.open("rb") as file:
            for head, size, checksum in self._chunks(file):
                if not isinstance(head, FramesHead):
                    continue
                try:
                    yield from self._frames(head, file.read(size), checksum, number)
                except (ValueError, msgspec.DecodeError):
                    log.warning(f"{self.path}: damaged at {time:.1f} s; those frames are empty")
                    times = np.linspace(time, head.end, sum(head.counts.values()) + 1)[1:]
                    for index, time in enumerate(times.tolist(), number):
                        yield Frame(index, time, NO_MARKERS, None, head.source)
                number, time = number + sum(head.counts.values()), head.end

    def _frames(self, head: FramesHead, data: bytes, checksum: int, first: int) -> list[Frame]:
        if zlib.crc32(data) != checksum:
            raise ValueError("wrong checksum")
        body = _BODIES.decode(data)
        times = (np.frombuffer(body.times, "<f8") - head.origin).tolist()
        ends = np.frombuffer(body.counts, "<u4").cumsum().tolist()
        points = np.frombuffer(body.points, "<f4").reshape(-1, 3)
        if self._space != (1, "z", 0):
            points = to_stage(points, *self._space)
        numbers = range(first, first + sum(head.counts.values()))
        masks = body.masks or [None] * len(times)
        return [
            Frame(number, time, points[start:end], mask, head.source)
            for number, time, (start, end), mask in zip(
                numbers, times, pairwise([0, *ends]), masks, strict=True
            )
        ]

    def _chunks(self, file: BinaryIO) -> Iterator[tuple[Head, int, int]]:
        """Each whole chunk's head, and the size and checksum of the body, which `file` is at."""
        signature, version = START.unpack(file.read(START.size).ljust(START.size, b"\0"))
        if signature != SIGNATURE:
            raise RecordingError("it is not a .mocap file: make one with `record` or `convert`")
        if version > VERSION:
            raise RecordingError(f"it is of format version {version}: update mocap-stream")
        place, self._unreadable = START.size, 0
        while place < self._size:
            file.seek(place)
            sizes = CHUNK.unpack(file.read(CHUNK.size).ljust(CHUNK.size, b"\0"))
            mark, head_size, head_checksum, body_size, body_checksum = sizes
            end = place + CHUNK.size + head_size + body_size
            is_whole = mark == MARK and end <= self._size and max(head_size, body_size) < _MAX_PART
            head = _head(file.read(head_size), head_checksum) if is_whole else None
            if head is None:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
                    end = whole.find(MARK, place + 1)
                end = self._size if end < 0 else end
                self._unreadable += end - place
            else:
                yield head, body_size, body_checksum
            place = end


def _head(data: bytes, checksum: int) -> Head | None:
    try:
        head: Head = _HEADS.decode(data)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    is_too_long = isinstance(head, FramesHead) and sum(head.counts.values()) > CHUNK_FRAMES
    return None if is_too_long or zlib.crc32(data) != checksum else head
