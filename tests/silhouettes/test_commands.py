import csv
import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from mocap_stream.models.model import Model
from mocap_stream.pipeline import Pipeline
from mocap_stream.silhouettes.skeleton import JOINTS
from tests.silhouettes.figures import pose, write_bvh
from tools.simulators.camera import photographed


@pytest.fixture
def image(tmp_path):
    cv2.imwrite(str(tmp_path / "arm.png"), ~photographed(pose(left_arm=90)))
    return tmp_path / "arm.png"


def table(result):
    return list(csv.DictReader(result.stdout.splitlines()))


def test_a_library_of_one_figure_is_built_and_answers(run, tmp_path, image):
    motion = write_bvh(tmp_path / "=sum.bvh", [(90, 3, 10, 3)])
    run("silhouettes", "build", motion, "-o", tmp_path / "a.library", "--views", 1)
    (row,) = table(run("silhouettes", "query", tmp_path / "a.library", image))
    assert list(row) == ["image", "rank", "source", "frame", "view", "distance"]
    assert list(row.values())[:5] == [str(image), "1", "'=sum.bvh", "0", "0"]


@pytest.mark.parametrize("distance", ["auto", "approximate", "partial", "exact"])
def test_matches_come_nearest_first(run, library_file, image, distance):
    rows = table(run("silhouettes", "query", library_file, image, "-k", 3, "--distance", distance))
    assert [row["rank"] for row in rows] == ["1", "2", "3"]
    assert rows == sorted(rows, key=lambda row: float(row["distance"]))
    assert rows[0]["frame"] in ("20", "2")  # the left arm from the front, or the right from behind


def test_joints_and_a_picture_are_written_and_an_empty_mask_is_none(run, library_file, image):
    blank, joints, sheet = map(image.with_name, ("blank.png", "joints.json", "sheet.png"))
    cv2.imwrite(str(blank), np.zeros((9, 9), np.uint8))
    options = "-k", 2, "--joints", joints, "--picture", sheet
    rows = table(run("silhouettes", "query", library_file, blank, image, *options))
    assert [row["source"] for row in rows] == ["none", "jacks.bvh", "jacks.bvh"]
    empty, found = json.loads(joints.read_text())
    assert empty["matches"] == []
    assert tuple(found["matches"][0]["joints"]) == JOINTS
    top, bottom = np.split(cv2.imread(str(sheet))[:, 200:], 2)
    assert top.min() == 255 > bottom.min()


def test_no_input_is_overwritten(run, library_file, image, motion):
    before = image.read_bytes(), motion.read_bytes()
    run("silhouettes", "query", library_file, image, "--picture", image, fails=True)
    run("silhouettes", "build", motion, "-o", motion, fails=True)
    assert (image.read_bytes(), motion.read_bytes()) == before


@pytest.mark.parametrize("command", ["build", "query", "camera", "serve"])
def test_without_opencv_one_line_names_the_install_command(
    command, motion, library_file, image, free_port
):
    Pipeline(Model())  # or `serve` would first say that it is compiling
    ports = "--control", "off", "--osc", f"127.0.0.1:{free_port()}"
    arguments = {
        "build": ["silhouettes", "build", motion, "-o", image.with_suffix(".library")],
        "query": ["silhouettes", "query", library_file, image],
        "camera": ["bridge", "camera", image],
        "serve": ["serve", "--library", library_file, *ports],
    }[command]
    script = "import sys; sys.modules['cv2'] = None; from mocap_stream.commands import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "pip install '.[camera]'" in line
