"""One path as a bank: its keyframes, and its stretches as classes of the cascade."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mocap_stream.compiling import kernel
from mocap_stream.recognition.cascade import Floats, class_bounds
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.histograms import describe
from mocap_stream.recognition.robust.mending import Tracks
from mocap_stream.recognition.robust.paths import Path
from mocap_stream.recognition.robust.records import (
    BODY,
    DETAILS,
    PATH,
    ROWS,
    START,
    STRICTNESS,
    WEIGHT,
    Records,
)

_SAMPLES = 48
_HIDDEN_SHARE = 0.25
_MARGIN = 0.25
"""Added to the cascade's thresholds for each metre of tolerance."""


class Limits(NamedTuple):
    """The last fields of a `PATH`."""

    tolerance: float
    slack: float
    handicap: float
    sure: float = 1.0
    bulk_tolerance: float = 0.12
    on_the_way: bool = False


def path_bank(
    pose: int,
    path: Path,
    reach: float,
    limits: Limits,
    strictness: ArrayLike = 1.0,
    looseness: float = 1.0,
) -> Bank:
    count, markers, _ = path.keyframes.shape
    keyframes = np.empty((count, ROWS, markers), np.float32)
    keyframes[:, :3] = path.keyframes.transpose(0, 2, 1)
    keyframes[:, WEIGHT], keyframes[:, STRICTNESS] = path.weights, strictness
    progress = (1 + path.along / reach).astype(np.float32)

    held = np.flatnonzero(path.along == 0)
    edge = float(np.interp(1 - limits.slack, progress[: held[0] + 1], np.arange(held[0] + 1)))
    stretches = [(edge, count - 1.0, held.mean(), True)]
    stretches += [(key, min(key + 2, held[0]), key + 1, False) for key in range(0, held[0], 2)]
    starts = np.array([(0, place, in_pose) for _, _, place, in_pose in stretches], START)
    bounds = np.empty((2, len(starts), DETAILS))
    for row, (first, last, _, _) in enumerate(stretches):
        places = np.linspace(first, last, _SAMPLES)
        bounds[:, row] = class_bounds(_rehearse(path.keyframes, places))
    bounds[1] += _MARGIN * limits.tolerance * looseness
    paths = np.array([(pose, 0, count - 1, markers, *limits)], PATH)
    return Bank(keyframes, progress, paths, starts, bounds)


def _rehearse(keyframes: Tracks, places: Floats) -> Floats:
    """The details at these places on a path, each with other markers hidden."""
    chance = np.random.default_rng(0).random((len(places), keyframes.shape[1]))
    shown = chance.argsort(axis=1) >= int(_HIDDEN_SHARE * keyframes.shape[1])
    details = np.empty((len(places), DETAILS))
    _describe_all(np.zeros(1, BODY), np.ascontiguousarray(keyframes), places, shown, details)
    return details


@kernel
def _describe_all(
    bodies: Records, keyframes: Tracks, places: Floats, shown: NDArray[np.bool_], details: Floats
) -> None:
    body = bodies[0]
    for row in range(len(places)):
        key = min(int(places[row]), len(keyframes) - 2)
        body.count = 0
        for i in range(keyframes.shape[1]):
            if shown[row, i]:
                for axis in range(3):
                    here, there = keyframes[key, i, axis], keyframes[key + 1, i, axis]
                    body.points[axis, body.count] = here + (places[row] - key) * (there - here)
                body.count += 1
        describe(body)
        for k in range(DETAILS):
            details[row, k] = body.details[k]
