"""The commands that an operator has during any show."""

import asyncio
import math

from mocap_stream.cues.events import Event
from mocap_stream.errors import ConfigError, ModelError
from mocap_stream.models.poses import Pose
from mocap_stream.models.repertoire import with_cooldown
from mocap_stream.service.service import Service

_TEST_SECONDS = 0.5
_TEACHING = {
    "/mocap/teach/start": "[si]",
    "/mocap/teach/stop": "",
    "/mocap/forget": "[s]",
    "/mocap/undo": "",
    "/mocap/teach/cancel": "",
    "/mocap/rename": "[ss]",
    "/mocap/sensitivity": "[sf]",
}


class Desk:
    def __init__(self, service: Service) -> None:
        self._service, self._pipeline = service, service.pipeline
        self._tested: set[tuple[int, int]] = set()
        add = service.commands.add
        add("/mocap/mute", self._mute, "i")
        add("/mocap/scene", self._scene, "[s]")
        add("/mocap/reset", self._reset)
        add("/mocap/swap", self._swap, "ii")
        add("/mocap/cooldown", self._cooldown, "pf")
        add("/mocap/test", self._test, "[pi]")
        for address, types in _TEACHING.items():  # teaching replaces these
            add(address, _refuse_teaching, types)

    def _mute(self, muted: int) -> None:
        self._service.set_mute(bool(muted))

    def _scene(self, name: str = "") -> None:
        self._service.publish(self._pipeline.set_scene(name or None))

    def _swap(self, first: int, second: int) -> None:
        self._service.publish(self._pipeline.swap(first, second))

    def _reset(self) -> None:
        zeros = [
            Event(math.nan, number, "enter", rules.pose, 0)
            for number, performer in enumerate(self._pipeline.performers, 1)
            for rules in self._pipeline.rules
            if performer.holds.counts.get(rules.pose.index)
        ]
        self._pipeline.reset_counts()
        for zero in zeros:
            self._service.outputs.send_count(zero)

    def _cooldown(self, name: str, seconds: float) -> None:
        changed = with_cooldown(self._pipeline.model, self._pipeline.settings, name, seconds)
        self._service.publish(self._pipeline.set_settings(changed))

    async def _test(self, name: str = "", performer: int = 1) -> None:
        """A pose's enter and exit as a real one would send them, with nothing counted."""
        pose = self._as_sent(name)
        if not 1 <= performer <= len(self._pipeline.performers):
            raise ConfigError(f"performers are numbered from 1 to {len(self._pipeline.performers)}")
        holds, test = self._pipeline.performers[performer - 1].holds, (performer, pose.index)
        if holds.held.index == pose.index or test in self._tested:
            raise ConfigError(f"{pose.label} is held just now")
        enter = Event(math.nan, performer, "enter", pose, holds.counts.get(pose.index, 0))
        self._tested.add(test)
        self._service.outputs.send_cue(enter)
        await asyncio.sleep(_TEST_SECONDS)
        self._tested.remove(test)
        if holds.held.index != pose.index:  # else it was struck meanwhile, and will exit by itself
            self._service.outputs.send_cue(
                enter._replace(kind="exit", reason="released", held=_TEST_SECONDS, best=1.0)
            )

    def _as_sent(self, name: str) -> Pose:
        model = self._pipeline.model
        if not model.poses:
            raise ModelError("there is no pose to test yet: teach one")
        return self._pipeline.rules[model.poses.index(model.pose(name)) if name else 0].pose


def _refuse_teaching(*_: object) -> None:
    raise ConfigError("the model is locked: start serve with --teach")
