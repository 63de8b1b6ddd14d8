"""From examples to a bank of paths, each with its tolerance and its bounds in the cascade."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median, median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mocap_stream.compiling import kernel
from mocap_stream.errors import ModelError
from mocap_stream.frames import Markers
from mocap_stream.models.model import Example, Model
from mocap_stream.recognition.cascade import Floats, class_bounds
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.histograms import describe
from mocap_stream.recognition.robust.mending import Tracks
from mocap_stream.recognition.robust.paths import Demonstration, Path, trace
from mocap_stream.recognition.robust.probe import Probe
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

REVISION = 2

TOLERANCE = 0.058
"""Metres. It grows with the travel of the whole body, and with the demonstrations' spread."""
_TOLERANCE_WITHOUT_APPROACH = 0.05
_PER_TRAVEL = 0.04
_PER_SPREAD = 1.3
_MOST_SPREAD = 0.13
_MOST_COMPARED = 12
_PER_MARKER = 1.5
_SLACK = 0.18
_HANDICAP = 1.4

_SAMPLES = 48
_HIDDEN_SHARE = 0.25
_MARGIN = 0.25
"""Added to the cascade's thresholds for each metre of tolerance."""

_NONE_PERIOD = 0.1
_NONE_SENSITIVITY = 1.4
_MOST_PROBES = 1000
_MOST_NONES = 24
"""For each pose that they could be mistaken for."""


class Limits(NamedTuple):
    """The last fields of a `PATH`."""

    tolerance: float
    slack: float
    handicap: float
    sure: float = 1.0


def learn(model: Model) -> Model:
    nones, *groups = model.examples_by_pose()
    prints = [_fingerprint(examples) for examples in groups]
    known = _learned_before(model)
    taught = [
        known.get(fingerprint) or _pose_bank([trace(example) for example in examples])
        for fingerprint, examples in zip(prints, groups, strict=True)
    ]
    gap = max(map(_widest_gap, taught), default=0.0) * 1.25
    bank = Bank.joined([each.of_pose(number) for number, each in enumerate(taught, 1)])
    bank = Bank.joined([bank, *_none_banks(nones, bank, len(groups), gap)])
    learned = {**bank._asdict(), "prints": np.array(prints, np.uint64)}
    return replace(model, options={"gap": gap}, learned=learned)


def _fingerprint(examples: Sequence[Example]) -> int:
    digest = hashlib.blake2b(digest_size=8)
    for example in examples:
        digest.update(np.append(example.clip.times, [example.start, example.end]).tobytes())
        digest.update(example.clip.points.tobytes())
    return int.from_bytes(digest.digest())


def _learned_before(model: Model) -> dict[int, Bank]:
    """Each pose's bank by its examples, so that teaching one more pose is quick in any model."""
    if model.revision != REVISION:
        return {}
    try:
        prints = model.learned_array("prints", np.uint64, (None,)).tolist()
        bank = Bank.of(model, len(prints))
    except ModelError:  # learning afresh is the remedy for damage
        return {}
    return {fingerprint: bank.part(number) for number, fingerprint in enumerate(prints, 1)}


class Difference(NamedTuple):
    """How far a demonstration typically lies from the others of its pose, in metres."""

    overall: float
    by_marker: NDArray[np.float32]


def differences(demonstrations: Sequence[Demonstration]) -> list[Difference]:
    some = demonstrations[:: len(demonstrations) // (_MOST_COMPARED + 1) + 1]
    found = []
    for each in demonstrations:
        anything = Limits(1.0, 1.0, 1.0)
        bank = Bank.joined([_path_bank(1, path, 1.0, anything) for path in each.paths])
        bank.bounds[1] = np.inf
        probe = Probe(bank.with_starts(bank.starts["in_pose"]), math.inf)
        misses = [probe.misses(other.peak) for other in some if other is not each]
        overall, by_marker = zip(*misses or [(0.0, np.zeros(len(each.peak)))], strict=True)
        # Pairing within a limb is loose, so each marker takes the mean of its neighbourhood.
        nearest = _between(each.peak).argsort(axis=1)[:, : len(each.peak) // 10 + 1]
        squares = (np.array(by_marker) ** 2)[:, nearest].mean(axis=2)
        found.append(Difference(median_low(overall), np.sqrt(squares.mean(axis=0))))
    return found


def _pose_bank(demonstrations: Sequence[Demonstration]) -> Bank:
    reach = median([each.reach for each in demonstrations if each.reach] or [1.0])
    apart = differences(demonstrations)
    # That of all but the most unusual one: a single slip must not loosen the pose.
    spread = min(max(sorted(each.overall for each in apart)[:-1], default=0.0), _MOST_SPREAD)
    banks = []
    for each, difference in zip(demonstrations, apart, strict=True):
        base = TOLERANCE + _PER_TRAVEL * each.travel if each.reach else _TOLERANCE_WITHOUT_APPROACH
        looseness = math.hypot(1, _PER_SPREAD * spread / base)
        leeway = np.minimum(difference.by_marker, 2 * spread) * _PER_MARKER / base
        # Where demonstrations disagree, each says less about what is not the pose, and
        # so much is let in that a cue needs a closer fit than a label does.
        limits = Limits(base, _SLACK * looseness, _HANDICAP * looseness, 4 / (3 + looseness))
        banks += [
            _path_bank(1, path, max(reach, each.reach), limits, 1 / (1 + leeway**2), looseness)
            for path in each.paths
        ]
    return Bank.joined(banks)


def _none_banks(examples: Sequence[Example], bank: Bank, poses: int, gap: float) -> list[Bank]:
    """A path for each shape of `none` that comes close to being taken for a pose."""
    probe = Probe(bank.loosened(np.full(poses + 1, _NONE_SENSITIVITY)), gap)
    mistaken: dict[int, list[Markers]] = {}
    frames = [
        (example.clip, number)
        for example in examples
        for number in np.unique(example.clip.times // _NONE_PERIOD, return_index=True)[1]
    ]
    for clip, number in frames[:: len(frames) // _MOST_PROBES + 1]:
        if pose := probe.pose(clip[number].markers):
            mistaken.setdefault(pose, []).append(probe.body())
    banks = []
    for pose, shapes in mistaken.items():
        rival = bank.paths[bank.paths["pose"] == pose][0]
        limits = Limits(
            rival["tolerance"] * rival["handicap"] / _HANDICAP, 1.0, rival["handicap"] / _HANDICAP
        )
        some = shapes[:: len(shapes) // (_MOST_NONES + 1) + 1]
        banks += [_path_bank(0, _still(shape), 1.0, limits) for shape in some]
    return banks


def _still(shape: Markers) -> Path:
    return Path(np.stack([shape, shape]), np.zeros(2, np.float32), np.ones(len(shape), np.float32))


def _path_bank(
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


def _widest_gap(bank: Bank) -> float:
    """The farthest that any marker of a pose is from its nearest neighbour."""
    starts = bank.starts[bank.starts["in_pose"]]
    shapes = [
        bank.keyframes[int(start["place"]), :3, : bank.paths[start["path"]]["markers"]].T
        for start in starts
    ]
    return max(float(np.sort(_between(shape), axis=1)[:, 1].max()) for shape in shapes)


def _between(shape: Markers) -> NDArray[np.float32]:
    distances: NDArray[np.float32] = np.linalg.norm(shape[:, None] - shape, axis=2)
    return distances
