"""How often the up axis is asked for or mistaken, on real takes that are cut, turned and moved."""

import logging
from collections import Counter

import numpy as np

from mocap_stream.recordings.bearings import find_bearings
from mocap_stream.recordings.loading import load_recording
from mocap_stream.recordings.tracks import Tracks, pack
from tools.benchmarks.harness import print_table
from tools.data import DATA

TRIALS, FRAMES = 200, 60
EXERCISES = ["rehab*/*/*.c3d"]
MOVING = ["movement/05_13*", "movement/135*", "movement/HDM*", "formats/c3d/motion*", "bvh/05_0*"]
ON_THE_FLOOR = ["movement/03*", "movement/85*", "movement/S09*"]
MOTIVE = {"up": "y", "is_up_optional": True}
# Each with its true axis, and what its format states.
FILES = {
    "Z up": ("z", {}),
    "Y up": ("y", {}),
    "Motive": ("y", MOTIVE),
    "Motive, Z up": ("z", MOTIVE),
}


def takes(patterns):
    paths = (path for pattern in patterns for path in sorted(DATA.glob(pattern)))
    dense = (load_recording(path).dense() for path in paths)
    return [points[np.isfinite(points[..., 0]).sum(axis=1) > 8] for points in dense]


def excerpt(pool, random):
    points = pool[random.integers(len(pool))]
    length = min(len(points), random.choice([len(points), random.integers(200, 800)]))
    first = random.integers(len(points) - length + 1)
    points = points[np.linspace(first, first + length - 1, FRAMES).astype(int)]
    return points[:, np.isfinite(points[..., 0]).mean(axis=0) > 0.5].astype(float)


def still(points, random):
    lean = np.sin(np.linspace(0, 5, FRAMES))[:, None, None] * random.uniform(0, 0.005)
    return points[0] + lean * points[0, :, 2:] * [1, 0.5, 0] + random.normal(0, 5e-4, points.shape)


def lying(points, random):
    """On a mat or a table. The limbs move as they did, and the rest only trembles."""
    rest, moves = points[0], points - points[0]
    moves *= (np.linalg.norm(moves, axis=2).max(axis=0) > 0.25)[:, None]
    points = rest + moves + random.normal(0, random.uniform(3e-4, 2e-3), points.shape)
    thin = np.argmin(np.nanstd(rest[:, :2], axis=0))
    depth = np.maximum(points[..., thin] - np.nanpercentile(rest[:, thin], 10), 0)
    height = depth + 0.04 + random.choice([0, random.uniform(0.4, 0.9)])
    return np.stack([points[..., 2], points[..., 1 - thin], height], axis=-1)


def placed(points, floor, random):
    """Mostly facing along an axis, as people in a lab do, and sometimes among stray markers."""
    angle = random.choice([random.integers(4) * np.pi / 2, random.uniform(0, 2 * np.pi)])
    turn = [[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]]
    points = (points - np.nanmedian(points, axis=(0, 1)) * [1, 1, 0]) @ turn
    if random.random() < 0.3:
        strays = random.uniform([-1, -1, 0], [1, 1, 2], (FRAMES, 2, 3))
        points = np.concatenate([points, strays], axis=1)
    return points + np.append(random.normal(0, 1, 2), floor)


def row(pool, change, floors, random):
    tally = Counter()
    for _ in range(TRIALS):
        points = placed(change(excerpt(pool, random), random), random.choice(floors), random)
        for name, (up, stated) in FILES.items():
            packed = pack([points if up == "z" else points[..., [1, 2, 0]]], ())
            tracks = Tracks(format="", packed=packed, rate=100, units="m", **stated)
            found = find_bearings(tracks, None, None, None).up
            tally[name, found and found == up] += 1
    return [f"{tally[name, None]} / {tally[name, False]}" for name in FILES]


def main() -> None:
    logging.disable(logging.WARNING)
    random, exercises = np.random.default_rng(0), takes(EXERCISES)
    standing = exercises + 3 * takes(MOVING)
    kinds = {
        "Standing": (standing, lambda p, _: p),
        "Standing still": (exercises, still),
        "Child": (standing, lambda p, random: p * random.uniform(0.62, 0.8)),
        "Legs only": (standing, lambda p, _: p[:, np.nanmedian(p[..., 2], axis=0) < 1.08]),
        "Upper body only": (exercises, lambda p, _: p[:, np.nanmax(p[..., 2], axis=0) > 0.85]),
        "Floor work": (takes(ON_THE_FLOOR), lambda p, _: p),
        "Lying": (takes(["rehab/*/shoulder*.c3d", "rehab/*/leg_raise.c3d"]), lying),
    }
    for title, floors in (("at 0", [0]), ("0.2 to 1 m off", [-1, -0.4, -0.2, 0.2, 0.5, 0.9])):
        rows = ([name, *row(*kind, floors, random)] for name, kind in kinds.items())
        print_table(f"Up axis asked for / wrong in {TRIALS}, floor {title}", ["Body", *FILES], rows)
    logging.disable(logging.NOTSET)
