"""CSV into rows, or JSON into a value."""

from builder.engine.expressions import Scope, evaluate
from builder.engine.faults import StepError, in_field
from builder.engine.values import need_text
from builder.files.cells import read_json
from builder.files.tables import MissingColumn, read_table
from contract.errors import BadInput
from contract.shape import JsonObject
from contract.workflow.data_steps import ParseStep


def run(step: ParseStep, scope: Scope) -> JsonObject:
    with in_field("text"):
        given = evaluate(step.text, scope)
        try:
            if step.format == "json":  # a paste or a reply may have been read as JSON already
                return {"data": read_json(given) if isinstance(given, str) else given}
            return {"data": list(read_table(need_text(given), step.columns, step.other_columns == "infer"))}
        except MissingColumn as error:
            raise unknown_column(error) from None
        except BadInput as error:
            raise StepError("bad_input", str(error)) from None


def unknown_column(error: MissingColumn) -> StepError:
    return StepError("unknown_name", str(error), field="columns", name=error.name, nearest=error.nearest)
