import math
import subprocess
import sys

import pytest

from mocap_stream.config import load_config
from mocap_stream.errors import ConfigError
from mocap_stream.performers.stage import Area, Stage


def stage_from(tmp_path, text):
    path = tmp_path / "show.toml"
    path.write_text(f"performers = 2\n[stage]\n{text}\n")
    return load_config(path).stage


def test_a_stage_is_read_from_the_config(tmp_path):
    text = "area = { x = [-3, 3], y = [-2, 2.5] }\nhomes = [{ x = [-3, 0] }, { x = [0, 3] }]"
    assert stage_from(tmp_path, text) == Stage(
        area=Area(x=(-3, 3), y=(-2, 2.5)), homes=(Area(x=(-3, 0)), Area(x=(0, 3)))
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("area = { x = [3, -3] }", "lowest, highest"),
        ("area = { y = [nan, 1] }", "lowest, highest"),
        ("area = { x = [-3000, 3000] }", "metres"),
        ("homes = [{ x = [-3, 1] }, { x = [0, 3] }]", "homes 1 and 2 overlap"),
        ("area = { x = [0, 1] }\nhomes = [{ x = [2, 3] }]", "home 1 lies outside"),
        ("follow = 'tallest'", "tallest"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(ConfigError, match=cause):
        stage_from(tmp_path, text)


def test_the_centre_of_an_open_area_is_its_nearest_place_to_the_origin():
    assert Area(x=(1, math.inf), y=(2, 4)).centre == (1, 3)
    assert Area().centre == (0, 0)


def test_reading_a_stage_needs_no_numba():
    check = "import sys, mocap_stream.performers.stage; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
