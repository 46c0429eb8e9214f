"""Writes rows as CSV or XLSX, any value as JSON, or Markdown as a document."""

from collections.abc import Callable

from builder.engine.errors import StepError, bad_input_as, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.markdown import evaluate_markdown, named_pictures
from builder.engine.language.values import need_list, need_object, need_text
from builder.engine.steps.parse import unknown_column
from builder.files.contents import csv_file, xlsx_file
from builder.files.formats import suffix
from builder.files.isolation import isolated_writer
from builder.files.tables.reader import MissingColumn
from builder.files.tables.writer import write_table
from builder.files.values import write_json
from builder.files.writers import write_document
from contract.errors import BadInput
from contract.files import NAME, TEXT, file_value
from contract.shape import JsonObject
from contract.workflow.data_steps import ChartStep, FormatStep


def run(step: FormatStep, scope: Scope) -> JsonObject:
    name = file_name(step, scope, step.format)
    try:
        return (_document if step.is_document() else _data)(step, scope, name)
    except MissingColumn as error:
        raise unknown_column(error) from None
    except BadInput as error:
        raise StepError("limit", str(error), field="data") from None


def file_name(step: FormatStep | ChartStep, scope: Scope, ending: str) -> str:
    with in_field("file_name"):
        name = need_text(evaluate(step.file_name, scope)).strip() or step.id
    return name if suffix(name) == f".{ending}" else f"{name}.{ending}"  # the ending decides which program opens it


def written_file(name: str, write: Callable[..., bytes], *arguments: object) -> JsonObject:
    with bad_input_as("bad_input"):
        return {"file": file_value(name, isolated_writer(write, *arguments))}


def _document(step: FormatStep, scope: Scope, name: str) -> JsonObject:
    with in_field("pictures"):
        pictures = named_pictures(evaluate(step.pictures, scope))
    with in_field("data"):
        text = evaluate_markdown(step.data, scope, pictures, step.columns)
        return written_file(name, write_document, text, pictures, step.format)


def _data(step: FormatStep, scope: Scope, name: str) -> JsonObject:
    as_file = "file" in step.output_names()
    with in_field("data"):
        data = evaluate(step.data, scope)
        if step.format == "json":
            return {"file": {NAME: name, TEXT: write_json(data)}} if as_file else {"text": write_json(data)}
        rows = [data] if isinstance(data, dict) else list(map(need_object, need_list(data)))
    if as_file:
        return {"file": (xlsx_file if step.format == "xlsx" else csv_file)(name, rows, step.columns)}
    return {"text": write_table(rows, step.columns)}
