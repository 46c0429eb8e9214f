"""Reverts the draft to its checkpoint, and redoes what was reverted."""

from collections.abc import Iterable

from contract.actions import Revert, RunTest
from contract.cards import Card, DecisionCard
from contract.env import Env
from contract.shape import replace
from contract.turn import Context, Session, StepResult, Turn
from contract.wording import count
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes
from contract.workspace import Draft
from handlers.action_echo import action_of
from handlers.drafts import not_changed, rebased, save


def revert_target(checkpoint: int, present: int, published: Iterable[int]) -> int:
    """The revision to go back to: the checkpoint, or a later published revision that is not the present one."""
    return max([checkpoint, *(revision for revision in published if revision < present)])


def losses(draft: Workflow, target: Workflow) -> list[str]:
    """Describes what a revert to `target` would discard, in a line for each step and each other part."""
    wording = {"added": "The step “{}”", "changed": "The changes to the step “{}”", "removed": "The deletion of “{}”"}
    lines = [wording[change.kind].format(change.title) for change in changes(target, draft) if change.step]
    for noun, then, now in (
        ("input", list(target.inputs.items()), list(draft.inputs.items())),
        ("example", target.examples, draft.examples),
        ("note", target.notes, draft.notes),
    ):
        if new := sum(item not in then for item in now):
            lines.append(f"{count(new, noun)} that {'was' if new == 1 else 'were'} added or changed")
        if len(then) > len(now):
            lines.append(f"The deletion of {count(len(then) - len(now), noun)}")
    rest = {"inputs", "examples", "notes", "steps"}
    if target.steps and target.model_dump(exclude=rest) != draft.model_dump(exclude=rest):
        lines.append("The changes to the workflow's settings")
    return lines


def revert(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft, seen = env.workspace.draft(), action_of(turn, Revert).revision
    if seen not in (None, draft.revision):
        return not_changed(ctx, "The draft has changed since you were shown what a revert would take back.")
    target = revert_target(ctx.checkpoint or 0, draft.revision, env.workspace.published_revisions())
    ctx = replace(ctx.with_questions([]), repair=replace(ctx.repair, faults=[]))
    ctx = replace(ctx, staged=None, proof=None, checkpoint=target, epoch=ctx.epoch + 1)
    reverted = save("reverted", ctx, draft, _revision(env, target).workflow, "Reverted to the checkpoint")
    reverted = replace(reverted, context=replace(ctx, undone=draft.revision))
    return reverted.prepend_cards(DecisionCard(text="Reverted", actor=turn.actor))


def redo(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft, undone = env.workspace.draft(), _revision(env, ctx.undone)
    workflow, cards = undone.workflow, list[Card]()
    if draft.revision > undone.revision + 1:  # it has changed since the revert
        workflow, cards = rebased(env, draft, undone.revision + 1, lambda _: undone.workflow)
    ctx = replace(ctx.with_questions([]), undone=None, staged=None, checkpoint=draft.revision)
    redone = save("changed", ctx, draft, workflow, "Redone", then=RunTest()).append_cards(*cards)
    return redone.prepend_cards(DecisionCard(text="Brought it back", actor=turn.actor, hash=workflow.hash()))


def _revision(env: Env, number: int | None) -> Draft:
    found = None if number is None else env.workspace.revision(number)
    if found is None:
        raise ValueError(f"the context names revision {number}, which does not exist")
    return found
