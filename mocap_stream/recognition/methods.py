"""What a recognition method provides. Each is a module, imported only when it is used."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Protocol, cast

from mocap_stream.errors import ModelError
from mocap_stream.frames import Frame
from mocap_stream.models.model import Model
from mocap_stream.models.poses import Pose
from mocap_stream.models.repertoire import Rules, repertoire
from mocap_stream.settings import Settings

_MODULES = {
    "robust": "mocap_stream.recognition.robust",
    "paper": "mocap_stream.recognition.paper",
    "silhouette": "mocap_stream.silhouettes.method",
}


class Recogniser(Protocol):
    """Follows one performer. Making one compiles its kernels, so that no frame waits for that."""

    def recognise(self, frame: Frame) -> tuple[Pose, float]:
        """This frame's pose, or `NONE`, and its score. Frames must come in order of time."""

    def settled(self) -> bool:
        """Whether the body is at rest in the last frame's pose, rather than passing through."""

    def lingers_at(self, pose: Pose) -> bool:
        """Whether the last frame, though not given this pose, is too close to have left it."""

    def matches(self) -> dict[Pose, float]:
        """Progress towards the nearest few poses, and those whose rules ask for it."""

    def reset(self) -> None:
        """Forget earlier frames: the next may show someone else."""


class Method(Protocol):
    REVISION: int
    """Raise it when `learned` changes meaning: saved models are then learned again on opening."""

    Recogniser: Callable[[Model, Sequence[Rules]], Recogniser]

    def learn(self, model: Model) -> Model:
        """The model with `learned`, and any `options` it lacked, derived from its examples."""

    def advice(self, model: Model) -> list[str]:
        """What a user should know about the poses and demonstrations, a sentence each."""


def method_of(model: Model) -> Method:
    if model.method not in _MODULES:
        raise ModelError(f"there is no method {model.method!r}: use {' or '.join(_MODULES)}")
    return cast(Method, import_module(_MODULES[model.method]))


def learn(model: Model) -> Model:
    method = method_of(model)
    return replace(method.learn(model), revision=method.REVISION)


def up_to_date(model: Model) -> Model:
    return model if model.revision == method_of(model).REVISION else learn(model)


def recogniser(model: Model, settings: Settings | None = None) -> Recogniser:
    """Labels the frames of one body, with no splitting of performers and no cues."""
    rules = repertoire(model, settings or Settings())
    return method_of(model).Recogniser(up_to_date(model), rules)
