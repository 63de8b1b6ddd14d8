"""A model's poses as a run uses them: with the settings applied."""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from mocap_stream.errors import ConfigError, ModelError
from mocap_stream.models.model import Model
from mocap_stream.models.poses import Pose
from mocap_stream.settings import PoseSettings, Settings, Side

_LONGEST_COOLDOWN = 3600


class Rules(NamedTuple):
    """Everything that is set for one pose."""

    pose: Pose
    """With the slug and index that the settings pin, and the sensitivity in force."""
    hold: float
    release: float
    cooldown: float
    side: Side
    passing: bool
    match: bool


def repertoire(model: Model, settings: Settings) -> list[Rules]:
    """The rules of each of the model's poses, in its order."""
    own = {model.find(name): each for name, each in settings.poses.items()}
    rules = [_rules(pose, own.get(pose, PoseSettings()), settings) for pose in model.poses]
    for field in ("slug", "index"):
        for value, count in Counter(getattr(each.pose, field) for each in rules).items():
            if count > 1 or value == "none":
                raise ConfigError(f"two poses have the {field} {value}: pin another in the config")
    return rules


def check_names(model: Model, settings: Settings) -> None:
    """Refuse settings for a pose that the model lacks: most likely the name is misspelt."""
    for name in [*settings.poses, *(name for live in settings.scenes.values() for name in live)]:
        try:
            model.pose(name)
        except ModelError as error:
            raise ModelError(f"{error}. Correct that name in the config, or teach it") from None


def with_cooldown(model: Model, settings: Settings, name: str, seconds: float) -> Settings:
    """The settings, with another cooldown for one pose."""
    if not 0 <= seconds <= _LONGEST_COOLDOWN:
        raise ConfigError(f"a cooldown is from 0 to {_LONGEST_COOLDOWN} seconds")
    pose = model.pose(name)
    key = next((key for key in reversed(settings.poses) if model.find(key) == pose), pose.slug)
    own = replace(settings.poses.get(key, PoseSettings()), cooldown=seconds)
    return replace(settings, poses={**settings.poses, key: own})


def _rules(pose: Pose, own: PoseSettings, overall: Settings) -> Rules:
    return Rules(
        Pose(
            pose.label,
            own.slug or pose.slug,
            own.index or pose.index,
            own.sensitivity or pose.sensitivity * overall.sensitivity,
        ),
        hold=(0.0 if own.passing else overall.hold) if own.hold is None else own.hold,
        release=overall.release if own.release is None else own.release,
        cooldown=overall.cooldown if own.cooldown is None else own.cooldown,
        side=own.side,
        passing=own.passing,
        match=own.match,
    )
