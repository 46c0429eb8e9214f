"""Draws rows as a chart, or SVG or Mermaid text as a picture."""

from builder.engine.context import render_field
from builder.engine.errors import in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import find, known, need_list, need_object, need_text
from builder.engine.steps.format import file_name, written_file
from builder.files.writers import draw
from contract.shape import JsonObject
from contract.workflow.data_steps import ChartStep


def run(step: ChartStep, scope: Scope) -> JsonObject:
    name = file_name(step, scope, "png")
    if step.source:
        with in_field("source"):
            return written_file(name, draw, "svg", need_text(evaluate(step.source, scope)))
    with in_field("heading"):
        heading = need_text(evaluate(step.heading, scope))
    with in_field("rows"):
        rows = list(map(need_object, need_list(evaluate(step.rows, scope))))
    with in_field("y"):
        given = evaluate(step.y if isinstance(step.y, str) else [*step.y], scope)
        ys = list(map(need_text, given if isinstance(given, list) else [given]))
    x, series = (render_field(getattr(step, field), field, scope) for field in ("x", "series"))
    step, columns = step.model_copy(update={"x": x, "y": ys, "series": series}), {}
    for field, column in (("x", x), ("series", series), *(("y", y) for y in ys)):
        if column or field != "series":
            with in_field(field):
                if rows and not any(column in row for row in rows):
                    known(find(rows[0], column))
            columns[column] = [row.get(column) for row in rows]
    with in_field("rows"):
        return written_file(name, draw, "chart", step, columns, heading)
