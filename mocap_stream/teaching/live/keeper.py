"""The model being taught, its file, and the way back."""

import os
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path

from mocap_stream.errors import ModelError
from mocap_stream.models.file import load_model, save_model
from mocap_stream.models.model import Model
from mocap_stream.models.repertoire import repertoire
from mocap_stream.recognition.methods import up_to_date
from mocap_stream.settings import Settings
from mocap_stream.teaching.edits import restore

UNDO_STEPS = 50


class Keeper:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings = path, settings
        self._history: deque[tuple[str, Model]] = deque(maxlen=UNDO_STEPS)
        self._stamp = self._stamp_on_disk()
        self.model = up_to_date(load_model(path) if self._stamp else Model())
        self.unsaved: str | None = None
        """Why the last save failed."""

    @property
    def undoes(self) -> str | None:
        return self._history[-1][0] if self._history else None

    def edit(
        self, description: str, change: Callable[[Model], Model], *, is_gradual: bool = False
    ) -> None:
        """Gradual edits in a row are one step back, or a fader would crowd out all the others."""
        self._take_outside_changes()
        changed = self._checked(change(self.model))
        if not (is_gradual and description == self.undoes):
            self._history.append((description, self.model))
        self.model = changed

    def undo(self) -> None:
        self._take_outside_changes()
        if not self._history:
            raise ModelError("there is nothing to undo")
        self.model = self._checked(restore(self.model, self._history[-1][1]))
        self._history.pop()

    def save(self) -> None:
        try:
            if self._has_changed_outside():
                raise OSError(0, "another program has changed it")
            save_model(self.model, self._path)
        except OSError as error:
            self.unsaved = f"cannot save {self._path}: {error.strerror or error}"
        else:
            self.unsaved, self._stamp = None, self._stamp_on_disk()

    def rescue(self) -> Path:
        """Save to a new file in the temporary folder, which is likely to be on another disk."""
        handle, name = tempfile.mkstemp(".model", f"{self._path.stem}-")
        os.close(handle)
        save_model(self.model, name)
        return Path(name)

    def _checked(self, model: Model) -> Model:
        repertoire(model, self._settings)  # the config may pin a slug or index that is now taken
        return model

    def _take_outside_changes(self) -> None:
        """Build on what `train --update` has added meanwhile, rather than write over it."""
        if self._has_changed_outside() and not self.unsaved:
            stamp = self._stamp_on_disk()
            self.model, self._stamp = up_to_date(load_model(self._path)), stamp
            self._history.clear()

    def _has_changed_outside(self) -> bool:
        return self._stamp_on_disk() not in (None, self._stamp)

    def _stamp_on_disk(self) -> tuple[int, int] | None:
        if not self._path.is_file():
            return None
        status = self._path.stat()
        return status.st_mtime_ns, status.st_size
