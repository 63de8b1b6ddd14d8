"""Pose cues from unlabeled motion-capture markers.

Each name is imported on first use, so that the command line does not wait for NumPy and Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES_BY_MODULE = {
    "config": ["load_config"],
    "cues.events": ["Event"],
    "errors": ["MocapError"],
    "frames": ["Frame"],
    "models.file": ["load_model", "save_model"],
    "models.model": ["Model"],
    "models.poses": ["Pose"],
    "pipeline": ["Pipeline", "Result", "Step"],
    "recognition.methods": ["Recogniser", "recogniser"],
    "recordings.labels": ["Span"],
    "recordings.loading": ["Recording", "load_recording"],
    "results.batch": ["Classification", "classify", "frames_from"],
    "results.evaluation": ["Evaluation", "evaluate"],
    "settings": ["PoseSettings", "Settings"],
    "teaching.edits": ["forget", "rename", "teach"],
    "teaching.examples": ["demonstration", "labelled_examples"],
    "teaching.training": ["train"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

if TYPE_CHECKING:
    from mocap_stream.config import load_config as load_config
    from mocap_stream.cues.events import Event as Event
    from mocap_stream.errors import MocapError as MocapError
    from mocap_stream.frames import Frame as Frame
    from mocap_stream.models.file import load_model as load_model
    from mocap_stream.models.file import save_model as save_model
    from mocap_stream.models.model import Model as Model
    from mocap_stream.models.poses import Pose as Pose
    from mocap_stream.pipeline import Pipeline as Pipeline
    from mocap_stream.pipeline import Result as Result
    from mocap_stream.pipeline import Step as Step
    from mocap_stream.recognition.methods import Recogniser as Recogniser
    from mocap_stream.recognition.methods import recogniser as recogniser
    from mocap_stream.recordings.labels import Span as Span
    from mocap_stream.recordings.loading import Recording as Recording
    from mocap_stream.recordings.loading import load_recording as load_recording
    from mocap_stream.results.batch import Classification as Classification
    from mocap_stream.results.batch import classify as classify
    from mocap_stream.results.batch import frames_from as frames_from
    from mocap_stream.results.evaluation import Evaluation as Evaluation
    from mocap_stream.results.evaluation import evaluate as evaluate
    from mocap_stream.settings import PoseSettings as PoseSettings
    from mocap_stream.settings import Settings as Settings
    from mocap_stream.teaching.edits import forget as forget
    from mocap_stream.teaching.edits import rename as rename
    from mocap_stream.teaching.edits import teach as teach
    from mocap_stream.teaching.examples import demonstration as demonstration
    from mocap_stream.teaching.examples import labelled_examples as labelled_examples
    from mocap_stream.teaching.training import train as train
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
