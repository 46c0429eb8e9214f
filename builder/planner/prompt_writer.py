"""Writes a step's prompt from the user's hint."""

from builder.llm.interface import ModelRequest, user
from builder.llm.registry import ModelRegistry
from builder.llm.structured import ask
from contract.api import WrittenPrompt
from contract.errors import BadInput
from contract.shape import JsonObject
from contract.workflow.apply import apply
from contract.workflow.definition import Workflow
from contract.workflow.model_steps import WritingStep
from contract.workflow.ops import Update
from contract.workflow.problems import Fault
from contract.workflow.steps import BodyStep, walk
from contract.workflow.validate import validate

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
        faults = _faults_with(workflow, step_id, {"prompt": written.prompt})
        return [fault.message for fault in faults] if written.prompt.strip() else ["The prompt is empty."]

    facts = {
        "The workflow's goal": workflow.goal,
        "The step": step.title,
        "Values": ", ".join(_readable(workflow, step_id)) or "none",
        "Hint": hint,
    }
    request = ModelRequest(
        system=SYSTEM, messages=[user("\n".join(f"{k}: {text}" for k, text in facts.items() if text))]
    )
    return ask(models.get(step.model or None), request, WrittenPrompt, check=check)


def _readable(workflow: Workflow, step_id: str) -> list[str]:
    """Lists the workflow's values, except those that the validator refuses at this step."""
    values = [f"inputs.{name}" if name.isidentifier() else f"inputs[{name!r}]" for name in workflow.inputs]
    values += [f"vars.{name}" for name in workflow.variables]
    values += ["chat.turn", "chat.user"] if workflow.chat else []
    for step in walk(workflow.steps):
        names = step.readable_names() + (step.gives_body if isinstance(step, BodyStep) else ())
        values += [f"{step.id}.{name}" for name in names if name != "history"]
    templates = {f"attachments.{place}": f"{{{{ {value} }}}}" for place, value in enumerate(values)}
    attachments: JsonObject = {field.partition(".")[2]: template for field, template in templates.items()}
    refused = {fault.field for fault in _faults_with(workflow, step_id, {"attachments": attachments})}
    return [template for field, template in templates.items() if field not in refused]


def _faults_with(workflow: Workflow, step_id: str, fields: JsonObject) -> list[Fault]:
    """Returns the faults that the step would have in these fields."""
    faults = validate(apply(workflow, [Update(step=step_id, fields=fields)]))
    return [fault for fault in faults if fault.step == step_id and (fault.field or "").partition(".")[0] in fields]
