import csv
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from mocap_stream.models.file import save_model
from tests.results.takes import beside, perform, save_take, taught

SCRIPT = [("none", 1), ("reach", 2), ("none", 1), ("crouch", 1), ("none", 1), ("reach", 1)]
LABEL = "=<img src=x> é"


@pytest.fixture
def report(run, tmp_path):
    def make(*options, frames=None, fails=False, **session):
        save_model(taught(reach=LABEL), tmp_path / "show.model")
        take = tmp_path / "take.mocap"
        if not take.exists():
            save_take(take, frames or perform(SCRIPT, noise=0)[0], **session)
        return run("report", tmp_path / "show.model", take, *options, fails=fails)

    return make


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def opened(report, browser, tmp_path):
    with browser.new_page() as page:

        def open_report(*options, **take):
            report("-o", tmp_path / "report.html", *options, **take)
            page.goto((tmp_path / "report.html").as_uri())
            return page

        yield open_report


def read(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def test_the_csv_has_each_repetition(report, tmp_path):
    report("-o", tmp_path / "report.csv", controls=[(3.8, "/mocap/reset")])
    rows = read(tmp_path / "report.csv")
    assert [(row["label"], row["number"], row["ended"]) for row in rows] == [
        (f"'{LABEL}", "1", "released"),
        ("crouch", "1", "released"),
        (f"'{LABEL}", "2", "stopped"),
    ]
    assert [float(row["held"]) for row in rows] == pytest.approx([2, 1, 1], abs=0.05)
    assert all(0.5 <= float(row["best_score"]) <= 1 for row in rows)


def test_the_page_shows_labels_as_text_and_needs_no_other_file(opened):
    page = opened()
    cells = page.locator(".summary tr").nth(1).locator("td").all_inner_texts()
    assert cells[:6] == [LABEL, "2", "0", "1.5 s", "2.0 s", "3.0 s"]
    assert page.locator("[src], link, script, [href]:not([href^='data:'])").count() == 0


def test_the_timeline_is_to_scale(opened):
    lane = opened().locator(".lane").first
    whole, bar = lane.bounding_box(), lane.locator(".repetition").first.bounding_box()
    seconds = [7 * pixels / whole["width"] for pixels in (bar["x"] - whole["x"], bar["width"])]
    assert seconds == pytest.approx([1.1, 2], abs=0.05)


def test_the_page_carries_its_csv(opened, tmp_path):
    page = opened("-o", tmp_path / "report.csv")
    with page.expect_download() as download:
        page.get_by_text("Save as CSV").click()
    assert read(download.value.path()) == read(tmp_path / "report.csv") != []


def test_each_performer_has_a_section(opened):
    duet = beside(perform([("wide", 1)])[0], perform([("crouch", 1)])[0])
    page = opened("--performers", 3, frames=duet)
    held = [page.locator(f"#performer-{number} h3").all_inner_texts() for number in (1, 2)]
    assert sorted(held) == [["crouch"], ["wide"]]
    assert "Nobody was seen" in page.locator("#performer-3").inner_text()


def test_the_page_says_when_it_was_muted(opened):
    page = opened(controls=[(2, "/mocap/mute", 1)])
    assert page.locator(".controls").inner_text().split() == ["0:02.0", "/mocap/mute", "1"]
    assert "muted by the operator" in page.locator("tr.repetition").inner_text()


def test_a_csv_file_is_replaced_only_when_asked(report, tmp_path):
    labels = tmp_path / "other.labels.csv"
    labels.write_text("start,end,label\n")
    assert "--force" in report("-o", labels, fails=True).stderr
    assert labels.read_text() == "start,end,label\n"
    report("-o", labels, "--force")
    assert len(read(labels)) == 3


def test_a_model_is_never_replaced(report, tmp_path):
    assert ".html or .csv" in report("-o", tmp_path / "show.model", "--force", fails=True).stderr
