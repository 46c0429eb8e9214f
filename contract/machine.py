"""The state machine of a conversation. Every move and every guard is in this file.

A session is always in one state. In a *waiting* state it rests until the user takes an action. In a *working* state
Sayflow takes the action `proceed` by itself. One turn goes like this:

1. `refusal` checks that the action is on offer: the table gives it to this state, and its guard in `_OFFERED_IF` holds.
2. The action's handler does the work and reports an outcome, such as `planned` or `no_plan`. It names no state.
3. `follow` looks up the state, action and outcome in the table, and gives the next state.

The usual way through is

    capability_check -> goal_analysis -> initial_plan -> resource_recommendation -> plan_approval
        -> execution -> test_and_repair -> review -> publish -> governance_feedback -> complete

A failed test goes by `diagnose` to `await_repair`. A request for a change goes by `impact_analysis` to a new plan.

Planning can come to nothing: the planner finds no plan, or the user stops it or discards the plan. The session then
returns to where the user asked for it, like a statechart's history state. That is the plan that was waiting, if there
is one, or else `Session.return_state`, which only `follow` sets. Only these moves have guarded destinations.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from transitions import Machine

from contract.actions import AcceptOutputs, Action, ApprovePlan, ApproveRepair, SubmitRequirements
from contract.frames import Offer
from contract.shape import JsonObject, replace
from contract.states import WORKING, Move
from contract.states import PcState as S
from contract.turn import Context, Session

Guard: TypeAlias = Callable[[Session, Context], bool]
Destination: TypeAlias = S | list[tuple[Guard | None, S]] | None
"""A state; or the first of several whose guard holds; or None, to stay."""

WAITING = tuple(state for state in S if state not in WORKING)
UNPLANNED = (S.capability_check, S.goal_analysis)
PLANNED = (S.resource_recommendation, S.plan_approval)
BUILT = (S.execution, S.await_testdata, S.await_repair, S.review, S.await_learning, S.complete)

RETURN_STATES = {S.review: S.review, S.await_learning: S.complete, S.complete: S.complete}
"""In these the draft has been tested, and that still holds if nothing changes. All others return to `execution`."""

STAGED_FOR = {"approve_plan": "plan", "approve_repair": "repair", "accept_outputs": "expectations"}


def _returns_to(state: S) -> tuple[Guard, S]:
    return lambda session, _: session.return_state is state, state


def _is_staged(purpose: str) -> Guard:
    return lambda _, ctx: ctx.staged is not None and ctx.staged.purpose == purpose


def _never(session: Session, ctx: Context) -> bool:
    return False


_TO_PLAN: list[tuple[Guard | None, S]] = [
    (lambda _, ctx: ctx.staged is not None and ctx.staged.confirmed, S.plan_approval),
    (_is_staged("plan"), S.resource_recommendation),
]
_TO_DRAFT: list[tuple[Guard | None, S]] = [_returns_to(S.review), _returns_to(S.complete), (None, S.execution)]
_TO_FORM: list[tuple[Guard | None, S]] = [(None, S.goal_analysis)]
_TESTED: dict[Move, Destination] = {"sound": S.review, "need_data": S.await_testdata}

# Each row has the states, the action, and where each outcome leads. A state's first action is its main button.
_TABLE: list[tuple[tuple[S, ...], str, dict[Move, Destination]]] = [
    # From a goal to a draft.
    ((S.capability_check,), "send_goal", {"analysed": S.goal_analysis, "stay": None}),
    ((S.capability_check,), "open_workflow", {"changed": S.execution}),
    ((S.goal_analysis,), "submit_requirements", {"plan": S.initial_plan}),
    ((S.initial_plan,), "proceed", {"planned": S.resource_recommendation, "no_plan": _TO_PLAN + _TO_FORM}),
    ((S.impact_analysis,), "proceed", {"planned": S.resource_recommendation, "no_plan": _TO_PLAN + _TO_DRAFT}),
    ((S.resource_recommendation,), "confirm_resources", {"confirmed": S.plan_approval, "stay": None}),
    ((S.resource_recommendation,), "refresh_resources", {"stay": None}),
    ((S.plan_approval,), "approve_plan", {"built": S.execution, "stay": None}),
    (PLANNED, "revise", {"plan": S.initial_plan, "plan_change": S.impact_analysis}),
    (PLANNED, "discard", {"discarded": S.goal_analysis, "kept": _TO_DRAFT}),
    # Testing and repairing.
    ((S.execution,), "run_test", {"test": S.test_and_repair, "need_data": S.await_testdata}),
    ((S.await_testdata,), "provide_testdata", {"test": S.test_and_repair, "stay": None}),
    ((S.test_and_repair,), "proceed", {**_TESTED, "faulty": S.diagnose}),
    ((S.diagnose,), "proceed", {**_TESTED, "faulty": None, "diagnosed": S.await_repair}),
    ((S.await_repair,), "approve_repair", {"test": S.test_and_repair, "stay": None}),
    ((S.await_repair,), "accept_outputs", {"test": S.test_and_repair, "stay": None}),
    # Reviewing and publishing.
    ((S.review,), "publish_workflow", {"publish": S.publish}),
    ((S.await_repair, S.review, S.complete), "run_test", {"test": S.test_and_repair}),
    ((S.await_repair,), "keep_draft", {"kept": S.review}),
    ((S.review,), "keep_draft", {"kept": S.governance_feedback}),
    ((S.review,), "set_address", {"changed": S.execution, "stay": None}),
    ((S.publish,), "proceed", {"published": S.governance_feedback, "refused": S.review}),
    ((S.governance_feedback,), "proceed", {"ask": S.await_learning, "finished": S.complete}),
    ((S.await_learning,), "accept_learning", {"finished": S.complete, "stay": None}),
    ((S.await_learning,), "skip_learning", {"finished": S.complete}),
    # Changing a draft, and taking a change back.
    (BUILT, "continue_adjusting", {"plan_change": S.impact_analysis}),
    (BUILT, "fix", {"faulty": S.diagnose, "stay": None}),
    (BUILT, "revert", {"reverted": S.reverted, "stay": None}),
    ((S.reverted, *UNPLANNED, *PLANNED, S.execution), "redo", {"changed": S.execution}),
    ((S.reverted,), "retry_after_revert", {"plan": S.initial_plan, "plan_change": S.impact_analysis}),
    ((S.reverted,), "keep_draft", {"kept": S.execution}),
    # Edits by hand, here or in another session. A plan that waits is carried over them.
    ((*UNPLANNED, *BUILT, S.reverted), "edit_draft", {"changed": S.execution, "stay": None}),
    ((*UNPLANNED, *BUILT, S.reverted), "restore", {"changed": S.execution, "stay": None}),
    ((*BUILT, S.reverted), "refresh_draft", {"changed": S.execution}),
    ((*UNPLANNED, *BUILT), "refresh_draft", {"stay": None}),
    (PLANNED, "edit_draft", {"changed": None, "stay": None}),
    (PLANNED, "restore", {"changed": None, "stay": None}),
    (PLANNED, "refresh_draft", {"changed": None}),
    # Free text. It can drop a goal; anything else that it means becomes an action of its own.
    (WAITING, "say", {"stay": None}),
    ((S.goal_analysis,), "say", {"discarded": S.capability_check}),
    # Stop. A turn that fails ends in the same place.
    (WAITING, "stop", {"cut_off": None}),
    ((S.initial_plan,), "stop", {"cut_off": _TO_PLAN + _TO_FORM}),
    ((S.impact_analysis,), "stop", {"cut_off": _TO_PLAN + _TO_DRAFT}),
    ((S.test_and_repair, S.diagnose), "stop", {"cut_off": S.execution}),
    ((S.publish,), "stop", {"cut_off": S.review}),
    ((S.governance_feedback,), "stop", {"cut_off": S.complete}),
]

_OFFERED_IF: dict[str, Guard] = {
    **{action: _is_staged(purpose) for action, purpose in STAGED_FOR.items()},
    "revert": lambda _, ctx: ctx.checkpoint is not None,
    "redo": lambda _, ctx: ctx.undone is not None,
    "keep_draft": lambda session, ctx: session.state is not S.reverted or bool(ctx.checkpoint),  # not an empty one
    "proceed": _never,
    "refresh_draft": _never,
    "stop": _never,  # it is offered in place of all others while a turn is under way
}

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


def _transitions() -> Iterator[dict[str, Any]]:
    """The trigger `action` changes no state and says what is on offer. The trigger `action:outcome` is a move."""
    for sources, action, outcomes in _TABLE:
        yield {"trigger": action, "source": list(sources), "dest": None, "conditions": _OFFERED_IF.get(action)}
        for outcome, destination in outcomes.items():
            for guard, dest in destination if isinstance(destination, list) else [(None, destination or "=")]:
                yield {"trigger": f"{action}:{outcome}", "source": list(sources), "dest": dest, "conditions": guard}


# The state is kept in the session and not in the machine, so that threads can share it.
MACHINE = Machine(None, states=S, initial=S.capability_check, transitions=list(_transitions()), auto_transitions=False)


class IllegalMove(Exception):
    """A handler reported an outcome that the table does not have."""


class Edge(NamedTuple):
    source: S
    action: str
    move: str
    dest: S


def edges() -> Iterator[Edge]:
    """Every move, for the diagram and for tests that must take them all."""
    for trigger in MACHINE.events:
        action, _, move = trigger.partition(":")
        for transition in MACHINE.get_transitions(trigger) if move else ():
            yield Edge(S(str(transition.source)), action, move, S(str(transition.dest)))


@cache
def actions_from(state: S) -> tuple[str, ...]:
    """The actions that a state has, whatever their guards, in the table's order."""
    return tuple(dict.fromkeys(action for sources, action, _ in _TABLE if state in sources))


def _enabled(trigger: str, session: Session, ctx: Context) -> Any:
    """The first transition for this trigger whose guard holds, or None."""
    event = MACHINE.events.get(trigger)
    transitions: Any = event.transitions.get(session.state.name, []) if event else []
    return next((one for one in transitions if all(guard.func(session, ctx) for guard in one.conditions)), None)


def follow(session: Session, ctx: Context, action: str, move: Move) -> Session:
    """The session after a turn. `ctx` is the context that the handler returned."""
    transition = _enabled(f"{action}:{move}", session, ctx)
    if transition is None:
        raise IllegalMove(f"{action} cannot end in {move} from {session.state}")
    return_state = session.return_state
    if session.state in PLANNED and move == "changed":  # the draft is no longer the one that was tested
        return_state = S.execution
    elif session.state in WAITING and session.state not in PLANNED:
        return_state = RETURN_STATES.get(session.state, S.execution)
    return replace(session, state=S(transition.dest), return_state=return_state)


def offers(session: Session, ctx: Context, *, busy: bool) -> list[Offer]:
    """The buttons to show."""
    if busy:
        return [Offer(action="stop", label=LABELS["stop"])]
    actions = [action for action in actions_from(session.state) if _enabled(action, session, ctx)]
    return [
        Offer(
            action=action,
            label=LABELS[action],
            primary=action == actions[0] and session.state is not S.complete,
            arguments=_arguments(action, ctx),
        )
        for action in actions
    ]


def _arguments(action: str, ctx: Context) -> JsonObject:
    about = ctx.staged if action in STAGED_FOR else ctx.proof if action == "publish_workflow" else None
    return {"hash": about.hash} if about else {}


def refusal(action: Action, session: Session, ctx: Context, *, busy: bool) -> str | None:
    """Why this action cannot be taken now, if it cannot."""
    offered = [offer.action for offer in offers(session, ctx, busy=busy)]
    if action.kind not in offered:
        if busy:
            return "Sayflow is still working. Wait for it, or stop it."
        if action.kind == "stop":
            return "Nothing is under way, so there is nothing to stop."
        return f"{action.kind} is not possible now. On offer: {', '.join(offered)}."
    if isinstance(action, SubmitRequirements):
        asked = dict.fromkeys(question.id for question in ctx.plan.answerable())
        if unknown := [name for name in action.answers if name not in asked]:
            return f"No question has the id {unknown[0]}. Asked: {', '.join(asked) or 'none'}."
    if isinstance(action, ApprovePlan | ApproveRepair | AcceptOutputs) and ctx.staged:
        if action.hash != ctx.staged.hash:
            return "That approval is for another version than the one that is waiting."
        if isinstance(action, ApprovePlan) and ctx.staged.needs_waiver and not action.waive:
            return "This plan leaves something out, or looks suspect. Approve it with a waiver, or change it."
    return None
