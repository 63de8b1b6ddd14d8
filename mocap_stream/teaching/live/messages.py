"""What the teacher and the learner say to each other, besides a demonstration's frames."""

from typing import Literal, NamedTuple

from mocap_stream.models.model import Model

Action = Literal["teach", "forget", "rename", "sensitivity", "undo", "close"]


class Begin(NamedTuple):
    """Drop the frames collected so far."""


class Request(NamedTuple):
    action: Action
    arguments: tuple[str | float, ...] = ()


class Learned(NamedTuple):
    model: Model
    """Without its examples, which recognition does not need."""


class Answer(NamedTuple):
    """One for each request, in order."""

    error: str | None = None


class Notes(NamedTuple):
    """What an operator should know of the model."""

    portraits: bytes = b"{}"
    advice: tuple[str, ...] = ()
    undoes: str | None = None
    """The edit that `undo` would take back."""
    unsaved: str | None = None
    """Why the file is behind the running model."""
