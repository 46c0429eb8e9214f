"""Asks a model to put a text in one of the step's classes."""

from operator import itemgetter
from typing import cast

from builder.engine.context import StepContext, render_field
from builder.engine.prompting.prompt import paragraphs
from builder.engine.prompting.queries import ModelCaller, ModelQuery, answer
from builder.engine.result import Result
from contract.shape import Json, JsonObject
from contract.workflow.model_steps import ClassifyStep

TASK = "Choose the one class that fits the text best. The classes:"


def run(step: ClassifyStep, context: StepContext) -> Result:
    text = render_field(step.text, "text", context.scope)
    classes = "\n".join(
        f"- {name}: {description}" if description else f"- {name}" for name, description in step.classes.items()
    )
    task = paragraphs(f"{TASK}\n{classes}", render_field(step.instructions, "instructions", context.scope))
    label: JsonObject = {"type": "string", "enum": list(step.classes)}
    schema: JsonObject = {"type": "object", "properties": {"label": label}, "required": ["label"]}

    def ask(caller: ModelCaller) -> Result:
        return _chosen(cast(JsonObject, caller.ask_about(caller.model(step.model), text, task, schema))["label"])

    return answer(step, context, ModelQuery(label, _chosen, itemgetter("label"), ask))


def _chosen(label: Json) -> Result:
    return Result({"label": label}, handle=str(label))
