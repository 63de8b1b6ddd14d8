import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mocap_stream as ms
from mocap_stream.feed.faults import restage
from mocap_stream.recognition.robust import advice
from tests.recognition.mover import (
    BOTH_OVERHEAD,
    KICK,
    LEFT_OVERHEAD,
    LYING,
    OVERHEAD,
    REST,
    SIDE,
    SQUAT,
    cues,
    perform,
    shown,
    taught,
    visit,
)

POSES = {"side": SIDE, "overhead": OVERHEAD, "kick": KICK, "squat": SQUAT}
TOUR = visit(*POSES.values())


@pytest.fixture(scope="module")
def model():
    return taught(**POSES)


def own(pose, **values):
    return ms.Settings(poses={pose: ms.PoseSettings(**values)})


def moved(frames, change):
    return [ms.Frame(frame.number, frame.time, change(frame.markers)) for frame in frames]


def matches(model, frames, label, settings=None):
    pipeline, pose = ms.Pipeline(model, settings), model.pose(label)
    return np.array(
        [pipeline.performers[0].matches.get(pose, 0) for _ in map(pipeline.feed, frames)]
    )


@pytest.mark.parametrize("seed", range(4))
def test_one_demonstration_is_enough_with_hidden_markers_and_ghosts(model, seed):
    assert cues(model, restage(perform(*TOUR), hide=3, ghosts=2, seed=seed)) == [*POSES]


def test_marker_order_changes_nothing(model):
    frames = perform(*TOUR)
    one = ms.classify(model, frames)
    other = ms.classify(model, moved(frames, np.random.default_rng(0).permutation))
    assert np.array_equal(one.indices, other.indices)
    assert np.array_equal(one.scores, other.scores)


def test_a_single_frame_is_recognised_without_any_before_it(model):
    for label, pose in POSES.items():
        frame = next(restage(perform((pose, 0.1, 0.1))[-1:]))
        assert ms.recogniser(model).recognise(frame)[0].label == label


@pytest.mark.parametrize("place", [(0.5, 0.4, 1.2), (3, 2, 0.1)])
def test_a_fixed_reflection_is_ignored(model, place):
    assert cues(model, moved(perform(*TOUR), lambda m: np.vstack([m, place]))) == [*POSES]


@pytest.mark.parametrize("scale", [0.65, 1.25])
def test_a_person_of_another_size_is_recognised(model, scale):
    assert cues(model, moved(perform(*TOUR), lambda markers: scale * markers)) == [*POSES]


@pytest.mark.parametrize("rate", [50, 360])
def test_any_frame_rate_gives_the_same_cues(model, rate):
    assert cues(model, restage(perform(*TOUR, rate=rate), hide=3, ghosts=2)) == [*POSES]


@pytest.mark.parametrize("per_limb", [2, 20])
def test_ten_or_a_hundred_markers_will_do(per_limb):
    frames = restage(perform(*TOUR, per_limb=per_limb), hide=per_limb // 4, ghosts=1)
    assert cues(taught(per_limb, **POSES), frames) == [*POSES]


@pytest.mark.parametrize(
    ("side", "expected"), [("taught", [1, 0]), ("mirrored", [0, 1]), ("either", [1, 1])]
)
def test_left_is_not_right_unless_allowed(model, side, expected):
    takes = (perform(*visit(pose)) for pose in (OVERHEAD, LEFT_OVERHEAD))
    assert [len(cues(model, take, own("overhead", side=side))) for take in takes] == expected


def test_lying_is_not_standing(model):
    lying = perform((LYING, 1, 0.5), (LYING | OVERHEAD, 1, 1))
    assert cues(model, lying) == []
    assert cues(taught(lying=LYING), perform(*visit(OVERHEAD, LYING))) == ["lying"]


def test_one_misplaced_limb_makes_it_another_pose(model):
    assert cues(model, perform(*visit(BOTH_OVERHEAD, OVERHEAD | KICK))) == []


@pytest.mark.parametrize("seconds", [0.5, 1.5, 6])
def test_a_pose_that_is_passed_through_is_not_cued(model, seconds):
    frames = perform((OVERHEAD, seconds, 0.5), (REST, seconds, 0.5))
    assert "side" in ms.classify(model, frames).labels()
    assert cues(model, frames) == ["overhead"]


def test_a_swept_gesture_is_cued_on_passing_if_asked(model):
    frames = perform((OVERHEAD, 0.6, 0.6))
    assert cues(model, frames, own("side", passing=True)) == ["side", "overhead"]


def test_a_pose_is_cued_while_the_body_travels_and_turns(model):
    frames = perform(
        (OVERHEAD | {"x": 0.5, "yaw": 90}, 0.8, 0), (OVERHEAD | {"x": 2, "yaw": 360}, 2, 0)
    )
    assert cues(model, frames) == ["overhead"]


@pytest.mark.parametrize(("degrees", "period"), [(6, 0.2), (15, 0.8)])
def test_a_tremor_at_the_target_counts_once(model, degrees, period):
    shake = [({"right": 90 + sign * degrees}, period / 2, 0) for sign in (-1, 1)] * 10
    assert cues(model, perform((SIDE, 1, 0), *shake, (REST, 1, 0.5))) == ["side"]


def test_each_repetition_has_its_count_hold_time_and_score(model):
    frames = perform(*visit(KICK, stay=0.5), *visit(KICK, stay=2))
    short, long = [e for e in ms.classify(model, frames).events if e.kind == "exit"]
    assert (short.count, long.count) == (1, 2)
    assert long.held - short.held == pytest.approx(1.5, abs=0.1)
    assert min(short.best, long.best) > 0.9


def test_a_sloppier_pose_scores_lower(model):
    exact, sloppy = (
        ms.classify(model, perform((KICK | {"left": left}, 1, 0.5))).scores[-1, 0]
        for left in (10, 22)
    )
    assert exact > sloppy > 0.5


@pytest.mark.parametrize("named", [None, "kick", "squat"])
def test_an_attempt_that_falls_short_is_reported_with_its_best_match(model, named):
    asked = own(named, match=True) if named else None
    events = ms.classify(model, perform(*visit({"leg": 38})), asked).events
    [attempt] = [event for event in events if event.kind != "arrive"]
    assert (attempt.kind, attempt.pose.label) == ("attempt", "kick")
    assert 0.5 < attempt.best < 0.7


@pytest.mark.parametrize("named", [False, True])
def test_match_rises_smoothly_through_the_approach(model, named):
    frames = restage(perform((REST, 0, 0.5), (KICK, 2, 0.3)), hide=3, ghosts=2)
    match = matches(model, frames, "kick", own("kick", match=named))
    assert match[:50].max() < 0.05
    assert 0.4 < match[150] < 0.7
    assert match[-1] > 0.97
    assert -0.03 < np.diff(match).min() <= np.diff(match).max() < 0.08


def test_asking_for_a_match_changes_no_label(model):
    frames = list(restage(perform(*TOUR), hide=3, ghosts=2))
    asked = ms.classify(model, frames, own("squat", match=True))
    assert asked.labels() == ms.classify(model, frames).labels()


def test_sensitivity_widens_and_narrows_a_pose(model):
    loose, close = (perform(*visit(KICK | {"left": left})) for left in (42, 22))
    assert (cues(model, loose), cues(model, loose, ms.Settings(sensitivity=2))) == ([], ["kick"])
    assert (cues(model, close), cues(model, close, own("kick", sensitivity=0.3))) == (["kick"], [])


def test_an_example_of_none_rules_out_a_near_miss(model):
    near_miss = KICK | {"left": 25}
    wiser = ms.teach(model, ms.demonstration(perform((near_miss, 0.1, 1))[20:], "none"))
    frames = perform(*visit(near_miss, KICK))
    assert (cues(model, frames), cues(wiser, frames)) == (["kick", "kick"], ["kick"])


def test_standing_at_rest_can_be_a_pose_too(model):
    standing = ms.demonstration(perform(({"left": 16}, 0.1, 1))[20:], "standing")
    frames = perform(*visit(KICK))
    assert cues(ms.teach(model, standing), frames) == ["standing", "kick", "standing"]


def test_a_pose_is_not_cued_while_the_limb_that_makes_it_is_hidden(model):
    without_right_arm = moved(perform(*visit(OVERHEAD)), lambda m: np.delete(m, range(6, 12), 0))
    assert cues(model, without_right_arm) == []


def test_a_pose_can_be_taught_without_the_way_into_it():
    model = ms.teach(ms.Model(), ms.demonstration(perform((KICK, 0.1, 1.5))[20:], "kick"))
    assert cues(model, perform(*visit(KICK, SQUAT, KICK))) == ["kick", "kick"]


def test_a_jump_into_the_pose_is_taught_and_recognised():
    frames = perform((REST, 0, 1), (OVERHEAD, 0, 1), (REST, 0, 0.5), (OVERHEAD, 0, 1))
    model = ms.teach(ms.Model(), ms.labelled_examples(frames, [ms.Span(1.02, 2, "up")]))
    assert cues(model, frames) == ["up", "up"]


def test_teaching_pose_by_pose_gives_the_same_model(model):
    stepwise = ms.teach(ms.Model(), shown("extra", LYING))
    for label, pose in POSES.items():
        stepwise = ms.teach(stepwise, shown(label, pose))
    stepwise = ms.forget(stepwise, "extra")
    for name in ("keyframes", "progress", "bounds"):
        assert np.array_equal(stepwise.learned[name], model.learned[name])


def test_distinct_poses_need_no_advice(model):
    assert advice(model) == []


def test_two_poses_that_are_too_alike_are_named(model):
    [sentence] = advice(ms.teach(model, shown("boot", {"leg": 72}, seed=1)))
    assert sentence.startswith("kick and boot are too alike")


def test_a_demonstration_unlike_its_fellows_is_named(model):
    slip = ms.demonstration(perform(*visit(LEFT_OVERHEAD)), "overhead", origin="slip.c3d")
    [sentence] = advice(ms.teach(model, [*shown("overhead", {"right": 170}), *slip]))
    assert "slip.c3d" in sentence


def test_too_few_markers_cannot_be_taught():
    frames = moved(perform(*visit(KICK)), lambda markers: markers[:3])
    with pytest.raises(ms.MocapError):
        ms.teach(ms.Model(), ms.labelled_examples(frames, [ms.Span(1.3, 1.7, "kick")]))


@settings(max_examples=60)
@given(st.lists(arrays(np.float32, st.tuples(st.integers(0, 300), st.just(3))), max_size=4))
def test_no_cloud_upsets_the_frames_after_it(model, clouds):
    recogniser = ms.recogniser(model)
    kick = perform((KICK, 0.02, 0.05))[-4:]
    for frame in ms.frames_from([kick[0].markers, *clouds, *(each.markers for each in kick)], 100):
        pose, score = recogniser.recognise(frame)
        assert all(0 <= value <= 1 for value in (score, *recogniser.matches().values()))
    assert pose.label == "kick"
