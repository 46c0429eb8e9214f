"""Sayflow: a stored run of templates, and a question answered in a session whose workflow is built and tested."""

import sqlite3
import sys
from functools import partial
from pathlib import Path
from typing import cast
from uuid import uuid4

from benchmarks.peers.work import CHAINS, HISTORIES, STEPS, TEXT, TURNS, expect, expect_durable, measure, report
from builder.app import App
from builder.settings import Settings
from contract.actions import Action, OpenWorkflow, RunTest, Say
from contract.frames import Submission
from contract.workflow.definition import Workflow

QUESTION = f"What does this workflow do? {TEXT}".strip().removesuffix(".") + "?"


def chain(length: int) -> Workflow:
    """Each template reads the one before it, and adds a character."""
    steps: list[dict[str, object]] = [{"id": "s0", "kind": "template", "text": "{{ inputs.text }}x"}]
    steps += [
        {"id": f"s{n}", "kind": "template", "after": [f"s{n - 1}"], "text": f"{{{{ s{n - 1}.text }}}}x"}
        for n in range(1, length)
    ]
    last = f"s{length - 1}"
    steps.append({"id": "end", "kind": "output", "after": [last], "values": {"text": f"{{{{ {last}.text }}}}"}})
    example = {"inputs": {"text": ""}, "expect": {"text": "x" * length}}
    return Workflow.model_validate({"inputs": {"text": {}}, "steps": steps, "examples": [example]})


def run_chain(app: App, workflow: Workflow) -> None:
    run = app.engine.execute(app.engine.start(workflow, {"text": ""}).run_id)
    expect(run.outputs, workflow.examples[0].expect)


class LongSession:
    def __init__(self, app: App, cards: int) -> None:
        self._sessions = app.sessions
        self._view = app.sessions.create()
        self.act(OpenWorkflow(workflow=chain(2)))
        self.act(RunTest())
        for _ in range((cards - self.cards()) // 2):
            self.ask()

    def act(self, action: Action) -> None:
        """From accepting the action, through the handler and its commit, to reading the session at rest."""
        submission = Submission(id=uuid4().hex, version=self._view.version, action=action)
        expect(self._sessions.submit(self._view.id, submission, "benchmark").kind, "accepted")
        self._view = self._sessions.settle(self._view.id)

    def ask(self) -> None:
        self.act(Say(text=QUESTION))
        expect(self._view.state, "review")

    def cards(self) -> int:
        return sum(frame.kind == "card" for frame in self._sessions.frames(self._view.id))


def main(folder: Path) -> None:
    with App(Settings(data=folder)) as app:
        with app.db.read() as connection:
            expect_durable(cast(sqlite3.Connection, connection.connection.driver_connection))
        figures = {"step": measure(partial(run_chain, app, chain(STEPS)), CHAINS, app.db.path, per=STEPS)}
        for size, conversation in {size: LongSession(app, size) for size in HISTORIES}.items():
            before = conversation.cards()
            figures[f"turn at {size}"] = measure(conversation.ask, TURNS, app.db.path)
            expect(conversation.cards(), before + 2 * (TURNS + 1))
    report(figures)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
