"""How `robust` fares away from the protocol that it was designed on."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

import mocap_stream as ms
from mocap_stream.models.model import Example
from tools.benchmarks.harness import print_table
from tools.benchmarks.harness.rehab import Take, people, takes, taught_examples
from tools.benchmarks.harness.trials import (
    CLEAN,
    SAME_SIDE,
    STAGE,
    TAUGHT_HALF,
    UNRELATED,
    Tally,
    changed,
    lessons,
    ours,
    right_handed,
    staged,
    trials,
)
from tools.data import DATA

UPPER_BODY = range(23)
"""Columns of the head, trunk and arms."""
TWELVE = (0, 4, 11, 15, 18, 22, 23, 24, 28, 30, 34, 36)
"""Head and neck; elbows, hands, hips, knees and ankles."""
SENSITIVITIES = (0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.4)
HEADER = ("Hold frames right", "`none` frames right", "Missed per 100", "False per 100")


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


def several_teachers() -> Iterator[list[str]]:
    """What a model of three people makes of a fourth, and of what none of them taught."""
    untaught, unrelated = Tally(), Tally()
    for person in right_handed():
        play = ours(
            "robust", lessons([each for each in right_handed() if each != person], SAME_SIDE)
        )
        for name in trials(person, CLEAN).keys() - SAME_SIDE:
            untaught.add(play, trials(person, CLEAN)[name])
        for name in UNRELATED:
            unrelated.add(play, staged(Take.read(DATA / "movement" / name), CLEAN, name))
    false = f"{untaught.false} in {untaught.missed} holds"
    yield ["Holds of the lunges and hurdle step", f"{untaught.share('hold none'):.1f}", false]
    yield ["Unrelated movement", f"{unrelated.share('other none'):.1f}", str(unrelated.false)]


def held_out() -> Iterator[list[str]]:
    """Each person at the sensitivity that suits the other four best."""

    @cache
    def tallies(person: Path, sensitivity: float) -> tuple[Tally, Tally]:
        settings, stage, untaught = ms.Settings(sensitivity=sensitivity), Tally(), Tally()
        play = ours("robust", taught_examples(person), settings)
        half = ours("robust", lessons([person], TAUGHT_HALF), settings)
        for name, take in trials(person, STAGE).items():
            stage.add(play, take)
            if name not in TAUGHT_HALF:
                untaught.add(half, trials(person, CLEAN)[name])
        return stage, untaught

    def errors(person: Path, sensitivity: float) -> float:
        stage, untaught = tallies(person, sensitivity)
        return (
            300
            - stage.share("hold right")
            - stage.share("rest right")
            - untaught.share("hold none")
        )

    for person in people():
        others = [other for other in people() if other != person]
        best = min(SENSITIVITIES, key=lambda each: sum(errors(other, each) for other in others))
        stage, untaught = tallies(person, best)
        yield [person.name, str(best), *stage.cells(), f"{untaught.share('hold none'):.1f}"]


def main() -> None:
    print_table("`robust` with less to go on", ["Stage condition", *HEADER], variations())
    print_table(
        "Taught by three other people",
        ["Never taught", "Frames `none`", "Cues"],
        several_teachers(),
    )
    header = ["Person", "Sensitivity", *HEADER, "Untaught is `none`"]
    print_table("Limits chosen without the person tested", header, held_out())
