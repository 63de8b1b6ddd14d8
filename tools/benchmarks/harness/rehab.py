"""The rehab takes, cut into a part to teach from and a part to test on."""

from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import mocap_stream as ms
from mocap_stream.models.model import Example
from mocap_stream.recordings.labels import labels_path, read_labels
from tools.data import DATA


class Take(NamedTuple):
    frames: list[ms.Frame]
    spans: list[ms.Span]

    @classmethod
    @cache
    def read(cls, path: Path) -> Self:
        labels = labels_path(path)
        return cls(list(ms.load_recording(path)), read_labels(labels) if labels.exists() else [])

    @property
    def holds(self) -> list[ms.Span]:
        return [span for span in self.spans if span.label != "none"]

    def after(self, holds: int) -> float:
        """Midway between that many holds and the next."""
        return (self.holds[holds - 1].end + self.holds[holds].start) / 2

    def taught(self, holds: int = 3) -> "Take":
        end = self.after(holds)
        spans = [span._replace(end=min(span.end, end)) for span in self.spans if span.start < end]
        return Take([frame for frame in self.frames if frame.time < end], spans)

    def tested(self) -> "Take":
        start = self.after(5)
        spans = [span for span in self.spans if span.end > start]
        return Take([frame for frame in self.frames if frame.time >= start], spans)

    def examples(self) -> list[Example]:
        return ms.labelled_examples(self.frames, self.spans)


def people() -> list[Path]:
    return sorted((DATA / "rehab").iterdir())


def takes(person: Path) -> dict[str, Take]:
    """By exercise."""
    return {path.stem: Take.read(path) for path in sorted(person.glob("*.c3d"))}


def taught_examples(person: Path) -> list[Example]:
    """The first three holds of each exercise, with the rests between them."""
    return [example for take in takes(person).values() for example in take.taught().examples()]
