from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mocap_stream.errors import ModelError
from mocap_stream.frames import Clip, Frame
from mocap_stream.models.model import Example, Model
from mocap_stream.recognition import paper
from mocap_stream.recognition.methods import recogniser
from mocap_stream.recordings.labels import labels_path, read_labels
from mocap_stream.recordings.loading import load_recording
from mocap_stream.teaching.edits import teach
from tests.recognition import naive_paper as naive
from tests.results.takes import example, figure, taught

seeds = st.integers(0, 2**32 - 1)


def model_of(classes, resolution=4):
    examples = [
        Example(f"pose {number}", Clip.from_frames(Frame(0, 0.0, each) for each in shapes), 0, 1)
        for number, shapes in enumerate(classes)
    ]
    return teach(Model(method="paper", options={"resolution": resolution}), examples)


def decide(model, shapes):
    recognise = recogniser(model).recognise
    return [recognise(Frame(0, 0.0, shape))[0].index for shape in shapes]


def decide_naively(classes, resolution, shapes):
    r_max = max(max(naive.radii(shape)) for shapes in classes for shape in shapes)
    learned = [naive.learn_class(shapes, r_max, resolution) for shapes in classes]
    return [naive.classify(shape, learned, r_max, resolution) for shape in shapes]


@pytest.mark.parametrize("resolution", range(1, paper.MAX_RESOLUTION + 1))
@settings(max_examples=3)
@given(seed=seeds, count=st.integers(1, 80), r_max=st.floats(0.3, 4))
def test_features_are_those_of_the_equations(resolution, seed, count, r_max):
    markers = np.random.default_rng(seed).normal(size=(count, 3)).astype(np.float32)
    if resolution > 9:  # every wavelet over every bin would take seconds: check the coarse ones
        expected = naive.feature(markers, r_max, 9)
        found = paper.features([markers], r_max, resolution)[0, :511] * 2 ** (resolution - 9)
    else:
        expected = naive.feature(markers, r_max, resolution)
        found = paper.features([markers], r_max, resolution)[0]
    assert found.tolist() == expected


@settings(max_examples=40)
@given(seed=seeds, resolution=st.integers(1, 6), poses=st.integers(1, 80), count=st.integers(3, 40))
def test_decisions_are_those_of_the_equations(seed, resolution, poses, count):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(min(poses, 400 // 2**resolution), 1, count, 3))
    classes = (centres + random.normal(0, 0.05, (len(centres), 5, count, 3))).astype(np.float32)
    near = classes[:, 0] + random.normal(0, 0.01, classes[:, 0].shape).astype(np.float32)
    holed = np.where(random.random((len(near), count, 1)) < 0.05, np.nan, near)
    shapes = [*classes[:, 1], *near, *holed, *(classes[:3, 0] * 2)]
    found = decide(model_of(classes, resolution), shapes)
    assert found == decide_naively(classes, resolution, shapes)
    assert all(found[: len(classes)])  # a training shape always survives its own class


def test_decisions_on_real_takes_are_those_of_the_equations(data):
    classes, others = [], []
    for path in sorted((data / "rehab/s01").glob("*.c3d"))[:4]:
        frames = list(load_recording(path))
        holds = [span for span in read_labels(labels_path(path)) if span.label != "none"][:5]
        classes.append([f.markers for f in frames if any(s.start <= f.time < s.end for s in holds)])
        others += [frame.markers for frame in frames[::9]]
    found = decide(model_of(classes), others)
    assert found == decide_naively(classes, 4, others)
    assert set(found) == {0, 1, 2, 3, 4}


def test_a_histogram_worked_by_hand():
    markers = np.array([[0.1, 0, 0], [-0.1, 0, 0], [0, 0.3, 0], [0, -0.3, 0], [0, 0, 0]], "f4")
    # Bins of 0.2 m hold 3, 2, 0 and 0 markers.
    assert paper.features([markers], 0.8, 2).tolist() == [[1.25, 0.5, 0.0]]


def test_order_place_and_facing_do_not_matter():
    turned = figure("reach")[::-1] @ [[0, 1, 0], [-1, 0, 0], [0, 0, 1]] + (2, -1, 0)
    assert decide(taught(), [figure("reach"), turned]) == [1, 1]


@pytest.mark.parametrize(
    "markers", [[], [[np.nan] * 3] * 5, [[0, 0, 0]], [[3e38] * 3, [-3e38] * 3, [np.inf, 0, 0]]]
)
def test_a_frame_without_a_body_is_none(markers):
    assert decide(taught(), [markers]) == [0]


def test_rest_is_no_class():
    assert decide(taught(), [figure("none")]) == [0]


def test_a_model_without_poses_says_none():
    assert decide(Model(method="paper"), [figure("reach")]) == [0]


def test_scores_run_from_a_half_to_one():
    model = taught()
    scores = [recogniser(model).recognise(frame)[1] for frame in model.examples[1].hold()[:20]]
    assert 0.5 <= min(scores) < max(scores) <= 1


def test_a_later_pose_rebins_nothing():
    small = teach(Model(method="paper"), [example("crouch")])
    grown = teach(small, [example("reach")])
    assert grown.options == small.options
    assert np.array_equal(grown.learned["bounds"][:, :1], small.learned["bounds"])


def test_advice_names_poses_that_are_too_alike():
    assert paper.advice(taught()) == []
    twins = teach(taught(), [example("stretch", "reach", seconds=1)])
    assert paper.advice(twins) == ["reach and stretch are too alike to tell apart"]


@pytest.mark.parametrize("resolution", [0, 13, 2.5, float("nan")])
def test_an_impossible_resolution_is_refused(resolution):
    with pytest.raises(ModelError, match="resolution"):
        model_of([[figure("reach")]], resolution)


def test_a_pose_without_markers_is_refused():
    with pytest.raises(ModelError, match="no marker is seen in 'reach'"):
        teach(Model(method="paper"), [replace(example("reach"), start=5, end=6)])
