from operator import itemgetter
from typing import cast

from builder.engine.context import Context, Result
from builder.engine.thinking.answering import Question, answer
from builder.engine.thinking.asker import Asker
from builder.engine.thinking.quoting import paragraphs
from builder.engine.thinking.task import filled
from contract.shape import Json, JsonObject
from contract.workflow.model_steps import ClassifyStep

TASK = "Choose the one class that fits the text best. The classes:"


def run(step: ClassifyStep, context: Context) -> Result:
    text = filled(step.text, "text", context.scope)
    classes = "\n".join(f"- {name}: {meaning}" if meaning else f"- {name}" for name, meaning in step.classes.items())
    task = paragraphs(f"{TASK}\n{classes}", filled(step.instructions, "instructions", context.scope))
    label: JsonObject = {"type": "string", "enum": list(step.classes)}
    schema: JsonObject = {"type": "object", "properties": {"label": label}, "required": ["label"]}

    def ask(asker: Asker) -> Result:
        return _chosen(cast(JsonObject, asker.about(asker.model(step.model), text, task, schema))["label"])

    return answer(step, context, Question(label, _chosen, itemgetter("label"), ask))


def _chosen(label: Json) -> Result:
    return Result({"label": label}, handle=str(label))
