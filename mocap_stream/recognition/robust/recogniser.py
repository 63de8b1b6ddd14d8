"""The decision on each frame."""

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
from mocap_stream.recognition.robust.matching import Matcher
from mocap_stream.recognition.robust.motion import has_settled, observe
from mocap_stream.recognition.robust.records import BODY, Keyframes, Record, Records
from mocap_stream.recognition.robust.search import search, search_state

ON_THE_WAY = 0.04
"""A pose this many metres from the way into another needs only fit as closely to stand."""
_SLOTS = 4
_LINGER = 1.5
"""Deviations within which a held pose is not yet left."""
_LOYALTY = 0.8
"""A pose that the body rests in is ranked by this share, so that close poses do not flicker."""


class Recogniser:
    def __init__(self, model: Model, rules: Sequence[Rules]) -> None:
        self._poses = (NONE, *(each.pose for each in rules))
        self._gap = float(model.options.get("gap", 0.0))
        bank = _as_ruled(Bank.of(model, len(rules)), rules)
        self._body = np.zeros(1, BODY)
        self._search = search_state(bank, _SLOTS)
        self._fits = self._search[-2]
        self._matcher = Matcher(bank, rules)
        self._resting_in, self._settled = 0, False

        self.recognise(Frame(0, 0.0, NO_MARKERS))
        self._matcher.warm(self._body, self._fits)

    def recognise(self, frame: Frame) -> tuple[Pose, float]:
        number, score, self._settled = decide(
            self._body, frame.markers, float(frame.time), self._gap, self._resting_in, *self._search
        )
        if self._settled or number != self._resting_in:
            self._resting_in = number if self._settled else 0
        return self._poses[number], score

    def settled(self) -> bool:
        return self._settled

    def lingers_at(self, pose: Pose) -> bool:
        fits = self._fits[:-1][["path", "pose", "deviation"]].tolist()
        return any(
            path >= 0 and self._poses[number].index == pose.index and deviation < _LINGER
            for path, number, deviation in fits
        )

    def matches(self) -> dict[Pose, float]:
        return self._matcher.matches(self._body, self._fits)

    def reset(self) -> None:
        self._resting_in, self._settled = 0, False
        self._body["trail_count"] = 0
        self._matcher.reset()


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
    resting_in: int,
    keyframes: Keyframes,
    progress: Keyframes,
    paths: Records,
    starts: Records,
    bounds: Floats,
    states: Floats,
    fits: Records,
    in_pose: int,
) -> tuple[int, float, bool]:
    """The pose's number or 0, its score, and whether the body has surely settled in it."""
    body = bodies[0]
    observe(body, markers, time, gap)
    if body.count < 3:
        body.trail_count = 0
        for slot in range(len(fits)):
            fits[slot].path = -1
        return 0, 0.0, False
    describe(body)
    turn, afresh = body.frames, body.is_new
    search(body, keyframes, progress, paths, starts, bounds, states, fits, in_pose, turn, afresh)
    winner = _winner(body, paths, fits, resting_in)
    if winner < 0:
        return 0, 0.0, False
    fit = fits[winner]
    is_sure = fit.deviation < paths[fit.path].sure
    return fit.pose, 1 - fit.deviation / 2, is_sure and has_settled(body)


@kernel
def _winner(body: Record, paths: Records, fits: Records, resting_in: int) -> int:
    """The slot of the closest accepted pose, or -1 if something that is no pose fits closer."""
    winner, least, none, way_in = -1, math.inf, math.inf, math.inf
    body.nearest = math.inf
    for slot in range(len(fits) - 1):
        fit = fits[slot]
        if fit.path < 0:
            continue
        body.nearest = min(body.nearest, fit.metres)
        rank = float(fit.rank)
        if fit.pose == 0:
            none = min(none, rank)
        elif fit.blind or not fit.deviation < 1:
            way_in = min(way_in, rank)
        else:
            if fit.pose == resting_in:
                rank *= _LOYALTY
            if rank < least:
                winner, least = slot, rank
    if winner >= 0 and paths[fits[winner].path].on_the_way:
        way_in = max(way_in, ON_THE_WAY)
    return winner if least <= min(none, way_in) else -1
