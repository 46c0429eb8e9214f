"""An example's earlier turns. They are really run, in memory, so that what a chat remembers is tested too."""

from collections.abc import Callable
from typing import NamedTuple

from builder.engine.chat import ANSWERED, ChatHistory, answer_in, persistent_variables
from builder.engine.execution.runner import WorkflowRunner
from builder.engine.execution.taint import TaintAnalysis
from builder.engine.inputs import validate_inputs
from builder.engine.program import Program
from builder.engine.run_state import RunState
from contract.errors import BadInput
from contract.workflow.examples import Example
from contract.workflow.problems import Fault


class EarlierTurnsResult(NamedTuple):
    history: ChatHistory = ChatHistory()
    fault: Fault | None = None
    doubt: str = ""


def run_earlier_turns(
    program: Program, example: Example, state_for: Callable[[Example], RunState]
) -> EarlierTurnsResult:
    workflow, history, doubt = program.workflow, ChatHistory(), ""
    if workflow.chat is None:
        return EarlierTurnsResult()
    for number, turn in enumerate(example.earlier, 1):
        state = state_for(Example.model_validate(dict(turn) | {"now": turn.now or example.now}))
        state.history = history
        try:
            inputs = validate_inputs(workflow, turn.inputs)
        except BadInput as error:
            return EarlierTurnsResult(fault=Fault(code="bad_input", message=f"In earlier turn {number}: {error}"))
        runner = WorkflowRunner(state, program, inputs)
        result = runner.run()
        simulated = {step: row for step, row in state.simulated.items() if step in program.steps}
        doubts = TaintAnalysis(program, simulated)
        if not doubt and (doubts.affects_any_output() or doubts.affects_any_variable() or (simulated and result.fault)):
            doubt = f"Earlier turn {number} depends on a reply that the test did not get: {', '.join(simulated)}. "
            doubt += "Pin it in that turn to check the result."
        if result.status not in ANSWERED:
            fault = result.fault or Fault(code="no_output", message="It did not come to an end.")
            return EarlierTurnsResult(
                history, fault.model_copy(update={"message": f"In earlier turn {number}: {fault.message}"}), doubt
            )
        message = str(inputs[workflow.chat.message] or "")
        history = history.with_turn(
            message, answer_in(result.outputs), persistent_variables(workflow, runner.names["vars"])
        )
    return EarlierTurnsResult(history, doubt=doubt)
