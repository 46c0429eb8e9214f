"""Decides what a form's or chat page's visitor may see of a run, since its data and errors may be private."""

import re

from builder.files.values import quoted
from contract.runs import Run
from contract.shape import Json
from contract.workflow.data_steps import DocumentTextStep, ParseStep, TableStep
from contract.workflow.definition import Workflow
from contract.workflow.media_steps import TranscribeStep
from contract.workflow.model_steps import ModelStep
from contract.workflow.problems import Fault
from contract.workflow.references import references, templated_parts
from contract.workflow.steps import ForEachStep, Step, walk
from contract.workflow.table import Append, Join

DATA_FAULTS = ("bad_input", "unknown_name", "wrong_type", "limit")
QUOTED_VALUE = re.compile(r"the number \S*\d|(?:the text )?(?<!\w)'(?P<text>.*?)'(?!\w)")


def failure_message(run: Run, workflow: Workflow) -> str:
    """Returns the message of a `fail` step or the error in the visitor's own data, and otherwise nothing."""
    if run.status != "failed" or run.fault is None:
        return ""
    if run.fault.code in DATA_FAULTS and _reads_only_inputs((run.fault.step or "",), workflow):
        if run.fault.code == "unknown_name" and run.fault.name:  # The owner may have misspelt it.
            return (
                f"The workflow looked for {quoted(run.fault.name)} in what you sent, and did not find it. "
                "Check your headings. If they are right, tell its owner."
            )
        return f"What you sent cannot be used. {_without_constants(run.fault.message, run.fault.step, workflow)}"
    if run.fault.code == "bad_input" and _shows_only_inputs(run.fault, workflow):
        return f"What you sent cannot be used. {run.fault.message}"
    return run.fault.own_words() or ""


def reading_notes(run: Run, workflow: Workflow) -> list[str]:
    """Returns the notes on how the visitor's own files were read."""
    notes = (note for note in run.notes if not note.step or _reads_only_inputs((note.step,), workflow))
    # An install command names the server's folders.
    return [_without_constants(note.text.partition(" Run: ")[0], note.step, workflow) for note in notes]


def value_at(value: Json, path: str, here: str = "") -> Json:
    """Returns the value at a path such as `report.rows[0]`, or None. A key may itself contain dots."""
    if here == path:
        return value
    inner: dict[str, Json] = {}
    if isinstance(value, dict):
        inner = {f"{here}.{key}" if here else key: item for key, item in value.items()}
    elif isinstance(value, list):
        inner = {f"{here}[{index}]": item for index, item in enumerate(value)}
    found = (value_at(item, path, item_path) for item_path, item in inner.items() if path.startswith(item_path))
    return next((item for item in found if item is not None), None)


def _without_constants(message: str, step_id: str | None, workflow: Workflow) -> str:
    """Hides what may be the owner's in a table step's message: numbers, and texts written in any table step."""
    tables = {step.id: step for step in walk(workflow.steps) if isinstance(step, TableStep)}
    if step_id not in tables:
        return message
    texts = (part for step in tables.values() for _, part in templated_parts(step) if isinstance(part, str))
    constants = {piece.strip().casefold()[:50] for text in texts for piece in re.split(r"[{}'\"]", text)} - {""}

    def hide(value: re.Match[str]) -> str:
        if value["text"] is None:
            return "a number"
        return "a text" if any(constant in value["text"].casefold() for constant in constants) else value[0]

    return QUOTED_VALUE.sub(hide, message)


def _reads_only_inputs(start: tuple[str, ...], workflow: Workflow) -> bool:
    """Returns whether the step, or its output, is a file or a table whose data all comes from the inputs."""
    steps = {step.id: step for step in walk(workflow.steps)}
    seen: set[tuple[str, ...]] = set()
    pending = [start]
    while pending:
        if (source := pending.pop()) in seen:
            continue
        seen.add(source)
        step = steps.get(source[0])
        if step is None or not (fields := _data_fields(step, source[-1])):
            return False
        reads = [read for read in references(step) if step.kind != "for_each" or read.field == "items"]
        if not fields <= {read.field for read in reads}:  # the owner wrote the data into the step
            return False
        pending += [read.path[:2] for read in reads if read.path[0] not in ("inputs", "row", "now")]
    return True


def _shows_only_inputs(fault: Fault, workflow: Workflow) -> bool:
    """Returns whether the fault is in a model step's field that reads nothing but the visitor's files."""
    steps = (step for step in walk(workflow.steps) if step.id == fault.step and isinstance(step, ModelStep))
    paths = [read.path for step in steps for read in references(step) if read.field == fault.field]
    return bool(paths) and all(path[0] == "inputs" or _reads_only_inputs(path[:2], workflow) for path in paths)


def _data_fields(step: Step, output: str) -> set[str]:
    match step:
        case ParseStep():
            return {"text"}
        case DocumentTextStep() | TranscribeStep():
            return {"file"}
        case TableStep():
            others = (at for at, operation in enumerate(step.operations) if isinstance(operation, Join | Append))
            return {"rows", *(f"operations.{at}.other" for at in others)}
        case ForEachStep() if output in step.gives_body:
            return {"items"}
    return set()
