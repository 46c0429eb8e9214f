"""Procrastinate's queue. A job only names a run or a session, so one that is lost or doubled does no harm."""

from collections.abc import Collection
from contextlib import suppress
from typing import Literal, TypeAlias

import procrastinate
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.schema import SchemaManager
from sqlalchemy import text

from builder.cluster.connection import AutocommitConnection
from builder.store.database import Database
from contract.errors import Unavailable

Kind: TypeAlias = Literal["run", "turn"]  # each has a queue and a task of its name

_WAITING = text("SELECT queueing_lock FROM procrastinate_jobs WHERE status = 'todo' AND queueing_lock = ANY(:ids)")
_ABANDONED = text("""
    DELETE FROM procrastinate_jobs WHERE status = 'doing' AND NOT EXISTS (
        SELECT FROM procrastinate_workers AS worker
        WHERE worker.id = worker_id AND last_heartbeat > now() - make_interval(secs => :seconds)
    )
""")


def install(db: Database) -> None:
    with db.write() as connection:
        if connection.scalar(text("SELECT to_regclass('procrastinate_jobs')")) is None:
            connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))


class Jobs:
    def __init__(self, url: str) -> None:
        self._line = AutocommitConnection(url)
        self._queue = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())  # only ever lent the line

    def add(self, kind: Kind, ids: Collection[str]) -> None:
        """Those that have a job waiting get no second one."""
        with self._line.open() as connection:
            waiting = set(connection.scalars(_WAITING, {"ids": list(ids)}))
            plain = connection.connection.driver_connection
            try:
                for id in (id for id in ids if id not in waiting):
                    with suppress(AlreadyEnqueued):
                        self._queue.configure_task(kind, queue=kind, queueing_lock=id, connection=plain).defer(id=id)
            except ConnectorException as error:
                raise Unavailable(f"The queue cannot be used: {error.__cause__}") from error

    def forget_abandoned(self, seconds: float) -> None:
        """The jobs of workers that have been silent so long. The sweep finds their work by its rows."""
        with self._line.open() as connection:
            connection.execute(_ABANDONED, {"seconds": seconds})

    def close(self) -> None:
        self._line.close()
