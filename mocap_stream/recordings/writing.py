"""Saving a recording in the format that the file's name asks for."""

import os
from pathlib import Path

from tqdm import tqdm

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats import c3d_writer, trc
from mocap_stream.recordings.formats.mocap import writer as mocap_writer
from mocap_stream.recordings.grid import Grid
from mocap_stream.recordings.recording import Recording
from mocap_stream.saving import replacing


def save_recording(
    recording: Recording, path: str | os.PathLike[str], *, up: str = "z", progress: bool = False
) -> None:
    """A file that is already at `path` is replaced, but only by a complete one."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix == ".mocap":
        parts = mocap_writer.encode(recording)
    elif suffix == ".c3d":
        parts = c3d_writer.encode(Grid(recording, up))
    elif suffix == ".trc":
        parts = trc.encode(Grid(recording, up), path.name)
    else:
        raise RecordingError(f"{path} names no format to write: end it in .c3d, .trc or .mocap")
    shown = tqdm(unit="B", unit_scale=True, delay=1, leave=False, disable=not progress or None)
    with replacing(path) as file, shown:
        for part in parts:
            shown.update(file.write(part))
