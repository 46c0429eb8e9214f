"""Writes rows as CSV or XLSX, or any value as JSON."""

from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import need_list, need_object, need_text
from builder.engine.steps.parse import unknown_column
from builder.files.contents import csv_file, xlsx_file
from builder.files.formats import suffix
from builder.files.tables.reader import MissingColumn
from builder.files.tables.writer import write_table
from builder.files.values import write_json
from contract.errors import BadInput
from contract.files import NAME, TEXT
from contract.shape import JsonObject
from contract.workflow.data_steps import FormatStep


def run(step: FormatStep, scope: Scope) -> JsonObject:
    with in_field("file_name"):
        name = need_text(evaluate(step.file_name, scope)).strip() or step.id
    if suffix(name) != f".{step.format}":  # the ending decides which program opens it
        name += f".{step.format}"
    as_file = "file" in step.output_names()
    if step.format not in ("csv", "json", "xlsx"):
        raise StepError("bad_input", f"Sayflow cannot write {step.format} yet.", field="format")
    with in_field("data"):
        data = evaluate(step.data, scope)
        if step.format == "json":
            return {"file": {NAME: name, TEXT: write_json(data)}} if as_file else {"text": write_json(data)}
        rows = [data] if isinstance(data, dict) else list(map(need_object, need_list(data)))
    try:
        if as_file:
            return {"file": (xlsx_file if step.format == "xlsx" else csv_file)(name, rows, step.columns)}
        return {"text": write_table(rows, step.columns)}
    except MissingColumn as error:
        raise unknown_column(error) from None
    except BadInput as error:
        raise StepError("limit", str(error), field="data") from None
