"""Finds the placeholder steps of an imported workflow, and what other steps read from them."""

from contract.wording import listing
from contract.workflow.control_steps import PlaceholderStep
from contract.workflow.definition import Workflow
from contract.workflow.references import references
from contract.workflow.steps import walk

BROKEN = "broken_reference"
"""An imported workflow reads what its file did not have as `broken_reference['path']`, which no run has."""


def placeholders(workflow: Workflow) -> dict[str, PlaceholderStep]:
    return {step.id: step for step in walk(workflow.steps) if isinstance(step, PlaceholderStep)}


def readers(workflow: Workflow, step_id: str) -> dict[str, list[str]]:
    """Each name that is read from a step, with the steps that read it."""
    found: dict[str, dict[str, None]] = {}
    for step in walk(workflow.steps):
        for path in (reference.path for reference in references(step)):
            if path[0] == step_id != step.id and len(path) > 1:
                found.setdefault(path[1], {})[step.id] = None
    return {name: list(steps) for name, steps in found.items()}


def no_longer_given(before: Workflow, after: Workflow) -> list[str]:
    """Warnings about values that are still read from a removed placeholder. A lenient step would read null."""
    still = placeholders(after)
    gone = [step for step in placeholders(before).values() if step.id not in still]
    given = {step.id: step.output_names() for step in walk(after.steps)} if gone else {}
    return [
        f"{step.id}.{name} is no longer given, but is read by {listing(reading)}."
        for step in gone
        for name, reading in readers(after, step.id).items()
        if name in step.outputs and name not in given.get(step.id, ())
    ]
