"""Running through a frame's work just before the next frame is due.

A processor forgets the code in the 8 ms between frames, and then takes several times as long over
it. A run-through on a pipeline of its own brings the code back, and changes no result.
"""

import asyncio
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

    def __init__(self, service: Service) -> None:
        self._service, self._pipeline = service, Pipeline(service.pipeline.model)
        self._loop = asyncio.get_running_loop()
        self._arrival = self._period = 0.0

    def take(self, frame: Frame, arrival: float) -> None:
        has_time = self._period > _PERIODS[0]
        body = self._service.take(frame, arrival, has_time)[0].body.frame
        self._period += 0.1 * (min(arrival - self._arrival, 2 * _PERIODS[1]) - self._period)
        self._arrival = arrival
        wait = arrival + self._period - _LEAD - perf_counter()
        if has_time and self._period < _PERIODS[1] and wait > 0 and body.mask is None:
            # The loop's timers count whole milliseconds, and this one must not be late.
            self._loop.call_later(wait // 0.001 * 0.001, self._run_through, body, arrival)

    def _run_through(self, body: Frame, arrival: float) -> None:
        if arrival == self._arrival:
            self._pipeline.recognise(decode(encode(body), arrival))
