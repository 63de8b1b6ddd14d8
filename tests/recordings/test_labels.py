import pytest

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.labels import MAX_BYTES, Span, labels_path, read_labels, write_labels
from tests.recordings.takes import saved

CLEAN = "start,end,label\n0,1.5,none\n2.25,83.5,plié\n"
SPANS = [Span(0, 1.5, "none"), Span(2.25, 83.5, "plié")]


@pytest.fixture
def read(tmp_path):
    return lambda *text: read_labels(saved(tmp_path / "take.labels.csv", *text))


def test_label_file_stands_beside_its_recording(tmp_path):
    assert labels_path(tmp_path / "take.2.c3d") == tmp_path / "take.2.labels.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_that_excel_saves(read, encoding):
    assert read(CLEAN, encoding) == SPANS


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nStart;End;Label\r\n0;1,5;None\r\n;;\r\n2,25;83,5;plié\r\n",
        "Monday, week 3\n\n LABEL \tStart (s)\tEnd time\tnotes\nplié\t2.25\t83.5\tok\nnone\t0\t1.5",
        'start,end,label,,\n0:00,0:01.5,NONE,,\n"0:00:02,250",1:23.5,plie\u0301,,\n',
        "start, end, label\n# warm-up\n0 s, 1.5s, none\nstart,end,label\n2.25, 8.35E+01, plié ",
        CLEAN + "2.25,83.5,Plié\n",
    ],
    ids=["semicolons", "tabs", "clock times", "typed", "row twice"],
)
def test_same_spans_however_they_are_typed(read, text):
    assert read(text) == SPANS


def test_thousands_are_read_where_they_are_plain(read):
    assert read("start;end;label\n1.234,5;1 300,5;a") == [Span(1234.5, 1300.5, "a")]


def test_performers_may_overlap(read):
    spans = read("start,end,label,performer\n1,3,a,\n2,4,b,2.0\n")
    assert spans == [Span(1, 3, "a"), Span(2, 4, "b", 2)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("soon,100,a", "no time"),
        ("-1,100,a", "no time"),
        ("90,nan,a", "no time"),
        ("#REF!,100,a", "no time"),
        ("90,1:75,a", "no time"),
        ("100,90,a", "after its start"),
        ("90,100", "no label"),
        ("90,5,100,5,a", "more cells"),
        ('90,"1,400",a', "thousand"),
        ("01:30:00,01:40:00,a", "hours and minutes"),
        ("80,90,a", "before row 3 ends"),
        ('90,100,"a\n110,120,b', "quotes"),
    ],
)
def test_bad_row_is_named(read, row, cause):
    with pytest.raises(RecordingError, match=f"take.labels.csv: row 5.*{cause}"):
        read(f"{CLEAN}\n{row}\n")


def test_headings_are_needed(read):
    with pytest.raises(RecordingError, match="row 1 should be the headings"):
        read("1,2,sit\n")


def test_oversized_file_is_refused(read):
    with pytest.raises(RecordingError, match="limit"):
        read(CLEAN + "\n" * MAX_BYTES)


@pytest.mark.parametrize("label", ["=1+1", "-low", "@home", "'=x", "'tis", 'a, "b"', "腕", "#1"])
def test_written_labels_stay_text_and_come_back(tmp_path, label):
    path, spans = tmp_path / "a.labels.csv", [Span(0.00001, 1200, label, 2)]
    write_labels(path, spans)
    assert read_labels(path) == spans
    assert path.read_text("utf-8").splitlines()[1].split(",")[2][0] not in "=+-@"
