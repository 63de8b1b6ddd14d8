"""Chen and Sundaram's shape rejection, as published. Equation numbers are theirs."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mocap_stream.compiling import exact_kernel
from mocap_stream.errors import ModelError
from mocap_stream.frames import NO_MARKERS, Frame, Markers
from mocap_stream.models.model import Model
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.recognition.cascade import Floats, class_bounds, haar_details, rejection_stage

REVISION = 1
DEFAULT_RESOLUTION = 4
MAX_RESOLUTION = 12

log = logging.getLogger(__name__)


def learn(model: Model) -> Model:
    resolution = _resolution(model)
    classes = [
        [frame.markers for example in examples for frame in example.hold() if len(frame.markers)]
        for examples in model.examples_by_pose()[1:]
    ]
    for pose, shapes in zip(model.poses, classes, strict=True):
        if not shapes:
            raise ModelError(f"no marker is seen in {pose.label!r}: check its examples")
    # R_max is kept once set, so that a pose added later re-bins nothing.
    r_max = model.options.get("r_max") or max(
        (_largest_radius(markers) for shapes in classes for markers in shapes), default=0.0
    )
    bounds = np.zeros((2, len(classes), 2**resolution - 1))
    for row, shapes in enumerate(classes):
        bounds[:, row] = class_bounds(features(shapes, r_max, resolution))
    options = {"resolution": resolution, "r_max": r_max}
    return replace(model, options=options, learned={"bounds": bounds})


def advice(model: Model) -> list[str]:
    """Names each two poses of which neither rejects the other's mean."""
    means, thresholds = _bounds(model)
    sentences = []
    for row, pose in enumerate(model.poses):
        within = np.abs(means[:row] - means[row]) <= np.minimum(thresholds[:row], thresholds[row])
        sentences += [
            f"{model.poses[other].label} and {pose.label} are too alike to tell apart"
            for other in np.flatnonzero(within.all(axis=1))
        ]
    return sentences


def features(shapes: Iterable[Markers], r_max: float, resolution: int) -> Floats:
    """Each shape's Haar coefficient vector (eq. 4)."""
    work = np.zeros((2, 2**resolution))
    rows = []
    for markers in shapes:
        _describe(markers, r_max, work)
        rows.append(work[1, :-1].copy())
    return np.array(rows)


class Recogniser:
    def __init__(self, model: Model, rules: Sequence[Rules]) -> None:
        if any(each.side != "taught" or each.match or each.pose.sensitivity != 1 for each in rules):
            log.warning("The paper's method ignores sensitivity, side and match: use robust")
        self._poses = (NONE, *(each.pose for each in rules))
        self._bounds = _bounds(model)
        self._r_max = float(model.options.get("r_max", 0.0))
        self._work = np.zeros((2, self._bounds.shape[2] + 1))
        self.recognise(Frame(0, 0.0, NO_MARKERS))

    def recognise(self, frame: Frame) -> tuple[Pose, float]:
        number, score = _classify(frame.markers, self._r_max, self._bounds, self._work)
        return self._poses[number], score

    # The paper looks at one frame at a time, and has no notion of progress.

    def settled(self) -> bool:
        return True

    def lingers_at(self, pose: Pose) -> bool:
        return False

    def matches(self) -> dict[Pose, float]:
        return {}

    def reset(self) -> None:
        pass


def _resolution(model: Model) -> int:
    resolution = model.options.get("resolution", DEFAULT_RESOLUTION)
    if resolution not in range(1, MAX_RESOLUTION + 1):
        raise ModelError(f"the resolution must be a whole number from 1 to {MAX_RESOLUTION}")
    return int(resolution)


def _bounds(model: Model) -> Floats:
    """Each class's means, then its thresholds."""
    shape = (2, len(model.poses), 2 ** _resolution(model) - 1)
    return model.learned_array("bounds", np.float64, shape)


@exact_kernel
def _centroid(markers: Markers) -> tuple[int, float, float, float]:
    count, x, y, z = 0, 0.0, 0.0, 0.0
    for i in range(len(markers)):
        if math.isfinite(markers[i, 0] + markers[i, 1] + markers[i, 2]):
            count += 1
            x += markers[i, 0]
            y += markers[i, 1]
            z += markers[i, 2]
    return count, x / count, y / count, z / count


@exact_kernel
def _radius(markers: Markers, i: int, x: float, y: float, z: float) -> float:
    return math.sqrt((markers[i, 0] - x) ** 2 + (markers[i, 1] - y) ** 2 + (markers[i, 2] - z) ** 2)


@exact_kernel
def _largest_radius(markers: Markers) -> float:
    _, x, y, z = _centroid(markers)
    return max([_radius(markers, i, x, y, z) for i in range(len(markers))])


@exact_kernel
def _describe(markers: Markers, r_max: float, work: Floats) -> int:
    """Put the details of the distance histogram (eq. 1) in `work[1]`; count the markers seen."""
    count, x, y, z = _centroid(markers)
    bins = work.shape[1]
    work[0] = 0.0
    for i in range(len(markers)):
        radius = _radius(markers, i, x, y, z)
        if math.isfinite(radius):
            work[0, int(radius / r_max * bins) if radius < r_max else bins - 1] += 1.0
    haar_details(work[0], work[1])
    return count


@exact_kernel
def _classify(markers: Markers, r_max: float, bounds: Floats, work: Floats) -> tuple[int, float]:
    """The nearest surviving class, from 1, and its score; 0 if every class is rejected."""
    if not _describe(markers, r_max, work):
        return 0, 0.0
    details, means, thresholds = work[1, :-1], bounds[0], bounds[1]
    nearest, least = -1, math.inf
    for row in range(len(means)):
        if not rejection_stage(details, means, thresholds, row):
            distance = 0.0
            for k in range(len(details)):
                distance += abs(details[k] - means[row, k])
            if distance < least:
                nearest, least = row, distance
    if nearest < 0:
        return 0, 0.0
    # A survivor is no farther than the sum of its thresholds, where its score is one half.
    return nearest + 1, 1.0 - 0.5 * least / thresholds[nearest].sum() if least else 1.0
