import pytest
from playwright.sync_api import expect

from tests.studio.show import Show
from tools.benchmarks.harness.pages import chromium

expect.set_options(timeout=60_000)


@pytest.fixture
def show(tmp_path):
    return Show(tmp_path)


# Not for the whole session: Playwright's event loop would be in the way of async tests.
@pytest.fixture(scope="module")
def browser(program):
    with chromium(program("chromium")) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A test fails if its page throws, or asks anything of another host."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert faults == []
