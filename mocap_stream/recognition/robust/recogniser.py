"""The decision on each frame, and the progress towards each pose."""

import math
from collections.abc import Sequence

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.frames import NO_MARKERS, Frame, Markers
from mocap_stream.models.model import Model
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.recognition.cascade import Floats
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.histograms import describe
from mocap_stream.recognition.robust.motion import has_settled, observe
from mocap_stream.recognition.robust.records import BODY, FIT, Keyframes, Records
from mocap_stream.recognition.robust.search import HOPELESS, STATE_COLUMNS, search

_POSE_SLOTS = 3
_MATCH_SLOTS = 5
_MATCH_TRIES = 2
_MATCH_SECONDS = 0.04
_LINGER = 1.7
"""Deviations within which a held pose is not yet left."""
_LOYALTY = 0.8
"""The last frame's pose is ranked by this share, so that two close poses do not flicker."""


class Recogniser:
    def __init__(self, model: Model, rules: Sequence[Rules]) -> None:
        self._poses = (NONE, *(each.pose for each in rules))
        self._gap = float(model.options.get("gap", 0.0))
        bank = _as_ruled(Bank.of(model), rules)
        self._body = np.zeros(1, BODY)
        self._for_poses = search_arrays(bank.with_starts(bank.starts["in_pose"]), _POSE_SLOTS)
        self._fits = self._for_poses[-1]

        named = [number for number, each in enumerate(rules, 1) if each.match]
        poses = bank.start_poses()
        followed = bank.with_starts(np.isin(poses, named) if named else poses > 0)
        self._for_matches = search_arrays(followed, len(named) or _MATCH_SLOTS)
        self._named = {self._poses[number]: 0.0 for number in named}
        self._matches = np.zeros(len(self._poses))

        self.reset()
        self.recognise(Frame(0, 0.0, NO_MARKERS))
        self.matches()
        self.lingers_at(NONE)

    def recognise(self, frame: Frame) -> tuple[Pose, float]:
        self._number, score, self._settled = decide(
            self._body, frame.markers, float(frame.time), self._gap, self._number, *self._for_poses
        )
        return self._poses[self._number], score

    def settled(self) -> bool:
        return self._settled

    def lingers_at(self, pose: Pose) -> bool:
        fits = self._fits[:-1][["path", "pose", "deviation"]].tolist()
        return any(
            path >= 0 and self._poses[number].index == pose.index and deviation < _LINGER
            for path, number, deviation in fits
        )

    def matches(self) -> dict[Pose, float]:
        found = _match(self._body, self._matches, *self._for_matches)
        return self._named | {self._poses[number]: match for number, match in found}

    def reset(self) -> None:
        self._number, self._settled = 0, False
        self._body["trail_count"] = 0
        self._matches[:] = 0


def search_arrays(bank: Bank, slots: int) -> tuple[Records, ...]:
    """A bank with the state of one search through it, as the kernels take them."""
    fits = np.zeros(slots + 1, FIT)
    fits["path"] = -1
    return (*bank, np.zeros((len(bank.starts), STATE_COLUMNS)), fits)


def _as_ruled(bank: Bank, rules: Sequence[Rules]) -> Bank:
    bank = bank.loosened(np.array([1.0, *(each.pose.sensitivity for each in rules)]))
    sides = np.array(["either", *(each.side for each in rules)])[bank.start_poses()]
    if all(each.side == "taught" for each in rules):
        return bank
    taught, mirrored = bank.with_starts(sides != "mirrored"), bank.with_starts(sides != "taught")
    return Bank.joined([taught, mirrored.mirrored()])


@kernel
def decide(
    bodies: Records,
    markers: Markers,
    time: float,
    gap: float,
    last_pose: int,
    keyframes: Keyframes,
    progress: Keyframes,
    paths: Records,
    starts: Records,
    bounds: Floats,
    states: Floats,
    fits: Records,
) -> tuple[int, float, bool]:
    """The pose's number or 0, its score, and whether the body has settled."""
    body = bodies[0]
    step = time - body.time
    observe(body, markers, time, gap)
    body.matched_last &= not body.is_new
    if body.count < 3:
        return 0, 0.0, False
    describe(body)
    tries = 1 if step < 0.012 else 2
    search(body, keyframes, progress, paths, starts, bounds, states, fits, tries, body.is_new, True)
    pose, score, least = 0, 0.0, math.inf
    for slot in range(len(fits) - 1):
        fit = fits[slot]
        rank = fit.rank * (_LOYALTY if fit.pose == last_pose != 0 else 1.0)
        if fit.deviation < 1 and not fit.blind and rank < least:
            pose, score, least = fit.pose, 1 - fit.deviation / 2 if fit.pose else 0.0, rank
    return pose, score, has_settled(body)


@kernel
def _match(
    bodies: Records,
    matches: Floats,
    keyframes: Keyframes,
    progress: Keyframes,
    paths: Records,
    starts: Records,
    bounds: Floats,
    states: Floats,
    fits: Records,
) -> list[tuple[int, float]]:
    """Move each pose's match towards its progress, faded by the distance off its path."""
    body = bodies[0]
    afresh, step = not body.matched_last, max(body.time - body.match_time, 0.0)
    body.matched_last, body.match_time = True, body.time
    ease = 1.0 if afresh else 1 - math.exp(-step / _MATCH_SECONDS)
    for pose in range(len(matches)):
        matches[pose] *= 1 - ease
    if body.count >= 3:
        tries = _MATCH_TRIES
        search(body, keyframes, progress, paths, starts, bounds, states, fits, tries, afresh, False)
        for slot in range(len(fits) - 1):
            fit = fits[slot]
            if fit.path >= 0 and not fit.blind:
                closeness = min((HOPELESS - fit.distance) / (HOPELESS - 1), 1.0)
                matches[fit.pose] += ease * min(max(fit.progress, 0.0), 1.0) * closeness
    return [(pose, matches[pose]) for pose in range(len(matches)) if matches[pose] >= 0.005]
