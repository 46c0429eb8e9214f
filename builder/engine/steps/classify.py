"""Asks a model to put a text in one of the step's classes."""

from operator import itemgetter

from builder.engine.context import StepContext
from builder.engine.prompting.prompt import build_question
from builder.engine.prompting.queries import ModelCaller, ModelQuery, answer
from builder.engine.result import Result
from builder.llm.structured import ask
from contract.shape import Json, JsonObject
from contract.workflow.model_steps import ClassifyStep

TASK = "Choose the one class that fits the text best. The classes:"


def run(step: ClassifyStep, context: StepContext) -> Result:
    classes = "\n".join(
        f"- {name}: {description}" if description else f"- {name}" for name, description in step.classes.items()
    )
    request = build_question(step, f"{TASK}\n{classes}", context)
    label: JsonObject = {"type": "string", "enum": list(step.classes)}
    schema: JsonObject = {"type": "object", "properties": {"label": label}, "required": ["label"]}

    def choose(caller: ModelCaller) -> Result:
        reply: JsonObject = ask(caller.model(step.model), request, schema, monitor=caller.monitor)
        return _chosen(reply["label"])

    return answer(step, context, ModelQuery(label, _chosen, itemgetter("label"), choose))


def _chosen(label: Json) -> Result:
    return Result({"label": label}, handle=str(label))
