"""Noticing a movement that goes part of the way to a pose and comes back."""

from mocap_stream.models.poses import NONE, Pose

_STARTED = 0.4
_BACK = 0.2


class Attempts:
    def __init__(self) -> None:
        self._pose, self._best = NONE, 0.0
        self._ready = False

    def update(self, matches: dict[Pose, float], *, holding: bool) -> tuple[Pose, float] | None:
        """The pose and best match of an attempt that has just ended without a cue."""
        if holding:
            self.cancel()
            return None
        pose = max(matches, key=matches.__getitem__, default=NONE)
        match = matches.get(pose, 0.0)
        if match > _BACK:
            if self._ready and match > self._best:
                self._pose, self._best = pose, match
            return None
        ended = (self._pose, self._best) if self._best >= _STARTED else None
        self._best, self._ready = 0.0, True
        return ended

    def cancel(self) -> None:
        """Count nothing until the body is next at rest."""
        self._best, self._ready = 0.0, False
