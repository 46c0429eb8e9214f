"""Evaluates a template or condition for every row of a table, once for each distinct value.

The results equal those of evaluating row by row. After any failure it goes row by row, so that the error names its row.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import compress, starmap
from time import monotonic, thread_time
from types import NoneType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from builder.engine.errors import StepError
from builder.engine.language.comparing import MOST_COMPARED, note_lookalikes
from builder.engine.language.conditions import prepare_condition, prepare_test
from builder.engine.language.expressions import Scope, evaluate, lone_expression, prepare
from builder.engine.language.leniency import is_lenient
from builder.engine.language.values import EXACT_BELOW, NUMBERS, scaled, tidied, unpadded, within
from builder.files.sizes import BYTES_PER_VALUE, check_value_size, too_large
from builder.progress import raise_if_stopped
from contract import limits
from contract.shape import Json, JsonObject, replace
from contract.workflow.base import Value
from contract.workflow.conditions import AllOf, AnyOf, Comparison, Condition
from contract.workflow.templates import is_template, read_template

if TYPE_CHECKING:
    from jinja2 import nodes

Rows: TypeAlias = Sequence[Any]
Column: TypeAlias = Sequence[Any]
T = TypeVar("T")

_ON_WHOLE_NUMBERS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
CHECK_SECONDS = 0.05
SAMPLE_SECONDS = 3  # the time for the remaining rows is estimated after this much work


class _RowByRow(Exception):
    """Raised when the rows differ too much, or are too deeply nested, to be handled as columns."""


def column(value: Value, rows: Rows, scope: Scope, tidy: bool = True) -> Column:
    """Returns the value for each row. Without `tidy`, the caller must deal with floating-point error."""
    if rows and not is_lenient(scope):
        with _else_row_by_row():
            return _column(value, rows, scope, tidy)
    return _each_row(rows, scope, prepare(value))


def key_column(value: Value, rows: Rows, scope: Scope, tidy: bool = True) -> Column:
    """Returns the value for each row, without the spaces around it."""
    cells = column(value, rows, scope, tidy)
    with suppress(TypeError):  # cells that are lists or objects
        if all(cell == cell.strip() for cell in set(cells) if isinstance(cell, str)):
            return cells
    check_value_size(cells)
    return list(map(unpadded, cells))


def filter_rows(condition: Condition, rows: Rows, scope: Scope) -> list[Json]:
    """Returns the rows for which a condition holds."""
    if not is_lenient(scope):
        with _else_row_by_row():
            return list(compress(rows, _verdicts(condition, rows, scope)))
    return list(compress(rows, _each_row(rows, scope, prepare_condition(condition, of_cells=True))))


@contextmanager
def _else_row_by_row() -> Iterator[None]:
    try:
        yield
    except TooSlow:
        raise
    except (StepError, _RowByRow):
        pass


def _each_row(rows: Collection[Json], scope: Scope, evaluator: Callable[[Scope], T]) -> list[T]:
    present: JsonObject = {}
    scope = within(scope, present)

    def results() -> Iterator[T]:
        for number, row in enumerate(rows, 1):
            present["row"] = row
            try:
                yield evaluator(scope)
            except StepError as error:
                error.fault = replace(error.fault, message=f"Row {number}: {error.fault.message}")
                raise

    return list(metered(results(), len(rows)))


def _column(value: Value, rows: Rows, scope: Scope, tidy: bool = True) -> Column:
    fields = _fields_read(value)
    if not fields:
        return [evaluate(value, scope)] * len(rows)
    if isinstance(value, list):
        return list(map(list, zip(*(_column(item, rows, scope) for item in value), strict=True)))
    if isinstance(value, dict):
        cells = zip(*(_column(item, rows, scope) for item in value.values()), strict=True)
        return [dict(zip(value, each, strict=True)) for each in cells]
    evaluator = prepare(value)
    with suppress(_RowByRow):
        found = _map_expression(lone_expression(str(value)), rows, scope)
        return tidied(found) if tidy else found
    if () in fields:
        raise _RowByRow
    sources = [_cells(rows, path) for path in fields]
    keys = _hashable(sources)
    examples = dict(zip(keys, rows, strict=True))
    results = dict(zip(examples, _each_row(examples.values(), scope, evaluator), strict=True))
    return list(map(results.__getitem__, keys))


def _fields_read(value: Value) -> set[tuple[str, ...]]:
    """Returns the paths that a value reads below `row`. The empty path stands for the whole row."""
    if isinstance(value, str):
        return {path[1:] for path in read_template(value).paths if path[0] == "row"} if is_template(value) else set()
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {path for part in parts for path in _fields_read(part)}


def _cells(rows: Rows, path: Iterable[Json]) -> Column:
    try:
        for name in path:
            if not isinstance(name, str):
                raise _RowByRow
            rows = list(map(operator.itemgetter(name), rows))
    except (KeyError, TypeError):
        raise _RowByRow from None
    return rows


def _hashable(columns: Sequence[Column]) -> Column:
    """Returns a key for each row. Booleans and numbers cannot be mixed, since Python takes true for 1."""
    for cells in columns:
        kinds = set(map(type, cells))
        if not (kinds <= {NoneType, str, *NUMBERS} or kinds <= {NoneType, str, bool}):
            raise _RowByRow
    return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))


def _once_each(function: Callable[..., T], *columns: Column) -> list[T]:
    """Works like `map`, but calls the function once for each distinct value."""
    try:
        keys = _hashable(columns)
    except _RowByRow:
        return list(metered(map(function, *columns), len(columns[0])))
    distinct = set(keys)
    worked_out = map(function, distinct) if len(columns) == 1 else starmap(function, distinct)
    results = dict(zip(distinct, metered(worked_out, len(distinct)), strict=True))
    return list(map(results.__getitem__, keys))


def _map_expression(node: "nodes.Node | None", rows: Rows, scope: Scope) -> Column:
    """Applies the compiler's function for an operator or filter to whole columns of its operands."""
    from jinja2 import nodes

    from builder.engine.language.compiler import as_function, path_of

    if path := path_of(node):
        return _cells(rows, path[1]) if path[0] == "row" else [*_cells([scope], (path[0], *path[1]))] * len(rows)
    if isinstance(node, nodes.Const):
        return [node.value] * len(rows)
    if not (found := as_function(node)):
        raise _RowByRow
    operands = [_map_expression(operand, rows, scope) for operand in found[1]]
    in_cents = _in_cents(node.operator, *operands) if isinstance(node, nodes.BinExpr) else None
    return in_cents or _once_each(found[0], *operands)


def _in_cents(op: str, left: Column, right: Column) -> Column | None:
    """Computes in whole cents where the numbers allow it, which is as exact as decimals and far quicker."""
    if op in _ON_WHOLE_NUMBERS and (a := scaled(left)) and (b := scaled(right)):
        (ours, our_scale), (theirs, their_scale) = a, b
        scale = our_scale * their_scale
        if op != "*":
            ours, theirs = [unit * their_scale for unit in ours], [unit * our_scale for unit in theirs]
        units = list(map(_ON_WHOLE_NUMBERS[op], ours, theirs))
        if max(units) < EXACT_BELOW and min(units) > -EXACT_BELOW:
            return [unit / scale if unit % scale else unit // scale for unit in units]
    return None


def _verdicts(condition: Condition, rows: Rows, scope: Scope) -> Sequence[bool]:
    if not rows:
        return []
    if isinstance(condition, AllOf | AnyOf):  # a later part sees only the rows that are still undecided
        first, *rest = condition.all if isinstance(condition, AllOf) else condition.any
        verdicts = _verdicts(first, rows, scope)
        for part in rest:
            if isinstance(condition, AllOf):
                later = iter(_verdicts(part, list(compress(rows, verdicts)), scope))
                verdicts = [verdict and next(later) for verdict in verdicts]
            else:
                later = iter(_verdicts(part, list(compress(rows, map(operator.not_, verdicts))), scope))
                verdicts = [verdict or next(later) for verdict in verdicts]
        return verdicts
    test = prepare_test(condition, of_cells=True)
    left = _column(condition.left, rows, scope, tidy=condition.strict)
    if _fields_read(condition.right):
        return _once_each(test, left, _column(condition.right, rows, scope, tidy=condition.strict))
    right = evaluate(condition.right, scope)
    if _is_of_numbers(condition, left, right):
        return _against_number(lambda cell: test(cell, right), left, right)
    if condition.op in ("==", "!=", "in", "not in") and not condition.ignore_case and _is_texts(right):
        with suppress(TypeError):  # cells that are lists or objects
            note_lookalikes(set(left), among=right if isinstance(right, list) else [right])
    return _once_each(lambda cell: test(cell, right), left)


def _is_texts(value: Json) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and len(value) <= MOST_COMPARED)


def _is_of_numbers(comparison: Comparison, left: Column, right: Any) -> bool:
    if comparison.op not in ("==", "!=", "<", "<=", ">", ">=") or type(right) not in NUMBERS:
        return False
    return abs(right) < EXACT_BELOW and set(map(type, left)) <= {NoneType, *NUMBERS}


def _against_number(test: Callable[[Json], bool], cells: Column, number: Any) -> list[bool]:
    """Compares cells with a number. Only those very near it need `test`, which allows for floating-point error."""
    margin = abs(number) * 1e-9
    low, high, near = number - margin, number + margin, cache(test)
    below, above = test(low - 1), test(high + 1)
    return [near(x) if x is None else below if x < low else above if x > high else near(x) for x in cells]


class TooSlow(StepError):
    """Raised when the whole table would take too long, so that no single row is blamed."""


def metered(results: Iterable[T], count: int) -> Iterator[T]:
    """Yields the results, checking for cancellation, and failing early if all `count` would exceed the limits."""
    size, began, next_check = 0, thread_time(), monotonic() + CHECK_SECONDS
    for done, result in enumerate(results, 1):
        if isinstance(result, (str, list, dict)):
            size += len(result) if isinstance(result, str) else 2 * BYTES_PER_VALUE * len(result)
            if size > limits.VALUE_BYTES:
                raise too_large(limits.VALUE_BYTES)
        if (now := monotonic()) > next_check:
            next_check = now + CHECK_SECONDS
            raise_if_stopped()
            spent = thread_time() - began
            if spent > SAMPLE_SECONDS and spent * count / done > limits.TABLE_SECONDS:
                raise TooSlow(
                    "timeout",
                    f"Working this out for every row would take more than {limits.TABLE_SECONDS // 60} minutes. "
                    "To look rows up in another table, use `join`; for totals, `group`.",
                )
        yield result
