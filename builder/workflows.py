"""Looking after the list of workflows: renaming, duplicating, removing and erasing them, and deleting runs."""

from uuid import uuid4

from sqlalchemy import Connection

from builder.engine.engine import Engine
from builder.engine.runs import notification_runs
from builder.publishing.doors import secret_of
from builder.sessions.service import Sessions
from builder.store import deletion, positions, preferences, runs, secrets, workflow_list, workflows
from builder.store.audit_log import current_actor
from builder.store.database import Database
from contract import limits
from contract.actions import OpenWorkflow
from contract.api import WorkflowChange, WorkflowSummary
from contract.errors import BadInput, NotFound
from contract.frames import RefusedFrame, Submission
from contract.runs import LIVE
from contract.wording import count
from contract.workflow.model import name_from
from contract.workflow.names import listing, nearest
from contract.workspace import Policy


class Workflows:
    def __init__(self, db: Database, engine: Engine, sessions: Sessions) -> None:
        self._db, self._engine, self._sessions = db, engine, sessions

    def listing(self, *, removed: bool = False) -> list[WorkflowSummary]:
        with self._db.read() as connection:
            return workflow_list.summaries(connection, removed=removed)

    def get(self, workflow_id: str) -> WorkflowSummary:
        """Also a removed one."""
        with self._db.read() as connection:
            return _summary(connection, workflow_id)

    def find(self, wanted: str, *, removed_first: bool = False) -> WorkflowSummary:
        """By id, name or title. Two that fit are refused, not chosen between."""
        groups = [self.listing(removed=removed_first), self.listing(removed=not removed_first)]
        folded = " ".join(wanted.split()).casefold()
        for group in groups:
            found = [one for one in group if folded and folded in (one.id, one.name.casefold(), one.title.casefold())]
            if len(found) > 1:
                choices = listing(f"{one.id} (“{one.title}”)" for one in found)
                raise BadInput(f"{len(found)} workflows are called {wanted}. Give one's id: {choices}.")
            if found:
                return found[0]
        if wanted.startswith(workflows.PREFIX):  # a declined goal is in no list, and can still be erased
            return self.get(wanted)
        close = nearest(wanted, [text for one in groups[0] for text in (one.name, one.title)])
        raise NotFound(f"There is no workflow {wanted[:200]!r}." + (f" Did you mean '{close}'?" if close else ""))

    def rename(self, workflow_id: str, title: str) -> WorkflowChange:
        """The draft is not touched, so its hash and all that names that stay valid."""
        title = " ".join(title.replace("\0", " ").split())
        if not 0 < len(title) <= limits.TITLE_CHARACTERS:
            raise BadInput(f"Give it a title of 1 to {limits.TITLE_CHARACTERS} characters.")
        with self._db.write() as connection:
            if workflows.head(connection, workflow_id).title != title:
                if title.casefold() in workflows.other_titles(connection, workflow_id):
                    raise BadInput(f"Another workflow is called “{title}”. Choose another title.")
                workflows.change(connection, workflow_id, title=title, given_title=title)
                workflows.audit(connection, workflow_id, "workflow", f"Renamed it to “{title}”")
            return WorkflowChange(workflow=_summary(connection, workflow_id))

    def duplicate(self, workflow_id: str) -> WorkflowChange:
        """The draft with its examples and layout, under a name of its own."""
        with self._db.read() as connection:
            draft, placed = workflows.draft(connection, workflow_id), positions.every(connection, workflow_id)
            wanted = f"Copy of {_summary(connection, workflow_id).title}"
            title = workflows.free_title(wanted, workflows.other_titles(connection, ""))
            name = workflows.free_name(connection, name_from(title))
        if not draft.workflow.steps:
            raise BadInput("This workflow has no steps yet, so there is nothing to duplicate.")
        session = self._sessions.create()
        copy = draft.workflow.model_copy(update={"name": name, "title": title})
        opening = Submission(
            id=uuid4().hex, version=session.version, action=OpenWorkflow(workflow=copy, positions=placed)
        )
        if isinstance(answer := self._sessions.submit(session.id, opening, current_actor.get()), RefusedFrame):
            raise BadInput(answer.error)
        self._sessions.settle(session.id)
        return WorkflowChange(workflow=self.get(session.workflow_id))

    def remove(self, workflow_id: str) -> WorkflowChange:
        """It takes no calls, and its unfinished runs are cancelled. Nothing is deleted."""
        with self._db.write() as connection:
            before, notes = _summary(connection, workflow_id), []
            if before.removed_at is None:
                notes += [f"Version {before.live_version} is no longer live."] if before.live_version else []
                for run_id in (unfinished := runs.unfinished_of(connection, workflow_id)):
                    self._engine.controls.cancel_within(connection, run_id)
                notes += [f"Cancelled {count(len(unfinished), 'unfinished run')}."] if unfinished else []
                workflows.audit(connection, workflow_id, "workflow", " ".join(["Removed it.", *notes]))
                workflows.remove(connection, workflow_id)
            return WorkflowChange(workflow=_summary(connection, workflow_id), notes=notes)

    def restore(self, workflow_id: str) -> WorkflowChange:
        """As it was, but that it gives way to any workflow that has taken its title or its published name."""
        with self._db.write() as connection:
            before, notes = _summary(connection, workflow_id), []
            if before.removed_at:
                row = workflows.restore(connection, workflow_id)
                notes += (
                    [f"Its title was taken, so it is now “{row.title}”."] if row.title not in ("", before.title) else []
                )
                live = [_make_live_again(connection, workflow_id, row.was_live)] if row.was_live else []
                workflows.audit(connection, workflow_id, "workflow", " ".join(["Restored it.", *live]))
                notes += live
            return WorkflowChange(workflow=_summary(connection, workflow_id), notes=notes)

    def erase(self, workflow_id: str) -> WorkflowChange:
        """For good. Only the audit log still tells of it."""
        with self._db.write() as connection:
            erased = _summary(connection, workflow_id)
            for name in (secret_of(workflow_id, "webhook"), notification_runs.secret_of(workflow_id)):
                secrets.remove(connection, name)
            workflows.audit(connection, workflow_id, "workflow", workflows.ERASED.format(workflow_id))
            deletion.erase_workflow(connection, workflow_id)
        why = self._db.compact()
        notes = [f"Its text may be in the database's files until the next erasure: {why}."] if why else []
        return WorkflowChange(workflow=erased, notes=notes)

    def delete_run(self, run_id: str) -> None:
        with self._db.write() as connection:
            if (stored := runs.find(connection, run_id, whole=False)) is None:
                raise NotFound(f"There is no run {run_id[:80]}.")
            if (run := stored.run).is_test:
                raise BadInput(f"Run {run_id} is a test, which is kept with its conversation.")
            if run.status in LIVE:
                raise BadInput(f"Run {run_id} has not ended. Cancel it first.")
            if deletion.guards_items(connection, run_id):
                raise BadInput(
                    f"Run {run_id} made writes for items that are not done yet, and without it they could be made "
                    "again. Rerun it, or delete it once a later run has finished those items."
                )
            workflows.audit_run(connection, run, "run", f"Deleted {run_id}", hash=stored.workflow_hash)
            deletion.erase_run(connection, run_id)


def _summary(connection: Connection, workflow_id: str) -> WorkflowSummary:
    if not (found := workflow_list.summaries(connection, only=workflow_id)):
        raise NotFound(f"There is no workflow {workflow_id[:80]}.")
    return found[0]


def _make_live_again(connection: Connection, workflow_id: str, number: int) -> str:
    """Says whether it did."""
    found = workflows.version(connection, workflow_id, number)
    if name := workflows.name_taken(connection, workflow_id):
        return f"It is not live, because another workflow is now live as {name}."
    if found and found[0].waiver and preferences.get(connection, Policy).forbid_waivers:
        return f"It is not live, because version {number} has a waiver, and the policy now forbids those."
    workflows.change(connection, workflow_id, live_version=number)
    return f"Version {number} is live again."
