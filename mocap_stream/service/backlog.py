"""Frames that wait their turn, and which of them are too late to be worth it. No sockets."""

import math
from collections import deque

MAX_LAG = 0.05
"""Seconds that a frame may wait. A late cue is worse than a lost frame."""

_MAX_MESSAGES = 4096
_MAX_BYTES = 16 * 2**20
_LONGEST_CATCH_UP = 0.5


class Backlog:
    """Messages with the time at which each began to wait."""

    def __init__(self) -> None:
        self._messages: deque[tuple[bytes, float]] = deque()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._messages)

    @property
    def is_full(self) -> bool:
        return len(self._messages) >= _MAX_MESSAGES or self._bytes >= _MAX_BYTES

    def is_late(self, now: float) -> bool:
        return bool(self._messages) and now - self._messages[0][1] > MAX_LAG

    def add(self, message: bytes, since: float) -> None:
        self._messages.append((message, since))
        self._bytes += len(message)

    def pop(self) -> tuple[bytes, float]:
        message, since = self._messages.popleft()
        self._bytes -= len(message)
        return message, since


class CatchUp:
    """Tells by their own times which frames were sent while the service was frozen.

    Those wait in TCP and in the publisher, and trickle in after our own queue has been emptied.
    The sender's clock may have stood still too, so the suspicion is soon dropped.
    """

    def __init__(self) -> None:
        self.until = -math.inf
        self._speed = 1.0
        self._measured: tuple[float, float] | None = None
        self._stale = (0.0, 0.0)

    def measure(self, time: float, arrival: float) -> None:
        """Learn from a punctual frame how fast the sender's clock runs: a replay's may race."""
        earlier_time, earlier_arrival = self._measured = self._measured or (time, arrival)
        if arrival - earlier_arrival >= 0.5:
            speed = (time - earlier_time) / (arrival - earlier_arrival)
            self._speed = speed if speed > 0 and abs(speed - 1) > 0.1 else 1.0
            self._measured = time, arrival

    def begin(self, last_time: float, last_arrival: float, now: float, frozen: float) -> None:
        self._stale = last_time, last_time + (now - last_arrival - MAX_LAG) * self._speed
        self._measured = None
        self.until = now + min(frozen, _LONGEST_CATCH_UP)

    def is_stale(self, time: float, now: float) -> bool:
        if now < self.until and self._stale[0] <= time < self._stale[1]:
            return True
        self.until = -math.inf
        return False
