"""Deletes everything that is stored about a run or a workflow. The caller's write must be exclusive."""

from collections.abc import Collection

from sqlalchemy import Connection, Select, exists, select

from builder.store import archive, blobs, conversations, tables
from builder.store.tables import run_workflows, runs, sessions, turn_claims, workflows
from builder.store.values import Values


def erase_workflow(connection: Connection, workflow_id: str) -> None:
    """Every table with a `workflow_id`, `session_id` or `run_id` column is covered automatically."""
    its_runs = select(runs.c.run_id).filter_by(workflow_id=workflow_id)
    its_sessions = select(sessions.c.id).filter_by(workflow_id=workflow_id)
    its_chats = select(tables.conversations.c.id).filter_by(workflow=workflow_id)
    for notice in _notifications_about(connection, {workflow_id, *connection.scalars(its_runs)}):
        connection.execute(runs.update().filter_by(run_id=notice).values(workflow_id=workflow_id))
    for owners in (its_runs, its_sessions, its_chats):
        blobs.release(connection, owners)
    blobs.release(connection, [workflow_id])
    connection.execute(tables.conversations.delete().filter_by(workflow=workflow_id))
    for table in (tables.seen_items, tables.seen_writes):
        connection.execute(table.delete().where(table.c.place.startswith(f"{workflow_id} ", autoescape=True)))
    _delete_by(connection, "run_id", its_runs)
    _delete_by(connection, "session_id", its_sessions)
    _delete_by(connection, "workflow_id", [workflow_id])
    connection.execute(workflows.delete().filter_by(id=workflow_id))

    unused = ~run_workflows.c.hash.in_(select(runs.c.workflow_hash))  # Pruning may have removed runs earlier.
    blobs.release(connection, select(run_workflows.c.hash).where(unused))
    connection.execute(run_workflows.delete().where(unused))


def erase_run(connection: Connection, run_id: str) -> None:
    """Delete a run with its chat message and its notifications. The items that it finished stay done."""
    run_ids = [run_id, *_notifications_about(connection, {run_id})]
    conversations.remove_turn(connection, run_id)
    blobs.release(connection, run_ids)
    connection.execute(runs.delete().where(runs.c.run_id.in_(run_ids)))


def guards_items(connection: Connection, run_id: str) -> bool:
    """Return whether deleting the run would let an `only_new` item be sent again."""
    unsure = (tables.seen_items.c.run_id == run_id) & (tables.seen_items.c.state == "sending")
    return bool(
        connection.scalar(select(exists().where(unsure) | exists().where(tables.seen_writes.c.run_id == run_id)))
    )


def _notifications_about(connection: Connection, ids: Collection[str]) -> list[str]:
    """Find the notification runs about these runs or workflows, which quote their errors."""
    notices = connection.execute(select(runs.c.run_id, runs.c.inputs).filter_by(trigger="notification")).all()
    bodies = {row.run_id: Values(connection).unpack(row.inputs)["body"] for row in notices}
    about = {key: body["run_id"] or body["workflow_id"] for key, body in bodies.items() if isinstance(body, dict)}
    return [notice for notice in about if about[notice] in ids]


def _delete_by(connection: Connection, column: str, wanted: Select[str] | list[str]) -> None:
    for table in reversed([*archive.tables(), turn_claims]):
        if column in table.c and (table is not runs or column == "workflow_id"):  # `wanted` may still read `runs`.
            connection.execute(table.delete().where(table.c[column].in_(wanted)))
