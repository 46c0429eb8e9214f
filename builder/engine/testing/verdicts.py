"""Judges a test run against its example, using only the run's rows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, cast

from builder.engine.connectors.http_messages import normalize_url
from builder.engine.execution.taint import TaintAnalysis
from builder.engine.program import Program
from builder.files.contents import comparable
from builder.store.run_steps import StepRow
from builder.store.runs import RunResult
from contract.runs import ExampleResult, Report, Verdict
from contract.shape import Json, JsonObject
from contract.wording import count
from contract.workflow.control_steps import FailStep, delivered
from contract.workflow.examples import Call, Example
from contract.workflow.matching import compare
from contract.workflow.problems import Fault, Mismatch
from contract.workflow.steps import walk

MAILS_SHOWN = 3


class ExampleRun(NamedTuple):
    """An example with the result of running it. One that could not start has no run and no rows."""

    position: int
    example: Example
    result: RunResult
    rows: Sequence[StepRow] = ()
    run_id: str | None = None
    doubt: str = ""  # why the result of its earlier turns is unknown


def report(program: Program, example_runs: Sequence[ExampleRun]) -> Report:
    results = [judge(program, example_run) for example_run in example_runs]
    verdicts = {result.verdict for result in results}
    order: tuple[Verdict, ...] = ("failed", "unknown", "passed", "ran")
    rows = [row for example_run in example_runs for row in example_run.rows if row.status != "skipped"]
    seen = {(_own_step(row), row.source) for row in rows}
    sent = {_own_step(row) for row in rows if row.source == "real" and _call_in(row)}
    reached = {step for step, _ in seen}
    return Report(
        workflow_hash=program.hash,
        verdict=next((verdict for verdict in order if verdict in verdicts), "unknown"),
        results=results,
        simulated=[step for step in program.steps if (step, "simulated") in seen],
        pinned=[step for step in program.steps if (step, "pinned") in seen],
        unreached=[step for step in program.steps if step not in reached],
        really_wrote=[step for step in program.steps if step in sent],
    )


def judge(program: Program, example_run: ExampleRun) -> ExampleResult:
    example, result = example_run.example, example_run.result
    checker = _MismatchFinder(program, example_run)
    fault = None if example_run.doubt or checker.is_failure_tainted else result.fault
    if fault and fault.own_words() and (example.fails is not None or example.generated):
        fault = None  # generated samples are meant to take every branch, including one to a `fail` step
    checks = (checker.wrong_failure, checker.wrong_outputs, checker.wrong_calls)
    findings = [] if fault or example_run.doubt else [finding for check in checks for finding in check()]
    fault = fault or next((finding.fault for finding in findings), None)
    doubt = "" if fault else example_run.doubt or checker.doubt()
    return ExampleResult(
        index=example_run.position,
        name=example.name or f"Example {example_run.position + 1}",
        verdict="failed" if fault else "unknown" if doubt else "passed" if example.has_expectation() else "ran",
        run_id=example_run.run_id,
        generated=example.generated,
        inputs=example.inputs,
        expected=example.expect,
        actual=result.outputs,
        expected_calls=example.calls,
        calls=[call for _, call in checker.calls],
        mails=list(islice(_html_mails(example_run.rows), MAILS_SHOWN)),
        mismatches=[finding.mismatch for finding in findings],
        fault=fault,
        doubt=doubt,
        notes=list(result.notes),
    )


class _Finding(NamedTuple):
    mismatch: Mismatch
    fault: Fault


class _MismatchFinder:
    """Finds the mismatches that do not depend on a simulated reply."""

    def __init__(self, program: Program, run: ExampleRun) -> None:
        self._program, self._example, self._result, self._rows = program, run.example, run.result, run.rows
        simulated_rows = {row.step: row for row in run.rows if row.source == "simulated"}
        self._simulated = {step: row for step, row in simulated_rows.items() if step in program.steps}
        self._simulated_rows = [row for row in simulated_rows.values() if _own_step(row) in self._simulated]
        exchanges = (row.exchange.whole() for row in simulated_rows.values() if row.exchange)
        self._unanswered = [exchange["doubt"] for exchange in exchanges if "doubt" in exchange]
        self._taint = TaintAnalysis(program, self._simulated)
        self._writers = [step.id for step in program.steps.values() if step.writes()]
        self._output_steps = {step.id: given for step in program.steps.values() if (given := delivered(step))}
        self.calls = [(_own_step(row), call) for row in run.rows if (call := _call_in(row))]
        self.is_failure_tainted = bool(
            self._simulated and run.result.fault and self._may_be_simulation_fault(run.result.fault)
        )
        self._is_status_tainted = self.is_failure_tainted or any(
            isinstance(step, FailStep) and self._taint.affects_step(step.id) for step in program.steps.values()
        )
        self._are_calls_tainted = self.is_failure_tainted or self._taint.affects_writes()

    def doubt(self) -> str:
        """Returns why the result is unknown, or "" if it is known."""
        example, taint = self._example, self._taint
        if self._unanswered:  # a real run needs that model or person, even if no output reads the reply
            return str(self._unanswered[0])
        in_outputs = any(map(taint.affects_output, example.expect)) if example.expect else taint.affects_any_output()
        in_calls = example.calls is not None and self._are_calls_tainted
        if not (self._is_status_tainted or in_outputs or in_calls):
            return ""
        asked = [row.exchange.whole()["key"] if row.exchange else row.step for row in self._simulated_rows]
        return (
            f"The result depends on a reply that the test did not get: {', '.join(asked)}. "
            "Pin a reply in the example to check it."
        )

    def wrong_failure(self) -> list[_Finding]:
        wanted, fault = self._example.fails, self._result.fault
        said = fault.own_words() if fault else None
        if wanted is None or self._is_status_tainted or (said and wanted in said):
            return []
        message = f"Expected it to fail saying “{wanted}”, but " + (f"it said: {said}" if said else "it did not fail.")
        mismatch = Mismatch(path="fails", expected=wanted, actual=said, message=message)
        return [_Finding(mismatch, Fault(code="wrong_output", message=message, step=fault.step if fault else None))]

    def wrong_outputs(self) -> list[_Finding]:
        findings = []
        outputs = self._result.outputs
        for name, expected in (self._example.expect or {}).items():
            if self._taint.affects_output(name) or (self.is_failure_tainted and name not in outputs):
                continue
            if self.is_failure_tainted and sum(name in given for given in self._output_steps.values()) > 1:
                continue  # a step that the run did not get to might have replaced it
            for mismatch in compare(*comparable({name: expected}, {name: outputs[name]} if name in outputs else {})):
                step = self._output_step_for(name)
                field = self._output_steps[step].get(name) if step and name in outputs else None
                fault = Fault(code="wrong_output", message=mismatch.message, step=step, field=field, name=name)
                findings.append(_Finding(mismatch, fault))
        return findings

    def wrong_calls(self) -> list[_Finding]:
        expected = self._example.calls
        if expected is None:
            return []
        made = self._certain_calls()
        found: list[tuple[str | None, Mismatch]] = []
        for index, (wanted, (step, call)) in enumerate(zip(expected, made, strict=False)):
            found += [(step, mismatch) for mismatch in _compare_call(wanted, call, f"calls[{index}]")]
        if len(made) > len(expected) or (len(made) < len(expected) and not self._are_calls_tainted):
            wanted_calls = count(len(expected), "call") if expected else "no calls"
            message = f"Expected {wanted_calls}, but the workflow made {len(self.calls) or 'none'}."
            actual = [call for _, call in self.calls]
            mismatch = Mismatch(path="calls", expected=cast(Json, expected), actual=cast(Json, actual), message=message)
            step_id = made[len(expected)][0] if made[len(expected) :] else next(iter(self._writers), None)
            found.append((step_id, mismatch))
        return [_Finding(wrong, Fault(code="wrong_calls", message=wrong.message, step=step)) for step, wrong in found]

    def _certain_calls(self) -> list[tuple[str, Call]]:
        """Returns the calls before the first point at which a real reply might have changed, added or removed one."""
        if not self._are_calls_tainted:
            return self.calls
        tainted_steps = {
            step.id
            for step in self._program.steps.values()
            if any(inner.writes() and self._taint.affects_reaching(inner.id) for inner in walk([step]))
            or (step.writes() and self._taint.affects_step(step.id))
        }
        certain = 0
        for row in self._rows:
            step = _own_step(row)
            if step in tainted_steps or (step != row.step and step in self._simulated):
                break
            certain += _call_in(row) is not None
        return self.calls[:certain]

    def _may_be_simulation_fault(self, fault: Fault) -> bool:
        if fault.step is None:
            return any(self._taint.affects_reaching(step) for step in self._output_steps)
        read_was_not_made = any(row.fault for row in self._simulated.values() if row.step == fault.step)
        return read_was_not_made or self._taint.affects_step(fault.step)

    def _output_step_for(self, name: str) -> str | None:
        """Returns the step that set this output, or else one that could have, or else one that was reached."""
        order = {row.step: index for index, row in enumerate(self._rows) if row.status == "succeeded"}
        steps = self._output_steps
        return max(steps, key=lambda step: (name in steps[step], order.get(step, -1)), default=None)


def _own_step(row: StepRow) -> str:
    """Returns the row's step or, for a row inside a skill, the step that called the skill."""
    return row.step.partition("/")[0]


def _call_in(row: StepRow) -> Call | None:
    """Returns the row's write. One that was retried counts once."""
    return row.exchange.whole().get("call") if row.exchange and row.retry_state.due is None else None


def _html_mails(rows: Sequence[StepRow]) -> Iterator[Json]:
    previews = (row.exchange.whole()["preview"] for row in rows if row.exchange and row.preview())
    return (preview["html"] for preview in previews if "html" in preview)


def _compare_call(wanted: Call, made: Call, path: str) -> list[Mismatch]:
    """Compares only the expected keys. Equivalent spellings of a method or a path are equal."""
    actual = {key: made.get(key) for key in wanted}
    if wanted.get("method", "").upper() == made["method"]:
        actual["method"] = wanted["method"]
    if "path" in wanted and normalize_url(wanted["path"]) == normalize_url(made["path"]):
        actual["path"] = wanted["path"]
    return compare(cast(JsonObject, wanted), cast(JsonObject, actual), path)
