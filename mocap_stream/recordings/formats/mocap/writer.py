"""Frames and notes as the chunks of a .mocap file."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.frames import Frame, visible
from mocap_stream.recordings.formats.mocap.layout import (
    CHUNK,
    CHUNK_FRAMES,
    MARK,
    SIGNATURE,
    START,
    VERSION,
    Body,
    FramesHead,
    NoteHead,
    OpeningHead,
)
from mocap_stream.recordings.recording import Recording

_CHUNK_BYTES = 2**22
_CLOCK_CHANGE = 3600.0
"""A sender's time that leaps this far ahead comes from another clock."""


def opening(date: datetime | None, settings: Mapping[str, Any] | None) -> bytes:
    head = OpeningHead(
        date.isoformat() if date else None, None if settings is None else dict(settings)
    )
    return START.pack(SIGNATURE, VERSION) + _chunk(head)


def note(kind: str, data: dict[str, Any]) -> bytes:
    return _chunk(NoteHead(kind, data))


def _chunk(summary: msgspec.Struct, body: bytes = b"") -> bytes:
    head = msgspec.msgpack.encode(summary, enc_hook=str)
    sizes = CHUNK.pack(MARK, len(head), zlib.crc32(head), len(body), zlib.crc32(body))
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
            is_full = len(self._frames) == CHUNK_FRAMES or self._size > _CHUNK_BYTES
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
        body = Body(
            numbers=struct.pack(f"<{len(frames)}Q", *(frame.number % 2**64 for frame in frames)),
            times=struct.pack(f"<{len(frames)}d", *(frame.time for frame in frames)),
            counts=struct.pack(f"<{len(frames)}I", *counts),
            points=points.astype("<f4", copy=False).tobytes(),
            masks=masks if masks.count(None) < len(masks) else [],
        )
        end, period = float(last.time - self._origin), _usual(self._steps)
        head = FramesHead(
            Counter(counts), float(self._origin), end, period, self._missed, last.source
        )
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
