"""Asks a model for a text, or for JSON that fits a schema."""

import json
from dataclasses import replace
from operator import itemgetter

from builder.engine.context import StepContext
from builder.engine.errors import bad_input_as
from builder.engine.prompting.generator import AnswerGenerator, Completion
from builder.engine.prompting.prompt import TEXT, Prompt, build_prompt
from builder.engine.prompting.queries import ModelCaller, ModelQuery, answer
from builder.engine.result import Result
from builder.llm.interface import ModelRequest, assistant
from builder.llm.loop import converse
from builder.llm.model import Model
from builder.llm.parsing import validator
from builder.llm.structured import ask
from contract.shape import Json
from contract.workflow.model_steps import LlmStep


def run(step: LlmStep, context: StepContext) -> Result:
    task, schema = build_prompt(step, context), step.json_schema

    def with_json(result: Result) -> Result:
        value = None if schema is None else json.loads(str(result.outputs["text"]))
        return replace(result, outputs={"text": result.outputs["text"], "json": value} | result.outputs)

    query = ModelQuery(
        schema=TEXT if schema is None else schema,
        result_of=lambda reply: with_json(Result(task.outputs(str(reply) if schema is None else _dumped(reply)))),
        reply_in=itemgetter("text" if schema is None else "json"),
        ask=lambda caller: with_json(_LlmGenerator(step, task, caller).generate()),
    )
    with bad_input_as("bad_setting", "json_schema"):
        if schema is not None:
            validator(schema)
        return answer(step, context, query)


class _LlmGenerator(AnswerGenerator):
    def __init__(self, step: LlmStep, task: Prompt, caller: ModelCaller) -> None:
        super().__init__(step, task, caller)
        self._schema = step.json_schema

    def draft(self, model: Model, request: ModelRequest) -> Completion:
        monitor = self.caller.monitor
        with self.caller.streaming() as listen:
            if self._schema is None:
                text = converse(model, request, monitor=monitor, listen=listen, max_turns=1).text
            else:
                text = _dumped(ask(model, request, self._schema, monitor=monitor, listen=listen))
        return Completion(text, [*request.messages, assistant(text)])


def _dumped(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)
