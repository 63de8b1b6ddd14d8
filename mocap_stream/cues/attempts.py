"""Noticing a movement that goes part of the way to a pose and comes back."""

from mocap_stream.models.poses import NONE, Pose

_STARTED = 0.35
_BACK = 0.25
_REACHED = 0.95
"""A movement that gets this far without a cue has passed through the pose, not fallen short."""


class Attempts:
    """One performer's."""

    def __init__(self) -> None:
        self._pose, self._best = NONE, 0.0
        self._under_way: set[Pose] | None = None
        """Poses that were already part-reached when watching began: they make no attempt."""

    def update(self, matches: dict[Pose, float], *, holding: bool) -> tuple[Pose, float] | None:
        """The pose and best match of an attempt that has just ended without a cue."""
        if holding:
            self.cancel()
            return None
        raised = {pose for pose, match in matches.items() if match > _BACK}
        self._under_way = raised if self._under_way is None else self._under_way & raised
        leader = max(raised, key=matches.__getitem__, default=NONE)
        if raised and leader not in self._under_way and matches[leader] > self._best:
            self._pose, self._best = leader, matches[leader]
        if self._pose is NONE or self._pose in raised:
            return None
        ended = (self._pose, self._best) if _STARTED <= self._best < _REACHED else None
        self._pose, self._best, self._under_way = NONE, 0.0, raised
        return ended

    def cancel(self) -> None:
        self._pose, self._best, self._under_way = NONE, 0.0, None
