import logging

import pytest

pytest.register_assert_rewrite("tests.bridges.rig")


@pytest.fixture(autouse=True)
def _hear_what_the_user_hears(caplog):
    caplog.set_level(logging.INFO, "mocap_stream")
