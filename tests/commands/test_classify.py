import csv
import io

import pytest

from mocap_stream.models.file import save_model
from tests.results.takes import beside, perform, save_take, taught

TWICE = [("none", 1), ("reach", 1), ("none", 1), ("reach", 1), ("none", 1)]


@pytest.fixture
def classify(run, tmp_path):
    def rows(frames, *options, model=None, **session):
        save_model(model or taught(), tmp_path / "show.model")
        take = save_take(tmp_path / "take.mocap", frames, **session)
        output = run("classify", tmp_path / "show.model", take, *options).stdout
        take.unlink()
        return list(csv.reader(io.StringIO(output)))

    return rows


def cues(rows):
    return [(round(float(time)), event, int(count)) for time, _, event, _, count in rows[1:]]


def test_a_row_for_each_frame(classify):
    header, *rows = classify(perform([("none", 1), ("reach", 1), (None, 2)])[0])
    assert header == ["frame", "time", "performer", "label", "score", "x", "y"]
    assert [int(row[0]) for row in rows] == list(range(400))
    assert rows[50][:4] == ["50", "0.500000", "1", "none"]
    assert rows[150][3] == "reach"
    assert list(map(float, rows[150][5:])) == pytest.approx([0, 0.1], abs=0.05)
    assert rows[-1][3:] == ["none", "0.0000", "", ""]


def test_a_row_for_each_performer(classify):
    duet = beside(perform([("reach", 1)])[0], perform([("crouch", 1)])[0])
    last = classify(duet, "--performers", 2)[-2:]
    assert [row[2] for row in last] == ["1", "2"]
    assert {(row[3], round(float(row[5]))) for row in last} == {("reach", 0), ("crouch", 3)}


def test_events_are_enters_and_exits_only(classify):
    rows = classify(perform([*TWICE[:4], (None, 2), ("reach", 1)])[0], "--events")
    assert rows[0] == ["time", "performer", "event", "label", "count"]
    assert [cue[1:] for cue in cues(rows)] == [(e, n) for n in (1, 2, 3) for e in ("enter", "exit")]


@pytest.mark.parametrize(
    ("label", "cell"), [("=1+1", "'=1+1"), ('a, "b"', 'a, "b"'), ("立つ;é", "立つ;é")]
)
def test_a_label_stays_text(classify, label, cell):
    frames, model = perform([("reach", 1)])[0], taught(reach=label)
    assert classify(frames, model=model)[-1][3] == cell
    assert classify(frames, "--events", model=model)[-1][3] == cell


def test_a_recorded_mute_silences_cues_as_it_did_live(classify):
    frames, controls = perform(TWICE)[0], [(1.8, "/mocap/mute", 1)]
    assert cues(classify(frames, "--events", controls=controls)) == [
        (1, "enter", 1),
        (2, "exit", 1),
    ]
    assert len(cues(classify(frames, "--events", "--no-controls", controls=controls))) == 4


def test_a_recorded_reset_restarts_the_count(classify):
    rows = classify(perform(TWICE)[0], "--events", controls=[(2.8, "/mocap/reset")])
    assert cues(rows)[2] == (3, "enter", 1)


def test_recorded_scenes_apply(classify):
    settings = {"scenes": {"low": ["crouch"], "high": ["reach"]}, "scene": "low", "osc": []}
    controls = [(2.5, "/mocap/scene", "high")]
    rows = classify(perform(TWICE)[0], "--events", settings=settings, controls=controls)
    assert cues(rows) == [(3, "enter", 1), (4, "exit", 1)]


def test_a_recorded_cooldown_applies(classify):
    rows = classify(
        perform(TWICE)[0], "--events", controls=[(0.5, "/mocap/cooldown", "reach", 9.0)]
    )
    assert cues(rows) == [(1, "enter", 1), (2, "exit", 1)]


def test_a_recorded_swap_exchanges_the_performers(classify):
    duet = beside(perform([("reach", 2)])[0], perform([("crouch", 2)])[0])
    rows = classify(duet, settings={"performers": 2}, controls=[(1, "/mocap/swap", 1, 2)])[1:]
    assert [row[3] for row in rows[-2:]] == [rows[101][3], rows[100][3]] != ["none", "none"]


def test_a_config_replaces_the_recorded_settings(classify, tmp_path):
    (tmp_path / "show.toml").write_text("hold = 0.1")
    frames, saved = perform(TWICE)[0], {"hold": 5}
    assert cues(classify(frames, "--events", settings=saved)) == []
    assert cues(classify(frames, "--events", "--config", tmp_path / "show.toml", settings=saved))


@pytest.mark.parametrize("control", [("/mocap/scene", "absent"), ("/mocap/forget", "reach")])
def test_a_control_that_cannot_be_repeated_is_reported(classify, caplog, control):
    assert len(cues(classify(perform(TWICE)[0], "--events", controls=[(1, *control)]))) == 4
    assert f"ignoring the recorded {control[0]}" in caplog.text


def test_swapped_arguments_are_explained(run, tmp_path):
    take = save_take(tmp_path / "take.mocap", perform(TWICE[:1])[0])
    assert "is not a model" in run("classify", take, take, fails=True).stderr


def test_a_recording_that_does_not_fit_the_model_is_pointed_out(classify, caplog):
    frames, _ = perform([("reach", 3)])
    for frame in frames:
        frame.markers *= 1000
    classify(frames)
    assert "take.mocap: The recording's scale does not fit the model" in caplog.text
