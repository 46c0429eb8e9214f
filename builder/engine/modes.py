"""Holds every way in which a run differs for a `lenient` step or workflow, as those imported from Dify are.

The rest of the engine asks `mode_of` and never reads the flag. `language/leniency.py` has the rules inside templates.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress

from builder.engine.errors import StepError
from builder.engine.language.expressions import render
from builder.engine.language.leniency import LenientScope, is_lenient
from builder.engine.language.values import Missing, Scope, find_name
from builder.engine.sandbox import Sandbox
from contract.files import is_file
from contract.shape import Json, JsonObject
from contract.workflow.base import OUTCOME_NAMES
from contract.workflow.control_steps import ANSWER
from contract.workflow.definition import Input, Workflow
from contract.workflow.steps import Step


class StrictMode:
    """Sayflow's own rules."""

    retries_when_busy = True
    allows_absent_values = False
    unchecked_types: Collection[str] = ()  # of a code step's outputs
    repairs_inserted_json = False
    reads_files_as_tables = True  # when one is given for a list input

    def accept_inputs(self, given: JsonObject, declared: Mapping[str, Input]) -> JsonObject:
        return given

    def add_outputs(self, outputs: JsonObject, new: JsonObject) -> None:
        outputs.update(new)

    def finish(self, outputs: JsonObject, is_chat: bool) -> None:
        if is_chat and ANSWER not in outputs:
            raise StepError("no_output", "The run ended without reaching an answer step, so it gave no reply.")
        if not outputs:
            raise StepError("no_output", "The run ended without reaching an output step, so it gave no result.")

    def scope(self, names: Scope, not_upstream: Collection[str]) -> Scope:
        return names

    def render_template(self, text: str, names: JsonObject, scope: Scope, sandbox: Sandbox) -> str:
        return render(text, scope)

    def is_absent(self, path: tuple[str, ...], scope: Scope) -> bool:
        """Returns whether a merge passes over a path: its step was skipped, or failed and gave only its outcome."""
        if path[0] not in scope:
            return True
        given = scope[path[0]]
        return isinstance(given, dict) and tuple(given) == OUTCOME_NAMES and not {*path[1:2]} <= given.keys()

    def json_string(self, inserted: str) -> str:
        """Returns what text means when it is inserted between the quotes of a JSON string."""
        return inserted


class LenientMode(StrictMode):
    """Dify's rules."""

    retries_when_busy = False
    allows_absent_values = True
    unchecked_types = ("boolean",)
    repairs_inserted_json = True
    reads_files_as_tables = False

    def accept_inputs(self, given: JsonObject, declared: Mapping[str, Input]) -> JsonObject:
        return {name: _coerced(value, declared[name]) for name, value in given.items() if name in declared}

    def add_outputs(self, outputs: JsonObject, new: JsonObject) -> None:
        said, more = outputs.get(ANSWER), new.get(ANSWER)
        outputs.update(new)
        if isinstance(said, str) and isinstance(more, str):
            outputs[ANSWER] = said + more

    def finish(self, outputs: JsonObject, is_chat: bool) -> None:
        if is_chat:
            outputs.setdefault(ANSWER, "")

    def scope(self, names: Scope, not_upstream: Collection[str]) -> Scope:
        return LenientScope(names, not_upstream)

    def render_template(self, text: str, names: JsonObject, scope: Scope, sandbox: Sandbox) -> str:
        return sandbox.render(text, names)

    def is_absent(self, path: tuple[str, ...], scope: Scope) -> bool:
        no_error = path[1:] == ("error",) and find_name(scope, path[0], "succeeded") is True
        return no_error or isinstance(find_name(scope, *path), Missing)

    def json_string(self, inserted: str) -> str:
        with suppress(ValueError):  # Dify pastes text in, so its workflows escape it beforehand
            return str(json.loads(f'"{inserted}"', strict=False))
        return inserted


_STRICT, _LENIENT = StrictMode(), LenientMode()


def mode_of(owner: Step | Workflow) -> StrictMode:
    return _LENIENT if owner.lenient else _STRICT


def mode_in(scope: Scope) -> StrictMode:
    """Returns the mode of the step that reads this scope."""
    return _LENIENT if is_lenient(scope) else _STRICT


def _coerced(value: Json, wanted: Input) -> Json:
    if wanted.type == "boolean" and value in (0, 1):
        return bool(value)
    if wanted.type == "list" and is_file(value):  # an imported list holds files, and is not a table
        return [dict(value)]
    return value.replace("\0", "") if isinstance(value, str) else value
