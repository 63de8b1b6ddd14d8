"""The live loop's side of teaching: it passes frames to the learner and swaps in what returns."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mocap_stream.errors import MocapError, ModelError
from mocap_stream.models.model import Model
from mocap_stream.models.poses import clean_label
from mocap_stream.pipeline import Step
from mocap_stream.processes import Channel, child
from mocap_stream.settings import Settings
from mocap_stream.teaching.live.messages import Action, Answer, Begin, Learned, Notes, Request
from mocap_stream.teaching.live.warming import warm_up_for_masks

LONGEST_DEMONSTRATION = 120.0
"""Seconds. Cues are held back meanwhile, so a `stop` that got lost must not silence a show."""
MAX_DEMONSTRATION_BYTES = 128 * 2**20
_FRAME_OVERHEAD = 400
_MAX_WAITING = 100
_CLOSING_SECONDS = 30.0

log = logging.getLogger(__name__)


@dataclass
class Demonstration:
    label: str
    performer: int
    limit: asyncio.TimerHandle
    started: float = field(default_factory=time.monotonic)
    size: int = 0


class Teacher:
    """Edits take effect in the order they were asked for.

    Each returns a future that is done once the new model is both live and saved.
    """

    def __init__(
        self,
        path: Path,
        settings: Settings,
        *,
        set_model: Callable[[Model], object],
        hold_cues: Callable[[bool], object],
        complain: Callable[[str], object] = log.warning,
    ) -> None:
        self.demonstration: Demonstration | None = None
        self.lessons = 0
        """Demonstrations that are being learned."""
        self.notes = Notes()
        self._path, self._settings = path, settings
        self._set_model, self._hold_cues, self._complain = set_model, hold_cues, complain
        self._channel: Channel | None = None
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._abandoned: str | None = None
        self._has_seen_masks = False

    async def __aenter__(self) -> Self:
        if not self._path.resolve().parent.is_dir():
            raise ModelError(f"{self._path} cannot be saved: make its folder first")
        started = self._expect_answer()
        self._learning = asyncio.create_task(self._keep_a_learner())
        try:
            await started
        except BaseException:
            await self._dismiss_learner()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        if self.demonstration:
            self.demonstration.limit.cancel()
        try:
            await asyncio.wait_for(self._ask("close"), _CLOSING_SECONDS)
        except (ModelError, TimeoutError) as error:
            log.error(
                "%s", str(error) or "the learner did not finish: its last change is not saved"
            )
        finally:
            await self._dismiss_learner()

    @property
    def is_ready(self) -> bool:
        return self._channel is not None

    def start(self, label: str, performer: int = 1) -> None:
        label = clean_label(label)
        if self.demonstration:
            raise ModelError(f"{self.demonstration.label!r} is being taught: stop that first")
        if not 1 <= performer <= self._settings.performers:
            raise ModelError(
                f"there is no performer {performer}: set --performers to at least that"
            )
        self._ready_channel().send(Begin())
        limit = asyncio.get_running_loop().call_later(LONGEST_DEMONSTRATION, self._overrun)
        self.demonstration, self._abandoned = Demonstration(label, performer, limit), None
        self._hold_cues(True)

    def watch(self, step: Step) -> None:
        if (demonstration := self.demonstration) and self._channel:
            frame = step.results[demonstration.performer - 1].body.frame
            demonstration.size += frame.markers.nbytes + len(frame.mask or b"") + _FRAME_OVERHEAD
            self._channel.send(frame)
            if frame.mask and not self._has_seen_masks:
                self._has_seen_masks = True
                asyncio.get_running_loop().run_in_executor(None, warm_up_for_masks)
            if demonstration.size > MAX_DEMONSTRATION_BYTES:
                self._abandon(f"it grew past {MAX_DEMONSTRATION_BYTES >> 20} MiB")

    def stop(self) -> asyncio.Future[None]:
        if not self.demonstration:
            raise ModelError(self._abandoned or "nothing is being taught: send a start first")
        learned = self._ask("teach", self.demonstration.label)
        # Cues stay held until the swap: the old model might take the new pose for another.
        self.lessons += 1
        learned.add_done_callback(self._end_lesson)
        self._end_demonstration()
        return learned

    def cancel(self) -> None:
        """End the demonstration, if there is one, and learn nothing from it."""
        if self.demonstration:
            self._end_demonstration()
            if self._channel:
                self._channel.send(Begin())

    def forget(self, name: str) -> asyncio.Future[None]:
        return self._ask("forget", name)

    def rename(self, name: str, label: str) -> asyncio.Future[None]:
        return self._ask("rename", name, label)

    def set_sensitivity(self, name: str, sensitivity: float) -> asyncio.Future[None]:
        return self._ask("sensitivity", name, float(sensitivity))

    def undo(self) -> asyncio.Future[None]:
        return self._ask("undo")

    def _overrun(self) -> None:
        self._abandon(f"no stop came within {LONGEST_DEMONSTRATION:g} s")

    def _abandon(self, why: str) -> None:
        if self.demonstration:
            self._abandoned = f"{self.demonstration.label!r} was not taught, as {why}: start again"
            self._complain(f"{self._abandoned}.")
            self.cancel()

    def _end_demonstration(self) -> None:
        assert self.demonstration
        self.demonstration.limit.cancel()
        self.demonstration = None
        self._hold_cues(self.lessons > 0)

    def _end_lesson(self, _: object) -> None:
        self.lessons -= 1
        self._hold_cues(self.lessons > 0 or self.demonstration is not None)

    def _ready_channel(self) -> Channel:
        if self._channel is None:
            raise ModelError("the learner is starting again: try in a moment")
        if len(self._waiting) >= _MAX_WAITING:
            raise ModelError(f"{_MAX_WAITING} changes are waiting already: try in a moment")
        return self._channel

    def _ask(self, action: Action, *arguments: str | float) -> asyncio.Future[None]:
        self._ready_channel().send(Request(action, arguments))
        return self._expect_answer()

    def _expect_answer(self) -> asyncio.Future[None]:
        self._waiting.append(asyncio.get_running_loop().create_future())
        return self._waiting[-1]

    def _answer(self, error: str | None) -> None:
        if not self._waiting or (waiting := self._waiting.popleft()).cancelled():
            if error:
                log.error("%s", error)
        elif error:
            waiting.set_exception(ModelError(error))
        else:
            waiting.set_result(None)

    async def _keep_a_learner(self) -> None:
        while True:
            async with child(f"{__package__}.learner", self._path, self._settings) as channel:
                with suppress(EOFError):
                    await self._listen(channel)
                self._channel = None
                self._abandon("the learner stopped")
                while self._waiting:
                    self._answer("the learner stopped before it was done: try again")
            self._complain("The learner stopped, and starts again from the saved model.")
            await asyncio.sleep(1)

    async def _listen(self, channel: Channel) -> None:
        refusal = None
        while True:
            match await channel.receive():
                case Learned(model):
                    self._has_seen_masks |= model.method == "silhouette"
                    try:
                        self._set_model(model)
                    except MocapError as clash:
                        refusal = str(clash)
                case Notes() as notes:
                    for advice in set(notes.advice) - set(self.notes.advice):
                        log.warning("%s", advice)
                    self.notes = notes
                case Answer(error):
                    self._answer(error or refusal)
                    refusal = None
                    if not error:  # a learner's first answer says that it is ready
                        self._channel = channel

    async def _dismiss_learner(self) -> None:
        self._learning.cancel()
        with suppress(asyncio.CancelledError):
            await self._learning
