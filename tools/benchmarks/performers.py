"""Splitting a cloud into performers: how well and how fast, beside per-frame DBSCAN."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import DBSCAN

import mocap_stream as ms
from mocap_stream.frames import Frame, Markers
from mocap_stream.performers.tracker import Tracker
from mocap_stream.settings import Settings
from tools.benchmarks.harness import print_table, rehab, side_by_side
from tools.data import DATA
from tools.scenes import (
    RATE,
    Part,
    Scene,
    Take,
    Tally,
    centres,
    passing,
    resampled,
    stretched,
    turned,
)

STAGE = {"hide": 4, "ghosts": 2}
APART, PASSING, PASSES = 1.5, 0.7, 50
CLOSE, PAIRS, CLEARANCE = 0.6, 30, 0.06
DBSCAN_EVERY, DBSCAN_RADIUS = 8, 0.35
POOLS = {
    "walking": ["formats/c3d/motion_analysis_Walk1.c3d", "formats/trc/opensim_subject01_walk1.trc"],
    "exercising": ["rehab/s0[578]/*.c3d"],
    "dancing": ["movement/*5_*.c3d", "movement/HDM*.c3d"],
}
METHOD = f"""
Each person has 4 markers hidden and 2 ghosts at all times, 1 mm of noise and a random facing,
at 120 Hz, shuffled in every frame. Those who stand apart are different exercises of one person,
on a grid, recognised with that person's model; solo is the very same frames with nobody else in
them. In a pass, two takes are carried past each other at 1.2 m/s each, and the 2 s around the
crossing count. Those who start close are 4 s of two exercises, drawn again until their markers
stay {100 * CLEARANCE:.0f} cm apart; the patient on the couch is such a take laid flat. DBSCAN
(radius {DBSCAN_RADIUS} m, every {DBSCAN_EVERY}th frame) has its clusters matched to the last
ones by distance. A swap is a scene in which any frame gives a number mostly to someone else's
markers. The tracker's constants were chosen on rehab people 1 and 2 and the dance takes, and
the exercising passes use the other three people; those for a close start were chosen on all
five. The last row is processor time, paced at 120 Hz."""


class Exercise(NamedTuple):
    part: Part
    holds: dict[int, str]
    """The label of each frame that is in a hold."""


@cache
def take_of(path: Path) -> Take:
    return resampled(ms.load_recording(path))


def tracked(frames: Sequence[Frame], performers: int) -> Iterator[list[Markers]]:
    tracker = Tracker(Settings(performers=performers))
    for frame in frames:
        yield [body.frame.markers for body in tracker.split(frame, frame.time)]


def clustered(frames: Sequence[Frame], performers: int) -> Iterator[list[Markers]]:
    """The largest clusters of each frame, numbered by the nearest of those before."""
    dbscan, places = DBSCAN(DBSCAN_RADIUS, min_samples=3), np.zeros((performers, 3))
    for frame in frames:
        labels = dbscan.fit_predict(frame.markers)
        largest = np.argsort(-np.bincount(labels[labels >= 0]))[:performers]
        clusters = [frame.markers[labels == label] for label in largest]
        found = np.array([cluster.mean(axis=0) for cluster in clusters]).reshape(-1, 3)
        bodies = [frame.markers[:0]] * performers
        distances = np.linalg.norm(places[:, None] - found, axis=2)
        for number, index in zip(*linear_sum_assignment(distances), strict=True):
            bodies[number], places[number] = clusters[index], found[index]
        yield bodies


class Contest:
    """The tracker and DBSCAN on the same scenes."""

    def __init__(self) -> None:
        self.ours, self.theirs, self.scenes = Tally(), Tally(), 0

    def add(self, scene: Scene, performers: int, every: int = DBSCAN_EVERY) -> None:
        self.ours.add(scene, tracked(scene.frames, performers))
        few = Scene(scene.frames[::every], scene.owners[::every])
        self.theirs.add(few, clustered(few.frames, performers))
        self.scenes += 1

    def rows(self, name: str, share: str = "", swaps: str = "") -> list[list[str]]:
        sides = self.theirs, self.ours
        return [
            [f"{name}: markers to their owner", *(f"{each.percent:.2f}%" for each in sides), share],
            [f"{name}: swaps", *(f"{each.swaps} in {self.scenes}" for each in sides), swaps],
        ]


def rehearsed(person: Path, random: np.random.Generator) -> tuple[ms.Model, list[Exercise]]:
    """A model taught from the first three holds of each take, and the takes from the sixth on."""
    tests = []
    for path in sorted(person.glob("*.c3d")):
        tested = rehab.Take.read(path).tested()
        first = round(tested.frames[0].time * RATE)
        labels = {
            number - first: span.label
            for span in tested.holds
            for number in range(*np.ceil(RATE * np.array([span.start, span.end])).astype(int))
        }
        tests.append((take_of(path)[first:], labels))
    frames, exercises = max(len(take) for take, _ in tests), []
    for take, labels in tests:
        placed = turned(take - np.median(centres(take), axis=0), random.uniform(0, 2 * np.pi))
        part = Part.of(stretched(placed, frames), **STAGE, seed=random.integers(2**31))
        exercises.append(Exercise(part, labels))
    return ms.teach(ms.Model(), rehab.taught_examples(person)), exercises


def on_grid(cast: Sequence[Exercise]) -> Scene:
    spots = [(APART * (index // 2), APART * (index % 2), 0) for index in range(len(cast))]
    return Scene.of([each.part.moved(spot) for each, spot in zip(cast, spots, strict=True)])


def holds_right(model: ms.Model, scene: Scene, cast: Sequence[Exercise]) -> list[int]:
    """Each exercise's hold frames that were given their label, under the number it began with."""
    pipeline, right = ms.Pipeline(model, Settings(performers=len(cast))), [0] * len(cast)
    owners: dict[int, int] = {}
    for number, frame in enumerate(scene.frames):
        for performer, pose, _, body in pipeline.recognise(frame):
            if performer not in owners and len(body.frame.markers):
                owners[performer] = scene.count(number, [body.frame.markers])[0].most_common()[0][0]
            if (owner := owners.get(performer)) is not None:
                right[owner] += cast[owner].holds.get(number) == pose.label
    return right


def apart_rows(rehearsals: list, random: np.random.Generator) -> Iterator[list[str]]:
    contests, right, held = {size: Contest() for size in (2, 3, 4)}, Counter(), 0
    for model, exercises in rehearsals:
        held += sum(len(each.holds) for each in exercises)
        right[1] += sum(holds_right(model, on_grid([each]), [each])[0] for each in exercises)
        for size, contest in contests.items():
            order = [exercises[index] for index in random.permutation(len(exercises))]
            for first in range(0, len(order), size):
                cast = (2 * order)[first : first + size]  # the last is filled up, and not scored
                scene = on_grid(cast)
                right[size] += sum(holds_right(model, scene, cast)[: len(order) - first])
                contest.add(scene, size, 8 * DBSCAN_EVERY)
    solo = 100 * right[1] / held
    yield ["Solo: hold frames right", "", f"{solo:.2f}%", ""]
    for size, contest in contests.items():
        name, accuracy = f"{size} people {APART} m apart", 100 * right[size] / held
        yield [f"{name}: hold frames right", "", f"{accuracy:.2f}%", f"{solo - 1:.2f}% or more"]
        yield from contest.rows(name, swaps="none")


def pass_rows(random: np.random.Generator) -> Iterator[list[str]]:
    for name, patterns in POOLS.items():
        paths, contest = sorted(chain(*map(DATA.glob, patterns))), Contest()
        for _ in range(PASSES):
            takes = passing(*map(take_of, random.choice(paths, 2)), PASSING, random)
            cast = [Part.of(take, **STAGE, seed=random.integers(2**31)) for take in takes]
            contest.add(Scene.of(cast), 2)
        yield from contest.rows(f"Passing at {PASSING} m, {name}", "99% or more", "1 in 50 at most")


def close_pair(random: np.random.Generator, *, on_couch: bool) -> list[Take]:
    paths, frames = sorted(DATA.glob("rehab/*/*.c3d")), round(4 * RATE)
    while True:
        takes = (take_of(path) for path in random.choice(paths, 2))
        one, other = (take[random.integers(len(take) - frames) :][:frames] for take in takes)
        one, other = (turned(take, random.uniform(0, 2 * np.pi)) for take in (one, other))
        if on_couch:
            one = (one - centres(one[:1]))[..., [2, 0, 1]] + (0, 0, 0.8)
        one, other = (take - np.median(centres(take), axis=0) for take in (one, other))
        other = other + np.array([0, CLOSE, 0])
        if np.nanmin(np.linalg.norm(one[::10, :, None] - other[::10, None], axis=3)) > CLEARANCE:
            return [one, other]


def close_rows(random: np.random.Generator) -> Iterator[list[str]]:
    for name, on_couch in (("both standing", False), ("one on a couch", True)):
        contest = Contest()
        for _ in range(PAIRS):
            takes = close_pair(random, on_couch=on_couch)
            cast = [Part.of(take, **STAGE, seed=random.integers(2**31)) for take in takes]
            contest.add(Scene.of(cast), 2)
        yield from contest.rows(f"Starting {CLOSE} m apart, {name}")


def real_pair_rows() -> list[list[str]]:
    """The file lists one player's 39 markers, then the other's."""
    players = np.split(take_of(DATA / "movement" / "kinematics_tennis_serve_2players.c3d"), 2, 1)
    contest = Contest()
    contest.add(Scene.of([Part.of(each, **STAGE, seed=n) for n, each in enumerate(players)]), 2)
    return contest.rows("Two tennis players, one recording")


def speed_rows(model: ms.Model, exercises: list[Exercise]) -> Iterator[list[str]]:
    def track(frames: list[Frame], size: int) -> None:
        tracker = Tracker(Settings(performers=size))
        for frame in frames:
            tracker.split(frame, frame.time)

    def cluster(frames: list[Frame]) -> None:
        for frame in frames:
            DBSCAN(DBSCAN_RADIUS, min_samples=3).fit_predict(frame.markers)

    for size in (1, 2, 4, 8):
        frames = on_grid(exercises[:size]).frames
        few = frames[:: len(frames) // 50]
        taken = side_by_side({"ours": partial(track, frames, size), "db": partial(cluster, few)}, 5)
        ours, theirs = 1e6 * taken["ours"] / len(frames), 1e6 * taken["db"] / len(few)
        figure = f"{ours:.1f} µs, {theirs / ours:.0f} x faster"
        yield [f"Splitting a frame of {size}", f"{theirs:.0f} µs", figure, "5 x faster"]
    pipeline, frames = ms.Pipeline(model, Settings(performers=8)), frames[: round(8 * RATE)]
    start, busy = time.perf_counter(), time.process_time()
    for frame in frames:
        time.sleep(max(start + frame.time - time.perf_counter(), 0))
        pipeline.feed(frame)
    share = (time.process_time() - busy) * RATE / len(frames)
    yield [
        "Eight performers: splitting, recognition, cues",
        "",
        f"{share:.1%} of a core",
        "under 10%",
    ]


def main() -> None:
    random = np.random.default_rng(0)
    rehearsals = [rehearsed(person, random) for person in rehab.people()]
    rows = chain(
        apart_rows(rehearsals, random),
        pass_rows(random),
        close_rows(np.random.default_rng(1)),
        real_pair_rows(),
        speed_rows(*rehearsals[0]),
    )
    print_table("Several performers", ["Measure", "DBSCAN", "mocap-stream", "Goal"], rows)
    print(METHOD)
