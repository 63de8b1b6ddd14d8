import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from mocap_stream.models.file import load_model, save_model
from tests.studio.drawn import AMBER, BLUE, WHITE, top_of
from tests.studio.show import Show
from tests.teaching.live.bodies import taught
from tools.benchmarks.harness.pages import stalled_page
from tools.rig import until

LABEL = "<b>plié</b>"
DUET = """
performers = 2
[stage]
homes = [{x = [-3, 0]}, {x = [0, 3]}]
[scenes]
"<u>act one</u>" = ["reach"]
"""


def card(page, label):
    return page.locator("#poses li").filter(has=page.get_by_text(label, exact=True))


def test_a_pose_is_taught_by_keyboard_and_then_edited(show, page):
    with show.serving("--teach"):
        page.goto(show.url)
        expect(page.locator("#notices")).to_contain_text(f"No frames arrive on {show.feed}")
        expect(page.locator("#notices")).to_contain_text("no poses yet")
        with show.dancing() as dancer:
            expect(page.locator("#feed")).to_contain_text("<i>rig</i>")
            expect(page.locator("#latency")).to_contain_text("ms")
            page.keyboard.press("t")
            page.keyboard.type(LABEL)
            for key in ("Tab", "3", "Tab", "u", "Shift+Tab", "Shift+Tab", "Enter"):
                page.keyboard.press(key)
            expect(page.locator("#lesson-prompt")).to_have_text(f"Get ready: {LABEL}")
            expect(page.locator("#lesson-prompt")).to_have_text(f"Show {LABEL}")
            dancer.take(None)
            dancer.repeat("crouch")
            page.keyboard.press("Space")
            expect(card(page, LABEL)).to_be_visible()
            top_of(page, "#poses canvas", WHITE)

            dancer.take("crouch")
            expect(page.locator("#headline .pose")).to_have_text(LABEL)
            expect(card(page, LABEL).locator(".count")).to_have_text("1")
            expect(page.get_by_role("meter")).to_have_attribute(
                "aria-valuenow", re.compile("9.|100")
            )
            expect(page.locator("#log")).to_contain_text("/mocap/1/enter b-plie-b 1")
            assert page.locator("b:text-is('plié'), i:text-is('rig')").count() == 0

            card(page, LABEL).locator("summary").press("Enter")
            page.get_by_label("Name", exact=True).fill("low")
            page.keyboard.press("Enter")
            expect(page.locator("#headline .pose")).to_have_text("low")
            page.get_by_label("Sensitivity").fill("1")
            edited = [("low", "b-plie-b", 1, 2.0)]
            until(lambda: list(load_model(show.model).poses) == edited)

            page.get_by_role("button", name="Forget").press("Enter")
            expect(page.locator("#undo")).to_have_attribute("title", "Undo forgetting low")
            expect(page.locator("#poses li")).to_have_count(0)
            expect(page.locator("#undo")).to_be_focused()
            page.keyboard.press("Enter")
            expect(card(page, "low")).to_be_visible()
            until(lambda: list(load_model(show.model).poses) == edited)


def test_a_timed_lesson_can_be_cancelled_and_needs_no_page_to_end(show, page):
    with show.serving("--teach"), show.dancing() as dancer:
        page.goto(show.url)
        page.get_by_label("Teach a pose").fill("crouch")
        page.get_by_label("Countdown").select_option("20")
        page.get_by_role("button", name="Teach", exact=True).click()
        expect(page.locator("#lesson")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator("#lesson")).to_be_hidden()
        assert ["/mocap/teach/start"] not in show.all_of("/mocap/ack")

        page.get_by_label("Countdown").select_option("0")
        page.get_by_label("Watch for").select_option("3")
        page.get_by_role("button", name="Teach", exact=True).click()
        until(lambda: ["/mocap/teach/start"] in show.all_of("/mocap/ack"))
        page.close()
        dancer.repeat("crouch")
        until(lambda: ["/mocap/teach/stop"] in show.all_of("/mocap/ack"))
    assert [pose.label for pose in load_model(show.model).poses] == ["crouch"]


def test_the_page_says_when_the_service_has_gone_and_comes_back_with_it(show, page):
    save_model(taught("crouch"), show.model)
    with show.serving():
        page.goto(show.url)
        expect(card(page, "crouch")).to_be_visible()
    expect(page.locator("#notices")).to_contain_text("does not answer")
    save_model(taught("reach"), show.model)
    with show.serving():
        expect(page.locator("#poses .name")).to_have_text(["reach"])
        expect(page.locator("#notices")).not_to_contain_text("does not answer")


class TestShowControl:
    """A duet with a locked model."""

    @pytest.fixture(scope="class")
    @staticmethod
    def duet(tmp_path_factory):
        show = Show(tmp_path_factory.mktemp("duet"))
        save_model(taught("crouch", "reach"), show.model)
        (show.folder / "duet.toml").write_text(DUET)
        with show.serving("--config", show.folder / "duet.toml"), show.dancing((-1.5, 1.5)) as pair:
            yield show, pair

    @pytest.fixture(autouse=True)
    def _on_stage(self, duet, page):
        self.show, self.dancers = duet
        self.show.ear.heard.clear()
        page.goto(self.show.url)
        expect(page.locator("#headline .pose")).to_have_text(["none", "none"])

    def test_each_performer_has_a_colour_a_caption_and_counts_that_can_be_reset(self, page):
        self.dancers.take("reach", 2)
        expect(page.locator("#headline .pose")).to_have_text(["none", "reach"])
        for colour in (AMBER, BLUE):
            top_of(page, "#live-view", colour)
        expect(card(page, "reach").locator(".count").last).to_have_text("1")
        page.get_by_role("button", name="Reset counts").click()
        expect(card(page, "reach").locator(".count")).to_have_text(["0", "0"])
        self.dancers.take(None, 2)

    def test_performers_are_swapped(self, page):
        self.dancers.take("crouch")
        for captions in (["none", "crouch"], ["crouch", "none"]):
            page.get_by_role("button", name="Swap performers").click()
            expect(page.locator("#headline .pose")).to_have_text(captions)
        self.dancers.take(None)

    def test_mute_releases_the_held_pose_and_follows_osc(self, page):
        self.dancers.take("crouch")
        until(lambda: self.show.all_of("/mocap/1/enter"))
        page.keyboard.press("m")
        assert until(lambda: self.show.all_of("/mocap/1/exit"))[0][:2] == ["crouch", "muted"]
        expect(page.locator("#notices")).to_contain_text("Muted")
        self.dancers.take(None)
        assert self.show.control("/mocap/mute", 0) is None
        expect(page.locator("#mute")).to_have_attribute("aria-pressed", "false")

    def test_a_pose_outside_the_scene_is_explained(self, page):
        page.get_by_label("Scene").select_option("<u>act one</u>")
        expect(card(page, "crouch")).to_contain_text("not in scene")
        self.dancers.take("crouch")
        expect(page.locator("#notices")).to_contain_text("not in the scene “<u>act one</u>”")
        self.dancers.take(None)
        assert self.show.all_of("/mocap/1/enter") == []
        page.get_by_label("Scene").select_option("All poses")
        expect(card(page, "crouch")).not_to_contain_text("not in scene")

    def test_a_cooldown_holds_back_the_next_cue_and_says_so(self, page):
        self.dancers.repeat("crouch")
        card(page, "crouch").locator("summary").click()
        cooldown = card(page, "crouch").get_by_label("Cooldown")
        cooldown.fill("600")
        cooldown.press("Enter")
        until(lambda: ["/mocap/cooldown"] in self.show.all_of("/mocap/ack"))
        expect(page.locator("#toast")).to_contain_text("cooldown = 600 under [poses.crouch]")
        self.dancers.take("crouch")
        expect(page.locator("#notices")).to_contain_text("“crouch” is seen, but its cooldown has")
        self.dancers.take(None)
        assert len(self.show.all_of("/mocap/1/enter")) == 1
        assert self.show.control("/mocap/cooldown", "crouch", 0.0) is None

    def test_the_test_cue_is_sent_and_logged(self, page):
        page.get_by_role("button", name="Send test cue").click()
        until(lambda: self.show.all_of("/mocap/1/pose/crouch") == [[1], [0]])
        expect(page.locator("#log li").first).to_contain_text("/mocap/ack /mocap/test")

    def test_nothing_alters_the_locked_model(self, page):
        before = self.show.model.read_bytes()
        expect(page.get_by_label("Teach a pose")).to_be_hidden()
        for address, *arguments in [
            ("/studio/teach", "bow", 1, 0, 1),
            ("/mocap/teach/start", "bow"),
            ("/mocap/forget", "crouch"),
            ("/mocap/rename", "crouch", "low"),
            ("/mocap/sensitivity", "crouch", 2),
            ("/mocap/undo",),
        ]:
            answer = page.request.post(
                f"{self.show.url}api/command", data={"address": address, "arguments": arguments}
            )
            assert (answer.status, "--teach" in answer.text()) == (400, True), address
        assert self.show.model.read_bytes() == before

    def test_a_page_of_another_origin_can_neither_command_nor_watch(self, page):
        elsewhere = f"http://127.0.0.1:{self.show.feed.rpartition(':')[2]}/elsewhere"
        page.route(elsewhere, lambda route: route.fulfill(content_type="text/html", body="<p>"))
        page.goto(elsewhere)
        watching = page.evaluate(
            """async (studio) => {
                const body = JSON.stringify({ address: "/mocap/reset" });
                const request = { method: "POST", mode: "no-cors", body };
                await fetch(`${studio}api/command`, request).catch(() => {});
                const socket = new WebSocket(`${studio.replace("http", "ws")}api/live`);
                const event = await new Promise((done) => (socket.onopen = socket.onerror = done));
                return event.type;
            }""",
            self.show.url,
        )
        assert watching == "error"
        assert self.show.control("/mocap/mute", 0) is None
        assert self.show.all_of("/mocap/ack") == [["/mocap/mute"]]

    def test_stalled_pages_hold_up_neither_the_cues_nor_another_page(self, page):
        with ExitStack() as stack:
            for _ in range(3):
                stack.enter_context(stalled_page(self.show.url))
            self.dancers.take("reach")
            expect(page.locator("#headline .pose").first).to_have_text("reach")
            assert until(lambda: self.show.all_of("/mocap/1/enter")) == [["reach", 2]]
        self.dancers.take(None)
