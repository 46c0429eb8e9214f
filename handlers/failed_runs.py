"""Decides whether a failed run should become an example.

If no repair can mend its fault, the example would fail every test and block publishing.
"""

from contract.cards import ErrorCard
from contract.env import Env
from contract.files import files_in
from contract.runs import LIVE, Run
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.problems import OUTSIDE_FAULTS, Fault, FaultCode
from contract.workflow.references import references
from contract.workflow.steps import walk
from handlers.drafts import with_examples

OF_A_SERVICE: tuple[FaultCode, ...] = (*OUTSIDE_FAULTS, "http_status", "timeout", "bad_reply")
OF_THE_INPUT: tuple[FaultCode, ...] = ("bad_input", "failed_on_purpose")
OF_A_TABLE: tuple[FaultCode, ...] = ("unknown_name", "wrong_type", "limit")
OTHERWISE = "If the workflow should cope with this, say what to change."


def nothing_to_repair(env: Env, run: Run, workflow: Workflow) -> ErrorCard | None:
    """A card that explains why the run's fault is not the draft's, or None if it is."""
    if run.status == "cancelled":
        return _card(run, "That run was cancelled", "It was stopped before its end.", "Run it again.")
    if run.status != "failed" or run.fault is None:
        how = "has not ended yet" if run.status in LIVE else "reached its end"
        advice = "If its result is wrong, add an example with the result you expect."
        return _card(run, "That run did not fail", f"It {how}, so it shows nothing to repair.", advice)
    if run.fault.code in OF_A_SERVICE:
        advice = f"Run it again once the cause has passed or is put right. {OTHERWISE}"
        if run.fault.code == "http_status":  # only the user can tell a wrong request from a passing failure
            advice = "If the step's address or what it sends is wrong, correct it. If not, run it again later."
        return _card(run, "The run was stopped by something that it relies on", run.fault.describe(), advice)
    if run.fault.code in OF_THE_INPUT:
        return _bad_input(run, run.fault)

    example = env.runs.as_example(run.run_id)
    if example is None:
        return None
    now = env.runs.trial(with_examples(workflow, [example])).results[0].fault
    if now is None:
        advice = "Publish the draft if it is not live yet, then run it again."
        return _card(run, "The draft does not fail on these inputs", run.fault.describe(), advice)
    if now.code in (*OF_A_SERVICE, *OF_THE_INPUT):
        why = f"{run.fault.describe()} On the draft, it gives another fault. {now.describe()}"
        return _card(run, "That run cannot be tried on the draft", why, "Run it again on the live version.")
    return _bad_input(run, now) if _is_a_bad_table(env, workflow, example, now) else None


def _is_a_bad_table(env: Env, workflow: Workflow, example: Example, fault: Fault) -> bool:
    """A file that lacks a column, say, at a step that is right for the files of the examples."""
    steps = {step.id: step for step in walk(workflow.steps)}
    parsers = [step for step in steps.values() if step.kind == "parse"]
    brought_a_file = any(files_in(example.inputs)) or any(
        read.path[0] == "inputs" for step in parsers for read in references(step)
    )
    step = steps.get(fault.step or "")
    if not (brought_a_file and step):
        return False
    if fault.code == "code_error":
        if env.workspace.has_model():  # it may teach the code to cope with such a file
            return False
    elif fault.code not in OF_A_TABLE or step.kind not in ("parse", "table", "document_text"):
        return False
    report = env.runs.trial(workflow)
    return bool(report.results) and not report.faults() and step.id not in report.unreached


def _bad_input(run: Run, fault: Fault) -> ErrorCard:
    advice = f"It needs a corrected file or value. {OTHERWISE}"
    return _card(run, "The fault is in what the run was given", fault.describe(), advice)


def _card(run: Run, title: str, cause: str, advice: str) -> ErrorCard:
    return ErrorCard(
        title=title,
        message=cause,
        unchanged="The draft is untouched, and no example was added.",
        next=advice,
        rerun=run.run_id if run.status in ("failed", "cancelled") else None,
    )
