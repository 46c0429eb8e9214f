"""Which of the workspace's resources a plan binds to. Between rivals, only the user or an audit decides."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from contract.actions import ConfirmResources
from contract.cards import ResourceSelectCard
from contract.env import Env
from contract.models import ENVIRONMENT
from contract.shape import replace
from contract.turn import Context
from contract.workflow.names import listing
from contract.workflow.wants import rebound, wants
from contract.workspace import RESOURCE_NOUNS, Draft, Resource
from handlers.staging import staged_of


@dataclass
class Choices:
    names: dict[str, str] = field(default_factory=dict)
    """The new name for each want that changes."""
    decisions: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


def offered(env: Env, ctx: Context, draft: Draft) -> list[Resource]:
    """What fits the staged plan, with `chosen` on each that there is no need to ask about."""
    staged = staged_of(ctx)
    confirmed = [draft.workflow, *([staged.replaces] if staged.replaces and staged.replaces_confirmed else [])]
    standing = {want.key for workflow in confirmed for want in wants(workflow)}
    said = "\n".join([ctx.plan.request or ctx.plan.brief.goal, *(answer.text for answer in ctx.plan.brief.answers)])
    resources = env.workspace.resources(staged.plan.workflow)
    chosen = [_evident(rivals, said, want in standing) for want, rivals in _by_want(resources).items()]
    has_start = bool(draft.workflow.steps or staged.replaces or staged.plan.skill)
    return [replace(one, chosen=one in chosen) for one in resources if one.kind != "skill" or not has_start]


def resource_card(resources: list[Resource]) -> ResourceSelectCard:
    return ResourceSelectCard(resources=resources, questions=choose(resources, ConfirmResources()).questions)


def choose(resources: list[Resource], action: ConfirmResources) -> Choices:
    made = Choices()
    for want, rivals in _by_want(resources).items():
        noun, names = RESOURCE_NOUNS[rivals[0].kind], [one.name for one in rivals]
        audited = [one for one in rivals if one.audited]
        evident = next((one for one in rivals if one.chosen), None)
        question = f"Which {noun} should it use: {listing(names)}?"
        if (picked := action.choices.get(want)) is not None:
            if picked not in names:
                made.questions.append(f"{picked} is not among those that fit. {question}")
                continue
            winner, why = rivals[names.index(picked)], "as chosen"
        elif evident and evident.planned:
            continue
        elif evident:
            winner, why = evident, "the only one that fits" if len(rivals) == 1 else "which you named"
        elif action.conflict_policy == "prefer_audited" and len(audited) == 1:
            winner = audited[0]
            why = f"because it is audited, rather than {listing(name for name in names if name != winner.name)}"
        else:
            tie = f"{'More than one is' if audited else 'None of them is'} audited. "
            made.questions.append((tie if action.conflict_policy == "prefer_audited" else "") + question)
            continue
        made.decisions.append(f"Uses the {noun} {winner.name}, {why}")
        if (winner.kind, winner.name) != ("model", ENVIRONMENT):  # that one has no name to bind to, and is in use
            made.names[want] = winner.name
    return made


def bound(ctx: Context, names: dict[str, str]) -> Context:
    """The same version of the plan: it has not been put up for approval yet."""
    staged = staged_of(ctx)
    workflow = rebound(staged.plan.workflow, names)
    plan = replace(staged.plan, workflow=workflow)
    return replace(ctx, staged=replace(staged, plan=plan, hash=workflow.hash()))


def _by_want(resources: list[Resource]) -> dict[str, list[Resource]]:
    groups = defaultdict(list)
    for one in resources:
        if one.want and one.state != "missing":
            groups[one.want].append(one)
    return groups


def _evident(rivals: list[Resource], said: str, standing: bool) -> Resource | None:
    """The only one; or the one that was settled before; or the one that the user named, unless that fits several."""
    if len(rivals) == 1:
        return rivals[0]
    if standing and (kept := [one for one in rivals if one.planned]):
        return kept[0]
    named = [one for one in rivals if re.search(rf"(?<![\w-]){re.escape(one.name)}(?![\w-])", said, re.IGNORECASE)]
    if len(named) == 1 and sum(named[0].name.casefold() in one.name.casefold() for one in rivals) == 1:
        return named[0]
    return None
