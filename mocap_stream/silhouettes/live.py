"""Following one performer's 3D pose through a stream of masks."""

from os import PathLike
from typing import NamedTuple

import numpy as np

from mocap_stream.silhouettes.file import load_library
from mocap_stream.silhouettes.masks import decode
from mocap_stream.silhouettes.search import Match, nearest, retrieve
from mocap_stream.silhouettes.skeleton import Joints

_CANDIDATES = 5
_PIXELS_PER_METRE_MOVED = 2.0
"""How much worse an outline may fit if its joints are nearer to the last frame's."""
_FACING_AWAY = 0.1
"""Front and back share an outline, and performers mostly face the camera."""


class Found(NamedTuple):
    joints: Joints
    distance: float


class Follower:
    def __init__(self, library_path: str | PathLike[str]) -> None:
        self._library = library = load_library(library_path)
        self.found: Found | None = None
        """The last frame's answer."""
        nearest(library, library.contour(0))  # loads the kernels

    def follow(self, png: bytes) -> Found | None:
        """None when the mask is blank or unreadable, or shows no body."""
        silhouette = decode(png)
        matches = [] if silhouette is None else retrieve(self._library, silhouette, _CANDIDATES)
        best = min(matches, key=self._cost, default=None)
        self.found = best and Found(self._library.joints(best.figure), best.distance)
        return self.found

    def _cost(self, match: Match) -> float:
        cost = match.distance + _FACING_AWAY * (90 < self._library.view(match.figure) < 270)
        if self.found:
            moved = np.linalg.norm(self._library.joints(match.figure) - self.found.joints, axis=1)
            cost += _PIXELS_PER_METRE_MOVED * float(moved.mean())
        return cost
