"""Sends jobs to Procrastinate's workers. A job holds only the id of a run or a session."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import text

from builder.cluster.connection import AutocommitConnection
from contract.errors import Unavailable

if TYPE_CHECKING:
    import procrastinate

WORKER_APPLICATION_NAME = "sayflow worker"

_CONNECTED = text(f"""
    SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = '{WORKER_APPLICATION_NAME}'
""")
_BEATING = text("SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => :seconds)")


class JobQueue:
    def __init__(self, url: str, heartbeat_timeout: float) -> None:
        self._connection, self._heartbeat_timeout = AutocommitConnection(url), heartbeat_timeout

    def has_workers(self) -> bool:
        """A killed worker loses its connections at once, and a frozen or unreachable one misses its heartbeats."""
        with self._connection.open() as connection:
            # The order matters: Procrastinate's tables do not exist until the first worker starts.
            return bool(
                connection.scalar(_CONNECTED) and connection.scalar(_BEATING, {"seconds": self._heartbeat_timeout})
            )

    def defer(self, queue: str, ids: Sequence[str]) -> None:
        """Stop at the first id that already has a waiting job. The workers are then busy, so the rest can wait."""
        from procrastinate.exceptions import AlreadyEnqueued, ConnectorException

        with self._connection.open() as connection:
            driver = connection.connection.driver_connection
            try:
                for id in ids:
                    self._app.configure_task(queue, queue=queue, queueing_lock=id, connection=driver).defer(id=id)
            except AlreadyEnqueued:
                pass
            except ConnectorException as error:
                raise Unavailable(f"The queue cannot be used: {error.__cause__}") from error

    def close(self) -> None:
        self._connection.close()

    @cached_property
    def _app(self) -> "procrastinate.App":
        import procrastinate

        return procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
