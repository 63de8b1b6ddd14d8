"""A library: rendered figures, the 3D pose of each, and the terms that make searching quick."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mocap_stream.silhouettes.skeleton import Joints, turned

SIDE = 96
Contour = NDArray[np.uint16]
"""Boundary pixels on the `SIDE` x `SIDE` canvas, each as `row * SIDE + column`."""

_LEADING_TERMS = 64


@dataclass(frozen=True)
class Library:
    """Figure `i` is pose `i // len(views)` seen at view `i % len(views)`."""

    sources: tuple[str, ...]
    views: tuple[float, ...]
    """Degrees that the figure has turned to its left from facing the camera."""
    elevation: float
    poses: Joints
    origins: NDArray[np.int32]
    """Each pose's source, as an index, and its frame there."""
    area_weights: NDArray[np.float64]
    points: Contour
    offsets: NDArray[np.int64]
    """Figure i has the contour `points[offsets[i]:offsets[i + 1]]`."""
    basis: NDArray[np.float32]
    """Pixels x (m + 1): the mean distance transform, then the eigenvectors."""
    terms: NDArray[np.float32]
    """Figures x (m + 1) x 2: the eigen chamfer distances (eq. 6) and coefficients (eq. 7)."""

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def eigenvectors(self) -> int:
        return int(self.basis.shape[1]) - 1

    @cached_property
    def leading_terms(self) -> NDArray[np.float32]:
        """The start of each figure's terms, packed so that a scan reads little memory."""
        return np.ascontiguousarray(self.terms.reshape(len(self), -1)[:, :_LEADING_TERMS])

    def contour(self, figure: int) -> Contour:
        return self.points[self.offsets[figure] : self.offsets[figure + 1]]

    def view(self, figure: int) -> float:
        return self.views[figure % len(self.views)]

    def origin(self, figure: int) -> tuple[str, int]:
        source, frame = self.origins[figure // len(self.views)].tolist()
        return self.sources[source], frame

    def joints(self, figure: int) -> Joints:
        """As the camera sees them: X to the picture's right, Y away, Z up."""
        return turned(self.poses[figure // len(self.views)], self.view(figure))
