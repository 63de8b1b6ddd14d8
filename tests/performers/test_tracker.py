import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mocap_stream.frames import MAX_MARKERS, NO_MARKERS, Frame
from mocap_stream.performers import splitting
from mocap_stream.silhouettes.masks import encode
from tests.performers.cast import MARKERS, Show, person, tracker

WILD = st.floats(-2, 2, width=32) | st.sampled_from([0, 1]) | st.floats(width=32)
CLOUDS = arrays(np.float32, st.tuples(st.integers(0, 40), st.just(3)), elements=WILD)


def plain(bodies):
    return [(body.frame.markers.tolist(), body.present, repr((body.x, body.y))) for body in bodies]


def test_marker_order_changes_nothing():
    one, other = person(3, {0: (-2, 0), 3: (2, 0)}), person(3, {0: (2, 0.3), 3: (-2, 0.3)}, seed=1)
    frames = Show(tracker(), one, other, hide=4, ghosts=2).scene.frames
    forwards, backwards = tracker(2), tracker(2)
    for frame in frames:
        markers = frame.markers.round(2)  # so that coordinates and distances tie
        assert plain(forwards.split(Frame(0, 0, markers), frame.time)) == plain(
            backwards.split(Frame(0, 0, markers[::-1]), frame.time)
        )


@given(st.lists(st.tuples(CLOUDS, st.sampled_from([0, 0.01, 0.3, 1])), max_size=6))
def test_any_cloud_is_shared_out_without_invention(steps):
    follower, now = tracker(3, min_markers=2, min_size=0), 0
    for markers, elapsed in steps:
        now += elapsed
        left = markers[np.isfinite(markers).all(axis=1)].tolist()
        for body in follower.split(Frame(7, -1, markers), now):
            assert (body.frame.number, body.frame.time) == (7, now)
            for marker in body.frame.markers.tolist():
                left.remove(marker)


def test_a_body_is_not_changed_by_later_frames():
    follower, take = tracker(), person(1, {0: (0, 0), 1: (1, 0)})
    (first,) = follower.split(Frame(0, 0, take[0]), 0)
    markers = first.frame.markers.copy()
    follower.split(Frame(1, 0, take[-1]), 0.01)
    assert np.array_equal(first.frame.markers, markers)


@pytest.mark.parametrize("each", [14, 15, MAX_MARKERS // (2 * MARKERS)])
def test_thousands_of_markers_are_split_too(each):
    random = np.random.default_rng(0)
    takes = [np.repeat(person(0.1, (x, 0)), each, axis=1) for x in (0, 2)]
    takes = [take + random.normal(0, 0.02, take.shape[1:]) for take in takes]
    show = Show(tracker(2), *takes)
    assert show.is_exactly(0)
    assert show.is_exactly(1, performer=2)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
def test_a_large_frame_of_nothing_is_nobody(value):
    (body,) = tracker().split(Frame(0, 0, np.full((2000, 3), value)), 0)
    assert not body.present


def test_more_people_than_can_be_followed_do_no_harm():
    takes = [person(0.2, (2 * (n % 7), 2 * (n // 7)))[:, ::2] for n in range(49)]
    (owners,) = Show(tracker(4), *takes).owners()
    assert len(set(owners) - {None}) == 4


def test_a_silhouette_is_performer_one_and_outlasts_a_blank_moment():
    picture = np.zeros((120, 160), np.uint8)
    blank = encode(picture)
    picture[20:100, 60:90] = 255
    follower = tracker(2)
    first, second = follower.split(Frame(0, 9, NO_MARKERS, encode(picture)), 0.5)
    assert (first.present, first.frame.mask, first.frame.time) == (True, encode(picture), 0.5)
    assert not second.present
    for now, present in ((1.4, True), (1.6, False)):
        first, second = follower.split(Frame(0, 9, NO_MARKERS, blank), now)
        assert (first.present, first.frame.mask, second.present) == (present, None, False)


def test_no_frame_has_to_wait_for_the_compiler():
    follower = tracker()
    compiled = list(splitting.split.signatures)
    for now, count in enumerate((0, 40, 2000)):
        follower.split(Frame(0, 0, np.ones((count, 3))), now)
    assert splitting.split.signatures == compiled != []
