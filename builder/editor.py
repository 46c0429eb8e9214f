"""Answers the editor's read-only questions. Edits themselves go through a session."""

import json
from contextlib import suppress

from pydantic import TypeAdapter

from builder.engine.engine import Engine
from builder.store import sessions, workflows
from builder.store.database import Database
from contract.editing import (
    EditCheck,
    RevertPreview,
    RevisionDiff,
    ScopeRequest,
    ScopeValue,
    ScopeValues,
    TryRequest,
    UnsavedEdit,
)
from contract.errors import BadInput, NotFound, refusing_invalid
from contract.runs import StepRecord
from contract.shape import Json, JsonObject, replace
from contract.wording import count, hint
from contract.workflow.apply import apply
from contract.workflow.data_steps import TableStep
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes, downstream
from contract.workflow.examples import Example
from contract.workflow.merge import MergeConflict, merge
from contract.workflow.ops import Op
from contract.workflow.steps import Step, walk
from contract.workflow.validate import readable, validate
from handlers.reverting import losses, revert_target

SAMPLE_CHARACTERS = 60
MAX_KEYS = 40  # The editor suggests at most this many keys of one object.


class Editor:
    def __init__(self, db: Database, engine: Engine) -> None:
        self._db, self._engine = db, engine

    def check(self, workflow_id: str, sketch: UnsavedEdit) -> EditCheck:
        workflow, refusal, conflict = self._revision(workflow_id, sketch.revision), None, None
        try:
            workflow, conflict = self._edited(workflow_id, sketch)
        except BadInput as error:
            refusal = str(error)
        return EditCheck(
            refusal=refusal,
            conflict=conflict,
            problems=validate(workflow) if workflow.steps else [],
            exits={s.id: [f"{s.id}.{way}" if way else s.id for way in s.exits()] for s in walk(workflow.steps)},
        )

    def scope(self, workflow_id: str, asked: ScopeRequest) -> ScopeValues:
        """List the values that a template can read in that field. A run adds samples and the keys found in its data."""
        workflow, _ = self._edited(workflow_id, asked)
        step = _step(workflow, asked.step)
        samples = self._samples(workflow, step, asked.field, asked.run_id) if asked.run_id else {}
        found = []
        for source, names in readable(workflow, step, asked.field).items():
            given = samples.get(source)
            known = given if isinstance(given, dict) else {}
            if names is None and not known:
                found.append(ScopeValue(source=source, expression=source, sample=_sample(given)))
            for name in known if names is None else names:
                expression, value = _member(source, name), known.get(name)
                found.append(ScopeValue(source=source, expression=expression, sample=_sample(value)))
                if isinstance(value, dict):
                    found += [
                        ScopeValue(source=source, expression=_member(expression, key), sample=_sample(value[key]))
                        for key in list(value)[:MAX_KEYS]
                    ]
        return ScopeValues(values=found)

    def try_step(self, workflow_id: str, asked: TryRequest) -> StepRecord:
        workflow, _ = self._edited(workflow_id, asked)
        return self._engine.tester.try_step(
            self._engine.tester.prepare_step(workflow, _step(workflow, asked.step), asked.run_id)
        )

    def compare(self, workflow_id: str, before: int, after: int) -> RevisionDiff:
        old, new = self._revision(workflow_id, before), self._revision(workflow_id, after)
        changed = changes(old, new)
        after_changed = downstream(new, [change.step for change in changed if change.step])
        return RevisionDiff(before=old, after=new, changes=changed, downstream=after_changed)

    def preview_revert(self, session_id: str) -> RevertPreview:
        with self._db.read() as connection:
            stored = sessions.load(connection, session_id)
            draft = workflows.draft(connection, stored.session.workflow_id)
            published = [
                version.revision for version in workflows.list_versions(connection, stored.session.workflow_id)
            ]
        checkpoint = draft.revision if stored.ctx.checkpoint is None else stored.ctx.checkpoint
        target = self._revision(stored.session.workflow_id, revert_target(checkpoint, draft.revision, published))
        return RevertPreview(revision=draft.revision, losses=losses(draft.workflow, target), empties=not target.steps)

    def example_of(self, run_id: str) -> Example:
        """Turn a run and its approvals into an example. Only a success or an intended failure is expected again."""
        example, detail = self._engine.tester.as_example(run_id), self._engine.detail(run_id)
        if example is None or detail is None:
            raise NotFound(f"There is no run {run_id!r}.")
        approvals = {
            record.step: {"decision": record.decision.choice, **record.decision.outputs}
            for record in detail.steps
            if record.decision and record.decision.choice in ("approved", "rejected")
        }
        expect = detail.run.outputs if detail.run.status == "succeeded" else None
        earlier = self._engine.tester.earlier_turns(run_id)
        expected = {"expect": expect, "fails": detail.run.fault and detail.run.fault.own_words()}
        return Example.model_validate({**dict(example), "earlier": earlier, "approvals": approvals, **expected})

    def _samples(self, workflow: Workflow, step: Step, field: str, run_id: str) -> JsonObject:
        single = self._engine.tester.prepare_step(workflow, step, run_id)
        top, _, rest = field.partition(".")
        place = rest.partition(".")[0]
        if isinstance(step, TableStep) and top == "operations" and place.isdecimal():
            so_far = replace(step, operations=step.operations[: int(place)])
            if field.endswith(".other_key") and (other := getattr(step.operations[int(place)], "other", None)):
                so_far = replace(step, rows=other, operations=[])
            with suppress(BadInput):
                rows = self._engine.tester.try_step(single, so_far).outputs.get("rows")
                if isinstance(rows, list) and rows:
                    return {**single.scope, "row": rows[0]}
        return single.scope

    def _edited(self, workflow_id: str, sketch: UnsavedEdit) -> tuple[Workflow, str | None]:
        """Return the draft as saving would leave it, and any conflict that saving would overwrite."""
        base = self._revision(workflow_id, sketch.revision)
        if not sketch.ops:
            return base, None
        # The ops are parsed here, so that a half-typed one gets an answer instead of a bad request.
        with refusing_invalid("The change cannot be read"):
            mine = apply(base, TypeAdapter(list[Op]).validate_python(sketch.ops), carry=True)
        draft = self._db.query(workflows.draft, workflow_id).workflow
        try:
            return merge(base, mine, draft), None
        except MergeConflict as clash:
            return merge(base, mine, draft, overwrite=True), str(clash)

    def _revision(self, workflow_id: str, number: int) -> Workflow:
        with self._db.read() as connection:
            workflows.head(connection, workflow_id)
            found = workflows.revision(connection, workflow_id, number)
        if found is None:
            raise NotFound(f"There is no revision {number}.")
        return found.workflow


def _step(workflow: Workflow, name: str) -> Step:
    steps = {step.id: step for step in walk(workflow.steps)}
    if name not in steps:
        raise BadInput(f"There is no step '{name}'.{hint(name, steps)}")
    return steps[name]


def _member(owner: str, key: str) -> str:
    return f"{owner}.{key}" if key.isidentifier() else f"{owner}[{json.dumps(key, ensure_ascii=False)}]"


def _sample(value: Json) -> str:
    if isinstance(value, list):
        return count(len(value), "row" if value and isinstance(value[0], dict) else "item")
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return " ".join(text[:SAMPLE_CHARACTERS].split())
