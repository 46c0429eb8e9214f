"""The buttons on offer: the move table's actions, less those with nothing to act on."""

from contract.actions import AcceptOutputs, Action, ApprovePlan, ApproveRepair, SubmitRequirements
from contract.frames import Offer
from contract.moves import actions_from
from contract.shape import JsonObject
from contract.states import PcState
from contract.turn import Context

LABELS = {
    "send_goal": "Send",
    "open_workflow": "Open a workflow file",
    "submit_requirements": "Make a plan",
    "confirm_resources": "Continue",
    "refresh_resources": "Look again",
    "approve_plan": "Approve and build",
    "revise": "Change the plan",
    "discard": "Discard the plan",
    "run_test": "Run the test",
    "provide_testdata": "Run the test",
    "approve_repair": "Approve the repair",
    "accept_outputs": "The new results are right",
    "keep_draft": "Keep as a draft",
    "publish_workflow": "Publish",
    "accept_learning": "Save as a skill",
    "skip_learning": "Not now",
    "revert": "Revert",
    "redo": "Redo",
    "retry_after_revert": "Plan again",
    "continue_adjusting": "Ask for a change",
    "fix": "Look for a repair",
    "edit_draft": "Edit by hand",
    "restore": "Restore a revision",
    "set_address": "Use this address",
    "say": "Say",
    "stop": "Stop",
}
PURPOSE_APPROVED = {"approve_plan": "plan", "approve_repair": "repair", "accept_outputs": "expectations"}


def offers(state: PcState, ctx: Context, *, busy: bool) -> list[Offer]:
    if busy:
        return [Offer(action="stop", label=LABELS["stop"])]
    actions = [action for action in actions_from(state) if _has_a_use(action, state, ctx)]
    return [
        Offer(
            action=action,
            label=LABELS[action],
            primary=action == actions[0] and state is not PcState.complete,
            arguments=_arguments(action, ctx),
        )
        for action in actions
    ]


def _arguments(action: str, ctx: Context) -> JsonObject:
    about = ctx.staged if action in PURPOSE_APPROVED else ctx.proof if action == "publish_workflow" else None
    return {"hash": about.hash} if about else {}


def _has_a_use(action: str, state: PcState, ctx: Context) -> bool:
    if action in PURPOSE_APPROVED:
        return ctx.staged is not None and ctx.staged.purpose == PURPOSE_APPROVED[action]
    if action == "revert":
        return ctx.checkpoint is not None
    if action == "redo":
        return ctx.undone is not None
    if action == "keep_draft" and state is PcState.reverted:
        return bool(ctx.checkpoint)
    return action not in ("stop", "proceed", "refresh_draft")


def refusal(action: Action, state: PcState, ctx: Context, *, busy: bool) -> str | None:
    """Why this action cannot be taken now, if it cannot."""
    offered = [offer.action for offer in offers(state, ctx, busy=busy)]
    if action.kind not in offered:
        if busy:
            return "Sayflow is still working. Wait for it, or stop it."
        if action.kind == "stop":
            return "Nothing is under way, so there is nothing to stop."
        return f"{action.kind} is not possible now. On offer: {', '.join(offered)}."
    if isinstance(action, SubmitRequirements):
        asked = dict.fromkeys(question.id for question in ctx.answerable())
        if unknown := [name for name in action.answers if name not in asked]:
            return f"No question has the id {unknown[0]}. Asked: {', '.join(asked) or 'none'}."
    if isinstance(action, ApprovePlan | ApproveRepair | AcceptOutputs) and ctx.staged:
        if action.hash != ctx.staged.hash:
            return "That approval is for another version than the one that is waiting."
        if isinstance(action, ApprovePlan) and ctx.staged.needs_waiver and not action.waive:
            return "This plan leaves something out, or looks suspect. Approve it with a waiver, or change it."
    return None
