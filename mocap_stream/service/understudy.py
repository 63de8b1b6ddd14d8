"""Running through a frame's work just before the next frame is due.

A processor forgets the code in the 8 ms between frames, and then takes several times as long over
it. A run-through on a pipeline of its own brings the code back, and changes no result.
"""

import asyncio
import ctypes
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from time import perf_counter

from mocap_stream.feed.message import decode, encode
from mocap_stream.frames import Frame
from mocap_stream.pipeline import Pipeline
from mocap_stream.service.service import Service

_LEAD = 0.001
_PERIODS = (0.004, 0.025)
"""Faster feeds keep the code warm by themselves, and slower ones cannot be timed so closely."""


class Understudy:
    """Stands between the feed and the service, to learn when frames come."""

    def __init__(self, service: Service, wait_for_frame: Callable[[], None]) -> None:
        self._service, self._pipeline = service, Pipeline(service.pipeline.model)
        self._wait_for_frame = wait_for_frame
        self._loop = asyncio.get_running_loop()
        self._arrival = 0.0
        self._gaps = deque([0.0] * 7, maxlen=7)
        self._has_time = False

    def take(self, frame: Frame, arrival: float) -> None:
        body = self._service.take(frame, arrival, self._has_time)[0].body.frame
        self._gaps.append(arrival - self._arrival)
        self._arrival, period = arrival, sorted(self._gaps)[len(self._gaps) // 2]
        self._has_time = period > _PERIODS[0]
        if self._has_time and period < _PERIODS[1] and body.mask is None:
            # The loop's timers count whole milliseconds, and this one must not be late.
            wait = (arrival + period - _LEAD - perf_counter()) // 0.001 * 0.001
            if wait > 0:
                self._loop.call_later(wait, self._run_through, body, arrival)

    def _run_through(self, body: Frame, arrival: float) -> None:
        if arrival == self._arrival:
            with _on_this_core():
                self._pipeline.recognise(decode(encode(body), arrival))
                self._wait_for_frame()


if sys.platform == "linux":
    _this_core = ctypes.CDLL(None).sched_getcpu

    @contextmanager
    def _on_this_core() -> Iterator[None]:
        """Linux would wake this thread for the frame on another core, which remembers nothing."""
        allowed = os.sched_getaffinity(0)
        with suppress(OSError):
            os.sched_setaffinity(0, {_this_core()})
        try:
            yield
        finally:
            with suppress(OSError):
                os.sched_setaffinity(0, allowed)

else:
    _on_this_core = nullcontext
