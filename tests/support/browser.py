"""A real server that can be killed, and a person at its page."""

import re
from contextlib import ExitStack
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.server import GOAL, ORDERS, serving

PATIENCE_MS = 60_000
TOTALS_CSV = "region,total\nSouth,30\nNorth,15\n"
# The browser logs every refused or unanswered request, which tests cause on purpose.
NETWORK_NOISE = re.compile(r"net::ERR_|WebSocket connection to|status of 4\d\d")


class Server:
    def __init__(self):
        self._stack = ExitStack()
        self._process, self.address = self._stack.enter_context(serving("--no-browser"))

    def kill(self):
        self._process.kill()
        self._stack.close()

    def start_again(self):
        port = str(urlsplit(self.address).port)
        self._process, _ = self._stack.enter_context(serving("--no-browser", "--port", port))


class Visitor:
    def __init__(self, page):
        self.page = page
        self.complaints = []
        self.requested = []
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._hear)
        page.on("request", lambda request: self.requested.append(request.url))

    def _hear(self, message):
        if message.type in ("error", "warning") and not NETWORK_NOISE.search(message.text):
            self.complaints.append(message.text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def box(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def cards(self, kind=None):
        return self.page.locator(f"[data-card={kind}]" if kind else "[data-card]")

    def steps(self, condition=""):
        return self.page.locator(f"[data-step]{condition}")

    def state_goal(self, goal=GOAL):
        self.box("Your goal").fill(goal)
        self.press("Start")

    def paste(self, role, text):
        """Into the first box for an `input` or an `expected output`."""
        self.page.get_by_role("textbox", name=re.compile(f"^{role} ")).first.fill(text)

    def submit_example(self, given=ORDERS, expected=TOTALS_CSV):
        self.state_goal()
        self.paste("input", given)
        self.paste("expected output", expected)
        self.press("Make a plan")

    def plan(self, given=ORDERS, expected=TOTALS_CSV):
        self.submit_example(given, expected)
        expect(self.button("Approve and build")).to_be_enabled()

    def build(self):
        self.plan()
        self.press("Approve and build")
        expect(self.button("Publish")).to_be_enabled()

    def open_file(self, text):
        self.page.get_by_label("Workflow file").set_input_files(file("workflow.yaml", text.encode()))

    def canvas(self):
        """Every step's place and words, once its light has settled."""
        expect(self.steps("[data-light=running]")).to_have_count(0)
        return self.steps().evaluate_all(
            "steps => steps.map(step => [step.parentElement.style.transform, step.innerText, step.dataset.light])"
        )


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def cells(scope):
    return [row.locator("th, td").all_inner_texts() for row in scope.locator("tr").all()]
