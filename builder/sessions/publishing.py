"""Publishes a workflow file through a session that is held in memory, and stored only if publishing succeeds."""

from collections.abc import Sequence
from typing import NamedTuple, cast
from uuid import uuid4

from sqlalchemy import Connection

from builder.progress import ProgressMonitor, working_for
from builder.sessions import transactions
from builder.sessions.advance import Advance, advance
from builder.sessions.failure_summary import found_faults, what_went_wrong
from builder.sessions.ports import Ports
from builder.store import deletion, workflows
from builder.store.base import Conflict, new_id
from builder.store.sessions import StoredSession
from contract.actions import Action, OpenWorkflow, ProvideTestdata, PublishWorkflow, RunTest
from contract.cards import Card, ErrorCard, TestResultCard
from contract.effects import SaveDraft
from contract.env import Workspace
from contract.frames import RunFrame, Submission
from contract.recording import EnvCall
from contract.shape import replace
from contract.states import PcState
from contract.turn import Context, Session, Turn
from contract.workflow.definition import Workflow
from contract.workspace import Draft, Version
from handlers.action_echo import echo

NO_EXAMPLE = "Not published: it has no example to prove it. Add one, or pass --waive REASON."
LEFT_PENDING = (PcState.diagnose, PcState.governance_feedback)  # a file is not repaired; a skill needs what is stored


class _TakenTurn(NamedTuple):
    turn: Turn
    done: Advance
    asks: list[EnvCall]
    runs: list[RunFrame]


class _UnsavedWorkspace:
    """The stored workspace, but for a draft that is not saved yet, of a workflow that may not exist yet."""

    def __init__(self, stored: Workspace, exists: bool, actor: str) -> None:
        self._stored, self._exists, self._actor = stored, exists, actor
        self.before = self.now = stored.draft() if exists else Draft()

    def __getattr__(self, name: str) -> object:
        return getattr(self._stored, name)

    def draft(self) -> Draft:
        return self.now

    def versions(self) -> list[Version]:
        return self._stored.versions() if self._exists else []

    def last_editor(self) -> str:
        return self._stored.last_editor() if self.now is self.before else self._actor


class UnsavedSession:
    def __init__(self, ports: Ports, workflow_id: str | None, actor: str) -> None:
        self._found, self._actor = workflow_id, actor
        self.session, self._ctx = Session(id=new_id("s"), workflow_id=workflow_id or new_id("wf")), Context()
        self._workspace = _UnsavedWorkspace(ports.workspace(self.session.workflow_id), bool(workflow_id), actor)
        self._ports = replace(ports, workspace=lambda _: cast(Workspace, self._workspace))
        self._taken: list[_TakenTurn] = []
        self.cards: list[Card] = []

    def try_publishing(self, workflow: Workflow, moved_keys: Sequence[str], waiver: str | None) -> str | None:
        """Opens, tests and publishes the workflow. Returns the reason if it is refused."""
        self._act(OpenWorkflow(workflow=workflow), moved_keys)
        if not self._has_failed():
            self._act(RunTest())
        if self.session.state is PcState.await_testdata and not self._has_failed():
            if not waiver:
                return NO_EXAMPLE
            self._act(ProvideTestdata())
        if self.session.state is PcState.review:
            self._act(PublishWorkflow(waiver=waiver, hash=self._workspace.now.workflow.hash()))
        if self.session.state is PcState.diagnose:
            return f"Not published. {found_faults(self.cards)} `sayflow fix` looks for a repair."
        if not self._has_failed():
            return None
        told = what_went_wrong(self.cards)
        return told if self.session.state is PcState.review else f"Not published. {told}"  # the gate says so itself

    def save(self, connection: Connection) -> tuple[StoredSession, Turn | None]:
        """With the turn that is left pending. Raises `Conflict` if the workflow has changed meanwhile."""
        workflow_id = self.session.workflow_id
        if workflows.published_as(connection, self._workspace.now.workflow.name) != self._found:
            raise Conflict
        if not self._found:
            workflows.create(connection, workflow_id)
        if workflows.head(connection, workflow_id).revision != self._workspace.before.revision:
            raise Conflict
        stored = transactions.begin(connection, Session(id=self.session.id, workflow_id=workflow_id))
        for turn, done, asks, runs in self._taken:
            if not turn.automatic:
                sent = Submission(id=uuid4().hex, action=turn.action)
                stored = transactions.accept(connection, stored, sent, turn.actor, turn.moved_keys)[0]
            for frame in runs:
                transactions.add_run_frame(connection, self.session.id, turn, frame)
            stored = transactions.commit(connection, stored, turn, done, asks)[0]
        return stored, self._taken[-1].done.next_turn

    def discard(self, connection: Connection) -> None:
        """Erase its test runs, which no conversation would lead to."""
        for card in self.cards:
            for result in card.report.results if isinstance(card, TestResultCard) else ():
                if result.run_id:
                    deletion.erase_run(connection, result.run_id)

    def _has_failed(self) -> bool:
        return any(isinstance(card, ErrorCard) for card in self.cards)

    def _act(self, action: Action, moved_keys: Sequence[str] = ()) -> None:
        first = Turn(number=len(self._taken) + 1, actor=self._actor, action=action, moved_keys=list(moved_keys))
        turn = self._take(first)
        while turn and self.session.state not in LEFT_PENDING:
            turn = self._take(turn)

    def _take(self, turn: Turn) -> Turn | None:
        runs: list[RunFrame] = []
        monitor = ProgressMonitor(steps=lambda run_id, events: runs.append(RunFrame(run_id=run_id, events=events)))
        journal = self._ports.journal(self.session, turn, monitor)
        with working_for(self.session.workflow_id):
            done = advance(journal.env, turn, self.session, self._ctx)
        for effect in done.result.effects:
            if isinstance(effect, SaveDraft):
                self._workspace.now = Draft(revision=effect.base + 1, workflow=effect.workflow)
        self._taken.append(_TakenTurn(turn, done, journal.asks, runs))
        self.cards += [*echo(turn, self._ctx), *done.result.cards]
        self.session, self._ctx = done.session, done.result.context
        return done.next_turn
