import os
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from mocap_stream.clock import FrameClock
from mocap_stream.errors import RecordingError
from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.recordings.loading import load_recording
from mocap_stream.recordings.recording import Note
from mocap_stream.recordings.session import Recorder
from tests.recordings.takes import BODY, frames_of, session, standing


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.mocap"


def test_frames_come_back_exactly(path):
    start, points = 1.8e9, standing(700)
    sent = [Frame(n + 50, start + n / 120, each, None, "vicon") for n, each in enumerate(points)]
    recording = load_recording(session(path, sent))
    assert (len(recording), recording.markers, recording.missed) == (700, len(BODY), 0)
    assert recording.rate == pytest.approx(120, abs=0.01)
    for number, (frame, original) in enumerate(zip(recording, sent, strict=True)):
        assert (frame.number, frame.time, frame.source) == (number, original.time - start, "vicon")
        assert frame.markers.tobytes() == original.markers.tobytes()


def test_pipeline_clock_runs_as_it_did_live(path):
    times = [5.0, 5.01, 5.02, 0.0, 0.01, 0.01, 7.0, 7.01, 1.8e9, 1.8e9 + 0.01, 3.0]
    saved = [
        frame.time for frame in load_recording(session(path, (Frame(0, t, BODY) for t in times)))
    ]
    assert saved == sorted(saved)
    assert saved[-1] < 10
    live, replayed = FrameClock(), FrameClock()
    for one, other in zip(times, saved, strict=True):
        assert (live.advance(one), live.after_gap) == (replayed.advance(other), replayed.after_gap)


def test_gaps_are_counted_but_restarts_are_not(path):
    with Recorder(path) as recorder:
        for index, number in enumerate([7, 8, 11, 11, 0, 2, 10**30]):
            recorder.add(Frame(number, index / 100, BODY))
    assert recorder.missed == load_recording(path).missed == 3


def test_version_1_still_opens():
    recording = load_recording(Path(__file__).with_name("version-1.mocap"))
    assert (recording.date.year, recording.settings) == (2027, {"hold": 0.2})
    assert recording.notes == [
        Note(2, 0.5, "control", {"address": "/mocap/mute", "arguments": [1]})
    ]
    assert [(f.time, f.markers.tolist(), f.mask, f.source) for f in recording] == [
        (0, [[1, 2, 3], [4, 5, 6]], None, "vicon"),
        (0.5, [], None, "vicon"),
        (1, [], b"PNG", "camera"),
    ]


def test_settings_notes_and_masks_are_kept(path):
    with Recorder(path, settings={"hold": 0.2}) as recorder:
        recorder.note("control", address="/mocap/reset")
        recorder.add(Frame(0, 0, NO_MARKERS, b"PNG"))
        recorder.add(Frame(1, 0.5, [[np.nan, 0, 0], [1, 2, 3]]))
        recorder.note("control", address="/mocap/mute")
    recording = load_recording(path)
    assert (recording.settings, recording.date.tzinfo is not None) == ({"hold": 0.2}, True)
    assert [(note.frame, note.time) for note in recording.notes] == [(0, 0), (2, 0.5)]
    assert [(frame.mask, len(frame.markers)) for frame in recording] == [(b"PNG", 0), (None, 1)]


def test_later_version_is_refused(path):
    data = bytearray(session(path, frames_of(standing())).read_bytes())
    data[8] = 2
    path.write_bytes(data)
    with pytest.raises(RecordingError, match="version 2"):
        load_recording(path)


@pytest.mark.parametrize("tail", [b"", bytes(50_000)], ids=["cut", "zeros"])
def test_unfinished_file_keeps_its_whole_chunks(path, tail):
    data = session(path, frames_of(standing(1000))).read_bytes()
    path.write_bytes(data[:-100_000] + tail)
    recording = load_recording(path)
    assert 400 < len(recording) == len(list(recording)) < 1000


def test_damage_loses_only_its_own_chunk(path, caplog):
    data = bytearray(session(path, frames_of(standing(1000))).read_bytes())
    data[len(data) // 3] ^= 1
    path.write_bytes(data)
    counts = [len(frame.markers) for frame in load_recording(path)]
    assert (len(counts), counts[-1]) == (1000, len(BODY))
    assert 0 < counts.count(0) <= 256
    assert "damaged" in caplog.text


def test_reading_picks_up_again_after_a_damaged_head(path):
    data = bytearray(session(path, frames_of(standing(1000))).read_bytes())
    data[data.index(b"frames")] ^= 1
    path.write_bytes(data)
    frames = list(load_recording(path))
    assert (len(frames) >= 1000 - 256, frames[-1].time) == (True, 9.99)


def test_nothing_is_overwritten_unasked(path):
    path.write_bytes(b"precious")
    with pytest.raises(RecordingError, match="exists"):
        Recorder(path)
    Recorder(path, overwrite=True).close()  # no frame came
    assert path.read_bytes() == b"precious"


def test_stalled_disk_does_not_hold_up_the_caller(path, monkeypatch):
    stalled, released = threading.Event(), threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: stalled.set() or released.wait(60))
    first, *others = frames_of(standing())
    with Recorder(path) as recorder:
        recorder.add(first)
        assert stalled.wait(60)
        for frame in others:
            recorder.add(frame)
        assert len(load_recording(path)) == 1
        released.set()
    assert len(load_recording(path)) == 60


def test_long_session_is_small_and_streamed(path):
    markers, frames = np.random.default_rng(0).random((50, 3)), 120 * 240
    session(path, (Frame(number, number / 120, markers) for number in range(frames)))
    assert path.stat().st_size * 3600 / 240 < 300e6
    tracemalloc.start()
    assert sum(1 for _ in load_recording(path)) == frames
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 8
