"""A few numbers that describe a body continuously, whatever its pose."""

import math
from typing import NamedTuple

from mocap_stream.compiling import kernel
from mocap_stream.frames import NO_MARKERS, Frame, Markers
from mocap_stream.performers.tracker import Body

# Long enough to tell movement from noise, short enough that a marker stays nearest to itself.
_BASELINE_SECONDS = 0.024
_FASTEST = 10.0
"""Metres a second. A marker that seems faster is another marker."""
_MOST_FOLLOWED = 128


class Figures(NamedTuple):
    height: float
    spread: float
    speed: float


class BodyMeter:
    """Follows one performer."""

    def __init__(self) -> None:
        self._earlier = self._recent = Frame(0, -math.inf, NO_MARKERS)
        self.measure(Body(Frame(0, 0.0, NO_MARKERS), False, 0.0, 0.0))  # compiles

    def see(self, frame: Frame) -> None:
        if frame.time - self._recent.time >= _BASELINE_SECONDS:
            self._earlier, self._recent = self._recent, frame

    def measure(self, body: Body) -> Figures:
        markers, seconds = body.frame.markers, body.frame.time - self._earlier.time
        moved = _movement(markers, self._earlier.markers, _FASTEST * seconds)
        return Figures(*_shape(markers, float(body.x), float(body.y)), moved / seconds)


@kernel
def _shape(markers: Markers, x: float, y: float) -> tuple[float, float]:
    """The second highest marker, since one may be a ghost, and the RMS distance from the axis."""
    highest = second = -math.inf
    squares = 0.0
    for i in range(len(markers)):
        second = max(second, min(highest, markers[i, 2]))
        highest = max(highest, markers[i, 2])
        squares += (markers[i, 0] - x) ** 2 + (markers[i, 1] - y) ** 2
    return second if len(markers) > 1 else highest, math.sqrt(squares / len(markers))


@kernel
def _nearest(markers: Markers, others: Markers, i: int) -> tuple[int, float]:
    nearest, least = -1, math.inf
    for j in range(len(others)):
        square = 0.0
        for axis in range(3):
            square += (markers[i, axis] - others[j, axis]) ** 2
        if square < least:
            nearest, least = j, square
    return nearest, math.sqrt(least)


@kernel
def _movement(markers: Markers, earlier: Markers, farthest: float) -> float:
    """The mean way gone by markers that are each other's nearest, as hidden ones are not."""
    total, count = 0.0, 0
    for i in range(0, len(markers), 1 + len(markers) // _MOST_FOLLOWED):
        j, distance = _nearest(markers, earlier, i)
        if j >= 0 and distance < farthest and _nearest(earlier, markers, j)[0] == i:
            total += distance
            count += 1
    return total / max(count, 1)
