"""Silhouette retrieval: the paper's two tables, and the goals for `auto`."""

import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.sparse import csr_array

from mocap_stream.silhouettes.building import build_library, read_poses
from mocap_stream.silhouettes.chamfer import template_to_query, transform
from mocap_stream.silhouettes.file import save_library
from mocap_stream.silhouettes.library import SIDE, Library
from mocap_stream.silhouettes.masks import isolate
from mocap_stream.silhouettes.normalising import normalise
from mocap_stream.silhouettes.search import nearest, retrieve
from mocap_stream.silhouettes.skeleton import turned
from tools.benchmarks.harness import camera, print_table, side_by_side
from tools.data import DATA
from tools.simulators.camera import photographed, ragged

QUERIES = 500
HIT = 0.150
RANKS = (1, 3, 5, 7, 10)
SPACING = 0.21
METHODS = {
    "Approximate, m=20": ("approximate", 20),
    "Approximate, m=100": ("approximate", 100),
    "Partial, m=20": ("partial", 20),
    "Partial, m=100": ("partial", 100),
    "Exact": ("exact", None),
    "auto": ("auto", None),
}


def main() -> None:
    takes = sorted((DATA / "bvh").glob("*.bvh"))
    unseen = takes[3::6]
    known = [take for take in takes if take not in unseen]
    library, built = _timed(partial(build_library, known, spacing=SPACING))
    random = np.random.default_rng(1)
    motion = np.concatenate([read_poses(take)[1:] for take in unseen])
    truths = turned(random.choice(motion, QUERIES), random.uniform(0, 360, QUERIES))
    bodies = [
        isolate(ragged(photographed(pose, *random.uniform((0.85, 120), (1.3, 190))), random))
        for pose in truths
    ]
    queries = [normalise(body, library.area_weights) for body in bodies]
    print(
        f"\nThe library holds {len(library)} figures from {len(known)} CMU takes. Each of "
        f"{QUERIES} unseen queries is a frame of one of {len(unseen)} other takes by the same two "
        "dancers, at any view and size, 0.85 to 1.3 times as thick, with ragged edges. Joint error "
        "is the mean over 21 joints in the camera's frame, with the pelvises aligned. A hit at k "
        f"is an error of at most {HIT * 1000:.0f} mm among the k nearest; front taken for back is "
        "a miss. A held-out image is a library figure that may not answer its own query."
    )
    held_out = random.choice(len(library), QUERIES, replace=False)
    own = [library.contour(figure) for figure in held_out]
    _accuracy("held-out library images", library, own, map(library.joints, held_out), held_out)
    _accuracy("unseen takes", library, queries, truths, [-1] * QUERIES)
    goals = _speed(library, queries[:40])
    goals.insert(0, ["`auto` returns exact's best match", _agreement(library, queries), "99%"])
    refused = np.mean([not retrieve(library, body) for body in bodies])
    goals.append(["Unseen bodies wrongly called `none`", f"{refused:.1%}", ""])
    goals += _growth(library, built, known, bodies[:200])
    with tempfile.TemporaryDirectory() as folder:
        save_library(library, Path(folder, "dance.library"))
        goals += camera.video_to_osc(Path(folder, "dance.library"), motion[::4][:1200])
    print_table("Silhouettes: goals", ["Measure", "Seen", "Goal"], goals)
    camera.print_cues()


def _accuracy(title, library, queries, truths, excluded) -> None:
    errors = {name: [] for name in METHODS}
    for query, truth, own in zip(queries, truths, excluded, strict=True):
        for name, method in METHODS.items():
            found = [m.figure for m in nearest(library, query, 11, *method) if m.figure != own]
            poses = np.array([library.joints(figure) for figure in found[:10]])
            away = (poses - poses[:, :1]) - (truth - truth[0])
            errors[name].append(np.linalg.norm(away, axis=2).mean(axis=1))
    best = [np.minimum.accumulate(each, axis=1) for each in errors.values()]
    rows = [[f"k = {k}", *(f"{np.mean(e[:, k - 1] <= HIT):.0%}" for e in best)] for k in RANKS]
    for label, summary, k in (
        ("mean", np.mean, 1),
        ("median", np.median, 1),
        ("mean", np.mean, 10),
    ):
        figures = (f"{1000 * summary(each[:, k - 1]):.0f} mm" for each in best)
        rows.append([f"Joint error, best of {k}, {label}", *figures])
    print_table(f"Silhouettes, the paper's Table 1: hits for {title}", ["", *METHODS], rows)


def _speed(library: Library, queries) -> list[list[str]]:
    stored = _StoredTransforms(library)
    assert all(stored.best(query) == nearest(library, query)[0].figure for query in queries[:3])
    contours = library.points.nbytes + library.offsets.nbytes
    searches = {
        f"Approximate, m={m}": (
            partial(nearest, library, distance="approximate", eigenvectors=m),
            library.terms[:, : m + 1].nbytes + library.basis[:, : m + 1].nbytes,
        )
        for m in (20, 50, 100)
    }
    searches["auto"] = partial(nearest, library), _bytes(library)
    searches["Exact, from contours"] = partial(nearest, library, distance="exact"), contours
    searches["Exact, accelerated"] = stored.best, stored.transforms.nbytes + contours
    searches["Exact, normal"] = partial(_transforming_each, library), contours
    counts = {name: 1 if name == "Exact, normal" else len(queries) for name in searches}
    sides = {name: partial(_each, searches[name][0], queries[:n]) for name, n in counts.items()}
    seconds = {name: taken / counts[name] for name, taken in side_by_side(sides, 5).items()}
    print_table(
        "Silhouettes, the paper's Table 2: from a normalised contour to the answer",
        ["Distance", "Time", "Memory"],
        [[n, f"{1000 * seconds[n]:.2f} ms", f"{searches[n][1] / 1e6:.1f} MB"] for n in searches],
    )
    print(
        "\nAccelerated keeps every float32 transform and takes two sparse products. Normal has "
        "OpenCV work out each transform, with its quick 3 x 3 mask. The memory of `auto` is the "
        "whole library's, joints included."
    )
    share = searches["auto"][1] / searches["Exact, accelerated"][1]
    normal, accelerated = (
        seconds[f"Exact, {n}"] / seconds["auto"] for n in ("normal", "accelerated")
    )
    return [
        ["Faster than exact without precomputation", f"{normal:.0f} x", "650 x"],
        ["Faster than exact with stored transforms", f"{accelerated:.1f} x", "4 x"],
        ["Memory, against stored transforms", f"{share:.1%}", "at most 10%"],
    ]


def _growth(library: Library, built: float, takes, bodies) -> list[list[str]]:
    views = np.arange(10 * len(library.views)) * 36 / len(library.views)
    large, seconds = _timed(partial(build_library, takes, spacing=SPACING, views=views.tolist()))
    both = {"small": library, "large": large}
    queries = {
        name: [normalise(b, each.area_weights) for b in bodies] for name, each in both.items()
    }
    taken = side_by_side(
        {name: partial(_each, partial(nearest, each), queries[name]) for name, each in both.items()}
    )
    ratios = {
        "query time": taken["large"] / taken["small"],
        "memory": _bytes(large) / _bytes(library),
        f"time to build (from {built:.0f} s)": seconds / built,
    }
    rows = [
        [f"Ten times the figures: {n}", f"{r:.1f} x", "at most 10 x"] for n, r in ratios.items()
    ]
    agreement = _agreement(large, queries["large"])
    return [*rows, ["Ten times the figures: exact's best match", agreement, "99%"]]


def _agreement(library: Library, queries) -> str:
    same = [nearest(library, q) == nearest(library, q, distance="exact") for q in queries]
    return f"{np.mean(same):.1%}"


class _StoredTransforms:
    def __init__(self, library: Library) -> None:
        self.transforms = np.empty((SIDE * SIDE, len(library)), np.float32)
        for figure in range(len(library)):
            self.transforms[:, figure] = transform(library.contour(figure))
        self._templates = _averaging(library.points, library.offsets)

    def best(self, query) -> int:
        back = _averaging(query, np.array([0, len(query)])) @ self.transforms
        return int((self._templates @ transform(query) + back[0]).argmin())


def _averaging(points, offsets) -> csr_array:
    sizes = np.diff(offsets)
    weights = np.repeat(1 / sizes, sizes).astype(np.float32)
    parts = weights, points.astype(np.int32), offsets.astype(np.int32)
    return csr_array(parts, shape=(len(sizes), SIDE * SIDE))


def _transforming_each(library: Library, query) -> int:
    figures = np.arange(len(library))
    distances = template_to_query(transform(query), library.points, library.offsets, figures)
    pixels = query.astype(np.intp)
    for figure in figures:
        away = np.ones(SIDE * SIDE, np.uint8)
        away[library.contour(figure)] = 0
        away = cv2.distanceTransform(away.reshape(SIDE, SIDE), cv2.DIST_L2, 3)
        distances[figure] += away.take(pixels).sum() / len(pixels)
    return int(distances.argmin())


def _bytes(library: Library) -> int:
    arrays = {**vars(library), "leading_terms": library.leading_terms}
    return sum(each.nbytes for each in arrays.values() if isinstance(each, np.ndarray))


def _each(search, queries) -> None:
    for query in queries:
        search(query)


def _timed(work):
    start = time.process_time()
    return work(), time.process_time() - start
