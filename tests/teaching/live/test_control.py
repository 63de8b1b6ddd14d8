import pytest

from mocap_stream.config import Config
from mocap_stream.models.file import load_model, save_model
from mocap_stream.service.desk import Desk
from mocap_stream.service.service import Service
from mocap_stream.settings import PoseSettings
from mocap_stream.teaching.edits import rename
from mocap_stream.teaching.live.control import teaching
from mocap_stream.teaching.live.keeper import UNDO_STEPS
from tests.teaching.live.bodies import taught


@pytest.fixture
def path(tmp_path):
    model = rename(taught("crouch", "reach"), "crouch", "Grand plié")
    save_model(model, tmp_path / "show.model")
    return tmp_path / "show.model"


async def test_a_rename_may_not_cut_a_pose_off_from_the_config(path):
    service = Service(load_model(path), Config(scenes={"one": ["grand plié", "reach"]}), "feed")
    async with teaching(service, path):
        assert "slug 'crouch'" in await service.commands.run("/mocap/rename", "crouch", "low")
        assert await service.commands.run("/mocap/rename", "reach", "high") is None
    assert [pose.label for pose in load_model(path).poses] == ["Grand plié", "high"]


async def test_a_pose_answers_to_the_slug_that_the_config_pins(path):
    config = Config(poses={"reach": PoseSettings(slug="up")})
    service = Service(load_model(path), config, "feed")
    Desk(service)
    async with teaching(service, path):
        assert await service.commands.run("/mocap/cooldown", "up", 5) is None
        assert [rules.cooldown for rules in service.pipeline.rules] == [0, 5]
        assert await service.commands.run("/mocap/forget", "up") is None
    assert [pose.slug for pose in load_model(path).poses] == ["crouch"]


async def test_a_fader_on_sensitivity_does_not_use_up_the_undo(path):
    service = Service(before := load_model(path), Config(), "feed")
    async with teaching(service, path):
        assert await service.commands.run("/mocap/forget", "crouch") is None
        for step in range(UNDO_STEPS + 1):
            assert await service.commands.run("/mocap/sensitivity", "reach", 1 + step / 99) is None
        for _ in range(2):
            assert await service.commands.run("/mocap/undo") is None
    assert load_model(path).poses == before.poses


async def test_a_demonstration_leaves_the_operators_mute_as_it_was(path):
    service = Service(load_model(path), Config(), "feed")
    async with teaching(service, path):
        for muted in (True, False):
            assert await service.commands.run("/mocap/teach/start", "bow") is None
            service.set_mute(muted)
            assert service.pipeline.muted
            assert await service.commands.run("/mocap/teach/cancel") is None
            assert service.pipeline.muted == muted
