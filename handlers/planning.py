"""Making a plan: for a goal, for a change to a plan, or for a change to the draft."""

from contract.actions import ConfirmResources, ContinueAdjusting, RetryAfterRevert, Revise
from contract.cards import AssistantTurnCard, Card, ChallengeCard, ErrorCard, NoticeCard
from contract.env import Env
from contract.moves import Move
from contract.planning import Answer, Brief, Plan, Proposal, Question
from contract.states import PcState
from contract.turn import Context, Session, StepResult, Turn
from contract.wording import count
from contract.workflow.carrying import renamed, renames
from contract.workflow.model import Workflow
from contract.workflow.validate import new_problems
from contract.workspace import Draft
from handlers.actions import action_of
from handlers.choosing import offered, resource_card
from handlers.drafts import add_examples, step_count, with_examples
from handlers.goal import first_brief, requirements_form, with_notes
from handlers.pins import without_outdated_pins
from handlers.staging import back_to_plan, invented, revised, stage

WAYS_BACK: dict[PcState, Move] = {
    PcState.review: "back_to_review",
    PcState.await_learning: "back_to_complete",
    PcState.complete: "back_to_complete",
}
"""A change that comes to nothing leaves the draft as it was, so its test still holds."""


def continue_adjusting(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, ctx = action_of(turn, ContinueAdjusting), ctx.but(way_back=WAYS_BACK.get(session.state))
    if turn.automatic and action.request == ctx.request:  # the same request again, now with an answer
        return StepResult(move="plan_change", context=ctx.but(staged=None))
    workflow = env.workspace.draft().workflow
    unused = ctx.brief.examples if ctx.questions else []  # they came with a request that was not understood
    brief = Brief(goal=workflow.goal if workflow.steps else action.request, examples=action.examples or unused)
    return StepResult(move="plan_change", context=ctx.but(brief=brief, request=action.request, staged=None))


def revise(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft, request = env.workspace.draft(), action_of(turn, Revise).request
    if ctx.staged and ctx.staged.base != draft.revision and ctx.request not in ("", request):
        request = f"{ctx.request}\n{request}"  # the plan lost to a hand edit, so all of it is planned again
    choosing = session.state is PcState.resource_recommendation
    return StepResult(move=_planning_move(draft), context=ctx.but(request=request, choosing=choosing))


def retry_after_revert(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft, request = env.workspace.draft(), action_of(turn, RetryAfterRevert).request
    ctx = ctx.but(checkpoint=None, way_back=None)
    if draft.workflow.steps:
        return StepResult(move="plan_change", context=ctx.but(request=request or ctx.request))
    if not ctx.brief.goal:  # it was built by hand
        return StepResult(move="plan", context=ctx.but(brief=Brief(goal=request or ""), request=""))
    wishes = [Answer(question=Question(id="retry", text="What should be different?"), text=request)] if request else []
    answers = [answer for answer in ctx.brief.answers if not wishes or answer.question.id != "retry"]
    brief = ctx.brief.model_copy(update={"answers": [*answers, *wishes]})
    return StepResult(move="plan", context=ctx.but(brief=brief, request=""))


def _planning_move(draft: Draft) -> Move:
    return "plan_change" if draft.workflow.steps else "plan"


def plan(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    base = _base(session, ctx, draft)
    if not (ctx.request if base else ctx.brief.goal):
        return _no_plan(session, ctx, NoticeCard(text="Say what you want, and I will plan it."))
    told = ctx if base else ctx.but(brief=first_brief(ctx.brief, draft))
    brief = told.brief.untimed()
    proposal = env.planner.change(brief, base, ctx.request) if base else env.planner.plan(brief)
    if proposal.plan is None:
        return _no_plan(session, ctx.but(questions=proposal.questions), _said(proposal))

    made = proposal.plan.model_copy(update={"workflow": _with_users_part(proposal.plan, told, base)})
    made = made if base else with_notes(made, draft)
    if problems := new_problems(base or Workflow(), made.workflow):
        error = ErrorCard(
            title="The plan was not sound",
            message=" ".join(problem.describe() for problem in problems[:3]),
            faults=problems,
            unchanged="The canvas is untouched.",
            next="Put it in other words, add an example, or try again.",
        )
        return _no_plan(session, ctx.but(questions=[]), error)
    if questions := invented(env, made.workflow, told, base):
        said = AssistantTurnCard(text="The plan needs details that you have not given.", work=proposal.work)
        return _no_plan(session, ctx.but(questions=questions), said)
    if base and made.workflow.hash() == base.hash():
        return _no_plan(session, ctx.but(questions=[]), AssistantTurnCard(text="Nothing changed.", work=proposal.work))

    unpinned, fallen = without_outdated_pins(env, base, made.workflow) if base else (made.workflow, [])
    made = made.model_copy(update={"workflow": unpinned})
    said = AssistantTurnCard(text=f"I have a plan of {count(step_count(made.workflow), 'step')}.", work=proposal.work)
    if ctx.staged and ctx.staged.base == draft.revision:
        made = revised(ctx.staged.plan, made)
    ctx = stage(ctx, made, draft, ctx.request).but(
        changed_on_purpose=base is not None,
        changed_from=ctx.changed_from if ctx.changed_on_purpose else draft.revision,
        change_examples=ctx.brief.examples if session.state is PcState.impact_analysis else [],
    )
    if resources := offered(env, ctx, draft):
        return StepResult(move="planned", context=ctx, cards=[said, *fallen, resource_card(resources)])
    return StepResult(move="planned", context=ctx, cards=[said, *fallen], then=ConfirmResources())


def _base(session: Session, ctx: Context, draft: Draft) -> Workflow | None:
    """What the request changes: the plan that waits, or else the draft. None for a first plan."""
    if ctx.staged and ctx.staged.base == draft.revision:
        return ctx.staged.plan.workflow
    return draft.workflow if session.state is PcState.impact_analysis and draft.workflow.steps else None


def _with_users_part(made: Plan, ctx: Context, base: Workflow | None) -> Workflow:
    """The examples are the user's and the name is stable, whatever a planner returns. It may add samples, and
    have them follow what it renames.
    """
    if base is None:
        own = ctx.brief.examples
        samples = [e for e in made.workflow.examples if e.generated and not e.has_expectation() and e not in own]
        return with_examples(made.workflow, [*own, *samples]).model_copy(update={"goal": ctx.brief.goal})
    followed = renamed(base, renames(base, made.workflow)).examples
    examples = followed if made.workflow.examples == followed else base.examples
    kept = made.workflow.model_copy(update={"name": base.name, "examples": examples})
    return add_examples(kept, ctx.brief.examples)


def _said(proposal: Proposal) -> Card:
    text = proposal.message or f"I have {count(len(proposal.questions), 'question')} before I can plan this."
    return AssistantTurnCard(text=text, work=proposal.work)


def _no_plan(session: Session, ctx: Context, why: Card) -> StepResult:
    if session.state is PcState.initial_plan and not ctx.staged:
        return StepResult(move="no_plan", context=ctx, cards=[why, requirements_form(ctx)])
    asking = [ChallengeCard(reason="Nothing has changed yet.", questions=ctx.questions)] if ctx.questions else []
    move = back_to_plan(ctx) if ctx.staged else ctx.way_back or "no_plan"
    return StepResult(move=move, context=ctx, cards=[why, *asking])
