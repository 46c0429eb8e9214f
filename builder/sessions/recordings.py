"""Reads and writes recording files: YAML in which each workflow and each long value is written once."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import NoReturn

from pydantic import ValidationError

from builder.files.text import read_text
from builder.files.validation_errors import located, validated
from builder.files.values import members
from builder.files.yaml_reader import ValuePath, load
from builder.files.yaml_writer import dump
from contract import limits
from contract.errors import BadInput
from contract.recording import FORMAT, Recording
from contract.shape import Json, JsonObject, Shape, without_defaults
from contract.workflow.definition import Workflow

MARKER = "sayflow_recording"
BEGINS = re.compile(rf"^{MARKER}: {FORMAT}\s", re.MULTILINE)
ENDS = re.compile(r"^end\s*:", re.MULTILINE)
NOTICE = """\
# A recorded Sayflow session. Check it with `sayflow replay`, or open it in the page.
# It holds your own data: what you typed, your examples, and their results. Read it before you share it.
# It holds no saved secret: only a secret's name is written.
"""
# Under these keys, `$name` stands for an entry of `workflows` or `data`; text that starts with $ gets a second one.
WORKFLOW_KEYS = frozenset({"workflow", "ghost", "repaired"})
DATA_KEYS = frozenset({"inputs", "outputs", "expect", "expected", "actual"})
SHARED_KEYS = WORKFLOW_KEYS | DATA_KEYS
VALUES_A_GROUP, CHARACTERS_A_VALUE = 4, 100  # reading copies lists and objects, but only looks at texts
LONG = 400  # characters of JSON


def dump_recording(recording: Recording) -> str:
    shared = _SharedValues()
    document = {key: shared.put(key, value) for key, value in without_defaults(recording).items()}
    tables: JsonObject = {"workflows": shared.workflows, "data": shared.data}
    return NOTICE + dump({**document, **{name: table for name, table in tables.items() if table}, "end": True})


def read_recording(path: str | Path) -> Recording:
    return load_recording(read_text(path), str(path))


def load_recording(text: str, source: str) -> Recording:
    if BEGINS.search(text) and not ENDS.search(text):  # before parsing, which would blame whatever was cut in two
        raise _cut_off(text, source)
    document = load(text, source)
    if not isinstance(document, dict) or MARKER not in document:
        raise BadInput(f"{source} is not a Sayflow recording: it has no line `{MARKER}: {FORMAT}`.")
    return _Reader(text, source).recording(document)


def _cut_off(text: str, source: str) -> BadInput:
    last = text.rstrip().count("\n") + 1
    return BadInput(f"{source}, line {last}: the recording is cut off. A whole one ends with the line `end: true`.")


class _SharedValues:
    def __init__(self) -> None:
        self.workflows: JsonObject = {}
        self.data: JsonObject = {}
        self._names: dict[str, str] = {}

    def put(self, key: str, value: Json) -> Json:
        """The value as it is written under this key."""
        if key in SHARED_KEYS and isinstance(value, str):
            return f"${value}" if value.startswith("$") else value
        if key not in SHARED_KEYS or not isinstance(value, dict | list):
            return self._inside(value)
        content = json.dumps(value)
        if content not in self._names:
            if key in WORKFLOW_KEYS and (workflow := _as_workflow(value)):
                written = self._inside(value)
                name = f"{workflow.name}/{len(self.workflows) + 1}"
                self.workflows[name] = written
            elif len(content) > LONG:
                name = f"data-{len(self.data) + 1}"
                self.data[name] = value
            else:
                return self._inside(value)
            self._names[content] = name
        return f"${self._names[content]}"

    def _inside(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {key: self.put(key, item) for key, item in value.items()}
        return [self._inside(item) for item in value] if isinstance(value, list) else value


def _as_workflow(value: Json) -> Workflow | None:
    """The user's own data may have such a key too."""
    try:
        return Workflow.model_validate(value) if value else None
    except ValidationError:
        return None


def _count(value: Json) -> int:
    return VALUES_A_GROUP + sum(map(_count, members(value))) if isinstance(value, dict | list) else 1


class _Workflows(Shape):
    workflows: dict[str, Workflow]


class _Reader:
    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._shared: dict[str, tuple[Json, int, int]] = {}  # each with its size and its count of values
        self._sizes: Counter[ValuePath] = Counter()  # of each turn and workflow
        self._values = 0

    def recording(self, document: JsonObject) -> Recording:
        self._check_format(document[MARKER])
        if document.pop("end", None) is not True:
            raise _cut_off(self._text, self._source)
        for name, value in self._table(document, "data").items():
            self._share(name, value)
        workflows = self._table(document, "workflows")
        for name, value in workflows.items():
            workflows[name] = self._fill(value, ("workflows", name))
            self._share(name, workflows[name])
        validated(_Workflows, {"workflows": workflows}, self._text, self._source)
        recording = validated(Recording, self._fill(document, ()), self._text, self._source)
        for index, recorded in enumerate(recording.turns):
            if recorded.turn.number != index + 1:
                why = f"turn {index + 1} should come here, not {recorded.turn.number}. One is missing or out of order."
                self._refuse(("turns", index, "turn", "number"), why)
        return recording

    def _check_format(self, found: Json) -> None:
        if type(found) is not int or found < 1:
            self._refuse((MARKER,), f"this should be the number of the format, such as {FORMAT}.")
        if found > FORMAT:
            why = f"a newer Sayflow wrote this, in format {found}; this one reads up to {FORMAT}. Update Sayflow."
            self._refuse((MARKER,), why)

    def _table(self, document: JsonObject, name: str) -> JsonObject:
        table = document.pop(name, {})
        if not isinstance(table, dict):
            self._refuse((name,), "this should be a set of `name: value` lines.")
        return table

    def _share(self, name: str, value: Json) -> None:
        size = len(json.dumps(value))
        self._shared[name] = value, size, _count(value) + size // CHARACTERS_A_VALUE

    def _fill(self, value: Json, place: ValuePath) -> Json:
        """The value, with what each `$name` stands for in its place."""
        if isinstance(value, list):
            return [self._fill(item, (*place, index)) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        filled = dict(value)
        for key, item in value.items():
            if isinstance(item, (dict, list)):
                filled[key] = self._fill(item, (*place, key))
            elif key in SHARED_KEYS and isinstance(item, str) and item.startswith("$"):
                filled[key] = item[1:] if item.startswith("$$") else self._look_up(item[1:], (*place, key))
        return filled

    def _look_up(self, name: str, place: ValuePath) -> Json:
        if name not in self._shared:
            self._refuse(place, f"${name} is not listed under `workflows` or `data`.")
        value, size, values = self._shared[name]
        self._sizes[place[:2]] += size
        self._values += values
        if self._values > limits.RECORDING_VALUES:
            self._refuse(place, f"written out, the recording passes the limit of {limits.RECORDING_VALUES:,} values.")
        if self._sizes[place[:2]] > limits.RECORDING_BYTES:
            self._refuse(place, f"written out, it passes the limit of {limits.RECORDING_BYTES // limits.MB} MB.")
        return value

    def _refuse(self, place: ValuePath, why: str) -> NoReturn:
        raise BadInput(located(self._text, self._source, place, why))
