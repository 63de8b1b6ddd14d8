import subprocess
import time
from itertools import islice

import pytest
import zmq

import mocap_stream as ms
from mocap_stream.feed import replay
from mocap_stream.feed.message import decode
from tests.recognition.mover import KICK, perform
from tests.results.takes import save_take
from tools.rig import COMMAND, free_feed, until


@pytest.fixture
def take(tmp_path):
    return save_take(tmp_path / "take.mocap", perform((KICK, 0.99, 0)))


def test_loops_run_on_in_number_and_time(take):
    frames = replay.in_sequence([ms.load_recording(take)], loop=True, start=0.5, end=0.6)
    numbers, times = zip(*((each.number, each.time) for each in islice(frames, 30)), strict=True)
    assert numbers == tuple(range(50, 80))
    assert times == pytest.approx([number / 100 for number in numbers])


def test_late_wake_ups_never_add_up(monkeypatch):
    class Sluggish:
        now = 0.0

        def perf_counter(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds + 0.003

    monkeypatch.setattr(replay, "time", clock := Sluggish())
    for frame in replay.paced(ms.frames_from([[]] * 72_000, 120), speed=2):
        assert 0 <= clock.now - frame.time / 2 <= 0.003 + 1e-9


def test_it_waits_for_a_subscriber_and_loses_nothing_at_speed(take, tmp_path):
    feed, log = free_feed(), tmp_path / "log"
    command = [*COMMAND, "replay", *[take] * 50, "--speed", "1000", "--hide", "4", "--feed", feed]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as playing:
        try:
            until(lambda: "Waiting" in log.read_text())
            with zmq.Context() as context, context.socket(zmq.SUB) as socket:
                socket.rcvtimeo = 60_000
                socket.subscribe(b"")
                socket.connect(feed)
                time.sleep(1)
                frames = [decode(socket.recv(), 0) for _ in range(5000)]
            assert playing.wait(60) == 0
        finally:
            playing.kill()
    assert [frame.number for frame in frames] == list(range(5000))
    assert {(len(frame.markers), frame.source) for frame in frames} == {(26, "replay")}


@pytest.mark.parametrize("options", [["--speed", "0"], ["--start", "5"], ["--end", "0"]])
def test_options_that_leave_nothing_to_play_are_refused(run, take, options):
    assert options[0] in run("replay", take, *options, "--feed", free_feed(), fails=True).stderr
