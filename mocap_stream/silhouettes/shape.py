"""A silhouette free of place and size, and how far apart two such shapes are. Needs no library."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.silhouettes.library import SIDE, Contour
from mocap_stream.silhouettes.masks import Silhouette, decode
from mocap_stream.silhouettes.normalising import centred, contour_of
from mocap_stream.silhouettes.opencv import Image, cv2

_GYRATION = 17.0
"""Pixels of root mean square distance from the centroid. One pixel is about 3 cm, standing."""


class Shape(NamedTuple):
    contour: Contour
    outside: NDArray[np.uint8]
    """Each canvas pixel's squared distance to the body, capped at 255."""

    @classmethod
    def of(cls, silhouette: Silhouette) -> Self | None:
        """None for a shape too thin to show on the canvas."""
        moments = cv2.moments(silhouette, binaryImage=True)
        gyration = math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"])
        canvas = centred(silhouette, moments, _GYRATION / gyration, SIDE)
        contour = contour_of(canvas)
        return cls(contour, _squares_outside(canvas)) if len(contour) else None

    def mirrored(self) -> "Shape":
        contour = (self.contour + (SIDE - 1) - 2 * (self.contour % SIDE)).astype(np.uint16)
        return Shape(contour, self.outside.reshape(SIDE, SIDE)[:, ::-1].flatten())

    def distance(self, other: "Shape") -> float:
        return _distance(self.contour, self.outside, other.contour, other.outside)


class Shapes(NamedTuple):
    """Shapes packed into arrays."""

    points: Contour
    offsets: NDArray[np.int64]
    outsides: NDArray[np.uint8]

    @classmethod
    def of(cls, shapes: list[Shape]) -> Self:
        return cls(
            np.concatenate([np.empty(0, np.uint16), *(shape.contour for shape in shapes)]),
            np.cumsum([0, *(len(shape.contour) for shape in shapes)], dtype=np.int64),
            np.array([shape.outside for shape in shapes], np.uint8).reshape(-1, SIDE * SIDE),
        )

    def at(self, number: int) -> Shape:
        start, end = self.offsets[number : number + 2]
        return Shape(self.points[start:end], self.outsides[number])

    def distances(self, shape: Shape) -> NDArray[np.float64]:
        return _distances(shape.contour, shape.outside, self.points, self.offsets, self.outsides)


def shape_in(png: bytes | None) -> Shape | None:
    silhouette = decode(png) if png else None
    return None if silhouette is None else Shape.of(silhouette)


def _squares_outside(canvas: Image) -> NDArray[np.uint8]:
    away = cv2.distanceTransform(~canvas, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(cv2.multiply(away, away, dtype=cv2.CV_8U), np.uint8).ravel()


@kernel
def _distance(
    one: Contour, outside_one: NDArray[np.uint8], other: Contour, outside_other: NDArray[np.uint8]
) -> float:
    """A two-way chamfer distance, changed in two ways for cueing.

    It measures to the body, not its contour, so a slit that opens beside an arm costs nothing.
    It squares, so one forearm out of place outweighs a ragged edge all round.
    """
    there = back = 0
    for pixel in one:
        there += int(outside_other[pixel])
    for pixel in other:
        back += int(outside_one[pixel])
    return math.sqrt(there / len(one) + back / len(other))


@kernel
def _distances(
    contour: Contour,
    outside: NDArray[np.uint8],
    points: Contour,
    offsets: NDArray[np.int64],
    outsides: NDArray[np.uint8],
) -> NDArray[np.float64]:
    distances = np.empty(len(outsides))
    for i in range(len(outsides)):
        distances[i] = _distance(contour, outside, points[offsets[i] : offsets[i + 1]], outsides[i])
    return distances
