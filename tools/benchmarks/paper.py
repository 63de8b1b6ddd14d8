"""Chen and Sundaram's Tables 1 and 2 and Figure 5, measured again on public recordings."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import mocap_stream as ms
from mocap_stream.frames import Clip
from mocap_stream.models.model import Example
from mocap_stream.recognition.cascade import rejection_stage
from mocap_stream.recognition.paper import features
from tools.benchmarks.harness import print_table, rehab

POSES, MARKERS = 22, 35
BASELINE_OPERATIONS = 10 * POSES * MARKERS + 6 * MARKERS - 1
PAPERS_TABLE_2 = {
    1: (31.62, 27.92, -10),
    2: (81.98, 70.17, 43),
    3: (95.98, 88.24, 199),
    4: (98.53, 95.19, 544),
}

Shapes = list[np.ndarray]
"""For each pose, frames x markers x 3."""


class Trial(NamedTuple):
    """A row for each test frame."""

    adaptive: np.ndarray
    static: np.ndarray
    own_stage: np.ndarray
    rival_stages: np.ndarray


def repetitions(person: Path) -> list[Shapes]:
    """For each pose, the frames of each of its holds."""
    poses = []
    for path in sorted(person.glob("*.c3d")):
        recording = ms.load_recording(path)
        markers, rate = recording.dense(), recording.rate
        holds = rehab.Take.read(path).holds
        poses.append([markers[round(h.start * rate) : round(h.end * rate)] for h in holds])
    return poses


def random_split(poses: list[Shapes], random: np.random.Generator) -> tuple[Shapes, Shapes]:
    shuffled = [random.permutation(np.concatenate(holds)) for holds in poses]
    parts = [np.split(frames, [round(0.75 * len(frames))]) for frames in shuffled]
    return [taught for taught, _ in parts], [tested for _, tested in parts]


def split_by_repetition(poses: list[Shapes]) -> tuple[Shapes, Shapes]:
    return [np.concatenate(h[:5]) for h in poses], [np.concatenate(h[5:]) for h in poses]


def trial(taught: Shapes, tested: Shapes, resolution: int) -> Trial:
    examples = [
        Example(f"pose {number}", Clip.from_frames(ms.frames_from(shapes, 1.0)), 0.0, len(shapes))
        for number, shapes in enumerate(taught)
    ]
    model = ms.teach(ms.Model(method="paper", options={"resolution": resolution}), examples)
    recognise, (means, thresholds) = ms.recogniser(model).recognise, model.learned["bounds"]

    def rows() -> Iterator[tuple]:
        for truth, shapes in enumerate(tested):
            for frame in ms.frames_from(shapes, 1.0):
                details = features([frame.markers], model.options["r_max"], resolution)[0]
                stages = [rejection_stage(details, means, thresholds, i) for i in range(len(means))]
                adaptive = recognise(frame)[0].index == truth + 1
                static = np.abs(means - details).sum(axis=1).argmin() == truth
                yield adaptive, static, stages.pop(truth), stages

    return Trial(*map(np.array, zip(*rows(), strict=True)))


def pooled(splits: list[tuple[Shapes, Shapes]], resolution: int) -> Trial:
    trials = [trial(taught, tested, resolution) for taught, tested in splits]
    return Trial(*map(np.concatenate, zip(*trials, strict=True)))


def labeled_baseline(taught: Shapes, tested: Shapes) -> np.ndarray:
    """Section 4.1: whether the nearest mean shape, marker by marker, is the right one."""

    def centred(shapes: np.ndarray) -> np.ndarray:
        return shapes - np.nanmean(shapes, axis=1, keepdims=True)

    means = np.array([np.nanmean(centred(shapes), axis=0) for shapes in taught])
    distances = [
        np.nansum(np.linalg.norm(centred(shapes)[:, None] - means, axis=3), axis=2)
        for shapes in tested
    ]
    return np.concatenate([each.argmin(axis=1) == truth for truth, each in enumerate(distances)])


def static_operations(resolution: int) -> int:
    """Equations 5, 10 and 13."""
    haar = resolution * MARKERS + 3 * (2**resolution - 1)
    return 13 * MARKERS + haar + POSES * (2 ** (resolution + 1) - 3) + POSES - 1


def gain(result: Trial, resolution: int) -> float:
    """Equations 11 and 14, for the true class and 21 rivals that cost what ours did."""

    def per_class(stages: np.ndarray) -> float:
        rejected = 2 ** (resolution + 1) - 3 - 2 * stages + 1  # it skips the minimum search too
        return np.where(stages > 0, rejected, 1 - 2**resolution).mean()

    return per_class(result.own_stage) + (POSES - 1) * per_class(result.rival_stages)


def stage_shares(result: Trial) -> np.ndarray:
    """The share of 22 classes that survives (first), or is rejected at each of 15 coefficients."""
    own, rivals = (
        np.bincount(stages.ravel(), minlength=16) / stages.size
        for stages in (result.own_stage, result.rival_stages)
    )
    return (own + (POSES - 1) * rivals) / POSES


def main() -> None:
    people = [repetitions(person) for person in rehab.people()]
    random = np.random.default_rng(0)
    splits = [random_split(poses, random) for poses in people]
    results = {resolution: pooled(splits, resolution) for resolution in PAPERS_TABLE_2}
    baseline = np.concatenate([labeled_baseline(*split) for split in splits])
    operations = static_operations(4) - gain(results[4], 4)
    print_table(
        "The paper's Table 1",
        ["Algorithm", "Accuracy", "Paper's", "Operations", "Paper's", "Goal"],
        [
            [
                "Shape rejection, J=4",
                f"{results[4].adaptive.mean():.2%}",
                "98.53%",
                f"{operations:.0f}",
                755,
                f"at least 98.5%, at most {BASELINE_OPERATIONS // 10} operations",
            ],
            ["Labeled baseline", f"{baseline.mean():.2%}", "98.81%", BASELINE_OPERATIONS, 7909, ""],
        ],
    )
    print(
        f"\nUI-PRMD: {len(people)} people with a model each, ten poses, 39 markers. As in the "
        f"paper, a random 75% of each pose's frames teach and the other {len(baseline):,} test. "
        "Operations are counted from the stage at which each class was rejected, then scaled to "
        f"the paper's {POSES} poses and {MARKERS} markers; the baseline's come from its formula."
    )
    print_table(
        "The paper's Table 2",
        ["J", "Adaptive", "Paper's", "Static", "Paper's", "Operations saved", "Paper's"],
        [
            [
                resolution,
                f"{results[resolution].adaptive.mean():.2%}",
                f"{adaptive}%",
                f"{results[resolution].static.mean():.2%}",
                f"{static}%",
                f"{gain(results[resolution], resolution):+.0f}",
                f"{saved:+}",
            ]
            for resolution, (adaptive, static, saved) in PAPERS_TABLE_2.items()
        ],
    )
    shares = stage_shares(results[4])
    print_table(
        "The paper's Figure 5: where classes are rejected at J=4",
        ["Coefficient", *range(1, 16), "Survive"],
        [["% of classes", *(f"{100 * share:.1f}" for share in np.roll(shares, -1))]],
    )
    print(
        f"\n{shares[1:7].sum():.0%} of classes are rejected within six coefficients and "
        f"{shares[0]:.0%} survive; the paper reports about 90% and 10%."
    )
    later = [split_by_repetition(poses) for poses in people]
    hidden = [
        (taught, [np.delete(shapes, random.integers(39), axis=1) for shapes in tested])
        for taught, tested in later
    ]
    print_table(
        "Beyond the paper's protocol, at J=4",
        ["Test", "Accuracy"],
        [
            [
                "Taught on five repetitions, tested on the rest",
                f"{pooled(later, 4).adaptive.mean():.1%}",
            ],
            ["The same with one marker hidden", f"{pooled(hidden, 4).adaptive.mean():.1%}"],
        ],
    )
    print("\nNeighbouring frames are near copies, so a random split flatters the method.")
