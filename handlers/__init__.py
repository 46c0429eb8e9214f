"""The conversation: one pure handler for each state.

A handler changes nothing. It asks through `env` and returns a move, the next context, cards and effects.
"""

from collections.abc import Mapping

from contract.env import Env
from contract.machine import actions_from
from contract.states import PcState
from contract.turn import Context, Handler, Session, StepResult, Turn
from handlers import (
    approval,
    editing,
    goal,
    learning,
    messages,
    planning,
    repair,
    reverting,
    review,
    testing,
)

_WORK: Mapping[PcState, Handler] = {
    PcState.initial_plan: planning.plan,
    PcState.impact_analysis: planning.plan,
    PcState.test_and_repair: testing.test,
    PcState.diagnose: repair.diagnose,
    PcState.publish: review.publish,
    PcState.governance_feedback: learning.consider,
}

_ACTIONS: Mapping[str, Handler] = {
    "send_goal": goal.send_goal,
    "submit_requirements": goal.submit_requirements,
    "confirm_resources": approval.confirm_resources,
    "refresh_resources": approval.refresh_resources,
    "approve_plan": approval.approve_plan,
    "discard": approval.discard,
    "revise": planning.revise,
    "continue_adjusting": planning.continue_adjusting,
    "retry_after_revert": planning.retry_after_revert,
    "run_test": testing.run_test,
    "provide_testdata": testing.provide_testdata,
    "fix": repair.fix,
    "approve_repair": repair.approve_repair,
    "accept_outputs": repair.accept_outputs,
    "keep_draft": review.keep_draft,
    "publish_workflow": review.publish_workflow,
    "accept_learning": learning.accept_learning,
    "skip_learning": learning.skip_learning,
    "open_workflow": editing.open_workflow,
    "edit_draft": editing.edit_draft,
    "restore": editing.restore,
    "revert": reverting.revert,
    "redo": reverting.redo,
    "set_address": review.set_address,
    "refresh_draft": editing.refresh_draft,
    "say": messages.say,
    "stop": messages.stop,
}


def _handler_of(state: PcState) -> Handler:
    by_action = {action: _WORK[state] if action == "proceed" else _ACTIONS[action] for action in actions_from(state)}

    def handle(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
        return by_action[turn.action.kind](env, turn, session, ctx)

    return handle


HANDLERS: Mapping[PcState, Handler] = {state: _handler_of(state) for state in PcState}
