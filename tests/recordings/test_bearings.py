import logging

import numpy as np
import pytest

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.loading import describe_recording, load_recording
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
def test_floor_is_found_under_the_feet(load, floor):
    recording = load(standing() + np.array([0, 0, floor]))
    assert (recording.up, recording.floor) == ("z", pytest.approx(floor, abs=0.02))


def test_axis_that_points_down(load):
    assert load(standing() * [1, -1, -1]).up == "-z"


@pytest.mark.parametrize("up", "yz")
@pytest.mark.parametrize("height", [0, 0.7])
@pytest.mark.parametrize("along", [0, 0.8])  # at 0.8 the feet are at zero, as if on a floor
def test_lying_body_is_not_stood_on_its_feet(load, up, height, along):
    recording = load(AS_UP[up](lying(height) + np.array([along, 0, 0])))
    assert (recording.up, recording.floor) == (up, 0)


def test_upper_body_keeps_its_height(load):
    recording = load(AS_UP["y"](standing()[:, BODY[:, 2] > 0.8]))
    assert (recording.up, recording.floor) == ("y", 0)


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
