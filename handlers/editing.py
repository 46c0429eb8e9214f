"""Handles changes that need no planner: opening a file, edits by hand, restoring, and changes made elsewhere."""

from functools import partial

from contract.actions import EditDraft, OpenWorkflow, Restore
from contract.cards import Card, NoticeCard, OpenedCard
from contract.effects import PlaceSteps
from contract.env import Env
from contract.errors import BadInput
from contract.machine import PLANNED, UNPLANNED
from contract.planning import Brief
from contract.shape import replace
from contract.states import PcState
from contract.turn import Context, RepairContext, Session, StepResult, Turn
from contract.workflow.apply import apply
from contract.workflow.definition import Workflow
from contract.workflow.placeholders import no_longer_given, placeholders
from contract.workspace import Draft
from handlers.action_echo import action_of
from handlers.drafts import from_a_form, not_changed, rebased, save, step_count, with_checkpoint
from handlers.pins import without_outdated_pins
from handlers.staging import carry_over, staged_of


def open_workflow(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, draft = action_of(turn, OpenWorkflow), env.workspace.draft()
    workflow = action.workflow
    replaces = bool(draft.workflow.steps) and workflow.hash() != draft.workflow.hash()
    ctx = replace(ctx.with_request("", Brief(goal=workflow.goal)), checkpoint=draft.revision if replaces else None)
    opened = save("changed", ctx, draft, workflow, f"Opened {workflow.name}")
    placed = [PlaceSteps(positions=action.positions)] if action.positions else []
    cards: list[Card] = [_opened(action)] if action.file else opened.cards
    opened = replace(opened, cards=cards, effects=[*opened.effects, *placed])
    return with_checkpoint(opened, draft, "Before a file was opened") if replaces else opened


def _opened(action: OpenWorkflow) -> OpenedCard:
    workflow = action.workflow
    return OpenedCard(
        file=action.file,
        title=workflow.title or workflow.name,
        steps=step_count(workflow),
        placeholders=len(placeholders(workflow)),
        notes=len(workflow.notes),
        is_chat=workflow.chat is not None,
        remarks=action.remarks,
    )


def edit_draft(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, draft = action_of(turn, EditDraft), env.workspace.draft()
    if action.exact and action.revision != draft.revision:
        return not_changed(ctx, f"It was made on revision {action.revision}, and the draft is at {draft.revision}.")
    try:
        if action.exact:
            edited, cards = apply(draft.workflow, action.ops), list[Card]()
        else:
            change = partial(apply, ops=action.ops, carry=True)
            edited, cards = rebased(env, draft, action.revision, from_a_form(change), action.overwrite)
            edited, unpinned = without_outdated_pins(env, draft.workflow, edited)
            cards += unpinned
    except BadInput as error:
        return not_changed(ctx, str(error))
    cards += [NoticeCard(text=text) for text in no_longer_given(draft.workflow, edited)]
    return _by_hand(env, session, ctx, draft, edited, "Edited by hand").append_cards(*cards)


def restore(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, draft = action_of(turn, Restore), env.workspace.draft()
    earlier = env.workspace.revision(action.revision)
    if earlier is None:
        return not_changed(ctx, f"There is no revision {action.revision}.")
    base = draft.revision if action.base is None else action.base
    try:
        restored, cards = rebased(env, draft, base, lambda _: earlier.workflow)
    except BadInput as error:
        return not_changed(ctx, str(error))
    reason, unpinned = f"Restored revision {action.revision}", list[Card]()
    if restored != earlier.workflow:  # an unmerged revision's pins already fit its steps
        restored, unpinned = without_outdated_pins(env, draft.workflow, restored)
        reason = f"Undid revision {base}" if action.revision == base - 1 else f"{reason}, keeping later changes"
    return _by_hand(env, session, ctx, draft, restored, reason).append_cards(*cards, *unpinned)


def _by_hand(env: Env, session: Session, ctx: Context, draft: Draft, workflow: Workflow, reason: str) -> StepResult:
    if workflow.hash() == draft.workflow.hash():
        return StepResult(move="stay", context=ctx, cards=[NoticeCard(text="Nothing changed.")])
    if session.state is PcState.goal_analysis and not workflow.steps:  # an example or a note, for the plan to come
        return save("stay", ctx, draft, workflow, reason, by_hand=True)
    if session.state in PLANNED:
        ctx, cards = carry_over(env, ctx, staged_of(ctx), Draft(revision=draft.revision + 1, workflow=workflow))
        return save("changed", ctx, draft, workflow, reason, by_hand=True).append_cards(*cards)
    change = ctx.change_from(draft.revision, [new for new in workflow.examples if new not in draft.workflow.examples])
    ctx = replace(
        ctx.with_questions([]),
        staged=None,
        repair=RepairContext(change=change if ctx.repair.change or workflow.steps != draft.workflow.steps else None),
        checkpoint=draft.revision if ctx.checkpoint is None else ctx.checkpoint,
    )
    return save("changed", ctx, draft, workflow, reason, by_hand=True)


def refresh_draft(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    notice = NoticeCard(text="The draft was changed outside this conversation. The canvas shows it as it now stands.")
    ctx = replace(ctx, checkpoint=None)  # a revert would undo the other's work, but a redo is merged with it
    if session.state in PLANNED:
        staged = staged_of(ctx)
        ctx, cards = carry_over(env, ctx, staged, draft) if staged.base != draft.revision else (ctx, [])
        return StepResult(move="changed", context=ctx, cards=[notice, *cards])
    is_tested = ctx.proof is not None and ctx.proof.hash == draft.workflow.hash()
    still_holds = ctx.staged.base == draft.revision if ctx.staged else is_tested
    if still_holds or session.state in UNPLANNED:
        return StepResult(move="stay", context=ctx, cards=[notice])
    ctx = replace(ctx.with_questions([]), staged=None, proof=None, repair=RepairContext())
    return StepResult(move="changed", context=ctx, cards=[notice])
