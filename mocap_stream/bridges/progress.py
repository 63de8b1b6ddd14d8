"""What a running bridge tells its user. Each piece of news is told once."""

import logging
import time
from collections.abc import Callable

import numpy as np

from mocap_stream.bridges.session import System
from mocap_stream.frames import Frame

log = logging.getLogger(__name__)

_STATUS_SECONDS = 1.0
_MAX_WARNINGS = 50
_UNDER_FLOOR_METRES = 0.3


class Progress:
    """Gives `show` a line of status each second while frames flow."""

    def __init__(self, system: System, show: Callable[[str], object]) -> None:
        self._system, self._show = system, show
        self._told: set[str] = set()
        self._troubles: set[str] = set()
        self._skipped = 0
        self._since: float | None = None
        self._frames = self._most_markers = 0

    def tell(self, news: str) -> None:
        if news not in self._told and len(self._told) < _MAX_WARNINGS:
            self._told.add(news)
            log.warning("%s", news)

    def interrupted(self, trouble: str) -> None:
        self._since = None
        if trouble not in self._troubles and len(self._troubles) < _MAX_WARNINGS:
            self._troubles.add(trouble)
            log.warning("%s. Still trying", trouble)

    def skipped(self, why: str) -> None:
        self._skipped += 1
        if self._skipped.bit_count() == 1:  # ever more rarely
            log.warning("Skipped a malformed packet (%d so far): %s", self._skipped, why)

    def sent(self, frame: Frame) -> None:
        now = time.monotonic()
        if self._since is None:
            self._since, self._frames, self._most_markers = now, 0, 0
            return
        self._frames += 1
        self._most_markers = max(self._most_markers, len(frame.markers))
        if now - self._since < _STATUS_SECONDS:
            return
        self._troubles.clear()
        self._advise(frame)
        status = f"{self._frames / (now - self._since):.1f} frames/s, {len(frame.markers)} markers"
        self._show(f"{status}, {self._skipped} packets skipped" if self._skipped else status)
        self._since, self._frames, self._most_markers = now, 0, 0

    def _advise(self, frame: Frame) -> None:
        if not self._most_markers:
            self.tell(f"Frames arrive, but without markers. {self._system.if_no_markers}")
        elif 4 * np.count_nonzero(frame.markers[:, 2] < -_UNDER_FLOOR_METRES) > len(frame.markers):
            self.tell("Many markers are under the floor. Check --up and --floor")
