import pytest

from mocap_stream.errors import MocapError, RecordingError
from mocap_stream.recordings.labels import Span, read_labels
from mocap_stream.studio.folder import Folder


@pytest.fixture
def folder(tmp_path):
    for name in ["in/take.c3d", "in/day 2/Take.MOCAP", "in/notes.txt", "in/.hid/a.c3d", "out.c3d"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return Folder(tmp_path / "in")


def test_only_recordings_are_listed(folder):
    folder.save_spans("take.c3d", [Span(0, 1, "bow")], "")
    assert folder.recordings() == ["day 2/Take.MOCAP", "take.c3d"]


@pytest.mark.parametrize("name", ["../out.c3d", "day 2/../../out.c3d", "notes.txt", "", "a\0.c3d"])
def test_nothing_else_can_be_named(folder, name):
    with pytest.raises(RecordingError, match="no recording"):
        folder.save_spans(name, [], "")


def test_an_absolute_path_is_refused(folder, tmp_path):
    with pytest.raises(RecordingError, match="no recording"):
        folder.recording(str(tmp_path / "out.c3d"))


def test_links_do_not_lead_out(folder, tmp_path):
    (folder.root / "link.c3d").symlink_to(tmp_path / "out.c3d")
    (folder.root / "take.labels.csv").symlink_to(tmp_path / "target.csv")
    assert "link.c3d" not in folder.recordings()
    with pytest.raises(RecordingError, match="no recording"):
        folder.recording("link.c3d")
    with pytest.raises(RecordingError, match="leads out"):
        folder.save_spans("take.c3d", [Span(0, 1, "bow")], "")
    assert not (tmp_path / "target.csv").exists()


def test_spans_are_saved_in_order_and_read_back(folder):
    spans = [Span(2, 3, "=1+1", 2), Span(0.5, 2.5, "<b>plié</b>", 1)]
    version = folder.save_spans("take.c3d", spans, "")
    assert folder.read_spans("take.c3d") == (spans[::-1], version)


def test_a_label_file_that_changed_since_it_was_opened_is_kept(folder):
    _, version = folder.read_spans("take.c3d")
    (path := folder.root / "take.labels.csv").write_text("start,end,label\n0,1,theirs\n")
    with pytest.raises(RecordingError, match="changed elsewhere"):
        folder.save_spans("take.c3d", [Span(0, 1, "ours")], version)
    assert read_labels(path) == [Span(0, 1, "theirs")]


def test_a_label_file_with_the_users_own_notes_is_copied_before_it_is_replaced(folder):
    (folder.root / "take.labels.csv").write_text(text := "start,end,label,note\n0,1,bow,too low\n")
    spans, version = folder.read_spans("take.c3d")
    for _ in range(2):
        version = folder.save_spans("take.c3d", [*spans, Span(2, 3, "leap")], version)
    assert [copy.read_text() for copy in folder.root.glob("*.bak")] == [text]


@pytest.mark.parametrize(
    ("spans", "why"),
    [
        ([Span(1, 1, "bow")], "must end after"),
        ([Span(-1, 1, "bow")], "must end after"),
        ([Span(0, 1, " ")], "no label"),
        ([Span(0, 2, "bow"), Span(1, 3, "leap", 1)], "overlap"),
    ],
)
def test_spans_that_could_not_be_trained_on_are_not_saved(folder, spans, why):
    with pytest.raises(MocapError, match=why):
        folder.save_spans("take.c3d", spans, "")
    assert not (folder.root / "take.labels.csv").exists()
