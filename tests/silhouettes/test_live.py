import numpy as np
import pytest

from mocap_stream.silhouettes.live import Follower
from mocap_stream.silhouettes.skeleton import JOINTS
from tests.silhouettes.figures import masks, repetitions


def test_the_figure_follows_without_flipping_front_and_back(library_file):
    follower = Follower(library_file)
    joints = np.array([follower.follow(frame.mask).joints for frame in masks(repetitions(1))])
    assert (joints[:, JOINTS.index("left_shoulder"), 0] > 0).all()
    heights = joints[:, JOINTS.index("left_wrist"), 2]
    assert heights[[0, 40, 74]] == pytest.approx([0.89, 1.44, 0.89], abs=0.05)


def test_an_unreadable_mask_finds_nothing(library_file):
    assert Follower(library_file).follow(b"junk") is None
