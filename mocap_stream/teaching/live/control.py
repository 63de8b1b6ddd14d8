"""Joins a teacher to the service. Without this, no command can alter the model."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from mocap_stream.config import Config
from mocap_stream.errors import ConfigError
from mocap_stream.models.poses import Pose, label_key
from mocap_stream.service.service import Service
from mocap_stream.teaching.live.teacher import Teacher


@asynccontextmanager
async def teaching(service: Service, path: Path) -> AsyncIterator[Teacher]:
    async with Teacher(
        path,
        service.config,
        set_model=service.set_model,
        hold_cues=service.hold_cues,
        complain=lambda problem: service.health.complain("teaching", problem),
    ) as teacher:

        def rename(name: str, label: str) -> asyncio.Future[None]:
            if pose := service.pipeline.model.find(name):
                _check_config_follows(service.config, pose, label)
            return teacher.rename(name, label)

        service.step_watchers.append(teacher.watch)
        service.commands.add("/mocap/teach/start", teacher.start, "s[i]")
        service.commands.add("/mocap/teach/stop", teacher.stop, "")
        service.commands.add("/mocap/teach/cancel", teacher.cancel, "")
        service.commands.add("/mocap/forget", teacher.forget, "p")
        service.commands.add("/mocap/undo", teacher.undo, "")
        service.commands.add("/mocap/rename", rename, "ps")
        service.commands.add("/mocap/sensitivity", teacher.set_sensitivity, "pf")
        yield teacher


def _check_config_follows(config: Config, pose: Pose, label: str) -> None:
    """A scene or mapping that knows the pose by its old label alone would lose it silently."""
    names = [
        *config.poses,
        *(name for live in config.scenes.values() for name in live),
        *(mapping.pose for mapping in config.mappings if mapping.pose),
    ]
    lost = {label_key(pose.label)} - {pose.slug, label_key(label)}
    if lost & set(map(label_key, names)):
        raise ConfigError(
            f"the config calls this pose {pose.label!r}: write its slug {pose.slug!r} there, "
            "restart, and then rename it"
        )
