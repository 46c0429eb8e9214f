"""Converts Dify's conditions to typed comparisons."""

from builder.dify.importing.context import FILE_FACTS, NodeReader
from builder.dify.importing.expressions import REFERENCE, ValueExpression, literal, tag, to_literal, typed
from builder.dify.importing.graph import CannotRun
from builder.dify.importing.schema import DifySchema, Joiner, Selector, Text
from builder.dify.vocabulary import ON_NUMBERS, ON_OTHERS, inverted
from builder.files.numbers import plain_number
from contract.shape import Json
from contract.workflow.conditions import AllOf, AnyOf, Comparison, Condition, Operator

NUMERIC, OTHERS = inverted(ON_NUMBERS), inverted(ON_OTHERS)
NULL_TESTS: dict[str, Operator] = {"null": "==", "not exists": "==", "not null": "!=", "exists": "!="}
AS_TESTS = {"starts with": "startswith", "ends with": "endswith"}


class ConditionSchema(DifySchema):
    key: Text = ""
    comparison_operator: Text = ""
    value: Json = None


class FileConditions(DifySchema):
    logical_operator: Joiner = "and"
    conditions: list[ConditionSchema] = []


class VariableCondition(ConditionSchema):
    variable_selector: Selector = []
    sub_variable_condition: FileConditions | None = None


def joined(parts: list[Condition], joiner: Joiner) -> Condition:
    if not parts:
        return Comparison(left=joiner == "and", op="==", right=True)
    return parts[0] if len(parts) == 1 else AllOf(all=parts) if joiner == "and" else AnyOf(any=parts)


def condition(reader: NodeReader, tests: list[VariableCondition], joiner: Joiner) -> Condition:
    parts = []
    for test in tests:
        left, within = reader.needed(test.variable_selector), test.sub_variable_condition
        if left.type == "array[file]" and within and test.comparison_operator in ("contains", "not contains", "all of"):
            parts.append(joined([_of_files(left, each) for each in within.conditions], within.logical_operator))
        else:
            parts.append(comparison(reader, left, test))
    return joined(parts, joiner)


def comparison(reader: NodeReader, left: ValueExpression, test: ConditionSchema) -> Condition:
    name, value = test.comparison_operator, test.value
    if name in NULL_TESTS:
        return Comparison(left=left.template, op=NULL_TESTS[name])
    if name == "all of" and isinstance(value, list):
        held: list[Condition] = [Comparison(left=left.template, op="contains", right=literal(item)) for item in value]
        return joined(held or [Comparison(left=left.template, op="not empty", strict=True)], "and")
    if (left.expression, name, str(value)) == ("chat.turn", "=", "0"):
        reader.remark("It waits for the turn 0, which never comes: turns count from 1, as in Dify today.")
    if name in NUMERIC:
        return Comparison(left=left.template, op=NUMERIC[name], right=number(reader, value), strict=True)
    if name not in OTHERS:
        raise CannotRun(f"A condition has the comparison '{name}', which is not known or has no list to work on.")
    right: Json = literal(value)
    if name.endswith("empty"):
        right = None
    elif left.type == "boolean" and isinstance(truth := typed(value, "boolean"), bool):
        right = truth
    elif not isinstance(value, list | bool):
        right = reader.text(str(typed(value, "string") or ""))
    return Comparison(left=left.template, op=OTHERS[name], right=right, strict=True)


def number(reader: NodeReader, value: Json) -> Json:
    """Converts the operand of a numeric comparison. Other text stays text, and fails when it is compared."""
    if not isinstance(value, str):
        return literal(value)
    if whole := REFERENCE.fullmatch(value.strip()):
        source = reader.needed(whole[1].split("."))
        return source.template if source.type == "number" else tag(f"{source.operand} | number")
    found = plain_number(value.strip())
    return reader.text(value) if found is None else found


def file_fact(key: str) -> str:
    if key not in FILE_FACTS:
        raise CannotRun(f"It tests a file's {key or 'unnamed attribute'}, which files here do not have.")
    return key


def _of_files(files: ValueExpression, test: ConditionSchema) -> Condition:
    """Converts a test on a list of files. One file must pass it, and every file must pass a negated one."""
    name, value, key = test.comparison_operator, test.value, file_fact(test.key)
    if key == "extension" and isinstance(value, str) and value:
        value = "." + value.removeprefix(".")
    is_negated = "not" in name
    positive = {"is not": "is"}.get(name, name.removeprefix("not "))
    if positive not in NUMERIC | OTHERS:
        raise CannotRun(f"A condition on files has the comparison '{name}', which is not known.")
    op = (NUMERIC | OTHERS)[positive]
    arguments = [key, AS_TESTS.get(op, op), *([] if op == "empty" else [value])]
    passing = f"({files.operand} or []) | map('file_info') | selectattr({', '.join(map(to_literal, arguments))})"
    return Comparison(left=tag(passing), op="empty" if is_negated else "not empty")
