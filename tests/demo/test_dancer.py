import numpy as np
import pytest

from mocap_stream.demo.dancer import RATE, lesson, performance
from mocap_stream.demo.postures import POSES

ELBOW, WRIST, KNEE, SHANK, TOES = 14, 15, 19, 20, [23, 34]


@pytest.fixture(scope="module")
def take():
    return performance()


def test_frames_are_35_unlabeled_markers_at_120_hz(take):
    first, second, *_ = take
    assert (first.markers.shape, second.time) == ((35, 3), 1 / 120)
    assert np.abs(first.markers - second.markers).max() > 0.5
    assert "synthetic" in first.source


def test_no_marker_jumps_even_where_the_take_loops(take):
    steps = np.linalg.norm(take.positions - np.roll(take.positions, 1, axis=0), axis=2)
    assert steps.max() * RATE < 8


@pytest.mark.parametrize(("one", "other"), [(ELBOW, WRIST), (KNEE, SHANK), (0, 3), (9, 12)])
def test_limbs_keep_their_length(take, one, other):
    assert np.linalg.norm(take.positions[:, one] - take.positions[:, other], axis=1).std() < 0.005


def test_she_stands_on_the_floor(take):
    assert take.positions[..., 2].min() > 0
    assert take.positions[:, TOES, 2].min(axis=1).max() < 0.06


def test_no_two_repetitions_are_alike():
    take = lesson()
    for label in POSES:
        starts = [round(span.start * RATE) for span in take.spans if span.label == label]
        first, second, _ = take.positions[starts]
        assert 0.005 < np.linalg.norm(first - second, axis=1).mean() < 0.08
