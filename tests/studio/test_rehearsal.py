"""From no model to sound: real takes, a real browser, and Pure Data running our patch."""

import re
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from mocap_stream.models.file import load_model
from mocap_stream.recordings.labels import labels_path, read_labels
from mocap_stream.recordings.loading import load_recording
from mocap_stream.recordings.session import Recorder
from tools.rig import until

PATCH = Path(__file__).parents[2] / "configs" / "poses.pd"


def excerpt(take, first, last, folder):
    """A recording of these repetitions, counted from 1, cut in the rests around them."""
    holds = [span for span in read_labels(labels_path(take)) if span.label != "none"]
    start = (holds[first - 2].end + holds[first - 1].start) / 2 if first > 1 else 0
    end = (holds[last - 1].end + holds[last].start) / 2
    with Recorder(path := folder / f"{take.stem}-{first}.mocap") as recorder:
        for frame in load_recording(take):
            if start <= frame.time < end:
                recorder.add(frame)
    return path


@pytest.fixture
def pure_data(program, free_port, tmp_path):
    """Its OSC address, and a function that gives what one of the patch's prints has shown."""
    port, log = free_port(socket.SOCK_DGRAM), tmp_path / "pd.log"
    options = ["-nogui", "-nosound", "-nomidi", "-noprefs", "-nrt", "-send", f"mocap-port {port}"]

    def printed(name):
        return re.findall(f"^{name}: (?:list )?(.*)$", log.read_text(), re.MULTILINE)

    with (
        log.open("wb") as file,
        subprocess.Popen([program("pd"), *options, PATCH], stderr=file) as pd,
    ):
        try:
            until(lambda: printed("listening"))
            yield f"127.0.0.1:{port}", printed
        finally:
            pd.terminate()


def test_poses_taught_in_the_browser_and_over_osc_reach_pure_data(show, page, data, run, pure_data):
    squat, raised = (data / "rehab/s01" / name for name in ("deep_squat.c3d", "leg_raise.c3d"))
    address, printed = pure_data

    def replay(take, first, last):
        recording = excerpt(take, first, last, show.folder)
        run("replay", recording, "--feed", show.feed, "--speed", 2)

    with show.serving("--teach", "--osc", address):
        assert not show.model.exists()
        page.goto(show.url)
        page.get_by_label("Teach a pose").fill("grand plié")
        page.get_by_label("Countdown").select_option("none")
        page.get_by_label("Watch for").select_option("until I stop")
        page.get_by_role("button", name="Teach", exact=True).click()
        expect(page.locator("#lesson-prompt")).to_have_text("Show grand plié")
        replay(squat, 1, 2)
        page.get_by_role("button", name="Stop and learn").click()
        expect(page.locator("#toast")).to_have_text("Learned “grand plié”.")

        assert show.control("/mocap/teach/start", "battement") is None
        replay(raised, 1, 2)
        assert show.control("/mocap/teach/stop") is None
        assert show.all_of("/mocap/1/enter") == []

        replay(squat, 6, 8)
        replay(raised, 6, 8)
        expect(page.locator("#poses .count")).to_have_text(["3", "3"])
    until(lambda: len(printed("exit")) == 6)
    assert printed("enter") == ["grand-plie 1"] * 3 + ["battement 2"] * 3
    assert "1" in printed("sounding")
    assert [pose.label for pose in load_model(show.model).poses] == ["grand plié", "battement"]
