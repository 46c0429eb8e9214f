"""Handles free text, Stop, and a turn that failed."""

from contract.actions import Action, ContinueAdjusting, RetryAfterRevert, Revise, Say, SendGoal, SubmitRequirements
from contract.cards import AssistantTurnCard, Card, ErrorCard, NoticeCard
from contract.env import Env
from contract.limits import GOAL_CHARACTERS
from contract.machine import actions_from
from contract.planning import Answer, MessageContext, Question
from contract.shape import replace
from contract.states import PcState
from contract.turn import Context, PlanContext, PublishContext, Session, StepResult, Turn
from handlers.action_echo import action_of
from handlers.goal import requirements_form


def say(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    """Text can lead to an answer or a new plan. It never approves or publishes."""
    text = action_of(turn, Say).text
    if session.state is PcState.capability_check:
        return StepResult(move="stay", context=ctx, then=SendGoal(goal=text))
    intent = env.planner.interpret(text, _situation(env, ctx))
    if intent.kind == "question":
        return StepResult(move="stay", context=ctx, cards=[AssistantTurnCard(text=intent.reply, work=intent.work)])
    if intent.kind == "cancel":
        return _never_mind(session, ctx)

    text, plan = intent.words or text, ctx.plan
    answered = plan.questions[0] if intent.kind == "answer" and plan.questions else None
    if session.state is PcState.goal_analysis:
        return _about_the_goal(ctx, text, answered, is_new=intent.kind == "goal" or not plan.brief.goal)
    if answered and plan.request:  # the same request again, now with the answer
        brief = replace(plan.brief, answers=[*plan.brief.answers, Answer(question=answered, text=text)])
        text, ctx = plan.request, ctx.with_request(plan.request, brief)
    return StepResult(move="stay", context=ctx, then=_change(session.state, text))


def _about_the_goal(ctx: Context, text: str, answered: Question | None, *, is_new: bool) -> StepResult:
    brief = ctx.plan.brief
    if is_new:
        return StepResult(move="discarded", context=_no_goal(ctx), then=SendGoal(goal=text, examples=brief.examples))
    if answered:
        return StepResult(move="stay", context=ctx, then=SubmitRequirements(answers={answered.id: text}))
    goal = f"{brief.goal}\n{text}"
    if len(goal) > GOAL_CHARACTERS:
        full = NoticeCard(text=f"With that, the goal would pass its limit of {GOAL_CHARACTERS:,} characters.")
        return StepResult(move="stay", context=ctx, cards=[full])
    return StepResult(move="stay", context=ctx, then=SubmitRequirements(goal=goal))


def _never_mind(session: Session, ctx: Context) -> StepResult:
    if session.state is PcState.goal_analysis:
        dropped = NoticeCard(text="I have dropped that goal. What would you like instead?")
        return StepResult(move="discarded", context=_no_goal(ctx), cards=[dropped])
    said = NoticeCard(text=f"{'I have dropped that request. ' if ctx.plan.questions else ''}Nothing has changed.")
    if ctx.plan.questions:
        ctx = ctx.with_questions([]).with_request(ctx.staged.request if ctx.staged else "")
    return StepResult(move="stay", context=ctx, cards=[said])


def _no_goal(ctx: Context) -> Context:
    return replace(ctx, plan=PlanContext(version=ctx.plan.version))


def _change(state: PcState, request: str) -> Action:
    """Each state has one action that asks for a change."""
    asking = (Revise(request=request), RetryAfterRevert(request=request), ContinueAdjusting(request=request))
    return next(action for action in asking if action.kind in actions_from(state))


def _situation(env: Env, ctx: Context) -> MessageContext:
    workflow = ctx.staged.plan.workflow if ctx.staged else env.workspace.draft().workflow
    return MessageContext(
        brief=ctx.plan.brief,
        workflow=workflow if workflow.steps else None,
        coverage=ctx.staged.plan.coverage if ctx.staged else [],
        questions=ctx.plan.questions,
        faults=ctx.repair.faults,
    )


def stop(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    return _cut_off(session, ctx, NoticeCard(text="Stopped. Nothing from the unfinished work was kept."))


def failed(session: Session, ctx: Context, cause: str, *, model_failed: bool) -> StepResult:
    """The result of a turn that could not finish. It ends in the same state as a stopped turn."""
    error = ErrorCard(
        title="The model gave no usable answer" if model_failed else "That did not finish",
        message=cause,
        unchanged="The draft and your answers are as they were.",
        next="Try again, or plan offline instead." if model_failed else "Try again when the cause is put right.",
        model_failed=model_failed,
    )
    return _cut_off(session, ctx, error)


def _cut_off(session: Session, ctx: Context, why: Card) -> StepResult:
    if ctx.consent and session.state is PcState.test_and_repair:
        warning = NoticeCard(text="This test was allowed to really write. What it had sent by then stays sent.")
        return StepResult(move="cut_off", context=replace(ctx, consent=None), cards=[why, warning])
    ctx = replace(ctx, repair=replace(ctx.repair, report=None), publish=PublishContext(asked=ctx.publish.asked))
    form = [requirements_form(ctx)] if session.state is PcState.initial_plan and not ctx.staged else []
    return StepResult(move="cut_off", context=ctx, cards=[why, *form])
