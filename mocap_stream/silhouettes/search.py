"""Finding a library's nearest figures to a silhouette."""

from typing import Literal, NamedTuple

import numpy as np

from mocap_stream.errors import ModelError
from mocap_stream.silhouettes import chamfer
from mocap_stream.silhouettes.chamfer import Floats, Indices
from mocap_stream.silhouettes.library import Library
from mocap_stream.silhouettes.masks import Silhouette
from mocap_stream.silhouettes.normalising import Contour, normalise, transform

Distance = Literal["auto", "approximate", "partial", "exact"]

_SHORTLIST = 200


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
    if not len(query):
        return []
    return nearest(library, query, k, distance, eigenvectors)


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
    k, away = min(k, len(library)), transform(query)
    if distance == "exact":
        return _exactly(library, query, away, np.arange(len(library)), k)
    online = chamfer.online_terms(query, away, library.basis, size)
    if distance == "partial":
        online[::2] = 0
    distances = chamfer.approximate(online, library.terms.reshape(len(library), -1))
    if distance == "auto":
        return _exactly(library, query, away, _least(distances, _SHORTLIST + 10 * k), k)
    if distance == "partial":
        everything = np.arange(len(library))
        distances += chamfer.template_to_query(away, library.points, library.offsets, everything)
    return [Match(figure, float(distances[figure])) for figure in _least(distances, k).tolist()]


def _least(distances: Floats, count: int) -> Indices:
    some = np.argpartition(distances, min(count, len(distances)) - 1)[:count]
    return some[np.argsort(distances[some])]


def _exactly(
    library: Library, query: Contour, away: Floats, figures: Indices, k: int
) -> list[Match]:
    halves = chamfer.template_to_query(away, library.points, library.offsets, figures)
    order = np.argsort(halves)
    best, least = chamfer.nearest_exactly(
        query, library.points, library.offsets, figures[order], halves[order], k
    )
    return list(map(Match, best.tolist(), least.tolist()))
