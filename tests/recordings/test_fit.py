import numpy as np
import pytest

from mocap_stream.feed.faults import restage
from mocap_stream.frames import NO_MARKERS, Clip, Frame
from mocap_stream.recordings.fit import FitCheck
from mocap_stream.recordings.loading import load_recording
from mocap_stream.space import to_stage
from tests.recordings.takes import frames_of, lying, standing

TAUGHT = [Clip.from_frames(frames_of(standing(n))) for n in (10, 20, 30)]
BODY = standing(2000)
ROLLING = "movement/03_rolling.c3d"
TWO = np.concatenate([BODY, BODY + np.array([2, 0, 0])], axis=1)


def complaints(frames, clips=TAUGHT, performers=1):
    return list(filter(None, map(FitCheck(clips, performers).add, frames)))


@pytest.mark.parametrize(
    ("points", "words"),
    [
        (BODY * 1000, "millimetres"),
        (BODY * 100, "centimetres"),
        (BODY[..., [1, 2, 0]], "--up y"),
        (to_stage(BODY, 1, "y"), "--up z"),
        (BODY + np.array([0, 0, -0.5]), "-0.50 m"),
        (BODY + np.array([0, 0, 1]), "--floor"),
        (BODY + np.array([0, 0, 0.1]), "+0.10 m"),
        (BODY[:, ::3], "marker count"),
        (TWO, "--performers"),
    ],
)
def test_misfit_is_named_once(points, words):
    (complaint,) = complaints(frames_of(points))
    assert words in complaint


def test_fitting_feeds_pass():
    assert not complaints(restage(frames_of(BODY), hide=6, ghosts=4))
    assert not complaints(frames_of(lying(0, 500)))
    assert not complaints(frames_of(TWO), performers=2)
    assert not complaints(frames_of(BODY[:, :0]))
    assert not complaints(frames_of(BODY * 1000), clips=[])


def test_real_movement_passes(data):
    taught = [Clip.from_frames(load_recording(data / "rehab/s01/sit.c3d"))]
    for name in ("movement/85_12.c3d", "movement/05_13.c3d", "rehab/s02/leg_raise.c3d", ROLLING):
        assert not complaints(restage(load_recording(data / name), hide=4, ghosts=2), taught)


def test_silhouettes_and_markers_are_not_taken_for_each_other():
    masks = [Frame(n, n / 30, NO_MARKERS, b"png") for n in range(3)]
    (complaint,) = complaints(masks)
    assert "brings silhouettes" in complaint
    (complaint,) = complaints(frames_of(BODY[:3]), [Clip.from_frames(masks)])
    assert "brings markers" in complaint
