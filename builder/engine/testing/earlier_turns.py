"""An example's earlier turns. They are really run, in memory, so that what a chat remembers is tested too."""

from collections.abc import Callable
from typing import NamedTuple

from builder.engine.chatting import ANSWERED, Past, answer_in, lasting
from builder.engine.inputs import checked
from builder.engine.program import Program
from builder.engine.testing.doubts import Doubts
from builder.engine.walk.job import Job
from builder.engine.walk.runner import Runner
from contract.errors import BadInput
from contract.workflow.examples import Example
from contract.workflow.problems import Fault


class LeadUp(NamedTuple):
    past: Past = Past()
    fault: Fault | None = None
    doubt: str = ""


def lead_up(program: Program, example: Example, job_for: Callable[[Example], Job]) -> LeadUp:
    workflow, past, doubt = program.workflow, Past(), ""
    if workflow.chat is None:
        return LeadUp()
    for number, turn in enumerate(example.earlier, 1):
        job = job_for(Example(**dict(turn) | {"now": turn.now or example.now}))
        job.past = past
        try:
            inputs = checked(workflow, turn.inputs)
        except BadInput as error:
            return LeadUp(fault=Fault(code="bad_input", message=f"In earlier turn {number}: {error}"))
        runner = Runner(job, program, inputs)
        ending = runner.run()
        simulated = {step: row for step, row in job.simulated.items() if step in program.steps}
        doubts = Doubts(program, simulated)
        if not doubt and (doubts.about_any_output() or doubts.about_any_variable() or (simulated and ending.fault)):
            doubt = f"Earlier turn {number} depends on a reply that the test did not get: {', '.join(simulated)}. "
            doubt += "Pin it in that turn to check the result."
        if ending.status not in ANSWERED:
            fault = ending.fault or Fault(code="no_output", message="It did not come to an end.")
            return LeadUp(
                past, fault.model_copy(update={"message": f"In earlier turn {number}: {fault.message}"}), doubt
            )
        message = str(inputs[workflow.chat.message] or "")
        past = past.then(message, answer_in(ending.outputs), lasting(workflow, runner.names["vars"]))
    return LeadUp(past, doubt=doubt)
