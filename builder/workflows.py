"""Finds, runs, renames, duplicates, removes and erases stored workflows, and deletes their runs."""

from contextlib import suppress
from uuid import uuid4

from sqlalchemy import Connection

from builder.dispatcher import Dispatcher
from builder.engine.engine import Engine
from builder.engine.runs import notification_runs
from builder.publishing.links import secret_name
from builder.resources import legacy_keys
from builder.resources.secrets import Secrets
from builder.sessions.service import Sessions
from builder.store import deletion, history, positions, preferences, runs, secrets, workflow_list, workflows
from builder.store.audit_log import current_actor
from builder.store.database import Database
from contract import limits
from contract.actions import OpenWorkflow
from contract.api import WorkflowChange, WorkflowSummary
from contract.editing import History
from contract.errors import BadInput, NotFound, Unavailable
from contract.frames import RefusedFrame, Submission
from contract.runs import LIVE, Run
from contract.shape import JsonObject, replace
from contract.wording import count, listing, nearest
from contract.workflow.definition import Workflow, name_from
from contract.workspace import Draft, Policy, Version


class Workflows:
    def __init__(
        self, db: Database, engine: Engine, sessions: Sessions, dispatcher: Dispatcher, secret_store: Secrets
    ) -> None:
        self._db, self._engine, self._sessions, self._dispatcher = db, engine, sessions, dispatcher
        self._secrets = secret_store

    def listing(self, *, removed: bool = False) -> list[WorkflowSummary]:
        return self._db.query(workflow_list.summaries, removed=removed)

    def get(self, workflow_id: str) -> WorkflowSummary:
        """Return the workflow, even if it was removed."""
        return self._db.query(_summary, workflow_id)

    def find(self, wanted: str, *, removed_first: bool = False) -> WorkflowSummary:
        """Find a workflow by id, name or title. Raises BadInput if several match."""
        groups = [self.listing(removed=removed_first), self.listing(removed=not removed_first)]
        folded = " ".join(wanted.split()).casefold()
        for group in groups:
            found = [one for one in group if folded and folded in (one.id, one.name.casefold(), one.title.casefold())]
            if len(found) > 1:
                choices = listing(f"{one.id} (“{one.title}”)" for one in found)
                raise BadInput(f"{len(found)} workflows are called {wanted}. Give one's id: {choices}.")
            if found:
                return found[0]
        if wanted.startswith(workflows.PREFIX):  # A declined goal is not listed, but can be erased.
            return self.get(wanted)
        close = nearest(wanted, [text for one in groups[0] for text in (one.name, one.title)])
        raise NotFound(f"There is no workflow {wanted[:200]!r}." + (f" Did you mean '{close}'?" if close else ""))

    def published_as(self, name: str) -> str | None:
        return self._db.query(workflows.published_as, name)

    def draft(self, workflow_id: str) -> Draft:
        return self._db.query(workflows.draft, workflow_id)

    def history(self, workflow_id: str, before: int | None = None) -> History:
        return self._db.query(history.page, workflow_id, before)

    def titled_draft(self, workflow_id: str) -> Workflow:
        """Return the draft as it is exported, with the title that a person gave it."""
        with self._db.read() as connection:
            return workflows.titled(connection, workflow_id, workflows.draft(connection, workflow_id).workflow)

    def versions(self, workflow_id: str) -> list[Version]:
        return self._db.query(workflows.list_versions, workflow_id)

    def run_published(
        self,
        workflow_id: str,
        inputs: JsonObject,
        version: int | None = None,
        wait: bool = False,
        steps: int | None = None,
    ) -> Run:
        found = self._db.query(workflows.version, workflow_id, version)
        if found is None:
            raise NotFound("It has not been published." if version is None else f"There is no version {version}.")
        published, workflow = found
        run = self._engine.start(
            workflow, inputs, workflow_id=workflow_id, version=published.number, steps=steps, trigger="person"
        )
        return self._dispatcher.dispatch(run, wait)

    def run_draft(
        self, workflow_id: str, inputs: JsonObject, *, wait: bool, steps: int | None, real_writes: bool
    ) -> Run:
        workflow = self.draft(workflow_id).workflow
        run = self._engine.start(
            workflow, inputs, workflow_id=workflow_id, steps=steps, simulate_writes=not real_writes, trigger="person"
        )
        return self._dispatcher.dispatch(run, wait)

    def rename(self, workflow_id: str, title: str) -> WorkflowChange:
        """Leave the draft unchanged, so that approvals and tests of its hash stay valid."""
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
        """Copy the draft, with its examples and layout, under a new name."""
        with self._db.read() as connection:
            draft, placed = workflows.draft(connection, workflow_id), positions.every(connection, workflow_id)
            wanted = f"Copy of {_summary(connection, workflow_id).title}"
            title = workflows.free_title(wanted, workflows.other_titles(connection, ""))
            name = workflows.free_name(connection, name_from(title))
        if not draft.workflow.steps:
            raise BadInput("This workflow has no steps yet, so there is nothing to duplicate.")
        session = self._sessions.create()
        copy = replace(draft.workflow, name=name, title=title)
        opening = Submission(
            id=uuid4().hex, version=session.version, action=OpenWorkflow(workflow=copy, positions=placed)
        )
        if isinstance(answer := self._sessions.submit(session.id, opening, current_actor.get()), RefusedFrame):
            raise BadInput(answer.error)
        self._sessions.settle(session.id)
        return WorkflowChange(workflow=self.get(session.workflow_id))

    def remove(self, workflow_id: str) -> WorkflowChange:
        """Unpublish the workflow and cancel its unfinished runs. Nothing is deleted."""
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
        """Undo a removal. A workflow that has since taken its title or published name keeps it."""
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
        """Delete the workflow permanently. Only its audit entries remain."""
        with self._db.write() as connection:
            erased = _summary(connection, workflow_id)
            for name in (secret_name(workflow_id, "webhook"), notification_runs.secret_of(workflow_id)):
                secrets.remove(connection, name)
            workflows.audit(connection, workflow_id, "workflow", workflows.ERASED.format(workflow_id))
            deletion.erase_workflow(connection, workflow_id)
        with suppress(Unavailable):  # Without the secrets' key, the sealed copy cannot be read or rewritten.
            legacy_keys.forget_erased(self._secrets)
        why = self._db.compact()
        notes = [f"Its text may be in the database's files until the next erasure: {why}."] if why else []
        return WorkflowChange(workflow=erased, notes=notes)

    def delete_run(self, run_id: str) -> None:
        with self._db.write() as connection:
            stored = runs.load(connection, run_id, whole=False)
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
    """Publish the version again if that is allowed, and return a note on the outcome."""
    found = workflows.version(connection, workflow_id, number)
    if name := workflows.name_taken(connection, workflow_id):
        return f"It is not live, because another workflow is now live as {name}."
    if found and found[0].waiver and preferences.get(connection, Policy).forbid_waivers:
        return f"It is not live, because version {number} has a waiver, and the policy now forbids those."
    workflows.change(connection, workflow_id, live_version=number)
    return f"Version {number} is live again."
