from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap_stream.cues.holds import Holds
from mocap_stream.models.model import Model
from mocap_stream.models.poses import NONE, Pose
from mocap_stream.models.repertoire import repertoire
from mocap_stream.settings import Settings

POSES = {"a": Pose("a", "a", 1), "b": Pose("b", "b", 2)}


class Scripted:
    """`~` is near the held pose, and a capital is a pose in passing."""

    def __init__(self, sign):
        self.sign = sign

    def settled(self):
        return self.sign.islower()

    def lingers_at(self, pose):
        return self.sign == "~"


def play(script, rate=100, **settings):
    """Each sign lasts 10 ms: a pose's letter, `.` for none or a space for nobody seen."""
    rules = repertoire(Model(poses=tuple(POSES.values())), Settings(**settings))
    holds, live, events = Holds(1), {each.pose.index: each for each in rules}, []
    for number in range(len(script) * rate // 100):
        time, sign = number / rate, script[number * 100 // rate]
        seen = None if sign == " " else Scripted(sign)
        events += holds.update(time, time, POSES.get(sign.lower(), NONE), 0.8, seen, live)
    return events + holds.release(len(script) / 100, "stopped")


def brief(events):
    return [(event.reason or event.kind, event.pose.label) for event in events]


@pytest.mark.parametrize("rate", [50, 100, 360])
def test_hold_and_release_are_seconds_at_any_rate(rate):
    enter, leave = play("." * 10 + "a" * 100 + "." * 50, rate)
    assert (enter.time, leave.time, leave.held) == pytest.approx((0.2, 1.35, 1), abs=0.021)


def test_a_label_shorter_than_the_hold_time_is_no_cue():
    assert play(("a" * 9 + "." * 20) * 5) == []


def test_a_flickering_label_fires_once():
    assert brief(play(("a" * 12 + "." * 20) * 5)) == [("enter", "a"), ("stopped", "a")]


def test_two_labels_that_alternate_do_not_trade_cues():
    assert brief(play(("a" * 20 + "b" * 20) * 5)) == [("enter", "a"), ("stopped", "a")]


def test_one_pose_takes_over_from_another():
    events = brief(play("a" * 50 + "b" * 50))
    assert events == [("enter", "a"), ("released", "a"), ("enter", "b"), ("stopped", "b")]


def test_a_pose_is_entered_only_once_the_body_settles():
    assert play("A" * 100) == []
    assert play("A" * 50 + "a")[0].time == 0.5


def test_hovering_near_the_pose_keeps_it_held():
    assert brief(play("a" * 20 + "~" * 200 + "a" * 20)) == [("enter", "a"), ("stopped", "a")]


def test_a_dropout_in_mid_hold_does_not_fire_again():
    assert brief(play("a" * 20 + " " * 80 + "a" * 20)) == [("enter", "a"), ("stopped", "a")]


def test_a_long_dropout_ends_the_pose_as_lost():
    assert brief(play("a" * 20 + " " * 120)) == [("enter", "a"), ("lost", "a")]


def test_a_cooldown_holds_back_the_next_cue():
    script = ("a" * 30 + "." * 50) * 3
    assert [len(play(script, cooldown=seconds)) // 2 for seconds in (0, 1)] == [3, 2]


@given(st.lists(st.tuples(st.sampled_from("abAB.~ "), st.integers(1, 120)), max_size=30))
def test_every_enter_gets_its_exit_before_the_next(runs):
    events = play("".join(sign * length for sign, length in runs))
    assert [event.kind for event in events] == ["enter", "exit"] * (len(events) // 2)
    assert [event.pose for event in events[::2]] == [event.pose for event in events[1::2]]
    assert all(one.time <= other.time for one, other in pairwise(events))
