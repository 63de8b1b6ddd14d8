"""The chamfer distances of Cao et al., between a query Q and a library's templates T.

Equation numbers are theirs. Distances are in canvas pixels.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.silhouettes.normalising import SIDE, Contour

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_LANES = 32


@kernel
def online_terms(query: Contour, transform: Floats, basis: Floats, size: int) -> Floats:
    """Q's eigen coefficients and eigen chamfer distances, laid out to meet the offline terms."""
    coefficients, distances = np.zeros(size + 1, np.float32), np.zeros(size + 1, np.float32)
    for pixel in range(len(basis)):
        row = basis[pixel]
        deviation = transform[pixel] - row[0]
        for i in range(size + 1):
            coefficients[i] += deviation * row[i]
    coefficients[0] = 1
    for pixel in query:
        row = basis[pixel]
        for i in range(size + 1):
            distances[i] += row[i]
    terms = np.empty(2 * (size + 1), np.float32)
    for i in range(size + 1):
        terms[2 * i], terms[2 * i + 1] = coefficients[i], distances[i] / len(query)
    return terms


@kernel
def approximate(online: Floats, offline: Floats) -> Floats:
    """Eq. 6 plus eq. 7 for every template: one inner product each."""
    distances = np.empty(len(offline), np.float32)
    for figure in range(len(offline)):
        row, total = offline[figure], np.float32(0)
        for i in range(len(online)):
            total += online[i] * row[i]
        distances[figure] = total
    return distances


@kernel
def template_to_query(
    transform: Floats, points: Contour, offsets: Indices, figures: Indices
) -> Floats:
    """Eq. 3: each of these templates' mean over Q's distance transform."""
    distances = np.empty(len(figures), np.float32)
    for place in range(len(figures)):
        template = points[offsets[figures[place]] : offsets[figures[place] + 1]]
        total = np.float32(0)
        for i in range(len(template)):
            total += transform[template[i]]
        distances[place] = total / len(template)
    return distances


@kernel
def nearest_exactly(
    query: Contour, points: Contour, offsets: Indices, figures: Indices, halves: Floats, k: int
) -> tuple[Indices, Floats]:
    """The k of these figures that are nearest by eq. 4, given their `halves` from T to Q.

    The other half comes straight from the contours (eq. 1), so no template needs a transform.
    A sum stops once it cannot be among the k best: the likeliest figures should come first.
    """
    best, least = np.full(k, -1, np.int64), np.full(k, np.inf, np.float32)
    query_x, query_y = _coordinates(query)
    for place in range(len(figures)):
        figure = figures[place]
        allowance = (least[k - 1] - halves[place]) * len(query)
        if allowance <= 0:
            continue
        template_x, template_y = _coordinates(points[offsets[figure] : offsets[figure + 1]])
        total = 0.0
        for i in range(len(query)):
            total += math.sqrt(_least_square(query_x[i], query_y[i], template_x, template_y))
            if total >= allowance:
                break
        else:
            distance, rank = halves[place] + total / len(query), k - 1
            while rank and least[rank - 1] > distance:
                best[rank], least[rank] = best[rank - 1], least[rank - 1]
                rank -= 1
            best[rank], least[rank] = figure, distance
    return best, least


@kernel
def _coordinates(contour: Contour) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """Padded with its last point to whole SIMD registers, which changes no minimum."""
    padded = (len(contour) + _LANES - 1) // _LANES * _LANES
    x, y = np.empty(padded, np.int16), np.empty(padded, np.int16)
    for i in range(len(contour)):
        row = np.uint16(contour[i] // np.uint16(SIDE))
        x[i], y[i] = contour[i] - row * SIDE, row
    for i in range(len(contour), padded):
        x[i], y[i] = x[len(contour) - 1], y[len(contour) - 1]
    return x, y


@kernel
def _least_square(x: int, y: int, xs: NDArray[np.int16], ys: NDArray[np.int16]) -> int:
    least = np.int16(2 * SIDE * SIDE)  # 16 bits hold any square on the canvas
    for i in range(len(xs)):
        dx, dy = np.int16(xs[i] - x), np.int16(ys[i] - y)
        least = min(least, np.int16(dx * dx + dy * dy))
    return int(least)
