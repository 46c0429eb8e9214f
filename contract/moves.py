"""The move table: the only authority on what may follow what."""

from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from transitions import Machine

from contract.states import WORKING
from contract.states import PcState as S

Move: TypeAlias = Literal[
    "stay", "cut_off", "analysed", "plan", "plan_change", "planned", "no_plan", "keep_plan", "confirmed",
    "built", "discarded", "changed", "test", "need_data", "sound", "faulty", "diagnosed", "kept",
    "publish", "published", "refused", "ask", "finished", "reverted", "back_to_review", "back_to_complete",
]  # fmt: skip


class Edge(NamedTuple):
    """In `source`, the handler of `action` may answer `move`, which leads to `dest`."""

    source: S
    action: str
    move: Move
    dest: S

    @property
    def trigger(self) -> str:
        return f"{self.action}:{self.move}"


WAITING = tuple(state for state in S if state not in WORKING)
BUILT = (S.execution, S.await_testdata, S.await_repair, S.review, S.await_learning, S.complete)
PLANNED = (S.resource_recommendation, S.plan_approval)
UNBUILT = (S.capability_check, S.goal_analysis, S.reverted)
_BACK_TO_PLAN: dict[Move, S | None] = {"keep_plan": S.plan_approval, "planned": S.resource_recommendation}
_BACK_TO_DRAFT: dict[Move, S | None] = {"back_to_review": S.review, "back_to_complete": S.complete}

# Each row: the states, the action, and each outcome with where it leads. None is the state itself.
_ROWS: list[tuple[tuple[S, ...], str, dict[Move, S | None]]] = [
    ((S.capability_check,), "send_goal", {"analysed": S.goal_analysis, "stay": None}),
    ((S.capability_check,), "open_workflow", {"changed": S.execution}),
    ((S.goal_analysis,), "submit_requirements", {"plan": S.initial_plan}),
    ((S.initial_plan,), "proceed", {"planned": S.resource_recommendation, "no_plan": S.goal_analysis}),
    ((S.impact_analysis,), "proceed", {"planned": S.resource_recommendation, "no_plan": S.execution, **_BACK_TO_DRAFT}),
    ((S.initial_plan, S.impact_analysis), "proceed", {"keep_plan": S.plan_approval}),
    ((S.resource_recommendation,), "confirm_resources", {"confirmed": S.plan_approval, "stay": None}),
    ((S.resource_recommendation,), "refresh_resources", {"stay": None}),
    ((S.plan_approval,), "approve_plan", {"built": S.execution, "stay": None}),
    (PLANNED, "revise", {"plan": S.initial_plan, "plan_change": S.impact_analysis}),
    (PLANNED, "discard", {"discarded": S.goal_analysis, "kept": S.execution, **_BACK_TO_DRAFT}),
    ((S.execution,), "run_test", {"test": S.test_and_repair, "need_data": S.await_testdata}),
    ((S.await_testdata,), "provide_testdata", {"test": S.test_and_repair, "stay": None}),
    ((S.test_and_repair,), "proceed", {"sound": S.review, "need_data": S.await_testdata, "faulty": S.diagnose}),
    ((S.diagnose,), "proceed", {"faulty": None}),
    ((S.diagnose,), "proceed", {"diagnosed": S.await_repair, "sound": S.review, "need_data": S.await_testdata}),
    ((S.await_repair,), "approve_repair", {"test": S.test_and_repair, "stay": None}),
    ((S.await_repair,), "accept_outputs", {"test": S.test_and_repair, "stay": None}),
    ((S.review,), "publish_workflow", {"publish": S.publish}),
    ((S.await_repair, S.review, S.complete), "run_test", {"test": S.test_and_repair}),
    ((S.await_repair,), "keep_draft", {"kept": S.review}),
    ((S.review,), "keep_draft", {"kept": S.governance_feedback}),
    ((S.review,), "set_address", {"changed": S.execution, "stay": None}),
    ((S.publish,), "proceed", {"published": S.governance_feedback, "refused": S.review}),
    ((S.governance_feedback,), "proceed", {"ask": S.await_learning, "finished": S.complete}),
    ((S.await_learning,), "accept_learning", {"finished": S.complete, "stay": None}),
    ((S.await_learning,), "skip_learning", {"finished": S.complete}),
    ((S.reverted,), "redo", {"changed": S.execution}),
    ((S.reverted,), "retry_after_revert", {"plan": S.initial_plan, "plan_change": S.impact_analysis}),
    ((S.reverted,), "keep_draft", {"kept": S.execution}),
    # Wherever there is a built draft.
    (BUILT, "continue_adjusting", {"plan_change": S.impact_analysis}),
    (BUILT, "fix", {"faulty": S.diagnose, "stay": None}),
    (BUILT, "revert", {"reverted": S.reverted, "stay": None}),
    # What was reverted can be brought back until the draft changes again.
    ((S.capability_check, S.goal_analysis, S.execution, *PLANNED), "redo", {"changed": S.execution}),
    # Hand edits. A plan that waits is carried over them.
    (BUILT + UNBUILT, "edit_draft", {"changed": S.execution, "stay": None}),
    (BUILT + UNBUILT, "restore", {"changed": S.execution, "stay": None}),
    (PLANNED, "edit_draft", {"stay": None}),
    (PLANNED, "restore", {"stay": None}),
    (WAITING, "say", {"stay": None}),
    ((S.goal_analysis,), "say", {"discarded": S.capability_check}),
    # The draft was changed elsewhere.
    ((*BUILT, *PLANNED, S.capability_check, S.goal_analysis), "refresh_draft", {"stay": None}),
    ((*BUILT, S.reverted), "refresh_draft", {"changed": S.execution}),
    # Stop, or a failure outside the workflow.
    (WAITING, "stop", {"cut_off": None}),
    ((S.initial_plan,), "stop", {"cut_off": S.goal_analysis, **_BACK_TO_PLAN}),
    ((S.impact_analysis,), "stop", {"cut_off": S.execution, **_BACK_TO_PLAN, **_BACK_TO_DRAFT}),
    ((S.test_and_repair, S.diagnose), "stop", {"cut_off": S.execution}),
    ((S.publish,), "stop", {"cut_off": S.review}),
    ((S.governance_feedback,), "stop", {"cut_off": S.complete}),
]

EDGES = tuple(
    Edge(source, action, move, dest or source)
    for sources, action, outcomes in _ROWS
    for source in sources
    for move, dest in outcomes.items()
)

# Used as a table only: with no model and no state of its own, it is safe to share between threads.
_MACHINE = Machine(
    model=None,
    states=S,
    initial=S.capability_check,
    auto_transitions=False,
    transitions=[[edge.trigger, edge.source, edge.dest] for edge in EDGES],
)


class IllegalMove(Exception):
    """A handler answered with a move that the table does not have."""


@cache
def follow(state: S, action: str, move: Move) -> S:
    transitions = _MACHINE.get_transitions(f"{action}:{move}", source=state.name)
    if not transitions:
        raise IllegalMove(f"{action} cannot end in {move} from {state}")
    return S(str(transitions[0].dest))


@cache
def actions_from(state: S) -> tuple[str, ...]:
    """In the table's order, which puts the usual next action first."""
    return tuple(dict.fromkeys(edge.action for edge in EDGES if edge.source is state))
