"""Entering and exiting poses, with a hold time and hysteresis."""

from collections.abc import Mapping
from dataclasses import dataclass

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.cues.events import Event, Reason
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.recognition.methods import Recogniser

_FLICKER = 0.05
"""A label may be gone for this long without its hold time starting again."""
_LONGEST_STEP = 0.1
"""No one frame counts for more time than this: a gap in the feed shows nothing."""
_ROUNDING = 1e-4


@dataclass(slots=True)
class _Run:
    """Frames that were given one pose, with at most brief breaks."""

    rules: Rules
    since: float
    last_seen: float
    best: float
    seen_for: float = 0.0
    gone_for: float = 0.0
    """Since it was last seen, counting only frames that show the body."""
    left_for: float = 0.0
    """As `gone_for`, since the body was last even near it."""

    def see(self, now: float, step: float, score: float) -> None:
        self.last_seen, self.best = now, max(self.best, score)
        self.seen_for += step
        self.gone_for = self.left_for = 0.0


class Holds:
    """One performer's cues. `now` is the steady frame clock; `time` only stamps the events."""

    def __init__(self, performer: int) -> None:
        self.performer = performer
        self.held = NONE
        self.counts: dict[int, int] = {}
        """Repetitions by pose index."""
        self._exited: dict[int, float] = {}
        self._hold: _Run | None = None
        self._candidate: _Run | None = None
        self._now = self._body_seen = 0.0

    def update(
        self,
        time: float,
        now: float,
        pose: Pose,
        score: float,
        recogniser: Recogniser | None,
        live: Mapping[int, Rules],
    ) -> list[Event]:
        """Take one frame's label. `recogniser` is None when the frame does not show the body."""
        step, self._now = min(now - self._now, _LONGEST_STEP), now
        if recogniser is None:
            return self.release(time, "lost") if now - self._body_seen > LONGEST_GAP else []
        self._body_seen = now
        events: list[Event] = []
        if hold := self._hold:
            if pose.index == self.held.index:
                hold.see(now, step, score)
                return events
            hold.gone_for += step
            hold.left_for = 0.0 if recogniser.lingers_at(self.held) else hold.left_for + step
            if hold.left_for and hold.left_for + _ROUNDING >= hold.rules.release:
                events += self.release(time, "released")
        if rules := live.get(pose.index):
            run = self._candidate
            if run and run.rules is rules and now - run.last_seen <= step + _FLICKER:
                run.see(now, step, score)
            else:
                run = self._candidate = _Run(rules, now, now, score)
            if self._is_due(run) and (rules.passing or recogniser.settled()):
                events += [*self.release(time, "released"), self._enter(time, run)]
        return events

    def release(self, time: float, reason: Reason) -> list[Event]:
        """Exit the held pose, if there is one."""
        hold, pose = self._hold, self.held
        if hold is None:
            return []
        self._hold, self.held, self._exited[pose.index] = None, NONE, self._now
        count, seconds = self.counts.get(pose.index, 0), hold.last_seen - hold.since
        return [Event(time, self.performer, "exit", pose, count, reason, seconds, hold.best)]

    def cooldown_left(self, rules: Rules) -> float:
        """Seconds until this pose can be entered again."""
        exited = self._exited.get(rules.pose.index)
        return 0.0 if exited is None else max(exited + rules.cooldown - self._now, 0.0)

    def _is_due(self, run: _Run) -> bool:
        # Taking over from a held pose waits for its release time, or two labels could trade cues.
        if self._hold and self._hold.gone_for + _ROUNDING < self._hold.rules.release:
            return False
        return run.seen_for + _ROUNDING >= run.rules.hold and not self.cooldown_left(run.rules)

    def _enter(self, time: float, run: _Run) -> Event:
        self._hold, self._candidate, self.held = run, None, run.rules.pose
        self.counts[self.held.index] = count = self.counts.get(self.held.index, 0) + 1
        return Event(time, self.performer, "enter", self.held, count)
