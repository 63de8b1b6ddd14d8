"""Entering and exiting poses, with a hold time and hysteresis."""

from collections.abc import Mapping

from mocap_stream.clock import LONGEST_GAP
from mocap_stream.cues.events import Event, Reason
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.recognition.methods import Recogniser

_FLICKER = 0.05
"""A label may be gone for this long without its hold time starting again."""
_ROUNDING = 1e-4


class Holds:
    """One performer's cues. `now` is the steady frame clock; `time` only stamps the events."""

    def __init__(self, performer: int) -> None:
        self.performer = performer
        self.held = NONE
        self.counts: dict[int, int] = {}
        """Repetitions by pose index."""
        self._exited: dict[int, float] = {}
        self._rules: Rules | None = None
        self._since = self._last_seen = self._best = 0.0
        self._away = self._now = 0.0
        self._candidate = NONE
        self._candidate_since = self._candidate_seen = self._candidate_for = 0.0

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
        step, self._now = min(now - self._now, _FLICKER), now
        events: list[Event] = []
        if self._rules is not None:
            if pose.index == self.held.index:
                self._last_seen, self._away, self._best = now, 0.0, max(self._best, score)
                return events
            events += self._miss(time, step, self._rules, recogniser)
        if pose.index and recogniser and (rules := live.get(pose.index)):
            if pose.index != self._candidate.index or now - self._candidate_seen > step + _FLICKER:
                self._candidate, self._candidate_since, self._candidate_for = pose, now, 0.0
            else:
                self._candidate_for += step
            self._candidate_seen = now
            if self._is_due(rules) and (rules.passing or recogniser.settled()):
                events += self.release(time, "released")
                events.append(self._enter(time, rules, score))
        return events

    def release(self, time: float, reason: Reason) -> list[Event]:
        """Exit the held pose, if there is one."""
        if self._rules is None:
            return []
        pose, self.held, self._rules = self.held, NONE, None
        self._exited[pose.index] = self._now
        count, held = self.counts.get(pose.index, 0), self._last_seen - self._since
        return [Event(time, self.performer, "exit", pose, count, reason, held, self._best)]

    def _miss(
        self, time: float, step: float, rules: Rules, recogniser: Recogniser | None
    ) -> list[Event]:
        if recogniser is None:  # a dropout says nothing about the pose
            self._away += step * rules.release / LONGEST_GAP
            return self.release(time, "lost") if self._now - self._last_seen > LONGEST_GAP else []
        if recogniser.lingers_at(self.held):
            self._away = 0.0
            return []
        self._away += step
        return self.release(time, "released") if self._away + _ROUNDING >= rules.release else []

    def _is_due(self, rules: Rules) -> bool:
        exited = self._exited.get(rules.pose.index)
        if exited is not None and self._now - exited < rules.cooldown:
            return False
        # Taking over from a held pose needs the release time too, or two labels could trade cues.
        taking_over = self._rules is not None and self._away + _ROUNDING < self._rules.release
        if taking_over and self._rules and self._now - self._last_seen < self._rules.release:
            return False
        return self._candidate_for + _ROUNDING >= rules.hold

    def _enter(self, time: float, rules: Rules, score: float) -> Event:
        pose = rules.pose
        self.held, self._rules, self._candidate = pose, rules, NONE
        self._since, self._last_seen = self._candidate_since, self._now
        self._away, self._best = 0.0, score
        self.counts[pose.index] = count = self.counts.get(pose.index, 0) + 1
        return Event(time, self.performer, "enter", pose, count)
