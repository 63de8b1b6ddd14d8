"""Our own format: a signature, then chunks that each stand alone. See docs/recordings.md."""

import logging
import mmap
import os
import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import msgspec
import numpy as np

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.errors import RecordingError
from mocap_stream.frames import NO_MARKERS, Frame, visible
from mocap_stream.recordings.recording import Note, Recording, tallied_median
from mocap_stream.space import METRES_PER_UNIT, to_stage

log = logging.getLogger(__name__)

SIGNATURE = b"\x89MOCAP\r\n"
VERSION = 1
_START = struct.Struct("<8sI")
_MARK = b"\xf0CHK"
_CHUNK = struct.Struct("<4sIIII")  # the mark, then the size and CRC-32 of the head and the body
_MAX_PART = 2**26
_CHUNK_FRAMES, _CHUNK_BYTES = 256, 2**22
_CLOCK_CHANGE = 3600.0
"""A sender's time that leaps this far ahead comes from another clock."""

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class _Opening(msgspec.Struct, tag="opening"):
    date: str | None = None
    settings: dict[str, Any] | None = None


class _Note(msgspec.Struct, tag="note"):
    kind: str
    data: dict[str, Any]


class _Frames(msgspec.Struct, tag="frames"):
    """A summary comes first, so that a long session opens without its bodies being read."""

    counts: dict[_Count, _Count]
    """How many frames have each number of markers."""
    origin: float
    """The sender's time at the start of the session."""
    end: float
    period: float
    missed: _Count
    source: str


class _Body(msgspec.Struct):
    numbers: bytes
    times: bytes
    counts: bytes
    points: bytes
    masks: list[bytes | None]


_HEADS = msgspec.msgpack.Decoder(_Opening | _Note | _Frames)
_BODIES = msgspec.msgpack.Decoder(_Body)


def opening(date: datetime | None, settings: Mapping[str, Any] | None) -> bytes:
    head = _Opening(
        date.isoformat() if date else None, None if settings is None else dict(settings)
    )
    return _START.pack(SIGNATURE, VERSION) + _chunk(head)


def note(kind: str, data: dict[str, Any]) -> bytes:
    return _chunk(_Note(kind, data))


def _chunk(summary: msgspec.Struct, body: bytes = b"") -> bytes:
    head = msgspec.msgpack.encode(summary, enc_hook=str)
    sizes = _CHUNK.pack(_MARK, len(head), zlib.crc32(head), len(body), zlib.crc32(body))
    return sizes + head + body


def missed_between(earlier: int, later: int) -> int:
    """Frame numbers skipped. A step back, or a leap of hours, is a sender starting again."""
    return later - earlier - 1 if 1 < later - earlier < 2**20 else 0


class Encoder:
    """Turns a session's frames into chunks, a few at a time."""

    def __init__(self) -> None:
        self._last: Frame | None = None
        self._origin = self._period = 0.0
        self._frames: list[Frame] = []
        self._steps: list[float] = []
        self._missed = self._size = 0

    def chunks(self, frames: Iterable[Frame]) -> Iterator[bytes]:
        for frame in frames:
            last = self._last or frame
            step = frame.time - last.time
            is_new_clock = self._last is None or not 0 <= step < _CLOCK_CHANGE
            is_full = len(self._frames) == _CHUNK_FRAMES or self._size > _CHUNK_BYTES
            if self._frames and (is_full or is_new_clock or frame.source != last.source):
                yield self._close()
            if self._last is None:
                self._origin = frame.time
            elif is_new_clock:
                # Times run on, by a step that the pipeline's clock treats just as it did the leap.
                step = self._period if step < 0 else 2 * LONGEST_GAP
                self._origin = frame.time - (last.time - self._origin + step)
            elif step <= LONGEST_GAP:
                self._period = step
                self._steps.append(step)
            self._missed += missed_between(last.number, frame.number)
            self._size += frame.markers.nbytes + len(frame.mask or b"")
            self._frames.append(frame)
            self._last = frame
        if self._frames:
            yield self._close()

    def _close(self) -> bytes:
        frames, last = self._frames, self._frames[-1]
        markers = [frame.markers for frame in frames]
        points = np.concatenate(markers)
        if not np.isfinite(points).all():
            markers, points = list(map(visible, markers)), visible(points)
        counts, masks = list(map(len, markers)), [frame.mask for frame in frames]
        body = _Body(
            numbers=struct.pack(f"<{len(frames)}Q", *(frame.number % 2**64 for frame in frames)),
            times=struct.pack(f"<{len(frames)}d", *(frame.time for frame in frames)),
            counts=struct.pack(f"<{len(frames)}I", *counts),
            points=points.astype("<f4", copy=False).tobytes(),
            masks=masks if masks.count(None) < len(masks) else [],
        )
        end, period = float(last.time - self._origin), _usual(self._steps)
        head = _Frames(Counter(counts), float(self._origin), end, period, self._missed, last.source)
        self._frames, self._steps, self._missed, self._size = [], [], 0, 0
        return _chunk(head, msgspec.msgpack.encode(body))


def _usual(steps: list[float]) -> float:
    """The frame period. Times of arrival jitter, so for them only the mean says anything."""
    if not steps:
        return 0.0
    middle = sorted(steps)[(len(steps) - 1) // 2]
    regular = [step for step in steps if abs(step - middle) < middle / 1000]
    steps = regular if len(regular) > len(steps) * 0.6 else steps
    return float(sum(steps) / len(steps))


def encode(recording: Recording) -> Iterator[bytes]:
    yield opening(recording.date, recording.settings)
    frames, encoder, done = iter(recording), Encoder(), 0
    for each in recording.notes:
        yield from encoder.chunks(islice(frames, each.frame - done))
        yield note(each.kind, each.data)
        done = each.frame
    yield from encoder.chunks(frames)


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
                if isinstance(head, _Frames):
                    frames = sum(head.counts.values())
                    for count, often in head.counts.items():
                        counts[count] += often
                    if head.period > 1e-6:
                        periods[float(f"{head.period:.6g}")] += frames
                    self._length, end = self._length + frames, head.end
                    self.missed += head.missed
                elif isinstance(head, _Note):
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
                if not isinstance(head, _Frames):
                    continue
                try:
                    yield from self._frames(head, file.read(size), checksum, number)
                except (ValueError, msgspec.DecodeError):
                    log.warning(f"{self.path}: damaged at {time:.1f} s; those frames are empty")
                    times = np.linspace(time, head.end, sum(head.counts.values()) + 1)[1:]
                    for index, time in enumerate(times.tolist(), number):
                        yield Frame(index, time, NO_MARKERS, None, head.source)
                number, time = number + sum(head.counts.values()), head.end

    def _frames(self, head: _Frames, data: bytes, checksum: int, first: int) -> list[Frame]:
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

    def _chunks(self, file: BinaryIO) -> Iterator[tuple[_Opening | _Note | _Frames, int, int]]:
        """Each whole chunk's head, and the size and checksum of the body, which `file` is at."""
        signature, version = _START.unpack(file.read(_START.size).ljust(_START.size, b"\0"))
        if signature != SIGNATURE:
            raise RecordingError("it is not a .mocap file: make one with `record` or `convert`")
        if version > VERSION:
            raise RecordingError(f"it is of format version {version}: update mocap-stream")
        place, self._unreadable = _START.size, 0
        while place < self._size:
            file.seek(place)
            sizes = _CHUNK.unpack(file.read(_CHUNK.size).ljust(_CHUNK.size, b"\0"))
            mark, head_size, head_checksum, body_size, body_checksum = sizes
            end = place + _CHUNK.size + head_size + body_size
            is_whole = mark == _MARK and end <= self._size and max(head_size, body_size) < _MAX_PART
            head = _head(file.read(head_size), head_checksum) if is_whole else None
            if head is None:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
                    end = whole.find(_MARK, place + 1)
                end = self._size if end < 0 else end
                self._unreadable += end - place
            else:
                yield head, body_size, body_checksum
            place = end


def _head(data: bytes, checksum: int) -> _Opening | _Note | _Frames | None:
    try:
        head: _Opening | _Note | _Frames = _HEADS.decode(data)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    is_too_long = isinstance(head, _Frames) and sum(head.counts.values()) > _CHUNK_FRAMES
    return None if is_too_long or zlib.crc32(data) != checksum else head
