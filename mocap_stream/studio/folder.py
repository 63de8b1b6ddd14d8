"""The one folder whose recordings the studio may open, and whose label files it may save."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from mocap_stream.errors import RecordingError
from mocap_stream.models.poses import clean_label
from mocap_stream.recordings.labels import Span, labels_path, read_labels, write_labels
from mocap_stream.recordings.loading import SUFFIXES

MAX_LISTED = 5000
_MAX_FOLDERS = 5000
_TOUCHING = 1e-6


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def recordings(self) -> list[str]:
        return sorted(islice(self._walk(), MAX_LISTED), key=str.casefold)

    def recording(self, name: str) -> Path:
        path = self.root / name
        # First by the name alone: on Windows, merely resolving \\host\share contacts that host.
        is_plain = not Path(name).anchor and ".." not in Path(name).parts and "\0" not in name
        if not (is_plain and self._holds(path) and _is_recording(path.name) and path.is_file()):
            raise RecordingError(f"there is no recording {name!r} in the studio's folder")
        return path

    def read_spans(self, name: str) -> tuple[list[Span], str]:
        """The spans, and the version to give when saving them."""
        path = self._labels(name)
        version = _version(path)
        return (list(read_labels(path)) if version else []), version

    def save_spans(self, name: str, spans: list[Span], version: str) -> str:
        path = self._labels(name)
        if _version(path) != version:
            raise RecordingError(f"{path.name} was changed elsewhere: open the recording again")
        spans = _checked(spans)
        if version and not _holds_only_spans(path):
            _keep_a_copy(path)
        write_labels(path, spans)
        return _version(path)

    def _labels(self, name: str) -> Path:
        path = labels_path(self.recording(name))
        if not self._holds(path):
            raise RecordingError(f"{path.name} is a link that leads out of the studio's folder")
        return path

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def _walk(self) -> Iterator[str]:
        for place, folders, files in islice(os.walk(self.root), _MAX_FOLDERS):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(place, name) for name in files if _is_recording(name)):
                if self._holds(path):
                    yield path.relative_to(self.root).as_posix()


def _is_recording(name: str) -> bool:
    name = name.lower()
    return Path(name).suffix in SUFFIXES and not name.startswith(".") and ".labels." not in name


def _version(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _holds_only_spans(path: Path) -> bool:
    """Whether the file is just as we would write it, with no notes or columns of the user's own."""
    with TemporaryDirectory() as folder:
        write_labels(ours := Path(folder, path.name), read_labels(path))
        return ours.read_bytes().splitlines() == path.read_bytes().splitlines()


def _keep_a_copy(path: Path) -> None:
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    shutil.copy2(path, next(copy for copy in copies if not os.path.lexists(copy)))


def _checked(spans: list[Span]) -> list[Span]:
    """In order. Nothing is saved that `train` would refuse."""
    spans = sorted(
        (span._replace(label=clean_label(span.label)) for span in spans), key=lambda s: s.start
    )
    last: dict[int, Span] = {}
    for span in spans:
        if not 0 <= span.start < span.end - _TOUCHING or (
            span.performer is not None and span.performer < 1
        ):
            raise RecordingError(f"{span.label!r} at {span.start:g} s must end after it starts")
        if (before := last.get(span.performer or 1)) and before.end > span.start + _TOUCHING:
            raise RecordingError(
                f"{before.label!r} and {span.label!r} overlap at {span.start:g} s: shorten one"
            )
        last[span.performer or 1] = span
    return spans
