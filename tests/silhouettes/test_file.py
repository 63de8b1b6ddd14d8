import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mocap_stream.errors import ModelError
from mocap_stream.silhouettes import file
from mocap_stream.silhouettes.file import load_library, save_library
from mocap_stream.silhouettes.masks import isolate
from mocap_stream.silhouettes.search import retrieve
from tests.silhouettes.figures import pose
from tools.simulators.camera import photographed


def test_a_library_comes_back_as_it_was(library, library_file):
    for name, value in vars(load_library(library_file)).items():
        np.testing.assert_array_equal(value, getattr(library, name))


def test_a_library_of_version_1_still_answers():
    library = load_library(Path(__file__).with_name("version-1.library"))
    (match,) = retrieve(library, isolate(photographed(pose(left_arm=90))))
    assert library.origin(match.figure) == ("arms.bvh", 1)
    assert match.distance < 0.7


def test_a_newer_library_asks_for_an_upgrade(library, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(file, "VERSION", file.VERSION + 1)
        save_library(library, tmp_path / "new.library")
    with pytest.raises(ModelError, match="upgrade"):
        load_library(tmp_path / "new.library")


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("points", lambda points: points + 9000),
        ("points", lambda points: points[:-1]),
        ("offsets", lambda offsets: offsets[::-1]),
        ("origins", lambda origins: origins + 1),
        ("basis", lambda basis: basis[:-1]),
        ("terms", lambda terms: terms * np.nan),
        ("poses", lambda poses: poses.astype(object)),
    ],
)
def test_a_library_whose_parts_disagree_is_refused(library, tmp_path, name, spoil):
    save_library(replace(library, **{name: spoil(getattr(library, name))}), tmp_path / "x.library")
    with pytest.raises(ModelError, match="is damaged"):
        load_library(tmp_path / "x.library")


def test_a_library_cut_short_is_refused(library_file, tmp_path):
    (tmp_path / "x.library").write_bytes(library_file.read_bytes()[:5000])
    with pytest.raises(ModelError, match="silhouettes build"):
        load_library(tmp_path / "x.library")


def test_describing_needs_neither_numba_nor_opencv(library_file):
    script = (
        "import sys; sys.modules.update(cv2=None, numba=None);"
        "from mocap_stream.silhouettes.file import describe_library as describe;"
        "print(describe(sys.argv[1])['figures'])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script, library_file])) == 600
