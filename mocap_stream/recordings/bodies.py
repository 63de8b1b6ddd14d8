"""What a few frames show of the body in them: its size, where it ends, and how it moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import Markers

Floats = NDArray[np.float32]

AXES = ("x", "y", "z", "-x", "-y", "-z")
OPPOSITE = [3, 4, 5, 0, 1, 2]
FRAMES = 15
"""How many frames are enough to look at."""

_MOST_MARKERS = 64
_LINK = 0.65
"""No two neighbouring markers on a body are farther apart than this, in metres."""
_STANDING_HEIGHT = (1.0, 2.6)
_FULL_BODY = 10
_HIGHEST_FOOT, _WITH_FEET, _ON_ONE_LEVEL = 0.2, 1.45, 0.2


def size_of(frames: Sequence[Markers]) -> float:
    """The usual length of the box round the markers, in their own units, with strays left out."""
    sizes = []
    for markers in frames[:: max(len(frames) // 5, 1)]:
        ordered, strays = np.sort(markers, axis=0), len(markers) // 12
        sizes.append(float((ordered[-1 - strays] - ordered[strays].astype(float)).max()))
    return sorted(sizes)[len(sizes) // 2]


class Sway(NamedTuple):
    """How far the parts of a body move, in metres."""

    low: float
    middle: float
    high: float
    """The stiller markers of one end, the middle and the other end."""
    limbs: float
    """The busiest markers."""
    back: float
    """The side that it would lie on, at whichever end moves more."""


class Body:
    """The main cluster of markers in each of a few frames. Arrays are in the order of `AXES`."""

    @np.errstate(all="ignore")
    def __init__(self, frames: Sequence[Markers], scale: float = 1.0) -> None:
        frames = [markers[:: -(-len(markers) // _MOST_MARKERS)] for markers in frames]
        counts = np.array([len(markers) for markers in frames])
        is_marker = np.arange(counts.max()) < counts[:, None]
        self._points = points = np.zeros((*is_marker.shape, 3), np.float32)
        points[is_marker] = np.concatenate(frames) * np.float32(scale)
        self._is_body = _main_cluster(points, is_marker)
        across = np.where(self._is_body, points.transpose(2, 0, 1), np.nan)
        lows = np.fmin.reduce(np.concatenate([across, -across]), axis=2)
        self._lows, lengths = np.sort(lows), np.sort(-lows[OPPOSITE] - lows)
        self.markers = int(np.sort(self._is_body.sum(axis=1))[len(frames) // 2])
        self.lowest = _share(self._lows, 0.25)
        self.highest = -_share(self._lows, 0.5)[OPPOSITE]
        self.wander = _share(self._lows, 0.6) - _share(self._lows, 0.1)
        """How far its lowest marker moves. Feet stay on the floor while everything else goes."""
        self.length, self.usual_length = _share(lengths, 0.75), _share(lengths, 0.4)
        low, high = _STANDING_HEIGHT
        is_long = (self.usual_length > 0.75 * self.usual_length.max()) & (
            self.markers >= _FULL_BODY
        )
        self.is_tall: NDArray[np.bool_] = (low < self.length) & (self.length < high) & is_long
        """Whether it has a standing body's length, and is about as long that way as any."""

    def feet(self, axis: int) -> float | None:
        """Their height, if the body stands and stays at one level."""
        lowest = float(self.lowest[axis])
        # Markers that end at the knees are above the floor too, so only a whole body can be raised.
        has_feet = lowest < _HIGHEST_FOOT or self.length[axis] > _WITH_FEET
        is_level = self.is_tall[axis] and self.wander[axis] < _ON_ONE_LEVEL
        return lowest if has_feet and is_level else None

    @np.errstate(all="ignore")
    def sway(self, axis: int) -> Sway:
        """Along X, Y or Z. Markers have no names, so each is taken to go to the nearest later."""
        points = self._points - self._points[self._is_body][0]  # float32 is coarse far from 0
        later = np.roll(points, -(-len(points) // 4), axis=0)
        moves = np.sqrt(np.abs(_squared_distances(later, points).min(axis=1)))
        shares = (self._points[..., axis] - self.lowest[axis]) / self.length[axis]
        parts = np.array([shares < 0.25, np.abs(shares - 0.5) < 0.2, shares > 0.75]) & self._is_body
        stiller = (_share(np.sort(moves[part]), 0.25) if part.any() else 0 for part in parts)
        depths = self._points[..., self.usual_length.argmin()]
        backs = np.sort(np.where(parts[::2], depths, np.inf).min(axis=2))
        back = (_share(backs, 0.9) - _share(backs, 0.1)).max()
        return Sway(*map(float, [*stiller, _share(np.sort(moves[self._is_body]), 0.93), back]))


def _main_cluster(points: Floats, is_marker: NDArray[np.bool_]) -> NDArray[np.bool_]:
    links = (_squared_distances(points, points) < _LINK**2) & is_marker[:, None]
    weights = (links & is_marker[..., None]).astype(np.float32)
    reached = weights[np.arange(len(points)), weights.sum(axis=1).argmax(axis=1), :, None]
    for _ in range(4):
        reached = weights @ reached
    is_reached: NDArray[np.bool_] = reached[..., 0] > 0
    return is_reached


def _squared_distances(points: Floats, others: Floats) -> Floats:
    distances: Floats = points @ (-2 * others.transpose(0, 2, 1))
    distances += np.einsum("fmk,fmk->fm", points, points)[..., None]
    distances += np.einsum("fmk,fmk->fm", others, others)[:, None]
    return distances


def _share(ordered: Floats, share: float) -> Floats:
    return ordered[..., round(share * (ordered.shape[-1] - 1))]
