import os
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import settings

from mocap_stream.commands import main
from tools import rig
from tools.data import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public recordings."""
    if not DATA.is_dir():
        pytest.skip("the public recordings are absent: set MOCAP_STREAM_DATA to their folder")
    return DATA


@pytest.fixture(scope="session")
def program():
    """Finds an outside program. Without it a test is skipped, except in CI."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def run():
    """Runs a command in this process, and checks whether it succeeded."""

    def invoke(*arguments, fails=False):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def free_port():
    return rig.free_port
