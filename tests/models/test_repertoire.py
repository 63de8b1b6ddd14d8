import pytest

from mocap_stream.errors import ConfigError, ModelError
from mocap_stream.models.model import Model
from mocap_stream.models.poses import Pose
from mocap_stream.models.repertoire import check_names, repertoire
from mocap_stream.settings import PoseSettings, Settings

MODEL = Model(poses=(Pose("Plié", "plie", 1, 2.0), Pose("reach", "reach", 3)))


@pytest.mark.parametrize("name", ["plie", "PLIÉ"])
def test_the_config_pins_a_slug_and_index(name):
    rules = repertoire(MODEL, Settings(poses={name: PoseSettings(slug="bend", index=9)}))
    assert [each.pose[1:3] for each in rules] == [("bend", 9), ("reach", 3)]


@pytest.mark.parametrize("pin", [{"slug": "reach"}, {"index": 3}, {"slug": "none"}])
def test_a_pin_that_is_taken_is_refused(pin):
    with pytest.raises(ConfigError, match="pin another"):
        repertoire(MODEL, Settings(poses={"plie": PoseSettings(**pin)}))


def test_own_settings_win_even_when_zero():
    own = {"reach": PoseSettings(hold=0, sensitivity=0.5)}
    rules = repertoire(MODEL, Settings(hold=0.4, sensitivity=1.5, poses=own))
    assert [(each.hold, each.pose.sensitivity) for each in rules] == [(0.4, 3.0), (0, 0.5)]


def test_a_misspelt_pose_is_refused():
    with pytest.raises(ModelError, match=r"no pose 'raech'.* in the config"):
        check_names(MODEL, Settings(scenes={"one": ["plie", "raech"]}))
