from dataclasses import replace

import numpy as np
import pytest

from mocap_stream.errors import ModelError
from mocap_stream.frames import NO_MARKERS, Frame
from mocap_stream.models.file import load_model, save_model
from mocap_stream.models.model import Model
from mocap_stream.pipeline import Pipeline
from mocap_stream.recognition.methods import learn, recogniser
from mocap_stream.recordings.labels import Span
from mocap_stream.settings import PoseSettings, Settings
from mocap_stream.silhouettes.method import advice, shapes
from mocap_stream.teaching.edits import teach
from mocap_stream.teaching.examples import demonstration, labelled_examples
from tests.silhouettes.figures import masks, pose, repetitions
from tools.benchmarks.harness.filming import filmed
from tools.benchmarks.harness.rehab import Take


def shown(label, **movement):
    return labelled_examples(masks(repetitions(1, **movement)), [Span(1.2, 2, label)])


def cues(model, frames, settings=None, kind="enter"):
    steps = Pipeline(model, settings).run(frames)
    return [(e.pose.label, e.count) for step in steps for e in step.events if e.kind == kind]


@pytest.fixture(scope="module")
def model():
    return teach(Model(), shown("arm") + shown("kick", limb="left_leg", degrees=45))


def test_repetitions_are_counted_at_another_place_size_and_thickness(model, tmp_path):
    save_model(model, tmp_path / "a.model")
    poses = repetitions(2) + repetitions(1, "left_leg", 45)
    frames = masks(poses, girth=1.15, pixels_per_metre=120, across=0.3)
    assert cues(load_model(tmp_path / "a.model"), frames) == [("arm", 1), ("arm", 2), ("kick", 1)]


def test_an_unmarked_demonstration_teaches_its_hold():
    model = teach(Model(), demonstration(masks(repetitions(2)), "arm"))
    assert cues(model, masks(repetitions(1))) == [("arm", 1)]


def test_one_real_repetition_is_enough_to_count_the_later_ones(data):
    path = data / "rehab" / "s07" / "side_lunge.c3d"
    take = Take(list(filmed(path, -40, np.random.default_rng(0))), Take.read(path).spans)
    model, later = teach(Model(), take.taught(1).examples()), take.tested()
    assert len(cues(model, later.frames)) == len(later.holds)


def test_sweeping_through_a_pose_is_no_cue(model):
    assert cues(model, masks(repetitions(1, degrees=170))) == []


def test_going_part_of_the_way_is_an_attempt(model):
    assert cues(model, masks(repetitions(1, degrees=55)), kind="attempt") == [("arm", 0)]


@pytest.mark.parametrize(
    ("side", "labels"),
    [("taught", ["arm", "none"]), ("mirrored", ["none", "arm"]), ("either", ["arm", "arm"])],
)
def test_the_other_arm_counts_only_when_asked(model, side, labels):
    seeing = recogniser(model, Settings(poses={"arm": PoseSettings(side=side)}))
    frames = masks([pose(left_arm=90), pose(right_arm=90)])
    assert [seeing.recognise(frame)[0].label for frame in frames] == labels


def test_sensitivity_widens_a_pose(model):
    (frame,) = masks([pose(left_arm=60)])
    assert recogniser(model).recognise(frame)[0].label == "none"
    assert recogniser(model, Settings(sensitivity=3)).recognise(frame)[0].label == "arm"


def test_match_rises_from_rest_to_the_pose(model):
    seeing, matches = recogniser(model), []
    for frame in masks([pose(left_arm=angle) for angle in (10, 55, 90)]):
        seeing.recognise(frame)
        matches.append(seeing.matches()[model.pose("arm")])
    assert matches[0] < 0.15 < matches[1] < matches[2] == 1


def test_the_nearest_poses_are_matched_beside_those_asked_for(model):
    seeing = recogniser(model, Settings(poses={"kick": PoseSettings(match=True)}))
    seeing.recognise(masks([pose(left_arm=90)])[0])
    assert seeing.matches()[model.pose("arm")] == 1


def test_a_broken_mask_or_a_marker_frame_does_not_end_a_hold(model):
    frames = masks([pose(left_arm=90)] * 40)
    frames[20].mask = b"junk"
    frames[22] = Frame(22, 22 / 25, np.ones((30, 3)))
    assert cues(model, frames) == [("arm", 1)]


def test_a_model_without_poses_says_none():
    seeing = recogniser(learn(Model(method="silhouette")))
    assert seeing.recognise(masks([pose()])[0])[0].label == "none"
    assert seeing.matches() == {}


def test_poses_with_one_outline_are_pointed_out(model):
    assert advice(model) == []
    (note,) = advice(teach(model, shown("wing", degrees=92)))
    assert note.startswith("wing and arm")


@pytest.mark.parametrize("name", ["points", "offsets", "sizes"])
def test_a_tampered_model_is_refused(model, name):
    with pytest.raises(ModelError, match="damaged"):
        recogniser(replace(model, learned={**model.learned, name: model.learned[name] + 9216}))


def test_shapes_follow_the_pose_but_not_place_or_size():
    frames = masks([pose(left_arm=angle) for angle in (10, 40, 90)])
    frames += masks([pose()], pixels_per_metre=110, across=0.8)
    pngs = [*(frame.mask for frame in frames), b"junk"]
    vectors = shapes([Frame(n, n, NO_MARKERS, png) for n, png in enumerate(pngs)])
    _, some, more, moved, unseen = np.abs(vectors - vectors[0]).mean(axis=1)
    assert 2 * moved < some < more
    assert unseen == moved
