import itertools
import time

from playwright.sync_api import expect

from mocap_stream.feed.address import FeedAddress
from mocap_stream.feed.sockets import Publisher
from mocap_stream.frames import NO_MARKERS, Frame
from tests.silhouettes.figures import masks, repetitions, write_bvh
from tests.studio.drawn import AMBER, top_of
from tools.rig import repeating, until


def test_a_silhouette_is_shown_beside_its_joints_and_can_be_taught(show, page, run):
    motion = write_bvh(show.folder / "arm.bvh", [(arm, 3, 10, 3) for arm in (10, 50, 90)])
    run("silhouettes", "build", motion, "-o", library := show.folder / "arm.library")
    pictures, numbers = [frame.mask for frame in masks(repetitions(1))], itertools.count()
    with show.serving("--teach", "--library", library), Publisher(FeedAddress(show.feed)) as feed:

        def film(pictures):
            for picture, number in zip(pictures, numbers, strict=False):
                feed.send(Frame(number, number / 25, NO_MARKERS, picture))
                time.sleep(0.02)
            until(lambda: show.all_of("/mocap/1/frame")[-1:] and last_frame() == number)

        def last_frame():
            return show.all_of("/mocap/1/frame")[-1][0]

        assert feed.wait_for_subscriber(120)
        assert show.control("/mocap/teach/start", "arm") is None
        film(pictures)
        assert show.control("/mocap/teach/stop") is None
        film(pictures[:45])
        page.goto(show.url)
        with repeating(lambda: film(pictures[40:45])):
            expect(page.locator("#headline .pose")).to_have_text("arm")
            for half in ((0, 0.45), (0.5, 1)):
                top_of(page, "#live-view", AMBER, half)
            top_of(page, "#poses canvas", AMBER)
