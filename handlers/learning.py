"""Offers to save a workflow that passed its test as a skill, and saves it."""

from itertools import chain, count

from contract.actions import AcceptLearning
from contract.cards import BuildLearningCard, Card, DecisionCard, ErrorCard, NoticeCard
from contract.effects import SaveSkill
from contract.env import Env
from contract.goal_values import Parameter
from contract.key_detection import first_key
from contract.shape import replace
from contract.turn import Context, Session, StepResult, Turn
from contract.wording import listing
from contract.workflow.definition import Workflow
from contract.workflow.parameters import filled, parameterised, parameters_of
from contract.workflow.plan_checks import CREDENTIAL
from contract.workflow.references import parts
from contract.workflow.templates import is_template
from contract.workflow.validate import new_problems
from contract.workspace import Draft, Skill, SkillName
from handlers.action_echo import action_of
from handlers.drafts import step_count

LONGEST_STEM = 74  # leaves room for a number in a name


def consider(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft, policy = env.workspace.draft(), env.workspace.policy().learning
    workflow = draft.workflow
    if policy == "disabled":
        return _not_saved(ctx, "learning is switched off")
    if not _is_proven(ctx, workflow):
        return _not_saved(ctx, "it has not passed on an example")
    if _holds_key(workflow):
        return _not_saved(ctx, "it seems to hold a key or password, which belongs in a connection")
    name, parameters = _offered_name(env.workspace.skill_names(), workflow.name), parameters_of(workflow)
    for known in filter(None, map(env.workspace.skill, dict.fromkeys([name, workflow.name]))):
        if (known.built or known.workflow).hash() == workflow.hash():
            return _not_saved(ctx, "it is one already")
        if _only_values_differ(known, workflow, parameters):
            return _not_saved(ctx, f"it is the skill {known.name}, with other values")
    if policy == "automatic":
        return _save(env, ctx, None, draft)
    return StepResult(move="ask", context=ctx, cards=[_card(name, workflow, parameters)])


def accept_learning(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    if not _is_proven(ctx, draft.workflow):
        return _not_saved(ctx, "the draft has changed since its test")
    return _save(env, ctx, action_of(turn, AcceptLearning).name, draft)


def skip_learning(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    return StepResult(move="finished", context=ctx, cards=[DecisionCard(text="Saved no skill", actor=turn.actor)])


def _is_proven(ctx: Context, workflow: Workflow) -> bool:
    return ctx.proof is not None and (ctx.proof.hash, ctx.proof.verdict) == (workflow.hash(), "passed")


def _holds_key(workflow: Workflow) -> bool:
    """Whether a step holds a key as typed. A saved secret would have been replaced by its name."""
    for field, part in parts(workflow, ""):
        if isinstance(part, str):
            place, _, name = field.rpartition(".")
            is_credential = place.endswith((".headers", ".query")) and CREDENTIAL.search(name) and "steps" in place
            if first_key(part) or (is_credential and part and not is_template(part) and "[secret " not in part):
                return True
    return False


def _only_values_differ(known: Skill, workflow: Workflow, parameters: list[Parameter]) -> bool:
    if known.built is None or [one.type for one in parameters] != [one.type for one in known.parameters]:
        return False
    values = {old.name: new.value for old, new in zip(known.parameters, parameters, strict=True)}
    again = filled(known.built, known.parameters, values)
    return again.steps != known.built.steps and (again.inputs, again.steps) == (workflow.inputs, workflow.steps)


def _offered_name(names: list[SkillName], wanted: str) -> str:
    """The name of the workflow's own skill if it has one, or else a free name."""
    own = [one.name for one in sorted(names, key=lambda one: one.retired) if one.own]
    return own[0] if own else _free_name(names, wanted)


def _free_name(names: list[SkillName], wanted: str) -> str:
    taken = {one.name.casefold() for one in names}
    numbered = (f"{wanted[:LONGEST_STEM]}-{number}" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name.casefold() not in taken)


def _save(env: Env, ctx: Context, typed: str | None, draft: Draft) -> StepResult:
    names = env.workspace.skill_names()
    name = typed or _offered_name(names, draft.workflow.name)
    taken = next((one for one in names if one.name == name), None)
    if taken and not taken.own:
        error = ErrorCard(
            title="That name is taken",
            message=f"The {'retired ' * taken.retired}skill {name} was saved from another workflow.",
            unchanged="Nothing was saved.",
            next=f"Choose another name, such as {_free_name(names, name)}.",
        )
        return StepResult(move="stay", context=ctx, cards=[error])
    known, reworked = env.workspace.skill(name), draft.revision > 1 or ctx.plan.version > 1
    skill = Skill(name=name, version=known.version + 1 if known else 1, workflow=draft.workflow, reworked=reworked)
    skill = _with_parameters(env, skill)
    cards: list[Card] = [_card(name, draft.workflow, skill.parameters, skill.version, skill.unlifted)]
    if taken and taken.retired:
        cards.append(NoticeCard(text=f"The skill {name} stays retired. A publisher can put it back in use."))
    return StepResult(move="finished", context=ctx, cards=cards, effects=[SaveSkill(skill=skill)])


def _with_parameters(env: Env, skill: Skill) -> Skill:
    """Turns the goal's constants into parameters, if the examples still pass afterwards."""
    built = skill.workflow
    if not (parameters := parameters_of(built)):
        return skill
    general = parameterised(built, parameters)
    if new_problems(built, general) or env.runs.trial(general).verdict != "passed":
        names = listing(one.name for one in parameters)
        why = f"It has no parameters: its examples did not pass once {names} could be changed."
        return replace(skill, unlifted=why)
    return replace(skill, workflow=general, parameters=parameters, built=built)


def _not_saved(ctx: Context, why: str) -> StepResult:
    return StepResult(move="finished", context=ctx, cards=[NoticeCard(text=f"Not saved as a skill: {why}.")])


def _card(
    name: str, workflow: Workflow, parameters: list[Parameter], version: int | None = None, unlifted: str = ""
) -> BuildLearningCard:
    return BuildLearningCard(
        name=name,
        steps=step_count(workflow),
        examples=len(workflow.examples),
        saved_version=version,
        parameters=parameters,
        unlifted=unlifted,
    )
