"""What holds for every decoder, whatever the bytes."""

import tracemalloc
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mocap_stream.bridges import cortex, natnet, qtm, vicon
from mocap_stream.bridges.session import Calibration
from mocap_stream.bridges.staging import Overrides, Stager
from mocap_stream.errors import MessageError
from mocap_stream.frames import Frame
from tests.bridges.rig import SESSIONS, assert_same_points, body, damaged, simulate


def decode_vicon(packet):
    objects = vicon.decode_objects(packet, {})
    vicon.decode_calibration(objects, Calibration())
    return vicon.decode_frame(objects)


# The system, its simulator's options, the length of the envelope, and the decoder.
CASES = {
    "vicon": ("vicon", {}, 0, decode_vicon),
    "cortex": ("cortex", {}, 4, cortex.decode_frame),
    "qtm": ("qtm", {}, 8, qtm.decode_frame),
    **{
        f"natnet {v}": ("natnet", {"version": v}, 4, partial(natnet.decode_frame, version=v))
        for v in [(2, 5), (2, 9), (3, 0), (4, 1)]
    },
}


@pytest.fixture(scope="module", params=CASES)
def codec(request):
    name, options, envelope, decode = CASES[request.param]

    def stage(packet):
        reading = decode(packet)
        stager = Stager(SESSIONS[name].system, Overrides(floor=1e-9))
        return reading and stager.stage(reading, Calibration(120.0), 0.0)

    with simulate(name, **options) as simulator:
        yield lambda frame: simulator.encode(frame)[envelope:], stage


@settings(max_examples=25)
@given(
    millimetres=arrays(
        int, st.tuples(st.integers(0, 40), st.just(3)), elements=st.integers(1, 9000), unique=True
    )
)
def test_any_markers_come_through_once_each(codec, millimetres):
    encode, stage = codec
    frame = Frame(1, 0.0, millimetres / 1000 - 4.0005)
    assert_same_points(stage(encode(frame)).markers, frame.markers, 2e-6)


@settings(max_examples=120)
@given(data=st.data())
def test_a_damaged_packet_gives_finite_markers_or_a_message(codec, data):
    encode, stage = codec
    with suppress(MessageError):
        if frame := stage(data.draw(damaged(encode(body(count=4))) | st.binary(max_size=200))):
            assert np.isfinite(frame.markers).all()
            assert np.isfinite(frame.time)


def test_a_packet_cut_short_never_gives_a_wrong_marker(codec):
    encode, stage = codec
    packet = encode(body())
    whole = stage(packet).markers.tolist()
    for size in range(len(packet)):
        with suppress(MessageError):
            if frame := stage(packet[:size]):
                assert all(marker in whole for marker in frame.markers.tolist())


@pytest.mark.parametrize("lie", [2**32 - 1, 2**24])
def test_a_huge_count_anywhere_costs_no_memory(codec, lie):
    encode, stage = codec
    packet, refused = encode(body(count=4)), 0
    tracemalloc.start()
    try:
        for at in range(len(packet) - 3):
            try:
                stage(packet[:at] + lie.to_bytes(4, "little") + packet[at + 4 :])
            except MessageError:
                refused += 1
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()
    assert refused


@given(st.binary(max_size=300) | st.binary(min_size=279, max_size=279))
def test_any_natnet_server_info_is_read_or_refused(payload):
    with suppress(MessageError):
        assert 0 <= natnet.decode_server_info(payload).data_port < 2**16
