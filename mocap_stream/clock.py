"""Frame time that only runs forwards, whatever the sender's clock does."""

LONGEST_GAP = 1.0
"""Seconds without a frame after which the feed counts as lost."""


class FrameClock:
    def __init__(self) -> None:
        self.now = 0.0
        self.after_gap = False
        self._last: float | None = None
        self._period = 0.0

    def advance(self, time: float) -> float:
        """Seconds since the first frame, with a jump back or a long gap closed up."""
        step = 0.0 if self._last is None else time - self._last
        self._last = time
        self.after_gap = step > LONGEST_GAP
        if self.after_gap:
            step = LONGEST_GAP
        elif step < 0:
            step = self._period
        else:
            self._period = step
        # Whole microseconds: the result must not depend on where the sender's clock started.
        self.now = round(self.now + step, 6)
        return self.now
