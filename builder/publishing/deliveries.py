"""A signed webhook's deliveries. Whoever replays one can change all but what is signed, so that alone identifies it."""

from builder.publishing.live import Live
from builder.store import triggers
from builder.store.database import Database
from builder.store.runs import StoredRun
from builder.store.triggers import deliveries
from contract.errors import Replayed
from contract.shape import JsonObject


class Deliveries:
    def __init__(self, db: Database, live: Live) -> None:
        self._db, self._live = db, live

    def start(self, workflow_id: str, inputs: JsonObject, signature: str, key: str) -> StoredRun | str:
        """The run to drive; or the id of the one that this delivery started before, even if that has been removed."""
        which = {"workflow_id": workflow_id, "signature": signature.strip().lower()}
        key = key or which["signature"]
        with self._db.write(only=workflow_id) as connection:  # first, so that all who come at once use one key
            if (first := triggers.find(connection, deliveries, **which)) is None:
                triggers.put(connection, deliveries, **which, key=key)
        if first and first.started:
            if first.key != key:
                raise Replayed(
                    f"This signature has started {first.started} under another delivery id, and starts no other run. "
                    "For a new event, put an id or a time in the body, or sign the delivery id, a dot and the body."
                )
            return str(first.started)
        run = self._live.start(workflow_id, inputs, ("webhook", first.key if first else key), "webhook")
        with self._db.write(only=workflow_id) as connection:
            connection.execute(deliveries.update().filter_by(**which).values(started=run.run_id))
        return run
