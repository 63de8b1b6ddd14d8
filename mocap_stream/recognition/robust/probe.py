"""Asking a bank about single shapes, with no frames before them."""

import math

import numpy as np

from mocap_stream.frames import Markers
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.recogniser import decide, search_arrays
from mocap_stream.recognition.robust.records import BODY

_SLOTS = 4


class Probe:
    def __init__(self, bank: Bank, gap: float) -> None:
        self._arrays = search_arrays(bank.with_starts(bank.starts["in_pose"]), _SLOTS)
        self._body, self._gap = np.zeros(1, BODY), gap

    def pose(self, shape: Markers) -> int:
        """The number of the pose that this shape is given, or 0."""
        self._body["trail_count"] = 0
        return decide(self._body, np.ascontiguousarray(shape), 0.0, self._gap, 0, *self._arrays)[0]

    def deviations(self, shape: Markers) -> dict[int, float]:
        """By the numbers of the nearest few poses."""
        self.pose(shape)
        fits = self._arrays[-1][:-1]
        return {int(fit["pose"]): float(fit["deviation"]) for fit in fits[fits["path"] >= 0]}

    def distance(self, shape: Markers) -> float:
        """The deviation from the nearest pose."""
        return min(self.deviations(shape).values(), default=math.inf)

    def body(self) -> Markers:
        """The last shape without its strays."""
        points: Markers = self._body["points"][0, :, : self._body["count"][0]].T.copy()
        return points
