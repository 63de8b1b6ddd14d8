"""From BVH motion to a library."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from mocap_stream.compiling import kernel
from mocap_stream.errors import ModelError, RecordingError
from mocap_stream.recordings.formats.bvh import read_motion
from mocap_stream.silhouettes import figure
from mocap_stream.silhouettes.chamfer import Floats, transform
from mocap_stream.silhouettes.library import SIDE, Contour, Library
from mocap_stream.silhouettes.normalising import fit_area, normalise
from mocap_stream.silhouettes.skeleton import (
    Joints,
    facing_camera,
    standard_joints,
    turned,
    upright_axis,
)
from mocap_stream.space import to_stage

log = logging.getLogger(__name__)

MAX_FIGURES = 2_000_000
_FARTHEST_JOINT = 3.0
_GIRTHS = (0.8, 1.35)
_AREA_SAMPLES = 2000
_SUBSPACE_SAMPLES = 4096
_SUBSPACE_PASSES = 3
_BATCH = 256


def read_poses(path: Path, up: str | None = None) -> Joints:
    """Every frame of a BVH file as standard joints, facing the camera."""
    motion = read_motion(path)
    try:
        if not len(motion.positions):
            raise RecordingError("it has no frames")
        joints = standard_joints(motion.names, list(motion.parents), motion.positions)
    except RecordingError as error:
        raise RecordingError(f"cannot make a figure from {path}: {error}") from None
    axis = up or upright_axis(joints)
    if not up and axis != "y":
        log.info("Taking Z as up in %s. If the performer lies down, give --up y", path)
    return facing_camera(to_stage(joints, 1.0, axis))


def spread_views(count: int, turn: float = 180.0) -> tuple[float, ...]:
    """Even steps all the way round, or from `turn` degrees one way to as far the other."""
    if turn >= 180 or count == 1:
        return tuple(round(360 * step / count, 2) for step in range(count))
    return tuple(round(view % 360, 2) for view in np.linspace(-turn, turn, count).tolist())


def build_library(
    paths: Sequence[Path],
    *,
    views: Sequence[float] = spread_views(12),
    elevation: float = 0.0,
    spacing: float = 0.2,
    eigenvectors: int = 100,
    up: str | None = None,
    progress: bool = False,
) -> Library:
    """`spacing` is the metres by which some joint must differ for a pose to be kept."""

    def bar(items: Sequence[Any], doing: str) -> "tqdm[Any]":
        return tqdm(items, doing, disable=not progress, leave=False)

    poses, origins = _distinct_poses(bar(paths, "Reading"), spacing, up, MAX_FIGURES // len(views))

    def render(number: int, girth: float = 1.0) -> NDArray[np.uint8]:
        pose, view = divmod(number, len(views))
        return figure.render(turned(poses[pose], views[view]), elevation, girth)

    count, random = len(poses) * len(views), np.random.default_rng(0)
    # With figures of one build alone, the regression would take a stout person for a crouching one.
    samples = (
        render(number, random.uniform(*_GIRTHS))
        for number in random.integers(count, size=min(_AREA_SAMPLES, 10 * count)).tolist()
    )
    weights = fit_area(samples, figure.PIXELS_PER_METRE)
    contours = [normalise(render(number), weights) for number in bar(range(count), "Rendering")]
    sample = [contours[number] for number in random.permutation(count)[:_SUBSPACE_SAMPLES]]
    basis = _subspace(sample, min(eigenvectors, len(sample) - 1), bar)
    terms = np.empty((count, basis.shape[1], 2), np.float32)
    for start in bar(range(0, count, _BATCH), "Indexing"):
        terms[start : start + _BATCH] = _offline_terms(contours[start : start + _BATCH], basis)
    return Library(
        sources=_source_names(paths),
        views=tuple(views),
        elevation=elevation,
        poses=poses,
        origins=origins,
        area_weights=weights,
        points=np.concatenate(contours),
        offsets=np.cumsum([0, *map(len, contours)], dtype=np.int64),
        basis=basis,
        terms=terms,
    )


def _source_names(paths: Sequence[Path]) -> tuple[str, ...]:
    """File names, or the paths as given where names alone would clash."""
    names = tuple(path.name for path in paths)
    return names if len(set(names)) == len(set(paths)) else tuple(map(Path.as_posix, paths))


def _distinct_poses(
    paths: "tqdm[Path]", spacing: float, up: str | None, limit: int
) -> tuple[Joints, NDArray[np.int32]]:
    if not spacing >= 0:
        raise ModelError("the spacing must be a number of metres, such as 0.2")
    kept: list[Joints] = []
    origins = []
    for source, path in enumerate(paths):
        poses = read_poses(path, up)
        sound = np.flatnonzero(np.abs(poses).max(axis=(1, 2)) < _FARTHEST_JOINT)
        known = sum(map(len, kept))
        pool = np.concatenate([*kept, poses[sound]])
        frames = sound[_is_new(pool, known, spacing) if spacing else slice(None)]
        kept.append(poses[frames])
        origins += [(source, frame) for frame in frames.tolist()]
        if len(origins) > limit:
            raise ModelError(f"that is over {MAX_FIGURES} figures: raise --spacing")
    if not origins:
        raise ModelError("no frame holds a human pose: check the BVH files")
    return np.concatenate(kept), np.array(origins, np.int32)


@kernel
def _is_new(pool: Joints, known: int, spacing: float) -> NDArray[np.bool_]:
    """Which poses after the `known` ones are unlike all kept before. The pool is used up."""
    new = np.zeros(len(pool) - known, np.bool_)
    for candidate in range(known, len(pool)):
        alike = False
        for other in range(known - 1, -1, -1):  # the latest is the likeliest twin
            alike = True
            for joint in range(pool.shape[1] - 1, -1, -1):
                away = 0.0
                for axis in range(3):
                    away += (pool[candidate, joint, axis] - pool[other, joint, axis]) ** 2
                if away > spacing * spacing:
                    alike = False
                    break
            if alike:
                break
        if not alike:
            new[candidate - len(pool)] = True
            for joint in range(pool.shape[1]):
                for axis in range(3):
                    pool[known, joint, axis] = pool[candidate, joint, axis]
            known += 1
    return new


def _transforms(contours: Sequence[Contour]) -> Iterator[Floats]:
    for start in range(0, len(contours), _BATCH):
        yield np.array([transform(contour) for contour in contours[start : start + _BATCH]])


def _subspace(
    contours: Sequence[Contour], size: int, bar: Callable[[Sequence[Any], str], "tqdm[Any]"]
) -> Floats:
    """The mean and leading eigenvectors, by subspace iteration over a batch at a time."""
    mean = np.sum([batch.sum(axis=0) for batch in _transforms(contours)], axis=0) / len(contours)
    image = np.random.default_rng(0).standard_normal((SIDE * SIDE, size + 20), np.float32)
    for _ in bar(range(_SUBSPACE_PASSES), "Learning"):
        guess = np.linalg.qr(image)[0]
        image = np.zeros_like(guess)
        for batch in _transforms(contours):
            batch -= mean
            image += batch.T @ (batch @ guess)
    vectors = np.linalg.svd(image, full_matrices=False)[0][:, :size]
    return np.ascontiguousarray(np.column_stack([mean, vectors]), np.float32)


def _offline_terms(contours: Sequence[Contour], basis: Floats) -> Floats:
    coefficients = (next(_transforms(contours)) - basis[:, 0]) @ basis
    coefficients[:, 0] = 1
    distances = np.array([basis[contour].mean(axis=0) for contour in contours])
    return np.stack([distances, coefficients], axis=2)
