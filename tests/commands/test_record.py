import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
import zmq

from mocap_stream.errors import RecordingError
from mocap_stream.feed.message import encode
from mocap_stream.frames import Frame
from mocap_stream.recordings.loading import load_recording
from tests.recordings.takes import BODY

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.mocap"


@contextmanager
def recording_to(path, *options, prelude="pass"):
    """The `record` process, and a function that publishes to it."""
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.linger = 0
        feed = f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}"
        script = f"{prelude}; from mocap_stream.commands import main; main()"
        command = [sys.executable, "-c", script, "record", "-o", path, "--feed", feed, *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert socket.poll(60_000)
                yield process, socket.send
            finally:
                process.kill()


def message(number):
    return encode(Frame(number, number / 120, BODY))


def wait_for_frames(path, count):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(RecordingError):
            if len(load_recording(path)) >= count:
                return
        time.sleep(0.05)
    pytest.fail(f"{count} frames never reached the disk")


@posix
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_saves_every_frame_and_reports_what_is_missing(path, ending):
    with recording_to(path) as (process, send):
        send(b"junk")
        for number in [*range(100), *range(103, 200)]:
            send(message(number))
        wait_for_frames(path, 197)
        process.send_signal(ending)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert "at frame 103: 3 missing" in said
    assert "1 malformed" in said
    assert len(load_recording(path)) == 197


def test_frames_reach_the_disk_without_a_clean_end(path):
    with recording_to(path) as (_, send):
        for number in range(5):
            send(message(number))
        wait_for_frames(path, 5)
    assert [frame.time for frame in load_recording(path)] == [n / 120 for n in range(5)]


def test_stops_by_itself_after_seconds(path):
    with recording_to(path, "--seconds", "0.1") as (process, send):
        send(message(0))
        assert "Saved 1 frames" in process.communicate(timeout=60)[1]


@posix
def test_full_disk_is_reported_and_the_file_opens(path):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (50_000, 50_000))"
    with recording_to(path, prelude=limit) as (process, send):
        for number in range(300):
            send(message(number))
            if number == 99:
                wait_for_frames(path, 100)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert "has stopped" in said
    assert 100 <= len(list(load_recording(path))) < 300


def test_file_is_not_replaced_unasked(run, path):
    path.write_bytes(b"precious")
    assert "--force" in run("record", "-o", path, "--feed", "inproc://unused", fails=True).stderr
    assert path.read_bytes() == b"precious"
