"""Maps Sayflow's terms to Dify's, for both import and export."""

from collections.abc import Mapping
from typing import Literal, TypeVar, get_args

from contract.workflow.conditions import Operator
from contract.workflow.data_steps import OutputType

Ours = TypeVar("Ours")

CHAT_MODE = "advanced-chat"
SOURCE, FAIL_BRANCH = "source", "fail-branch"  # a node's outgoing handles
MEMBERSHIP = ("isInIteration", "iteration_id", "isInLoop", "loop_id", "container_id")

FILES = "files"
"""The input that stands for sys.files."""
RENAMED = "_value"
"""The suffix for an output whose name, such as `error`, is reserved in a step that may fail."""

ITEM_ERRORS: dict[Literal["stop", "keep_null", "skip"], str] = {
    "stop": "terminated",
    "keep_null": "continue-on-error",
    "skip": "remove-abnormal-output",
}
ON_NUMBERS: dict[Operator, str] = {"==": "=", "!=": "≠", ">": ">", ">=": "≥", "<": "<", "<=": "≤"}
ON_OTHERS: dict[Operator, str] = {
    "==": "is",
    "!=": "is not",
    "starts with": "start with",
    "ends with": "end with",
    "contains": "contains",
    "not contains": "not contains",
    "in": "in",
    "not in": "not in",
    "empty": "empty",
    "not empty": "not empty",
}
OUTPUT_TYPES: dict[OutputType, str] = {
    name: (f"array[{name[8:]}]" if name.startswith("list of ") else name).replace("text", "string")
    for name in get_args(OutputType)
}


def inverted(words: Mapping[Ours, str]) -> dict[str, Ours]:
    """Inverts a mapping, to give our term for each of Dify's."""
    return {theirs: ours for ours, theirs in words.items()}
