"""Scoring a model against label files. Time that no span covers counts neither way."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct, structs

from mocap_stream.errors import RecordingError
from mocap_stream.models.model import Model
from mocap_stream.models.poses import NONE, label_key
from mocap_stream.pipeline import Pipeline
from mocap_stream.recordings.labels import Span, labels_path, read_labels
from mocap_stream.recordings.loading import Recording
from mocap_stream.results.pairing import Timeline, pair_cues
from mocap_stream.results.rerun import recorded_settings, rerun
from mocap_stream.settings import Settings

Verdict = Literal["missed", "false", "unjudged"]


class Score(Struct):
    frames: int
    """Those that a span covers."""
    accuracy: float | None
    """The share of them given the right label, which for an untaught label is `none`."""
    holds: int
    missed_cues: int
    false_cues: int
    unjudged_cues: int
    median_delay: float | None


class Scores(Score):
    hold_accuracy: float | None
    """The accuracy on taught poses alone: a long rest would flatter `accuracy`."""
    poses: dict[str, Score]
    confusion: dict[str, dict[str, int]]
    """Frames by their true label, then by the label given."""


class Mistake(Struct):
    recording: str
    time: float
    performer: int
    kind: Verdict
    label: str


class Evaluation(Scores):
    """Everyone's scores together, and each performer's."""

    performers: dict[int, Scores]
    untaught: list[str]
    """Labels in the label files that the model lacks."""
    mistakes: list[Mistake]


@dataclass
class _Tally:
    """What happened to one performer under one label."""

    given: Counter[str] = field(default_factory=Counter)
    right: int = 0
    delays: list[float] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)


_Tallies = dict[tuple[int, str], _Tally]


def evaluate(
    model: Model, recordings: Iterable[Recording], settings: Settings | None = None
) -> Evaluation:
    """Run each recording afresh, unmuted and with every pose live, against its label file."""
    return evaluate_each(
        model, ((each, settings or recorded_settings(each)) for each in recordings)
    )


def evaluate_each(model: Model, takes: Iterable[tuple[Recording, Settings]]) -> Evaluation:
    """As `evaluate`, with each recording's own settings."""
    tallies: _Tallies = defaultdict(_Tally)
    for recording, settings in takes:
        own = structs.replace(settings, mute=False, scene=None)
        _tally(Pipeline(model, own), recording, _spans(recording, model, own), tallies)
    taught = [pose.label for pose in model.poses]
    untaught = sorted({label for _, label in tallies} - {*taught, NONE.label})
    mistakes = [mistake for tally in tallies.values() for mistake in tally.mistakes]
    return Evaluation(
        **structs.asdict(_scores(tallies, taught, untaught)),
        performers={
            number: _scores(
                {key: t for key, t in tallies.items() if key[0] == number}, taught, untaught
            )
            for number in sorted({number for number, _ in tallies})
        },
        untaught=untaught,
        mistakes=sorted(mistakes, key=lambda mistake: (mistake.recording, mistake.time)),
    )


def _spans(recording: Recording, model: Model, settings: Settings) -> list[Span]:
    """The recording's spans, with each label spelt as the model spells it."""
    path = labels_path(recording.path)
    spans = read_labels(path) if path.exists() else []
    if not spans:
        raise RecordingError(f"{recording.path} has no labels: list its holds in {path.name}")
    for span in spans:
        if (span.performer or 1) > settings.performers:
            raise RecordingError(f"{path} names performer {span.performer}: raise --performers")
        if span.start >= recording.duration and label_key(span.label) != NONE.label:
            raise RecordingError(
                f"{path}: {span.label!r} starts at {span.start:g} s, but the recording lasts "
                f"{recording.duration:g} s: give times in seconds from its first frame"
            )
    poses = {label: model.find(label) for label in {span.label for span in spans}}
    names = {label: pose.label if pose else label_key(label) for label, pose in poses.items()}
    return [span._replace(label=names[span.label]) for span in spans]


def _tally(pipeline: Pipeline, recording: Recording, spans: list[Span], tallies: _Tallies) -> None:
    taught = {pose.label for pose in pipeline.model.poses}
    timeline, events = Timeline(spans), []
    for step in rerun(pipeline, recording, controls=False):
        events += step.events
        for performer, pose, _, _ in step.results:
            if span := timeline.at(step.frame.time, performer):
                tally = tallies[performer, span.label]
                tally.given[pose.label] += 1
                tally.right += pose.label == (span.label if span.label in taught else NONE.label)

    name = str(recording.path).encode(errors="replace").decode()  # not every file name is text

    def note(kind: Verdict, time: float, who: int, label: str) -> None:
        mistake = Mistake(name, round(time, 6), who, kind, label)
        tallies[who, label].mistakes.append(mistake)

    pairing = pair_cues(events, spans)
    for hold, cue in pairing.answered:
        tallies[cue.performer, hold.label].delays.append(cue.time - hold.start)
    for hold in pairing.missed:
        if hold.label in taught:
            note("missed", hold.start, hold.performer or 1, hold.label)
    for cue in pairing.false:
        note("false", cue.time, cue.performer, cue.pose.label)
    for cue in pairing.unjudged:
        note("unjudged", cue.time, cue.performer, cue.pose.label)


def _scores(tallies: _Tallies, taught: list[str], untaught: list[str]) -> Scores:
    labels = [*taught, NONE.label, *untaught]
    by_label: dict[str, list[_Tally]] = {label: [] for label in labels}
    for (_, label), tally in tallies.items():
        by_label[label].append(tally)
    given = {label: sum((t.given for t in own), Counter[str]()) for label, own in by_label.items()}
    return Scores(
        **structs.asdict(_score(list(tallies.values()))),
        hold_accuracy=_score([tally for label in taught for tally in by_label[label]]).accuracy,
        poses={label: _score(own) for label, own in by_label.items() if own},
        confusion={label: dict(counts) for label, counts in given.items() if counts},
    )


def _score(tallies: list[_Tally]) -> Score:
    frames = sum(tally.given.total() for tally in tallies)
    delays = [delay for tally in tallies for delay in tally.delays]
    kinds = Counter(mistake.kind for tally in tallies for mistake in tally.mistakes)
    return Score(
        frames=frames,
        accuracy=sum(tally.right for tally in tallies) / frames if frames else None,
        holds=len(delays) + kinds["missed"],
        missed_cues=kinds["missed"],
        false_cues=kinds["false"],
        unjudged_cues=kinds["unjudged"],
        median_delay=round(statistics.median(delays), 6) if delays else None,
    )
