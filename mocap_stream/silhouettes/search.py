"""Finding a library's nearest figures to a silhouette."""

from typing import Literal, NamedTuple

import numpy as np

from mocap_stream.errors import ModelError
from mocap_stream.silhouettes import chamfer
from mocap_stream.silhouettes.chamfer import Floats, Indices
from mocap_stream.silhouettes.library import Contour, Library
from mocap_stream.silhouettes.masks import Silhouette
from mocap_stream.silhouettes.normalising import normalise
from mocap_stream.silhouettes.opencv import cv2

Distance = Literal["auto", "approximate", "partial", "exact"]

_MOST_SOLID = 0.93
"""A door or a ball fills its convex hull. A body does not, even side on."""
_LONGEST_CONTOUR = 360
"""Noise is near to every template, since it has contour everywhere."""

_SHORTLIST = 24
_PER_MATCH = 8
_SHARE = 0.001
_LONG_LIST = 17
"""Times the shortlist. A prime, so that sampling at this step meets every view."""


class Match(NamedTuple):
    figure: int
    distance: float


def retrieve(
    library: Library,
    silhouette: Silhouette,
    k: int = 1,
    distance: Distance = "auto",
    eigenvectors: int | None = None,
) -> list[Match]:
    """The k nearest figures to a silhouette of any size; none if it is unlike any body."""
    query = normalise(silhouette, library.area_weights)
    if not 0 < len(query) <= _LONGEST_CONTOUR or _solidity(silhouette) > _MOST_SOLID:
        return []
    matches = nearest(library, query, k, distance, eigenvectors)
    # The verdict rests on an exact distance, whichever is asked for.
    best = matches[0] if distance in ("auto", "exact") else nearest(library, query)[0]
    return matches if best.distance <= farthest_body(library) else []


def farthest_body(library: Library) -> float:
    """The distance past which a shape is no body. A small library leaves wider gaps."""
    return float(np.interp(np.log10(len(library)), [2.5, 4.2], [7.0, 4.1]))


def nearest(
    library: Library,
    query: Contour,
    k: int = 1,
    distance: Distance = "auto",
    eigenvectors: int | None = None,
) -> list[Match]:
    """The k nearest figures to a normalised contour, nearest first."""
    size = library.eigenvectors if eigenvectors is None else eigenvectors
    if not 0 <= size <= library.eigenvectors:
        raise ModelError(
            f"the library has {library.eigenvectors} eigenvectors: ask for no more, "
            "or build it with more"
        )
    k, away, figures = min(k, len(library)), chamfer.transform(query), np.arange(len(library))
    if distance != "exact":
        online = chamfer.online_terms(query, away, library.basis, size)
        offline = library.terms.reshape(len(library), -1)
    if distance == "auto":
        # Few eigenvectors narrow the field for all of them, which narrow it for the exact sums.
        coarseness = max(1, 100 / max(size, 1)) ** 2
        shortlist = round((_SHORTLIST + _PER_MATCH * k + len(library) * _SHARE) * coarseness)
        rough = chamfer.approximate(online, library.leading_terms, figures)
        sample = np.sort(rough[::_LONG_LIST])
        if shortlist < len(sample):
            figures = np.flatnonzero(rough <= sample[shortlist])
        figures = figures[_least(chamfer.approximate(online, offline, figures), shortlist)]
    if distance in ("auto", "exact"):
        return _exactly(library, query, away, figures, k)
    if distance == "partial":
        online[::2] = 0  # leaves eq. 7 alone
    distances = chamfer.approximate(online, offline, figures)
    if distance == "partial":
        distances += chamfer.template_to_query(away, library.points, library.offsets, figures)
    matches = (Match(figure, float(distances[figure])) for figure in _least(distances, k).tolist())
    return sorted(matches, key=lambda match: match.distance)


def _solidity(silhouette: Silhouette) -> float:
    outlines, _ = cv2.findContours(silhouette, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.contourArea(cv2.convexHull(np.concatenate(outlines)))
    return cv2.countNonZero(silhouette) / max(hull, 1)


def _least(distances: Floats, count: int) -> Indices:
    return np.argpartition(distances, min(count, len(distances)) - 1)[:count]


def _exactly(
    library: Library, query: Contour, away: Floats, figures: Indices, k: int
) -> list[Match]:
    halves = chamfer.template_to_query(away, library.points, library.offsets, figures)
    order = np.argsort(halves)
    best, least = chamfer.nearest_exactly(
        query, library.points, library.offsets, figures[order], halves[order], k
    )
    return list(map(Match, best.tolist(), least.tolist()))
