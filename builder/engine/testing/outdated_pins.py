"""Finds the pinned replies whose request has been altered by a change to the workflow."""

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from glob import escape
from urllib.parse import unquote

from builder.store.run_steps import StepRow
from contract.shape import Json, digest, without_defaults
from contract.workflow.base import reachable
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import AnswerStep, VariablesStep
from contract.workflow.definition import Workflow
from contract.workflow.diff import downstream
from contract.workflow.examples import EarlierTurn, Example, Pin, is_request, pins_of
from contract.workflow.model_steps import ModelStep
from contract.workflow.references import TAG, Reference, references
from contract.workflow.renaming import renamed, renames
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.validate import validate

IGNORED_SETTINGS = frozenset(
    {"title", "after", "steps", "retry", "idempotent", "on_error", "timeout", "only_reads", "accept", "max_rows"}
    | {"hint", "imported", "max_turns", "max_tokens"}
)
"""These settings do not affect what a step requests or computes."""
URL_SETTINGS = frozenset({"method", "url", "query"})

Rehearse = Callable[[Workflow, Example], Sequence[StepRow]]


def outdated_pins(before: Workflow, after: Workflow, rehearse: Rehearse) -> list[Pin]:
    """Checks only the pins that `before` had too. A pin that was added with the change is assumed to fit it."""
    change, found = _Change(renamed(before, renames(before, after)), after), []
    for index, example in enumerate(after.examples if change.affected else ()):
        known = [old for old in change.before.examples if old.same_inputs(example) or old.name == example.name != ""]
        old_turns = [turn for old in known for turn in old.turns()]
        turns: list[tuple[int | None, Example | EarlierTurn]] = [*enumerate(example.earlier), (None, example)]
        for number, turn in turns:
            kept = [key for key, pin in pins_of(turn).items() if any(pins_of(old).get(key) == pin for old in old_turns)]
            checker = _PinChecker(change, example, rehearse if number is None else lambda *_: ())
            found += [Pin(example=index, turn=number, key=key, step=step) for key, step in checker.outdated(kept)]
    return found


class _Change:
    def __init__(self, before: Workflow, after: Workflow) -> None:
        self.before, self.after = before, after
        self.old, self.new = ({step.id: step for step in walk(side.steps)} for side in (before, after))
        touched = {
            name
            for name in self.old.keys() | self.new.keys()
            if self.differs(name) or self.old[name].after != self.new[name].after
        }
        self.affected = touched.union(downstream(before, touched), downstream(after, touched))
        if (before.inputs, before.variables) != (after.inputs, after.variables) or (touched and after.chat):
            self.affected.update(self.old)

    def differs(self, name: str, ignoring: frozenset[str] = frozenset()) -> bool:
        if name not in self.old or name not in self.new:
            return True
        old, new = without_defaults(self.old[name]), without_defaults(self.new[name])
        compared = (old.keys() | new.keys()) - IGNORED_SETTINGS - ignoring
        return any(key not in old or key not in new or digest(old[key]) != digest(new[key]) for key in compared)

    @cached_property
    def invalid_before(self) -> set[str]:
        """The steps that had an invalid template before, and so made no request. A removed edge does not count."""
        faults = (fault for fault in validate(self.before) if fault.code in ("bad_reference", "bad_expression"))
        return {fault.step for fault in faults if fault.step and fault.name not in self.old}


class _PinChecker:
    """Checks the pins of one turn of an example. It compares a changed step's outputs by running it offline."""

    def __init__(self, change: _Change, example: Example, rehearse: Rehearse) -> None:
        self._change, self._example, self._rehearse = change, example, rehearse
        self._changed_outputs: dict[str, bool] = {}
        self._rows = cache(self._rehearsed)

    def outdated(self, keys: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Yields each outdated key with the title of its step."""
        change = self._change
        for key in keys:
            if is_request(key):
                changed: list[Step] = [
                    step for step in _matching_steps(change.old, key) if self._request_changed(step, key)
                ]
            else:
                step = change.old.get(key.partition("/")[0])
                is_sample = self._example.generated and isinstance(step, ModelStep) and step.id in change.new
                changed = [step] if step and not is_sample and self._input_changed(step.id) else []
            if changed:
                yield key, changed[0].title or changed[0].id

    def _request_changed(self, step: HttpStep, key: str) -> bool:
        """A pin is looked up by its URL, so it stays valid if a changed template gives the same URL."""
        change, now = self._change, _matching_steps(self._change.new, key)
        if step.id not in change.new or step.id not in {match.id for match in now}:
            return not now or any(match.id not in change.old and match.body != step.body for match in now)
        if self._input_changed(step.id, URL_SETTINGS):
            return True
        if step.id not in change.affected or not self._input_changed(step.id):
            return False
        old, new = ({row.source for row in self._rows(is_after).get(step.id, ())} for is_after in (False, True))
        return len(now) == 1 and "pinned" in old and new == {"simulated"}

    def _input_changed(self, name: str, ignoring: frozenset[str] = frozenset()) -> bool:
        change = self._change
        if name not in change.affected or (name in change.invalid_before and self._only_templates_changed(name)):
            return False
        if change.differs(name, ignoring):
            return True
        read = (one for one in references(change.new[name]) if one.field.partition(".")[0] not in ignoring)
        return any(self._reference_changed(one, name) for one in read)

    def _only_templates_changed(self, name: str) -> bool:
        old, new = self._change.old[name], self._change.new.get(name)
        return (
            new is not None
            and len({TAG.sub("", s.model_dump_json(exclude=set(IGNORED_SETTINGS))) for s in (old, new)}) == 1
        )

    def _reference_changed(self, reference: Reference, reader: str) -> bool:
        change, (root, *keys) = self._change, reference.path
        if root == "inputs":
            return any(self._input(change.before, key) != self._input(change.after, key) for key in self._names(keys))
        if root == "vars":
            setters = [s.id for side in (change.old, change.new) for s in side.values() if _sets(s, keys[:1])]
            old, new = (
                [side.variables.get(k) for k in keys[:1]] or side.variables for side in (change.before, change.after)
            )
            return old != new or any(self._output_changed(name) or self._executions_changed(name) for name in setters)
        if root == "chat":
            answers = (s.id for side in (change.old, change.new) for s in side.values() if isinstance(s, AnswerStep))
            reads_history = bool(self._example.earlier) and keys[:1] in ([], ["history"])
            return reads_history and any(map(self._output_changed, answers))
        if root == reader or root not in change.affected:
            return False
        source = change.new.get(root)
        if isinstance(source, BodyStep) and keys[:1] and keys[0] in source.gives_body:
            return self._input_changed(root, frozenset({"collect", "until"}))
        old_values, new_values = (self._output_digests(root, keys[:1], is_after) for is_after in (False, True))
        if old_values and new_values and not self._depends_on_outdated_pin(root):
            return old_values != new_values
        failed_before = any(row.status == "failed" and row.source == "real" for row in self._rows(False).get(root, ()))
        return not failed_before and self._output_changed(root)

    def _output_changed(self, name: str) -> bool:
        if name not in self._changed_outputs:
            self._changed_outputs[name] = False  # variables can form a cycle
            self._changed_outputs[name] = self._input_changed(name)
        return self._changed_outputs[name]

    def _depends_on_outdated_pin(self, name: str) -> bool:
        """A rehearsal that used an outdated pin proves nothing about the values that depend on it."""
        steps = self._change.new
        setters = {step.id for step in steps.values() if _sets(step, [])}

        def read_by(step_id: str) -> set[str]:
            read = {one.path[0] for one in references(steps[step_id])}
            return (read & steps.keys()) | (setters if "vars" in read else set())

        pinned = {
            row.step.partition("/")[0] for rows in self._rows(True).values() for row in rows if row.source == "pinned"
        }
        return any(
            self._input_changed(one, URL_SETTINGS) if isinstance(steps[one], HttpStep) else self._output_changed(one)
            for one in reachable([name], read_by) & pinned
        )

    def _executions_changed(self, name: str) -> bool:
        if name not in self._change.affected:
            return False
        old, new = ([(row.path, row.status) for row in self._rows(side).get(name, ())] for side in (False, True))
        return bool(old and new) and old != new

    def _output_digests(self, name: str, keys: Sequence[str], is_after: bool) -> list[str]:
        """Returns a digest of the step's outputs for each time that it ran, or nothing if they are unknown."""
        rows = self._rows(is_after).get(name, ())
        if any(row.status not in ("succeeded", "skipped") or row.source == "simulated" for row in rows):
            return []
        outputs = (row.outputs.whole() for row in sorted(rows, key=lambda row: row.path))
        return [digest([given.get(key) for key in keys] or given) for given in outputs]

    def _rehearsed(self, is_after: bool) -> dict[str, list[StepRow]]:
        rows: dict[str, list[StepRow]] = {}
        for row in self._rehearse(self._change.after if is_after else self._change.before, self._example):
            rows.setdefault(row.step, []).append(row)
        return rows

    def _names(self, keys: Sequence[str]) -> Sequence[str]:
        return keys[:1] or list(self._change.before.inputs | self._change.after.inputs)

    def _input(self, workflow: Workflow, name: str) -> Json:
        declared = workflow.inputs.get(name)
        return [declared.type, self._example.inputs.get(name, declared.default)] if declared else None


def _sets(step: Step, names: Sequence[str]) -> bool:
    return isinstance(step, VariablesStep) and set(names) <= step.set.keys()


def _matching_steps(steps: dict[str, Step], key: str) -> list[HttpStep]:
    """Returns the steps whose URL template can match the key. Those with the most literal text win."""
    method, _, url = key.strip().partition(" ")
    fits: dict[int, list[HttpStep]] = {}
    for step in steps.values():
        if isinstance(step, HttpStep) and step.method == method.upper():
            is_path = step.connection and not step.url.lower().startswith(("http://", "https://", "{"))
            target = f"{step.connection}:/{step.url.lstrip('/')}" if is_path else step.url
            parts = TAG.sub("\0", target).partition("?")[0].split("\0")
            if fnmatchcase(unquote(url.partition("?")[0]), "*".join(escape(unquote(part)) for part in parts)):
                fits.setdefault(sum(map(len, parts)), []).append(step)
    return fits[max(fits)] if fits else []
