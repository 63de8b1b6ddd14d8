"""Haar details and the rejection cascade: the first stage of every marker method."""

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import exact_kernel

Floats = NDArray[np.float64]


@exact_kernel
def haar_details(histogram: Floats, details: Floats) -> None:
    """Write the 2^J - 1 details of 2^J bins, coarse to fine. The histogram is used up."""
    half = len(histogram) // 2
    while half:
        for pair in range(half):
            left, right = histogram[2 * pair], histogram[2 * pair + 1]
            histogram[pair] = (left + right) / 2
            details[half - 1 + pair] = (left - right) / 2
        half //= 2


@exact_kernel
def rejection_stage(details: Floats, means: Floats, thresholds: Floats, row: int) -> int:
    """The first coefficient, from 1, that rejects the class in `row`; 0 if the class survives."""
    for k in range(len(details)):
        if abs(details[k] - means[row, k]) > thresholds[row, k]:
            return k + 1
    return 0


def class_bounds(samples: Floats) -> tuple[Floats, Floats]:
    """A class's mean of each coefficient, and its largest deviation (eq. 6 and 7)."""
    mean = samples.mean(axis=0)
    return mean, np.abs(samples - mean).max(axis=0)
