import pytest
from playwright.sync_api import expect

from mocap_stream.models.file import load_model, save_model
from mocap_stream.recordings.labels import Span, labels_path, read_labels
from mocap_stream.recordings.session import Recorder
from tests.studio.drawn import AMBER, top_of
from tests.studio.show import Show
from tests.teaching.live.bodies import repetition, taught


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    show = Show(tmp_path_factory.mktemp("takes"))
    save_model(taught("crouch"), show.model)
    with show.serving():
        yield show


@pytest.fixture
def take(studio, request):
    """Six seconds, with a crouch from 1 to 2 s and a reach from 4 to 5 s."""
    with Recorder(path := studio.folder / f"é & {request.node.name}.mocap") as recorder:
        for frame in repetition("crouch") + repetition("reach", 180):
            recorder.add(frame)
    return path


def open_take(page, studio, path):
    page.goto(studio.url)
    page.keyboard.press("r")
    page.locator("#recording").select_option(path.name)
    page.get_by_role("button", name="Open").press("Enter")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def save(page):
    page.keyboard.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("Saved")


def drag(page, start, end, height):
    """From one time to another, at a share of the timeline's height."""
    box = page.locator("#track").bounding_box()
    y = box["y"] + box["height"] * height
    page.mouse.move(box["x"] + box["width"] * start / 6, y)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end / 6, y, steps=3)
    page.mouse.up()


def test_spans_marked_by_keyboard_are_saved_and_train_a_model(page, studio, take, run):
    open_take(page, studio, take)
    expect(page.locator("#timeline")).to_be_focused()
    press(page, *["Shift+ArrowRight"] * 4, "i", *["Shift+ArrowRight"] * 4, "o")
    page.keyboard.type("<b>plié</b>\n")
    expect(page.locator("#lane > div")).to_have_text("<b>plié</b>")
    save(page)
    assert read_labels(labels_path(take)) == [Span(1, 2, "<b>plié</b>")]
    run("train", take, "-o", take.with_suffix(".model"))
    assert load_model(take.with_suffix(".model")).poses[0].label == "<b>plié</b>"


def test_spans_are_dragged_out_resized_removed_and_brought_back(page, studio, take):
    labels_path(take).write_text("start,end,label\n0,0.5,none\n1,2,crouch\n")
    open_take(page, studio, take)
    expect(page.locator("#lane > div")).to_have_text(["none", "crouch"])
    drag(page, 4, 5, 0.5)
    page.keyboard.type("reach\n")
    drag(page, 1.99, 2.5, 0.85)
    for _ in range(2):
        page.get_by_label("Remove span").first.click()
    page.keyboard.press("Control+z")
    save(page)
    near = lambda time: pytest.approx(time, abs=0.02)  # noqa: E731
    assert read_labels(labels_path(take)) == [
        Span(1, near(2.5), "crouch"),
        Span(near(4), near(5), "reach"),
    ]


def test_scrubbing_and_playing_move_the_figure(page, studio, take):
    open_take(page, studio, take)
    standing = top_of(page, "#take-view", AMBER)
    drag(page, 0.2, 1.5, 0.05)
    top_of(page, "#take-view", AMBER, below=standing + 50)
    expect(page.locator("#selection")).to_be_hidden()
    press(page, "End", "Shift+ArrowLeft", "Space")
    expect(page.locator("#time")).to_have_text("6.00 s")
    expect(page.locator("#play")).to_have_text("Play")


def test_a_label_file_that_cannot_be_read_is_named_and_kept(page, studio, take):
    labels_path(take).write_text(text := "start,end,label\nsoon,2,crouch\n")
    open_take(page, studio, take)
    expect(page.locator("#toast")).to_contain_text("labels.csv")
    expect(page.get_by_role("button", name="Save labels")).to_be_disabled()
    assert labels_path(take).read_text() == text


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "api/recording?name=../take.c3d", None, 400),
        ("GET", "api/recording?name=show.model", None, 400),
        ("GET", "api/frames?name=a.c3d&chunk=soon", None, 400),
        ("GET", "..%2Fserver.py", None, 404),
        ("PUT", "api/labels", '{"name": "../take.c3d", "spans": [], "version": ""}', 400),
        ("PUT", "api/labels", "[" * 100_000, 400),
        ("POST", "api/command", '{"address": 3}', 400),
        ("POST", "api/command", '{"address": "/mocap/mute", "arguments": ["loud"]}', 400),
        ("POST", "api/command", " " * 5_000_000, 413),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_refused(page, studio, method, path, body, status):
    headers = {"Content-Type": "application/json"}
    data = body and body.encode()
    answer = page.request.fetch(studio.url + path, method=method, data=data, headers=headers)
    assert answer.status == status
