"""Updates the expected results of examples after a change that the user made on purpose."""

from typing import cast

from contract.env import Env
from contract.runs import ExampleResult, Report
from contract.shape import replace
from contract.turn import IntendedChange
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.matching import compare
from contract.workspace import Draft
from handlers.drafts import with_examples


def outdated_examples(env: Env, change: IntendedChange, workflow: Workflow, report: Report) -> Workflow | None:
    """The workflow with its outdated examples expecting the new results, or None if none is outdated.

    An example is outdated only if it passed before the change and did not come with the change.
    """
    examples = list(workflow.examples)
    differing = [
        result
        for result in report.results
        if result.fault
        and result.fault.code in ("wrong_output", "wrong_calls")
        and examples[result.index] not in change.examples
    ]
    if not differing:
        return None
    before = (env.workspace.revision(change.base) or Draft()).workflow
    failed_before = env.runs.failing(with_examples(before, [examples[result.index] for result in differing]))
    for place, result in enumerate(differing):
        if place not in failed_before:
            examples[result.index] = _expecting(examples[result.index], result)
    return None if examples == workflow.examples else with_examples(workflow, examples)


def _expecting(example: Example, result: ExampleResult) -> Example:
    """An expectation that still holds is kept as written, since it may be a matcher."""
    old, new = example.expect or {}, result.actual
    names = [name for name in new if name in old or not old.keys() <= new.keys()]  # a renamed output is new
    expect = {name: old[name] if name in old and not compare(old[name], new[name]) else new[name] for name in names}
    calls = None if example.calls is None else result.calls
    fails = next(
        (cast(str | None, wrong.actual) for wrong in result.mismatches if wrong.path == "fails"), example.fails
    )
    return replace(example, expect=expect or None, calls=calls, fails=fails)
