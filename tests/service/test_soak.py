import pytest

from tools import soak


@pytest.mark.parametrize("fault", soak.FAULTS)
def test_the_service_comes_through(fault):
    """Each scenario holds its own checks."""
    assert fault()


def test_a_short_form_of_the_long_show():
    assert "each with its exit" in soak.long_show(hours=0.05, speed=20)
