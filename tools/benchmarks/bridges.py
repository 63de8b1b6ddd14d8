"""How long a bridge takes over a frame, and to come back after the capture system has restarted."""

import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing

import numpy as np
import qtm_rt
import zmq
from natnet.data_frame import DataFrame
from natnet.packet_buffer import PacketBuffer
from natnet.version import Version

from mocap_stream.bridges.cortex import Cortex
from mocap_stream.bridges.natnet import NatNet
from mocap_stream.bridges.qtm import Qtm
from mocap_stream.bridges.session import Session
from mocap_stream.bridges.staging import Overrides, Stager
from mocap_stream.bridges.target import Target
from mocap_stream.bridges.vicon import Vicon
from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.sockets import subscribe
from mocap_stream.frames import Frame
from tools.benchmarks.harness import print_table, side_by_side
from tools.simulators import SIMULATORS
from tools.simulators.servers import Simulator, UdpSimulator

RATE = 120
REPEATS = 200
OUTAGES = (0.1, 0.8, 3.0)
SESSIONS = (Vicon, Cortex, NatNet, Qtm)


def main() -> None:
    rows = [
        _decoding(label, kind, options)
        for label, kind, options in [
            ("Vicon", Vicon, {}),
            ("Cortex", Cortex, {}),
            ("NatNet 3.0", NatNet, {"version": (3, 0)}),
            ("NatNet 4.1", NatNet, {"version": (4, 1)}),
            ("QTM", Qtm, {}),
        ]
    ]
    header = ["Stream", "10 markers", "100 markers", "1,000 markers"]
    header += ["100 markers, of a 120 Hz frame (goal: under 1%)"]
    header += ["100 markers, other decoder", "Times faster (goal for NatNet: 2)"]
    print_table("Bridges: decoding a frame", header, rows)
    print(
        "\nFrom a simulator's packet to a frame in metres with Z up and each marker once; median "
        "of 7 rounds in turn. The other decoders only parse the same packet."
    )

    header = ["System", "Packet sent to frame received, median"]
    header += ["Frames flow again, worst (goal: under 2 s)"]
    print_table("Bridges: live", header, map(_live, SESSIONS))
    print(
        "\n`mocap-stream bridge` in its own process, on loopback, 100 markers at 120 Hz. The "
        f"simulator is away for {', '.join(map(str, OUTAGES))} s in turn, and the time counts "
        "from its return."
    )


def _frame(number: int, count: int) -> Frame:
    return Frame(number, number / RATE, np.random.default_rng(number).uniform(0, 2, (count, 3)))


def _free_port(kind: socket.SocketKind) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _data_port(kind: type[Session]) -> dict[str, int]:
    is_udp = issubclass(SIMULATORS[kind.system.name], UdpSimulator)
    return {"data_port": _free_port(socket.SOCK_DGRAM)} if is_udp else {}


def _decoding(label: str, kind: type[Session], options: dict) -> list[str]:
    network = _data_port(kind)
    with SIMULATORS[kind.system.name](**options, **network) as simulator:
        session = kind(Target("127.0.0.1", simulator.port, unicast=True, **network))
        with closing(session.link):
            session.begin()
            simulator.wanted.wait()
            simulator.send(_frame(0, 10))
            session.link.receive(5)  # from here on, Cortex's packets count as streamed
        packets = {count: simulator.encode(_frame(1, count)) for count in (10, 100, 1000)}
    stager = Stager(kind.system, Overrides())

    def ours(packet: bytes) -> Frame:
        return stager.stage(session.read(packet), session.calibration, 0.0)

    def repeated(work: Callable[[bytes], object], count: int) -> Callable[[], object]:
        return lambda: all(work(packets[count]) is not None for _ in range(REPEATS))

    assert all(len(ours(packet).markers) == count for count, packet in packets.items())
    sides = {str(count): repeated(ours, count) for count in packets}
    rival = {NatNet: "natnet", Qtm: "qtm-rt"}.get(kind)
    if kind is NatNet:
        version = Version(*options["version"])
        sides[rival] = repeated(
            lambda p: DataFrame.read_from_buffer(PacketBuffer(p[4:]), version), 100
        )
    elif kind is Qtm:
        sides[rival] = repeated(_read_by_qtm_rt, 100)
    taken = {side: seconds / REPEATS for side, seconds in side_by_side(sides).items()}
    row = [label, *(f"{taken[str(count)] * 1e6:.0f} us" for count in packets)]
    row.append(f"{taken['100'] * RATE:.2%}")
    if rival is None:
        return [*row, "", ""]
    return [*row, f"`{rival}` {taken[rival] * 1e6:.0f} us", f"{taken[rival] / taken['100']:.1f}"]


def _read_by_qtm_rt(packet: bytes) -> object:
    parsed = qtm_rt.QRTPacket(packet[8:])
    return parsed.get_3d_markers(), parsed.get_3d_markers_no_label()


def _live(kind: type[Session]) -> list[str]:
    name, network = kind.system.name, _data_port(kind)
    port = _free_port(socket.SOCK_DGRAM if network else socket.SOCK_STREAM)
    endpoint = f"tcp://127.0.0.1:{_free_port(socket.SOCK_STREAM)}"
    command = [sys.executable, "-m", "mocap_stream", "bridge", name, f"127.0.0.1:{port}"]
    command += ["--feed", endpoint]
    if network:
        command += ["--unicast", "--data-port", str(network["data_port"])]
    delays, recoveries = [], []
    with (
        zmq.Context() as context,
        subscribe(context, FeedAddress(endpoint)) as feed,
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as bridge,
    ):
        try:
            for outage in (0.0, *OUTAGES):
                time.sleep(outage)
                while feed.poll(0):
                    feed.recv()
                with SIMULATORS[name](("127.0.0.1", port), **network) as simulator:
                    first, *later = _play(simulator, feed, 1 + RATE // 2)
                recoveries.append(first)
                delays += later
        finally:
            bridge.kill()
    return [name, f"{statistics.median(delays) * 1e3:.2f} ms", f"{max(recoveries[1:]):.2f} s"]


def _play(simulator: Simulator, feed: zmq.Socket, count: int) -> list[float]:
    """The seconds until the first frame is on the feed, then each later frame's delay."""
    start, seconds, number = time.perf_counter(), [], 0
    while len(seconds) < count:
        if time.perf_counter() - start > 30:
            raise TimeoutError("the bridge passes no frames on")
        number += 1
        packet = simulator.encode(_frame(number, 100))
        time.sleep(1 / RATE)
        while seconds and feed.poll(0):  # a late frame must not pass for the next one
            feed.recv()
        sent = time.perf_counter()
        simulator.send_packet(packet)
        if feed.poll(1000 if seconds else 5):
            feed.recv()
            seconds.append(time.perf_counter() - (sent if seconds else start))
    return seconds
