"""Keeping a proven workflow as a skill."""

from contract.actions import AcceptLearning
from contract.cards import BuildLearningCard, DecisionCard, NoticeCard
from contract.effects import SaveSkill
from contract.env import Env
from contract.turn import Context, Session, StepResult, Turn
from contract.workflow.model import Workflow
from contract.workspace import Skill
from handlers.actions import action_of
from handlers.drafts import step_count


def consider(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    workflow, policy = env.workspace.draft().workflow, env.workspace.policy().learning
    if policy == "disabled":
        return _not_saved(ctx, "learning is switched off")
    if not _is_proven(ctx, workflow):
        return _not_saved(ctx, "it has not passed on an example")
    known = env.workspace.skill(workflow.name)
    if known and known.workflow.hash() == workflow.hash():
        return _not_saved(ctx, "it is one already")
    if policy == "automatic":
        return _save(env, ctx, workflow.name, workflow)
    return StepResult(move="ask", context=ctx, cards=[_card(workflow.name, workflow, None)])


def accept_learning(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    workflow = env.workspace.draft().workflow
    if not _is_proven(ctx, workflow):
        return _not_saved(ctx, "the draft has changed since its test")
    return _save(env, ctx, action_of(turn, AcceptLearning).name or workflow.name, workflow)


def skip_learning(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    return StepResult(move="finished", context=ctx, cards=[DecisionCard(text="Saved no skill", actor=turn.actor)])


def _is_proven(ctx: Context, workflow: Workflow) -> bool:
    return ctx.proof is not None and (ctx.proof.hash, ctx.proof.verdict) == (workflow.hash(), "passed")


def _save(env: Env, ctx: Context, name: str, workflow: Workflow) -> StepResult:
    known = env.workspace.skill(name)
    skill = Skill(name=name, version=known.version + 1 if known else 1, workflow=workflow)
    card = _card(name, workflow, skill.version)
    return StepResult(move="finished", context=ctx, cards=[card], effects=[SaveSkill(skill=skill)])


def _not_saved(ctx: Context, why: str) -> StepResult:
    return StepResult(move="finished", context=ctx, cards=[NoticeCard(text=f"Not saved as a skill: {why}.")])


def _card(name: str, workflow: Workflow, version: int | None) -> BuildLearningCard:
    return BuildLearningCard(
        name=name, steps=step_count(workflow), examples=len(workflow.examples), saved_version=version
    )
