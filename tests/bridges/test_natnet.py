import re

import numpy as np
import pytest
from natnet import NatNetClient
from natnet.data_frame import DataFrame
from natnet.packet_buffer import PacketBuffer
from natnet.version import Version

from mocap_stream.bridges.natnet import NatNet, ServerInfo, decode_frame, decode_server_info
from mocap_stream.bridges.packets import unpack_datagram
from mocap_stream.bridges.session import Calibration
from mocap_stream.bridges.staging import Overrides, Stager
from mocap_stream.errors import MessageError
from tests.bridges.rig import Bridge, assert_same_points, body, simulate, target_of, wait_until
from tools.simulators.servers import datagram


def payload_of(path):
    return unpack_datagram(path.read_bytes())[1]


def frame_in(payload, version):
    """Each marker once, in Motive's own axes."""
    stager = Stager(NatNet.system, Overrides(up="z"))
    return stager.stage(decode_frame(payload, version), Calibration(), 0.0)


def read_by_the_natnet_package(payload, version):
    return DataFrame.read_from_buffer(PacketBuffer(payload), Version(*version))


@pytest.mark.parametrize(
    ("motive", "version", "number", "count"),
    [("1.5.0", (2, 5), 92881, 5), ("1.7.2", (2, 7), 411213, 5), ("1.9.0", (2, 9), 11823217, 3)],
)
def test_real_packets_of_natnet_2(data, motive, version, number, count):
    info, *payloads = map(payload_of, sorted(data.glob(f"packets/natnet-2.x/*{motive}*")))
    assert decode_server_info(info) == ServerInfo(version)
    assert len(payloads) == 2
    for step, payload in enumerate(payloads):
        frame, theirs = frame_in(payload, version), read_by_the_natnet_package(payload, version)
        assert (frame.number, len(frame.markers)) == (number + step, count)
        labeled = [marker.pos for marker in theirs.labeled_markers]
        assert_same_points(frame.markers, [*labeled, *theirs.unlabeled_marker_pos], 0)


def test_real_server_info_of_natnet_3(data):
    info = decode_server_info(payload_of(data / "packets/natnet-3.0/serverinfo_packet_v3.bin"))
    assert info == ServerInfo((3, 0), 1511, "239.255.42.99")


def test_the_greeting_is_the_vendors_but_for_the_name(data):
    theirs = (data / "packets/natnet-3.0/connect_packet_v3.bin").read_bytes()
    with simulate("natnet") as simulator, Bridge("natnet", target_of(simulator)):
        ours = wait_until(lambda: simulator.requests)[0]
    assert ours.replace(b"mocap-stream", b"NatNetLib\0\0\0") == theirs


def test_real_frames_agree_with_the_printout_of_the_vendors_client(data):
    folder = data / "packets/natnet-3.0"
    stream = (folder / "frames_518x336.bin").read_bytes()
    frames = [frame_in(stream[at + 4 : at + 336], (3, 0)) for at in range(0, len(stream), 336)]
    assert [frame.number for frame in frames] == list(range(162734, 163252))
    printed = (folder / "SampleClient_output.txt").read_text().split("FrameID : ")[1:]
    assert len(printed) == 251
    for frame, text in zip(frames, printed, strict=False):
        assert frame.number == int(text.split()[0])
        places = [place.split(",") for place in re.findall(r"\[pos=(.*?)]", text)]
        assert_same_points(frame.markers, np.array(places, float), 0.00501)


def test_a_real_occlusion_loses_the_hidden_marker_and_keeps_the_one_wrongly_flagged(data):
    payload = payload_of(data / "packets/natnet-3.0/mocapframe_packet_occluded_v3.bin")
    markers = frame_in(payload, (3, 0)).markers
    assert len(markers) == 4
    assert np.abs(markers - [-0.16848, 0.28319, 0.49081]).max(axis=1).min() > 0.01


@pytest.mark.parametrize("version", [(2, 6), (2, 11), (3, 0), (3, 1), (4, 0), (4, 1), (4, 3)])
def test_the_natnet_package_reads_the_simulator_alike(version):
    with simulate("natnet", version=version, up="z") as simulator:
        payload = simulator.encode(body(5))[4:]
    theirs = read_by_the_natnet_package(payload, version)
    seen = {marker.pos for marker in theirs.labeled_markers if marker.point_cloud_solved}
    assert len(seen) < len(theirs.labeled_markers)
    seen = list(seen | set(theirs.unlabeled_marker_pos))
    assert theirs.prefix.frame_number == 5
    assert_same_points(seen, body(5).markers, 0)
    assert_same_points(frame_in(payload, version).markers, seen, 0)
    if version >= (3, 0):  # the package misreads the time of older versions, also in real packets
        assert theirs.suffix.timestamp == body(5).time


def test_the_natnet_package_connects_to_the_simulator():
    frames = []
    with simulate("natnet") as simulator:
        client = NatNetClient(command_port=simulator.port, use_multicast=False)
        client.on_data_frame_received_event.handlers.append(frames.append)
        with client:
            assert client.protocol_version.truncate(2) == Version(4, 1)
            simulator.send(body(3))
            wait_until(lambda: client.update_sync() or frames)
    assert frames[0].prefix.frame_number == 3


def test_a_filled_in_marker_does_not_return_through_the_older_list():
    guessed = np.full(3, 0.5, "<f4").tobytes()
    with simulate("natnet", version=(3, 0), up="z") as simulator:
        payload = simulator.encode(body(0))[4:]
    first_other = payload.index(b"\x07\0\0\0" + body(0).markers[1].tobytes()) + 4
    payload = payload[:first_other] + guessed + payload[first_other + 12 :]
    assert_same_points(frame_in(payload, (3, 0)).markers, body(0).markers, 0)


def test_a_layout_that_has_changed_is_refused_rather_than_misread():
    with simulate("natnet", version=(4, 0)) as simulator, pytest.raises(MessageError):
        decode_frame(simulator.encode(body())[4:], (4, 1))


@pytest.mark.parametrize("version", [(1, 4), (5, 0)])
def test_an_unknown_version_is_refused(run, free_port, version):
    with simulate("natnet", version=version) as simulator:
        feed = f"tcp://127.0.0.1:{free_port()}"
        host = f"127.0.0.1:{simulator.port}"
        result = run("bridge", "natnet", host, "--unicast", "--feed", feed, fails=True)
    assert "speaks NatNet {}.{}".format(*version) in result.stderr


def test_a_newer_minor_version_is_read_with_a_warning(caplog):
    with (
        simulate("natnet", version=(4, 5)) as motive,
        Bridge("natnet", target_of(motive)) as bridge,
    ):
        got, sent = bridge.carry(motive)
    assert_same_points(got.markers, sent.markers)
    assert "NatNet 4.5 is newer" in caplog.text


@pytest.mark.parametrize("up", [None, "z"])
def test_the_axis_taken_is_told_unless_it_was_given(caplog, up):
    with simulate("natnet", up=up) as motive, Bridge("natnet", target_of(motive), up=up) as bridge:
        got, sent = bridge.carry(motive)
    assert_same_points(got.markers, sent.markers)
    assert ("Y is taken as up" in caplog.text) == ("add --up z" in caplog.text) == (up is None)


def test_a_unicast_stream_is_kept_alive():
    with simulate("natnet") as motive, Bridge("natnet", target_of(motive)) as bridge:
        bridge.carry(motive)
        wait_until(lambda: datagram(10) in motive.requests)
        motive.requests.clear()
        wait_until(lambda: bridge.carry(motive) and datagram(10) in motive.requests)
