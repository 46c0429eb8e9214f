"""Diagnoses faults without a model, and repairs misspelt names."""

from contract.planning import Evidence
from contract.shape import Json, replace
from contract.wording import nearest
from contract.workflow.base import split_edge
from contract.workflow.control_steps import OutputStep, VariablesStep
from contract.workflow.data_steps import FormatStep, ParseStep, TableStep
from contract.workflow.definition import Workflow
from contract.workflow.problems import OUTSIDE_FAULTS, Fault
from contract.workflow.references import references, rename
from contract.workflow.steps import Step, walk
from contract.workflow.table import Columns


def diagnose(evidence: Evidence) -> tuple[str, Workflow | None]:
    """Returns the cause in plain words, and the repaired workflow if a misspelt name was found."""
    workflow, causes = evidence.workflow, []
    for fault in evidence.faults:
        if (repaired := _repair(workflow, fault)) and repaired[1] != workflow:
            workflow = repaired[1]
            causes.append(f"There is no '{fault.name}', but there is '{repaired[0]}'. It looks like a misspelling.")
    if causes:
        return " ".join(causes), workflow
    if not evidence.faults:
        return "I see no fault to repair.", None
    fault = evidence.faults[0]
    title = next((step.title for step in walk(workflow.steps) if step.id == fault.step), "")
    what = f"“{title}” failed. {fault.message}" if title and evidence.report else fault.describe()
    if fault.code in OUTSIDE_FAULTS:
        return f"{what} No change to the workflow would mend that.", None
    if fault.code in ("wrong_output", "wrong_calls"):
        return f"It ran, but not as the example expects. {fault.message}", None
    return what, None


def with_key(values: dict[str, Json], old: str, new: str) -> dict[str, Json]:
    return {new if key == old else key: value for key, value in values.items()}


def _repair(workflow: Workflow, fault: Fault) -> tuple[str, Workflow] | None:
    old, new = fault.name, fault.nearest
    if old and fault.code == "wrong_output":
        return _repair_output(workflow, old)
    if not old or not new:
        return None
    if change := {"bad_edge": _with_edge, "bad_reference": _with_reference}.get(fault.code):
        return new, workflow.with_each_step(lambda step: change(step, old, new) if step.id == fault.step else step)
    return new, workflow.with_each_step(lambda step: _with_column(step, old, new))


def _repair_output(workflow: Workflow, expected: str) -> tuple[str, Workflow] | None:
    given = [name for step in walk(workflow.steps) if isinstance(step, OutputStep) for name in step.values]
    asked = {name for example in workflow.examples for name in example.expect or {}}
    found = nearest(expected, [name for name in given if name not in asked]) if expected not in given else None
    if not found:
        return None

    def renamed(step: Step) -> Step:
        if not isinstance(step, OutputStep):
            return step
        return replace(step, values=with_key(step.values, found, expected))

    return found, workflow.with_each_step(renamed)


def _with_edge(step: Step, old: str, new: str) -> Step:
    edges = [".".join(filter(None, (new if part == old else part for part in split_edge(edge)))) for edge in step.after]
    return replace(step, after=edges)


def _with_reference(step: Step, old: str, new: str) -> Step:
    if isinstance(step, VariablesStep):
        step = replace(step, set=with_key(step.set, old, new))
    paths = [reference.path for reference in references(step)]
    for under in {"" if path[0] == old else path[0] for path in paths if old in path[:2]}:
        step = rename(step, old, new, under=under)
    return step


def _with_column(step: Step, old: str, new: str) -> Step:
    """Renames a column or field wherever the step uses it. An input of the same name is left alone."""
    before = step
    owners = {path[path.index(old) - 1] for r in references(step) if old in (path := r.path)[1:]}
    if owners <= {"row"} and not any(r.path[0] == old for r in references(step)):
        step = rename(step, old, new)
    for owner in owners - {"inputs", "vars"}:
        step = rename(step, old, new, under=owner)
    if isinstance(step, ParseStep):
        step = step.model_copy(update={"columns": with_key(dict(step.columns), old, new)})
    elif isinstance(step, FormatStep):
        step = replace(step, columns=[new if name == old else name for name in step.columns])
    elif isinstance(step, TableStep):
        operations = []
        for operation in step.operations:
            named = {
                key: with_key(value, old, new)
                for key, value in vars(operation).items()
                if key in ("by", "set", "aggregates") and isinstance(value, dict)
            }
            operation = operation.model_copy(update=named)
            if isinstance(operation, Columns):
                operation = replace(operation, drop=[new if n == old else n for n in operation.drop])
            operations.append(operation)
        step = replace(step, operations=operations)
    return step if step == before else replace(step, title=step.title.replace(old, new))
