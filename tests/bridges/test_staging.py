import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mocap_stream.bridges.packets import Reading
from mocap_stream.bridges.session import Calibration
from mocap_stream.bridges.staging import Overrides, Stager
from mocap_stream.bridges.vicon import Vicon
from mocap_stream.errors import MessageError
from mocap_stream.frames import MAX_MARKERS

SAID = Calibration(100.0, 0.001, "y")


def markers_of(points, **overrides):
    reading = Reading(0, np.array(points, np.float32))
    return Stager(Vicon.system, Overrides(**overrides)).stage(reading, SAID, 0.0).markers


def times_of(numbers, arrivals, said=SAID, **overrides):
    stager = Stager(Vicon.system, Overrides(**overrides))
    return [
        stager.stage(Reading(number, np.ones((1, 3), np.float32)), said, arrival).time
        for number, arrival in zip(numbers, arrivals, strict=True)
    ]


def test_repeats_and_hidden_markers_go():
    points = [[1000, 2000, 3000], [np.nan, 1, 1], [0, 0, 0], [1000, 2000, 3000], [np.inf, 0, 0]]
    assert markers_of(points).tolist() == [[1, -3, 2]]


def test_the_user_overrides_the_system():
    assert markers_of([[100, 200, 300]], up="z", units="cm", floor=0.5).tolist() == [[1, 2, 2.5]]


def test_too_many_markers_are_refused():
    with pytest.raises(MessageError, match="over"):
        markers_of(np.arange(3 * MAX_MARKERS + 3).reshape(-1, 3))


def test_time_follows_frame_numbers_and_not_the_network():
    assert times_of([500, 501, 504], [7.0, 7.3, 7.31]) == pytest.approx([0, 0.01, 0.04])


def test_the_rate_can_be_given():
    assert times_of([0, 1], [0, 0], rate=50) == pytest.approx([0, 0.02])


@pytest.mark.parametrize("number", [500, 0, 2**31])
def test_time_goes_on_when_numbers_stick_restart_or_leap(number):
    assert times_of([500, number, number + 1], [7, 7.5, 9]) == pytest.approx([0, 0.5, 0.51])


def test_without_a_rate_frames_are_timed_by_arrival():
    assert times_of([0, 1], [7, 7.25], Calibration()) == [0, 0.25]


@given(arrays(np.int8, st.tuples(st.integers(0, 80), st.just(3)), elements=st.integers(1, 4)))
def test_each_point_is_kept_once_however_often_it_repeats(points):
    kept = markers_of(points, units="m", up="z").tolist()
    assert list(map(tuple, kept)) == list(dict.fromkeys(map(tuple, points.tolist())))
