import logging

import numpy as np
import pytest

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.bearings import find_bearings
from mocap_stream.recordings.loading import describe_recording, load_recording
from mocap_stream.recordings.tracks import Tracks, pack
from tests.recordings.takes import BODY, lying, plain_csv, saved, standing

AS_UP = {"z": lambda p: p, "y": lambda p: p[..., [1, 2, 0]], "x": lambda p: p[..., [2, 0, 1]]}


@pytest.fixture
def load(tmp_path):
    return lambda points, **space: load_recording(plain_csv(tmp_path / "a.csv", points), **space)


@pytest.mark.parametrize("up", "xyz")
@pytest.mark.parametrize(("units", "scale"), [("mm", 1000), ("cm", 100), ("m", 1)])
@pytest.mark.parametrize("place", [(0, 0), (0.15, 0.3), (-2, 1)])
def test_standing_body_shows_units_and_up(load, up, units, scale, place):
    recording = load(AS_UP[up](standing() + np.array([*place, 0])) * scale)
    assert (recording.units, recording.up, recording.floor) == (units, up, 0)
    np.testing.assert_allclose(recording.dense()[..., 2], standing()[..., 2], atol=1e-5)


def test_what_was_taken_is_said(load, caplog):
    with caplog.at_level(logging.INFO, "mocap_stream"):
        load(AS_UP["y"](standing()) * 1000)
    assert "took mm" in caplog.text
    assert "Y up" in caplog.text


@pytest.mark.parametrize("floor", [-1.0, 0.5])
def test_feet_off_the_floor_are_named_but_not_moved(load, floor, caplog):
    points = standing() + np.array([0, 0, floor])
    np.testing.assert_allclose(load(points).dense(), points, atol=1e-5)
    assert f"--floor {floor:g} " in caplog.text


def test_axis_that_points_down(load):
    assert load(standing() * [1, -1, -1]).up == "-z"


@pytest.mark.parametrize("up", "yz")
@pytest.mark.parametrize("height", [0, 0.7])
@pytest.mark.parametrize("along", [0, 0.8])  # at 0.8 the feet are at zero, as if on a floor
def test_lying_body_is_not_stood_on_its_feet(tmp_path, up, height, along):
    path = plain_csv(tmp_path / "a.csv", AS_UP[up](lying(height) + np.array([along, 0, 0])))
    assert describe_recording(path)["up"] in (["z"] if up == "z" else ["y", None])


def test_upper_body_keeps_its_height(load):
    recording = load(standing()[:, BODY[:, 2] > 0.8])
    assert (recording.up, recording.floor) == ("z", 0)


def test_upper_body_is_too_little_to_turn_a_take(load):
    with pytest.raises(RecordingError, match="--up"):
        load(AS_UP["y"](standing()[:, BODY[:, 2] > 0.8]))


def with_reflections(points):
    return np.concatenate([points, points[:, [3, 18]] * [1, 1, -1]], axis=1)


@pytest.mark.parametrize(
    "points",
    [
        standing()[:, BODY[:, 2] > 0.8],
        standing()[:, :6],
        standing() * 0.65,
        with_reflections(standing()),
        lying(0),
        lying(0.7),
        np.maximum(standing()[..., [2, 1, 0]] + [-0.8, 0, 0.85], [-1, -1, 0.8]),
    ],
    ids=["upper body", "leg", "child", "shiny floor", "on a mat", "on a table", "restless"],
)
def test_ordinary_take_is_never_turned(points):
    random, found = np.random.default_rng(0), set()
    for _ in range(60):
        angle = random.integers(8) * np.pi / 4
        turn = [[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]]
        placed = points @ turn + [*random.uniform(-1.5, 1.5, 2), 0]
        tracks = Tracks(format="CSV", packed=pack([placed], ()), rate=100, units="m")
        found.add(find_bearings(tracks, None, None, None).up)
    assert found <= {"z", None}


def test_people_far_apart_in_centimetres_are_not_taken_for_millimetres(load):
    with pytest.raises(RecordingError, match="--units"):
        load(np.concatenate([standing(), standing() + np.array([5, 0, 0])], axis=1) * 100)


def test_upper_body_that_fits_two_ways_needs_up(load):
    points = standing()[:, BODY[:, 2] > 0.8] + [0, 1.2, 0]
    with pytest.raises(RecordingError, match="--up"):
        load(points)
    assert load(points, up="z").up == "z"


def test_stray_markers_and_a_second_person_change_nothing(load):
    strays = np.tile([[3.0, -3, -0.8], [-4, 2, 2.9]], (60, 1, 1))
    both = np.concatenate([standing(), standing()[::-1] + np.array([1.8, 0, 0]), strays], axis=1)
    recording = load(AS_UP["y"](both))
    assert (recording.units, recording.up, recording.floor) == ("m", "y", 0)


def test_small_object_needs_units(tmp_path):
    path = plain_csv(tmp_path / "a.csv", standing() * 15)
    with pytest.raises(RecordingError, match="--units"):
        load_recording(path)
    assert describe_recording(path)["units"] is None


def test_options_overrule_the_data(load):
    recording = load(standing(), up="y", units="cm", floor=0.25)
    expected = standing()[..., 1] / 100 - 0.25
    np.testing.assert_allclose(recording.dense()[..., 2], expected, atol=1e-6)


def test_units_that_no_body_could_have_are_corrected(tmp_path):
    text = plain_csv(tmp_path / "a.csv", standing()).read_text().replace("_x", "_x (mm)")
    assert load_recording(saved(tmp_path / "a.csv", text)).units == "m"


@pytest.mark.parametrize("space", [{"up": "w"}, {"units": "yd"}, {"floor": np.nan}, {"rate": 0}])
def test_impossible_options_are_refused(load, space):
    with pytest.raises(RecordingError, match="must be"):
        load(standing(), **space)


def test_an_upper_body_at_head_height_is_z_up(load):
    upper = standing()[:, standing()[0, :, 2] > 0.9] + np.array([1, 0, 0])
    assert load(upper, units="m").up == "z"


@pytest.mark.parametrize("up", "yz")
@pytest.mark.parametrize("place", [(0.5, 1, 0), (1, 0.15, 0), (2, 0.6, -0.9), (-1, 1.5, 0.5)])
def test_standing_body_never_needs_up(load, up, place):
    assert load(AS_UP[up](standing() + place)).up == up


@pytest.mark.parametrize("up", "yz")
def test_calibration_trial_never_needs_up(load, up):
    still = BODY + np.random.default_rng(0).normal(0, 0.0002, (60, *BODY.shape))
    assert load(AS_UP[up](still + np.array([0.6, 1, 0]))).up == up


def motive_csv(path, points):
    width = 3 * points.shape[1]
    head = (
        f"Format Version,1.23,Export Frame Rate,100,Length Units,Meters\n,Type{',Marker' * width}\n"
        f",Name{',a' * width}\nFrame,Time{',X,Y,Z' * points.shape[1]}"
    )
    numbers = np.arange(len(points))
    rows = np.column_stack([numbers, numbers / 100, points.reshape(len(points), -1)])
    np.savetxt(path, rows, "%g", ",", header=head, comments="")
    return path


@pytest.mark.parametrize("up", "yz")
def test_motive_exports_either_axis_under_one_header(tmp_path, up):
    points = AS_UP[up](standing() + np.array([1, 1, 0]))
    assert load_recording(motive_csv(tmp_path / "a.csv", points)).up == up


def test_wrong_units_are_not_blamed_on_the_axis(load):
    with pytest.raises(RecordingError, match=r"in m its markers span 1.*e\+03 m.*--units"):
        load(standing() * 1000, units="m")


def test_rate_that_is_not_used_is_named(load, caplog):
    assert load(standing(), rate=50).rate == 100
    assert "--rate is not used" in caplog.text
