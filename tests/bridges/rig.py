"""A bridge in a thread, and ways to compare what it sends."""

import queue
import socket
import threading
import time

import numpy as np
from hypothesis import strategies as st

from mocap_stream.bridges.cortex import Cortex
from mocap_stream.bridges.natnet import NatNet
from mocap_stream.bridges.qtm import Qtm
from mocap_stream.bridges.relay import Relay
from mocap_stream.bridges.staging import Overrides
from mocap_stream.bridges.target import Target
from mocap_stream.bridges.vicon import Vicon
from mocap_stream.frames import Frame, visible
from tools.rig import free_port, until
from tools.simulators import SIMULATORS

SESSIONS = {"vicon": Vicon, "cortex": Cortex, "natnet": NatNet, "qtm": Qtm}
UDP = ("cortex", "natnet")
DEADLINE = 30


def body(number=0, count=12, rate=120.0):
    """A frame of markers that no other frame has, one of them hidden."""
    markers = np.random.default_rng(number).uniform([-2, -2, 0], [2, 2, 2], (count, 3))
    markers[number % count] = np.nan
    return Frame(number, number / rate, markers)


def assert_same_points(found, expected, tolerance=1e-6):
    found, expected = np.reshape(found, (-1, 3)), visible(np.reshape(expected, (-1, 3)))
    assert len(found) == len(expected)
    for point in expected:
        assert np.abs(found - point).max(axis=1).min() <= tolerance, point


def wait_until(condition):
    return until(condition, DEADLINE)


def free_udp_port():
    return free_port(socket.SOCK_DGRAM)


def simulate(name, port=0, **options):
    if name in UDP:
        options.setdefault("data_port", free_udp_port())
    return SIMULATORS[name](("127.0.0.1", port), **options)


def target_of(simulator):
    data_port = getattr(simulator, "data_port", None)
    return Target("127.0.0.1", simulator.port, data_port, unicast=True)


class Bridge:
    def __init__(self, name, target, **overrides):
        self.frames, self.status = queue.SimpleQueue(), []
        self._relay = Relay(
            SESSIONS[name],
            target,
            Overrides(**overrides),
            send=self.frames.put,
            show=self.status.append,
        )
        self._thread = threading.Thread(target=self._relay.run)
        self._offered = 0

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._relay.stop()
        self._thread.join()

    def carry(self, simulator, markers=None):
        """Sends frames until one of them has come through. Returns it, and what was sent."""
        sent, deadline = {}, time.monotonic() + DEADLINE
        while time.monotonic() < deadline:
            self._offered += 1
            frame = body(self._offered, rate=simulator.rate)
            if markers is not None:
                frame = Frame(frame.number, frame.time, markers)
            sent[frame.number] = frame
            simulator.send(frame)
            try:
                while True:
                    got = self.frames.get(timeout=0.01)
                    if original := sent.get(got.number - (got.source == "vicon")):
                        return got, original
            except queue.Empty:
                pass
        raise AssertionError("no frame came through")


@st.composite
def damaged(draw, packet):
    """The packet with some words replaced by lies, and perhaps cut short."""
    data = bytearray(packet)
    lies = st.sampled_from([0, 1, 7, 8, 2**16, 2**31 - 1, 2**31, 2**32 - 1, 0x7F800001, 0x7F7FFFFF])
    for at in draw(st.lists(st.integers(0, len(data) - 4), max_size=4)):
        data[at : at + 4] = draw(lies | st.integers(0, 2**32 - 1)).to_bytes(4, "little")
    return bytes(data[: draw(st.none() | st.integers(0, len(data)))])
