"""Parses a text or a file into rows or a value."""

from dataclasses import fields

from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import need_text
from builder.files.contents import content_of, file_text, read_table
from builder.files.isolation import isolated
from builder.files.markup import read_feed, read_xml, select
from builder.files.tables import TableSettings
from builder.files.tables.reader import MissingColumn
from builder.files.values import read_json
from contract.errors import BadInput
from contract.files import BYTES, NAME, TEXT, is_file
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
    if is_file(given) and not (given.get(TEXT) or given.get(BYTES)):
        raise BadInput(f"{given[NAME]} is empty.")
    if step.format == "csv":
        settings = TableSettings(**{each.name: getattr(step, each.name) for each in fields(TableSettings)})
        content, name = (content_of(given), given[NAME]) if is_file(given) else (need_text(given), "The text")
        return list(read_table(content, name, settings))
    value: Json = file_text(given, step.encoding) if is_file(given) else given
    match step.format:
        case "json":  # a paste or a reply may have been read as JSON already
            return read_json(value) if isinstance(value, str) else value
        case "html":
            return isolated(select, need_text(value), step.selector, step.fields)
        case "xml":
            return isolated(read_xml, need_text(value), step.selector)
        case "feed":
            return isolated(read_feed, need_text(value))


def unknown_column(error: MissingColumn) -> StepError:
    return StepError("unknown_name", str(error), field="columns", name=error.name, nearest=error.nearest)
