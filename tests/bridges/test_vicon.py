import json
import socket
import threading

import numpy as np
import pytest

from mocap_stream.bridges.target import Target
from mocap_stream.bridges.vicon import packet_size
from tests.bridges.rig import (
    DEADLINE,
    Bridge,
    assert_same_points,
    body,
    simulate,
    target_of,
    wait_until,
)
from tools.simulators.vicon import PACKET, block


def split(stream):
    packets = []
    while stream:
        size = packet_size(stream[:8])
        packets.append(stream[:size])
        stream = stream[size:]
    return packets


def play(stream, count, piece):
    """The first frames that the bridge makes of these bytes, and the requests that it sends."""
    requests = bytearray()

    def serve():
        with server.accept()[0] as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            for at in range(0, len(stream), piece):
                client.sendall(stream[at : at + piece])
            while received := client.recv(4096):
                requests.extend(received)

    with socket.create_server(("127.0.0.1", 0)) as server:
        serving = threading.Thread(target=serve)
        serving.start()
        with Bridge("vicon", Target(*server.getsockname())) as bridge:
            frames = [bridge.frames.get(timeout=DEADLINE) for _ in range(count)]
        serving.join()
    return frames, split(bytes(requests))


@pytest.mark.parametrize(("up", "piece"), [("z", 5), ("y", 10_000)])
def test_streams_give_what_the_vendors_client_read_from_them(data, up, piece):
    path = data / f"packets/vicon-synthetic/server_stream_{up}up.bin"
    expected = json.loads(path.with_suffix(".expected.json").read_text())
    frames, _ = play(path.read_bytes(), len(expected), piece)
    for step, (frame, theirs) in enumerate(zip(frames, expected, strict=True)):
        assert frame.number == theirs["frame_number"]
        assert frame.time == pytest.approx(step / theirs["rate"])
        places = [place for place, _ in theirs["labeled"] + theirs["unlabeled"]]
        assert_same_points(frame.markers, np.divide(places, 1000))


def test_the_requests_are_those_of_the_vendors_client(data):
    folder = data / "packets/vicon-synthetic"
    _, stream_request, kinds, *_ = split((folder / "sdk_client_requests.bin").read_bytes())
    _, ours = play((folder / "server_stream_zup.bin").read_bytes(), 1, 10_000)
    assert ours == [kinds, stream_request]


def test_the_simulator_takes_the_requests_of_the_vendors_client(data):
    requests = (data / "packets/vicon-synthetic/sdk_client_requests.bin").read_bytes()
    with (
        simulate("vicon") as simulator,
        socket.create_connection(("127.0.0.1", simulator.port), DEADLINE) as client,
        client.makefile("rb") as received,
    ):
        client.sendall(requests)
        wait_until(lambda: simulator.requests == split(requests))
        simulator.send(body())
        expected = b"".join([simulator.greeting(), *split(requests)[3:], simulator.encode(body())])
        assert received.read(len(expected)) == expected


def test_markers_listed_as_unchanged_are_kept():
    with simulate("vicon") as simulator, Bridge("vicon", target_of(simulator)) as bridge:
        for _ in range(3):
            assert_same_points(bridge.carry(simulator, body().markers)[0].markers, body().markers)


def test_the_axis_is_not_lost_with_a_malformed_first_frame(caplog):
    with simulate("vicon", up="y") as simulator, Bridge("vicon", target_of(simulator)) as bridge:
        assert simulator.wanted.wait(DEADLINE)
        simulator.send_packet(block(PACKET, b"short"))
        got, sent = bridge.carry(simulator)
    assert "first frame is malformed" in caplog.text
    assert_same_points(got.markers, sent.markers)
