"""Judges a test run against its example, from the run's rows alone."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from builder.engine.connectors.http_messages import meaning
from builder.engine.execution.taint import TaintAnalysis
from builder.engine.program import Program
from builder.files.contents import comparable
from builder.store.run_steps import StepRow
from builder.store.runs import RunResult
from contract.runs import ExampleResult, Mismatch, Report, Verdict
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import FailStep, delivered
from contract.workflow.examples import Call, Example
from contract.workflow.matching import compare
from contract.workflow.problems import Fault
from contract.workflow.steps import walk


class ExampleRun(NamedTuple):
    """An example, and what running it left behind. One that was refused has no run and no rows."""

    place: int
    example: Example
    ending: RunResult
    rows: Sequence[StepRow] = ()
    run_id: str | None = None
    doubt: str = ""  # about its earlier turns, on which all the rest stands


def report(program: Program, trials: Sequence[ExampleRun]) -> Report:
    results = [judge(program, trial) for trial in trials]
    verdicts = {result.verdict for result in results}
    order: tuple[Verdict, ...] = ("failed", "unknown", "passed", "ran")
    rows = [row for trial in trials for row in trial.rows if row.status != "skipped"]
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


def judge(program: Program, trial: ExampleRun) -> ExampleResult:
    example, ending = trial.example, trial.ending
    evidence = _Evidence(program, trial)
    fault = None if trial.doubt or evidence.failure_is_in_doubt else ending.fault
    if fault and fault.own_words() and (example.fails is not None or example.generated):
        fault = None  # made-up samples are meant to take every way, also that to a `fail` step
    checks = (evidence.wrong_ending, evidence.wrong_outputs, evidence.wrong_calls)
    findings = [] if fault or trial.doubt else [finding for check in checks for finding in check()]
    fault = fault or next((finding.fault for finding in findings), None)
    doubt = "" if fault else trial.doubt or evidence.doubt()
    return ExampleResult(
        index=trial.place,
        name=example.name or f"Example {trial.place + 1}",
        verdict="failed" if fault else "unknown" if doubt else "passed" if example.has_expectation() else "ran",
        run_id=trial.run_id,
        generated=example.generated,
        inputs=example.inputs,
        expected=example.expect,
        actual=ending.outputs,
        expected_calls=example.calls,
        calls=[call for _, call in evidence.calls],
        mismatches=[finding.mismatch for finding in findings],
        fault=fault,
        doubt=doubt,
        notes=list(ending.notes),
    )


class _Finding(NamedTuple):
    mismatch: Mismatch
    fault: Fault


class _Evidence:
    """Finds only mismatches that no real reply could have mended."""

    def __init__(self, program: Program, trial: ExampleRun) -> None:
        self._program, self._example, self._ending, self._rows = program, trial.example, trial.ending, trial.rows
        stand_ins = {row.step: row for row in trial.rows if row.source == "simulated"}
        self._simulated = {step: row for step, row in stand_ins.items() if step in program.steps}
        self._stand_ins = [row for row in stand_ins.values() if _own_step(row) in self._simulated]
        exchanges = (row.exchange.whole() for row in stand_ins.values() if row.exchange)
        self._unanswered = [exchange["doubt"] for exchange in exchanges if "doubt" in exchange]
        self._doubts = TaintAnalysis(program, self._simulated)
        self._writers = [step.id for step in program.steps.values() if step.writes()]
        self._output_steps = {step.id: given for step in program.steps.values() if (given := delivered(step))}
        self.calls = [(_own_step(row), call) for row in trial.rows if (call := _call_in(row))]
        self.failure_is_in_doubt = bool(self._simulated and trial.ending.fault and self._may_mend(trial.ending.fault))
        self._ending_is_in_doubt = self.failure_is_in_doubt or any(
            isinstance(step, FailStep) and self._doubts.about_step(step.id) for step in program.steps.values()
        )
        self._calls_in_doubt = self.failure_is_in_doubt or self._doubts.about_writes()

    def doubt(self) -> str:
        """Why the result is not known, or nothing if it is."""
        example = self._example
        if self._unanswered:  # even if no output reads it: a real run needs that model, or that person
            return str(self._unanswered[0])
        if not (
            self._ending_is_in_doubt
            or (
                any(map(self._doubts.about_output, example.expect))
                if example.expect
                else self._doubts.about_any_output()
            )
            or (example.calls is not None and self._calls_in_doubt)
        ):
            return ""
        asked = [row.exchange.whole()["key"] if row.exchange else row.step for row in self._stand_ins]
        return (
            f"The result depends on a reply that the test did not get: {', '.join(asked)}. "
            "Pin a reply in the example to check it."
        )

    def wrong_ending(self) -> list[_Finding]:
        wanted, fault = self._example.fails, self._ending.fault
        said = fault.own_words() if fault else None
        if wanted is None or self._ending_is_in_doubt or (said and wanted in said):
            return []
        message = f"Expected it to fail saying “{wanted}”, but " + (f"it said: {said}" if said else "it did not fail.")
        mismatch = Mismatch(path="fails", expected=wanted, actual=said, message=message)
        return [_Finding(mismatch, Fault(code="wrong_output", message=message, step=fault.step if fault else None))]

    def wrong_outputs(self) -> list[_Finding]:
        findings = []
        outputs = self._ending.outputs
        for name, expected in (self._example.expect or {}).items():
            if self._doubts.about_output(name) or (self.failure_is_in_doubt and name not in outputs):
                continue
            if self.failure_is_in_doubt and sum(name in given for given in self._output_steps.values()) > 1:
                continue  # a step that the run did not get to might have replaced it
            for mismatch in compare(*comparable({name: expected}, {name: outputs[name]} if name in outputs else {})):
                step = self._giver_of(name)
                field = self._output_steps[step].get(name) if step and name in outputs else None
                fault = Fault(code="wrong_output", message=mismatch.message, step=step, field=field, name=name)
                findings.append(_Finding(mismatch, fault))
        return findings

    def wrong_calls(self) -> list[_Finding]:
        expected = self._example.calls
        if expected is None:
            return []
        made = self._sure_calls()
        found: list[tuple[str | None, Mismatch]] = []
        for place, (wanted, (step, call)) in enumerate(zip(expected, made, strict=False)):
            found += [(step, mismatch) for mismatch in _compare_call(wanted, call, f"calls[{place}]")]
        if len(made) > len(expected) or (len(made) < len(expected) and not self._calls_in_doubt):
            message = f"Expected {_calls(len(expected))}, but the workflow made {len(self.calls) or 'none'}."
            actual = [call for _, call in self.calls]
            mismatch = Mismatch(path="calls", expected=cast(Json, expected), actual=cast(Json, actual), message=message)
            found.append(
                (made[len(expected)][0] if made[len(expected) :] else next(iter(self._writers), None), mismatch)
            )
        return [_Finding(wrong, Fault(code="wrong_calls", message=wrong.message, step=step)) for step, wrong in found]

    def _sure_calls(self) -> list[tuple[str, Call]]:
        """The calls up to the first place where a real reply might have changed, added or left out one."""
        if not self._calls_in_doubt:
            return self.calls
        turning_points = {
            step.id
            for step in self._program.steps.values()
            if any(inner.writes() and self._doubts.about_reaching(inner.id) for inner in walk([step]))
            or (step.writes() and self._doubts.about_step(step.id))
        }
        count = 0
        for row in self._rows:
            step = _own_step(row)
            if step in turning_points or (step != row.step and step in self._simulated):
                break
            count += _call_in(row) is not None
        return self.calls[:count]

    def _may_mend(self, fault: Fault) -> bool:
        if fault.step is None:
            return any(self._doubts.about_reaching(step) for step in self._output_steps)
        read_was_not_made = any(row.fault for row in self._simulated.values() if row.step == fault.step)
        return read_was_not_made or self._doubts.about_step(fault.step)

    def _giver_of(self, name: str) -> str | None:
        """The output step that gave this output; else one that could have; else one that was reached."""
        order = {row.step: place for place, row in enumerate(self._rows) if row.status == "succeeded"}
        givers = self._output_steps
        return max(givers, key=lambda step: (name in givers[step], order.get(step, -1)), default=None)


def _own_step(row: StepRow) -> str:
    """For a row made inside a skill, the workflow's own step that called it."""
    return row.step.partition("/")[0]


def _call_in(row: StepRow) -> Call | None:
    """A write that was tried again counts once."""
    return row.exchange.whole().get("call") if row.exchange and row.retry_state.due is None else None


def _compare_call(wanted: Call, made: Call, path: str) -> list[Mismatch]:
    """Only the keys given are compared, and another spelling of the same method or path is no difference."""
    actual = {key: made.get(key) for key in wanted}
    if wanted.get("method", "").upper() == made["method"]:
        actual["method"] = wanted["method"]
    if "path" in wanted and meaning(wanted["path"]) == meaning(made["path"]):
        actual["path"] = wanted["path"]
    return compare(cast(JsonObject, wanted), cast(JsonObject, actual), path)


def _calls(count: int) -> str:
    return f"{count or 'no'} call{'' if count == 1 else 's'}"
