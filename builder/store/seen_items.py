"""The items that `only_new` has let through: who has each, whether it is done, and the writes made for it so far."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import Column, Connection, ForeignKey, String, Table, or_, select

from builder.store.runs import runs
from builder.store.schema import metadata
from contract.runs import LIVE

BATCH = 500

State: TypeAlias = Literal[
    "claimed",  # for as long as its run has not ended
    "sending",  # a write for it has no known outcome, so it stays with its run even then
    "done",
]

items = Table(
    "seen_items",
    metadata,
    Column("place", String, primary_key=True),  # the workflow, and the step in it
    Column("key", String, primary_key=True),
    Column("state", String, nullable=False),
    Column("run_id", String, nullable=False, index=True),  # no foreign key: an item outlasts its run
    sqlite_with_rowid=False,
)
writes = Table(
    "seen_writes",
    metadata,
    Column("place", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("label", String, primary_key=True),
    Column("run_id", ForeignKey(runs.c.run_id), nullable=False, index=True),  # which keeps the run from pruning
    Column("step", String, nullable=False),
    Column("path", String, nullable=False),
)


class ItemClaim(NamedTuple):
    state: State
    run_id: str
    is_live: bool


class ItemWrite(NamedTuple):
    """The row of a write that was made for an item that is not done yet."""

    run_id: str
    step: str
    path: str


def claimed_by_others(connection: Connection, place: str, keys: Collection[str], run_id: str) -> dict[str, ItemClaim]:
    """Those that are not new to this run."""
    is_live = runs.c.status.in_(LIVE)
    query = select(items.c.key, items.c.state, items.c.run_id, is_live).outerjoin(runs, runs.c.run_id == items.c.run_id)
    query = query.where(items.c.place == place, items.c.run_id != run_id, or_(items.c.state != "claimed", is_live))
    found = (row for batch in _batches(keys) for row in connection.execute(query.where(items.c.key.in_(batch))))
    return {key: ItemClaim(state, holder, bool(live)) for key, state, holder, live in found}


def claim(connection: Connection, place: str, keys: Collection[str], run_id: str) -> None:
    """None of them may be `claimed_by_others`. Those that the run has already stay as they are."""
    own: set[str] = set()
    for batch in _batches(keys):
        among = items.c.place == place, items.c.key.in_(batch)
        connection.execute(items.delete().where(*among, items.c.run_id != run_id))
        own.update(connection.scalars(select(items.c.key).where(*among)))
    if rows := [{"place": place, "key": key, "state": "claimed", "run_id": run_id} for key in sorted(set(keys) - own)]:
        connection.execute(items.insert(), rows)


def mark(connection: Connection, place: str, keys: Collection[str], run_id: str, state: State) -> None:
    for batch in _batches(keys):
        is_own = items.c.run_id + "" == run_id  # as a sum, or the index on it is used, and reads all the run's items
        own = items.c.place == place, items.c.key.in_(batch), is_own, items.c.state != "done"
        connection.execute(items.update().where(*own).values(state=state))
        if state == "done":
            connection.execute(writes.delete().where(writes.c.place == place, writes.c.key.in_(batch)))


def release(connection: Connection, run_id: str) -> None:
    connection.execute(items.delete().where(items.c.run_id == run_id, items.c.state == "claimed"))


def add_write(connection: Connection, place: str, keys: Collection[str], label: str, made: ItemWrite) -> None:
    for batch in _batches(keys):
        connection.execute(writes.delete().filter_by(place=place, label=label).where(writes.c.key.in_(batch)))
        rows = [{"place": place, "key": key, "label": label, **made._asdict()} for key in batch]
        connection.execute(writes.insert(), rows)


def earlier_writes(
    connection: Connection, place: str, keys: Collection[str], label: str, run_id: str
) -> list[ItemWrite]:
    """One for each item that another run made this write for."""
    query = select(*writes.c[ItemWrite._fields]).filter_by(place=place, label=label).where(writes.c.run_id != run_id)
    return [
        ItemWrite(*row) for batch in _batches(keys) for row in connection.execute(query.where(writes.c.key.in_(batch)))
    ]


def earlier_writers(connection: Connection, place: str, run_id: str) -> dict[str, set[str]]:
    """By key, each other run and step that has made a write for an item that is not done."""
    query = select(writes.c.key, writes.c.run_id, writes.c.step).filter_by(place=place).where(writes.c.run_id != run_id)
    found = defaultdict(set)
    for key, maker, step in connection.execute(query):
        found[key].add(f"{maker} {step}")
    return found


def _batches(keys: Collection[str]) -> Iterator[list[str]]:
    listed = sorted(keys)
    return (listed[start : start + BATCH] for start in range(0, len(listed), BATCH))
