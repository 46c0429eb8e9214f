"""The states of a conversation, and the outcomes of its turns. `machine.py` connects them."""

from enum import StrEnum, auto
from typing import Literal, TypeAlias


class PcState(StrEnum):
    """The conversation's program counter."""

    capability_check = auto()
    goal_analysis = auto()
    initial_plan = auto()
    resource_recommendation = auto()
    plan_approval = auto()
    execution = auto()
    await_testdata = auto()
    test_and_repair = auto()
    diagnose = auto()
    await_repair = auto()
    review = auto()
    publish = auto()
    governance_feedback = auto()
    await_learning = auto()
    complete = auto()
    reverted = auto()
    impact_analysis = auto()


WORKING = frozenset(
    {
        PcState.initial_plan,
        PcState.test_and_repair,
        PcState.diagnose,
        PcState.publish,
        PcState.governance_feedback,
        PcState.impact_analysis,
    }
)
"""These run by themselves; all others rest until the user acts."""

Move: TypeAlias = Literal[
    "stay", "cut_off", "analysed", "plan", "plan_change", "planned", "no_plan", "confirmed", "built", "discarded",
    "changed", "test", "need_data", "sound", "faulty", "diagnosed", "kept", "publish", "published", "refused", "ask",
    "finished", "reverted",
]  # fmt: skip
"""The outcome that a handler reports."""

Phase: TypeAlias = Literal["goal", "plan", "build", "test", "review", "done"]

_STATES_OF_PHASE: dict[Phase, tuple[PcState, ...]] = {
    "goal": (PcState.capability_check, PcState.goal_analysis),
    "plan": (
        PcState.initial_plan,
        PcState.impact_analysis,
        PcState.resource_recommendation,
        PcState.plan_approval,
        PcState.reverted,
    ),
    "build": (PcState.execution,),
    "test": (PcState.await_testdata, PcState.test_and_repair, PcState.diagnose, PcState.await_repair),
    "review": (PcState.review, PcState.publish),
    "done": (PcState.governance_feedback, PcState.await_learning, PcState.complete),
}
PHASES: dict[PcState, Phase] = {state: phase for phase, states in _STATES_OF_PHASE.items() for state in states}
