"""Tracks the items that `only_new` has let through: the run that has each, its state, and the writes made for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection, or_, select

from builder.store.tables import runs, workflows
from builder.store.tables import seen_items as items
from builder.store.tables import seen_writes as writes
from contract.runs import LIVE

BATCH = 500
RESTORED = "restored"  # the key that marks a workflow as restored from a backup
CHECKED = "checked"  # the key that marks a step whose rows a person has checked since

State: TypeAlias = Literal[
    "claimed",  # The claim lasts until its run ends.
    "sending",  # A write's outcome is unknown, so the item stays claimed after its run ends.
    "done",
]


class ItemClaim(NamedTuple):
    state: State
    run_id: str
    is_live: bool


class ItemWrite(NamedTuple):
    """Points to the step that made a write for an unfinished item."""

    run_id: str
    step: str
    path: str


def claimed_by_others(connection: Connection, place: str, keys: Collection[str], run_id: str) -> dict[str, ItemClaim]:
    """Return the items that other runs have claimed or finished."""
    is_live = runs.c.status.in_(LIVE)
    query = select(items.c.key, items.c.state, items.c.run_id, is_live).outerjoin(runs, runs.c.run_id == items.c.run_id)
    query = query.where(items.c.place == place, items.c.run_id != run_id, or_(items.c.state != "claimed", is_live))
    found = (row for batch in _batches(keys) for row in connection.execute(query.where(items.c.key.in_(batch))))
    return {key: ItemClaim(state, holder, bool(live)) for key, state, holder, live in found}


def claim(connection: Connection, place: str, keys: Collection[str], run_id: str) -> None:
    """Claim items that no other run holds. Those that this run already has keep their state."""
    own: set[str] = set()
    for batch in _batches(keys):
        among = items.c.place == place, items.c.key.in_(batch)
        connection.execute(items.delete().where(*among, items.c.run_id != run_id))
        own.update(connection.scalars(select(items.c.key).where(*among)))
    if rows := [{"place": place, "key": key, "state": "claimed", "run_id": run_id} for key in sorted(set(keys) - own)]:
        connection.execute(items.insert(), rows)


def mark(connection: Connection, place: str, keys: Collection[str], run_id: str, state: State) -> None:
    for batch in _batches(keys):
        is_own = items.c.run_id + "" == run_id  # The sum avoids this column's index, which would scan the whole run.
        own = items.c.place == place, items.c.key.in_(batch), is_own, items.c.state != "done"
        connection.execute(items.update().where(*own).values(state=state))
        if state == "done":
            connection.execute(writes.delete().where(writes.c.place == place, writes.c.key.in_(batch)))


def release(connection: Connection, run_id: str) -> None:
    items.remove(connection, run_id=run_id, state="claimed")


def mark_restored(connection: Connection) -> None:
    """Note for each workflow that its items may be out of date. A workflow file's are stored by its name."""
    connection.execute(items.delete().where(items.c.key.in_((RESTORED, CHECKED))))
    names = {place.rpartition(" ")[0] for place in connection.scalars(select(items.c.place).distinct())}
    for name in names.union(connection.scalars(select(workflows.c.id))):
        items.put(connection, place=f"{name} ", key=RESTORED, state="done", run_id="")


def add_write(connection: Connection, place: str, keys: Collection[str], label: str, made: ItemWrite) -> None:
    for batch in _batches(keys):
        connection.execute(writes.delete().filter_by(place=place, label=label).where(writes.c.key.in_(batch)))
        rows = [{"place": place, "key": key, "label": label, **made._asdict()} for key in batch]
        connection.execute(writes.insert(), rows)


def earlier_writes(
    connection: Connection, place: str, keys: Collection[str], label: str, run_id: str
) -> list[ItemWrite]:
    """Return one entry for each item for which another run made this write."""
    query = select(*writes.c[ItemWrite._fields]).filter_by(place=place, label=label).where(writes.c.run_id != run_id)
    return [
        ItemWrite(*row) for batch in _batches(keys) for row in connection.execute(query.where(writes.c.key.in_(batch)))
    ]


def earlier_writers(connection: Connection, place: str, run_id: str) -> dict[str, set[str]]:
    """Map each unfinished item to the other runs and steps that have made a write for it."""
    query = select(writes.c.key, writes.c.run_id, writes.c.step).filter_by(place=place).where(writes.c.run_id != run_id)
    found = defaultdict(set)
    for key, maker, step in connection.execute(query):
        found[key].add(f"{maker} {step}")
    return found


def _batches(keys: Collection[str]) -> Iterator[list[str]]:
    listed = sorted(keys)
    return (listed[start : start + BATCH] for start in range(0, len(listed), BATCH))
