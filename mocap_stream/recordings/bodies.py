"""What a few frames show of the body in them: its size, which way it stands, where it touches."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import Markers

Floats = NDArray[np.float32]

AXES = ("x", "y", "z", "-x", "-y", "-z")
FRAMES = 15
"""How many frames are enough to look at."""

_MOST_MARKERS = 64
_LINK = 0.65
"""No two neighbouring markers on a body are farther apart than this, in metres."""
_STANDING_HEIGHT = (1.0, 2.6)
_FULL_BODY = 10
_ON_FLOOR = (-0.08, 0.15)
_CEILING = 3.0
_REFLECTIONS = 0.15
_SWAY = 0.004


def size_of(frames: Sequence[Markers]) -> float:
    """The usual length of the box round the markers, in their own units, with strays left out."""
    sizes = []
    for markers in frames[:: max(len(frames) // 5, 1)]:
        ordered, strays = np.sort(markers, axis=0), len(markers) // 12
        sizes.append(float((ordered[-1 - strays] - ordered[strays].astype(float)).max()))
    return sorted(sizes)[len(sizes) // 2]


class Body:
    """The main cluster of markers in each of a few frames. Results are in the order of `AXES`."""

    @np.errstate(all="ignore")
    def __init__(self, frames: Sequence[Markers], scale: float = 1.0) -> None:
        frames = [markers[:: -(-len(markers) // _MOST_MARKERS)] for markers in frames]
        counts = np.array([len(markers) for markers in frames])
        is_marker = np.arange(counts.max()) < counts[:, None]
        self._points = points = np.zeros((*is_marker.shape, 3), np.float32)
        points[is_marker] = np.concatenate(frames) * np.float32(scale)
        links = (_squared_distances(points, points) < _LINK**2) & is_marker[:, None]
        links = (links & is_marker[..., None]).astype(np.float32)
        reached = links[np.arange(len(frames)), links.sum(axis=2).argmax(axis=1), :, None]
        for _ in range(4):
            reached = links @ reached
        self._is_body = reached[..., 0] > 0
        across = np.where(self._is_body, points.transpose(2, 0, 1), np.nan)
        low, high = np.fmin.reduce(across, axis=2), np.fmax.reduce(across, axis=2)
        self._lows = np.sort(np.concatenate([low, -high]))
        self._highs = np.sort(np.concatenate([high, -low]))
        self._lengths = np.sort(np.tile(high - low, (2, 1)))
        self.markers = int(np.sort(self._is_body.sum(axis=1))[len(frames) // 2])
        self.lowest: Floats = _share(self._lows, 0.25)
        self.bottom: Floats = _share(self._lows, 0.05)
        self.length: Floats = _share(self._lengths, 0.75)

    @cached_property
    def allows(self) -> NDArray[np.bool_]:
        """Whether the body is above a floor at 0, and not absurdly far."""
        return (_share(self._lows, 0.1) > _ON_FLOOR[0]) & (_share(self._highs, 0.5) < _CEILING)

    @cached_property
    def could_be_over_floor(self) -> NDArray[np.bool_]:
        """As `allows`, even if a few of its markers are reflections in a shiny floor."""
        points = self._points[self._is_body]
        heights = np.concatenate([points, -points], axis=1)
        is_within = (heights > _ON_FLOOR[0]) & (heights < _CEILING)
        could: NDArray[np.bool_] = is_within.mean(axis=0) > 1 - _REFLECTIONS
        return could

    @cached_property
    def touches(self) -> NDArray[np.bool_]:
        """Whether it stays on a floor at 0."""
        is_low = (self.lowest < _ON_FLOOR[1]) & (_share(self._lows, 0.6) < 0.25)
        touches: NDArray[np.bool_] = self.allows & is_low
        return touches

    @cached_property
    def is_tall(self) -> NDArray[np.bool_]:
        """Whether it has a standing body's length, and is about as long that way as any."""
        low, high = _STANDING_HEIGHT
        usual = _share(self._lengths, 0.4)
        is_longest = (usual > 0.75 * usual.max()) & (self.markers >= _FULL_BODY)
        is_tall: NDArray[np.bool_] = (low < self.length) & (self.length < high) & is_longest
        return is_tall

    @cached_property
    def wander(self) -> Floats:
        """How far its lowest marker moves. Feet stay on the floor while everything else goes."""
        return _share(self._lows, 0.6) - _share(self._lows, 0.1)

    def is_steadier_below(self, axis: int) -> bool:
        """Whether its lower end, going by this axis, moves less than its upper end."""
        ranges = _share(self._lows, 0.6) - _share(self._lows, 0.05)
        return bool(ranges[axis] < ranges[(axis + 3) % 6])

    def balances(self, axis: int) -> bool:
        """Whether all of it sways from the hips up. A lying body has parts there that rest."""
        heights = self._points[..., axis % 3] * (1 if axis < 3 else -1)
        shares = ((heights - self.lowest[axis]) / self.length[axis])[self._is_body]
        feet, hips, chest = (
            np.sort(self._moves[(low <= shares) & (shares < high)])
            for low, high in ((-np.inf, 0.15), (0.4, 0.7), (0.7, np.inf))
        )
        sway = min((part[len(part) // 4] for part in (hips, chest) if len(part)), default=0.0)
        sway = min(sway, np.sort(self._moves)[len(self._moves) * 3 // 5])
        return bool(sway > _SWAY or (len(feet) and sway > 3 * feet[len(feet) // 2]))

    @property
    def is_frozen(self) -> bool:
        """Whether nothing moves, as in a calibration trial."""
        return bool(np.sort(self._moves)[len(self._moves) * 9 // 10] < 3 * _SWAY)

    @cached_property
    def _moves(self) -> Floats:
        """From each of the body's markers to the nearest marker some time later."""
        points = self._points - self._points[self._is_body].mean(axis=0, dtype=float)
        later = np.roll(points, -(-len(points) // 4), axis=0)
        moves: Floats = np.sqrt(np.abs(_squared_distances(points, later).min(axis=2)))
        return moves[self._is_body]


def _squared_distances(points: Floats, others: Floats) -> Floats:
    distances: Floats = points @ (-2 * others.transpose(0, 2, 1))
    distances += np.einsum("fmk,fmk->fm", points, points)[..., None]
    distances += np.einsum("fmk,fmk->fm", others, others)[:, None]
    return distances


def _share(ordered: Floats, share: float) -> Floats:
    return ordered[:, round(share * (ordered.shape[1] - 1))]
