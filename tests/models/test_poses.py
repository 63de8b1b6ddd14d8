import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap_stream.errors import ModelError
from mocap_stream.models.poses import check_poses, label_key, new_pose


@pytest.mark.parametrize(
    ("label", "slug"),
    [
        ("plié", "plie"),
        ("plie\u0301", "plie"),
        ("Arms  Up!", "arms-up"),
        ("deep_squat", "deep_squat"),
        ("Fußspitze på gulvet", "fussspitze-pa-gulvet"),
        ("a/b*{c}", "a-b-c"),
        ("立つ", "pose-7"),
        ("???", "pose-7"),
        ("none!", "none-7"),
    ],
)
def test_a_slug_is_the_label_in_ascii(label, slug):
    assert new_pose(label, 7, ()).slug == slug


def test_a_taken_slug_gets_the_index():
    assert new_pose("plié", 2, {"plie", "plie-2"}).slug == "plie-2-2"


@pytest.mark.parametrize("label", ["", "  ", "a\0b", "x" * 101, "\udcff"])
def test_an_unusable_label_is_refused(label):
    with pytest.raises(ModelError, match="is no label"):
        new_pose(label, 1, ())


@given(st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=20))
def test_any_label_gives_a_pose_that_can_be_saved(label):
    if label_key(label) != "none":
        check_poses([new_pose(label, 1, ())], [])
