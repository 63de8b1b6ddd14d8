"""The one place where a control command is carried out and answered, wherever it came from."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter

from mocap_stream.errors import MessageError, MocapError
from mocap_stream.osc.message import Argument
from mocap_stream.osc.outputs import Outputs
from mocap_stream.pipeline import Pipeline
from mocap_stream.service.health import Health

Handler = Callable[..., Awaitable[object] | None]

_MAX_UNFINISHED = 64
_ERRORS_A_SECOND = 100
_LONGEST_TEXT = 300
_TYPE_NAMES = {"s": "text", "p": "a pose", "i": "a whole number", "f": "a number"}


class Commands:
    def __init__(self, pipeline: Pipeline, outputs: Outputs, health: Health) -> None:
        self.watchers: list[Callable[[str, list[Argument]], None]] = []
        """Given each command that was carried out."""
        self._pipeline, self._outputs, self._health = pipeline, outputs, health
        self._handlers: dict[str, tuple[Handler, str]] = {}
        self._unfinished: set[asyncio.Task[str | None]] = set()
        self._errors, self._errors_since = 0, 0.0

    def add(self, address: str, handler: Handler, types: str = "") -> None:
        """`types` are OSC's letters or `p` for a pose, optional ones in brackets.

        The handler refuses by raising a MocapError.
        """
        self._handlers[address] = handler, types

    async def run(self, address: str, *arguments: object) -> str | None:
        """Carry out a command, and say why not if it is refused."""
        outcome = self.start(address, arguments)
        return await asyncio.shield(outcome) if isinstance(outcome, asyncio.Task) else outcome

    def start(
        self, address: str, arguments: Sequence[object]
    ) -> asyncio.Task[str | None] | str | None:
        """As `run`, without waiting: a command that takes time goes on as a task."""
        try:
            if address not in self._handlers:
                raise MessageError(f"no such command; there are {', '.join(self._handlers)}")
            handler, types = self._handlers[address]
            converted = _converted(arguments, types)
            if converted and types.lstrip("[").startswith("p"):
                converted[0] = self._unpinned(str(converted[0]))
            work = handler(*converted)
        except Exception as error:
            return self._refuse(address, error)
        if work is None:
            return self._acknowledge(address, converted)
        task = asyncio.ensure_future(self._finish(address, converted, work))
        self._unfinished.add(task)
        task.add_done_callback(self._unfinished.discard)
        return task

    @property
    def is_busy(self) -> bool:
        return len(self._unfinished) >= _MAX_UNFINISHED

    async def finish_all(self) -> None:
        await asyncio.gather(*self._unfinished)

    def _unpinned(self, name: str) -> str:
        """The model's name for a pose that patches know by a slug from the config."""
        poses = self._pipeline.model.poses
        for pose, rules in zip(poses, self._pipeline.rules, strict=True):
            if name == rules.pose.slug != pose.slug and all(name != each.label for each in poses):
                return pose.label
        return name

    async def _finish(
        self, address: str, arguments: list[Argument], work: Awaitable[object]
    ) -> str | None:
        try:
            await work
        except Exception as error:
            return self._refuse(address, error)
        return self._acknowledge(address, arguments)

    def _acknowledge(self, address: str, arguments: list[Argument]) -> str | None:
        self._outputs.send("replies", "/mocap/ack", address)
        for watcher in self.watchers:
            watcher(address, arguments)
        return None

    def _refuse(self, address: str, error: Exception) -> str:
        is_fault = not isinstance(error, MocapError | OSError)
        address = address[:_LONGEST_TEXT]
        why = (repr(error) if is_fault else str(error))[:_LONGEST_TEXT]
        self._health.complain("control", f"Refused {address!r}: {why}.", traceback=is_fault)
        if (now := perf_counter()) - self._errors_since > 1:
            self._errors, self._errors_since = 0, now
        self._errors += 1
        if self._errors <= _ERRORS_A_SECOND:  # a flood must not be passed on to the show
            self._outputs.send("replies", "/mocap/error", address, why)
        return why


def _converted(arguments: Sequence[object], types: str) -> list[Argument]:
    required, _, optional = types.rstrip("]").partition("[")
    letters = required + optional
    if not letters and arguments in ([1], (1,)):  # a control surface's button sends 1
        return []
    converted = [_as(letter, each) for letter, each in zip(letters, arguments, strict=False)]
    if None in converted or not len(required) <= len(arguments) <= len(letters):
        names = [_TYPE_NAMES[letter] for letter in required]
        names += [f"optionally {_TYPE_NAMES[letter]}" for letter in optional]
        raise MessageError(f"it takes {', then '.join(names) or 'no arguments'}")
    return [each for each in converted if each is not None]


def _as(letter: str, argument: object) -> Argument | None:
    if isinstance(argument, str):
        return argument if letter in "sp" else None
    if not isinstance(argument, int | float) or not abs(argument) < math.inf:
        return None
    if letter == "f":
        return float(argument)
    if argument != int(argument):
        return None
    # Pure Data and Max cannot send a name such as `2` as text.
    return str(int(argument)) if letter in "sp" else int(argument)
