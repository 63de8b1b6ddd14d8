"""What the cascade looks at: three histograms that are free of place, facing and size."""

import math

from mocap_stream.compiling import kernel
from mocap_stream.recognition.cascade import haar_details
from mocap_stream.recognition.robust.records import BINS, Record

# Height, distance from the vertical axis and distance from the centroid, in body sizes.
_RANGES = (1.8, 0.9, 1.1)


@kernel
def describe(body: Record) -> None:
    """Set the body's centre, size and details from its points."""
    points, count = body.points, body.count
    x = y = z = square = 0.0
    for i in range(count):
        x, y, z = x + points[0, i], y + points[1, i], z + points[2, i]
    x, y, z = x / count, y / count, z / count
    for i in range(count):
        square += (points[0, i] - x) ** 2 + (points[1, i] - y) ** 2 + points[2, i] ** 2
    # Measured from the floor under the body, so that lying and sitting keep their lowness.
    body.x, body.y, body.size = x, y, math.sqrt(square / count) + 1e-6

    histograms, share, shrink = body.histograms, 1 / count, (BINS - 1) / body.size
    histograms[:] = 0
    for i in range(count):
        level = (points[0, i] - x) ** 2 + (points[1, i] - y) ** 2
        values = (points[2, i] * 1.0, math.sqrt(level), math.sqrt(level + (points[2, i] - z) ** 2))
        for row in range(3):
            # Shared between two bins, so that a small move changes the histogram only a little.
            place = min(max(values[row] * shrink / _RANGES[row], 0.0), BINS - 1.0)
            low = min(max(int(place), 0), BINS - 2)
            histograms[row, low] += share * (low + 1 - place)
            histograms[row, low + 1] += share * (place - low)
    for row in range(3):
        haar_details(histograms[row], body.haar[row])
        for k in range(BINS - 1):
            body.details[3 * k + row] = body.haar[row, k]
