"""Makes a plan for a goal, for a change to a waiting plan, or for a change to the draft."""

from contract.actions import ConfirmResources, ContinueAdjusting, RetryAfterRevert, Revise
from contract.cards import AssistantTurnCard, Card, ChallengeCard, ErrorCard, NoticeCard
from contract.env import Env
from contract.planning import Answer, Brief, Plan, Proposal, Question
from contract.shape import replace
from contract.states import PcState
from contract.turn import Context, Session, StepResult, Turn
from contract.wording import count
from contract.workflow.definition import Workflow
from contract.workflow.renaming import renamed, renames
from contract.workflow.validate import new_problems
from contract.workspace import Draft
from handlers.action_echo import action_of
from handlers.drafts import add_examples, step_count, with_examples
from handlers.goal import first_brief, requirements_form, with_notes
from handlers.pins import without_outdated_pins
from handlers.resources import offered, resource_card
from handlers.staging import invented, revised, stage


def continue_adjusting(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, ctx = action_of(turn, ContinueAdjusting), replace(ctx, staged=None)
    if turn.automatic and action.request == ctx.plan.request:  # the same request again, now with an answer
        return StepResult(move="plan_change", context=ctx)
    workflow = env.workspace.draft().workflow
    unused = ctx.plan.brief.examples if ctx.plan.questions else []  # keep those of a request in question
    brief = Brief(goal=workflow.goal if workflow.steps else action.request, examples=action.examples or unused)
    return StepResult(move="plan_change", context=ctx.with_request(action.request, brief))


def revise(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft, request = env.workspace.draft(), action_of(turn, Revise).request
    if ctx.staged and ctx.staged.base != draft.revision and ctx.plan.request not in ("", request):
        request = f"{ctx.plan.request}\n{request}"  # the plan conflicts with an edit, so plan both requests
    return StepResult(move="plan_change" if draft.workflow.steps else "plan", context=ctx.with_request(request))


def retry_after_revert(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft, request = env.workspace.draft(), action_of(turn, RetryAfterRevert).request
    ctx = replace(ctx, checkpoint=None)
    if draft.workflow.steps:
        return StepResult(move="plan_change", context=ctx.with_request(request or ctx.plan.request))
    if not ctx.plan.brief.goal:  # it was built by hand
        return StepResult(move="plan", context=ctx.with_request("", Brief(goal=request or "")))
    wishes = [Answer(question=Question(id="retry", text="What should be different?"), text=request)] if request else []
    answers = [answer for answer in ctx.plan.brief.answers if not wishes or answer.question.id != "retry"]
    brief = replace(ctx.plan.brief, answers=[*answers, *wishes])
    return StepResult(move="plan", context=ctx.with_request("", brief))


def plan(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    base = _base(session, ctx, draft)
    if not (ctx.plan.request if base else ctx.plan.brief.goal):
        return _no_plan(session, ctx, NoticeCard(text="Say what you want, and I will plan it."))
    told = ctx if base else ctx.with_request(ctx.plan.request, first_brief(ctx.plan.brief, draft))
    brief = told.plan.brief.untimed()
    proposal = env.planner.change(brief, base, ctx.plan.request) if base else env.planner.plan(brief)
    if proposal.plan is None:
        return _no_plan(session, ctx.with_questions(proposal.questions), _said(proposal))

    made = replace(proposal.plan, workflow=_with_users_part(proposal.plan, told, base))
    made = made if base else with_notes(made, draft)
    if problems := new_problems(base or Workflow(), made.workflow):
        error = ErrorCard(
            title="The plan was not sound",
            message=" ".join(problem.describe() for problem in problems[:3]),
            faults=problems,
            unchanged="The canvas is untouched.",
            next="Put it in other words, add an example, or try again.",
        )
        return _no_plan(session, ctx.with_questions([]), error)
    if questions := invented(env, made.workflow, told, base):
        said = AssistantTurnCard(text="The plan needs details that you have not given.", work=proposal.work)
        return _no_plan(session, ctx.with_questions(questions), said)
    if base and made.workflow.hash() == base.hash():
        return _no_plan(session, ctx.with_questions([]), AssistantTurnCard(text="Nothing changed.", work=proposal.work))

    unpinned, fallen = without_outdated_pins(env, base, made.workflow) if base else (made.workflow, [])
    made = replace(made, workflow=unpinned)
    said = AssistantTurnCard(text=f"I have a plan of {count(step_count(made.workflow), 'step')}.", work=proposal.work)
    if ctx.staged and ctx.staged.base == draft.revision:
        made = revised(ctx.staged.plan, made)
    examples = ctx.plan.brief.examples if session.state is PcState.impact_analysis else []
    change = ctx.change_from(draft.revision, examples) if base else None
    ctx = stage(ctx, made, draft, ctx.plan.request).with_change(change)
    if resources := offered(env, ctx, draft):
        return StepResult(move="planned", context=ctx, cards=[said, *fallen, resource_card(resources)])
    return StepResult(move="planned", context=ctx, cards=[said, *fallen], then=ConfirmResources())


def _base(session: Session, ctx: Context, draft: Draft) -> Workflow | None:
    """The workflow that the request changes: the waiting plan, or else the draft. None for a first plan."""
    if ctx.staged and ctx.staged.base == draft.revision:
        return ctx.staged.plan.workflow
    return draft.workflow if session.state is PcState.impact_analysis and draft.workflow.steps else None


def _with_users_part(made: Plan, ctx: Context, base: Workflow | None) -> Workflow:
    """Restores the user's examples and the workflow's name, whatever the planner returned.

    A planner may only add sample inputs, and update the examples for what it renamed.
    """
    if base is None:
        own = ctx.plan.brief.examples
        samples = [e for e in made.workflow.examples if e.generated and not e.has_expectation() and e not in own]
        return replace(with_examples(made.workflow, [*own, *samples]), goal=ctx.plan.brief.goal)
    followed = renamed(base, renames(base, made.workflow)).examples
    examples = followed if made.workflow.examples == followed else base.examples
    kept = replace(made.workflow, name=base.name, examples=examples)
    return add_examples(kept, ctx.plan.brief.examples)


def _said(proposal: Proposal) -> Card:
    text = proposal.message or f"I have {count(len(proposal.questions), 'question')} before I can plan this."
    return AssistantTurnCard(text=text, work=proposal.work)


def _no_plan(session: Session, ctx: Context, why: Card) -> StepResult:
    if session.state is PcState.initial_plan and not ctx.staged:
        return StepResult(move="no_plan", context=ctx, cards=[why, requirements_form(ctx)])
    asking = (
        [ChallengeCard(reason="Nothing has changed yet.", questions=ctx.plan.questions)] if ctx.plan.questions else []
    )
    return StepResult(move="no_plan", context=ctx, cards=[why, *asking])
