import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from mocap_stream.errors import ModelError
from mocap_stream.frames import Clip, Frame
from mocap_stream.models.model import Example, Model
from mocap_stream.models.poses import check_poses, label_key
from mocap_stream.teaching import edits
from mocap_stream.teaching.edits import forget, rename, restore, set_sensitivity, teach
from tests.results.takes import example

LABELS = st.sampled_from(["a", "A", "á", "a-2", "a 3", "b", "поза", "pose-1", "none!"])


def with_poses(*labels, model=None):
    return teach(model or Model(method="paper"), [example(label, "reach") for label in labels])


def names(model):
    return [pose[:3] for pose in model.poses]


def test_poses_are_numbered_in_the_order_taught():
    model = with_poses("Plié", "none", "arms up", "PLIÉ")
    assert names(model) == [("Plié", "plie", 1), ("arms up", "arms-up", 2)]
    assert [len(group) for group in model.examples_by_pose()] == [1, 2, 1]


def test_a_forgotten_index_is_not_given_out_again():
    model = with_poses("c", model=forget(with_poses("a", "b"), "b"))
    assert names(model) == [("a", "a", 1), ("c", "c", 3)]
    assert [each.label for each in model.examples] == ["a", "c"]


def test_a_pose_taught_afresh_answers_at_its_old_address():
    assert names(with_poses("A", model=forget(with_poses("a"), "a"))) == [("A", "a", 2)]


def test_another_pose_does_not_get_a_forgotten_address():
    assert names(with_poses("á", model=forget(with_poses("a"), "a"))) == [("á", "a-2", 2)]


def test_an_old_address_is_not_taken_from_a_renamed_pose():
    again = with_poses("a", model=forget(with_poses("a"), "a"))
    model = with_poses("a", model=rename(again, "a", "b"))
    assert names(model) == [("b", "a", 2), ("a", "a-3", 3)]


def test_renaming_keeps_the_slug_index_and_examples():
    model = rename(with_poses("a", "b"), "a", "first")
    assert names(model)[0] == ("first", "a", 1)
    assert [each.label for each in model.examples] == ["first", "b"]


@pytest.mark.parametrize("label", ["B", "None"])
def test_renaming_to_a_taken_label_is_refused(label):
    with pytest.raises(ModelError, match="is taken"):
        rename(with_poses("a", "b"), "a", label)


def test_forgetting_none_keeps_the_poses():
    model = forget(with_poses("a", "none"), "None")
    assert [each.label for each in model.examples] == ["a"]


def test_an_unknown_pose_is_named_beside_the_known_ones():
    with pytest.raises(ModelError, match="no pose 'c'; it has a, b"):
        forget(with_poses("a", "b"), "c")


def test_sensitivity_lasts_through_more_teaching():
    model = with_poses("a", model=set_sensitivity(with_poses("a"), "a", 2))
    assert model.poses[0].sensitivity == 2


@pytest.mark.parametrize("sensitivity", [0, 5, float("nan")])
def test_an_impossible_sensitivity_is_refused(sensitivity):
    with pytest.raises(ModelError, match="sensitivity"):
        set_sensitivity(with_poses("a"), "a", sensitivity)


def test_silhouettes_do_not_join_markers():
    silhouette = Example("b", Clip.from_frames([Frame(0, 0.0, [], b"png")]), 0, 1)
    with pytest.raises(ModelError, match="both markers and silhouettes"):
        teach(with_poses("a"), [silhouette])


def test_too_many_poses_are_refused(monkeypatch):
    monkeypatch.setattr(edits, "MAX_POSES", 2)
    with pytest.raises(ModelError, match="at most 2 poses"):
        with_poses("a", "b", "c")


@settings(max_examples=60, stateful_step_count=25)
class AnyEdits(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.model, self.history, self.slugs = Model(method="paper"), [], {}

    def change(self, model):
        self.history.append(self.model)
        self.model = model

    @rule(label=LABELS)
    def teach(self, label):
        before = self.model.poses
        self.change(with_poses(label, model=self.model))
        assert self.model.poses[: len(before)] == before
        assert all(pose.index not in self.slugs for pose in self.model.poses[len(before) :])

    @precondition(lambda self: self.model.poses)
    @rule(data=st.data())
    def forget(self, data):
        pose, before = data.draw(st.sampled_from(self.model.poses)), set(self.model.poses)
        self.change(forget(self.model, pose.label))
        assert set(self.model.poses) == before - {pose}

    @precondition(lambda self: self.model.poses)
    @rule(data=st.data(), label=LABELS)
    def rename(self, data, label):
        if label_key(label) not in [label_key(pose.label) for pose in self.model.poses]:
            pose = data.draw(st.sampled_from(self.model.poses))
            self.change(rename(self.model, pose.label, label))

    @precondition(lambda self: self.history)
    @rule()
    def undo(self):
        earlier = self.history.pop()
        self.model = restore(self.model, earlier)
        assert self.model.poses == earlier.poses

    @invariant()
    def an_index_keeps_its_slug_and_no_two_poses_share_either(self):
        check_poses(self.model.poses, self.model.retired)
        for pose in self.model.poses:
            assert self.slugs.setdefault(pose.index, pose.slug) == pose.slug


TestAnyEdits = AnyEdits.TestCase
