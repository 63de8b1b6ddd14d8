import pytest
from pytest import approx  # noqa: PT013

from mocap_stream.teaching.edits import forget
from tests.teaching.live.bodies import REST, repetition

DUET = "performers = 2\n[stage]\nhomes = [{ x = [-1, 1] }, { x = [1, 3] }]"


def mapped(*mappings):
    return "map = [" + ", ".join(f"{{ {mapping} }}" for mapping in mappings) + "]"


def test_a_destination_with_mappings_gets_nothing_else(stage):
    receiver = stage.open(
        mapped(
            'pose = "Crouch", address = "/cue/1/start"',
            'pose = "crouch", on = "exit", address = "/stop", args = [1, 1.0, "1"]',
            'pose = "reach", address = "/cue/2/start"',
        )
    )
    stage.perform("crouch")
    assert receiver.heard == [("/cue/1/start",), ("/stop", 1, 1, "1")]
    assert list(map(type, receiver.at("/stop")[0])) == [int, float, str]


def test_placeholders_are_filled_for_any_pose(stage):
    receiver = stage.open(
        mapped(
            'address = "/{slug}/{performer}", args = ["{index}", "{label} no. {count}"]',
            'on = "count", address = "/count"',
            'on = "exit", address = "/exit", args = ["{reason}", "{held}"]',
        )
    )
    stage.perform("reach")
    stage.perform("reach")
    assert receiver.at("/reach/1") == [(2, "reach no. 1"), (2, "reach no. 2")]
    assert receiver.at("/count") == [(1,), (2,)]
    assert receiver.at("/exit") == [("released", approx(1.1, abs=0.3))] * 2


@pytest.mark.parametrize(
    ("interrupt", "fired"),
    [
        (lambda service, _: service.set_mute(True), ["/muted", "/any"]),
        (lambda service, _: service.feed_changed(), ["/any"]),
        (lambda service, _: service.end(), ["/any"]),
        (lambda service, model: service.set_model(forget(model, "crouch")), ["/muted", "/any"]),
    ],
    ids=["muted", "lost", "stopped", "forgotten"],
)
def test_an_exit_needs_a_real_release_unless_told_otherwise(stage, two_poses, interrupt, fired):
    receiver = stage.open(
        mapped(
            'pose = "crouch", on = "exit", address = "/released"',
            'pose = "crouch", on = "exit", reasons = ["muted"], address = "/muted"',
            'pose = "crouch", on = "exit", reasons = ["any"], address = "/any"',
        )
    )
    stage.perform("crouch", until=1.5)
    interrupt(stage.service, two_poses)
    assert [address for (address,) in receiver.heard] == fired


def test_a_mapping_is_for_one_performer_or_for_any(stage):
    receiver = stage.open(
        mapped(
            'performer = 2, address = "/second", args = "{slug}"',
            'pose = "crouch", address = "/anyone", args = "{performer}"',
        ),
        DUET,
    )
    stage.perform("crouch", "reach")
    stage.perform(None, "crouch")
    assert receiver.at("/second") == [("reach",), ("crouch",)]
    assert receiver.at("/anyone") == [(1,), (2,)]


def test_a_mapping_for_a_performer_too_many_is_pointed_out(stage, caplog):
    stage.open(mapped('performer = 2, address = "/second"'))
    assert "performer 2 are idle" in caplog.text


def test_a_fader_follows_the_best_match_within_its_range(stage):
    fader = 'pose = "crouch", on = "match", address = "/fader", range = [100, 200]'
    receiver = stage.open(mapped(fader), DUET)
    stage.perform(None, "crouch", until=1.8)
    levels = [level for (level,) in receiver.at("/fader")]
    assert levels[0] == approx(100, abs=10)
    assert levels[-10:] == approx([200] * 10, abs=10)
    stage.service.feed_changed()
    assert receiver.at("/fader")[-1] == (100,)


def test_a_pose_that_is_not_taught_yet_lies_idle(stage):
    receiver = stage.open(mapped('pose = "leap", address = "/leap"', 'address = "/any"'))
    stage.perform("crouch")
    assert receiver.heard == [("/any",)]


def test_a_movement_that_falls_short_is_an_attempt(stage):
    mapping = 'on = "attempt", address = "/short", args = "{best}"'
    receiver = stage.open('send = "cues"\n' + mapped(mapping))
    for frame in repetition("crouch"):
        stage.show(REST + 0.6 * (frame.markers - REST))
    assert receiver.at("/mocap/1/attempt") == [("crouch", 1, approx(0.6, abs=0.1))]
    assert receiver.at("/short") == [(approx(0.6, abs=0.1),)]
    assert receiver.at("/mocap/1/enter") == []
