"""Picks the workspace's resources that a plan uses. If several fit, only the user or an audit mark decides."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from contract.actions import ConfirmResources
from contract.cards import ResourceSelectCard
from contract.env import Env
from contract.models import ENVIRONMENT
from contract.shape import replace
from contract.turn import Context
from contract.wording import listing
from contract.workflow.bindings import rebound, resource_bindings
from contract.workspace import RESOURCE_NOUNS, Draft, Resource
from handlers.staging import staged_of


@dataclass
class Choices:
    names: dict[str, str] = field(default_factory=dict)
    """The new name for each want that changes."""
    decisions: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


def offered(env: Env, ctx: Context, draft: Draft) -> list[Resource]:
    """The resources that fit the staged plan. `chosen` is set on each that needs no question."""
    staged = staged_of(ctx)
    confirmed = [draft.workflow, *([staged.replaces] if staged.replaces and staged.replaces_confirmed else [])]
    confirmed_keys = {want.key for workflow in confirmed for want in resource_bindings(workflow)}
    said = "\n".join([ctx.plan.request or ctx.plan.brief.goal, *(answer.text for answer in ctx.plan.brief.answers)])
    resources = env.workspace.resources(staged.plan.workflow)
    chosen = [
        _obvious_choice(candidates, said, want in confirmed_keys) for want, candidates in _by_binding(resources).items()
    ]
    has_start = bool(draft.workflow.steps or staged.replaces or staged.plan.skill)
    return [replace(one, chosen=one in chosen) for one in resources if one.kind != "skill" or not has_start]


def resource_card(resources: list[Resource]) -> ResourceSelectCard:
    return ResourceSelectCard(resources=resources, questions=choose(resources, ConfirmResources()).questions)


def choose(resources: list[Resource], action: ConfirmResources) -> Choices:
    made = Choices()
    for want, candidates in _by_binding(resources).items():
        noun, names = RESOURCE_NOUNS[candidates[0].kind], [one.name for one in candidates]
        audited = [one for one in candidates if one.audited]
        evident = next((one for one in candidates if one.chosen), None)
        question = f"Which {noun} should it use: {listing(names)}?"
        if (picked := action.choices.get(want)) is not None:
            if picked not in names:
                made.questions.append(f"{picked} is not among those that fit. {question}")
                continue
            winner, why = candidates[names.index(picked)], "as chosen"
        elif evident and evident.planned:
            continue
        elif evident:
            winner, why = evident, "the only one that fits" if len(candidates) == 1 else "which you named"
        elif action.conflict_policy == "prefer_audited" and len(audited) == 1:
            winner = audited[0]
            why = f"because it is audited, rather than {listing(name for name in names if name != winner.name)}"
        else:
            tie = f"{'More than one is' if audited else 'None of them is'} audited. "
            made.questions.append((tie if action.conflict_policy == "prefer_audited" else "") + question)
            continue
        made.decisions.append(f"Uses the {noun} {winner.name}, {why}")
        if (winner.kind, winner.name) != ("model", ENVIRONMENT):  # SAYFLOW_MODEL's has no name to bind to
            made.names[want] = winner.name
    return made


def bound(ctx: Context, names: dict[str, str]) -> Context:
    """Binds the staged plan to these resources. Its version stays, since it has not been shown for approval yet."""
    staged = staged_of(ctx)
    workflow = rebound(staged.plan.workflow, names)
    plan = replace(staged.plan, workflow=workflow)
    return replace(ctx, staged=replace(staged, plan=plan, hash=workflow.hash()))


def _by_binding(resources: list[Resource]) -> dict[str, list[Resource]]:
    groups = defaultdict(list)
    for one in resources:
        if one.want and one.state != "missing":
            groups[one.want].append(one)
    return groups


def _obvious_choice(candidates: list[Resource], said: str, was_confirmed: bool) -> Resource | None:
    """The obvious choice: the only candidate, the one confirmed earlier, or the one that the user named."""
    if len(candidates) == 1:
        return candidates[0]
    if was_confirmed and (kept := [one for one in candidates if one.planned]):
        return kept[0]
    named = [one for one in candidates if re.search(rf"(?<![\w-]){re.escape(one.name)}(?![\w-])", said, re.IGNORECASE)]
    if len(named) == 1 and sum(named[0].name.casefold() in one.name.casefold() for one in candidates) == 1:
        return named[0]
    return None
