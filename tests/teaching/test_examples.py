import pytest

import mocap_stream as ms
from tests.recognition.mover import KICK, perform, visit

FRAMES = perform(*visit(KICK, KICK))


def test_an_example_keeps_every_frame_of_its_span_and_the_way_into_it():
    [example] = ms.labelled_examples(FRAMES, [ms.Span(1.2, 1.8, "kick")])
    assert [frame.time for frame in example.hold()] == [frame.time for frame in FRAMES[120:180]]
    assert example.approach()[0].time == 0


def test_the_way_in_begins_after_the_pose_before():
    _, second = ms.labelled_examples(FRAMES, [ms.Span(3.8, 4.4, "b"), ms.Span(1.2, 1.8, "a")])
    assert second.approach()[0].time == pytest.approx(1.8)


def test_a_span_past_the_end_is_an_error():
    with pytest.raises(ms.MocapError, match=r"nobody is seen in 'kick', take at 60\.00 s"):
        ms.labelled_examples(FRAMES, [ms.Span(60, 61, "kick")], origin="take")


def test_a_span_for_a_performer_who_is_not_followed_is_an_error():
    with pytest.raises(ms.MocapError, match="--performers"):
        ms.labelled_examples(FRAMES, [ms.Span(1.2, 1.8, "kick", 2)])
