import json
import socket
import time

import pytest

from mocap_stream.bridges.cortex import decode_frame
from mocap_stream.bridges.packets import unpack_datagram
from mocap_stream.bridges.target import Target
from tests.bridges.rig import (
    Bridge,
    assert_same_points,
    body,
    free_udp_port,
    simulate,
    target_of,
    wait_until,
)
from tools.simulators.cortex import GENERAL_REQUEST, HELLO_WORLD, REQUEST_FRAME
from tools.simulators.servers import datagram


@pytest.mark.parametrize("name", ["frame_minimal", "frame_full", "nimble_mock_frame"])
def test_packets_give_what_the_sdk_read_from_them(data, name):
    path = data / f"packets/cortex-synthetic/{name}.bin"
    expected = json.loads(path.with_suffix(".expected.json").read_text())
    labeled = [marker for each in expected["bodies"] for marker in each["markers"]]
    reading = decode_frame(unpack_datagram(path.read_bytes())[1])
    assert reading.number == expected["frame"]
    assert (
        reading.points[~reading.hidden].tolist()
        == [m for m in labeled if m[0] != 9999999] + expected["unidentified"]
    )


def test_a_host_that_answers_no_questions_is_read_with_the_usual_settings(data, caplog):
    hello = (data / "packets/cortex-synthetic/nimble_mock_here_i_am.bin").read_bytes()
    simulator = simulate("cortex")
    answer = simulator.answer

    def answer_like_the_mock(client, kind, payload):
        reply = answer(client, kind, payload)
        return {HELLO_WORLD: hello, GENERAL_REQUEST: None}.get(kind, reply)

    simulator.answer = answer_like_the_mock
    with simulator, Bridge("cortex", target_of(simulator)) as bridge:
        got, sent = bridge.carry(simulator)
    assert_same_points(got.markers, sent.markers)
    for taken in ("Z is taken as up", "taken as mm", "timed by their arrival"):
        assert taken in caplog.text


def test_a_late_answer_is_not_taken_for_the_next_one():
    simulator = simulate("cortex", up="y")
    answer, delays = simulator.answer, [0.55]

    def answer_late_once(client, kind, payload):
        if kind == GENERAL_REQUEST and delays:
            time.sleep(delays.pop())
        return answer(client, kind, payload)

    simulator.answer = answer_late_once
    with simulator, Bridge("cortex", target_of(simulator)) as bridge:
        got, sent = bridge.carry(simulator)
    assert_same_points(got.markers, sent.markers)


def test_frames_are_asked_for_when_the_stream_goes_elsewhere(caplog):
    with simulate("cortex") as simulator:
        target = Target("127.0.0.1", simulator.port, free_udp_port(), unicast=True)
        with Bridge("cortex", target) as bridge:
            got, sent = bridge.carry(simulator)
    assert_same_points(got.markers, sent.markers)
    assert f"nothing arrives on data port {target.data_port}" in caplog.text


def test_frames_are_asked_for_when_the_data_port_cannot_be_opened(caplog):
    with simulate("cortex") as simulator, socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", simulator.data_port))
        with Bridge("cortex", target_of(simulator)) as bridge:
            bridge.carry(simulator)
    assert f"cannot listen on data port {simulator.data_port}" in caplog.text


def test_the_frame_on_the_screen_of_an_idle_cortex_is_not_sent(caplog):
    with simulate("cortex") as simulator:
        simulator.send(body(9))
        with Bridge("cortex", target_of(simulator)) as bridge:
            wait_until(lambda: datagram(REQUEST_FRAME) in simulator.requests)
            wait_until(lambda: "No frames from Cortex" in caplog.text)
    assert bridge.frames.empty()
