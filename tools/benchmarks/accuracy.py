"""How right the labels and cues are on real recordings, with default settings."""

import statistics
from collections.abc import Iterator
from functools import partial

from sklearn.metrics import roc_auc_score

from mocap_stream.results.summary import movements
from tools.benchmarks.harness import print_table
from tools.benchmarks.harness.forest import Forest
from tools.benchmarks.harness.rehab import Take, people, taught_examples
from tools.benchmarks.harness.trials import (
    CLEAN,
    HARSH,
    SAME_SIDE,
    STAGE,
    TAUGHT_HALF,
    UNRELATED,
    Learner,
    Player,
    Tally,
    lessons,
    ours,
    right_handed,
    staged,
    trials,
)
from tools.data import DATA

LEARNERS: dict[str, Learner] = {
    "`paper`": partial(ours, "paper"),
    "Random forest": lambda examples: Forest(examples).play,
    "`robust`": partial(ours, "robust"),
}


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
    header = ["Right: median score", "Wrong but cued: median score", "Wrong, not cued", "ROC area"]
    print_table("Exercises done wrongly on purpose", ["Person", *header], wrong_on_purpose())
