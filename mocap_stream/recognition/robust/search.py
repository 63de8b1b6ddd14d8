"""Keeping the best few fits, one a pose, and trying the cascade's nearest survivors against them.

The work on a frame is bounded however many poses there are: a body moves little between frames,
so a good fit needs one round to stay good, and the search for better ones is spread over time.
"""

import math

from mocap_stream.compiling import kernel
from mocap_stream.recognition.cascade import Floats, rejection_stage
from mocap_stream.recognition.robust.fitting import aim, refine
from mocap_stream.recognition.robust.records import Keyframes, Record, Records

HOPELESS = 2.0
"""Tolerances off the path at which a fit is given up."""
_FIRST_TRIES = 24
_ROUNDS = 4
_RETRY_SECONDS = 0.05
_PATIENCE_SECONDS = 0.5

# The columns of a start's state.
_TRIED, _TRIES, _PRIORITY = range(3)
STATE_COLUMNS = 3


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
    tries: int,
    afresh: bool,
    for_pose: bool,
) -> None:
    """Bring `fits` up to this frame. The last of them is room for a trial.

    With `for_pose`, fits are ranked by nearness to their pose; otherwise to any part of their path.
    """
    for slot in range(len(fits) - 1):
        fit = fits[slot]
        if fit.path >= 0 and not afresh:
            for _ in range(1 if for_pose else 2):
                refine(body, keyframes, progress, paths[fit.path], fit)
            _rank(fit, paths[fit.path], for_pose)
        if afresh or not fit.rank < math.inf:
            fit.path, fit.rank = -1, math.inf

    _cascade(body, bounds, states, afresh)
    trial = fits[len(fits) - 1]
    for _ in range(_FIRST_TRIES if afresh else tries):
        row = _most_promising(states)
        if row < 0:
            break
        states[row, _TRIED], states[row, _PRIORITY] = body.time, math.inf
        states[row, _TRIES] += 1
        path = paths[starts[row].path]
        for attempt in range(2 if afresh else 1):
            trial.path, trial.pose, trial.place = starts[row].path, path.pose, starts[row].place
            aim(
                body,
                keyframes,
                path,
                trial,
                attempt == 1 if afresh else states[row, _TRIES] % 3 == 0,
            )
            for done in range(_ROUNDS):
                refine(body, keyframes, progress, path, trial)
                if trial.distance > HOPELESS + 0.5 - 0.4 * done:
                    break
            _rank(trial, path, for_pose)
            _offer(fits)


@kernel
def _rank(fit: Record, path: Record, for_pose: bool) -> None:
    # In metres, so that a pose with a wide tolerance does not win by that alone.
    rank = (fit.deviation if for_pose else fit.distance) * path.tolerance
    is_hopeless = not (fit.deviation if for_pose else fit.distance) < HOPELESS
    fit.rank = math.inf if is_hopeless else rank * (2 if fit.blind else 1)


@kernel
def _cascade(body: Record, bounds: Floats, states: Floats, afresh: bool) -> None:
    """Give each survivor a priority: its L1 distance, raised if it was tried lately."""
    details, means, thresholds = body.details, bounds[0], bounds[1]
    for row in range(len(states)):
        states[row, _PRIORITY] = math.inf
        if afresh:
            states[row, _TRIED], states[row, _TRIES] = -math.inf, 0
        waited = body.time - states[row, _TRIED]
        if waited >= _RETRY_SECONDS and not rejection_stage(details, means, thresholds, row):
            distance = 0.0
            for k in range(len(details)):
                distance += abs(details[k] - means[row, k])
            states[row, _PRIORITY] = distance * (1 + _PATIENCE_SECONDS / waited)


@kernel
def _most_promising(states: Floats) -> int:
    best, least = -1, math.inf
    for row in range(len(states)):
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
