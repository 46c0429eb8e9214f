import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import PATIENCE_MS, Server, Visitor
from tests.support.server import TOKEN
from tools import chromium

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """Closed after each module, because Playwright keeps an event loop running in this thread."""
    path = chromium.find()
    if not path:
        stop = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
        stop(f"THE BROWSER TESTS DID NOT RUN: no Chromium was found. Install it, or set {chromium.SETTING}.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def server():
    running = Server()
    yield running
    running.kill()


@pytest.fixture
def visitor(browser, server):
    """On the home screen. Any script error, console error or breach of the content policy fails the test."""
    with browser.new_context(base_url=server.address, viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        opened = Visitor(context.new_page())
        opened.page.goto(f"/?token={TOKEN}")
        yield opened
        assert opened.complaints == []
        assert [url for url in opened.requested if not url.startswith(server.address)] == []
