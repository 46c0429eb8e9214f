"""Defines tools, and runs the tool calls of a reply."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import cast

from builder.llm.interface import ModelMessage, ToolCall, ToolSpec
from builder.llm.model import POLL_SECONDS
from builder.llm.parsing import InvalidJson, parse_json, schema_errors, validator
from builder.progress import ProgressMonitor
from contract import limits
from contract.errors import SayflowError
from contract.shape import Json, JsonObject


class ToolFailed(SayflowError):
    """Tells the model that its call failed. Any `SayflowError` does the same, while other errors end the loop."""


@dataclass(frozen=True)
class Tool(ToolSpec):
    run: Callable[[JsonObject], Json]
    """Takes arguments that fit `parameters`. A string result goes to the model as it is, and any other as JSON."""
    writes: bool = False
    """If true, the reply's calls run one by one in the caller's thread, so that Stop never abandons one halfway."""


def failure(call: ToolCall, why: str) -> ModelMessage:
    return ModelMessage("tool", f"Failed: {why}", call_id=call.id, failed=True)


def run_calls(calls: Sequence[ToolCall], offered: Sequence[Tool], monitor: ProgressMonitor) -> Iterator[ModelMessage]:
    """Runs the calls and yields their results in order."""
    tools = {tool.name: tool for tool in offered}
    if any(tools[call.name].writes for call in calls if call.name in tools):
        for call in calls:
            monitor.raise_if_stopped()
            yield _run(call, tools)
        return
    pool = ThreadPoolExecutor(limits.PARALLEL_ITEMS, thread_name_prefix="tool")
    try:
        monitor.raise_if_stopped()
        for future in [pool.submit(_run, call, tools) for call in calls]:
            while not wait([future], POLL_SECONDS).done:
                monitor.raise_if_stopped()
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _run(call: ToolCall, tools: Mapping[str, Tool]) -> ModelMessage:
    if call.name not in tools:
        return failure(call, f"there is no tool named {call.name!r}. The tools are: {', '.join(tools) or 'none'}.")
    tool = tools[call.name]
    try:
        arguments = parse_json(call.arguments.strip() or "{}")
        if problems := list(schema_errors(validator({"type": "object", **tool.parameters}), arguments)):
            return failure(call, f"the arguments do not fit: {'; '.join(problems)}")
        result = tool.run(cast(JsonObject, arguments))
    except (InvalidJson, SayflowError) as error:
        return failure(call, str(error))
    return ModelMessage(
        "tool", result if isinstance(result, str) else json.dumps(result, ensure_ascii=False), call_id=call.id
    )
