"""A plan on its way to approval: what code checks in it, its card, and how it survives a hand edit."""

import json

from contract.cards import Card, ErrorCard, NoticeCard, PlanCard, PlannedStep
from contract.env import Env
from contract.planning import Plan, Question
from contract.shape import plain, replace
from contract.timing import timing_in
from contract.turn import Context, Staged
from contract.workflow.audit import audit
from contract.workflow.diff import changes, downstream
from contract.workflow.merge import Clash, merge
from contract.workflow.model import Workflow
from contract.workflow.outside_steps import SqlStep
from contract.workflow.steps import walk
from contract.workspace import Draft
from handlers.pins import without_outdated_pins


def stage(ctx: Context, plan: Plan, draft: Draft, request: str = "", *, confirmed: bool = False) -> Context:
    constant = set(audit(plan.workflow, "").constant_outputs) - set(audit(draft.workflow, "").constant_outputs)
    staged = Staged(
        purpose="plan",
        plan=plan,
        hash=plan.workflow.hash(),
        base=draft.revision,
        request=request or (ctx.staged.request if ctx.staged else ""),
        needs_waiver=bool(plan.left_out or constant),
        replaces=ctx.staged.plan.workflow if ctx.staged and ctx.staged.base == draft.revision else None,
        confirmed=confirmed,
        replaces_confirmed=ctx.staged is not None and ctx.staged.confirmed,
    )
    return replace(ctx, staged=staged, plan=replace(ctx.plan, version=ctx.plan.version + 1, questions=[]))


def revised(old: Plan, new: Plan) -> Plan:
    """A planner accounts only for the change, so the rest of the old account still holds."""
    steps = {step.id for step in walk(new.workflow.steps)}
    done = {claim.requirement for claim in new.coverage}
    still = [claim for claim in old.coverage if claim.requirement not in done and steps.issuperset(claim.steps)]
    left_out = [left for left in old.left_out if left not in done and left not in new.left_out]
    return replace(new, coverage=still + new.coverage, left_out=left_out + new.left_out)


def invented(env: Env, workflow: Workflow, ctx: Context, base: Workflow | None) -> list[Question]:
    """An address, key or table that nobody gave becomes a question."""
    checked = {step.id for step in walk(workflow.steps) if isinstance(step, SqlStep)}
    if checked:  # a table that its connection lacks is a need
        checked -= {step for need in env.workspace.needs(workflow) for step in need.steps}
    said = json.dumps(plain([ctx.plan.brief, ctx.plan.request, base]), ensure_ascii=False)
    return [
        Question(id=f"invented_{number}", text=f"{sentence} What should it be?")
        for number, sentence in enumerate(audit(workflow, said, checked).invented, 1)
    ]


def plan_card(env: Env, ctx: Context, staged: Staged, draft: Draft) -> PlanCard:
    workflow = staged.plan.workflow
    found = audit(workflow, "")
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
    """Move a plan onto a draft that has changed under it, as a new version; or say what conflicts."""
    base = (env.workspace.revision(staged.base) or Draft()).workflow
    try:
        merged = merge(base, staged.plan.workflow, draft.workflow)
    except Clash as conflict:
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
