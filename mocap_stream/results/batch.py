"""Many frames at once, with the results as arrays."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mocap_stream.cues.events import Event
from mocap_stream.frames import Frame
from mocap_stream.models.model import Model
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.pipeline import Pipeline
from mocap_stream.recordings.loading import Recording
from mocap_stream.results.rerun import recorded_settings, rerun
from mocap_stream.settings import Settings


@dataclass(frozen=True)
class Classification:
    """Each array has a row per frame and, except for `times`, a column per performer."""

    times: NDArray[np.float64]
    indices: NDArray[np.int64]
    """The pose's index, or 0 for `none`."""
    scores: NDArray[np.float64]
    places: NDArray[np.float64]
    """x and y on the floor, along a third axis."""
    events: list[Event]
    poses: dict[int, Pose]
    """By index."""

    def labels(self, performer: int = 1) -> list[str]:
        if not 1 <= performer <= self.indices.shape[1]:
            raise ValueError(f"performers are numbered from 1 to {self.indices.shape[1]}")
        return [self.poses[index].label for index in self.indices[:, performer - 1].tolist()]


def classify(
    model: Model, frames: Iterable[Frame], settings: Settings | None = None
) -> Classification:
    """What the service would have made of the frames, as `mocap-stream classify` prints it."""
    if isinstance(frames, Recording):
        pipeline = Pipeline(model, settings or recorded_settings(frames))
        steps = rerun(pipeline, frames)
    else:
        pipeline = Pipeline(model, settings)
        steps = pipeline.run(frames)
    times, values, events = array("d"), array("d"), []
    for step in steps:
        times.append(step.frame.time)
        events += step.events
        for _, pose, score, body in step.results:
            values.extend((pose.index, score, body.x, body.y))
    table = np.asarray(values).reshape(len(times), len(pipeline.performers), 4)
    poses = {pose.index: pose for pose in (NONE, *(rules.pose for rules in pipeline.rules))}
    indices = table[..., 0].astype(np.int64)
    return Classification(np.asarray(times), indices, table[..., 1], table[..., 2:], events, poses)


def frames_from(markers: Iterable[ArrayLike], rate: float) -> Iterator[Frame]:
    """Evenly timed frames from a frames x markers x 3 array, in metres with Z up."""
    for number, points in enumerate(markers):
        yield Frame(number, number / rate, np.asarray(points, np.float32))
