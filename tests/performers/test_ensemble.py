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


def opening(data, name):
    """The first second of a rehab take, at the origin and with its left towards +x."""
    recording = load_recording(data / "rehab" / f"{name}.c3d")
    take = resampled(recording)[: at(1)]
    x, y, _ = take[0, recording.names.index("LASI")] - take[0, recording.names.index("RASI")]
    return turned(take - centres(take[:1]), -np.arctan2(y, x))


@pytest.mark.parametrize("count", [2, 3])
def test_people_who_start_close_together_are_told_apart(data, count):
    names = ["s07/sit", "s08/leg_raise", "s01/sit"][:count]
    takes = [opening(data, name) + np.array([0, 0.55 * n, 0]) for n, name in enumerate(names)]
    assert Show(tracker(count), *takes, hide=4, ghosts=2).owners() == {tuple(range(count))}


@pytest.mark.parametrize("couch", [0.2, 0.8])
@pytest.mark.parametrize("performers", [1, 2])
def test_a_therapist_is_told_from_the_patient_who_lies_beside_them(data, couch, performers):
    patient = opening(data, "s07/sit")[..., [2, 0, 1]] + np.array([-1, 0, couch])
    therapist = opening(data, "s08/sit") + np.array([0, 0.65, 0])
    show = Show(tracker(performers), patient, therapist, hide=4, ghosts=2)
    assert show.owners() == {(0, 1)[:performers]}


def test_the_nearer_of_two_is_followed_although_they_show_fewer_markers():
    nearer = person(1, (0, 0))[:, np.arange(MARKERS) % 3 > 0]
    assert Show(tracker(), nearer, person(1, (1.5, 0), seed=1)).owners() == {(0,)}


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


def test_someone_who_enters_close_behind_does_not_take_the_number():
    first = person(2, {0: (0.5, 0), 2: (2.5, 0)}, still=True)[:, ::2]
    second = person(2, {0: (-0.3, 0), 2: (1.7, 0)}, seed=4, still=True)
    second[second[..., 0] < 1] = np.nan
    second[: at(1.35), 8:] = np.nan
    assert Show(tracker(2), first, second).owners(1.8) == {(0, 1)}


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
