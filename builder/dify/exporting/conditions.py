"""Exports a condition as Dify's own, where Dify would reach the same result as Sayflow."""

import re
from unicodedata import is_normalized

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import ValueRef
from builder.dify.exporting.context import ExportContext
from builder.dify.runtime.comparing import DATE
from builder.dify.vocabulary import ON_NUMBERS, ON_OTHERS
from contract.shape import Json, JsonObject
from contract.workflow.conditions import AllOf, Comparison, Condition

_ALIKE_ON_TEXT = ("==", "contains", "not contains", "starts with", "ends with")
_ALIKE_ON_NUMBERS = ("==", ">", ">=", "<", "<=")


def flattened(condition: Condition) -> tuple[str, list[Comparison]] | None:
    """Returns one flat list of comparisons and their `and` or `or`, since Dify cannot nest conditions."""
    if isinstance(condition, Comparison):
        return "and", [condition]
    joiner, parts = ("and", condition.all) if isinstance(condition, AllOf) else ("or", condition.any)
    inner = [flattened(part) for part in parts]
    if len(inner) == 1:
        return inner[0]
    kept = [found[1] for found in inner if found and (found[0] == joiner or len(found[1]) == 1)]
    return (joiner, [each for some in kept for each in some]) if len(kept) == len(parts) else None


def native_condition(condition: Condition, ctx: ExportContext) -> tuple[str, list[Json]] | None:
    joiner, parts = flattened(condition) or ("", [])
    written: list[Json] = [_comparison(part, ctx) for part in parts]
    return (joiner, written) if written and None not in written else None


def is_plain_text(value: Json) -> bool:
    """Returns whether a text equals only itself. Dates and accented letters have other spellings."""
    return isinstance(value, str) and value != "" and not re.fullmatch(DATE, value) and is_normalized("NFD", value)


def test(left: ValueRef, operator: str, value: Json) -> JsonObject:
    kind: JsonObject = {"varType": left.type} if left.type else {}
    return {"variable_selector": list(left.selector), "comparison_operator": operator, "value": value, **kind}


def _comparison(part: Comparison, ctx: ExportContext) -> JsonObject | None:
    ctx.graph.check_supported(part, "left op right ignore_case strict", f"A condition of step '{ctx.step.id}'")
    left, op, right = ctx.native(syntax.expression(part.left), "fails"), part.op, part.right
    if left is None or part.ignore_case or op not in ON_OTHERS | ON_NUMBERS:
        return None
    if not part.strict and right is None and op in ("==", "!="):
        return test(left, "null" if op == "==" else "not null", "")
    if part.strict and op in ("empty", "not empty"):
        return test(left, op, "")
    if op in ("in", "not in") or not syntax.is_constant(right) or "{{#" in str(right):
        is_texts = isinstance(right, list) and all(isinstance(item, str) for item in right)
        return test(left, op, right) if part.strict and is_texts and syntax.is_constant(right) else None
    if isinstance(right, bool):
        return test(left, "is", right) if op == "==" and left.type == "boolean" else None
    is_alike_on_text = left.type == "string" and op in _ALIKE_ON_TEXT and is_plain_text(right)
    if isinstance(right, str) and (part.strict or is_alike_on_text):
        return test(left, (ON_NUMBERS | ON_OTHERS)[op], right)
    is_alike_on_numbers = left.type == "number" and op in _ALIKE_ON_NUMBERS
    is_compared = part.strict and op in (*_ALIKE_ON_NUMBERS, "!=")
    # Dify fails when it compares a whole number with a fraction.
    return (
        test(left, ON_NUMBERS[op], str(right))
        if isinstance(right, int) and (is_compared or is_alike_on_numbers)
        else None
    )
