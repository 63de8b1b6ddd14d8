"""From a model's examples to its bank of paths."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap_stream.errors import ModelError
from mocap_stream.frames import Markers
from mocap_stream.models.model import Example, Model
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.mending import spacing
from mocap_stream.recognition.robust.packing import Limits, path_bank
from mocap_stream.recognition.robust.paths import Path, trace
from mocap_stream.recognition.robust.probe import Probe
from mocap_stream.recognition.robust.tolerances import HANDICAP, pose_bank

REVISION = 4

_GAP_MARGIN = 1.25
_NONE_PERIOD = 0.1
_NONE_SENSITIVITY = 1.4
_MOST_PROBES = 1000
_MOST_NONES = 24
"""For each pose that they could be mistaken for."""


def learn(model: Model) -> Model:
    nones, *groups = model.examples_by_pose()
    prints = [_fingerprint(examples) for examples in groups]
    known = _learned_before(model)
    taught = [
        known.get(fingerprint) or pose_bank([trace(example) for example in examples])
        for fingerprint, examples in zip(prints, groups, strict=True)
    ]
    gap = max(map(_widest_gap, taught), default=0.0) * _GAP_MARGIN
    bank = Bank.joined([each.of_pose(number) for number, each in enumerate(taught, 1)])
    probe = Probe(bank, gap)
    passed = [probe.is_on_the_way(_held(each)[0], pose) for pose, each in enumerate(taught, 1)]
    bank.paths["on_the_way"] = np.array(passed, bool)[bank.paths["pose"] - 1]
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
            rival["tolerance"] * rival["handicap"] / HANDICAP, 1.0, rival["handicap"] / HANDICAP
        )
        some = shapes[:: len(shapes) // (_MOST_NONES + 1) + 1]
        banks += [path_bank(0, _still(shape), 1.0, limits) for shape in some]
    return banks


def _still(shape: Markers) -> Path:
    return Path(np.stack([shape, shape]), np.zeros(2, np.float32), np.ones(len(shape), np.float32))


def _held(bank: Bank) -> list[Markers]:
    """A shape from the hold of each path."""
    return [
        bank.keyframes[round(start["place"]), :3, : bank.paths[start["path"]]["markers"]].T
        for start in bank.starts[bank.starts["in_pose"]]
    ]


def _widest_gap(bank: Bank) -> float:
    """The farthest that any marker of a pose is from its nearest neighbour."""
    return max(float(np.sort(spacing(shape), axis=1)[:, 1].max()) for shape in _held(bank))
