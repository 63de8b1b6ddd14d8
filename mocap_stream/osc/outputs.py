"""What a pipeline's results and events are sent as, and to whom."""

import logging
import struct
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter

from mocap_stream.cues.events import Event
from mocap_stream.models.poses import Pose
from mocap_stream.osc.body import BodyMeter
from mocap_stream.osc.mappings import Mapper
from mocap_stream.osc.message import MAX_INT, Argument, encode, header
from mocap_stream.osc.sender import Sender
from mocap_stream.osc.settings import Destination, Group, Trigger
from mocap_stream.osc.streams import Pace, Streams
from mocap_stream.pipeline import Pipeline, Result

_LOOK_UP_SECONDS = 0.5
_WATCHED: tuple[Group, ...] = ("cues", "state", "replies")
_pack_frame = struct.Struct(">iif").pack

log = logging.getLogger(__name__)


class _Route:
    def __init__(self, destination: Destination, pipeline: Pipeline) -> None:
        self.destination, self.groups = destination, destination.groups
        self.sender = Sender(destination.port)
        self.streams = Streams(destination, pipeline, self.sender.send)
        self.frame_pace = Pace(destination.frame_rate) if destination.frame_rate else None
        self.mapper = Mapper(destination.map, pipeline.model, pipeline.rules)
        needed = max((mapping.performer or 1 for mapping in destination.map), default=1)
        if needed > len(pipeline.performers):
            log.warning("The mappings for performer %d are idle: raise --performers.", needed)


class Outputs:
    def __init__(self, destinations: Sequence[Destination], pipeline: Pipeline) -> None:
        self.watchers: list[Callable[[str, bytes], None]] = []
        """Given each cue, change of state and reply once it is sent, with its destination."""
        self._pipeline = pipeline
        numbers = range(1, len(pipeline.performers) + 1)
        self._meters = [BodyMeter() for _ in numbers]
        self._frame_headers = {n: header(f"/mocap/{n}/frame", "iif") for n in numbers}
        self._routes = [_Route(destination, pipeline) for destination in destinations]
        self._framed = [(r.sender.send, r.frame_pace) for r in self._routes if "frame" in r.groups]
        self._state: dict[str, Argument] = {}
        self._announced: set[str] = set()
        self.senders = [route.sender for route in self._routes]
        deadline = perf_counter() + _LOOK_UP_SECONDS
        for sender in self.senders:
            sender.wait_until_tried(deadline - perf_counter())

    def send_frame(self, number: int, results: list[Result]) -> None:
        """All that lies between a decision and the wire, so it does the least it can."""
        for send, pace in self._framed:
            if pace is None or pace.is_due(perf_counter()):
                for performer, pose, score, _ in results:
                    arguments = _pack_frame(number & MAX_INT, pose.index, score)
                    send(self._frame_headers[performer] + arguments)

    def send_streams(self, results: list[Result], now: float) -> None:
        for result, meter in zip(results, self._meters, strict=True):
            meter.see(result.body.frame)
        for route in self._routes:
            route.streams.flow(now, results, self._meters, route.mapper)

    def send_events(self, events: Iterable[Event]) -> None:
        for event in events:
            self.send_cue(event)
            if event.kind == "enter":
                self.send_count(event)
        self.send_state()
        for route in self._routes:
            route.streams.send_class()

    def send_cue(self, event: Event) -> None:
        pose, prefix = event.pose, f"/mocap/{event.performer}"
        if event.kind == "enter":
            self.send("cues", f"{prefix}/enter", pose.slug, pose.index)
            self.send("cues", f"{prefix}/pose/{pose.slug}", 1)
        elif event.kind == "exit":
            held, best = float(event.held), float(event.best)
            self.send("cues", f"{prefix}/exit", pose.slug, event.reason or "", held, best)
            self.send("cues", f"{prefix}/pose/{pose.slug}", 0)
        elif event.kind == "attempt":
            self.send("cues", f"{prefix}/attempt", pose.slug, pose.index, float(event.best))
        else:
            return
        self._send_mapped(event.kind, event)

    def send_count(self, event: Event) -> None:
        self.send("cues", f"/mocap/{event.performer}/count/{event.pose.slug}", event.count)
        self._send_mapped("count", event)

    def send_matches(self) -> None:
        """For when they change between frames: a mute, another scene, a lost feed."""
        for route in self._routes:
            route.streams.send_matches(route.mapper)

    def send_state(self, *, again: bool = False) -> None:
        """What has changed, or with `again` all of it."""
        for number, performer in enumerate(self._pipeline.performers, 1):
            held: Pose = performer.holds.held
            state: dict[str, Argument] = {
                f"/mocap/{number}/pose": held.slug,
                f"/mocap/{number}/held": held.index,
                f"/mocap/{number}/present": int(performer.present),
            }
            for address, value in state.items():
                changed = self._state.get(address) != value
                if changed or again:
                    self.send("state", address, value, quietly=not changed)
            self._state.update(state)

    def take_up_poses(self) -> None:
        """Map the model's poses, and tell receivers that the new ones are not held."""
        pipeline = self._pipeline
        for route in self._routes:
            route.mapper = Mapper(route.destination.map, pipeline.model, pipeline.rules)
        slugs = [rules.pose.slug for rules in pipeline.rules]
        for number in self._frame_headers:
            for slug in slugs:
                if slug not in self._announced:
                    self.send("cues", f"/mocap/{number}/pose/{slug}", 0, quietly=True)
        self._announced.update(slugs)

    def send(self, group: Group, address: str, *arguments: Argument, quietly: bool = False) -> None:
        """To every destination that takes the group. `quietly` keeps it from the watchers."""
        datagram = encode(address, *arguments)
        for route in self._routes:
            if group in route.groups:
                self._deliver(route, datagram, watched=group in _WATCHED and not quietly)

    def close(self) -> None:
        for sender in self.senders:
            sender.close()

    def _send_mapped(self, trigger: Trigger, event: Event) -> None:
        for route in self._routes:
            for datagram in route.mapper.cues(trigger, event):
                self._deliver(route, datagram, watched=True)

    def _deliver(self, route: _Route, datagram: bytes, *, watched: bool) -> None:
        route.sender.send(datagram)
        if watched:
            for watcher in self.watchers:
                watcher(route.sender.name, datagram)
