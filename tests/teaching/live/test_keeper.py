import pytest

from mocap_stream.errors import ConfigError, ModelError
from mocap_stream.models.file import load_model, save_model
from mocap_stream.settings import PoseSettings, Settings
from mocap_stream.teaching.edits import forget, rename
from mocap_stream.teaching.live.keeper import Keeper
from tests.teaching.live.bodies import taught


def labels(model):
    return [pose.label for pose in model.poses]


@pytest.fixture
def path(tmp_path):
    save_model(taught("crouch"), tmp_path / "show.model")
    return tmp_path / "show.model"


def test_undo_steps_back_through_the_edits(path):
    keeper = Keeper(path, Settings())
    poses = keeper.model.poses
    keeper.edit("renaming", lambda model: rename(model, "crouch", "low"))
    keeper.edit("forgetting", lambda model: forget(model, "low"))
    assert keeper.undoes == "forgetting"
    keeper.undo()
    assert labels(keeper.model) == ["low"]
    keeper.undo()
    assert keeper.model.poses == poses
    with pytest.raises(ModelError, match="nothing to undo"):
        keeper.undo()


def test_an_edit_that_clashes_with_the_config_changes_nothing(path):
    keeper = Keeper(path, Settings(poses={"crouch": PoseSettings(index=2)}))
    with pytest.raises(ConfigError, match="index 2"):
        keeper.edit("teaching", lambda model: taught("reach", model=model))
    assert (labels(keeper.model), keeper.undoes) == (["crouch"], None)


def test_an_edit_builds_on_what_another_program_saved(path):
    keeper = Keeper(path, Settings())
    save_model(taught("crouch", "reach"), path)
    keeper.edit("renaming", lambda model: rename(model, "crouch", "low"))
    keeper.save()
    assert labels(load_model(path)) == ["low", "reach"]


def test_a_save_never_writes_over_what_another_program_saved(path):
    keeper = Keeper(path, Settings())
    keeper.edit("renaming", lambda model: rename(model, "crouch", "low"))
    save_model(taught("crouch", "reach"), path)
    keeper.save()
    assert "another program" in keeper.unsaved
    assert labels(load_model(path)) == ["crouch", "reach"]
