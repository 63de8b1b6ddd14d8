import json
import re
from xml.etree import ElementTree

import pytest

from mocap_stream.models.file import save_model
from mocap_stream.recordings.labels import Span
from tests.results.takes import beside, perform, save_take, taught

SCRIPT = [(shape, 1) for shape in ("none", "reach", "none", "crouch", "none", "reach", "none")]
FRAMES, SPANS = perform(SCRIPT, noise=0)


@pytest.fixture
def evaluate(run, tmp_path):
    def output(spans, *options, frames=FRAMES, model=None, fails=False, **session):
        save_model(model or taught(), tmp_path / "show.model")
        take = save_take(tmp_path / "take.mocap", frames, spans, **session)
        result = run("evaluate", tmp_path / "show.model", take, *options, fails=fails)
        return json.loads(result.stdout) if "--json" in options else result.output

    return output


def cue_counts(score):
    return [score[name] for name in ("holds", "missed_cues", "false_cues", "unjudged_cues")]


def test_right_labels_give_full_marks(evaluate):
    result = evaluate([Span(0.5, 1, "none"), *SPANS[1:]], "--json")
    assert result["accuracy"] == 1
    assert cue_counts(result) == [3, 0, 0, 0]
    assert result["median_delay"] == pytest.approx(0.1, abs=0.02)
    assert result["confusion"]["reach"] == {"reach": 200}


def test_unlabelled_time_is_unknown(evaluate):
    result = evaluate([Span(1, 2, "REACH")], "--json")
    assert (result["frames"], result["accuracy"]) == (100, 1)
    assert cue_counts(result) == [1, 0, 0, 2]


def test_a_wrong_pose_is_a_missed_and_a_false_cue(evaluate):
    result = evaluate([Span(1, 2, "reach"), Span(3, 4, "wide")], "--json")
    assert result["accuracy"] == 0.5
    assert result["confusion"]["wide"] == {"crouch": 100}
    assert cue_counts(result["poses"]["wide"]) == [1, 1, 0, 0]
    assert cue_counts(result["poses"]["crouch"]) == [0, 0, 1, 0]
    assert [(each["kind"], round(each["time"])) for each in result["mistakes"]] == [
        ("missed", 3),
        ("false", 3),
        ("unjudged", 5),
    ]


def test_an_untaught_label_should_be_none(evaluate):
    result = evaluate([Span(2, 3, "juggle"), Span(3, 4, "juggle")], "--json")
    assert (result["untaught"], result["accuracy"]) == (["juggle"], 0.5)
    assert cue_counts(result)[:3] == [0, 0, 1]


def test_rest_does_not_flatter_the_hold_accuracy(evaluate):
    result = evaluate([Span(0, 1, "none"), Span(1, 2, "wide")], "--json")
    assert (result["accuracy"], result["hold_accuracy"]) == (0.5, 0)


def test_a_muted_session_misses_no_cue(evaluate):
    result = evaluate(SPANS, "--json", settings={"mute": True}, controls=[(0.5, "/mocap/mute", 1)])
    assert cue_counts(result) == [3, 0, 0, 0]


def test_each_performer_is_scored(evaluate):
    second, _ = perform([(None, 2), ("wide", 5)], noise=0)
    duet = [*FRAMES[:200], *beside(FRAMES[200:], second[200:])]
    spans = [Span(1, 2, "reach", 1), Span(3, 4, "wide", 2), Span(4, 5, "crouch", 2)]
    result = evaluate(spans, "--json", "--performers", 2, frames=duet)
    assert {key: each["accuracy"] for key, each in result["performers"].items()} == {
        "1": 1,
        "2": 0.5,
    }


def test_the_text_has_accuracy_confusion_and_mistakes(evaluate):
    text = evaluate([Span(1, 2, "reach"), Span(3, 4, "wide")])
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "wide 100 0.0% 1 1 0 0 -" in rows
    assert "(2) wide . . 100" in rows
    assert any(row.startswith("missed wide 1 3.00") for row in rows)


def test_the_picture_shows_labels_as_typed(evaluate, tmp_path):
    label = r"$\x$ <b> 立"
    evaluate([Span(1, 2, label)], "--picture", tmp_path / "c.svg", model=taught(reach=label))
    texts = set(ElementTree.parse(tmp_path / "c.svg").getroot().itertext())
    assert {label, "100"} <= texts


@pytest.mark.parametrize(
    ("spans", "options", "message"),
    [
        ([], [], "take.labels.csv"),
        ([Span(100, 200, "reach")], [], "give times in seconds"),
        ([Span(1, 2, "reach", 2)], [], "--performers"),
        (SPANS, ["--picture", "take.mocap"], ".png"),
    ],
)
def test_a_mistake_is_named(evaluate, spans, options, message):
    assert message in evaluate(spans, *options, fails=True)


def test_a_floor_at_another_height_than_the_models_is_named(evaluate, caplog):
    evaluate(SPANS, "--floor", "0.1")
    assert "take.mocap: The recording's floor does not fit the model" in caplog.text
    assert re.search(r"-0.(09|10|11) m", caplog.text)
