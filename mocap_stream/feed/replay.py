"""Playing recorded frames into the feed as if they were live."""

import logging
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from mocap_stream.feed.sockets import Publisher
from mocap_stream.frames import Frame

_OTHER_SUBSCRIBERS_SECONDS = 0.25
"""ZeroMQ retries a connection every 0.1 to 0.2 s, so those who wait join within this."""
_LONGEST_CATCH_UP = 1.0
_EARLY, _EARLIEST = 0.0001, 0.004
"""Seconds that a frame may go early, times the speed, and at most. At high speed frames then go
in groups: waking both ends for each would cost more than the frame itself."""

log = logging.getLogger(__name__)


class Playable(Protocol):
    @property
    def rate(self) -> float: ...

    def __iter__(self) -> Iterator[Frame]: ...


def in_sequence(
    takes: Sequence[Playable], *, loop: bool = False, start: float = 0.0, end: float = math.inf
) -> Iterator[Frame]:
    """Each take's frames from `start` to `end`. The first keeps its times; the rest run on."""
    following: tuple[int, float] | None = None
    while True:
        for take in takes:
            shift = None
            for frame in take:
                if frame.time >= end:
                    break
                if frame.time < start:
                    continue
                if shift is None:
                    number, seconds = following or (frame.number, frame.time)
                    shift = number - frame.number, seconds - frame.time
                frame.number += shift[0]
                frame.time += shift[1]
                following = frame.number + 1, frame.time + 1 / (take.rate or math.inf)
                yield frame
        if not loop or following is None:
            return


def play(frames: Iterable[Frame], publisher: Publisher, speed: float = 1.0) -> int:
    """Publish at the frames' own pace, from the moment that someone listens. Counts the frames."""
    if not publisher.wait_for_subscriber(1):
        log.info("Waiting for a subscriber on %s.", publisher.endpoint)
        while not publisher.wait_for_subscriber(0.2):
            pass
    time.sleep(_OTHER_SUBSCRIBERS_SECONDS)
    sent, has_warned = 0, False
    for frame in paced(frames, speed):
        if not publisher.send(frame) and not has_warned:
            log.warning(
                "A subscriber has stopped reading, and misses frames from %d.", frame.number
            )
            has_warned = True
        sent += 1
    return sent


def paced(frames: Iterable[Frame], speed: float = 1.0) -> Iterator[Frame]:
    """Each frame at its moment. Deadlines count from the first, so that errors never add up."""
    origin, last, leeway = None, -math.inf, min(_EARLY * speed, _EARLIEST)
    for frame in frames:
        now = time.perf_counter()
        # After a suspension, or where a recorded clock jumps back, carry on from here.
        if origin is None or frame.time < last or now > origin + last / speed + _LONGEST_CATCH_UP:
            origin = now - frame.time / speed
        last = frame.time
        if (early := origin + frame.time / speed - now) > leeway:
            time.sleep(early)
        yield frame
