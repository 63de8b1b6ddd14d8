"""From examples to a bank of paths, each with its tolerance and its bounds in the cascade."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median, median_low

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.frames import Markers
from mocap_stream.models.model import Example, Model
from mocap_stream.recognition.cascade import Floats, class_bounds
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.histograms import describe
from mocap_stream.recognition.robust.mending import Tracks
from mocap_stream.recognition.robust.paths import FEWEST_MARKERS, Demonstration, Path, trace
from mocap_stream.recognition.robust.probe import Probe
from mocap_stream.recognition.robust.records import BODY, DETAILS, MAX_POINTS, PATH, START, Records

TOLERANCE = 0.058
"""Metres. It grows with the travel of the whole body, and with the demonstrations' spread."""
_TOLERANCE_WITHOUT_APPROACH = 0.05
_PER_TRAVEL = 0.04
_PER_SPREAD = 1.3
_MOST_SPREAD = 0.11
_SLACK = 0.18

_SAMPLES = 48
_HIDDEN_SHARE = 0.25
_MARGIN = 0.15
"""Added to the cascade's thresholds for each metre of tolerance."""

_NONE_PERIOD = 0.1
_NONE_SENSITIVITY = 1.5
_MOST_NONES = 24
"""For each pose that they could be mistaken for."""


def learn(model: Model) -> Model:
    nones, *groups = model.examples_by_pose()
    taught = [[trace(example) for example in examples] for examples in groups]
    gap = max((_widest_gap(each.peak) for group in taught for each in group), default=0.0) * 1.25
    bank = Bank.joined([_pose_bank(number, group) for number, group in enumerate(taught, 1)])
    bank = Bank.joined([bank, *_none_banks(nones, bank, len(groups), gap)])
    return replace(model, options={"gap": gap}, learned=bank._asdict())


def differences(demonstrations: Sequence[Demonstration]) -> list[float]:
    """For each demonstration, how far it typically lies from the others, in metres."""
    if len(demonstrations) < 2:
        return [0.0] * len(demonstrations)
    some = list(enumerate(demonstrations))[:: len(demonstrations) // 12 + 1]
    probes = {row: Probe(_outline(each), math.inf) for row, each in some}
    return [
        median_low(probe.distance(each.peak) for other, probe in probes.items() if other != row)
        for row, each in enumerate(demonstrations)
    ]


def _outline(demonstration: Demonstration) -> Bank:
    """A bank that accepts anything, for measuring distances to one demonstration."""
    bank = Bank.joined([_path_bank(1, path, 1.0, 1.0, 1.0, 1) for path in demonstration.paths])
    bank.bounds[1] = np.inf
    return bank


def _pose_bank(number: int, demonstrations: Sequence[Demonstration]) -> Bank:
    reach = median([each.reach for each in demonstrations if each.reach] or [1.0])
    spread = min(median_low(differences(demonstrations) or [0.0]), _MOST_SPREAD)
    banks = []
    for each in demonstrations:
        base = TOLERANCE + _PER_TRAVEL * each.travel if each.reach else _TOLERANCE_WITHOUT_APPROACH
        tolerance = math.hypot(base, _PER_SPREAD * spread)
        slack = _SLACK * tolerance / base
        banks += [
            _path_bank(number, path, max(reach, each.reach), tolerance, slack, _SAMPLES)
            for path in each.paths
        ]
    return Bank.joined(banks)


def _none_banks(examples: Sequence[Example], bank: Bank, poses: int, gap: float) -> list[Bank]:
    """A path for each shape of `none` that comes close to being taken for a pose."""
    probe = Probe(bank.loosened(np.full(poses + 1, _NONE_SENSITIVITY)), gap)
    mistaken: dict[int, list[Markers]] = {}
    for example in examples:
        _, numbers = np.unique(example.clip.times // _NONE_PERIOD, return_index=True)
        for markers in (example.clip[number].markers for number in numbers):
            if FEWEST_MARKERS <= len(markers) <= MAX_POINTS and (pose := probe.pose(markers)):
                mistaken.setdefault(pose, []).append(probe.body())
    return [
        _path_bank(0, _still(shape), 1.0, TOLERANCE * _NONE_SENSITIVITY, 1.0, _SAMPLES)
        for shapes in mistaken.values()
        for shape in shapes[:: len(shapes) // (_MOST_NONES + 1) + 1]
    ]


def _still(shape: Markers) -> Path:
    return Path(np.stack([shape, shape]), np.zeros(2, np.float32), np.ones(len(shape), np.float32))


def _path_bank(
    pose: int, path: Path, reach: float, tolerance: float, slack: float, samples: int
) -> Bank:
    count, markers, _ = path.keyframes.shape
    keyframes = np.empty((count, 4, markers), np.float32)
    keyframes[:, :3], keyframes[:, 3] = path.keyframes.transpose(0, 2, 1), path.weights
    progress = (1 + path.along / reach).astype(np.float32)

    held = np.flatnonzero(path.along == 0)
    edge = float(np.interp(1 - slack, progress[: held[0] + 1], np.arange(held[0] + 1)))
    stretches = [(edge, count - 1.0, held.mean(), True)]
    stretches += [(key, min(key + 2, held[0]), key + 1, False) for key in range(0, held[0], 2)]
    starts = np.array([(0, place, in_pose) for _, _, place, in_pose in stretches], START)
    bounds = np.empty((2, len(starts), DETAILS))
    for row, (first, last, _, _) in enumerate(stretches):
        places = np.linspace(first, last, samples)
        bounds[:, row] = class_bounds(_rehearse(path.keyframes, places))
    bounds[1] += _MARGIN * tolerance
    paths = np.array([(pose, 0, count - 1, markers, tolerance, slack)], PATH)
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


def _widest_gap(shape: Markers) -> float:
    """The farthest that any marker is from its nearest neighbour."""
    return float(np.sort(np.linalg.norm(shape[:, None] - shape, axis=2), axis=1)[:, 1].max())
