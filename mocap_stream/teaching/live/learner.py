"""The learner's process: it collects a demonstration, edits the model and saves it."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from mocap_stream.errors import MocapError, ModelError
from mocap_stream.frames import Frame
from mocap_stream.processes import Channel, finishing
from mocap_stream.recognition.methods import method_of
from mocap_stream.settings import Settings
from mocap_stream.teaching import edits
from mocap_stream.teaching.examples import demonstrated
from mocap_stream.teaching.live.keeper import Keeper
from mocap_stream.teaching.live.messages import Answer, Begin, Learned, Notes, Request
from mocap_stream.teaching.live.portraits import portraits
from mocap_stream.teaching.live.warming import warm_up, warm_up_for_masks

_RETRY_SECONDS = 2.0

log = logging.getLogger(__name__)


async def main(channel: Channel, path: Path, settings: Settings) -> None:
    try:
        keeper = Keeper(path, settings)
    except (MocapError, OSError) as error:
        channel.send(Answer(str(error)))
        await channel.receive()  # stay until the service has read it
    else:
        await Learner(channel, keeper).run()


class Learner:
    def __init__(self, channel: Channel, keeper: Keeper) -> None:
        self._channel, self._keeper = channel, keeper
        self._frames: list[Frame] = []
        self._has_seen_masks = False
        self._advice: tuple[str, ...] = ()

    async def run(self) -> None:
        warm_up(self._keeper.model)
        self._send_model()
        self._send_notes()
        self._channel.send(Answer())
        await self._channel.flush()
        self._advise()
        retrying = asyncio.create_task(self._retry_saving())
        try:
            while True:
                match await self._channel.receive():
                    case Frame() as frame:
                        if frame.mask and not self._has_seen_masks:
                            self._has_seen_masks = True
                            warm_up_for_masks()
                        self._frames.append(frame)
                    case Begin():
                        self._frames = []
                    case Request("close"):
                        self._channel.send(Answer(self._save_somewhere()))
                    case Request() as request:
                        await self._answer(request)
        finally:
            retrying.cancel()

    async def _answer(self, request: Request) -> None:
        with finishing:
            before = self._keeper.model
            try:
                self._edit(request)
            except Exception as error:  # even a fault must not cost the undo history
                if not isinstance(error, MocapError | OSError):
                    log.exception("learning failed")
                if self._keeper.model is not before:  # the file had changed under us
                    self._send_model()
                    self._send_notes()
                self._channel.send(Answer(str(error) or repr(error)))
                return
            self._send_model()
            await self._channel.flush()  # the pose is live while the disk works
            self._keeper.save()
        self._send_notes()
        unsaved = self._keeper.unsaved
        self._channel.send(
            Answer(unsaved and f"{unsaved}. The change is live, and saving is tried again")
        )
        await self._channel.flush()
        self._advise()

    def _edit(self, request: Request) -> None:
        edit = self._keeper.edit
        match request.action, request.arguments:
            case "teach", (str(label),):
                frames, self._frames = self._frames, []
                origin = f"the demonstration of {datetime.now():%Y-%m-%d %H:%M}"
                examples = demonstrated(frames, label, origin)
                edit(f"teaching {label}", lambda model: edits.teach(model, examples))
            case "forget", (str(name),):
                edit(f"forgetting {name}", lambda model: edits.forget(model, name))
            case "rename", (str(name), str(label)):
                edit(f"renaming to {label}", lambda model: edits.rename(model, name, label))
            case "sensitivity", (str(name), float(value)):
                edit(
                    f"the sensitivity of {name}",
                    lambda model: edits.set_sensitivity(model, name, value),
                    is_gradual=True,
                )
            case "undo", ():
                self._keeper.undo()
            case _:
                raise ModelError(f"the learner cannot do {request}")

    async def _retry_saving(self) -> None:
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            if self._keeper.unsaved and not finishing.locked():
                with finishing:
                    self._keeper.save()
                self._send_notes()

    def _save_somewhere(self) -> str | None:
        """What went wrong, if the model is not in its own file."""
        if self._keeper.unsaved:
            self._keeper.save()
        if not self._keeper.unsaved:
            return None
        try:
            return f"{self._keeper.unsaved}. The model is in {self._keeper.rescue()} instead"
        except OSError as error:
            return f"{self._keeper.unsaved}. Nor could a copy be saved: {error}"

    def _send_model(self) -> None:
        self._channel.send(Learned(replace(self._keeper.model, examples=())))

    def _advise(self) -> None:
        model = self._keeper.model
        with suppress(MocapError):
            self._advice = tuple(method_of(model).advice(model))
        self._send_notes()

    def _send_notes(self) -> None:
        keeper = self._keeper
        notes = Notes(portraits(keeper.model), self._advice, keeper.undoes, keeper.unsaved)
        self._channel.send(notes)
