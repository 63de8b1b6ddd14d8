"""Saving a live session as it happens, without ever making the caller wait for the disk."""

import os
import threading
from collections import deque
from collections.abc import Mapping
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from mocap_stream.errors import RecordingError
from mocap_stream.frames import Frame
from mocap_stream.recordings.formats.mocap import writer

_WRITE_EVERY = 0.4
_MAX_BACKLOG_BYTES = 2**29
_FRAME_OVERHEAD = 300


class Recorder:
    """Appends to a .mocap file from a thread. Whatever has been written stays readable."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        overwrite: bool = False,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.path = Path(path)
        self.frames = 0
        self.missed = 0
        """Frames that the sender numbered, but that were never added."""
        self.failure: str | None = None
        """Why recording has stopped, once it has."""
        if self.path.suffix.lower() != ".mocap":
            raise RecordingError(f"{path}: record to a .mocap file; `convert` makes other formats")
        if self.path.exists() and not overwrite:
            raise RecordingError(f"{path} already exists: choose another name")
        # Opened without emptying it: an old recording gives way only once a frame has arrived.
        self._is_new = not self.path.exists()
        self._file = self.path.open("xb" if self._is_new else "r+b", buffering=0)
        self._opening = writer.opening(datetime.now().astimezone(), settings)
        self._encoder = writer.Encoder()
        self._waiting: deque[Frame | bytes] = deque()
        self._number = self._added_bytes = self._written_bytes = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_writing, name="recorder", daemon=True)
        self._thread.start()

    def add(self, frame: Frame) -> None:
        if self.failure:
            return
        if self.frames:
            self.missed += writer.missed_between(self._number, frame.number)
        self._number = frame.number
        self._waiting.append(frame)
        self.frames += 1
        self._added_bytes += _FRAME_OVERHEAD + frame.markers.nbytes + len(frame.mask or b"")
        if self._added_bytes - self._written_bytes > _MAX_BACKLOG_BYTES:
            self._fail("the disk cannot keep up")

    def note(self, kind: str, /, **data: object) -> None:
        """Keep something that happened after the last frame, such as a control message."""
        if not self.failure:
            self._waiting.append(writer.note(kind, data))

    def summary(self) -> str:
        if not self.frames:
            return "No frame came, so nothing was saved"
        gaps = f"{self.missed:,} never arrived" if self.missed else "none is missing"
        return f"Saved {self.frames:,} frames as {self.path}; {gaps}"

    def close(self) -> None:
        """Write what is left. If no frame ever came, no file is left behind."""
        self._closing.set()
        self._thread.join()
        self._file.close()
        if self._is_new and not self.frames:
            self.path.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _keep_writing(self) -> None:
        is_last = False
        try:
            while not is_last:
                is_last = self._closing.wait(_WRITE_EVERY)
                if self.frames and self._waiting:
                    self._write_waiting()
        except OSError as error:
            self._fail(error.strerror or str(error))
            self._waiting.clear()

    def _write_waiting(self) -> None:
        if self._opening:
            self._file.truncate(0)
            self._write(self._opening)
            self._opening = b""
        added_bytes = self._added_bytes
        waiting: Any = (self._waiting.popleft() for _ in range(len(self._waiting)))
        for kind, entries in groupby(waiting, type):
            for chunk in entries if kind is bytes else self._encoder.chunks(entries):
                self._write(chunk)
        os.fsync(self._file.fileno())
        self._written_bytes = added_bytes

    def _write(self, data: bytes) -> None:
        while data:
            data = data[self._file.write(data) :]

    def _fail(self, cause: str) -> None:
        self.failure = f"recording to {self.path} has stopped: {cause}. What was saved still opens"
