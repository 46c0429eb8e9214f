"""Reads and changes the stored state of a workflow's items, on behalf of one run."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from sqlalchemy import Connection

from builder.files.notes import note
from builder.store import run_steps, seen_items
from builder.store.database import Database
from builder.store.run_steps import StepRow
from contract.runs import Run
from contract.shape import JsonObject, digest, replace
from contract.wording import count
from contract.workflow.data_steps import TableStep
from contract.workflow.definition import Workflow
from contract.workflow.steps import walk
from contract.workflow.table import OnlyNew

KeysBySource: TypeAlias = Mapping[str, Collection[str]]
ItemUpdate: TypeAlias = Callable[[Connection], None]  # idempotent, and committed with the step's row

EARLIER = "earlier-"  # starts the step names of a catch-up, which finishes an earlier run's rows
UNTITLED = Workflow.model_fields["name"].default
NAMED_FOR_FILE = re.compile(rf"{UNTITLED}-[0-9a-f]{{8}}")


def named_for_file(workflow: Workflow, file: Path) -> Workflow:
    """Items are stored by the workflow's name, so an unnamed workflow that may have some is named for its path."""
    steps = list(walk(workflow.steps))
    operations = [operation for step in steps if isinstance(step, TableStep) for operation in step.operations]
    may_have_items = any(isinstance(each, OnlyNew) for each in operations) or any(step.skills() for step in steps)
    if workflow.name != UNTITLED or not may_have_items:
        return workflow
    return replace(workflow, name=f"{UNTITLED}-{digest(file.resolve().as_uri())[:8]}")


def unprefixed(name: str) -> str:
    return name.partition("/")[2] if name.startswith(EARLIER) else name


@dataclass(frozen=True)
class ItemStore:
    db: Database
    run: Run

    def taken(self, source: str, keys: Collection[str]) -> Collection[str]:
        """Returns the keys that are done, or that another run has claimed."""
        with self.db.read() as connection:
            found = seen_items.claimed_by_others(connection, self._place(source), keys, self.run.run_id)
            if not self.run.workflow_id and NAMED_FOR_FILE.fullmatch(self.run.workflow_name):
                shared = f"{UNTITLED} {unprefixed(source)}"  # version 0.1 kept the items of all unnamed files here
                found |= seen_items.claimed_by_others(connection, shared, keys, self.run.run_id)
        if unsure := [each.run_id for each in found.values() if each.state == "sending" and not each.is_live]:
            note(
                f"Left out {count(len(unsure), 'row')} that {unsure[0]} may have sent before it was cancelled. "
                "Rerun that run to say what became of the write."
            )
        return found.keys()

    def needs_check(self, source: str) -> bool:
        """Returns whether a backup was restored, and no person has checked this step's rows in another run since."""
        is_restored = not self.run.simulates_writes and self.taken("", [seen_items.RESTORED])
        return bool(is_restored) and source == unprefixed(source) and not self.taken(source, [seen_items.CHECKED])

    def save_check(self, source: str, sent: Collection[str]) -> None:
        """Marks as done the keys that a person says were sent. They belong to no run, so this one skips them too."""
        place = self._place(source)
        with self.db.write(only=place) as connection:
            for keys, run_id in ((set(sent), ""), ({seen_items.CHECKED}, self.run.run_id)):
                keys -= seen_items.claimed_by_others(connection, place, keys, run_id).keys()
                seen_items.claim(connection, place, keys, run_id)
                seen_items.mark(connection, place, keys, run_id, "done")

    def half_sent(self, source: str, keys: Collection[str]) -> dict[str, str]:
        """Returns the catch-up prefix of each half-sent key. Keys that had the same writes get the same prefix."""
        found = self.db.query(seen_items.earlier_writers, self._place(source), self.run.run_id)
        return {key: f"{EARLIER}{digest(sorted(writes))[:8]}/" for key, writes in found.items() if key in keys}

    def claim(self, source: str, keys: Collection[str], *, or_none: bool) -> Collection[str]:
        """Claims the keys, and returns those that another run claimed first."""
        place = self._place(source)
        with self.db.write(only=place) as connection:
            lost = seen_items.claimed_by_others(connection, place, keys, self.run.run_id).keys()
            if not (lost and or_none):
                seen_items.claim(connection, place, set(keys) - lost, self.run.run_id)
        return lost

    def earlier_write(self, keys: KeysBySource, label: str) -> tuple[int, str, JsonObject, str] | None:
        """Returns for how many of the items another run made this write, that run's id, and the result."""
        with self.db.read() as connection:
            found: list[seen_items.ItemWrite] = []
            for source in keys:
                place = self._place(source)
                found += seen_items.earlier_writes(connection, place, keys[source], label, self.run.run_id)
            if not found:
                return None
            run_id, step, path = found[0]
            row = run_steps.latest(connection, run_id, step, tuple(json.loads(path)))
            return len(found), run_id, row.outputs.whole(), row.handle

    def mark(self, connection: Connection, keys: KeysBySource, state: seen_items.State) -> None:
        for source in keys:
            seen_items.mark(connection, self._place(source), keys[source], self.run.run_id, state)

    def add_write(self, connection: Connection, keys: KeysBySource, label: str, row: StepRow) -> None:
        write = seen_items.ItemWrite(self.run.run_id, row.step, json.dumps(row.path))
        for source in keys:
            seen_items.add_write(connection, self._place(source), keys[source], label, write)

    def release(self, connection: Connection) -> None:
        seen_items.release(connection, self.run.run_id)

    def _place(self, source: str) -> str:
        return f"{self.run.workflow_id or self.run.workflow_name} {unprefixed(source)}"
