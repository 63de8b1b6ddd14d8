import pytest

from mocap_stream.performers.stage import Area
from tests.performers.cast import Show, person, tracker, unseen

HOMES = (Area(x=(-3, -1)), Area(x=(1, 3)))


@pytest.mark.parametrize("still", [False, True])
def test_of_those_in_the_first_frame_the_nearest_to_the_centre_is_followed(still):
    takes = person(3, (-3, 0), seed=1), person(3, (1, 0), still=still)
    assert Show(tracker(), *takes).is_exactly(1)
    assert Show(tracker(area=Area(x=(-7, 2))), *takes).is_exactly(0)


def test_whoever_came_first_is_followed_unless_the_nearest_is_asked_for():
    takes = person(4, (3, 0)), unseen(person(4, (0, 0), seed=1), 0, 1)
    assert Show(tracker(), *takes).is_exactly(0)
    show = Show(tracker(follow="nearest"), *takes)
    assert show.is_exactly(1, start=2)
    assert len(show.presence()) == 3


def test_walking_through_the_centre_does_not_make_one_the_nearest():
    takes = person(4, (0, 2)), person(4, {0: (-3, 0), 4: (3, 0)}, seed=1)
    assert Show(tracker(follow="nearest"), *takes).is_exactly(0)


def test_a_bystander_takes_over_only_once_the_performer_has_left():
    show = Show(tracker(), unseen(person(4, (0, 0)), 1), person(4, (3, 0), seed=1))
    assert show.owners(1, 1.9) == {(None,)}
    assert show.owners(2.3) == {(1,)}
    assert show.presence() == pytest.approx([0, 2, 2.1], abs=0.1)


def test_someone_who_returns_to_their_place_gets_their_number_back():
    walker = person(4, {0: (2, 0), 1: (4, 0)})
    show = Show(tracker(2), unseen(person(4, (0, 0)), 1), unseen(walker, 1, 3))
    assert show.owners(3) == {(None, 1)}


def test_the_area_decides_who_performs():
    walker = person(6, {0: (-4, 0), 6: (5, 0)}, still=True)
    show = Show(tracker(2, area=Area(x=(-1, 2))), walker, person(6, (-3, 3)))
    assert show.presence() == pytest.approx([2, 4.15], abs=0.15)
    assert show.presence(2) == []


def test_limbs_may_reach_out_of_the_area():
    assert Show(tracker(area=Area(x=(-0.1, 0.1), y=(-0.1, 0.1))), person(2, (0, 0))).is_exactly(0)


def test_homes_number_people_whoever_comes_first():
    show = Show(tracker(2, homes=HOMES), person(3, (2, 0)), unseen(person(3, (-2, 0)), 0, 1))
    assert show.owners(0, 1) == {(None, 0)}
    assert show.owners(1.7) == {(1, 0)}


def test_crossing_another_home_on_the_way_does_not_count():
    show = Show(tracker(2, homes=HOMES), person(7, {0: (-4, 0), 5: (2, 0)}))
    assert show.owners() == {(None, None), (None, 0)}


def test_numbers_stay_when_people_trade_homes():
    one, other = person(5, {0: (-2, 1), 3: (2, 1)}), person(5, {0: (2, -1), 3: (-2, -1)})
    assert Show(tracker(2, homes=HOMES), one, other).owners() == {(0, 1)}


def test_someone_who_vanished_in_the_home_of_another_is_found_there_again():
    one, other = person(7, {0: (-2, 1), 3: (2, 1)}), person(7, {0: (2, -1), 3: (-2, -1)})
    show = Show(tracker(2, homes=HOMES), unseen(one, 3.5, 5.5), other)
    assert show.owners(6.3) == {(0, 1)}


def test_numbers_beyond_the_homes_go_to_anyone():
    show = Show(tracker(2, homes=HOMES[:1]), person(1, (0.5, 0)), person(1, (-2, 0)))
    assert show.owners() == {(1, 0)}


@pytest.mark.parametrize(("pair", "owners"), [((1, 2), (1, 0, None)), ((1, 3), (None, 1, 0))])
def test_a_swap_lasts_even_against_the_homes(pair, owners):
    follower = tracker(3, homes=HOMES, area=Area(x=(-5, 5)))
    scene = Show(tracker(), person(2, (-2, 0)), person(2, (2, 0))).scene
    for number, frame in enumerate(scene.frames):
        if number == 50:
            follower.swap(*pair)
        bodies = follower.split(frame, frame.time)
    counts = scene.count(-1, [body.frame.markers for body in bodies])
    assert tuple(next(iter(each), None) for each in counts) == owners
