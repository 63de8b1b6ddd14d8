"""The accuracy protocol: who teaches what, the staged test takes, and their scoring."""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.models.model import Example
from mocap_stream.results.pairing import Timeline, pair_cues
from tools.benchmarks.harness.rehab import Take, people, takes

CLEAN, STAGE, HARSH = (0, 0), (4, 2), (8, 4)
"""Markers hidden and ghosts."""
SHOULDERS = {f"shoulder_{name}" for name in ("abduction", "extension", "rotation", "scaption")}
ONE_SIDED = {"hurdle_step", "leg_raise", "shoulder_abduction", "shoulder_extension"}
TAUGHT_HALF = {"deep_squat", "inline_lunge", "leg_raise", "shoulder_abduction", "shoulder_rotation"}
SAME_SIDE = SHOULDERS | {"deep_squat", "leg_raise", "sit"}
RIGHT_HANDED = ("s01", "s02", "s05", "s08")
UNRELATED = ("135_02.c3d", "85_12.c3d")

Player = Callable[[Sequence[ms.Frame]], tuple[list[str], list[ms.Event]]]
Learner = Callable[[list[Example]], Player]


def ours(method: str, examples: list[Example], settings: ms.Settings | None = None) -> Player:
    model = ms.teach(ms.Model(method), examples)

    def play(frames: Sequence[ms.Frame]) -> tuple[list[str], list[ms.Event]]:
        result = ms.classify(model, frames, settings)
        return result.labels(), result.events

    return play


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
