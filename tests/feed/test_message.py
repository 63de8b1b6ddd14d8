import math

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap_stream.errors import MessageError
from mocap_stream.feed.message import decode, encode
from mocap_stream.frames import MAX_MARKERS, Frame, visible


def read(**message):
    return decode(msgpack.packb({"frame": 3, **message}), arrival=9.0)


def test_a_frame_comes_back_as_it_was_sent():
    frame = decode(encode(Frame(3, 0.25, [[1, 2, math.nan]], source="rig")), 0)
    assert (frame.number, frame.time, frame.source) == (3, 0.25, "rig")
    assert np.array_equal(frame.markers, [[1, 2, math.nan]], equal_nan=True)


def test_arrays_in_other_units_and_axes_are_converted():
    frame = read(markers=[[1000, 2000, 3000]], units="MM", up="y", unknown={1: 2})
    assert (frame.markers.tolist(), frame.time) == ([[1, -3, 2]], 9.0)


def test_nil_stands_for_a_key_left_out_or_a_hidden_marker():
    unset = dict.fromkeys(["time", "units", "up", "source", "markers", "mask"])
    assert read(**unset | {"mask": b"png"}).mask == b"png"
    frame = read(**unset | {"markers": [[1, 2, 3], None, [None] * 3]})
    assert visible(frame.markers).tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    "message",
    [
        {},
        {"markers": b"12345"},
        {"markers": bytes(12 * (MAX_MARKERS + 1))},
        {"markers": [[1, 2]]},
        {"markers": [], "time": math.inf},
        {"markers": [], "units": "ft"},
        {"markers": [], "frame": "one"},
    ],
)
def test_a_malformed_message_is_refused(message):
    with pytest.raises(MessageError):
        read(**message)


ANYTHING = st.recursive(
    st.none() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
)
KEYS = st.sampled_from(["frame", "time", "markers", "mask", "units", "up", "source"])


@given(
    st.dictionaries(KEYS, ANYTHING).map(lambda keys: msgpack.packb({"frame": 1} | keys))
    | st.binary()
)
def test_any_message_gives_a_sound_frame_or_a_message_error(data):
    try:
        frame = decode(data, 0.0)
    except MessageError:
        return
    assert (frame.markers.dtype, frame.markers.shape[1]) == (np.float32, 3)
    assert math.isfinite(frame.time)
