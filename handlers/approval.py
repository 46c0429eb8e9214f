"""Confirms a plan's resources, and approves or discards the plan."""

from contract.actions import ConfirmResources, RunTest
from contract.cards import Card, DecisionCard, ErrorCard, ResourceSelectCard
from contract.env import Env
from contract.shape import replace
from contract.turn import Context, Session, StepResult, Turn
from contract.workflow.bindings import resource_bindings
from handlers.action_echo import action_of
from handlers.drafts import save, with_checkpoint
from handlers.goal import first_brief, requirements_form, with_notes
from handlers.resources import bound, choose, offered, resource_card
from handlers.staging import carry_over, plan_card, stage, staged_of


def confirm_resources(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, draft = action_of(turn, ConfirmResources), env.workspace.draft()
    cards: list[Card] = []
    if action.skill:
        proposal = env.planner.plan(replace(first_brief(ctx.plan.brief, draft), skill=action.skill))
        if proposal.plan is None:
            error = ErrorCard(
                title="That skill cannot be used",
                message=proposal.message,
                unchanged="The plan is as it was.",
                next="Choose another skill, or go on without one.",
            )
            return StepResult(move="stay", context=ctx, cards=[error])
        ctx = stage(_confirmed(ctx), with_notes(proposal.plan, draft), draft)
        cards.append(DecisionCard(text=f"Started from the skill {action.skill}", actor=turn.actor))
    if resource_bindings(staged_of(ctx).plan.workflow):
        resources = offered(env, ctx, draft)
        made = choose(resources, action)
        if made.questions:
            cards.append(ResourceSelectCard(resources=resources, questions=made.questions))
            return StepResult(move="stay", context=ctx, cards=cards)
        ctx = bound(ctx, made.names)
        cards += [DecisionCard(text=text, actor=turn.actor) for text in made.decisions]
    cards.append(plan_card(env, ctx, staged_of(ctx), draft))
    result = StepResult(move="confirmed", context=_confirmed(ctx), cards=cards)
    return with_checkpoint(result, draft, f"Before plan {ctx.plan.version}")


def _confirmed(ctx: Context) -> Context:
    return replace(ctx, staged=replace(staged_of(ctx), confirmed=True))


def refresh_resources(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    return StepResult(move="stay", context=ctx, cards=[resource_card(offered(env, ctx, env.workspace.draft()))])


def approve_plan(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    staged, draft = staged_of(ctx), env.workspace.draft()
    if staged.base != draft.revision:
        ctx, cards = carry_over(env, ctx, staged, draft)
        return StepResult(move="stay", context=ctx, cards=cards)
    text = f"Approved plan {ctx.plan.version}" + (", waiving its warnings" if staged.needs_waiver else "")
    reason = staged.request or f"Built plan {ctx.plan.version}"
    ctx = replace(ctx.with_questions([]), staged=None, checkpoint=draft.revision)
    ctx = replace(ctx, repair=replace(ctx.repair, attempts=[]))
    built = save("built", ctx, draft, staged.plan.workflow, reason, then=RunTest())
    return built.prepend_cards(DecisionCard(text=text, actor=turn.actor, hash=staged.hash))


def discard(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    decision = DecisionCard(text=f"Discarded plan {ctx.plan.version}", actor=turn.actor)
    ctx = replace(ctx, staged=None).with_request("").with_questions([]).with_change(None)
    if env.workspace.draft().workflow.steps:
        return StepResult(move="kept", context=ctx, cards=[decision])
    return StepResult(move="discarded", context=ctx, cards=[decision, requirements_form(ctx)])
