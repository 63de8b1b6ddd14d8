"""Several people keep their markers and their numbers."""

import numpy as np
import pytest

from mocap_stream.recordings.loading import load_recording
from tests.performers.cast import MARKERS, Show, at, person, tracker, unseen
from tools.scenes import Part, Scene, Tally, centres, passing, resampled, turned


def test_two_real_players_are_told_apart(data):
    recording = load_recording(data / "movement" / "kinematics_tennis_serve_2players.c3d")
    show = Show(tracker(2), *np.split(resampled(recording), 2, axis=1), hide=4, ghosts=2)
    ((first, second),) = show.owners()
    assert show.is_exactly(first)
    assert show.is_exactly(second, performer=2)


def test_outstretched_limbs_stay_with_their_owner(data):
    paths = [data / "rehab" / "s07" / f"{name}.c3d" for name in ("shoulder_abduction", "leg_raise")]
    arm, leg = (resampled(load_recording(path))[: at(5)] for path in paths)
    for yaw in np.arange(4) * np.pi / 2:
        one, other = (turned(take - centres(take[:1]), yaw) for take in (arm, leg))
        show = Show(tracker(2), one, other + np.array([1.2, 0, 0]))
        assert show.is_exactly(0)
        assert show.is_exactly(1, performer=2)


def test_dancers_who_pass_close_keep_their_markers(data):
    takes = [resampled(load_recording(data / "movement" / f"{n}.c3d")) for n in ("05_13", "135_02")]
    random, tally = np.random.default_rng(0), Tally()
    for seed in range(8):
        paths = passing(*takes, 0.7, random)
        scene = Scene.of([Part.of(path, hide=4, ghosts=2, seed=seed) for path in paths])
        follower = tracker(2)
        splits = (follower.split(frame, frame.time) for frame in scene.frames)
        tally.add(scene, ([body.frame.markers for body in bodies] for bodies in splits))
    assert tally.percent >= 99
    assert tally.swaps == 0


def test_sixteen_are_followed():
    takes = [person(1, (2 * (n % 4), 2 * (n // 4)), seed=n) for n in range(16)]
    (owners,) = Show(tracker(16), *takes, hide=4, ghosts=2).owners()
    assert sorted(owners) == list(range(16))


@pytest.mark.parametrize("performers", [1, 2])
def test_an_embrace_shows_nobody_until_they_part(performers):
    one = person(6, {0.5: (-0.8, 0), 1.5: (-0.1, 0), 4: (-0.1, 0), 5: (-1.2, 0)})
    other = person(6, {0.5: (1, 0), 1.5: (0.1, 0), 4: (0.1, 0), 5: (1.2, 0)}, seed=1)
    show = Show(tracker(performers), one, other, hide=4, ghosts=2)
    assert show.owners(1.6, 4) == {(None,) * performers}
    assert show.owners(0, 1) == show.owners(4.6) == {(0, 1)[:performers]}
    assert show.is_exactly(0, start=5.5)
    assert show.presence(performers) == [0]


def test_two_who_enter_as_one_are_found_when_they_part():
    one, other = person(4, (0, 0)), person(4, {1: (0.3, 0), 2.5: (2.2, 0)}, seed=1)
    show = Show(tracker(2), one, other)
    ((first, second),) = show.owners(3)
    assert show.is_exactly(first, start=3)
    assert show.is_exactly(second, start=3, performer=2)


def test_a_number_outlasts_a_moment_out_of_sight():
    one = unseen(person(3, {0: (0, 0), 3: (0, 3)}), 1, 1.8)
    show = Show(tracker(3), one, person(3, (2, 1), seed=1), unseen(person(3, (-6, 0)), 0, 1.4))
    assert show.owners(1.4, 1.8) == {(None, 1, 2)}
    assert show.owners(1.8) == {(0, 1, 2)}
    assert show.presence() == [0]


def test_someone_has_left_a_second_after_they_were_last_seen():
    show = Show(tracker(), unseen(person(4, (0, 0)), 1), ghosts=4)
    assert show.presence() == pytest.approx([0, 2], abs=0.15)
    assert np.isnan(show.bodies[-1][0].x)


def test_the_place_is_the_middle_of_the_markers():
    body = Show(tracker(2), person(1, (0, 0)), person(1, (3, -2), still=True)).bodies[-1][1]
    assert len(body.frame.markers) == MARKERS
    assert (body.x, body.y) == pytest.approx((3, -2), abs=0.01)
