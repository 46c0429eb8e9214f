"""Stages a plan for approval: checks it, writes its card, and merges it with later edits by hand."""

import json

from contract.cards import Card, ErrorCard, NoticeCard, PlanCard, PlannedStep
from contract.env import Env
from contract.planning import Plan, Question
from contract.schedule_phrases import timing_in
from contract.shape import jsonable, replace
from contract.turn import Context, Staged
from contract.workflow.connector_steps import SqlStep
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes, downstream
from contract.workflow.merge import MergeConflict, merge
from contract.workflow.plan_checks import plan_warnings
from contract.workflow.steps import walk
from contract.workspace import Draft
from handlers.pins import without_outdated_pins


def stage(ctx: Context, plan: Plan, draft: Draft, request: str = "", *, confirmed: bool = False) -> Context:
    constant = set(plan_warnings(plan.workflow, "").constant_outputs) - set(
        plan_warnings(draft.workflow, "").constant_outputs
    )
    staged = Staged(
        purpose="plan",
        plan=plan,
        hash=plan.workflow.hash(),
        base=draft.revision,
        request=request or (ctx.staged.request if ctx.staged else ""),
        needs_waiver=bool(plan.left_out or constant) or any(c.lacks and not c.cosmetic for c in plan.coverage),
        replaces=ctx.staged.plan.workflow if ctx.staged and ctx.staged.base == draft.revision else None,
        confirmed=confirmed,
        replaces_confirmed=ctx.staged is not None and ctx.staged.confirmed,
    )
    return replace(ctx, staged=staged, plan=replace(ctx.plan, version=ctx.plan.version + 1, questions=[]))


def revised(old: Plan, new: Plan) -> Plan:
    """Adds what still holds of the old plan's coverage, since a planner describes only its change."""
    steps = {step.id for step in walk(new.workflow.steps)}
    done = {claim.requirement for claim in new.coverage}
    still = [claim for claim in old.coverage if claim.requirement not in done and steps.issuperset(claim.steps)]
    left_out = [left for left in old.left_out if left not in done and left not in new.left_out]
    return replace(new, coverage=still + new.coverage, left_out=left_out + new.left_out)


def invented(env: Env, workflow: Workflow, ctx: Context, base: Workflow | None) -> list[Question]:
    """A question for each address, key or table in the plan that the user did not give."""
    checked = {step.id for step in walk(workflow.steps) if isinstance(step, SqlStep)}
    if checked:  # a table that its connection lacks is a need
        checked -= {step for need in env.workspace.needs(workflow) for step in need.steps}
    said = json.dumps(jsonable([ctx.plan.brief, ctx.plan.request, base]), ensure_ascii=False)
    return [
        Question(id=f"invented_{number}", text=f"{sentence} What should it be?")
        for number, sentence in enumerate(plan_warnings(workflow, said, checked).invented, 1)
    ]


def plan_card(env: Env, ctx: Context, staged: Staged, draft: Draft) -> PlanCard:
    workflow = staged.plan.workflow
    found = plan_warnings(workflow, "")
    before = staged.replaces or draft.workflow
    changed = changes(before, workflow) if before.steps else []
    timing = timing_in(workflow.goal) if workflow.goal != draft.workflow.goal else None
    return PlanCard(
        version=ctx.plan.version,
        hash=staged.hash,
        title=workflow.title or workflow.name,
        steps=[
            PlannedStep(id=step.id, kind=step.kind, title=step.title or step.id, writes=step.writes())
            for step in walk(workflow.steps)
        ],
        coverage=staged.plan.coverage,
        assumptions=staged.plan.assumptions,
        schedule=f"{timing.words}, {timing.zone or 'in the time zone of this server'}" if timing else None,
        left_out=staged.plan.left_out,
        warnings=[*found.constant_outputs, *found.ignored_inputs],
        needs_waiver=staged.needs_waiver,
        needs=env.workspace.needs(workflow),
        changes=changed,
        downstream=downstream(workflow, [change.step for change in changed if change.step]),
    )


def carry_over(env: Env, ctx: Context, staged: Staged, draft: Draft) -> tuple[Context, list[Card]]:
    """Merges the staged plan with a draft that has changed since, as a new version; or says what conflicts."""
    base = (env.workspace.revision(staged.base) or Draft()).workflow
    try:
        merged = merge(base, staged.plan.workflow, draft.workflow)
    except MergeConflict as conflict:
        error = ErrorCard(
            title="The plan conflicts with a later edit",
            message=str(conflict),
            unchanged="The edit stands, and the plan was not built.",
            next="Ask for the change again, or discard the plan.",
        )
        return ctx, [error]
    merged, unpinned = without_outdated_pins(env, draft.workflow, merged)
    ctx = stage(ctx, replace(staged.plan, workflow=merged), draft, confirmed=staged.confirmed)
    notice = NoticeCard(text="The draft changed, so I carried the plan over. It needs your approval as it now stands.")
    return ctx, [notice, *unpinned, plan_card(env, ctx, staged_of(ctx), draft)]


def staged_of(ctx: Context) -> Staged:
    if ctx.staged is None:
        raise ValueError("nothing is staged")
    return ctx.staged
