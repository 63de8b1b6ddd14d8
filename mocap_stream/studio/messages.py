"""What the service and the studio's process say to each other. Most of it goes on to the page."""

from typing import Any, Literal

from msgspec import Raw, Struct

from mocap_stream.frames import Markers


class PoseView(Struct):
    label: str
    slug: str
    index: int
    stored_index: int
    """The model's own index, by which its portrait goes."""
    sensitivity: float
    sensitivity_is_pinned: bool
    cooldown: float
    in_scene: bool


class Setup(Struct):
    """What changes seldom. It is sent when it does."""

    poses: list[PoseView]
    portraits: bytes | Raw
    scenes: list[str]
    scene: str | None
    performers: int
    can_teach: bool
    advice: tuple[str, ...]
    undoes: str | None
    unsaved: str | None


class PerformerView(Struct):
    present: bool
    markers: Markers
    seen: int
    """The index of this frame's pose, before any hold time."""
    held: int
    cooldown_left: float
    """Of the pose that is seen."""
    matches: dict[int, float]
    counts: dict[int, int]


class LessonView(Struct):
    phase: Literal["countdown", "demonstrating", "learning"]
    label: str
    elapsed: float = 0.0
    seconds: float | None = None
    """How long the phase lasts, if that is set."""


class Outcome(Struct):
    """How the last lesson with a countdown ended."""

    number: int
    label: str
    error: str | None


class Figure(Struct):
    joints: Markers
    bones: list[tuple[int, int]]


class Snapshot(Struct):
    markers: Markers
    mask: bytes | None
    figure: Figure | None
    performers: list[PerformerView]
    muted: bool
    lesson: LessonView | None
    outcome: Outcome | None
    health: dict[str, Any]


class Sent(Struct):
    datagrams: list[tuple[float, str, bytes]]
    """Each with its time of day and its destination."""


class Listening(Struct):
    url: str = ""
    error: str | None = None


class Viewers(Struct):
    count: int


class Command(Struct):
    address: str
    arguments: list[str | int | float] = []
    number: int = 0


class Reply(Struct):
    number: int
    error: str | None
