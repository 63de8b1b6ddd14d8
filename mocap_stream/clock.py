"""Frame time that only runs forwards, whatever the sender's clock does."""

LONGEST_GAP = 1.0
"""Seconds without a frame after which the feed counts as lost."""


class FrameClock:
    def __init__(self) -> None:
        self.now = 0.0
        self.after_gap = False
        self._last: float | None = None
        self._period = 0.0
        self._since = self._now_then = 0.0
        """The sender's time, and ours, when its clock last jumped."""

    def advance(self, time: float) -> float:
        """Seconds since the first frame, with a jump back or a long gap closed up."""
        step = -1.0 if self._last is None else time - self._last
        self._last, self.after_gap = time, step > LONGEST_GAP
        if 0 <= step <= LONGEST_GAP:
            self._period = step
        else:
            self._since = time
            self._now_then = self.now + (LONGEST_GAP if self.after_gap else self._period)
        # Whole microseconds: the result must not depend on where the sender's clock started.
        self.now = ((time - self._since + self._now_then) * 1e6 + 0.5) // 1 / 1e6
        return self.now
