"""What recognising a frame and teaching a model cost, through the documented Python API."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.svm import SVC

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from tools.benchmarks.harness import figure, print_table, rehab, sessions, side_by_side
from tools.benchmarks.harness.forest import histograms
from tools.benchmarks.harness.references import numpy_paper

METHODS = ("paper", "robust")
COUNTS = (10, 100, 1000)


def numpy_svc(model: ms.Model) -> Callable[[ms.Frame], int]:
    """What a general learner would do, taught from every fifth frame of the same examples."""
    samples = [
        (histograms(frame.markers), each.label)
        for each in model.examples
        for frame in each.hold()[::5]
    ]
    svc = SVC().fit(*zip(*samples, strict=True))
    return lambda frame: svc.predict(histograms(frame.markers)[None])[0]


def microseconds(sides: dict, frames: list[ms.Frame], rounds: int = 5) -> dict:
    """Per frame. Each side is a function that makes a fresh function of one frame."""

    def play(step: Callable) -> None:
        for frame in frames:
            step(frame)

    steps = {name: iter([make() for _ in range(rounds + 1)]) for name, make in sides.items()}
    work = {name: lambda fresh=fresh: play(next(fresh)) for name, fresh in steps.items()}
    return {name: 1e6 * taken / len(frames) for name, taken in side_by_side(work, rounds).items()}


def recognise(model: ms.Model) -> Callable:
    return ms.recogniser(model).recognise


def feed(model: ms.Model) -> Callable:
    return ms.Pipeline(model).feed


def per_frame_row(work: str, model: ms.Model, frames: list, reference: Callable, goal: int) -> list:
    sides = {"ours": partial(recognise, model), "all": partial(feed, model)}
    taken = microseconds(sides | {"reference": lambda: reference}, frames)
    times = (f"{taken[name]:.1f} µs" for name in ("reference", "ours"))
    ratio = taken["reference"] / taken["ours"]
    return [work, *times, f"{ratio:.1f} x", f"{goal} x", f"{taken['all']:.1f} µs"]


def last_seconds() -> list[ms.Frame]:
    """The end of each take in turn, with four markers hidden and two ghosts."""
    takes = [take.frames[-400:] for take in rehab.takes(rehab.people()[0]).values()]
    staged = (restage(take, hide=4, ghosts=2, seed=seed) for seed, take in enumerate(takes))
    return list(ms.frames_from((frame.markers for take in staged for frame in take), 100))


def main() -> None:
    random = np.random.default_rng(0)
    poses = figure.random_poses(max(COUNTS), random)
    generated = [
        [figure.demonstration(f"pose {number}", pose, random) for _ in range(3)]
        for number, pose in enumerate(poses)
    ]
    dance = [
        frame
        for number, pose in enumerate(poses[: min(COUNTS)])
        for frame in figure.repetition(pose, random, 2 * figure.RATE * number)
    ]

    def generated_model(method: str, count: int) -> ms.Model:
        return ms.teach(ms.Model(method), (each for own in generated[:count] for each in own))

    examples = rehab.taught_examples(rehab.people()[0])
    paper, robust = generated_model("paper", 22), ms.teach(ms.Model("robust"), examples)
    ours, vectorised = recognise(paper), numpy_paper(paper)

    def reference(frame: ms.Frame) -> int:
        return vectorised(frame.markers)

    assert np.mean([ours(frame)[0].index == reference(frame) for frame in dance]) > 0.99
    print_table(
        "One frame through the Python API",
        ["Method and reference", "Reference", "`recognise`", "Faster", "Goal", "`Pipeline.feed`"],
        [
            per_frame_row("`paper`, 22 poses; vectorised NumPy", paper, dance, reference, 10),
            per_frame_row(
                "`robust`, 10 poses; NumPy and an SVC", robust, last_seconds(), numpy_svc(robust), 5
            ),
        ],
    )
    print(
        "\nMeans over a run of ready-made frames. `paper` sees a generated figure of 35 "
        "markers; `robust` sees real takes of 39, with four hidden and two ghosts. Like the "
        "references, `recognise` only labels a body; `feed` also finds it, and works out cues "
        "and matches."
    )

    rows = []
    for method in METHODS:
        models = {count: generated_model(method, count) for count in COUNTS}
        right = [share_right(model, dance) for model in models.values()]
        for name, call in {"recognise": recognise, "Pipeline.feed": feed}.items():
            taken = microseconds({n: partial(call, model) for n, model in models.items()}, dance)
            times = (f"{each:.1f} µs" for each in taken.values())
            growth = f"{taken[max(COUNTS)] / taken[min(COUNTS)]:.1f} x"
            shares = " / ".join(f"{share:.0%}" for share in right)
            rows.append([f"`{method}`, `{name}`", *times, growth, "at most 5 x", shares])
    header = ["Call", *(f"{count:,} poses" for count in COUNTS), "Growth", "Goal", "Holds right"]
    print_table("One frame, by the number of poses", header, rows)
    print(
        "\nThe generated figure, with random limbs in each pose and three demonstrations of each. "
        "Every model sees the same frames: a new repetition of each of the first ten poses. The "
        "last column only shows that they are still told apart; it is no measure of accuracy."
    )

    takes = sessions.exercises()
    sides = {(m, "teach"): partial(ms.teach, ms.Model(m), examples) for m in METHODS}
    sides |= {(m, "train"): partial(ms.train, takes, method=m) for m in METHODS}
    taken = side_by_side(sides, rounds=3)
    print_table(
        "Teaching ten real poses, once warm",
        ["Method", "`teach`, three holds each", "Goal", "`train`, ten holds each, from C3D"],
        [
            [f"`{m}`", f"{taken[m, 'teach']:.2f} s", "under 2 s", f"{taken[m, 'train']:.2f} s"]
            for m in METHODS
        ],
    )


def share_right(model: ms.Model, dance: list[ms.Frame]) -> float:
    given = ms.classify(model, dance).indices.reshape(-1, 2 * figure.RATE)
    held = given[:, round(0.75 * figure.RATE) : round(1.25 * figure.RATE)]
    return (held == np.arange(1, len(held) + 1)[:, None]).mean()
