import pytest

import mocap_stream as ms
from tests.recognition.mover import KICK, OVERHEAD, cues, perform, shown, taught, visit

HOLDING = perform((KICK, 0.8, 1))
SCENES = {"legs": ["kick"], "arms": ["overhead"]}


@pytest.fixture(scope="module")
def model():
    return taught(kick=KICK, overhead=OVERHEAD)


@pytest.fixture
def holding(model):
    """A pipeline in the middle of a kick."""
    pipeline = ms.Pipeline(model, ms.Settings(scenes=SCENES))
    assert kinds(go_on(pipeline, HOLDING, 0)) == ["arrive", "enter"]
    return pipeline


def go_on(pipeline, frames, shift):
    steps = (pipeline.feed(ms.Frame(f.number, f.time + shift, f.markers)) for f in frames)
    return [event for step in steps for event in step.events]


def kinds(events):
    return [event.reason or event.kind for event in events]


def test_the_end_of_the_frames_exits_the_held_pose(model):
    assert kinds(ms.classify(model, HOLDING).events) == ["arrive", "enter", "stopped"]


def test_losing_the_feed_exits_and_leaves(holding):
    assert kinds(holding.lose_feed()) == ["lost", "leave"]


@pytest.mark.parametrize("shift", [-1e6, 0.9])
def test_a_clock_that_jumps_back_or_a_brief_gap_does_not_fire_again(holding, shift):
    assert go_on(holding, HOLDING[-50:], shift) == []


def test_a_long_gap_ends_the_pose(holding):
    assert kinds(go_on(holding, HOLDING[-50:], 60))[0] == "lost"


def test_mute_releases_what_is_held_and_silences_cues(holding):
    assert kinds(holding.set_mute(True)) == ["muted"]
    assert go_on(holding, HOLDING[-50:], 0.5) == []


def test_a_scene_releases_only_poses_that_are_not_in_it(holding):
    assert (holding.set_scene("legs"), kinds(holding.set_scene("arms"))) == ([], ["muted"])


def test_only_a_scenes_poses_are_cued(model):
    settings = ms.Settings(scenes=SCENES, scene="arms")
    assert cues(model, perform(*visit(KICK, OVERHEAD)), settings) == ["overhead"]


def test_an_unknown_scene_is_refused(holding):
    with pytest.raises(ms.MocapError, match="legs, arms"):
        holding.set_scene("bows")


def test_a_held_pose_stays_held_when_the_model_is_swapped(holding, model):
    assert holding.set_model(ms.teach(model, shown("left", {"left": 120}))) == []
    assert go_on(holding, HOLDING[-50:], 0.5) == []


def test_forgetting_the_held_pose_exits_it(holding, model):
    assert kinds(holding.set_model(ms.forget(model, "kick"))) == ["muted"]


def test_where_the_senders_clock_began_changes_nothing(model):
    frames = perform(*visit(KICK, OVERHEAD), rate=120)
    later = [ms.Frame(frame.number, frame.time + 86_400, frame.markers) for frame in frames]
    assert ms.classify(model, later).labels() == ms.classify(model, frames).labels()
