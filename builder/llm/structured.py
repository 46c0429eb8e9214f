"""Asks a model for a value of a given shape, and sends back the problems with each answer until one is valid.

The shape is a pydantic class or a JSON Schema. It is added to the system prompt unless `describe` is False.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from builder.files.values import compact_json
from builder.llm.interface import ModelMessage, ModelRequest, StreamListener, assistant, user
from builder.llm.loop import LoopState, converse
from builder.llm.model import NO_MONITOR, Model
from builder.llm.parsing import InvalidJson, find_json, schema_errors, validator
from builder.llm.tools import Tool
from builder.progress import ProgressMonitor
from contract.errors import Unavailable
from contract.shape import Json, JsonObject

T = TypeVar("T", bound=BaseModel | Json)
SMALL_SCHEMA = 2000  # Endpoints that enforce a schema refuse one with more characters, or become very slow.
TOOL_TURNS = 4
MAX_PROBLEMS = 12
TRUNCATED_TEXT_KEPT = 300
TRUNCATED = "The reply was cut off by the token limit. Write it more briefly."


class InvalidAnswer(Unavailable):
    """No attempt gave a usable answer."""


def ask(
    model: Model,
    request: ModelRequest,
    shape: type[T] | JsonObject,
    *,
    check: Callable[[T], Iterable[str]] = lambda value: (),
    tidy: Callable[[Json], Json] = lambda value: value,
    tries: int = 3,
    describe: bool = True,
    tools: Sequence[Tool] = (),
    monitor: ProgressMonitor = NO_MONITOR,
    listen: StreamListener = lambda event: None,
) -> T:
    """Returns the first answer that, after `tidy`, fits `shape` and `check`. Raises `InvalidAnswer` after `tries`."""
    form = cast(type[BaseModel] | JsonObject, shape)
    read, answers = _parser(form, tidy), list[T]()

    def review(state: LoopState) -> list[ModelMessage]:
        text, truncated = state.reply.message.text, state.reply.truncated
        value, problems = (None, [TRUNCATED]) if truncated else read(text)
        answers.append(cast(T, value))
        problems = problems or list(check(answers[-1]))
        if not problems:
            return []
        if len(answers) >= tries:
            why = f"gave no usable answer in {tries} {'try' if tries == 1 else 'tries'}. {'; '.join(problems[:3])}"
            raise InvalidAnswer(f"The model {model.label} {why}")
        # Only the latest wrong answer stays, so that a small context window does not fill up with them.
        kept = [message for message in state.messages[len(request.messages) :] if message.calls or message.call_id]
        wrong = assistant(text[:TRUNCATED_TEXT_KEPT] if truncated else state.text or text)
        return [*request.messages, *kept, wrong, user(_feedback(problems))]

    asked = _with_format_instructions(request, form, describe, hint=not tools)
    turns = tries + (TOOL_TURNS if tools else 0)
    converse(model, asked, tools=tools, monitor=monitor, listen=listen, review=review, max_turns=turns)
    return answers[-1]


def _with_format_instructions(
    request: ModelRequest, shape: type[BaseModel] | JsonObject, describe: bool, hint: bool
) -> ModelRequest:
    schema = {} if not describe else shape if isinstance(shape, dict) else shape.model_json_schema()
    text = compact_json(schema)
    order = "Answer with JSON and nothing else." + (f" It must fit this JSON Schema:\n{text}" if describe else "")
    is_object = shape.get("type") == "object" if isinstance(shape, dict) else not shape.__pydantic_root_model__
    wanted = (schema if len(text) <= SMALL_SCHEMA else {}) if hint and is_object else None
    return replace(request, system=f"{request.system}\n\n{order}".lstrip(), json=wanted)


def _parser(
    shape: type[BaseModel] | JsonObject, tidy: Callable[[Json], Json]
) -> Callable[[str], tuple[object, list[str]]]:
    """Returns a function that parses a reply into its value and its problems."""
    checker = validator(shape) if isinstance(shape, dict) else None

    def read(text: str) -> tuple[object, list[str]]:
        try:
            value = tidy(find_json(text))
            if not isinstance(shape, dict):
                return shape.model_validate(value), []
        except InvalidJson as error:
            return None, [str(error)]
        except ValidationError as error:
            return None, [_problem(cause) for cause in error.errors()]
        return value, list(schema_errors(checker, value)) if checker else []

    return read


def _problem(cause: ErrorDetails) -> str:
    got = "" if isinstance(cause["input"], dict | list) else f" (got {json.dumps(cause['input'], default=str)[:60]})"
    return f"{'.'.join(map(str, cause['loc']))}: {cause['msg'].removeprefix('Value error, ')}{got}".removeprefix(": ")


def _feedback(problems: Sequence[str]) -> str:
    lines = [f"- {problem}" for problem in problems[:MAX_PROBLEMS]]
    if len(problems) > MAX_PROBLEMS:
        lines.append(f"- and {len(problems) - MAX_PROBLEMS} more")
    return "\n".join(["That answer cannot be used:", *lines, "Send the whole JSON again, corrected."])
