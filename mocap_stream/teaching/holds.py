"""Finding where a pose is held in a demonstration that nobody has marked."""

import numpy as np

from mocap_stream.frames import Frame


def find_holds(frames: list[Frame]) -> list[tuple[float, float]]:
    """The start and end of the stretch that is farthest from how the demonstration begins."""
    shapes = np.array([np.quantile(f.markers[:, 2], np.linspace(0, 1, 16)) for f in frames])
    reach = np.abs(shapes - shapes[0]).mean(axis=1)
    far = np.flatnonzero(reach >= 0.9 * reach.max())
    first = np.split(far, np.flatnonzero(np.diff(far) > 1) + 1)[0]
    return [(frames[first[0]].time, frames[first[-1]].time + 1e-3)]
