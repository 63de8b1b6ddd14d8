import json
import subprocess
import sys

import pytest

from mocap_stream.models.file import save_model
from tests.results.takes import perform, save_take, taught


@pytest.fixture
def model(tmp_path):
    save_model(taught(reach="Étiré"), tmp_path / "show.model")
    return tmp_path / "show.model"


@pytest.fixture
def take(tmp_path):
    return save_take(tmp_path / "take.mocap", perform([("none", 1), (None, 2)])[0])


def test_a_recording_is_described(run, take):
    facts = json.loads(run("info", take, "--json").stdout)
    assert [facts[name] for name in ("frames", "markers", "units", "up")] == [300, 31, "m", "z"]
    assert facts["rate"] == pytest.approx(100)
    assert "frames: 300\n" in run("info", take).stdout


def test_a_c3d_file_keeps_its_own_units(run, data):
    facts = json.loads(run("info", data / "rehab/s01/sit.c3d", "--json").stdout)
    assert [facts[name] for name in ("rate", "markers", "units", "up")] == [100, 39, "mm", "z"]


def test_a_model_lists_its_addresses(run, model):
    assert "/mocap/1/pose/etire" in run("info", model).stdout
    pose = json.loads(run("info", model, "--json", "--performers", 2).stdout)["poses"][0]
    assert [pose[name] for name in ("label", "index", "examples", "seconds")] == ["Étiré", 1, 1, 2]
    assert {"/mocap/1/count/etire", "/mocap/2/match/etire"} < set(pose["addresses"])


def test_a_model_with_one_wrong_bit_is_refused(run, model):
    data = bytearray(model.read_bytes())
    data[len(data) // 2] ^= 1
    model.write_bytes(data)
    assert "damaged" in run("info", model, fails=True).stderr


def test_a_session_cut_off_at_its_start_is_called_damaged(run, take):
    take.write_bytes(take.read_bytes()[:200])
    assert "cut off" in run("info", take, fails=True).stderr


def test_the_addresses_are_those_that_the_config_pins(run, model, tmp_path):
    (tmp_path / "show.toml").write_text('[poses.etire]\nslug = "up"')
    assert "/mocap/1/pose/up " in run("info", model, "--config", tmp_path / "show.toml").stdout


def test_any_label_is_printed_whatever_the_code_page(model, monkeypatch):
    save_model(taught(reach="立つ"), model)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    output = subprocess.check_output([sys.executable, "-m", "mocap_stream", "info", model])
    assert "立つ" in output.decode()


def test_numba_is_not_loaded(model, take):
    for file in (model, take):
        command = [sys.executable, "-X", "importtime", "-m", "mocap_stream", "info", file]
        imports = subprocess.run(command, capture_output=True, check=True).stderr
        assert b"numpy" in imports
        assert b"numba" not in imports
