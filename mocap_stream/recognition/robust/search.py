"""Keeping the best few fits, one a pose, and trying the cascade's nearest survivors against them.

The work on a frame is bounded however many poses there are: a body moves little between frames,
so a good fit needs one round to stay good, and the search for better ones is spread over time.
"""

import math
from typing import Any

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.recognition.cascade import Floats, rejection_stage
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.fitting import aim, refine
from mocap_stream.recognition.robust.records import FIT, Keyframes, Record, Records

HOPELESS = 2.0
"""Tolerances off the path at which a fit is given up."""
_HEAD_START = 0.005
"""Metres by which a pose is preferred to a shape that is no pose."""
_REACH = 0.33
"""What the whole way into a pose counts as, in metres off its path."""
_ROUNDS = 4
_FIRST_TRIES = (16, 8)
_MOST_SCANNED = 1024
"""Starts in one frame. Of more, each turn takes every second, or third, and so on."""
_RETRY_SECONDS = 0.05
_PATIENCE_SECONDS = 0.5

# The columns of a start's state.
_TRIED, _TRIES, _PRIORITY = range(3)
_STATE_COLUMNS = 3


def search_state(bank: Bank, slots: int) -> tuple[Any, ...]:
    """A bank with the state of one search through it, as the kernels take them."""
    fits = np.zeros(slots + 1, FIT)
    fits["path"] = -1
    bank = bank.with_starts(np.argsort(~bank.starts["in_pose"], kind="stable"))
    states = np.zeros((len(bank.starts), _STATE_COLUMNS))
    return (*bank, states, fits, int(bank.starts["in_pose"].sum()))


@kernel
def search(
    body: Record,
    keyframes: Keyframes,
    progress: Keyframes,
    paths: Records,
    starts: Records,
    bounds: Floats,
    states: Floats,
    fits: Records,
    in_pose: int,
    turn: int,
    afresh: bool,
) -> None:
    """Bring `fits` up to this frame. The last of them is room for a trial.

    The first `in_pose` starts and the rest, on the way to a pose, are tried by turns.
    """
    for slot in range(len(fits) - 1):
        fit = fits[slot]
        if fit.path >= 0 and not afresh:
            refine(body, keyframes, progress, paths[fit.path], fit)
            _rank(fit, paths[fit.path])
        if afresh or not fit.rank < math.inf:
            fit.path, fit.rank = -1, math.inf
    if afresh:
        for row in range(len(states)):
            states[row, _TRIED], states[row, _TRIES] = -math.inf, 0

    trial = fits[len(fits) - 1]
    for kind in range(2):
        if kind != turn % 2 and not afresh:
            continue
        first, end, stride = (in_pose, len(starts), 1) if kind else (0, in_pose, 1)
        if not afresh:
            stride += (end - first) // _MOST_SCANNED
            first += turn // 2 % stride
        _cascade(body, bounds, states, first, end, stride)
        for _ in range(_FIRST_TRIES[kind] if afresh else 1):
            row = _most_promising(states, first, end, stride)
            if row < 0:
                break
            states[row, _TRIED], states[row, _PRIORITY] = body.time, math.inf
            states[row, _TRIES] += 1
            path = paths[starts[row].path]
            for attempt in range(2 if afresh else 1):
                trial.path, trial.pose, trial.place = starts[row].path, path.pose, starts[row].place
                aim(body, keyframes, path, trial, attempt == 1 or states[row, _TRIES] % 3 == 0)
                for done in range(_ROUNDS):
                    refine(body, keyframes, progress, path, trial)
                    if trial.distance > HOPELESS + 1 - 0.6 * done:
                        break
                _rank(trial, path)
                _offer(fits)


@kernel
def _rank(fit: Record, path: Record) -> None:
    """In metres, so that a pose with a wide tolerance does not win by that alone."""
    fit.rank = path.handicap * fit.metres + _HEAD_START
    if fit.pose and not fit.blind and fit.deviation < 1:
        fit.rank = min(fit.rank, math.hypot(fit.metres, fit.short * path.slack * _REACH))
    if not fit.distance < HOPELESS:
        fit.rank = math.inf


@kernel
def _cascade(
    body: Record, bounds: Floats, states: Floats, first: int, end: int, stride: int
) -> None:
    """Give each survivor a priority: its L1 distance, raised if it was tried lately."""
    details, means, thresholds = body.details, bounds[0], bounds[1]
    for row in range(first, end, stride):
        states[row, _PRIORITY] = math.inf
        waited = body.time - states[row, _TRIED]
        if waited >= _RETRY_SECONDS and not rejection_stage(details, means, thresholds, row):
            distance = 0.0
            for k in range(len(details)):
                distance += abs(details[k] - means[row, k])
            states[row, _PRIORITY] = distance * (1 + _PATIENCE_SECONDS / waited)


@kernel
def _most_promising(states: Floats, first: int, end: int, stride: int) -> int:
    best, least = -1, math.inf
    for row in range(first, end, stride):
        if states[row, _PRIORITY] < least:
            best, least = row, states[row, _PRIORITY]
    return best


@kernel
def _offer(fits: Records) -> None:
    """Keep the trial if it beats its pose's fit or, if there is none, the worst one."""
    trial, rival = len(fits) - 1, 0
    for slot in range(trial):
        if fits[slot].path >= 0 and fits[slot].pose == fits[trial].pose:
            rival = slot
            break
        if fits[slot].rank > fits[rival].rank:
            rival = slot
    if fits[trial].rank < fits[rival].rank:
        fits[rival] = fits[trial]
