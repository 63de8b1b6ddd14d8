"""Finds each performer's markers in a frame."""

import math
from typing import NamedTuple

from mocap_stream.frames import NO_MARKERS, Frame, visible
from mocap_stream.settings import Settings


class Body(NamedTuple):
    frame: Frame
    """This performer's part of the frame. It is empty while they are unseen or entangled."""
    present: bool
    """Stays true through a moment's absence."""
    x: float
    y: float


class Tracker:
    def __init__(self, settings: Settings) -> None:
        self._others = settings.performers - 1

    def split(self, frame: Frame, now: float) -> list[Body]:
        """A body for each performer, in their order. `now` is seconds, and never runs backwards."""
        markers = visible(frame.markers)
        x, y, _ = markers.mean(axis=0).tolist() if len(markers) else [math.nan] * 3
        present = len(markers) > 0 or frame.mask is not None
        nobody = Body(Frame(frame.number, now, NO_MARKERS), False, math.nan, math.nan)
        return [Body(Frame(frame.number, now, markers, frame.mask), present, x, y)] + [
            nobody
        ] * self._others

    def swap(self, first: int, second: int) -> None:
        """Exchange two performers' numbers, which count from 1."""
        raise NotImplementedError
