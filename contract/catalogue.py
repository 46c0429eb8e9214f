"""The kinds of step as JSON Schema, so that a new kind needs no change to the page."""

from functools import cache

from contract.editing import Catalogue, StepKind
from contract.shape_docs import about, members, tag
from contract.workflow.base import BaseStep
from contract.workflow.definition import Workflow
from contract.workflow.steps import Step


@cache
def catalogue() -> Catalogue:
    whole = Workflow.model_json_schema()
    definitions = whole.pop("$defs")
    return Catalogue(
        kinds=[
            StepKind(
                kind=tag(shape),
                family=shape.family,
                about=about(shape),
                definition=shape.__name__,
                templated=list(shape.templated),
            )
            for shape in members(Step)
        ],
        common=list(BaseStep.model_fields),
        definitions={**definitions, "Workflow": whole},
    )
