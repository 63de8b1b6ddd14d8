"""The one way through: a frame goes in, results and events come out. No sockets, no clock."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mocap_stream.clock import FrameClock
from mocap_stream.cues.attempts import Attempts
from mocap_stream.cues.events import Event, Reason
from mocap_stream.cues.holds import Holds
from mocap_stream.errors import ConfigError
from mocap_stream.frames import Frame
from mocap_stream.models.model import Model
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules, repertoire
from mocap_stream.performers.tracker import Body, Tracker
from mocap_stream.recognition.methods import Recogniser, method_of, up_to_date
from mocap_stream.settings import Settings


class Result(NamedTuple):
    """One frame's decision for one performer, before any hold time."""

    performer: int
    pose: Pose
    score: float
    body: Body


class Step(NamedTuple):
    frame: Frame
    results: list[Result]
    events: list[Event]


@dataclass
class Performer:
    """What is known of one performer after the last frame."""

    recogniser: Recogniser
    holds: Holds
    attempts: Attempts = field(default_factory=Attempts)
    present: bool = False
    matches: dict[Pose, float] = field(default_factory=dict)
    """Replaced by a new dict each time the matches are worked out."""


class Pipeline:
    """Splits performers, recognises each one's pose and turns the labels into cues."""

    def __init__(self, model: Model, settings: Settings | None = None) -> None:
        self.settings = settings = settings or Settings()
        self.model = up_to_date(model)
        self.rules = repertoire(self.model, settings)
        self.performers = [
            Performer(method_of(model).Recogniser(self.model, self.rules), Holds(number + 1))
            for number in range(settings.performers)
        ]
        self.muted, self.scene = settings.mute, self._known_scene(settings.scene)
        self.live = self._live_rules()
        """The rules of the poses that may be cued now, by index."""
        self._tracker, self._clock = Tracker(settings), FrameClock()
        self._time = self._next_match = 0.0

    def feed(self, frame: Frame) -> Step:
        results = self.recognise(frame)
        return Step(frame, results, self.cue(results))

    def run(self, frames: Iterable[Frame]) -> Iterator[Step]:
        """Feed every frame. The last step also exits whatever is still held."""
        step = None
        for frame in frames:
            if step:
                yield step
            step = self.feed(frame)
        if step:
            step.events.extend(self.release("stopped"))
            yield step

    def recognise(self, frame: Frame) -> list[Result]:
        """The first half of `feed`, so that a label can be sent before the cues are worked out."""
        self._time = frame.time
        results = []
        for number, body in enumerate(self._tracker.split(frame, self._clock.advance(frame.time))):
            pose, score = self.performers[number].recogniser.recognise(body.frame)
            results.append(Result(number + 1, pose, score, body))
        return results

    def cue(self, results: list[Result]) -> list[Event]:
        """The second half of `feed`."""
        time, now = self._time, self._clock.now
        events = self.release("lost") if self._clock.after_gap else []
        match_is_due = now >= self._next_match
        if match_is_due:
            self._next_match = max(self._next_match + 1 / self.settings.match_rate, now)
        for performer, (number, pose, score, body) in zip(self.performers, results, strict=True):
            if body.present != performer.present:
                events += self._arrive(performer) if body.present else self._leave(performer)
            if not body.present:
                continue
            recogniser = None if body.frame.is_empty else performer.recogniser
            events += performer.holds.update(time, now, pose, score, recogniser, self.live)
            if match_is_due and recogniser:
                performer.matches = recogniser.matches()
                holding = performer.holds.held is not NONE
                attempt = performer.attempts.update(performer.matches, holding=holding)
                if attempt and attempt[0].index in self.live:
                    count = performer.holds.counts.get(attempt[0].index, 0)
                    events.append(
                        Event(time, number, "attempt", attempt[0], count, best=attempt[1])
                    )
        return events

    def release(self, reason: Reason) -> list[Event]:
        """Exit every held pose."""
        return [event for each in self.performers for event in self._release(each, reason)]

    def lose_feed(self) -> list[Event]:
        """No frames are coming: everyone leaves."""
        return [event for each in self.performers if each.present for event in self._leave(each)]

    def set_mute(self, muted: bool) -> list[Event]:
        self.muted = muted
        return self._update_live()

    def set_scene(self, scene: str | None) -> list[Event]:
        """Cue only the poses of this scene; with None, all of them."""
        self.scene = self._known_scene(scene)
        return self._update_live()

    def set_model(self, model: Model) -> list[Event]:
        """Go on with another model. Counts and held poses carry over by index."""
        model = up_to_date(model)
        rules = repertoire(model, self.settings)
        recognisers = [method_of(model).Recogniser(model, rules) for _ in self.performers]
        self.model, self.rules = model, rules
        for performer, recogniser in zip(self.performers, recognisers, strict=True):
            performer.recogniser, performer.matches = recogniser, {}
            performer.attempts.cancel()
        return self._update_live()

    def set_settings(self, settings: Settings) -> list[Event]:
        """Go on with other hold, release and cooldown times."""
        self.rules, self.settings = repertoire(self.model, settings), settings
        return self._update_live()

    def reset_counts(self) -> None:
        for performer in self.performers:
            performer.holds.counts.clear()

    def swap(self, first: int, second: int) -> list[Event]:
        """Exchange two performers' numbers. Counts stay with the number."""
        if not {first, second} <= set(range(1, len(self.performers) + 1)):
            raise ConfigError(f"performers are numbered from 1 to {len(self.performers)}")
        if first == second:
            return []
        self._tracker.swap(first, second)
        one, other = self.performers[first - 1], self.performers[second - 1]
        one.recogniser, other.recogniser = other.recogniser, one.recogniser
        return self._release(one, "lost") + self._release(other, "lost")

    def _known_scene(self, scene: str | None) -> str | None:
        if scene is not None and scene not in self.settings.scenes:
            known = ", ".join(self.settings.scenes) or "none"
            raise ConfigError(f"there is no scene {scene!r}; the config has {known}")
        return scene

    def _live_rules(self) -> dict[int, Rules]:
        if self.muted:
            return {}
        poses = self.model.poses
        live = set(map(self.model.find, self.settings.scenes[self.scene]) if self.scene else poses)
        return {
            rules.pose.index: rules
            for pose, rules in zip(poses, self.rules, strict=True)
            if pose in live
        }

    def _update_live(self) -> list[Event]:
        self.live = self._live_rules()
        silenced = [each for each in self.performers if each.holds.held.index not in self.live]
        return [event for each in silenced for event in self._release(each, "muted")]

    def _release(self, performer: Performer, reason: Reason) -> list[Event]:
        performer.attempts.cancel()
        return performer.holds.release(self._time, reason)

    def _arrive(self, performer: Performer) -> list[Event]:
        performer.present = True
        return [Event(self._time, performer.holds.performer, "arrive")]

    def _leave(self, performer: Performer) -> list[Event]:
        performer.present, performer.matches = False, {}
        performer.recogniser.reset()
        exits = self._release(performer, "lost")
        return [*exits, Event(self._time, performer.holds.performer, "leave")]
