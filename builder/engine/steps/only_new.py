"""Runs a table step that has an `only_new` operation, or that reads rows which came through one."""

from collections.abc import Callable

from builder.engine.context import StepContext
from builder.engine.errors import in_field
from builder.engine.language.columns import column
from builder.engine.language.expressions import Scope
from builder.engine.language.values import is_empty, need_list
from builder.engine.new_items.tables import Rows, traced
from builder.engine.origins import ValueOrigin, of_list, of_object, possible_items
from builder.engine.result import Result, Wait
from builder.files.values import as_text
from contract.shape import Json, digest
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Append, Join, OnlyNew, TableOperation

AFTER_RESTORE = (
    "A backup was restored, and these rows may have been sent after it was made. Approve to send them, or reject to "
    "count them as sent. Rows that you take out before approving count as sent."
)


def applies_to(step: TableStep, context: StepContext) -> bool:
    others = [operation.other for operation in step.operations if isinstance(operation, Append | Join)]
    has_only_new = any(isinstance(operation, OnlyNew) for operation in step.operations)
    return has_only_new or context.new_items.carries(context, [step.rows, *others])


def run(
    step: TableStep, given: Rows, context: StepContext, apply: Callable[[TableOperation, Rows, Scope], Rows]
) -> Result:
    """Claims only the rows that the step outputs. If another run claims one first, the operations are repeated."""
    scope, tracer = context.scope, context.new_items.tracer(context)
    first = next((operation for operation in step.operations if isinstance(operation, OnlyNew)), None)
    while True:
        rows, origins, new = given, tracer.elements(step.rows, given), dict[int, str]()
        for index, operation in enumerate(step.operations):
            with in_field(f"operations.{index}"):
                if isinstance(operation, OnlyNew):
                    if operation is first and (doubtful := _check_after_restore(operation, rows, context)):
                        return Result({"value": doubtful}, wait=Wait(None, AFTER_RESTORE))
                    rows, origins = _new_rows(operation, rows, origins, context, new)
                else:
                    rows, origins = traced(operation, rows, origins, lambda op, of: apply(op, of, scope), tracer)
        origin = of_list(origins)
        passed = possible_items(origin.items)
        if context.new_items.claim(context, {number: key for number, key in new.items() if number in passed}):
            return Result({"rows": rows, "count": len(rows)}, origin=of_object({"rows": origin}))


def _keys(operation: OnlyNew, rows: Rows, scope: Scope) -> list[str]:
    """For a blank key, the whole row is the key."""
    by = zip(*(column(value, rows, scope) for value in operation.by), strict=True) if operation.by else None
    names = [row if all(map(is_empty, key)) else list(key) for row, key in zip(rows, by, strict=True)] if by else rows
    return list(map(_stable_key, names))


def _check_after_restore(operation: OnlyNew, rows: Rows, context: StepContext) -> Rows:
    """Returns the rows that a person must check first. Once they have answered, it stores the answer."""
    store, asked, scope = context.services.item_store, context.waiting_row, context.scope
    if store and asked and asked.decision:
        shown = asked.outputs.whole()["value"]
        approved = asked.decision.outputs.get("value", shown) if asked.decision.choice == "approved" else None
        every, kept = (set(_keys(operation, need_list(each or []), scope)) for each in (shown, approved))
        store.save_check(context.name, every - kept)
    elif store and store.needs_check(context.name):
        taken = store.taken(context.name, keys := _keys(operation, rows, scope))
        return [row for row, key in zip(rows, keys, strict=True) if key not in taken]
    return []


def _new_rows(
    operation: OnlyNew, rows: Rows, origins: list[ValueOrigin], context: StepContext, new: dict[int, str]
) -> tuple[Rows, list[ValueOrigin]]:
    """Returns the first row of each new key, and adds the key to `new`."""
    keys = _keys(operation, rows, context.scope)
    numbers = context.new_items.numbers(context, keys)
    first = {key: at for at, key in reversed(list(enumerate(keys)))}
    new |= {number: key for key, number in numbers.items()}
    kept = [(first[key], number) for key, number in numbers.items()]
    return [rows[at] for at, _ in kept], [ValueOrigin(origins[at].items | {number}) for at, number in kept]


def _stable_key(value: Json) -> str:
    """Keys are stored, so this function must not change. 42 and "42" give the same key."""
    if isinstance(value, dict):
        return digest({name: _stable_key(value[name]) for name in sorted(value)})
    if isinstance(value, list):
        return digest(list(map(_stable_key, value)))
    return digest(value if value is None or isinstance(value, str | bool) else as_text(value))
