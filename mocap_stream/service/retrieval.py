"""`serve --library`: each mask's 3D joints, over OSC and for the studio."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from mocap_stream.cues.events import Event
from mocap_stream.pipeline import Step
from mocap_stream.service.service import Service
from mocap_stream.silhouettes.live import Follower


@asynccontextmanager
async def retrieval(service: Service, library_path: Path) -> AsyncIterator[None]:
    follower = Follower(library_path)

    def send() -> None:
        service.figure = found = follower.found
        if found:
            service.outputs.send("body", "/mocap/1/joints", *found.joints.ravel().tolist())
        distance = found.distance if found else 0.0
        service.outputs.send("body", "/mocap/1/figure", int(found is not None), distance)

    def follow(step: Step) -> None:
        if step.frame.mask is not None:
            follower.follow(step.frame.mask)
            send()

    def notice_leaving(events: list[Event]) -> None:
        if follower.found and any(event.kind == "leave" for event in events):
            follower.found = None
            send()

    service.step_watchers.insert(0, follow)  # the studio's watcher should see this frame's joints
    service.event_watchers.append(notice_leaving)
    yield
