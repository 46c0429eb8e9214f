import os
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from builder.app import App
from builder.server.listen import listening
from builder.settings import Settings
from tests.support.browser import PATIENCE_MS, Server, Visitor
from tests.support.server import TOKEN
from tools import chromium

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    """Closed before any other folder's test, because Playwright keeps an event loop running in this thread."""
    path = chromium.find()
    if not path:
        stop = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
        stop(f"THE BROWSER TESTS DID NOT RUN: no Chromium was found. Install it, or set {chromium.SETTING}.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-software-rasterizer"])


@pytest.fixture
def server(request):
    """In this process, unless the test is marked `kills_server`."""
    if request.node.get_closest_marker("kills_server"):
        running = Server()
        yield running
        running.kill()
    else:
        with App(Settings(allow_hosts="127.0.0.1")) as app, listening(app) as address:
            yield SimpleNamespace(address=address)


@pytest.fixture
def visitor(browser, server):
    """On the home screen. Any script error, console error or breach of the content policy fails the test."""
    viewport = {"width": 1440, "height": 900}
    with browser.new_context(base_url=server.address, viewport=viewport, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        opened = Visitor(context.new_page())
        with opened.page.expect_response("/api/me"):
            opened.page.goto(f"/?token={TOKEN}")
        context.request.post("/api/me", data={"password": TOKEN})  # for the test's own requests, which have no key
        yield opened
        assert opened.complaints == []
        assert [url for url in opened.requested if not url.removeprefix("blob:").startswith(server.address)] == []
