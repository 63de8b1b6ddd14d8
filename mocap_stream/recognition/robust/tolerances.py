"""How much each pose may vary, from how far it moves the body and how its demonstrations differ."""

import math
from collections.abc import Sequence
from statistics import median, median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.mending import spacing
from mocap_stream.recognition.robust.packing import Limits, path_bank
from mocap_stream.recognition.robust.paths import Demonstration
from mocap_stream.recognition.robust.probe import Probe

TOLERANCE = 0.058
"""Metres off the path, for a pose that moves one limb."""
_PER_TRAVEL = 0.05
"""More for each metre that the whole body moves."""
_TOLERANCE_WITHOUT_APPROACH = 0.05
"""Less, since nothing tells which markers make the pose."""
_SLACK = 0.2
HANDICAP = 1.4

_PER_SPREAD = 1.3
_PER_MARKER = 1.6
_MOST_SPREAD = 0.13
_MOST_COMPARED = 12


class Difference(NamedTuple):
    """How far a demonstration typically lies from the others of its pose, in metres."""

    overall: float
    by_marker: NDArray[np.float32]


def differences(demonstrations: Sequence[Demonstration]) -> list[Difference]:
    some = demonstrations[:: len(demonstrations) // (_MOST_COMPARED + 1) + 1]
    found = []
    for each in demonstrations:
        anything = Limits(1.0, 1.0, 1.0, bulk_tolerance=1.0)
        bank = Bank.joined([path_bank(1, path, 1.0, anything) for path in each.paths])
        bank.bounds[1] = np.inf
        probe = Probe(bank.with_starts(bank.starts["in_pose"]), math.inf)
        misses = [probe.misses(other.peak) for other in some if other is not each]
        overall, by_marker = zip(
            *misses or [(0.0, np.zeros(len(each.peak), np.float32))], strict=True
        )
        # Pairing within a limb is loose, so each marker takes the mean of its neighbourhood.
        nearest = spacing(each.peak).argsort(axis=1)[:, : len(each.peak) // 10 + 1]
        squares = (np.array(by_marker) ** 2)[:, nearest].mean(axis=2)
        found.append(Difference(median_low(overall), np.sqrt(squares.mean(axis=0))))
    return found


def pose_bank(demonstrations: Sequence[Demonstration]) -> Bank:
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
        limits = Limits(base, _SLACK * looseness, HANDICAP * looseness, 4 / (3 + looseness))
        banks += [
            path_bank(1, path, max(reach, each.reach), limits, 1 / (1 + leeway**2), looseness)
            for path in each.paths
        ]
    return Bank.joined(banks)
