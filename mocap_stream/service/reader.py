"""Takes frames off the feed in order, and skips to the newest when it falls behind."""

import asyncio
import logging
from collections.abc import Callable
from time import perf_counter

import zmq

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.errors import MessageError
from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.message import decode
from mocap_stream.frames import Frame
from mocap_stream.service.backlog import MAX_LAG, Backlog, CatchUp
from mocap_stream.service.health import Health
from mocap_stream.service.subscription import Subscription

_TICK, _IDLE_TICK = 0.025, 0.25
_TURN = 0.004
"""Seconds of work on a backlog before control messages and timers get their turn."""
_FREEZE = 0.2
_FIRST_FRAME_SECONDS = 3.0
_NO_WAIT, _WAIT_BRIEFLY = int(zmq.NOBLOCK), 0
_BRIEF_WAIT_MS = 3

log = logging.getLogger(__name__)


class FeedReader:
    """A tick that comes late is how it knows that it was held up, rather than the sender."""

    def __init__(
        self,
        address: FeedAddress,
        health: Health,
        *,
        on_frame: Callable[[Frame, float], None],
        on_skipped: Callable[[Frame], None],
        on_change: Callable[[], None],
    ) -> None:
        """`on_frame` also gets the frame's arrival; `on_change` follows `health.alive`."""
        self._health = health
        self._on_frame, self._on_skipped, self._on_change = on_frame, on_skipped, on_change
        self._loop = asyncio.get_running_loop()
        self._backlog, self._catch_up = Backlog(), CatchUp()
        self._is_behind = False
        self._tick_due = self._arrival = perf_counter()
        self._silence_ends = self._arrival + _FIRST_FRAME_SECONDS
        self._subscription = Subscription(address, self._read, health)
        self._subscription.socket.rcvtimeo = _BRIEF_WAIT_MS
        self._timer: asyncio.Handle = self._loop.call_soon(self._tick)
        self._turn: asyncio.Handle | None = None

    def close(self) -> None:
        self._timer.cancel()
        if self._turn:
            self._turn.cancel()
        self._subscription.close()

    def wait_for_frame(self) -> None:
        """Hold the loop for a frame that is due, which comes sooner without the loop's help."""
        if not self._subscription.socket.closed:
            self._read(_WAIT_BRIEFLY)

    def _read(self, flags: int = _NO_WAIT) -> None:
        if not self._is_behind:
            # The usual case: one fresh frame. What else waits is looked at after its label is out.
            try:
                message = self._subscription.socket.recv(flags)
            except zmq.Again:
                return
            now = perf_counter()
            if now - self._tick_due >= MAX_LAG:
                self._backlog.add(message, self._tick_due)
            elif frame := self._decode(message, now):
                self._take(frame, now)
        if self._turn is None:
            self._work_off()

    def _work_off(self) -> None:
        now = perf_counter()
        has_more = self._collect(now)
        if self._backlog.is_late(now):
            self._skip_to_newest(now)
        while self._backlog and perf_counter() - now < _TURN:
            message, since = self._backlog.pop()
            if not (frame := self._decode(message, since)):
                continue
            if self._catch_up.is_stale(frame.time, now):
                self._skip(frame)
            else:
                self._take(frame, since)
        has_more = has_more or bool(self._backlog)
        self._turn = self._loop.call_soon(self._work_off) if has_more else None
        self._is_behind = has_more or now < self._catch_up.until

    def _collect(self, now: float) -> bool:
        """Move messages from the socket to the backlog, and say whether some are left."""
        since = min(now, self._tick_due)
        if now - since > MAX_LAG:
            self._wake_up(now, now - since)
        receive = self._subscription.socket.recv
        try:
            while not self._backlog.is_full:
                self._backlog.add(receive(_NO_WAIT), since)
        except zmq.Again:
            return False
        return True

    def _wake_up(self, now: float, frozen: float) -> None:
        self._tick_due = now
        self._silence_ends += frozen
        if frozen > _FREEZE and self._health.alive and self._health.last_frame:
            self._catch_up.begin(self._health.last_frame.time, self._arrival, now, frozen)
            self._is_behind = True

    def _skip_to_newest(self, now: float) -> None:
        newest = None
        while self._backlog:
            if frame := self._decode(*self._backlog.pop()):
                if newest:
                    self._skip(newest)
                newest = frame
        if newest and self._catch_up.is_stale(newest.time, now):
            self._skip(newest)
        elif newest:
            self._take(newest, now)

    def _decode(self, message: bytes, arrival: float) -> Frame | None:
        try:
            return decode(message, arrival)
        except MessageError as error:
            self._health.count_malformed(error)
            return None

    def _take(self, frame: Frame, arrival: float) -> None:
        health = self._health
        try:
            self._on_frame(frame, arrival)
        except Exception as error:  # one frame must not end a show
            health.complain("fault", f"A frame failed: {error!r}", traceback=True)
        health.count_frame(frame)
        self._arrival = arrival
        self._silence_ends = perf_counter() + LONGEST_GAP
        if not health.alive:
            self._found(frame)

    def _skip(self, frame: Frame) -> None:
        self._health.skipped += 1
        self._health.complain("behind", "Fell behind the feed: skipping to the newest frame.")
        self._on_skipped(frame)

    def _tick(self) -> None:
        if self._turn is None:
            self._work_off()
        now = perf_counter()
        if now - self._tick_due > MAX_LAG:
            self._collect(now)
            self._turn = self._turn or self._loop.call_soon(self._work_off)
        if now > self._silence_ends:
            self._lost()
        elif self._health.last_frame and now - self._arrival < _TICK:
            self._catch_up.measure(self._health.last_frame.time, self._arrival)
        pause = _TICK if self._health.alive else _IDLE_TICK
        self._tick_due = now + pause
        self._timer = self._loop.call_later(pause, self._tick)

    def _found(self, frame: Frame) -> None:
        self._health.come_alive()
        content = "silhouettes" if frame.mask is not None else f"{len(frame.markers)} markers"
        log.info("Frames are arriving%s: %s.", frame.source and f" from {frame.source!r}", content)
        self._on_change()

    def _lost(self) -> None:
        self._silence_ends = float("inf")
        health = self._health
        problem = f"No frames arrive on {health.endpoint}. Is a bridge or a replay running there?"
        health.complain("silence", problem, lasting=True)
        if health.alive:
            health.alive, health.rate = False, 0.0
            self._on_change()
