"""The messages that flow to a destination at its own rate."""

import math
from collections.abc import Callable, Sequence

from mocap_stream.models.poses import Pose
from mocap_stream.osc.body import BodyMeter
from mocap_stream.osc.mappings import Mapper
from mocap_stream.osc.message import encode
from mocap_stream.osc.settings import Destination
from mocap_stream.pipeline import Pipeline, Result


class Pace:
    """Lets something happen at most `rate` times a second."""

    def __init__(self, rate: float) -> None:
        self._period, self._next = 1 / rate, -math.inf

    def is_due(self, now: float) -> bool:
        if now < self._next:
            return False
        # Counting from the last deadline keeps the rate though frames fall between deadlines.
        self._next = max(self._next + self._period, now + self._period / 2)
        return True


class Streams:
    def __init__(
        self, destination: Destination, pipeline: Pipeline, send: Callable[[bytes], None]
    ) -> None:
        self._destination, self._groups = destination, destination.groups
        self._pipeline, self._send = pipeline, send
        rate = destination.rate or pipeline.settings.match_rate
        self._pace, self._match_pace = Pace(rate), Pace(rate)
        self._source: list[dict[Pose, float]] = [{} for _ in pipeline.performers]
        self._sent = list(self._source)

    def flow(
        self, now: float, results: list[Result], meters: Sequence[BodyMeter], mapper: Mapper
    ) -> None:
        for performer, source in zip(self._pipeline.performers, self._source, strict=True):
            if performer.matches is not source:
                if self._match_pace.is_due(now):
                    self.send_matches(mapper)
                break
        if self._pace.is_due(now):
            self.send_class()
            if "body" in self._groups:
                for result, meter in zip(results, meters, strict=True):
                    self._send_body(result, meter)

    def send_matches(self, mapper: Mapper) -> None:
        """A pose that is no longer reported gets a last 0, or its fader would stick."""
        performers, live = self._pipeline.performers, self._pipeline.live
        named_only = any(each.match for each in self._pipeline.settings.poses.values())
        self._source = [performer.matches for performer in performers]
        current = [
            {
                pose: match
                for pose, match in own.items()
                if pose.index in live and (live[pose.index].match or not named_only)
            }
            for own in self._source
        ]
        changes = [
            dict.fromkeys(sent, 0.0) | own for sent, own in zip(self._sent, current, strict=True)
        ]
        self._sent = current
        if "match" in self._groups:
            for number, own in enumerate(changes, 1):
                for pose, match in own.items():
                    self._send(encode(f"/mocap/{number}/match/{pose.slug}", float(match)))
        if mapper.has_matches:
            for datagram in mapper.matches(changes, [each.holds.counts for each in performers]):
                self._send(datagram)

    def send_class(self) -> None:
        if "wekinator" in self._groups:
            none = self._destination.wekinator_none
            held = [float(each.holds.held.index or none) for each in self._pipeline.performers]
            self._send(encode("/wek/outputs", *held))

    def _send_body(self, result: Result, meter: BodyMeter) -> None:
        body, prefix = result.body, f"/mocap/{result.performer}/body"
        if not body.present or not math.isfinite(body.x + body.y):
            return
        self._send(encode(f"{prefix}/place", float(body.x), float(body.y)))
        if len(body.frame.markers):
            figures = meter.measure(body)
            for name, value in zip(figures._fields, figures, strict=True):
                self._send(encode(f"{prefix}/{name}", value))
