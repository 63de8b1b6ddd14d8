"""The pipeline, live: what happens to each frame, and what may be changed between frames."""

from collections.abc import Callable
from dataclasses import replace
from time import perf_counter, sleep
from typing import TYPE_CHECKING

from mocap_stream.config import Config
from mocap_stream.cues.events import Event
from mocap_stream.frames import Frame
from mocap_stream.models.model import Model
from mocap_stream.osc.outputs import Outputs
from mocap_stream.pipeline import Pipeline, Result, Step
from mocap_stream.recognition.methods import up_to_date
from mocap_stream.recordings.fit import FitCheck
from mocap_stream.service.commands import Commands
from mocap_stream.service.health import Health

if TYPE_CHECKING:
    from mocap_stream.silhouettes.live import Found


class Service:
    """Belongs to one thread. Watchers run after the OSC is sent, and must be quick."""

    def __init__(self, model: Model, config: Config, endpoint: str) -> None:
        self.config = config
        self._fit = FitCheck((each.clip for each in model.examples), config.performers)
        # The examples are most of a model's size, and only learning needs them.
        self.pipeline = Pipeline(replace(up_to_date(model), examples=()), config)
        self.outputs = Outputs(config.osc, self.pipeline)
        self.health = Health(endpoint)
        self.health.senders = self.outputs.senders
        self.commands = Commands(self.pipeline, self.outputs, self.health)
        self.muted = config.mute
        """The operator's mute, which a demonstration leaves as it is."""
        self.step_watchers: list[Callable[[Step], None]] = []
        self.event_watchers: list[Callable[[list[Event]], None]] = []
        self.frame_watchers: list[Callable[[Frame], None]] = []
        """Given every frame of the feed, also those that are skipped."""
        self.figure: Found | None = None
        """What a library retrieved for the last silhouette."""
        self._holds_cues = False

    def take(self, frame: Frame, arrival: float, has_time: bool = False) -> list[Result]:
        results = self.pipeline.recognise(frame)
        self.outputs.send_frame(frame.number, results)
        now = perf_counter()
        self.health.latencies.append(now - arrival)
        if has_time:
            sleep(0)  # a receiver that wakes on this core would otherwise wait for the rest
        if events := self.pipeline.cue(results):
            self._send(events)
        self.outputs.send_streams(results, now)
        self.witness(frame)
        if misfit := self._fit.add(frame):
            self.health.complain("misfit", misfit, lasting=True)
        if self.step_watchers:
            step = Step(frame, results, events)
            for watcher in self.step_watchers:
                watcher(step)
        return results

    def witness(self, frame: Frame) -> None:
        for watcher in self.frame_watchers:
            watcher(frame)

    def publish(self, events: list[Event]) -> None:
        """Send what follows from a change to the pipeline between frames."""
        self._send(events)
        self.outputs.send_matches()

    def set_model(self, model: Model) -> None:
        self.publish(self.pipeline.set_model(model))  # a forgotten pose exits as it was mapped
        self.outputs.take_up_poses()

    def set_mute(self, muted: bool) -> None:
        self.muted = muted
        self.publish(self.pipeline.set_mute(muted or self._holds_cues))

    def hold_cues(self, holding: bool) -> None:
        self._holds_cues = holding
        self.set_mute(self.muted)

    def feed_changed(self) -> None:
        if not self.health.alive:
            self.health.resolve("misfit")
            self.publish(self.pipeline.lose_feed())
        self.send_status()

    def send_status(self) -> None:
        self.outputs.send("status", "/mocap/status", *self.health.status())

    def begin(self) -> None:
        self.outputs.take_up_poses()
        self.outputs.send_state()
        self.send_status()

    def end(self) -> None:
        self.publish(self.pipeline.release("stopped"))
        self.health.alive, self.health.rate = False, 0.0
        self.feed_changed()

    def _send(self, events: list[Event]) -> None:
        self.outputs.send_events(events)
        for watcher in self.event_watchers:
            watcher(events)
