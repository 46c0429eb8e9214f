"""Writes the review of a tested draft, and publishes it if nothing blocks that."""

from contract.access import LOCAL
from contract.actions import PublishWorkflow, RunTest, SetAddress
from contract.cards import Card, DecisionCard, ErrorCard, NoticeCard, PublishCard, SummaryCard
from contract.effects import PublishVersion
from contract.env import Env
from contract.errors import BadInput
from contract.shape import replace
from contract.states import PcState
from contract.turn import Context, PublishContext, Session, StepResult, Turn
from contract.workflow.definition import Workflow
from contract.workflow.samples import with_address
from contract.workflow.steps import walk
from contract.workflow.validate import validate
from handlers.action_echo import action_of
from handlers.drafts import save, step_count


def summary(env: Env, ctx: Context, workflow: Workflow) -> SummaryCard:
    """The review card. `publish` works it out again, so that nothing is published on an outdated review."""
    proof = ctx.proof if ctx.proof and ctx.proof.hash == workflow.hash() else None
    blockers = [problem.describe() for problem in validate(workflow)]
    needs = env.workspace.needs(workflow)
    blockers += [need.reason for need in needs if not need.optional]
    if proof is None:
        blockers.append("The draft has not been tested as it now stands.")
    elif proof.verdict == "failed":
        blockers.append("The last test failed.")
    policy, unproven = env.workspace.policy(), proof is not None and proof.verdict in ("ran", "unknown")
    if unproven and policy.forbid_waivers:
        blockers.append("The policy forbids waivers, so it must pass an example that has the result you expect.")
    reaching = [(step.writes(), reach) for step in walk(workflow.steps) if (reach := step.reach())]
    for skill in env.workspace.called_skills(workflow) if any(step.skills() for step in walk(workflow.steps)) else ():
        inner = walk(skill.workflow.steps)
        reaching += [(step.writes(), f"{reach} (in {skill.name})") for step in inner if (reach := step.reach())]
    return SummaryCard(
        title=workflow.title or workflow.name,
        hash=workflow.hash(),
        steps=step_count(workflow),
        verdict=proof.verdict if proof else None,
        headline=proof.headline if proof else "Not tested.",
        reads=[reach for writes, reach in reaching if not writes],
        writes=[reach for writes, reach in reaching if writes],
        simulated=proof.simulated if proof else [],
        unreached=proof.unreached if proof else [],
        blockers=blockers,
        needs=needs,
        needs_waiver=unproven and not policy.forbid_waivers,
        not_by=_first_persons(env, ctx, workflow) if policy.second_person else [],
    )


def _first_persons(env: Env, ctx: Context, workflow: Workflow) -> list[str]:
    askers = [name for name, content in ctx.publish.asked.items() if content == workflow.hash()]
    return sorted({env.workspace.last_editor(), *askers})


def set_address(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, draft = action_of(turn, SetAddress), env.workspace.draft()
    try:
        workflow = with_address(draft.workflow, action.sample, action.url.strip())
    except BadInput as error:
        card = ErrorCard(
            title="That address was not used",
            message=str(error),
            unchanged="The draft is as it was.",
            next="Correct it in the review above.",
        )
        return StepResult(move="stay", context=ctx, cards=[card])
    return save("changed", ctx, draft, workflow, "Replaced a sample address", then=RunTest())


def keep_draft(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    ctx = replace(ctx, staged=None)
    kept = DecisionCard(text="Kept the draft", actor=turn.actor)
    if session.state is PcState.await_repair:
        return StepResult(move="kept", context=ctx, cards=[kept, summary(env, ctx, env.workspace.draft().workflow)])
    if session.state is PcState.reverted:
        ctx = replace(ctx, checkpoint=None, undone=None)
    return StepResult(move="kept", context=ctx, cards=[kept])


def publish_workflow(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action = action_of(turn, PublishWorkflow)
    publishing = PublishContext(waiver=action.waiver, approved=action.hash, asked=ctx.publish.asked)
    return StepResult(move="publish", context=replace(ctx, publish=publishing))


def publish(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    gate = summary(env, ctx, draft.workflow)
    waiver, named = ctx.publish.waiver if gate.needs_waiver else None, ctx.publish.approved
    ctx = replace(ctx, publish=PublishContext(asked=ctx.publish.asked))
    if gate.blockers or gate.verdict is None:
        return _refuse(ctx, " ".join(gate.blockers), "Put that right, run the test, and publish again.")
    if gate.needs_waiver and not waiver:
        return _refuse(ctx, gate.headline, "Add an example with the result you expect, or give a reason to waive it.")

    versions = env.workspace.versions()
    live = next((version for version in versions if version.live), None)
    if live and live.workflow_hash == gate.hash:
        notice = NoticeCard(text=f"Version {live.number} is already live with exactly this content.")
        return StepResult(move="published", context=ctx, cards=[notice])
    if gate.not_by and turn.actor in (*gate.not_by, LOCAL):  # anyone may be at the command line, the editor too
        return _ask(turn, ctx, gate)
    if named != gate.hash and (named or gate.not_by):
        return _refuse(ctx, "The approval does not name the draft that was tested.", f"Name its hash, {gate.hash}.")
    number = len(versions) + 1
    card = PublishCard(
        workflow_id=session.workflow_id,
        name=draft.workflow.name,
        version=number,
        hash=gate.hash,
        verdict=gate.verdict,
        waiver=waiver,
    )
    approval = DecisionCard(text="Approved it for publishing", actor=turn.actor, hash=gate.hash)
    cards: list[Card] = [approval, card] if gate.not_by else [card]
    effect = PublishVersion(number=number, revision=draft.revision, verdict=gate.verdict, waiver=waiver)
    return StepResult(move="published", context=replace(ctx, publish=PublishContext()), cards=cards, effects=[effect])


def _ask(turn: Turn, ctx: Context, gate: SummaryCard) -> StepResult:
    """Records a request to publish, made by someone who may not approve it."""
    cards: list[Card] = [
        DecisionCard(text="Asked to publish", actor=turn.actor, hash=gate.hash),
        replace(gate, not_by=sorted({*gate.not_by, turn.actor})),
    ]
    asked = PublishContext(asked={**ctx.publish.asked, turn.actor: gate.hash})
    return StepResult(move="refused", context=replace(ctx, publish=asked), cards=cards)


def _refuse(ctx: Context, why: str, advice: str) -> StepResult:
    error = ErrorCard(title="Not published", message=why, unchanged="What is live is unchanged.", next=advice)
    return StepResult(move="refused", context=ctx, cards=[error])
