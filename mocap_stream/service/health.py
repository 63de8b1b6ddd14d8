"""How the feed and the service are doing, for the status message, the log and the studio."""

import logging
import math
from collections import deque
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.frames import Frame
from mocap_stream.osc.sender import Sender

_LOG_SECONDS = 5.0
_PROBLEM_SECONDS = 10.0
_LATENCIES_KEPT = 512
_MOST_UNTIMED = 100

log = logging.getLogger(__name__)


class Health:
    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        self.alive = False
        self.rate = 0.0
        """Frames that arrived in the last second, skipped or not."""
        self.frames = self.skipped = self.malformed = 0
        self.last_frame: Frame | None = None
        self.latencies: deque[float] = deque(maxlen=_LATENCIES_KEPT)
        """Seconds from taking a frame off the feed to sending its label."""
        self.senders: Sequence[Sender] = ()
        self._problems: dict[str, tuple[str, float]] = {}
        self._logged: dict[str, float] = {}
        self._untimed = 0
        """Frames in a row whose time stood still or leapt."""
        self._counted, self._counted_at = 0, perf_counter()

    def complain(
        self, topic: str, problem: str, *, lasting: bool = False, traceback: bool = False
    ) -> None:
        """Note a problem, and log it: each topic at a limited rate, however often it comes."""
        now = perf_counter()
        self.note(topic, problem, math.inf if lasting else _PROBLEM_SECONDS)
        if lasting or now - self._logged.get(topic, -math.inf) >= _LOG_SECONDS:
            self._logged[topic] = now
            log.warning("%s", problem, exc_info=traceback)

    def note(self, topic: str, problem: str, seconds: float = 1.0) -> None:
        """Show a problem for a while, without logging it."""
        self._problems[topic] = problem, perf_counter() + seconds

    def resolve(self, topic: str) -> None:
        self._problems.pop(topic, None)

    def count_malformed(self, why: object) -> None:
        self.malformed += 1
        self.complain("malformed", f"Ignored a bad message ({self.malformed} so far): {why}.")

    def come_alive(self) -> None:
        self.measure_rate()  # the silence before must not count towards the next figure
        self.alive = True
        self.resolve("silence")

    def count_frame(self, frame: Frame) -> None:
        last, self.last_frame = self.last_frame, frame
        self.frames += 1
        if last and 0 < frame.time - last.time < LONGEST_GAP:
            self._untimed = 0
        else:
            self._untimed += 1

    def measure_rate(self) -> None:
        """Of the frames since the last call."""
        count, now = self.frames + self.skipped, perf_counter()
        self.rate = (count - self._counted) / (now - self._counted_at) if self.alive else 0.0
        if self.rate and self._untimed > _MOST_UNTIMED:
            self.complain("time", "No pose can be held: the frames' `time` must count seconds.")
        self._counted, self._counted_at = count, now

    def status(self) -> tuple[int, float, int]:
        return int(self.alive), self.rate, self.skipped

    def summary(self) -> dict[str, Any]:
        now, frame = perf_counter(), self.last_frame
        ms = sorted(1000 * seconds for seconds in self.latencies)
        return {
            "endpoint": self.endpoint,
            "alive": self.alive,
            "rate": self.rate,
            "frames": self.frames,
            "skipped": self.skipped,
            "malformed": self.malformed,
            "markers": len(frame.markers) if frame else 0,
            "source": frame.source if frame else "",
            "latency_ms": ms[len(ms) // 2] if ms else None,
            "latency_p99_ms": ms[len(ms) * 99 // 100] if ms else None,
            "destinations": [{"to": each.name, "problem": each.problem} for each in self.senders],
            "problems": [problem for problem, until in self._problems.values() if now < until],
        }
