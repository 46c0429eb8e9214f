"""Saves a new revision of the draft. Shared by building, repairing and editing."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from contract import limits
from contract.actions import Action
from contract.cards import Card, ChangeSetCard, CheckpointCard, ErrorCard
from contract.effects import MarkCheckpoint, SaveDraft
from contract.env import Env
from contract.errors import BadInput
from contract.runs import Verdict
from contract.shape import Shape, replace
from contract.states import Move
from contract.turn import Context, StepResult
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes, risk, summarise
from contract.workflow.examples import Example
from contract.workflow.merge import MergeConflict, merge
from contract.workflow.steps import walk
from contract.workspace import Draft
from handlers.pins import without_outdated_pins


def save(
    move: Move,
    ctx: Context,
    draft: Draft,
    workflow: Workflow,
    reason: str,
    *,
    then: Action | None = None,
    by_hand: bool = False,
) -> StepResult:
    """Make `workflow` the next revision, with a card written from the diff."""
    if workflow.hash() == draft.workflow.hash():
        return StepResult(move=move, context=ctx, then=then)
    card = change_set(draft.workflow, workflow, reason, revision=draft.revision + 1)
    if ctx.samples != "outdated" and any(example.is_sample() for example in draft.workflow.examples):
        before, after = ([given.type for given in each.inputs.values()] for each in (draft.workflow, workflow))
        ctx = replace(ctx, samples="edited" if before == after else "outdated")
    return StepResult(
        move=move,
        context=ctx if workflow.steps == draft.workflow.steps else replace(ctx, undone=None),
        cards=[replace(card, by_hand=by_hand)],
        effects=[SaveDraft(base=draft.revision, workflow=workflow, reason=reason)],
        then=then,
    )


def rebased(
    env: Env, draft: Draft, made_from: int, change: Callable[[Workflow], Workflow], overwrite: int | None = None
) -> tuple[Workflow, list[Card]]:
    """Applies a change that was made from an older revision to the present draft. Raises `BadInput` on a conflict."""
    base = draft if made_from == draft.revision else env.workspace.revision(made_from)
    if base is None:
        raise BadInput(f"There is no revision {made_from}.")
    mine = change(base.workflow)
    if base is draft:
        return mine, []
    try:
        merged = merge(base.workflow, mine, draft.workflow, overwrite=overwrite == draft.revision)
    except MergeConflict as clash:
        raise BadInput(f"It conflicts with a change that was saved since. {clash}") from clash
    return without_outdated_pins(env, mine, merged)


def from_a_form(change: Callable[[Workflow], Workflow]) -> Callable[[Workflow], Workflow]:
    """A browser sends back 1.0 as 1, so a number in an example keeps the form that it is stored in."""

    def as_sent(example: Example) -> str:
        return json.dumps(json.loads(example.model_dump_json(), parse_int=float))

    def restored(old: Any, new: Any) -> Any:
        if isinstance(old, Shape) and isinstance(new, Shape):
            given = new.model_fields_set
            return replace(new, **{name: restored(getattr(old, name), getattr(new, name)) for name in given})
        if isinstance(old, dict) and isinstance(new, dict):
            return {key: restored(old.get(key), value) for key, value in new.items()}
        if isinstance(old, list) and isinstance(new, list):
            return [*map(restored, old, new), *new[len(old) :]]
        return old if type(old) is float and type(new) is int and old == new else new

    def changed(base: Workflow) -> Workflow:
        made = change(base)
        is_edit = len(made.examples) == len(base.examples)
        examples = [
            next((old for old in base.examples if old is new or (old == new and as_sent(old) == as_sent(new))), None)
            or (restored(base.examples[at], new) if is_edit else new)
            for at, new in enumerate(made.examples)
        ]
        return replace(made, examples=examples)

    return changed


def not_changed(ctx: Context, why: str) -> StepResult:
    error = ErrorCard(
        title="That change was not made",
        message=why,
        unchanged="The draft is as it was.",
        next="Look at the canvas as it now stands, and try again.",
    )
    return StepResult(move="stay", context=ctx, cards=[error])


def with_checkpoint(result: StepResult, draft: Draft, label: str) -> StepResult:
    """Adds a checkpoint at the draft's present revision to a result."""
    card = CheckpointCard(revision=draft.revision, label=label, steps=step_count(draft.workflow))
    mark = MarkCheckpoint(revision=draft.revision, label=label)
    return replace(result, effects=[mark, *result.effects]).prepend_cards(card)


def change_set(
    before: Workflow, after: Workflow, reason: str, *, revision: int | None = None, proof: Verdict | None = None
) -> ChangeSetCard:
    changed = changes(before, after)
    return ChangeSetCard(
        reason=reason,
        summary=summarise(changed),
        changes=changed,
        risk=risk(before, after),
        hash=after.hash(),
        revision=revision,
        proof=proof,
    )


def step_count(workflow: Workflow) -> int:
    return sum(1 for _ in walk(workflow.steps))


def with_examples(workflow: Workflow, examples: Sequence[Example]) -> Workflow:
    if len(examples) > limits.EXAMPLES:
        raise BadInput(f"That would make {len(examples)} examples, and the limit is {limits.EXAMPLES}.")
    return replace(workflow, examples=list(examples))


def add_examples(workflow: Workflow, added: Sequence[Example]) -> Workflow:
    """Adds examples, replacing any that have the same inputs."""
    examples, waiting = [], list(added)
    for old in workflow.examples:
        if not any(map(old.same_inputs, added)):
            examples.append(old)
        elif same := next(filter(old.same_inputs, waiting), None):
            examples.append(same)
            waiting.remove(same)
    return with_examples(workflow, examples + waiting)
