"""Multicast on the systems' usual ports and groups, between network namespaces made for the test.

Run as a script, this file is one of the two machines.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mocap_stream.bridges.target import Target
from tests.bridges.rig import Bridge, assert_same_points, body
from tools.simulators import SIMULATORS

CAPTURE_PC, STAGE_PC = "10.77.0.1", "10.77.0.2"
GROUPS = {"cortex": "225.1.1.1", "natnet": "239.255.42.99", "natnet-2": "239.255.42.99"}
THIS = [sys.executable, "-m", "tests.bridges.test_multicast"]
PRIVATE = ["unshare", "--user", "--map-root-user", "--net"]
PROBE = ["ip", "link", "add", "type", "veth"]


@pytest.mark.parametrize("case", GROUPS)
def test_frames_cross_a_network_by_multicast(case):
    if (
        not shutil.which("unshare")
        or subprocess.run([*PRIVATE, *PROBE], capture_output=True).returncode
    ):
        pytest.skip("this machine does not permit network namespaces with veth links")
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [*PRIVATE, *THIS, "stage", case], cwd=root, capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == "20 frames\n"


def ip(*commands):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def stage_pc(case):
    with subprocess.Popen(
        ["unshare", "--net", *THIS, "capture", case], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as capture:
        try:
            capture.stdout.readline()
            # The default route leads elsewhere, as on a laptop that also has Wi-Fi.
            ip(
                f"link add stage type veth peer name capture netns {capture.pid}",
                f"address add {STAGE_PC}/24 dev stage",
                "link set stage up",
                "link add wifi type veth peer name router",
                "address add 10.78.0.2/24 dev wifi",
                "link set wifi up",
                "link set router up",
                "route add default dev wifi",
            )
            capture.stdin.close()
            with Bridge(case.removesuffix("-2"), Target(CAPTURE_PC, 1510)) as bridge:
                frames = [bridge.frames.get(timeout=30) for _ in range(20)]
        finally:
            capture.kill()
    for frame in frames:
        assert_same_points(frame.markers, body(frame.number).markers)
    print(len({frame.number for frame in frames}), "frames")


def capture_pc(case):
    print("ready", flush=True)
    sys.stdin.read()
    ip(f"address add {CAPTURE_PC}/24 dev capture", "link set capture up")
    options = {"version": (2, 9)} if case == "natnet-2" else {}
    kind = SIMULATORS[case.removesuffix("-2")]
    with kind((CAPTURE_PC, 1510), group=GROUPS[case], **options) as simulator:
        for number in range(6000):
            # Not `send`, which would leave Cortex a frame to give to a bridge that polls.
            simulator.send_packet(simulator.encode(body(number)))
            time.sleep(0.01)


if __name__ == "__main__":
    {"stage": stage_pc, "capture": capture_pc}[sys.argv[1]](sys.argv[2])
