"""Real exports, against what their list of sources says of them."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.bearings import find_bearings
from mocap_stream.recordings.formats import c3d
from mocap_stream.recordings.loading import describe_recording, load_recording

REFUSED = {"v1.23_rigidbodies_only.csv": "no markers", "leg_swing_2010.tsv": "--up"}


def test_every_sample_opens_with_its_frames_and_rate(data):
    with (data / "SOURCES.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["frames"]]
    rows = [row for row in rows if not row["file"].startswith("video")]
    assert len(rows) > 70
    for row in rows:
        path = data / row["file"]
        if path.name in REFUSED:
            with pytest.raises(RecordingError, match=REFUSED[path.name]):
                load_recording(path)
            continue
        recording = load_recording(path)
        assert len(recording) == int(row["frames"]), path
        assert recording.rate == pytest.approx(float(row["rate"]), abs=0.01), path


def test_exercises_show_their_up_axis(data):
    takes = list(data.glob("rehab*/*/*.c3d"))
    assert len(takes) > 50
    for path in takes:
        tracks = replace(c3d.read(path), units=None, usual_up=None)
        found = find_bearings(tracks, None, None, None)
        assert (found.units, found.up, found.likely_floor) == ("mm", "z", None), path


@pytest.mark.parametrize(
    ("name", "markers", "units", "up"),
    [
        ("movement/05_13.c3d", 41, "mm", "z"),  # of 330 points
        ("movement/HDM_bd_05-01_01_120.c3d", 41, "mm", "z"),  # and three copies
        ("movement/03_rolling.c3d", 53, "mm", "z"),
        ("movement/S09_KneeltoRun02.c3d", 70, "mm", "z"),
        ("movement/kinematics_tennis_serve_2players.c3d", 78, "m", "z"),
        ("formats/c3d/motion_analysis_Walk1.c3d", 25, "mm", "z"),  # and 16 virtual ones
        ("formats/c3d/motion_analysis_gait_dec.c3d", 33, "mm", "z"),
        ("formats/c3d/optitrack_mocap36.c3d", 36, "mm", "z"),
        ("formats/c3d/phoenix_dance.c3d", 40, "mm", "x"),
        ("formats/c3d/vicon_nexus_model_outputs_unlabeled.c3d", 78, "mm", "z"),
        ("formats/vicon_csv/old_style_static.csv", 39, "mm", "z"),
        ("formats/motive_csv/v1.21_rigidbody_unlabeled.csv", 6, "m", "y"),
        ("formats/motive_csv/v1.25_skeleton_unlabeled.csv", 53, "mm", "y"),
        ("formats/qualisys_tsv/Measurement1.tsv", 15, "mm", "z"),
        ("formats/qualisys_tsv/leg_swing_2010.tsv", 14, "mm", None),
        ("formats/trc/motion_analysis_Unnamed.trc", 10, "mm", "y"),
        ("formats/trc/opensim_subject01_walk1.trc", 41, "mm", "y"),
        ("formats/bvh/Male1_B3_Walk.bvh", 27, "cm", "y"),
    ],
)
def test_only_physical_markers_count(data, name, markers, units, up):
    facts = describe_recording(data / name)
    assert (facts["markers"], facts["units"], facts["up"]) == (markers, units, up)


def test_six_encodings_hold_one_take(data):
    first, *others = (load_recording(p).dense() for p in (data / "formats/c3d/encodings").iterdir())
    assert len(others) == 5
    for other in others:
        np.testing.assert_allclose(other, first, atol=0.0005, rtol=0)


def test_nexus_take_is_the_same_as_c3d_and_csv(data):
    binary = load_recording(data / "formats/c3d/vicon_nexus.c3d")
    text = load_recording(data / "formats/vicon_csv/nexus_trajectories.csv")
    assert text.names == binary.names
    np.testing.assert_allclose(text.dense(), binary.dense(), atol=0.0005, rtol=0)


def test_skeleton_in_arbitrary_units_gets_a_body_size(data):
    first = next(iter(load_recording(data / "bvh/05_01.bvh")))
    assert np.ptp(first.markers[:, 2]) == pytest.approx(26.07 * 0.0564, rel=0.03)


def test_damaged_samples_open_or_are_refused(data, tmp_path):
    random = np.random.default_rng(0)
    for name in (
        "c3d/encodings/DEC_INT.C3D",
        "c3d/encodings/sgi_real.c3d",
        "trc/filmbox_ballet.trc",
        "vicon_csv/nexus_devices_then_trajectories.csv",
        "motive_csv/v1.21_rigidbody_unlabeled.csv",
        "qualisys_tsv/Measurement1.tsv",
        "bvh/Male1_B3_Walk.bvh",
    ):
        whole = np.fromfile(data / "formats" / name, np.uint8)[:20_000]
        path, refusals = tmp_path / name.rpartition("/")[2], 0
        for trial in range(60):
            damaged = whole[: random.integers(1, len(whole)) if trial % 2 else None].copy()
            places = random.integers(0, min(len(damaged), 2 ** (5 + trial % 10)), 3)
            damaged[places] = random.integers(0, 256, 3)
            damaged.tofile(path)
            try:
                assert all(np.isfinite(frame.time) for frame in load_recording(path))
            except RecordingError:
                refusals += 1
        assert refusals, name
