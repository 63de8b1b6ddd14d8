from itertools import groupby

import numpy as np

from mocap_stream.feed.faults import disturb, restage
from mocap_stream.frames import NO_MARKERS, Frame
from tests.recordings.takes import BODY, frames_of

STILL = frames_of([BODY + np.array([5, 0, 0])] * 2000)


def rows(frame):
    return set(map(tuple, frame.markers.tolist()))


def durations(states):
    return [len(list(run)) / 100 for _, run in groupby(states)][:-1]


def test_each_marker_hides_for_a_while_however_the_rows_are_ordered():
    random = np.random.default_rng(0)
    shuffled = frames_of([random.permutation(frame.markers) for frame in STILL])
    hidden = [rows(STILL[0]) - rows(frame) for frame in disturb(shuffled, hide=1)]
    assert {len(each) for each in hidden} == {1}
    assert 0.2 <= min(durations(hidden)) < 0.4 < 0.8 < max(durations(hidden)) <= 1.01


def test_ghosts_stand_still_near_the_body():
    ghosts = [(rows(frame) - rows(STILL[0])).pop() for frame in disturb(STILL, ghosts=1)]
    assert 0.1 <= min(durations(ghosts)) < 0.2 < 0.4 < max(durations(ghosts)) <= 0.51
    assert np.abs(np.array(ghosts) - [5.02, 0, 1]).max() < 1.01


def test_counts_hold_in_every_frame():
    for frame in disturb(STILL, hide=8, ghosts=4):
        assert (len(rows(frame) & rows(STILL[0])), len(frame.markers)) == (22, 26)


def test_seed_decides():
    one, same, other = ([*map(rows, restage(STILL[:50], hide=2, seed=s))] for s in (1, 1, 2))
    assert one == same != other


def test_restaging_keeps_the_body_and_adds_a_millimetre_of_noise():
    frames = list(restage(frames_of([BODY] * 200), seed=3))
    heights = np.array([frame.markers[:, 2] for frame in frames])
    assert 0.0005 < (np.sort(heights) - np.sort(BODY[:, 2])).std() < 0.0015
    assert np.ptp(heights[:, 0]) > 1  # shuffled
    assert 0.05 < np.linalg.norm(frames[0].markers.mean(axis=0) - BODY.mean(axis=0)) < 2.05


def test_silhouettes_and_sparse_frames_are_no_trouble():
    frames = [Frame(0, 0, NO_MARKERS, b"PNG"), Frame(1, 1, BODY[:2]), Frame(2, 2, NO_MARKERS)]
    assert [len(frame.markers) for frame in disturb(frames, hide=4, ghosts=1)] == [0, 1, 1]
