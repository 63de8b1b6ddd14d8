"""How right the labels and cues are on real recordings, with default settings."""

import statistics
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.models.model import Example
from mocap_stream.results.pairing import Timeline, pair_cues
from mocap_stream.results.summary import movements
from tools.benchmarks.harness import print_table
from tools.benchmarks.harness.forest import Forest
from tools.benchmarks.harness.rehab import Take, people, takes, taught_examples
from tools.data import DATA

CLEAN, STAGE, HARSH = (0, 0), (4, 2), (8, 4)
"""Markers hidden and ghosts."""
SHOULDERS = {f"shoulder_{name}" for name in ("abduction", "extension", "rotation", "scaption")}
ONE_SIDED = {"hurdle_step", "leg_raise", "shoulder_abduction", "shoulder_extension"}
TAUGHT_HALF = {"deep_squat", "inline_lunge", "leg_raise", "shoulder_abduction", "shoulder_rotation"}
SAME_SIDE = SHOULDERS | {"deep_squat", "leg_raise", "sit"}
RIGHT_HANDED = ("s01", "s02", "s05", "s08")
UNRELATED = ("135_02.c3d", "85_12.c3d")
UPPER_BODY = range(23)
"""Columns of the head, trunk and arms."""
TWELVE = (0, 4, 11, 15, 18, 22, 23, 24, 28, 30, 34, 36)
"""Head and neck; elbows, hands, hips, knees and ankles."""

Player = Callable[[Sequence[ms.Frame]], tuple[list[str], list[ms.Event]]]
Learner = Callable[[list[Example]], Player]


def ours(method: str, examples: list[Example], settings: ms.Settings | None = None) -> Player:
    model = ms.teach(ms.Model(method), examples)

    def play(frames: Sequence[ms.Frame]) -> tuple[list[str], list[ms.Event]]:
        result = ms.classify(model, frames, settings)
        return result.labels(), result.events

    return play


LEARNERS: dict[str, Learner] = {
    "`paper`": partial(ours, "paper"),
    "Random forest": lambda examples: Forest(examples).play,
    "`robust`": partial(ours, "robust"),
}


@dataclass
class Tally:
    frames: Counter[str] = field(default_factory=Counter)
    delays: list[float] = field(default_factory=list)
    missed: int = 0
    false: int = 0

    def add(self, play: Player, take: Take) -> None:
        labels, events = play(take.frames)
        timeline, pairing = Timeline(take.spans), pair_cues(events, take.spans)
        for frame, label in zip(take.frames, labels, strict=True):
            span = timeline.at(frame.time, 1)
            kind = "other" if span is None else "rest" if span.label == "none" else "hold"
            self.frames[kind] += 1
            self.frames[f"{kind} none"] += label == "none"
            self.frames[f"{kind} right"] += span is not None and label == span.label
        self.delays += pairing.delays
        self.missed += len(pairing.missed)
        self.false += len(pairing.false) + len(pairing.unjudged)

    def share(self, what: str) -> float:
        return 100 * self.frames[what] / self.frames[what.split()[0]]

    def per_100_holds(self, cues: int) -> float:
        return 100 * cues / (len(self.delays) + self.missed)

    def cells(self) -> list[str]:
        cues = (f"{self.per_100_holds(count):.1f}" for count in (self.missed, self.false))
        return [f"{self.share('hold right'):.1f}", f"{self.share('rest right'):.1f}", *cues]


def changed(take: Take, change: Callable[[np.ndarray], np.ndarray]) -> Take:
    frames = [ms.Frame(frame.number, frame.time, change(frame.markers)) for frame in take.frames]
    return Take(frames, take.spans)


def staged(take: Take, condition: tuple[int, int], name: object) -> Take:
    hide, ghosts = condition
    seed = zlib.crc32(f"{name} {condition}".encode())
    return Take(list(restage(take.frames, hide=hide, ghosts=ghosts, seed=seed)), take.spans)


@cache
def trials(person: Path, condition: tuple[int, int], mirrored: bool = False) -> dict[str, Take]:
    return {
        name: staged(
            changed(take.tested(), lambda markers: markers * (1, -1 if mirrored else 1, 1)),
            condition,
            (person.name, name),
        )
        for name, take in takes(person).items()
        if name in ONE_SIDED or not mirrored
    }


def lessons(teachers: Collection[Path], poses: Collection[str]) -> list[Example]:
    chosen = (takes(person)[name] for person in teachers for name in sorted(poses))
    return [example for take in chosen for example in take.taught().examples()]


def right_handed() -> list[Path]:
    return [person for person in people() if person.name in RIGHT_HANDED]


def measures(learner: Learner) -> list[str]:
    clean, stage, harsh, mirror, unrelated, untaught, new = (Tally() for _ in range(7))
    for person in people():
        play = learner(taught_examples(person))
        for tally, condition in ((clean, CLEAN), (stage, STAGE), (harsh, HARSH)):
            for take in trials(person, condition).values():
                tally.add(play, take)
        for take in trials(person, CLEAN, mirrored=True).values():
            mirror.add(play, take)
        for name in UNRELATED:
            take = Take.read(DATA / "movement" / name)
            unrelated.add(play, staged(take, CLEAN, (person.name, name)))
        play = learner(lessons([person], TAUGHT_HALF))
        for name in trials(person, CLEAN).keys() - TAUGHT_HALF:
            untaught.add(play, trials(person, CLEAN)[name])
    for person in right_handed():
        play = learner(lessons([other for other in right_handed() if other != person], SAME_SIDE))
        for name in SAME_SIDE:
            new.add(play, trials(person, CLEAN)[name])
    return [
        *(f"{tally.share('hold right'):.1f}" for tally in (clean, stage, harsh)),
        f"{stage.share('rest right'):.1f}",
        f"{100 - mirror.share('hold right'):.1f}",
        f"{unrelated.share('other none'):.1f}, {unrelated.false} cues",
        f"{untaught.share('hold none'):.1f}",
        *stage.cells()[2:],
        f"{statistics.median(stage.delays):.2f} s" if stage.delays else "no cues",
        f"{new.share('hold right'):.1f}",
        "{}, {}".format(*new.cells()[2:]),
    ]


GOALS = {
    "Hold frames right, clean": "99.3",
    "Hold frames right, stage": "98.6",
    "Hold frames right, harsh": "95",
    "`none` frames right, stage": "99.5",
    "Mirrored hold not given the original's label": "99.5",
    "Unrelated movement is `none`": "99.5, no cue",
    "Untaught exercise is `none`": "95",
    "Missed cues per 100 holds, stage": "at most 1",
    "False cues per 100 holds, stage": "at most 3",
    "Cue's delay after the hold's start, stage, median": "at most 0.15 s",
    "Hold frames right, new person": "90",
    "Missed and false cues per 100 holds, new person": "",
}


def with_columns(person: Path, name: str, columns: Sequence[int]) -> Take:
    dense = ms.load_recording(person / f"{name}.c3d").dense()[:, columns]
    take = takes(person)[name]
    frames = [ms.Frame(each.number, each.time, dense[each.number]) for each in take.frames]
    return Take(frames, take.spans)


def variations() -> Iterator[list[str]]:
    """`robust` with less to go on."""

    def row(title: str, lesson: Callable, test: Callable) -> list[str]:
        tally = Tally()
        for person in people():
            play = ours("robust", lesson(person))
            for take in test(person):
                tally.add(play, take)
        return [title, *tally.cells()]

    def each_take(prepare: Callable[[Take], Take]) -> Callable[[Path], list[Example]]:
        return lambda person: [e for t in takes(person).values() for e in prepare(t).examples()]

    def on_stage(person: Path) -> Collection[Take]:
        return trials(person, STAGE).values()

    def only(columns: Sequence[int], names: Collection[str], condition: tuple[int, int]) -> tuple:
        @cache
        def own(person: Path) -> list[Take]:
            return [with_columns(person, name, columns) for name in sorted(names)]

        return (
            lambda person: [each for take in own(person) for each in take.taught().examples()],
            lambda person: [staged(t.tested(), condition, t.holds[0]) for t in own(person)],
        )

    def one_trial_each(person: Path) -> list[Example]:
        return [
            example
            for name, take in takes(person).items()
            for example in ms.demonstration(
                [f for f in take.frames if take.after(1) <= f.time < take.after(2)], name
            )
        ]

    def smaller(person: Path) -> list[Take]:
        return [changed(take, lambda markers: 0.7 * markers) for take in on_stage(person)]

    exercises = takes(people()[0]).keys()
    yield row("One demonstration", each_take(lambda take: take.taught(1)), on_stage)
    yield row("One rest-pose-rest trial, as `LABEL=FILE`", one_trial_each, on_stage)
    without_none = each_take(lambda take: Take(take.taught().frames, take.taught().holds))
    yield row("No `none` examples", without_none, on_stage)
    spoilt = each_take(lambda take: staged(take.taught(), STAGE, take.holds[0]))
    yield row("Taught under the stage condition too", spoilt, on_stage)
    yield row("The performer scaled to 70%", taught_examples, smaller)
    upper = only(UPPER_BODY, exercises - {"hurdle_step", "leg_raise"}, (2, 2))
    yield row("23 upper-body markers, 2 hidden; not the two leg-only exercises", *upper)
    yield row("12 markers, 1 hidden", *only(TWELVE, exercises, (1, 2)))
    for sensitivity in (1.0, 1.5):
        tally, group = Tally(), right_handed()
        for teacher, person in zip(group, group[1:] + group[:1], strict=True):
            settings = ms.Settings(sensitivity=sensitivity)
            play = ours("robust", lessons([teacher], SAME_SIDE), settings)
            for name in SAME_SIDE:
                tally.add(play, trials(person, CLEAN)[name])
        yield [f"Taught by one other person, clean, sensitivity {sensitivity}", *tally.cells()]


def wrong_on_purpose() -> Iterator[list[str]]:
    """Each repetition's best score, or 0 if it was not cued, for right and wrong repetitions."""

    def scores(play: Player, take: Take, name: str, repetitions: int) -> list[float]:
        found = movements(play(take.frames)[1])
        cued = [
            each.best for each in found if each.kind == "repetition" and each.pose.label == name
        ]
        return cued + [0.0] * (repetitions - len(cued))

    for folder in sorted((DATA / "rehab-incorrect").iterdir()):
        person = DATA / "rehab" / folder.name
        play, right, wrong = ours("robust", taught_examples(person)), [], []
        for name, take in trials(person, CLEAN).items():
            right += scores(play, take, name, len(take.holds))
            wrong += scores(play, staged(Take.read(folder / f"{name}.c3d"), CLEAN, name), name, 10)
        area = roc_auc_score([1] * len(right) + [0] * len(wrong), right + wrong)
        cued = [score for score in wrong if score]
        medians = (f"{statistics.median(each):.2f}" for each in (right, cued))
        yield [person.name, *medians, f"{len(wrong) - len(cued)} of {len(wrong)}", f"{area:.2f}"]


def main() -> None:
    columns = [measures(learner) for learner in LEARNERS.values()]
    rows = zip(GOALS, *columns, GOALS.values(), strict=True)
    print_table("Accuracy", ["Measure (% of frames)", *LEARNERS, "Goal for `robust`"], rows)
    header = ["Hold frames right", "`none` frames right", "Missed per 100", "False per 100"]
    print_table("`robust` with less to go on", ["Stage condition", *header], variations())
    header = ["Right: median score", "Wrong but cued: median score", "Wrong, not cued", "ROC area"]
    print_table("Exercises done wrongly on purpose", ["Person", *header], wrong_on_purpose())
