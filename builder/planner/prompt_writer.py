"""Writes a step's prompt from the user's hint."""

from collections.abc import Iterator

from builder.llm.interface import ModelRequest, user
from builder.llm.registry import ModelRegistry
from builder.llm.structured import ask
from contract.api import WrittenPrompt
from contract.errors import BadInput
from contract.workflow.apply import apply
from contract.workflow.definition import Workflow
from contract.workflow.model_steps import WritingStep
from contract.workflow.ops import Update
from contract.workflow.steps import Step, walk
from contract.workflow.validate import readable, validate

SYSTEM = """\
Write the prompt that one step of a workflow will send to a language model. Say plainly what to do and what form the \
answer takes. Write in the language of the hint, and add no requirement that it does not make.
The prompt is a template: {{ name }} inserts a value. Insert the values that the task needs, after the instructions."""


def write_prompt(models: ModelRegistry, workflow: Workflow, step_id: str, hint: str = "") -> WrittenPrompt:
    """Asks a model for a prompt that reads only values available to the step. Raises Unavailable if it gives none."""
    step = next((step for step in walk(workflow.steps) if step.id == step_id), None)
    if not isinstance(step, WritingStep):
        raise BadInput(f"The workflow has no llm or agent step called {step_id}.")
    if not (hint := (hint or step.hint).strip()):
        raise BadInput("Write a hint first: a few words on what the step should do.")

    def check(written: WrittenPrompt) -> list[str]:
        if not written.prompt.strip():
            return ["The prompt is empty."]
        faults = validate(apply(workflow, [Update(step=step_id, fields={"prompt": written.prompt})]))
        return [fault.message for fault in faults if (fault.step, fault.field) == (step_id, "prompt")]

    facts = {
        "The workflow's goal": workflow.goal,
        "The step": step.title,
        "Values": ", ".join(_values(workflow, step)) or "none",
        "Hint": hint,
    }
    request = ModelRequest(
        system=SYSTEM, messages=[user("\n".join(f"{k}: {text}" for k, text in facts.items() if text))]
    )
    return ask(models.get(step.model or None), request, WrittenPrompt, check=check)


def _values(workflow: Workflow, step: Step) -> Iterator[str]:
    """Yields a template for each value that the step's prompt can read, inputs first."""
    names = readable(workflow, step, "prompt")
    for source in dict.fromkeys(("inputs", "vars", "chat", *names)):
        for name in names.get(source) or ():
            if source == "inputs" and not name.isidentifier():
                yield f"{{{{ inputs[{name!r}] }}}}"
            elif source in ("inputs", "vars") or (name != "history" and (source, name) != ("chat", "id")):
                yield f"{{{{ {source}.{name} }}}}"
