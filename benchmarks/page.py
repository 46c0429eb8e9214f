"""How long the page takes to open a long session, a large canvas and a long list of runs, and to drag a step.

Run with `.venv/bin/python -m benchmarks.page`, after `make web`; name `session`, `canvas` or `runs` for only those.
Each figure is the median of its rounds. Every round has a new browser profile, so nothing is cached. A page is open
at the first frame drawn after its content is there. "Busy" is the CPU time of the page's main thread, which a loaded
machine changes less than the clock.
"""

import json
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import cycle, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from playwright.sync_api import Browser, Page, sync_playwright
from sqlalchemy import select

from benchmarks.startup import GOAL, TOKEN, server
from builder.app import App
from builder.settings import Settings
from builder.store import sessions, tables
from contract.frames import CardFrame, StoredFrame
from tools import chromium

ROUNDS = 5
MOVES = 120
WATCH = """new MutationObserver((_, observer) => {
  if (!(%s)) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => { window.openedAt = performance.now(); }));
}).observe(document, { childList: true, subtree: true });"""
TIME_FRAMES = """() => {
  window.frameTimes = [];
  const tick = (time) => { frameTimes.push(time); requestAnimationFrame(tick); };
  requestAnimationFrame(tick);
}"""


@dataclass
class PageCase:
    job: str
    size: int
    path: str
    ready: str
    """A JavaScript condition that holds once the content is there."""


def act(app: App, session_id: str, action: dict[str, Any]) -> None:
    view = app.sessions.view(session_id)
    offered = next((offer.arguments for offer in view.offers if offer.action == action["kind"]), {})
    submission = {"id": uuid4().hex, "version": view.version, "action": {**offered, **action}}
    answer = app.sessions.submit(session_id, json.dumps(submission), "local")
    if answer.kind != "accepted":
        sys.exit(answer.error)
    app.sessions.settle(session_id)


def built(app: App) -> str:
    session_id = app.sessions.create().id
    for action in (GOAL, {"kind": "approve_plan"}):
        act(app, session_id, action)
    return session_id


def long_session(app: App, cards: int) -> Iterator[PageCase]:
    """The frames of one real build, with its plan, test and review, stored over and over."""
    session_id = built(app)
    story = app.sessions.frames(session_id)
    times = cards // sum(isinstance(frame, CardFrame) for frame in story)
    turns = story[-1].turn + 1
    frames: list[StoredFrame] = [
        frame.model_copy(update={"seq": len(story) + n + 1, "turn": frame.turn + (n // len(story) + 1) * turns})
        for n, frame in enumerate(islice(cycle(story), times * len(story)))
    ]
    with app.db.write() as connection:
        standing = sessions.load(connection, session_id)
        sessions.add_frames(connection, session_id, frames)
        grown = replace(standing, last_frame=frames[-1].seq, last_turn=frames[-1].turn)
        sessions.save(connection, grown, seen=standing.version)
    last = max(frame.seq for frame in frames if isinstance(frame, CardFrame))
    ready = f"document.querySelector('[data-seq=\"{last}\"]') && document.querySelector('[data-step]')"
    yield PageCase("a session, by cards", cards, f"/sessions/{session_id}", ready)
    yield PageCase("looking back, by cards", cards, f"/sessions/{session_id}/past", ready)


def large_canvas(app: App, count: int) -> Iterator[PageCase]:
    """Diamonds in a row: of every five steps, three run side by side."""
    steps = []
    for n in range(count):
        back = {0: [1], 4: [1, 2, 3]}.get(n % 5, [n % 5])
        after = [f"step_{n - by}" for by in back if by <= n]
        steps.append({"id": f"step_{n}", "kind": "template", "after": after, "text": f"Line {n}"})
    ready = (  # every step is in the overview, and those in sight are drawn with their wires
        f"document.querySelectorAll('.react-flow__minimap-node').length === {count + 1} && "
        "document.querySelector('[data-step=step_0]') && document.querySelector('.react-flow__edge')"
    )
    by_hand = {f"step_{n}": {"x": 300 * (n + 1), "y": 120 * (n % 5)} for n in range(count)}
    for job, positions in (("a canvas laid out, by steps", {}), ("a canvas with positions, by steps", by_hand)):
        session_id = app.sessions.create().id
        placed = positions and {"inputs": {"x": 0, "y": 0}, **positions}
        act(app, session_id, {"kind": "open_workflow", "workflow": {"steps": steps}, "positions": placed})
        yield PageCase(job, count, f"/sessions/{session_id}", ready)


def many_runs(app: App, count: int) -> Iterator[PageCase]:
    """Copies of one real run's row."""
    view = app.sessions.view(built(app))
    inputs = app.workflows.draft(view.workflow_id).workflow.examples[0].inputs
    run = app.workflows.run_draft(view.workflow_id, inputs, wait=True, steps=None, real_writes=True)
    with app.db.write() as connection:
        row = connection.execute(select(tables.runs).where(tables.runs.c.run_id == run.run_id)).one()._asdict()
        earlier = (row["started_at"] - timedelta(seconds=n) for n in range(1, count))
        connection.execute(tables.runs.insert(), [{**row, "run_id": uuid4().hex, "started_at": at} for at in earlier])
    yield PageCase("the list of runs, by runs", count, "/runs", "document.querySelector('a[href^=\"/runs/\"]')")


JOBS: dict[str, tuple[Callable[[App, int], Iterator[PageCase]], tuple[int, ...]]] = {
    "session": (long_session, (100, 1_000, 10_000)),
    "canvas": (large_canvas, (30, 300, 1_000)),
    "runs": (many_runs, (1_000, 100_000)),
}


@contextmanager
def visiting(browser: Browser, address: str) -> Iterator[tuple[Page, Callable[[str], float]]]:
    """A page, and a way to read its metrics."""
    with browser.new_context(base_url=address, viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(120_000)
        context.add_init_script("localStorage.setItem('sayflow.pageKey', 'benchmark')")
        context.request.post("/api/me?page_key=benchmark", data={"password": TOKEN})
        page = context.new_page()
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def metric(name: str) -> float:
            if name == "JSHeapUsedSize":
                tools.send("HeapProfiler.collectGarbage")
            return float(next(m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == name))

        yield page, metric


def one_round(browser: Browser, address: str, case: PageCase) -> dict[str, float]:
    with visiting(browser, address) as (page, metric):
        page.add_init_script(WATCH % case.ready)
        page.goto(case.path)
        figures = {
            "open ms": page.wait_for_function("() => window.openedAt").json_value(),
            "busy ms": metric("TaskDuration") * 1000,
            "heap MB": metric("JSHeapUsedSize") / 1e6,
        }
        return figures | drag(page, metric) if "canvas" in case.job else figures


def drag(page: Page, metric: Callable[[str], float]) -> dict[str, float]:
    """One move for each frame, so that the browser merges none."""
    step = page.locator("[data-step=step_0]")
    step.hover()
    start = step.bounding_box()
    assert start
    x, y = start["x"] + start["width"] / 2, start["y"] + start["height"] / 2
    page.mouse.down()
    page.evaluate(TIME_FRAMES)
    busy = metric("TaskDuration")
    page.mouse.move(x + MOVES, y + MOVES, steps=MOVES // 2)
    page.mouse.move(x + 10, y + 10, steps=MOVES // 2)  # nearly back, or the rounds would take it out of sight
    busy = metric("TaskDuration") - busy
    times = page.evaluate("frameTimes")
    page.mouse.up()
    if step.bounding_box() == start:
        sys.exit("The step did not move.")
    gaps = [later - earlier for earlier, later in pairwise(times)]
    return {
        "busy ms a move": busy * 1000 / MOVES,
        "frame ms": statistics.median(gaps),
        "frame ms at p95": statistics.quantiles(gaps, n=20)[-1],
    }


def main() -> None:
    smallest: dict[str, tuple[int, float]] = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium.find())
        for make, size in (
            (make, size) for name in sys.argv[1:] or JOBS for make, sizes in [JOBS[name]] for size in sizes
        ):
            with TemporaryDirectory() as data:
                with App(Settings(data=Path(data))) as app:
                    cases = list(make(app, size))
                with server(SAYFLOW_DATA=data, SAYFLOW_TOKEN=TOKEN) as (address, _):
                    for case in cases:
                        rounds = [one_round(browser, address, case) for _ in range(ROUNDS)]
                        median = {name: statistics.median(one[name] for one in rounds) for name in rounds[0]}
                        least, taken = smallest.setdefault(case.job, (size, median["open ms"]))
                        figures = ", ".join(f"{value:.1f} {name}" for name, value in median.items())
                        growth = f"{size / least:.0f}x the size takes {median['open ms'] / taken:.2f}x the time"
                        print(f"{case.job:34} {size:7,}: {figures}; {growth}", flush=True)


if __name__ == "__main__":
    main()
