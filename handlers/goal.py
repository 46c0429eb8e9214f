"""Analyses a goal, and takes the user's answers to the requirements form."""

from contract.actions import SendGoal, SubmitRequirements
from contract.cards import AssistantTurnCard, Card, ChallengeCard, FormCard, NoticeCard
from contract.env import Env
from contract.planning import Analysis, Answer, Brief, Plan
from contract.shape import replace
from contract.turn import Context, Session, StepResult, Turn
from contract.wording import count
from contract.workspace import Draft
from handlers.action_echo import action_of
from handlers.drafts import add_examples


def send_goal(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action = action_of(turn, SendGoal)
    brief = Brief(goal=action.goal, examples=action.examples)
    analysis = env.planner.analyse(brief.untimed())
    if analysis.out_of_reach:
        return StepResult(move="stay", context=ctx, cards=[ChallengeCard(reason=analysis.out_of_reach)])

    brief = replace(brief, requirements=analysis.requirements)
    ctx = replace(ctx, plan=replace(ctx.plan, brief=brief, form=_blank_form(analysis), questions=analysis.questions))
    cards: list[Card] = [
        AssistantTurnCard(text=analysis.message or _reading(analysis, brief), work=analysis.work),
        requirements_form(ctx),
    ]
    if analysis.questions or analysis.proposed_examples or not brief.examples:
        return StepResult(move="analysed", context=ctx, cards=cards)
    cards.append(NoticeCard(text="Nothing is open and there is an example, so I went on to plan."))
    return StepResult(move="analysed", context=ctx, cards=cards, then=SubmitRequirements())


def submit_requirements(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action = action_of(turn, SubmitRequirements)
    answers = {answer.question.id: answer for answer in ctx.plan.brief.answers}
    for question in ctx.plan.answerable():
        if question.id in action.answers:
            answers[question.id] = Answer(question=question, text=action.answers[question.id])
    goal = action.goal or ctx.plan.brief.goal
    brief = Brief(
        goal=goal,
        requirements=ctx.plan.brief.requirements if goal == ctx.plan.brief.goal else [],
        answers=list(answers.values()),
        examples=ctx.plan.brief.examples if action.examples is None else action.examples,
    )
    return StepResult(move="plan", context=ctx.with_request("", brief))


def first_brief(brief: Brief, draft: Draft) -> Brief:
    """Adds the examples that were saved in the Examples panel to those of the form."""
    return replace(brief, examples=add_examples(draft.workflow, brief.examples).examples)


def with_notes(plan: Plan, draft: Draft) -> Plan:
    """Adds the notes that were on the empty canvas to a first plan."""
    notes = draft.workflow.notes or plan.workflow.notes
    return replace(plan, workflow=replace(plan.workflow, notes=notes))


def requirements_form(ctx: Context) -> FormCard:
    """The form, filled with all that the user has entered, so that a failure never empties it."""
    entered = {
        "goal": ctx.plan.brief.goal,
        "requirements": ctx.plan.brief.requirements,
        "questions": ctx.plan.questions,
        "answers": {answer.question.id: answer.text for answer in ctx.plan.brief.answers},
        "examples": ctx.plan.brief.examples,
    }
    return (ctx.plan.form or FormCard(purpose="requirements")).model_copy(update=entered)


def _blank_form(analysis: Analysis) -> FormCard:
    return FormCard(
        purpose="requirements",
        inputs=analysis.inputs,
        outputs=analysis.outputs,
        proposed_examples=analysis.proposed_examples,
    )


def _reading(analysis: Analysis, brief: Brief) -> str:
    text = f"I read {count(len(analysis.requirements), 'requirement')} in your goal"
    if analysis.questions:
        text += f", and have {count(len(analysis.questions), 'question')}"
    return f"{text}." if brief.examples else f"{text}. With an example, I can prove what I build."
