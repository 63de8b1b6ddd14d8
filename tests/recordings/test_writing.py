import warnings

import c3d
import numpy as np
import pytest

from mocap_stream.errors import RecordingError
from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.recordings.loading import load_recording
from mocap_stream.recordings.session import Recorder
from mocap_stream.recordings.writing import save_recording
from tests.recordings.takes import frames_of, plain_csv, session, standing


def converted(source, target, **options):
    save_recording(load_recording(source, up="z", units="m", floor=0), target, **options)
    return load_recording(target)


def by_library(path):
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        return np.array([points for _, points, _ in c3d.Reader(file).read_frames()])


@pytest.mark.parametrize("suffix", [".c3d", ".trc"])
@pytest.mark.parametrize("up", "yz")
def test_names_gaps_and_places_survive(tmp_path, suffix, up):
    points = standing()[:, :3] - 2  # nothing in these shows which way is up
    points[5:9, 1] = points[20] = np.nan
    copy = converted(plain_csv(tmp_path / "a.csv", points), tmp_path / f"b{suffix}", up=up)
    assert (copy.names, copy.rate, copy.units, copy.up) == (("m0", "m1", "m2"), 100, "mm", up)
    np.testing.assert_allclose(copy.dense(), points, atol=2e-6)


def test_c3d_library_reads_what_we_write(tmp_path):
    points = standing()
    points[3, 4] = np.nan
    converted(plain_csv(tmp_path / "a.csv", points), tmp_path / "b.c3d")
    words = by_library(tmp_path / "b.c3d")
    np.testing.assert_allclose(words[..., :3], np.nan_to_num(points) * 1000, atol=0.002)
    assert np.argwhere(words[..., 3] < 0).tolist() == [[3, 4]]


def test_c3d_past_255_labels(tmp_path):
    points = np.random.default_rng(0).random((3, 600, 3))
    copy = converted(plain_csv(tmp_path / "a.csv", points), tmp_path / "b.c3d")
    assert copy.names == tuple(f"m{marker}" for marker in range(600))


def test_c3d_past_65535_frames(tmp_path):
    points = 1 + np.arange(70_001 * 3).reshape(-1, 1, 3) / 1e5
    path = tmp_path / "b.c3d"
    copy = converted(plain_csv(tmp_path / "a.csv", points), path)
    np.testing.assert_allclose(copy.dense(), points, atol=2e-6)
    assert len(by_library(path)) == 70_001

    # Other writers leave the count stuck at its limit, or let it wrap round, and say no more.
    data = path.read_bytes().replace(b"LONG_FRAMES", b"LONG_XXXXXX").replace(b"ACTUAL", b"XXXXXX")
    for last in (65_535, 70_001 % 65_536):
        path.write_bytes(data[:8] + last.to_bytes(2, "little") + data[10:])
        assert len(load_recording(path)) == 70_001


def test_cut_c3d_keeps_its_whole_frames(tmp_path, caplog):
    path = tmp_path / "b.c3d"
    converted(plain_csv(tmp_path / "a.csv", standing()), path)
    path.write_bytes(path.read_bytes()[:-5000])
    assert len(load_recording(path)) == 50
    assert "50 of the 60" in caplog.text


def test_shuffled_markers_each_keep_a_column(tmp_path):
    points, random = standing(), np.random.default_rng(0)
    shuffled = [
        points[0],
        *(random.permutation(markers[n % 2 :]) for n, markers in enumerate(points[1:])),
    ]
    copy = converted(session(tmp_path / "a.mocap", frames_of(shuffled)), tmp_path / "b.trc")
    points[2::2, 0] = np.nan
    np.testing.assert_allclose(copy.dense(), points, atol=2e-6)


def test_lost_frames_leave_empty_rows_so_that_labels_still_fit(tmp_path):
    frames = frames_of(standing())
    copy = converted(session(tmp_path / "a.mocap", frames[:20] + frames[25:]), tmp_path / "b.c3d")
    assert [frame.number for frame in copy if not len(frame.markers)] == [20, 21, 22, 23, 24]
    assert (len(copy), copy.rate) == (60, 100)


def test_copy_of_a_session_keeps_its_notes(tmp_path):
    with Recorder(tmp_path / "a.mocap", settings={"hold": 1}) as recorder:
        for frame in frames_of(standing(3)):
            recorder.add(frame)
            recorder.note("control", address="/mocap/reset")
    original = load_recording(recorder.path)
    copy = converted(recorder.path, tmp_path / "b.mocap")
    assert (copy.notes, copy.date, copy.settings) == (original.notes, original.date, {"hold": 1})


def test_silhouettes_fit_no_marker_format(tmp_path):
    source = session(tmp_path / "a.mocap", [Frame(0, 0, NO_MARKERS, b"PNG")])
    with pytest.raises(RecordingError, match="silhouettes"):
        converted(source, tmp_path / "b.c3d")
    assert not (tmp_path / "b.c3d").exists()
