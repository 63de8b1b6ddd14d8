import pytest

from mocap_stream.cues.attempts import Attempts
from mocap_stream.models.poses import Pose

KICK = Pose("kick", "kick", 1)


def attempts(matches, held_at=None):
    watcher = Attempts()
    ended = (watcher.update({KICK: m}, holding=at == held_at) for at, m in enumerate(matches))
    return [each for each in ended if each]


def test_a_rise_and_fall_is_an_attempt_with_its_best_match():
    assert attempts([0, 0.3, 0.6, 0.5, 0.55, 0.3, 0.1, 0]) == [(KICK, 0.6)]


@pytest.mark.parametrize(
    "matches",
    [[0, 0.3, 0], [0, 0.5, 1, 0.5, 0], [0.7, 0.5, 0]],
    ids=["a twitch", "passing through", "begun before it was watched"],
)
def test_other_movements_are_not(matches):
    assert attempts(matches) == []


def test_the_way_back_from_a_cued_pose_is_not_an_attempt():
    assert attempts([0, 0.5, 0.9, 0.7, 0.4, 0, 0.5, 0], held_at=2) == [(KICK, 0.5)]
