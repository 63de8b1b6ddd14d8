"""C3D. The library reads the parameters; the points are decoded here, many frames at a time."""

import math
import os
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import c3d
import numpy as np
from numpy.typing import NDArray

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.model_points import is_unlabelled, physical
from mocap_stream.recordings.tracks import Tracks, pack

OUR_SOFTWARE = "mocap-stream"
BLOCK = 512
MAX_WORD = 65535
_NOT_MARKERS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS")
_READ_BYTES = 2**19
_MARKER_SET = 20


def is_c3d(start: bytes) -> bool:
    return len(start) > 1 and start[1] == 0x50 and start[0] < 32


class _Parameters(c3d.Reader):  # type: ignore[misc]
    def __init__(self, file: BinaryIO) -> None:
        # Some exporters cut the last parameter short. Those before it are all that we need.
        with suppress(struct.error), warnings.catch_warnings(action="ignore"):
            super().__init__(file)

    def _check_metadata(self) -> None:
        """The library refuses files for faults in analog settings, which we never use."""

    def texts(self, name: str) -> list[str]:
        """A list of texts, which goes on in NAME2, NAME3... after each 255."""
        texts: list[str] = []
        for part in count(1):
            parameter = self.get(f"{name}{part}" if part > 1 else name)
            if parameter is None:
                break
            data = parameter.bytes
            size = parameter.dimensions[0] if parameter.dimensions else 1
            texts += (
                data[start : start + size].decode(errors="replace").strip("\0 ")
                for start in range(0, len(data), max(size, 1))
            )
        return texts

    def text(self, name: str) -> str:
        return "".join(self.texts(name)[:1])

    def count(self, name: str) -> int | None:
        """A whole number that is too large for one word: a float, or else two words."""
        parameter = self.get(name)
        if parameter is None or len(parameter.bytes) != 4:
            return None
        if parameter.bytes_per_element == 4:
            return int(parameter.float_value)
        low, high = map(int, parameter.uint16_array)
        return low + (high << 16)


def read(path: Path) -> Tracks:
    with path.open("rb") as file:
        try:
            parameters = _Parameters(file)
            points = _Points(file, parameters)
            names = parameters.texts("POINT:LABELS")[: points.width]
            columns = _marker_columns(parameters, names, points)
            rate = float(f"{parameters.header.frame_rate or parameters.point_rate:.7g}")
        except (RecordingError, OSError):
            raise
        except Exception as error:  # the library checks little, and so fails in many ways
            raise RecordingError(
                f"the C3D library cannot read it ({error}): export it again, or as TRC"
            ) from None
        packed = pack(points.markers(columns), [names[column] for column in columns])

    maker = parameters.text("MANUFACTURER:COMPANY").lower()
    is_ours = parameters.text("MANUFACTURER:SOFTWARE") == OUR_SOFTWARE
    # Y_SCREEN only says how to draw the take. Vicon sets it to the up axis; +Y is often a default.
    screen = parameters.text("POINT:Y_SCREEN").lower()
    says_up = (is_ours or "vicon" in maker) and screen in ("+y", "+z")
    return Tracks(
        format="C3D",
        packed=packed,
        rate=rate,
        promised=points.promised,
        units=parameters.text("POINT:UNITS"),
        up=screen[1] if says_up else None,
        usual_up="z" if screen == "+z" or "qualisys" in maker else None,
        floor=0.0 if is_ours else None,
    )


def _marker_columns(parameters: _Parameters, names: list[str], points: "_Points") -> list[int]:
    names += (f"*{column}" for column in range(len(names), points.width))
    computed = {name for kind in _NOT_MARKERS for name in parameters.texts(f"POINT:{kind}") if name}
    # Cortex cuts labels to four letters, and keeps the whole name as the description.
    descriptions = parameters.texts("POINT:DESCRIPTIONS")
    virtual = set(range(len(descriptions))) - set(
        physical([text if text.startswith("V_") else "" for text in descriptions])
    )
    columns = [
        column
        for column in physical(names)
        if names[column] not in computed and column not in virtual
    ]
    # What cameras saw has a residual. Filtering wipes it, so a few leftovers prove nothing.
    is_measured = points.have_residuals()
    labelled = [column for column in columns if not is_unlabelled(names[column])]
    if labelled and is_measured[labelled].sum() >= min(len(labelled) / 2, _MARKER_SET):
        return [column for column in columns if is_measured[column]]
    return columns


class _Points:
    """The data section: four words for each point, then the analog samples, frame after frame."""

    def __init__(self, file: BinaryIO, parameters: _Parameters) -> None:
        header, processor = parameters.header, parameters.proc_type
        self._file, self._scale = file, float(header.scale_factor)
        self.width = int(header.point_count)
        if not self.width:
            raise RecordingError("there are no markers in it: export it with their trajectories")
        if header.data_block < 3 or not 0 < abs(self._scale) < math.inf:
            raise RecordingError("its C3D header is damaged: export it again")
        self._is_dec = self._scale < 0 and processor == "DEC"
        self._word = np.dtype(("<>"[processor == "MIPS"]) + ("f4" if self._scale < 0 else "i2"))
        self._frame_size = (4 * self.width + int(header.analog_count)) * self._word.itemsize
        self._start = (int(header.data_block) - 1) * BLOCK
        stored = max(os.fstat(file.fileno()).st_size - self._start, 0) // self._frame_size
        self.promised = _promised(parameters, stored) or self._without_padding(stored)
        self._length = min(self.promised, stored)

    def markers(self, columns: Sequence[int]) -> Iterator[NDArray[np.float32]]:
        for block in self._blocks():
            words = block.take(columns, axis=1)
            with np.errstate(all="ignore"):
                points = np.multiply(words[..., :3], max(self._scale, 0) or 1, dtype=np.float32)
                points[words[..., 3] < 0] = np.nan
            yield points

    def have_residuals(self) -> NDArray[np.bool_]:
        found = np.zeros(self.width, bool)
        for block in self._blocks():
            with np.errstate(invalid="ignore"):
                word = block[..., 3].astype(np.int32)  # cameras in the high byte
            found |= ((word > 0) & (word & 0xFF > 0)).any(axis=0)
        return found

    def _blocks(self) -> Iterator[NDArray[Any]]:
        self._file.seek(self._start)
        step = max(_READ_BYTES // self._frame_size, 1)
        for first in range(0, self._length, step):
            frames = min(step, self._length - first)
            data = self._file.read(frames * self._frame_size)
            words = (
                c3d.c3d.DEC_to_IEEE_BYTES(data) if self._is_dec else np.frombuffer(data, self._word)
            )
            yield words.reshape(frames, -1)[:, : 4 * self.width].reshape(frames, -1, 4)

    def _without_padding(self, stored: int) -> int:
        spare = min(BLOCK // self._frame_size, stored)
        self._file.seek(self._start + (stored - spare) * self._frame_size)
        filled = len(self._file.read(spare * self._frame_size).rstrip(b"\0"))
        return stored - spare + math.ceil(filled / self._frame_size)


def _promised(parameters: _Parameters, stored: int) -> int | None:
    """The frame count. The header's has 16 bits, and writers go past that in several ways."""
    header = parameters.header
    short = int(header.last_frame) - int(header.first_frame) + 1
    if header.last_frame < MAX_WORD and short > 0 and stored - short <= MAX_WORD:
        return short
    first, last = (parameters.count(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END"))
    counts = (
        None if first is None or last is None else last - first + 1,
        parameters.count("POINT:LONG_FRAMES"),
        parameters.count("POINT:FRAMES"),
    )
    return next((each for each in counts if each and each > max(short, 0)), None)
