"""Rows as CSV, or any value as JSON."""

from builder.engine.expressions import Scope, evaluate
from builder.engine.faults import in_field
from builder.engine.steps.parse import unknown_column
from builder.engine.values import need_list, need_object
from builder.files.cells import write_json
from builder.files.tables import MissingColumn, write_table
from contract.shape import JsonObject
from contract.workflow.data_steps import FormatStep


def run(step: FormatStep, scope: Scope) -> JsonObject:
    with in_field("data"):
        data = evaluate(step.data, scope)
        if step.format == "json":
            return {"text": write_json(data)}
        rows = [data] if isinstance(data, dict) else list(map(need_object, need_list(data)))
    try:
        return {"text": write_table(rows, step.columns)}
    except MissingColumn as error:
        raise unknown_column(error) from None
