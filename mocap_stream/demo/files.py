"""The demo's takes and model, as files that every other command reads."""

from pathlib import Path

from mocap_stream.demo.dancer import Take, lesson, performance
from mocap_stream.errors import RecordingError
from mocap_stream.models.file import save_model
from mocap_stream.models.model import Model
from mocap_stream.recordings.labels import labels_path, write_labels
from mocap_stream.recordings.session import Recorder
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import labelled_examples

LESSON, PERFORMANCE, MODEL = "lesson.mocap", "dance.mocap", "dance.model"


def save_demo(folder: Path) -> None:
    """Both takes with their label files, and the model that the lesson teaches."""
    takes = [folder / LESSON, folder / PERFORMANCE]
    for path in (*takes, *map(labels_path, takes), folder / MODEL):
        if path.exists():
            raise RecordingError(f"{path} already exists: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    taught = lesson()
    save_model(model_of(taught), folder / MODEL)
    save_take(taught, folder / LESSON)
    save_take(performance(), folder / PERFORMANCE)


def model_of(take: Take) -> Model:
    return teach(Model(), labelled_examples(take, take.spans, origin="synthetic lesson"))


def save_take(take: Take, path: Path) -> None:
    with Recorder(path) as recorder:
        for frame in take:
            recorder.add(frame)
    if recorder.failure:
        raise RecordingError(recorder.failure)
    write_labels(labels_path(path), take.spans)
