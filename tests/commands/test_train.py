import csv
import io

import pytest

from mocap_stream.models.file import load_model
from mocap_stream.recordings.labels import Span
from tests.results.takes import beside, perform, save_take


@pytest.fixture
def take(tmp_path):
    def save(name, *shapes, labelled=True):
        script = [(each, 1) for shape in shapes for each in ("none", shape)]
        frames, spans = perform([*script, ("none", 1)], glide=0.8)
        return save_take(tmp_path / name, frames, spans if labelled else ())

    return save


@pytest.fixture
def model(tmp_path):
    return tmp_path / "show.model"


def names(path):
    return [pose[:3] for pose in load_model(path).poses]


def test_label_files_teach_a_robust_model(run, take, model):
    result = run("train", take("a.mocap", "reach", "crouch"), "-o", model)
    assert names(model) == [("reach", "reach", 1), ("crouch", "crouch", 2)]
    assert load_model(model).method == "robust"
    assert "/mocap/1/pose/crouch" in result.stdout


def test_a_named_trial_teaches_the_reach_and_not_the_rest(run, take, model):
    trial = take("a.mocap", "reach", labelled=False)
    run("train", f"Étiré={trial}", "-o", model)
    rows = list(csv.DictReader(io.StringIO(run("classify", model, trial).stdout)))
    assert [rows[number]["label"] for number in (50, 240, 420)] == ["none", "Étiré", "none"]


def test_a_file_with_an_equals_sign_is_a_file(run, take, model):
    run("train", take("speed=2.mocap", "reach"), "-o", model)
    assert names(model) == [("reach", "reach", 1)]


def test_label_files_that_a_wildcard_lists_are_passed_over(run, take, model):
    folder = take("a.mocap", "reach").parent
    run("train", *folder.glob("a.*"), "-o", model)
    assert names(model) == [("reach", "reach", 1)]


def test_updating_keeps_slugs_indices_and_the_method(run, take, model):
    run("train", take("a.mocap", "wide"), "-o", model, "--method", "paper", "--resolution", 3)
    before = load_model(model)
    run("train", take("b.mocap", "crouch", "wide"), "-o", model, "--update")
    after = load_model(model)
    assert names(model) == [("wide", "wide", 1), ("crouch", "crouch", 2)]
    assert (after.method, after.options) == ("paper", before.options)
    assert after.options["resolution"] == 3
    assert [len(group) for group in after.examples_by_pose()[1:]] == [2, 1]


def test_the_same_take_is_not_added_twice(run, take, model):
    recording = take("a.mocap", "wide")
    run("train", recording, "-o", model)
    run("train", recording, "-o", model, "--update")
    assert len(load_model(model).examples) == 3


def test_updating_can_change_the_method_without_the_recordings(run, take, model):
    run("train", take("a.mocap", "wide"), "-o", model)
    run("train", "-o", model, "--update", "--method", "paper")
    assert load_model(model).method == "paper"


def test_a_pose_can_be_forgotten_and_taught_afresh(run, take, model):
    run("train", take("a.mocap", "wide", "reach"), "-o", model)
    run("train", take("b.mocap", "wide"), "-o", model, "--update", "--forget", "wide")
    assert names(model) == [("reach", "reach", 2), ("wide", "wide", 3)]


def test_a_recorded_duet_teaches_from_the_performer_named(run, model, tmp_path):
    duet = beside(perform([("reach", 1)])[0], perform([("crouch", 1)])[0])
    stage = {"homes": [{"x": [2, 4]}, {"x": [-1, 1]}]}
    spans, saved = [Span(0.5, 1, "second", 2)], {"performers": 2, "stage": stage}
    run("train", save_take(tmp_path / "duet.mocap", duet, spans, settings=saved), "-o", model)
    assert load_model(model).examples[0].hold()[0].markers[:, 0].max() < 1


def test_a_performer_too_many_names_the_recording(run, model, tmp_path):
    duet = save_take(tmp_path / "duet.mocap", perform([("reach", 1)])[0], [Span(0, 1, "up", 2)])
    message = run("train", duet, "-o", model, fails=True).stderr
    assert "performer 2 in duet.mocap" in message
    assert "--performers 2" in message


def test_a_label_that_the_locale_left_undecoded_is_read_as_utf8(run, take, model):
    label = "plié".encode().decode("ascii", "surrogateescape")
    run("train", f"{label}={take('a.mocap', 'reach', labelled=False)}", "-o", model)
    assert names(model) == [("plié", "plie", 1)]


def test_a_model_is_replaced_only_when_asked(run, take, model):
    run("train", take("a.mocap", "wide"), "-o", model)
    other = take("b.mocap", "reach")
    assert "--update" in run("train", other, "-o", model, fails=True).stderr
    assert names(model) == [("wide", "wide", 1)]
    run("train", other, "-o", model, "--force")
    assert names(model) == [("reach", "reach", 1)]


def test_a_recording_is_never_replaced(run, take):
    first, second = take("a.mocap", "wide"), take("b.mocap", "reach")
    before = first.read_bytes()
    for flag in ("--force", "--update"):
        run("train", "-o", first, second, flag, fails=True)
    assert first.read_bytes() == before


def test_a_failed_update_changes_nothing(run, take, model):
    run("train", take("a.mocap", "wide"), "-o", model)
    before, takes = model.read_bytes(), [take("b.mocap", "reach"), take("c.mocap", labelled=False)]
    result = run("train", *takes, "-o", model, "--update", fails=True)
    assert "c.labels.csv" in result.stderr
    assert model.read_bytes() == before


def test_the_methods_advice_is_shown(run, take, model, caplog):
    trial = take("a.mocap", "reach", labelled=False)
    run("train", f"up={trial}", f"high={trial}", "-o", model)
    assert any("up" in line and "high" in line and "alike" in line for line in caplog.messages)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no pose to learn"),
        (["absent.c3d"], "absent.c3d"),
        (["--update"], "does not exist"),
        (["--update", "--force"], "choose one"),
        (["--forget", "wide"], "--update"),
        (["--resolution", "3"], "--method paper"),
        (["--method", "paper", "--resolution", "99"], "from 1 to 12"),
    ],
)
def test_a_mistake_is_named(run, model, arguments, message):
    assert message in run("train", "-o", model, *arguments, fails=True).stderr
    assert not model.exists()
