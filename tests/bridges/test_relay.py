"""What every bridge does, against its simulator."""

import re
import socket
import struct
import sys
from contextlib import ExitStack

import pytest

from mocap_stream.bridges.session import Session
from mocap_stream.bridges.target import Target
from tests.bridges.rig import (
    SESSIONS,
    UDP,
    Bridge,
    assert_same_points,
    body,
    simulate,
    target_of,
    wait_until,
)
from tools.simulators import SIMULATORS

every_system = pytest.mark.parametrize("name", SESSIONS)


@pytest.mark.parametrize(
    ("name", "up"),
    [(name, up) for name in ("vicon", "cortex", "qtm") for up in SIMULATORS[name].up_axes],
)
def test_the_axis_that_the_system_reports_is_turned_to_z(caplog, name, up):
    with simulate(name, up=up) as simulator, Bridge(name, target_of(simulator)) as bridge:
        got, sent = bridge.carry(simulator)
    assert_same_points(got.markers, sent.markers)
    assert got.source == name
    assert f"120 Hz, mm, {up.upper()} up" in caplog.text
    assert "does not report" not in caplog.text


@pytest.mark.parametrize("name", UDP)
def test_the_units_that_the_system_reports_are_turned_to_metres(name):
    simulator = simulate(name)
    simulator.scale = 0.0254
    with simulator, Bridge(name, target_of(simulator)) as bridge:
        got, sent = bridge.carry(simulator)
    assert_same_points(got.markers, sent.markers)


@pytest.mark.parametrize("name", ["vicon", *UDP])
def test_a_change_of_rate_is_noticed(caplog, name):
    with simulate(name) as simulator, Bridge(name, target_of(simulator)) as bridge:
        bridge.carry(simulator)
        simulator.rate = 240.0
        wait_until(lambda: bridge.carry(simulator) and "240 Hz" in caplog.text)


@every_system
def test_a_bridge_may_start_first_and_outlives_a_restart(caplog, name):
    with simulate(name) as simulator:
        target = target_of(simulator)
    options = {"data_port": target.data_port} if name in UDP else {}
    with Bridge(name, target) as bridge:
        wait_until(lambda: SESSIONS[name].system.if_no_answer in caplog.text)
        times = []
        for _ in range(2):
            with simulate(name, target.port, **options) as simulator:
                got, sent = bridge.carry(simulator)
            assert_same_points(got.markers, sent.markers)
            times.append(got.time)
    assert times[1] > times[0]


@every_system
def test_silence_names_the_setting_to_check_once(caplog, monkeypatch, name):
    monkeypatch.setattr(Session, "patience", 0.5)
    advice = SESSIONS[name].system.if_no_frames
    with simulate(name) as simulator, Bridge(name, target_of(simulator)):
        wait_until(lambda: advice in caplog.text)
        simulator.wanted.clear()
        wait_until(simulator.wanted.is_set)
    assert caplog.text.count(advice) == 1


@pytest.mark.parametrize(
    ("markers", "advice"),
    [([], "turn on Labeled Markers"), ([[1, 1, -1], [1, 2, 1]], "under the floor")],
)
def test_markers_that_look_wrong_are_pointed_out(caplog, markers, advice):
    with simulate("natnet") as simulator, Bridge("natnet", target_of(simulator)) as bridge:
        wait_until(lambda: bridge.carry(simulator, markers) and advice in caplog.text)


def test_rate_and_marker_count_are_shown(caplog):
    with simulate("qtm") as simulator, Bridge("qtm", target_of(simulator)) as bridge:
        wait_until(lambda: bridge.carry(simulator) and bridge.status)
    assert re.fullmatch(r"[\d.]+ frames/s, 11 markers", bridge.status[0])
    assert "under the floor" not in caplog.text


@every_system
def test_a_lying_packet_is_skipped_and_the_stream_goes_on(caplog, name):
    with simulate(name) as simulator, Bridge(name, target_of(simulator)) as bridge:
        bridge.carry(simulator)
        packet = simulator.encode(body())
        simulator.send_packet(packet[:8].ljust(len(packet), b"\xff"))
        wait_until(lambda: "Skipped a malformed packet" in caplog.text)
        got, sent = bridge.carry(simulator)
    assert_same_points(got.markers, sent.markers)


@pytest.mark.parametrize(
    ("name", "header", "reason"),
    [
        ("vicon", struct.pack("<II", 0x1A2B0001, 2**32 - 1), "announced a packet of"),
        ("vicon", b"HTTP/1.1", "not DataStream"),
        ("qtm", struct.pack("<II", 0, 4), "announced a packet of 0 bytes"),
        ("qtm", struct.pack("<II", 2**31, 3), "announced a packet of"),
    ],
)
def test_a_stream_that_has_lost_its_place_is_opened_again(caplog, name, header, reason):
    with simulate(name) as simulator, Bridge(name, target_of(simulator)) as bridge:
        bridge.carry(simulator)
        simulator.send_packet(header)
        bridge.carry(simulator)
    assert reason in caplog.text


@pytest.mark.parametrize("name", ["vicon", "qtm"])
def test_a_server_that_never_speaks_is_given_up_on(caplog, monkeypatch, name):
    monkeypatch.setattr(Session, "patience", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute, Bridge(name, Target(*mute.getsockname())):
        wait_until(lambda: "accepts the connection but" in caplog.text)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address")
def test_frames_from_another_machine_are_dropped_and_mentioned(caplog):
    with ExitStack() as stack:
        simulator = stack.enter_context(simulate("natnet"))
        bridge = stack.enter_context(Bridge("natnet", target_of(simulator)))
        other = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        other.bind(("127.0.0.2", 0))
        place = ("127.0.0.1", simulator.data_port)
        packet = simulator.encode(body())
        wait_until(lambda: other.sendto(packet, place) and "from 127.0.0.2" in caplog.text)
    assert bridge.frames.empty()


@pytest.mark.parametrize(
    ("name", "kinds", "questions"),
    [
        ("natnet", {0, 2, 10}, {b"FrameRate", b"UnitsToMillimeters"}),
        (
            "cortex",
            {0, 12, 14},
            {b"GetContextFrameRate", b"GetConversionToMillimeters", b"GetUpAxis"},
        ),
    ],
)
def test_a_bridge_only_asks(name, kinds, questions):
    with simulate(name) as simulator, Bridge(name, target_of(simulator)) as bridge:
        wait_until(lambda: bridge.carry(simulator) and bridge.status)
    assert {request[0] for request in simulator.requests} <= kinds
    texts = {request[4:-1] for request in simulator.requests if request[0] in (2, 14)}
    assert texts == questions
