"""Teaching against the clock, for a dancer who is alone.

The service keeps the time, so a page that is closed or asleep cannot leave the cues held back.
"""

import asyncio
import time
from collections.abc import Sequence
from typing import Annotated

import msgspec

from mocap_stream.errors import MocapError, ModelError
from mocap_stream.models.poses import clean_label
from mocap_stream.service.service import Service
from mocap_stream.studio.messages import LessonView, Outcome
from mocap_stream.teaching.live.teacher import LONGEST_DEMONSTRATION, Demonstration, Teacher


class _Plan(msgspec.Struct, array_like=True):
    label: str
    performer: int
    countdown: Annotated[float, msgspec.Meta(ge=0, le=60)]
    seconds: Annotated[float, msgspec.Meta(ge=0, lt=LONGEST_DEMONSTRATION)]
    """0 goes on until it is stopped."""


class Lessons:
    def __init__(self, service: Service, teacher: Teacher | None) -> None:
        self.outcome: Outcome | None = None
        self._commands, self._teacher = service.commands, teacher
        self._plan: _Plan | None = None
        self._task: asyncio.Task[None] | None = None
        self._counting_since: float | None = None
        self._ours: Demonstration | None = None
        self._label = ""

    def begin(self, arguments: Sequence[object]) -> str | None:
        """Why the lesson cannot begin, if it cannot."""
        try:
            if not self._teacher:
                raise ModelError("the model is locked: start serve with --teach")
            if self._counting_since is not None or self._teacher.demonstration:
                raise ModelError("a pose is being taught already: finish or cancel that first")
            plan = msgspec.convert(arguments, _Plan)
            plan.label = clean_label(plan.label)
        except (MocapError, msgspec.ValidationError) as error:
            return str(error)
        self._plan, self._counting_since = plan, time.monotonic()
        self._task = asyncio.create_task(self._give(plan, self._teacher))
        return None

    async def cancel(self) -> str | None:
        self.close()
        return await self._commands.run("/mocap/teach/cancel")

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._counting_since = self._plan = None

    def view(self) -> LessonView | None:
        now, plan = time.monotonic(), self._plan
        if self._teacher and (shown := self._teacher.demonstration):
            self._label = shown.label
            seconds = plan.seconds if plan and shown is self._ours else 0
            return LessonView("demonstrating", shown.label, now - shown.started, seconds or None)
        if self._counting_since is not None and plan:
            return LessonView("countdown", plan.label, now - self._counting_since, plan.countdown)
        if self._teacher and self._teacher.lessons:
            return LessonView("learning", self._label)
        return None

    async def _give(self, plan: _Plan, teacher: Teacher) -> None:
        await asyncio.sleep(plan.countdown)
        self._counting_since = None
        error = await self._commands.run("/mocap/teach/start", plan.label, plan.performer)
        if not error:
            self._ours = ours = teacher.demonstration
            await asyncio.sleep(plan.seconds)
            if not plan.seconds or teacher.demonstration is not ours:
                return  # someone else stops it, and hears how it went
            error = await self._commands.run("/mocap/teach/stop")
        self.outcome = Outcome(self.outcome.number + 1 if self.outcome else 1, plan.label, error)
