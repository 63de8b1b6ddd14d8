"""The live loop's side of the studio. It never waits for it, and drops what it cannot take."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from mocap_stream.errors import NetworkError
from mocap_stream.pipeline import Step
from mocap_stream.processes import Channel, child
from mocap_stream.service.service import Service
from mocap_stream.studio.lessons import Lessons
from mocap_stream.studio.messages import Command, Listening, Reply, Sent, Viewers
from mocap_stream.studio.place import Place
from mocap_stream.studio.views import setup_of, snapshot_of
from mocap_stream.teaching.live.messages import Notes
from mocap_stream.teaching.live.portraits import portraits
from mocap_stream.teaching.live.teacher import Teacher

_PERIOD = 0.03
_PERIOD_WITHOUT_FRAMES = 0.1
_HEALTH_PERIOD = 0.5
_LOGGED = 200

log = logging.getLogger(__name__)


@asynccontextmanager
async def studio(service: Service, teacher: Teacher | None, place: Place) -> AsyncIterator[str]:
    """Offers the page for as long as the block runs, and gives its address."""
    async with child(f"{__package__}.server", place) as channel:
        try:
            listening: Listening = await channel.receive()
        except EOFError:
            raise NetworkError("the studio did not start: run without --studio") from None
        if listening.error:
            raise NetworkError(listening.error)
        log.info("Studio: %s", listening.url)
        running = asyncio.create_task(_Link(service, teacher, channel).run())
        try:
            yield listening.url
        finally:
            running.cancel()
            with suppress(asyncio.CancelledError):
                await running


class _Link:
    def __init__(self, service: Service, teacher: Teacher | None, channel: Channel) -> None:
        self._service, self._teacher, self._channel = service, teacher, channel
        self._lessons = Lessons(service, teacher)
        self._locked_notes = Notes() if teacher else Notes(portraits(service.pipeline.model))
        self._sent: deque[tuple[float, str, bytes]] = deque(maxlen=_LOGGED)
        self._step: Step | None = None
        self._health: dict[str, Any] = {}
        self._shown: tuple[object, ...] = (None, None, None)
        self._tasks: set[asyncio.Task[None]] = set()
        self._viewers = 0
        self._updated = self._health_due = 0.0
        service.step_watchers.append(self._watch)
        service.outputs.watchers.append(self._log)

    async def run(self) -> None:
        self._tasks.add(asyncio.create_task(self._update_without_frames()))
        try:
            while True:
                match await self._channel.receive():
                    case Viewers(count):
                        self._viewers = count
                    case Command() as command:
                        task = asyncio.create_task(self._carry_out(command))
                        self._tasks.add(task)
                        task.add_done_callback(self._tasks.discard)
        except EOFError:
            log.warning("the studio has stopped, and the cues go on: restart to have it back")
        finally:
            self._viewers = 0
            self._lessons.close()
            for task in self._tasks:
                task.cancel()

    def _watch(self, step: Step) -> None:
        # Just after a frame's cues have left is the longest time until the next.
        self._step = step
        if self._viewers and time.monotonic() - self._updated >= _PERIOD:
            self._update()

    def _log(self, destination: str, datagram: bytes) -> None:
        self._sent.append((time.time(), destination, datagram))

    async def _update_without_frames(self) -> None:
        while True:
            await asyncio.sleep(_PERIOD_WITHOUT_FRAMES if self._viewers else _HEALTH_PERIOD / 2)
            if self._viewers and time.monotonic() - self._updated >= _PERIOD_WITHOUT_FRAMES:
                self._update()

    def _update(self) -> None:
        self._updated = now = time.monotonic()
        if self._channel.backlog:
            return
        pipeline = self._service.pipeline
        notes = self._teacher.notes if self._teacher else self._locked_notes
        shown = (pipeline.rules, pipeline.scene, notes)
        if any(new is not old for new, old in zip(shown, self._shown, strict=True)):
            self._shown = shown
            self._channel.send(setup_of(pipeline, notes, can_teach=self._teacher is not None))
        if self._sent:
            self._channel.send(Sent(list(self._sent)))
            self._sent.clear()
        if now >= self._health_due:
            self._health, self._health_due = self._service.health.summary(), now + _HEALTH_PERIOD
        step = self._step if self._health["alive"] else None
        self._channel.send(snapshot_of(self._service, step, self._lessons, self._health))

    async def _carry_out(self, command: Command) -> None:
        if command.address == "/studio/teach":
            error = self._lessons.begin(command.arguments)
        elif command.address == "/studio/cancel":
            error = await self._lessons.cancel()
        else:
            error = await self._service.commands.run(command.address, *command.arguments)
        self._channel.send(Reply(command.number, error))
