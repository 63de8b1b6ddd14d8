import pytest

from mocap_stream.recordings.loading import load_recording
from tests.recordings.takes import plain_csv, saved, standing


@pytest.fixture
def take(tmp_path):
    return plain_csv(tmp_path / "take.csv", standing())


@pytest.mark.parametrize("name", ["a.C3D", "a.trc", "a.mocap"])
def test_name_chooses_the_format(run, take, name):
    run("convert", take, take.with_name(name))
    copy = load_recording(take.with_name(name))
    assert (copy.format.lower(), len(copy), copy.rate) == (name[2:].lower(), 60, 100)


def test_other_names_are_refused(run, take):
    assert ".trc" in run("convert", take, take.with_name("a.fbx"), fails=True).stderr


def test_file_is_replaced_only_with_force(run, take):
    target = saved(take.with_name("a.c3d"), "precious")
    assert "--force" in run("convert", take, target, fails=True).stderr
    assert target.read_text() == "precious"
    run("convert", take, target, "--force")
    assert "itself" in run("convert", target, target, "--force", fails=True).stderr


def test_space_options_reach_the_reader(run, tmp_path):
    source, target = saved(tmp_path / "a.csv", "x,y,z\n10,20,-30\n"), tmp_path / "a.mocap"
    run("convert", source, target, "--up", "-z", "--units", "cm", "--floor", 0.1, "--rate", 50)
    (frame,) = load_recording(target)
    assert frame.markers[0].tolist() == pytest.approx([0.1, -0.2, 0.2])
