"""The chamfer distances of Cao et al., between a query Q and a library's templates T.

Equation numbers are theirs. Distances are in canvas pixels.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mocap_stream.compiling import kernel
from mocap_stream.silhouettes.library import SIDE, Contour

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_FAR = 2 * SIDE * SIDE
"""More than any squared distance on the canvas. It fits 16 bits, so a register holds many."""
_BLOCK = 64
_SQUARES = (np.subtract.outer(np.arange(SIDE), np.arange(2 * _BLOCK) % SIDE) ** 2).astype(np.int16)
"""Between each two rows or columns, padded to whole blocks."""


@kernel
def transform(contour: Contour) -> Floats:
    """Each canvas pixel's exact Euclidean distance to the contour (eq. 2)."""
    # Down the columns that the contour touches, then along the rows: plain minima, for SIMD.
    columns, used = np.full(_SQUARES.shape, _FAR, np.int16), np.zeros(SIDE, np.bool_)
    least = np.empty(_SQUARES.shape[1], np.int16)
    for pixel in contour:
        y, x = divmod(int(pixel), SIDE)
        used[x] = True
        for row in range(least.size):
            columns[x, row] = min(columns[x, row], _SQUARES[y, row])
    distances = np.empty(SIDE * SIDE, np.float32)
    for y in range(SIDE):
        for i in range(least.size):
            least[i] = _FAR
        for x in range(SIDE):
            if used[x]:
                above = columns[x, y]
                for i in range(least.size):
                    least[i] = min(least[i], np.int16(above + _SQUARES[x, i]))
        for i in range(SIDE):
            distances[y * SIDE + i] = math.sqrt(np.float32(least[i]))
    return distances


@kernel
def online_terms(query: Contour, away: Floats, basis: Floats, size: int) -> Floats:
    """Q's eigen coefficients and eigen chamfer distances, laid out to meet the offline terms."""
    coefficients, distances = np.zeros(size + 1, np.float32), np.zeros(size + 1, np.float32)
    for pixel in range(len(basis)):
        deviation = away[pixel] - basis[pixel, 0]
        for i in range(size + 1):
            coefficients[i] += deviation * basis[pixel, i]
    coefficients[0] = 1
    for pixel in query:
        for i in range(size + 1):
            distances[i] += basis[pixel, i]
    terms = np.empty(2 * (size + 1), np.float32)
    for i in range(size + 1):
        terms[2 * i], terms[2 * i + 1] = coefficients[i], distances[i] / len(query)
    return terms


@kernel
def approximate(online: Floats, offline: Floats, figures: Indices) -> Floats:
    """Eq. 6 plus eq. 7 for these templates: one inner product each, over the terms both have."""
    distances = np.empty(len(figures), np.float32)
    for place in range(len(figures)):
        figure, total = np.uint64(figures[place]), np.float32(0)
        for i in range(min(len(online), offline.shape[1])):
            total += online[i] * offline[figure, i]
        distances[place] = total
    return distances


@kernel
def template_to_query(away: Floats, points: Contour, offsets: Indices, figures: Indices) -> Floats:
    """Eq. 3: each of these templates' mean over Q's distance transform."""
    distances = np.empty(len(figures), np.float32)
    for place in range(len(figures)):
        start, end = offsets[figures[place]], offsets[figures[place] + 1]
        total = np.float32(0)
        for i in range(np.uint64(start), np.uint64(end)):
            total += away[points[i]]
        distances[place] = total / (end - start)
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
    blocks = (len(query) + _BLOCK - 1) // _BLOCK
    xs, ys = np.zeros((blocks, _BLOCK), np.int16), np.zeros((blocks, _BLOCK), np.int16)
    for i in range(len(query)):
        ys[i // _BLOCK, i % _BLOCK], xs[i // _BLOCK, i % _BLOCK] = divmod(np.int64(query[i]), SIDE)
    squares = np.empty(_BLOCK, np.int16)
    for place in range(len(figures)):
        figure, total = figures[place], 0.0
        allowance = (least[k - 1] - halves[place]) * len(query)
        for block in range(blocks):
            if total >= allowance:
                break
            for i in range(_BLOCK):
                squares[i] = _FAR
            for point in range(np.uint64(offsets[figure]), np.uint64(offsets[figure + 1])):
                y = np.uint32(points[point]) // np.uint32(SIDE)
                x = points[point] - y * SIDE
                for i in range(squares.size):
                    dx, dy = np.int16(xs[block, i] - x), np.int16(ys[block, i] - y)
                    squares[i] = min(squares[i], np.int16(dx * dx + dy * dy))
            for i in range(min(_BLOCK, len(query) - block * _BLOCK)):
                total += math.sqrt(np.float32(squares[i]))
        if total < allowance:
            distance, rank = halves[place] + total / len(query), k - 1
            while rank and least[rank - 1] > distance:
                best[rank], least[rank] = best[rank - 1], least[rank - 1]
                rank -= 1
            best[rank], least[rank] = figure, distance
    return best, least
