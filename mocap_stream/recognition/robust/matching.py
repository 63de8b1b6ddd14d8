"""The progress towards each pose, read from the fits and smoothed."""

import math
from collections.abc import Sequence

import numpy as np

from mocap_stream.compiling import kernel
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import Rules
from mocap_stream.recognition.cascade import Floats
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.records import Keyframes, Records
from mocap_stream.recognition.robust.search import HOPELESS, search, search_state

_MATCH_SECONDS = 0.03
_MATCH_LEEWAY = 0.01


class Matcher:
    """Named poses get a search of their own, so that asking for a match changes no label."""

    def __init__(self, bank: Bank, rules: Sequence[Rules]) -> None:
        self._poses = (NONE, *(each.pose for each in rules))
        named = [number for number, each in enumerate(rules, 1) if each.match]
        self._named = {self._poses[number]: 0.0 for number in named}
        own = bank.with_starts(np.isin(bank.start_poses(), named))
        self._search = search_state(own, len(named))
        self._matches = np.zeros(len(self._poses))

    def warm(self, body: Records, fits: Records) -> None:
        _search_again(body, *self._search)
        self.matches(body, fits)

    def matches(self, body: Records, fits: Records) -> dict[Pose, float]:
        """Of the named poses, and of those in the recogniser's own fits."""
        if self._named:
            _search_again(body, *self._search)
        found = _ease_matches(body, (fits, self._search[-2]), self._matches)
        return self._named | {self._poses[number]: match for number, match in found}

    def reset(self) -> None:
        self._matches[:] = 0


@kernel
def _search_again(
    bodies: Records,
    keyframes: Keyframes,
    progress: Keyframes,
    paths: Records,
    starts: Records,
    bounds: Floats,
    states: Floats,
    fits: Records,
    in_pose: int,
) -> None:
    """Search the last frame in another bank. It is done less often, so it takes both turns."""
    body = bodies[0]
    for turn in range(2 * body.frames, 2 * body.frames + 2 * (body.count >= 3)):
        afresh = body.time - body.match_time > 0.25 or body.is_new
        search(
            body, keyframes, progress, paths, starts, bounds, states, fits, in_pose, turn, afresh
        )


@kernel
def _ease_matches(
    bodies: Records, searches: tuple[Records, Records], matches: Floats
) -> list[tuple[int, float]]:
    """Move each pose's match towards its progress, faded by the distance off its path."""
    body, targets = bodies[0], np.zeros_like(matches)
    for fits in searches:
        for slot in range(len(fits) - 1):
            fit = fits[slot]
            if fit.path >= 0 and fit.pose and not fit.blind and body.count >= 3:
                closeness = min((HOPELESS - fit.distance) / (HOPELESS - 1), 1.0)
                # A movement that another path explains much better is not heading for this pose.
                closeness *= min((1.5 * body.nearest + _MATCH_LEEWAY) / fit.metres, 1.0) ** 3
                targets[fit.pose] = min(max(fit.progress, 0.0), 1.0) * closeness
    ease = 1 - math.exp(-abs(body.time - body.match_time) / _MATCH_SECONDS)
    body.match_time = body.time
    for pose in range(len(matches)):
        matches[pose] += ease * (targets[pose] - matches[pose])
    return [(pose, matches[pose]) for pose in range(len(matches)) if matches[pose] >= 0.005]
