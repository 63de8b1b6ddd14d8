import numpy as np
import pytest

from mocap_stream.errors import RecordingError
from mocap_stream.silhouettes.building import build_library, read_poses, spread_views
from mocap_stream.silhouettes.chamfer import transform
from mocap_stream.silhouettes.skeleton import JOINTS
from tests.silhouettes.figures import pose, write_bvh

LEFT_ARM_OUT = [(90, 3, 10, 3)]


def named(pattern, parts):
    return [pattern.replace("*", part) for part in parts.split()]


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"scale": 0.01},
        {"z_up": True},
        {"names": named("mixamorig:{Side}*", "Arm ForeArm Hand UpLeg Leg Foot")},
        {"names": named("{Side}*", "Shoulder Elbow Wrist Hip Knee Ankle")},
        {"names": named("{s}*", "Shldr ForeArm Hand Thigh Shin Foot")},
        {"names": named("*.{S}", "upper_arm forearm hand thigh shin foot")},
        {"names": named("Bip01_{S}_*", "UpperArm Forearm Hand Thigh Calf Foot")},
        {"names": named("{S}*", "UPARM LOARM HAND THIGH SHIN FOOT")},
    ],
)
def test_skeletons_of_any_names_units_and_axes_give_the_same_joints(tmp_path, how):
    (joints,) = read_poses(write_bvh(tmp_path / "a.bvh", LEFT_ARM_OUT, **how))
    compared = [not name.endswith("toe") for name in JOINTS]
    assert joints[compared] == pytest.approx(pose(left_arm=90)[compared], abs=0.01)
    assert joints[JOINTS.index("left_toe"), 1] < -0.1


def test_a_skeleton_without_hands_is_refused(tmp_path):
    path = write_bvh(tmp_path / "dog.bvh", LEFT_ARM_OUT, named("{Side}*", "A B Paw C D Foot"))
    with pytest.raises(RecordingError, match=r"dog\.bvh: it has no joint named left hand"):
        read_poses(path)


def test_near_duplicates_are_dropped_within_and_across_takes(tmp_path):
    first = write_bvh(tmp_path / "a.bvh", [(10, 3, 10, 3), (12, 3, 10, 3), (90, 3, 10, 3)])
    second = write_bvh(tmp_path / "b.bvh", [(88, 3, 10, 3), (10, 3, 90, 3)])
    library = build_library([first, second], views=[0])
    assert [library.origin(i) for i in range(len(library))] == [
        ("a.bvh", 0),
        ("a.bvh", 2),
        ("b.bvh", 1),
    ]


def test_the_subspace_holds_as_much_variance_as_the_true_eigenvectors(library):
    transforms = np.array([transform(library.contour(i)) for i in range(len(library))])
    assert library.basis[:, 0] == pytest.approx(transforms.mean(axis=0), abs=1e-3)
    centred = transforms - transforms.mean(axis=0)
    variances = np.linalg.eigvalsh(centred @ centred.T)[::-1]
    for m in (5, 20, 100):
        assert ((centred @ library.basis[:, 1 : m + 1]) ** 2).sum() > 0.999 * variances[:m].sum()


def test_views_can_keep_to_the_front():
    assert spread_views(4) == (0, 90, 180, 270)
    assert spread_views(3, turn=60) == (300, 0, 60)


def test_real_skeletons_stand_at_human_height(data):
    for path in (data / "bvh/05_01.bvh", data / "formats/bvh/Male1_B3_Walk.bvh"):
        assert 1.55 < np.median(read_poses(path)[:, JOINTS.index("crown"), 2]) < 1.9
