"""Hides the keys in sessions that were stored before inline keys were moved to secrets.

The sessions are searched once. They are not rewritten, since approvals and the audit log refer to their hashes, so each
key is replaced whenever a workflow is shown, run or exported.
"""

import json
from contextlib import suppress
from datetime import datetime
from threading import Lock
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from builder.resources import inline_keys
from builder.resources.redaction import ASSIGNS, Path, Redactor, map_strings
from builder.resources.secrets import Secrets
from builder.store import preferences, sessions, tables
from builder.store.base import now
from contract.actions import EditDraft
from contract.errors import Unavailable
from contract.key_detection import SCHEME, mark
from contract.recording import Recording
from contract.runs import Run, RunDetail
from contract.shape import Shape
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.references import parts

T = TypeVar("T")
LABEL = rf"(?:auth|authentication|cookie|passwd|appid){ASSIGNS}|basic "  # These add to the labels that errors use.


class KeySearch(Shape):
    at: datetime | None = None
    sealed: str = ""  # The keys are kept here too, since their secrets may later be changed.


class LegacyKeys(NamedTuple):
    names: dict[str, str]  # Maps each key to its secret's name.
    at: datetime


_cache: WeakKeyDictionary[Secrets, LegacyKeys] = WeakKeyDictionary()
_lock = Lock()


def move_legacy_keys(value: T, secrets: Secrets) -> tuple[T, list[str]]:
    """Returns a stored workflow with its keys moved to secrets, and the secrets' names."""
    return inline_keys.move_keys(value, secrets, _search(secrets).names)


def hide_legacy_keys(value: T, secrets: Secrets) -> T:
    """Hides the keys in a value that is about to be shown. Runs started after the search already have marks."""
    names, at = _search(secrets)
    run = value.run if isinstance(value, RunDetail) else value
    if not names or (isinstance(run, Run) and run.started_at > at):
        return value
    labelled = Redactor({name: key for key, name in names.items()}, LABEL).for_errors

    def change(text: str, path: Path) -> str:
        if "steps" in path and not isinstance(value, RunDetail):  # Steps may be edited and sent back.
            return text
        if path[-1:] in (("before",), ("after",)) and (key := SCHEME.sub("", text, count=1)) in names:
            return text.removesuffix(key) + mark(names[key])
        return labelled.text(text, path)

    return map_strings(inline_keys.marked(value, names), change)


def forget_erased(secrets: Secrets) -> None:
    """Drops the sealed copy of each key that no session holds any longer."""
    names, at = _search(secrets)
    if names:
        held = secrets.db.query(_keys_in_sessions, secrets)
        kept = {key: name for key, name in names.items() if key in held}
        sealed = secrets.seal(json.dumps(kept)).hex()
        with secrets.db.write() as connection:
            preferences.put(connection, KeySearch(at=at, sealed=sealed))
        _cache[secrets] = LegacyKeys(kept, at)


def searchable_parts(recording: Recording) -> list[object]:
    """Returns the parts of a recording that may hold keys."""
    found: list[object] = []
    for field, part in parts(recording, ""):
        if isinstance(part, Workflow | EditDraft) and part not in found[-3:]:  # Each turn repeats the draft.
            found.append(part)
        elif isinstance(part, Example) and ".action.examples." in field:
            found.append({"examples": [part]})
    return found


def _search(secrets: Secrets) -> LegacyKeys:
    with _lock:
        if found := _cache.get(secrets):
            return found
        with secrets.db.read() as connection:
            before = preferences.get(connection, KeySearch)
            if found := _load(before, secrets):
                return _cache.setdefault(secrets, found)
            has_sessions = tables.sessions.has(connection)
            found = LegacyKeys(_keys_in_sessions(connection, secrets), now())
        if has_sessions:  # `restore` needs an empty database to stay empty.
            with suppress(Unavailable):  # The keys are still hidden if they cannot be saved.
                found = _save(found, before, secrets)
            _cache[secrets] = found
        return found


def _keys_in_sessions(connection: Connection, secrets: Secrets) -> dict[str, str]:
    ids = tables.sessions.values(connection, "id")
    written = (part for each in ids for part in searchable_parts(sessions.recording(connection, each)))
    return inline_keys.names_for(written, secrets)


def _save(found: LegacyKeys, before: KeySearch, secrets: Secrets) -> LegacyKeys:
    with secrets.db.write() as connection:
        latest = preferences.get(connection, KeySearch)
        if latest != before and (theirs := _load(latest, secrets)):  # Another process saved first.
            return theirs
        for key, name in found.names.items():
            if not secrets.has(name):
                secrets.put(connection, name, key)
        sealed = secrets.seal(json.dumps(found.names)).hex() if found.names else ""
        preferences.put(connection, KeySearch(at=found.at, sealed=sealed))
    return found


def _load(search: KeySearch, secrets: Secrets) -> LegacyKeys | None:
    with suppress(Unavailable):
        names = json.loads(secrets.unseal(bytes.fromhex(search.sealed))) if search.sealed else {}
        return LegacyKeys(names, search.at) if search.at else None
    return None
