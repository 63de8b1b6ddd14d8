"""Chen and Sundaram's method, straight from the equations and with no thought for speed."""

import math


def radii(markers):
    points = [[float(value) for value in marker] for marker in markers]
    points = [point for point in points if all(map(math.isfinite, point))]
    centroid = [sum(axis) / len(points) for axis in zip(*points, strict=True)]
    return [math.dist(point, centroid) for point in points]


def histogram(markers, r_max, resolution):
    """Equation 1, with whatever reaches R_max in the last bin."""
    bins = 2**resolution
    normalised = [min(radius / r_max, 1 - 0.5 / bins) for radius in radii(markers)]
    return [sum((k - 1) / bins <= r < k / bins for r in normalised) for k in range(1, bins + 1)]


def wavelet(level, shift, bins):
    """Haar's psi, scaled so that a detail is half the difference of two neighbouring means."""
    width = bins // 2**level
    values = [0.0] * bins
    values[shift * width : (shift + 1) * width] = [1 / width] * (width // 2) + [-1 / width] * (
        width // 2
    )
    return values


def feature(markers, r_max, resolution):
    """Equations 3 and 4."""
    counts = histogram(markers, r_max, resolution)
    return [
        sum(h * psi for h, psi in zip(counts, wavelet(j, i, len(counts)), strict=True) if h)
        for j in range(resolution)
        for i in range(2**j)
    ]


def learn_class(shapes, r_max, resolution):
    """Equations 6 and 7."""
    columns = list(zip(*(feature(shape, r_max, resolution) for shape in shapes), strict=True))
    means = [sum(column) / len(column) for column in columns]
    thresholds = [
        max(abs(value - mean) for value in column)
        for column, mean in zip(columns, means, strict=True)
    ]
    return means, thresholds


def classify(markers, classes, r_max, resolution):
    """Equations 8 and 9: the nearest survivor, from 1, or 0."""
    if not radii(markers):
        return 0
    f = feature(markers, r_max, resolution)
    survivors = {
        number: sum(abs(f[k] - means[k]) for k in range(len(f)))
        for number, (means, thresholds) in enumerate(classes, start=1)
        if not any(abs(f[k] - means[k]) > thresholds[k] for k in range(len(f)))
    }
    return min(survivors, key=survivors.get, default=0)
