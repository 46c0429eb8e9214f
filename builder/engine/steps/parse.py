"""A text or a file, into rows or a value."""

from builder.engine.faults import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import need_text
from builder.files.cells import read_json
from builder.files.contents import table_in
from builder.files.layout import find_layout
from builder.files.markup import read_feed, read_xml, select
from builder.files.tables import MissingColumn, table_rows
from builder.files.text import decode
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import ParseStep


def run(step: ParseStep, scope: Scope) -> JsonObject:
    with in_field("text"):
        given = evaluate(step.text, scope)
        try:
            return {"data": _read(step, given)}
        except MissingColumn as error:
            raise unknown_column(error) from None
        except BadInput as error:
            raise StepError("bad_input", str(error)) from None


def _read(step: ParseStep, given: Json) -> Json:
    if step.format == "csv":
        if is_file(given):
            layout = table_in(file_bytes(given), given[NAME], step.columns, step.sheet)
        else:
            layout = find_layout(need_text(given), step.columns)
        return list(table_rows(layout, step.columns, step.other_columns == "infer"))
    content: Json = decode(file_bytes(given), given[NAME]) if is_file(given) else given
    match step.format:
        case "json":  # a paste or a reply may have been read as JSON already
            return read_json(content) if isinstance(content, str) else content
        case "html":
            return select(need_text(content), step.selector, step.fields)
        case "xml":
            return read_xml(need_text(content), step.selector)
        case "feed":
            return read_feed(need_text(content))


def unknown_column(error: MissingColumn) -> StepError:
    return StepError("unknown_name", str(error), field="columns", name=error.name, nearest=error.nearest)
