import itertools

import pytest

from mocap_stream.silhouettes.building import build_library
from mocap_stream.silhouettes.file import save_library
from tests.silhouettes.figures import write_bvh


@pytest.fixture(scope="package")
def motion(tmp_path_factory):
    arms = (10, 50, 90, 130, 170)
    angles = list(itertools.product(arms, (3, 40), arms, (3,)))
    return write_bvh(tmp_path_factory.mktemp("motion") / "jacks.bvh", angles)


@pytest.fixture(scope="package")
def library(motion):
    return build_library([motion])


@pytest.fixture(scope="package")
def library_file(library, tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "jacks.library"
    save_library(library, path)
    return path
