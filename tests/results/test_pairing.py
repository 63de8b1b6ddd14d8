import pytest

from mocap_stream.cues.events import Event
from mocap_stream.models.poses import Pose
from mocap_stream.recordings.labels import Span
from mocap_stream.results.pairing import pair_cues

SPANS = [Span(0, 1, "none"), Span(2, 3, "Sit"), Span(5, 6, "stand")]


def cue(time, label="sit", performer=1, kind="enter"):
    return Event(time, performer, kind, Pose(label, label, 1))


@pytest.mark.parametrize(
    ("time", "verdict"),
    [
        (0.5, "false"),
        (1.24, "unjudged"),
        (1.25, "answered"),
        (2.99, "answered"),
        (3.0, "unjudged"),
        (4.9, "unjudged"),
        (5.5, "false"),
    ],
)
def test_a_cue_is_judged_by_its_time(time, verdict):
    pairing = pair_cues([cue(time)], SPANS)
    assert [v for v in ("answered", "false", "unjudged") if getattr(pairing, v)] == [verdict]
    assert (SPANS[1] in pairing.missed) == (verdict != "answered")


def test_a_hold_takes_one_cue():
    pairing = pair_cues([cue(1.9), cue(1.5), cue(2.5)], SPANS)
    assert (pairing.delays, pairing.false) == ([-0.5], [cue(1.9), cue(2.5)])


def test_close_holds_take_a_cue_each():
    holds = [Span(1, 2, "sit"), Span(2.2, 3, "sit")]
    pairing = pair_cues([cue(1.6), cue(1.9)], holds)
    assert pairing.answered == [(holds[0], cue(1.6)), (holds[1], cue(1.9))]


def test_another_performers_cue_answers_nothing():
    pairing = pair_cues([cue(2.5, performer=2)], SPANS)
    assert (pairing.missed, pairing.unjudged) == (SPANS[1:], [cue(2.5, performer=2)])


def test_only_an_enter_is_a_cue():
    assert pair_cues([cue(2.5, kind="exit")], SPANS) == pair_cues([], SPANS)
