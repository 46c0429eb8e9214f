"""Chooses the live version of a workflow, and starts runs of it."""

from collections.abc import Callable
from hashlib import sha256
from typing import TypeAlias

from sqlalchemy import Connection

from builder.engine.engine import Engine
from builder.engine.inputs import validate_inputs
from builder.store import conversations, preferences, run_steps, runs, workflows
from builder.store.database import Database
from builder.store.runs import StoredRun
from contract.errors import BadInput, NotFound, NotLive, OnlyChat, RepeatsWrites
from contract.key_detection import moved_secrets
from contract.runs import Run, RunStatus, Trigger
from contract.shape import JsonObject, replace
from contract.wording import listing
from contract.workflow.definition import Workflow
from contract.workflow.steps import walk
from contract.workspace import Policy, Version

RunInputs: TypeAlias = JsonObject | Callable[[Workflow], JsonObject]  # A function gets the version that will run.
RERUNNABLE: tuple[RunStatus, ...] = ("failed", "cancelled", "partial_succeeded")


def derive_id(*parts: str, prefix: str = "run_") -> str:
    """Returns the same id for the same parts in every process, so that a repeated start finds the first run."""
    return prefix + sha256(repr(parts).encode()).hexdigest()[:24]


class LiveVersions:
    def __init__(self, db: Database, engine: Engine) -> None:
        self._db, self._engine = db, engine

    def set_live(self, workflow_id: str, number: int | None) -> None:
        """Runs in progress keep the version that they began with."""
        with self._db.write() as connection:
            chosen = _get_version(connection, workflow_id, number)[0] if number else None
            if chosen and chosen.waiver and preferences.get(connection, Policy).forbid_waivers:
                raise BadInput(f"Version {number} was published with a waiver, and the policy now forbids those.")
            workflows.make_live(connection, workflow_id, number)
            text = f"Made version {number} live" if number else "Unpublished it"
            audit_change(connection, workflow_id, text, chosen.workflow_hash if chosen else None)

    def get_version(self, workflow_id: str, number: int) -> Workflow:
        return self._db.query(_get_version, workflow_id, number)[1]

    def current(self, workflow_id: str) -> tuple[Version, Workflow]:
        found = self._db.query(workflows.version, workflow_id)
        if found is None:
            raise NotLive("No version of this workflow is live.")
        return found

    def public_view(self, workflow_id: str) -> tuple[Version, Workflow]:
        """Returns the live version without keys. A default that is a key is dropped, so that no form submits it."""
        version, workflow = self.current(workflow_id)
        workflow = self._db.query(workflows.titled, workflow_id, self._engine.without_keys(workflow))
        inputs = {
            name: replace(declared, default=None) if moved_secrets(str(declared.default)) else declared
            for name, declared in workflow.inputs.items()
        }
        return version, replace(workflow, inputs=inputs)

    def start_run(
        self,
        workflow_id: str,
        inputs: RunInputs,
        dedup_key: tuple[str, ...] | None = None,
        trigger: Trigger | None = None,
        *,
        is_new: bool = False,
    ) -> StoredRun:
        """Stores a run, which the caller then dispatches. The same `dedup_key` always returns the same run.

        `is_new` promises that the key is unused, which saves comparing the inputs with the stored ones.
        """
        run_id = derive_id(workflow_id, *dedup_key) if dedup_key else None
        version, workflow = (run_id and self._version_of(workflow_id, run_id)) or self.current(workflow_id)
        if trigger == "api_key" and workflow.chat:
            raise OnlyChat("This is a chat workflow. Send it a message at /v1/chat-messages.")
        inputs = inputs(workflow) if callable(inputs) else inputs
        stored = self._engine.start(
            workflow,
            inputs,
            workflow_id=workflow_id,
            version=version.number,
            workflow_hash=version.workflow_hash,
            run_id=run_id,
            trigger=trigger,
        )
        if (
            dedup_key
            and not is_new
            and stored.run.inputs != validate_inputs(self._engine.workflow_of(stored.run_id), inputs)
        ):
            raise BadInput("This Idempotency-Key was first sent with other inputs. Send a new one for a new run.")
        return stored

    def rerun(self, run_id: str, steps: int | None = None, *, repeat_writes: bool = False) -> StoredRun:
        """Stores a run of the live version with a failed run's inputs. A repeat returns it, unless it failed too."""
        run, writes = self._engine.run(run_id), []
        if run.is_test:
            raise BadInput(f"Run {run_id} is a test. Run the test again instead.")
        if run.status not in RERUNNABLE:
            raise BadInput(f"Run {run_id} has not failed, so there is nothing to rerun.")
        with self._db.read() as connection:
            workflow_id = run.workflow_id or workflows.published_as(connection, run.workflow_name)
            position = conversations.position_of(connection, run_id)
        if workflow_id is None:
            raise NotLive(f"No workflow is published as {run.workflow_name}.")
        if position and position.number > 1:
            raise BadInput("That message depends on the conversation before it. Send it again there.")
        while True:
            writes += self._writes_of(run_id)
            later = self._db.query(runs.find, new_id := derive_id(run_id, "rerun"))
            if later is None:
                break
            if later.run.status not in RERUNNABLE:
                return later
            run_id = new_id
        version, workflow = self.current(workflow_id)
        if writes and not repeat_writes:
            raise RepeatsWrites(f"A new run starts over, and may repeat what {listing(sorted(set(writes)))} sent.")
        dropped = [name for name in run.inputs if name not in workflow.inputs]
        return self._engine.start(
            workflow,
            {name: value for name, value in run.inputs.items() if name not in dropped},
            workflow_id=workflow_id,
            version=version.number,
            workflow_hash=version.workflow_hash,
            steps=steps,
            run_id=new_id,
            trigger="rerun",
            rerun_of=run_id,
            notes=[f"Left out the input '{name}', which version {version.number} does not take." for name in dropped],
        )

    def get_run(self, workflow_id: str, run_id: str) -> Run:
        """Finds only runs of published versions, since a key may see no others."""
        with self._db.read() as connection:
            workflows.check_in_use(connection, workflow_id)
            stored = runs.find(connection, run_id)
        if stored is None or stored.run.workflow_id != workflow_id or stored.run.version is None:
            raise NotFound(f"This workflow has no run {run_id[:80]!r}.")
        return stored.run

    def _version_of(self, workflow_id: str, run_id: str) -> tuple[Version, Workflow] | None:
        with self._db.read() as connection:
            earlier = runs.find(connection, run_id)
            return workflows.version(connection, workflow_id, earlier.run.version) if earlier else None

    def _writes_of(self, run_id: str) -> list[str]:
        """Returns the titles of the steps whose writes arrived, or may have."""
        steps = {step.id: step for step in walk(self._engine.workflow_of(run_id).steps)}
        with self._db.read() as connection:
            stored, rows = runs.find(connection, run_id, whole=False), run_steps.every(connection, run_id)
        if stored is None or stored.run.simulates_writes:
            return []
        sent = (row for row in rows if row.status not in ("skipped", "failed") or row.retry_state.unsure)
        sent_steps = (steps.get(row.step.partition("/")[0]) for row in sent)
        return [step.title or step.id for step in sent_steps if step and step.writes()]


def _get_version(connection: Connection, workflow_id: str, number: int) -> tuple[Version, Workflow]:
    if (found := workflows.version(connection, workflow_id, number)) is None:
        raise NotFound(f"There is no version {number}.")
    return found


def audit_change(connection: Connection, workflow_id: str, text: str, content_hash: str | None = None) -> None:
    """Raises NotFound for an unknown or removed workflow, which rolls the transaction back."""
    workflows.head(connection, workflow_id)
    workflows.audit(connection, workflow_id, "publish", text, hash=content_hash)
