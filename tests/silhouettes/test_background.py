import cv2
import numpy as np
import pytest

from mocap_stream.silhouettes.background import Background, working_size
from mocap_stream.silhouettes.room import empty_room
from tests.silhouettes.figures import pose
from tools.simulators.camera import photographed, room

ROOM = working_size(room())
GRAINS = np.random.default_rng(0).normal(0, 2, (5, *ROOM.shape))


def body(across=0.5, **limbs):
    return working_size(photographed(pose(**limbs), across=across)) > 127


def picture(mask=None, light=1.0, colour=(60, 45, 110), number=0, behind=ROOM):
    scene = behind if mask is None else np.where(mask[..., None], colour, behind)
    return (scene * light + GRAINS[number % 5]).clip(0, 255).astype(np.uint8)


def overlap(found, truth):
    return np.count_nonzero((found > 0) & truth) / np.count_nonzero((found > 0) | truth)


def test_an_empty_room_gives_an_empty_mask():
    assert not Background(ROOM).separate(picture()).any()


def test_someone_who_holds_still_does_not_fade_as_the_light_drifts():
    background, still = Background(ROOM), body()
    for number in range(450):
        dusk = 1 - number / 450 * np.linspace(0, 0.3, ROOM.shape[1])[:, None]
        found = background.separate(picture(still, dusk, number=number))
    assert overlap(found, still) > 0.85


def test_someone_before_a_patterned_wall_is_no_ghost():
    stripes = np.broadcast_to(np.arange(ROOM.shape[1])[:, None] // 2 % 2 * 160 + 40, ROOM.shape)
    background = Background(stripes)
    for number in range(11):
        found = background.separate(picture(body(), 1, (120, 120, 120), number, stripes))
    assert overlap(found, body()) > 0.85


def test_a_jump_in_exposure_changes_nothing():
    assert overlap(Background(ROOM).separate(picture(body(), light=0.7)), body()) > 0.85


@pytest.mark.parametrize("light", [0, 0.03, 0.1])
def test_the_room_outlasts_a_blackout(light):
    background = Background(ROOM)
    for number in range(400):
        background.separate(picture(body(), light, number=number))
    assert overlap(background.separate(picture(body())), body()) > 0.85


def test_a_video_may_fade_in_from_black():
    lights = np.linspace(0, 3, 25).clip(0, 1)
    found = empty_room([picture(light=light, number=n) for n, light in enumerate(lights)])
    assert overlap(Background(found).separate(picture(body())), body()) > 0.85


def test_a_shadow_is_not_part_of_the_body():
    shaded = np.where(np.roll(body(), 14, axis=1)[..., None], 0.78 * ROOM, ROOM)
    assert overlap(Background(ROOM).separate(picture(body(), behind=shaded)), body()) > 0.85


def test_grey_clothes_before_a_white_wall_are_no_shadow():
    wall = np.full_like(ROOM, 220)
    found = Background(wall).separate(picture(body(), colour=(170, 170, 170), behind=wall))
    assert overlap(found, body()) > 0.85


def test_someone_who_was_learned_with_the_room_leaves_no_ghost():
    background = Background(picture(body(0.3)))
    assert not [background.separate(picture(number=n)) for n in range(10)][-1].any()
    assert overlap(background.separate(picture(body(0.3))), body(0.3)) > 0.85


@pytest.mark.parametrize(
    "places",
    [[None] * 2 + [0.5] * 23, [0.5] * 24 + [None], [0.5] * 20 + [0.3, 0.4, 0.6, 0.7, 0.75]],
    ids=["walks in", "walks out", "never leaves"],
)
def test_the_room_is_found_behind_someone_who_mostly_stands_in_one_place(places):
    found = empty_room([picture(at and body(at), number=n) for n, at in enumerate(places)])
    assert np.count_nonzero(cv2.absdiff(found, ROOM).max(axis=2) > 20) < 0.02 * body().sum()
