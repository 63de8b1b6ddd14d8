"""The settings that decide results. Offline and live commands share them, so they agree."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from mocap_stream.performers.stage import Stage

MAX_PERFORMERS = 16

Seconds = Annotated[float, Meta(ge=0, le=3600)]
Sensitivity = Annotated[float, Meta(ge=0.25, le=4)]
Side = Literal["taught", "mirrored", "either"]


class PoseSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One pose's own settings. None leaves the overall setting in force."""

    sensitivity: Sensitivity | None = None
    hold: Seconds | None = None
    release: Seconds | None = None
    cooldown: Seconds | None = None
    side: Side = "taught"
    passing: bool = False
    """Cue even when the body only sweeps through the pose."""
    match: bool = False
    """Always work out this pose's match, rather than those of the nearest few."""
    slug: Annotated[str, Meta(pattern="^[a-z0-9][a-z0-9_-]*$")] | None = None
    index: Annotated[int, Meta(ge=1, le=2**31 - 1)] | None = None


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    performers: Annotated[int, Meta(ge=1, le=MAX_PERFORMERS)] = 1
    stage: Stage = field(default_factory=Stage)
    sensitivity: Sensitivity = 1.0
    """Scales how far from its demonstrations a pose is still accepted."""
    hold: Seconds = 0.1
    """How long a pose must be seen before it is entered."""
    release: Seconds = 0.25
    """How long a held pose must be gone before it is exited."""
    cooldown: Seconds = 0.0
    """How long after its exit a pose cannot be entered again."""
    match_rate: Annotated[float, Meta(gt=0, le=1000)] = 30.0
    poses: dict[str, PoseSettings] = field(default_factory=dict)
    """By label or slug."""
    scenes: dict[str, list[str]] = field(default_factory=dict)
    """Named sets of live poses."""
    scene: str | None = None
    mute: bool = False
