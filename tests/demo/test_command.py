import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest

from mocap_stream.demo.postures import POSES
from tools.rig import COMMAND, Ear


@contextmanager
def demo(folder, *options):
    """Its temporary files go to the folder, and must be gone once it ends."""
    environment = {**os.environ, "TMPDIR": str(folder), "PYTHONUTF8": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    command = [*COMMAND, "demo", *options]
    with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()
    assert not list(folder.iterdir())


def test_it_prints_and_sends_a_cue_within_two_seconds_and_ends_by_itself(tmp_path):
    with Ear() as ear, demo(tmp_path, "--seconds", "2", "--osc", ear.address) as process:
        printed, log = process.communicate()
    assert process.returncode == 0, log
    assert "synthetic" in log
    assert "/mocap/1/enter arms-wide 1\n" in printed
    assert "/mocap/1/exit arms-wide stopped" in printed
    assert ear.all_of("/mocap/1/enter") == [["arms-wide", 1]]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these to one process")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_offers_the_studio_until_a_signal_stops_it(tmp_path, stop):
    with demo(tmp_path) as process:
        url = next(found[1] for line in process.stderr if (found := re.match("Studio: (.*)", line)))
        with build_opener(ProxyHandler({})).open(url) as page:
            assert page.headers.get_content_type() == "text/html"
        assert any("/enter" in line for line in process.stdout)
        process.send_signal(stop)
        assert any("/exit" in line for line in process.stdout)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 0


def test_the_saved_model_cues_each_pose_of_the_other_take(run, tmp_path):
    run("demo", "--save", tmp_path)
    events = run("classify", tmp_path / "dance.model", tmp_path / "dance.mocap", "--events")
    assert re.findall(",enter,(.*),", events.stdout) == [*POSES] * 2
    assert (tmp_path / "lesson.labels.csv").exists()


def test_saving_replaces_nothing(run, tmp_path):
    (tmp_path / "dance.model").write_text("mine")
    assert "already exists" in run("demo", "--save", tmp_path, fails=True).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("options", [("--seconds", 0), ("--seconds", "nan"), ("--osc", "desk")])
def test_bad_options_are_refused(run, options):
    assert "Error: " in run("demo", *options, fails=True).stderr
