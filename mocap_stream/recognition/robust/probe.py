"""Asking a bank about single shapes, with no frames before them."""

import math

import numpy as np
from numpy.typing import NDArray

from mocap_stream.frames import Markers
from mocap_stream.recognition.robust.bank import Bank
from mocap_stream.recognition.robust.fitting import refine
from mocap_stream.recognition.robust.recogniser import ON_THE_WAY, decide
from mocap_stream.recognition.robust.records import BODY
from mocap_stream.recognition.robust.search import search_state

_SLOTS = 4
_SHORT = 0.8


class Probe:
    def __init__(self, bank: Bank, gap: float) -> None:
        self._arrays = search_state(bank, _SLOTS)
        self._body, self._gap = np.zeros(1, BODY), gap

    def pose(self, shape: Markers) -> int:
        """The number of the pose that this shape is given, or 0."""
        self._body["trail_count"] = 0
        return decide(self._body, np.ascontiguousarray(shape), 0.0, self._gap, 0, *self._arrays)[0]

    def deviations(self, shape: Markers) -> dict[int, float]:
        """By the numbers of the nearest few poses."""
        self.pose(shape)
        fits = self._arrays[-2][:-1]
        return {int(fit["pose"]): float(fit["deviation"]) for fit in fits[fits["path"] >= 0]}

    def is_on_the_way(self, shape: Markers, pose: int) -> bool:
        """Whether the way into another pose than this one passes through the shape."""
        self.pose(shape)
        fits = self._arrays[-2][:-1]
        others = fits[(fits["path"] >= 0) & (fits["pose"] != pose)]
        return bool(((others["metres"] < ON_THE_WAY) & (others["progress"] < _SHORT)).any())

    def misses(self, shape: Markers) -> tuple[float, NDArray[np.float32]]:
        """How far the shape is from a bank of one pose: overall, and from each of its markers."""
        self.pose(shape)
        keyframes, progress, paths, *_, fits, _ = self._arrays
        fit, body = fits[0], self._body[0]
        if fit["path"] < 0:
            return math.inf, np.zeros(paths[0]["markers"], np.float32)
        refine(body, keyframes, progress, paths[fit["path"]], fit)
        apart = np.linalg.norm(body["paired"] - body["placed"], axis=0) * body["trust"]
        return float(fit["metres"]), apart[: paths[0]["markers"]] / fit["scale"]

    def body(self) -> Markers:
        """The last shape without its strays."""
        points: Markers = self._body["points"][0, :, : self._body["count"][0]].T.copy()
        return points
