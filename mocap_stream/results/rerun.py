"""Running a recording through the pipeline as it ran live, the operator's controls included."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from mocap_stream.cues.events import Event
from mocap_stream.errors import ConfigError, MocapError, RecordingError
from mocap_stream.frames import Frame
from mocap_stream.models.repertoire import with_cooldown
from mocap_stream.pipeline import Pipeline, Step
from mocap_stream.recordings.fit import FitCheck
from mocap_stream.recordings.loading import Recording
from mocap_stream.settings import Settings

log = logging.getLogger(__name__)


class Control(NamedTuple):
    """A control message, which came before the frame numbered `frame`."""

    frame: int
    time: float
    address: str
    arguments: Sequence[object]

    def __str__(self) -> str:
        return " ".join(map(str, [self.address, *self.arguments]))


def recorded_controls(recording: Recording) -> list[Control]:
    return [
        Control(note.frame, note.time, note.data.get("address", ""), note.data.get("arguments", ()))
        for note in recording.notes
        if note.kind == "control"
    ]


def recorded_settings(recording: Recording) -> Settings:
    """The settings that `serve --record` saved; the defaults for any other recording."""
    saved = recording.settings or {}
    try:
        known = {name: saved[name] for name in Settings.__struct_fields__ if name in saved}
        return msgspec.convert(known, Settings)
    except msgspec.ValidationError as error:
        raise RecordingError(
            f"the settings in {recording.path} are unusable ({error}): give your own with --config"
        ) from None


def rerun(pipeline: Pipeline, recording: Recording, *, controls: bool = True) -> Iterator[Step]:
    """As `pipeline.run`, obeying each recorded control message at the frame where it came.

    Without `controls`, nothing is muted and the messages are ignored.
    """
    waiting = deque(recorded_controls(recording) if controls else ())
    if pipeline.muted and controls:
        log.warning("The settings start muted: to see every cue, use --no-controls")
    else:
        pipeline.set_mute(False)
    caused: dict[int, list[Event]] = defaultdict(list)
    taught = (example.clip for example in pipeline.model.examples)
    fit = FitCheck(taught, len(pipeline.performers), "recording")

    def frames() -> Iterator[Frame]:
        for frame in recording:
            while waiting and waiting[0].frame <= frame.number:
                caused[frame.number] += _obey(pipeline, waiting.popleft())
            if misfit := fit.add(frame):
                log.warning("%s: %s", recording.path.name, misfit)
            yield frame

    for step in pipeline.run(frames()):
        if caused:
            step.events[:0] = caused.pop(step.frame.number, ())
        yield step


def _obey(pipeline: Pipeline, control: Control) -> list[Event]:
    try:
        events = _apply(pipeline, control)
    except MocapError as error:
        log.warning("At %.2f s, ignoring the recorded %s: %s", control.time, control, error)
        return []
    log.info("At %.2f s, following the recorded %s", control.time, control)
    return events


def _apply(pipeline: Pipeline, control: Control) -> list[Event]:
    match control.address, *control.arguments:
        case "/mocap/mute", int() | float() as muted:
            return pipeline.set_mute(bool(muted))
        case "/mocap/scene", str() as scene:
            return pipeline.set_scene(scene or None)
        case ("/mocap/scene",):
            return pipeline.set_scene(None)
        case "/mocap/cooldown", str() as pose, int() | float() as seconds:
            changed = with_cooldown(pipeline.model, pipeline.settings, pose, seconds)
            return pipeline.set_settings(changed)
        case "/mocap/swap", int() | float() as first, int() | float() as second:
            return pipeline.swap(round(first), round(second))
        case "/mocap/reset", *_:
            pipeline.reset_counts()
            return []
    raise ConfigError("only mute, scene, cooldown, swap and reset can be repeated")
