"""What a model keeps of poses taught from masks. Distances are `Shape.distance`, in pixels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mocap_stream.models.model import Model, damaged
from mocap_stream.silhouettes.library import SIDE
from mocap_stream.silhouettes.shape import Shape, Shapes

NOISE = 0.45
"""What a ragged edge alone puts between two frames."""
LEAST_TOLERANCE = 0.8
LINGERING = 1.4
"""A held pose lasts until the body is this many tolerances away."""


class Learned(NamedTuple):
    exemplars: Shapes
    sizes: NDArray[np.int64]
    """How many exemplars `none` has, then each pose."""
    starts: NDArray[np.int64]
    tolerances: NDArray[np.float64]
    reaches: NDArray[np.float64]

    @classmethod
    def of(cls, model: Model) -> "Learned":
        sizes = model.learned_array("sizes", np.int64, (len(model.poses) + 1,))
        limits = model.learned_array("limits", np.float64, (len(model.poses), 2))
        outsides = model.learned_array("outsides", np.uint8, (None, SIDE * SIDE))
        offsets = model.learned_array("offsets", np.int64, (len(outsides) + 1,))
        points = model.learned_array("points", np.uint16, (int(offsets[-1]),))
        if not (
            sum(sizes.tolist()) == len(outsides)
            and sizes[0] >= offsets[0] == 0
            and (sizes[1:] > 0).all()
            and (offsets[1:] > offsets[:-1]).all()
            and (points < SIDE * SIDE).all()
            and ((limits > 0) & (limits < SIDE)).all()
        ):
            raise damaged("its exemplars do not agree")
        return cls(Shapes(points, offsets, outsides), sizes, np.cumsum(sizes) - sizes, *limits.T)

    def distances(self, shape: Shape) -> NDArray[np.float64]:
        """To the nearest exemplar of `none`, then of each pose."""
        each = np.append(self.exemplars.distances(shape), math.inf)
        return np.where(self.sizes > 0, np.minimum.reduceat(each, self.starts), math.inf)
