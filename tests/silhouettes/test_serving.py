"""From a video file to OSC, through the commands that a user would type."""

import socket
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from pythonosc.osc_message import OscMessage

from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.sockets import Publisher
from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.models.file import save_model
from mocap_stream.models.model import Model
from mocap_stream.silhouettes.skeleton import JOINTS
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import demonstration
from tests.silhouettes.figures import masks, pose, repetitions
from tools.simulators.camera import film, photographed


@contextmanager
def started(*arguments):
    with subprocess.Popen([sys.executable, "-m", "mocap_stream", *map(str, arguments)]) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(feed, *options):
    """Gives a function that waits for the next message to an address."""
    with socket.socket(type=socket.SOCK_DGRAM) as osc:
        osc.bind(("127.0.0.1", 0))
        osc.settimeout(120)

        def hear(address):
            while (message := OscMessage(osc.recv(4096))).address != address:
                pass
            return message.params

        to = f"127.0.0.1:{osc.getsockname()[1]}"
        with started("serve", "--feed", feed, "--osc", to, "--control", "off", *options):
            yield hear


@pytest.fixture
def feed(free_port):
    return f"tcp://127.0.0.1:{free_port()}"


def test_a_video_gives_cues_counts_and_joints(feed, library_file, tmp_path):
    video, model = tmp_path / "show.mp4", tmp_path / "arm.model"
    save_model(teach(Model(), demonstration(masks(repetitions(2)), "arm")), model)
    person = [photographed(each, 1.1, 150) for each in repetitions(1)]
    film(video, [0 * person[0]] * 5 + person, rate=25)
    with (
        serving(feed, "--model", model, "--library", library_file) as hear,
        started("bridge", "camera", video, "--loop", "--feed", feed),
    ):
        assert hear("/mocap/1/enter") == ["arm", 1]
        joints = np.reshape(hear("/mocap/1/joints"), (len(JOINTS), 3))
        assert joints[JOINTS.index("left_wrist")] == pytest.approx([0.75, 0, 1.44], abs=0.1)
        assert hear("/mocap/1/count/arm") == [2]


def test_a_library_alone_outlasts_bad_masks_and_says_when_the_feed_ends(feed, library_file):
    good = masks([pose()])[0].mask
    with serving(feed, "--library", library_file) as hear, Publisher(FeedAddress(feed)) as sender:
        assert sender.wait_for_subscriber(120)
        for number, (png, found) in enumerate([(b"junk", 0), (good, 1), (good[:99], 0), (good, 1)]):
            sender.send(Frame(number, number / 25, NO_MARKERS, png))
            assert hear("/mocap/1/figure")[0] == found
        assert hear("/mocap/1/figure") == [0, 0]
