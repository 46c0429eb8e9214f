"""Free text, Stop, and what is left when a turn is cut off."""

from contract.actions import Action, ContinueAdjusting, RetryAfterRevert, Revise, Say, SendGoal, SubmitRequirements
from contract.cards import AssistantTurnCard, Card, ErrorCard, NoticeCard
from contract.env import Env
from contract.limits import GOAL_CHARACTERS
from contract.moves import PLANNED
from contract.planning import Answer, Brief, Situation
from contract.states import PcState
from contract.turn import Context, Session, StepResult, Turn
from handlers.actions import action_of
from handlers.goal import requirements_form
from handlers.staging import back_to_plan

PLANNING = (PcState.initial_plan, PcState.impact_analysis)


def say(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    """Text only ever leads to an answer or a new plan, so it can approve and publish nothing."""
    text = action_of(turn, Say).text
    if session.state is PcState.capability_check:
        return StepResult(move="stay", context=ctx, then=SendGoal(goal=text))
    intent = env.planner.interpret(text, _situation(env, ctx))
    if intent.kind == "question":
        return StepResult(move="stay", context=ctx, cards=[AssistantTurnCard(text=intent.reply, work=intent.work)])

    if intent.kind == "cancel":
        return _never_mind(session, ctx)

    text, answered = intent.words or text, ctx.questions[0] if intent.kind == "answer" and ctx.questions else None
    if session.state is PcState.goal_analysis and (intent.kind == "goal" or not ctx.brief.goal):
        return StepResult(
            move="discarded", context=_no_goal(ctx), then=SendGoal(goal=text, examples=ctx.brief.examples)
        )
    if session.state is PcState.goal_analysis:
        if answered:
            return StepResult(move="stay", context=ctx, then=SubmitRequirements(answers={answered.id: text}))
        goal = f"{ctx.brief.goal}\n{text}"
        if len(goal) > GOAL_CHARACTERS:
            full = NoticeCard(text=f"With that, the goal would pass its limit of {GOAL_CHARACTERS:,} characters.")
            return StepResult(move="stay", context=ctx, cards=[full])
        return StepResult(move="stay", context=ctx, then=SubmitRequirements(goal=goal))
    if answered and ctx.request:
        brief = ctx.brief.model_copy(update={"answers": [*ctx.brief.answers, Answer(question=answered, text=text)]})
        return StepResult(move="stay", context=ctx.but(brief=brief), then=_change(session.state, ctx.request))
    return StepResult(move="stay", context=ctx, then=_change(session.state, text))


def _never_mind(session: Session, ctx: Context) -> StepResult:
    if session.state is PcState.goal_analysis:
        dropped = NoticeCard(text="I have dropped that goal. What would you like instead?")
        return StepResult(move="discarded", context=_no_goal(ctx), cards=[dropped])
    said = NoticeCard(text=f"{'I have dropped that request. ' if ctx.questions else ''}Nothing has changed.")
    if ctx.questions:
        ctx = ctx.but(questions=[], request=ctx.staged.request if ctx.staged else "")
    return StepResult(move="stay", context=ctx, cards=[said])


def _no_goal(ctx: Context) -> Context:
    return ctx.but(brief=Brief(), form=None, questions=[])


def _change(state: PcState, request: str) -> Action:
    if state in PLANNED:
        return Revise(request=request)
    return RetryAfterRevert(request=request) if state is PcState.reverted else ContinueAdjusting(request=request)


def _situation(env: Env, ctx: Context) -> Situation:
    workflow = ctx.staged.plan.workflow if ctx.staged else env.workspace.draft().workflow
    return Situation(
        brief=ctx.brief,
        workflow=workflow if workflow.steps else None,
        coverage=ctx.staged.plan.coverage if ctx.staged else [],
        questions=ctx.questions,
        faults=ctx.faults,
    )


def stop(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    return _cut_off(session, ctx, NoticeCard(text="Stopped. Nothing from the unfinished work was kept."))


def failed(session: Session, ctx: Context, cause: str, *, model_failed: bool) -> StepResult:
    """A turn that could not finish ends where a stopped one does."""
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
        return StepResult(move="cut_off", context=ctx.but(consent=None), cards=[why, warning])
    ctx = ctx.but(report=None, waiver=None)
    if session.state in PLANNING and ctx.staged:
        return StepResult(move=back_to_plan(ctx), context=ctx, cards=[why])
    if session.state is PcState.impact_analysis and ctx.way_back:
        return StepResult(move=ctx.way_back, context=ctx, cards=[why])
    form = [requirements_form(ctx)] if session.state is PcState.initial_plan else []
    return StepResult(move="cut_off", context=ctx, cards=[why, *form])
