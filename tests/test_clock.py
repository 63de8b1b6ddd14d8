from hypothesis import given
from hypothesis import strategies as st

from mocap_stream.clock import LONGEST_GAP, FrameClock


def test_rounding_never_adds_up():
    clock = FrameClock()
    assert [clock.advance(500 + number / 120) for number in range(120 * 600 + 1)][-1] == 600


def test_a_jump_back_counts_as_one_frame():
    clock = FrameClock()
    assert [clock.advance(time) for time in (7.0, 7.01, 0.0, 0.01)] == [0, 0.01, 0.02, 0.03]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)))
def test_any_times_give_small_steps_forwards(times):
    clock = FrameClock()
    for time in times:
        before = clock.now
        assert 0 <= clock.advance(time) - before <= LONGEST_GAP + 1e-5
