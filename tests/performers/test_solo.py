"""One performer keeps all of their markers, and gets nobody else's."""

import numpy as np
import pytest

from mocap_stream.frames import visible
from mocap_stream.recordings.loading import load_recording
from tests.performers.cast import BOX, Show, at, frames_of, person, thing, tracker, unseen
from tools.scenes import resampled, turned

ALONE = [
    "rehab/s05/*.c3d",
    "rehab/s0[78]/*lunge.c3d",
    "movement/[018H]*.c3d",
    "formats/bvh/*",
    "formats/c3d/encodings/pc_real.c3d",
    "formats/c3d/[pqv]*.c3d",
    "formats/qualisys_tsv/Measurement1.tsv",
    "formats/trc/[fo]*",
]
SPARSE = "LFHD RFHD LSHO RSHO LWRA RWRA LASI RASI LANK RANK"
UPPER = "LFHD RFHD C7 STRN LSHO RSHO LELB RELB LWRA RWRA"


def lost(frames):
    follower = tracker()
    kept = sum(len(follower.split(frame, frame.time)[0].frame.markers) for frame in frames)
    return sum(len(visible(frame.markers)) for frame in frames) - kept


@pytest.mark.parametrize("pattern", ALONE)
def test_no_marker_of_a_real_take_is_lost(data, pattern):
    paths = list(data.glob(pattern))
    assert paths
    assert [path.name for path in paths if lost(list(load_recording(path)))] == []


def test_one_leg_is_enough(data):
    path = data / "formats" / "qualisys_tsv" / "leg_swing_2010.tsv"
    assert not lost(list(load_recording(path, up="z")))


@pytest.mark.parametrize("names", [SPARSE, UPPER])
@pytest.mark.parametrize("take", ["side_lunge", "inline_lunge", "shoulder_abduction", "sit"])
def test_ten_markers_stay_together_with_two_hidden(data, take, names):
    recording = load_recording(data / "rehab" / "s08" / f"{take}.c3d")
    columns = [recording.names.index(name) for name in names.split()]
    assert Show(tracker(), resampled(recording)[: at(8), columns], hide=2, ghosts=2).is_exactly(0)


@pytest.mark.parametrize("take", ["85_12", "03_rolling"])
def test_any_frame_of_floor_work_can_be_the_first(data, take):
    frames = list(load_recording(data / "movement" / f"{take}.c3d"))
    assert not any(lost([frame]) for frame in frames[::10])


@pytest.mark.parametrize(("take", "size"), [("s05/leg_raise", 1), ("s08/deep_squat", 1.1)])
def test_a_hundred_markers_on_someone_lying_are_one_body_in_any_first_frame(data, take, size):
    random = np.random.default_rng(0)
    standing = resampled(load_recording(data / "rehab" / f"{take}.c3d"))[: at(6) : 10]
    dense = standing[:, np.arange(100) % 39] + random.normal(0, 0.025, (100, 3))
    assert not any(lost([frame]) for frame in frames_of(size * dense[..., [2, 0, 1]], 12))


@pytest.mark.parametrize("rate", [30, 50, 360])
def test_the_rate_does_not_matter(rate):
    take = person(6, {0: (0, 0), 6: (18, 0)})
    assert not lost(frames_of(take[(np.arange(5 * rate) * 120 / rate).astype(int)], rate))


def test_a_body_that_jumps_to_another_place_stays_the_same_performer():
    places = [(0, 0), (0.3, 0), (1.2, 0.5), (-6, 4)]
    takes = [turned(person(1.1, place, seed=n), n) for n, place in enumerate(places)]
    show = Show(tracker(2), np.concatenate(takes), hide=4, ghosts=2)
    assert show.is_exactly(0)
    assert show.presence(2) == []


def test_the_next_recording_may_open_with_empty_frames_and_loop_back():
    first, second = person(1, (0, 0)), unseen(person(0.5, (7, 0)), 0, 0.3)
    show = Show(tracker(), np.concatenate([first, second, unseen(first, 0, 0.2)]))
    assert show.owners(1.3, 1.5) == show.owners(1.7) == {(0,)}
    assert show.presence() == [0]


@pytest.mark.parametrize("still", [False, True])
@pytest.mark.parametrize("clutter", [[(0, 0, 1)], BOX / 2, BOX], ids=["spot", "prop", "box"])
def test_what_lies_elsewhere_is_left_out_from_the_first_frame(clutter, still):
    show = Show(tracker(2), person(4, (2, 0), still=still), thing(clutter, 4, (-0.2, 0)))
    assert show.is_exactly(0)
    assert show.presence(2) == []


def test_the_props_of_a_real_take_are_left_out(data):
    recording = load_recording(data / "movement" / "S09_KneeltoRun02.c3d")
    follower = tracker(2)
    for frame in recording:
        runner, other = follower.split(frame, frame.time)
        assert len(runner.frame.markers) == np.count_nonzero(frame.markers[:, 1] > -2)
        assert not other.present


def test_a_known_reflection_is_not_picked_up_in_passing():
    walker = person(5, {2: (-3, 0), 5: (1, 0)})
    assert Show(tracker(), walker, thing([(0, 0.3, 0.6)], 5, (0, 0))).is_exactly(0)


def test_a_reflection_beside_the_first_place_is_left_behind():
    walker = person(4, {0.5: (0, 0), 2: (2.5, 0)})
    assert Show(tracker(), walker, thing([(0, 0.3, 0.6)], 4, (0, 0))).is_exactly(0, start=2)


def test_a_prop_that_is_put_down_is_no_performer():
    walker = person(6, {0: (0, 0), 4: (4, 0)})
    box = thing(BOX, 6, {0: (0, 0.3), 1: (1, 0.3)})
    show = Show(tracker(2), walker, box)
    assert show.is_exactly(0, start=4)
    assert show.presence(2) == []


def test_a_hand_that_is_held_still_stays_although_its_arm_is_hidden():
    body = person(5, (0, 0), still=True)
    hand = thing([(0, 0, 1.4), (0.05, 0, 1.4)], 5, {0: (0.3, 0), 0.5: (0.95, 0)})
    assert Show(tracker(), np.concatenate([body, hand], axis=1)).is_exactly(0)


def test_halves_that_were_first_seen_apart_become_one():
    halves = np.random.default_rng(0).uniform((0, 0, 0), (0.45, 0.4, 0.25), (2, 18, 3))
    upper, legs = thing(halves[0], 3, (0, 0)), thing(halves[1], 3, {1: (1.28, 0), 2: (0.8, 0)})
    assert Show(tracker(2), np.concatenate([upper, legs], axis=1)).is_exactly(0, start=2)


def test_ghosts_and_reflections_on_an_empty_stage_are_nobody():
    floor = [(x, y, 0.02) for x in (3, 3.4, 3.8) for y in (0, 0.5, 1)]
    clutter = thing([*floor, (-3, 2, 1), (0, 4, 2)], 5, (0, 0))
    assert Show(tracker(), clutter, ghosts=4).presence() == []


@pytest.mark.parametrize("prop", [BOX, np.concatenate([BOX, BOX + 0.1, BOX + 0.2])])
def test_a_prop_that_was_there_first_gives_way_to_a_person(prop):
    show = Show(tracker(), unseen(person(4, (2.5, 0)), 0, 1.9), thing(prop, 4, (0, 0)))
    assert show.is_exactly(0, start=3)


def test_a_smaller_body_can_be_asked_for():
    glove = thing(BOX[:5] / 4, 1, (0, 0))
    assert Show(tracker(), glove).presence() == []
    assert Show(tracker(min_markers=4, min_size=0.05), glove).is_exactly(0)
