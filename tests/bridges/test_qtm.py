import asyncio
from xml.etree import ElementTree

import numpy as np
import pytest
import qtm_rt

from mocap_stream.bridges.qtm import decode_calibration, decode_frame
from mocap_stream.bridges.session import Calibration
from tests.bridges.rig import (
    DEADLINE,
    Bridge,
    assert_same_points,
    body,
    simulate,
    target_of,
    wait_until,
)
from tools.simulators.qtm import ERROR, EVENT, NO_MORE_DATA, packet


async def read_by_the_vendors_client(simulator, frame):
    packets = asyncio.Queue()
    async with asyncio.timeout(DEADLINE):
        connection = await qtm_rt.connect("127.0.0.1", simulator.port, timeout=DEADLINE)
        parameters = await connection.get_parameters(["general", "3d"])
        streaming = asyncio.create_task(
            connection.stream_frames("allframes", ["3d", "3dnolabels"], packets.put_nowait)
        )
        await asyncio.to_thread(simulator.wanted.wait, DEADLINE)
        simulator.send(frame)
        await streaming
    connection.disconnect()
    return ElementTree.fromstring(parameters), packets.get_nowait()


async def test_the_vendors_client_reads_the_simulator_alike():
    with simulate("qtm", rate=100.0) as simulator:
        parameters, theirs = await read_by_the_vendors_client(simulator, body(3))
    assert parameters.findtext("General/Frequency") == "100"
    assert parameters.findtext("The_3D/AxisUpwards") == "+Z"
    markers = theirs.get_3d_markers()[1] + theirs.get_3d_markers_no_label()[1]
    places = np.array([(marker.x, marker.y, marker.z) for marker in markers])
    assert_same_points(body(3).markers[np.arange(12) != 3], places / 1000)
    ours = decode_frame(theirs.data)
    assert (ours.number, ours.seconds) == (theirs.framenumber, theirs.timestamp / 1e6) == (3, 0.025)
    np.testing.assert_array_equal(ours.points, places)


async def test_the_requests_are_those_of_the_vendors_client():
    with simulate("qtm") as theirs:
        await read_by_the_vendors_client(theirs, body())
    with simulate("qtm") as ours, Bridge("qtm", target_of(ours)) as bridge:
        bridge.carry(ours)
    assert ours.requests == theirs.requests


def test_an_older_qtm_is_asked_for_an_older_protocol():
    simulator = simulate("qtm")
    simulator.newest_version = 13
    with simulator, Bridge("qtm", target_of(simulator)) as bridge:
        bridge.carry(simulator)
    assert any(b"version 1.13" in request for request in simulator.requests)


def test_a_qtm_too_old_is_refused(run, free_port):
    with simulate("qtm") as simulator:
        simulator.newest_version = 7
        feed = f"tcp://127.0.0.1:{free_port()}"
        result = run("bridge", "qtm", f"127.0.0.1:{simulator.port}", "--feed", feed, fails=True)
    assert "Update QTM" in result.stderr


def test_settings_are_read_again_when_they_change(caplog):
    with simulate("qtm") as simulator, Bridge("qtm", target_of(simulator)) as bridge:
        bridge.carry(simulator)
        simulator.up = "-y"
        simulator.send_packet(packet(EVENT, b"\x0b"))
        wait_until(lambda: bridge.carry(simulator) and "-Y up" in caplog.text)
        got, sent = bridge.carry(simulator)
    assert_same_points(got.markers, sent.markers)


def test_unknown_events_and_packets_are_passed_over(caplog):
    with simulate("qtm") as simulator, Bridge("qtm", target_of(simulator)) as bridge:
        bridge.carry(simulator)
        simulator.send_packet(packet(EVENT, b"\x63") + packet(99, b"new") + packet(NO_MORE_DATA))
        bridge.carry(simulator)
    assert "Still trying" not in caplog.text


def test_an_error_from_qtm_is_passed_on(caplog):
    with simulate("qtm") as simulator, Bridge("qtm", target_of(simulator)) as bridge:
        bridge.carry(simulator)
        simulator.send_packet(packet(ERROR, b"Out of film\x1b\0"))
        wait_until(lambda: r"it says 'Out of film\x1b'" in caplog.text)


@pytest.mark.parametrize(
    ("xml", "rate", "up"),
    [
        (
            b"<Frequency>\n 59.94 </Frequency><Name>\xe5</Name><AxisUpwards>-X</AxisUpwards>",
            59.94,
            "-x",
        ),
        (b"<Frequency>0</Frequency><AxisUpwards>sideways</AxisUpwards>", None, None),
    ],
)
def test_parameters(xml, rate, up):
    assert decode_calibration(xml) == Calibration(rate, 0.001, up)
