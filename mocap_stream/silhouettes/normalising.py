"""Bringing a silhouette to the library's size and place (section 2.1), and taking its contour."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from mocap_stream.silhouettes.library import SIDE, Contour
from mocap_stream.silhouettes.masks import Silhouette
from mocap_stream.silhouettes.opencv import Image, cv2

PIXELS_PER_METRE = 36.0
"""Leaves room for a raised arm on every side of the centroid."""

_HU_DEGREES = np.array([1, 2, 2, 2, 4, 3, 4])
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_AREA_RANGE = (math.log(0.1 * PIXELS_PER_METRE**2), math.log(1.2 * PIXELS_PER_METRE**2))


def fit_area(silhouettes: Iterable[Silhouette], pixels_per_metre: float) -> NDArray[np.float64]:
    """Weights that give a body's log area on the canvas from the moments of its shape."""
    moments = [cv2.moments(each, binaryImage=True) for each in silhouettes]
    features = np.array([_features(each) for each in moments])
    areas = np.log([each["m00"] * (PIXELS_PER_METRE / pixels_per_metre) ** 2 for each in moments])
    mean = features.mean(axis=0)
    centred = features - mean
    ridge = 1e-4 * len(areas) * np.eye(len(mean))  # a library of few poses must not go wild
    slopes = np.linalg.solve(centred.T @ centred + ridge, centred.T @ areas)
    return np.append(slopes, areas.mean() - slopes @ mean)


def normalise(silhouette: Silhouette, area_weights: NDArray[np.float64]) -> Contour:
    """The contour at the area that the regression expects, with its centroid in the middle."""
    moments = cv2.moments(silhouette, binaryImage=True)
    log_area = area_weights[:-1] @ _features(moments) + area_weights[-1]
    area = math.exp(min(max(log_area, _AREA_RANGE[0]), _AREA_RANGE[1]))
    return contour_of(centred(silhouette, moments, math.sqrt(area / moments["m00"]), SIDE))


def centred(silhouette: Silhouette, moments: Mapping[str, float], scale: float, side: int) -> Image:
    """The silhouette scaled about its centroid onto a square canvas."""
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    middle = (side - 1) / 2
    move = np.array([[scale, 0, middle - scale * x], [0, scale, middle - scale * y]])
    step = round(1 / scale) | 1
    smooth = cv2.blur(silhouette, (step, step), borderType=cv2.BORDER_CONSTANT)
    return cv2.threshold(cv2.warpAffine(smooth, move, (side, side)), 127, 255, cv2.THRESH_BINARY)[1]


def contour_of(canvas: Image) -> Contour:
    inside = cv2.erode(canvas, _CROSS, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return np.flatnonzero(canvas != inside).astype(np.uint16)


def _features(moments: Mapping[str, float]) -> NDArray[np.float64]:
    """Hu's seven moments, and the three of second order that also know which way is up.

    Raw, they span ten orders of magnitude. Roots and logarithms bring them to one.
    """
    hu = np.abs(cv2.HuMoments(dict(moments)).ravel()) + 1e-12
    spread = hu[0]
    features = np.empty(10)
    features[:7] = hu ** (1 / _HU_DEGREES) / spread
    features[0] = math.log(spread)
    features[7] = math.log(moments["nu20"] + 0.1 * spread)
    features[8] = math.log(moments["nu02"] + 0.1 * spread)
    features[9] = abs(moments["nu11"]) / spread
    return features
