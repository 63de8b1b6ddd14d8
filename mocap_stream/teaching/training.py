"""Teaching from files: recordings with label files, and whole trials of one pose."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal

from mocap_stream.errors import ModelError, RecordingError
from mocap_stream.models.model import Example, Model
from mocap_stream.models.poses import clean_label, label_key
from mocap_stream.recordings.labels import labels_path, read_labels
from mocap_stream.recordings.loading import load_recording
from mocap_stream.results.rerun import recorded_settings
from mocap_stream.settings import Settings
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import demonstration, labelled_examples

Take = str | PathLike[str] | tuple[str, str | PathLike[str]]
"""A recording that has a label file, or a label and a trial of that pose."""


def train(
    takes: str | PathLike[str] | Iterable[Take],
    *,
    model: Model | None = None,
    method: Literal["robust", "paper"] | None = None,
    resolution: int | None = None,
    settings: Settings | None = None,
    up: str | None = None,
    units: str | None = None,
    floor: float | None = None,
    rate: float | None = None,
) -> Model:
    """A model of the poses in the takes, and of those in `model` if one is given."""
    model = _with_method(model or Model(), method, resolution)

    def examples() -> Iterator[Example]:
        for take in [takes] if isinstance(takes, str | PathLike) else takes:
            label, file = take if isinstance(take, tuple) else (None, take)
            path = Path(file)
            recording = load_recording(path, up=up, units=units, floor=floor, rate=rate)
            own = settings or recorded_settings(recording)
            if label is not None:
                yield from demonstration(recording, clean_label(label), own, path.name)
            elif labels_path(path).exists():
                spans = read_labels(labels_path(path))
                yield from labelled_examples(recording, spans, own, path.name)
            else:
                raise RecordingError(
                    f"{path} has no label file: write {labels_path(path).name} beside it, "
                    f"or name its pose as LABEL={path}"
                )

    model = teach(model, _without_repeats(examples(), model))
    if not model.poses:
        raise ModelError("there is no pose to learn: give a recording with a label other than none")
    return model


def _with_method(model: Model, method: str | None, resolution: int | None) -> Model:
    if method and method != model.method:
        if model.method == "silhouette":
            raise ModelError(f"{method} needs markers, and this model holds silhouettes")
        model = replace(model, method=method, options={}, learned={})
    if resolution is None:
        return model
    if model.method != "paper":
        raise ModelError("only the paper's method has a resolution: add --method paper")
    return replace(model, options={**model.options, "resolution": resolution})


def _without_repeats(examples: Iterable[Example], model: Model) -> Iterator[Example]:
    """Training on the same take again adds only what is new in its label file."""

    def identity(example: Example) -> tuple[object, ...]:
        last = example.clip[-1]
        return label_key(example.label), example.start, last.time, last.markers.tobytes(), last.mask

    known = set(map(identity, model.examples))
    for example in examples:
        if (key := identity(example)) not in known:
            known.add(key)
            yield example
