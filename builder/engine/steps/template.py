"""Renders a text template."""

from builder.engine.context import StepContext, evaluate_fields
from builder.engine.errors import in_field
from builder.engine.language.markdown import render_markdown
from builder.engine.modes import mode_of
from builder.engine.result import Result
from builder.files.sizes import check_value_size
from builder.files.writers.markdown_text import is_markdown
from contract.shape import JsonObject
from contract.workflow.data_steps import TemplateStep


def run(step: TemplateStep, context: StepContext) -> Result:
    scope = context.scope
    names = evaluate_fields(step.names, "names", scope)
    check_value_size(names)

    def fill(names: JsonObject) -> JsonObject:
        with in_field("text"):
            if not step.lenient and step.id in context.runner.program.document_parts and is_markdown(step.text):
                return {"text": render_markdown(step.text, scope)}
            return {"text": mode_of(step).render_template(step.text, names, scope, context.services.sandbox)}

    return context.new_items.probe(context, step.names, names, fill)
