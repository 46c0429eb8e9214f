"""Runs `sayflow worker`: takes jobs from Procrastinate, and hands them to the dispatcher and the turn scheduler."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from time import sleep
from typing import Any

import procrastinate
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Status
from procrastinate.schema import SchemaManager
from psycopg import AsyncConnection
from sqlalchemy import inspect

from builder.app import App
from builder.cluster.connection import options
from builder.cluster.leases import RENEWALS_PER_LEASE
from builder.cluster.postgres import WORKER_APPLICATION_NAME
from builder.shutdown import ShutdownSignal, drain, exit_soon

CONCURRENCY = {"run": 16, "turn": 64}  # The queues are separate, so that a flood of runs delays no session.
POLL_SECONDS = 0.05
RECONNECT_SECONDS = 1
# Procrastinate's default of 30 seconds would unregister a frozen worker, whose heartbeats are ignored from then on.
PRUNE_WORKERS_SECONDS = 30 * 24 * 3600

log = logging.getLogger(__name__)


def work(app: App) -> None:
    """Work until SIGTERM or Ctrl-C."""
    shutdown = ShutdownSignal(app.settings.drain_seconds)
    with shutdown.installed():
        with working(app):
            while not (app.cluster.has_workers() or shutdown.is_requested):
                sleep(POLL_SECONDS)
            print("Sayflow's worker is ready.", file=sys.stderr, flush=True)
            shutdown.wait()
        drain(app, shutdown)
        exit_soon()


@contextmanager
def working(app: App) -> Iterator[None]:
    """Take jobs in the background. Work that has started continues after the block, while the application drains."""
    app.cluster.is_worker = True
    app.recover()
    with app.db.write() as connection:
        if not inspect(connection).has_table("procrastinate_jobs"):
            connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))
    consumer = Thread(target=_JobConsumer(app).run, name="jobs", daemon=True)
    consumer.start()
    try:
        yield
    finally:
        app.draining.set()
        consumer.join(RECONNECT_SECONDS)


class _JobConsumer:
    def __init__(self, app: App) -> None:
        self._app, self._lease_seconds = app, app.settings.lease_seconds

    def run(self) -> None:
        for name in ("procrastinate", "psycopg.pool"):  # They log an outage many times a second.
            logging.getLogger(name).setLevel(logging.CRITICAL)
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # psycopg needs this loop on Windows.
            runner.get_loop().set_exception_handler(_ignore_queue_errors)
            runner.run(self._consume_until_draining())

    async def _consume_until_draining(self) -> None:
        consumers = [asyncio.create_task(self._consume(queue)) for queue in CONCURRENCY]
        while not self._app.draining.is_set():
            await asyncio.sleep(POLL_SECONDS)
        for consumer in consumers:
            consumer.cancel()
        await asyncio.wait(consumers)

    async def _consume(self, queue: str) -> None:
        """Restart Procrastinate's worker whenever it exits, which it does on losing the database."""
        settings = options(self._app.db.url) | {"application_name": WORKER_APPLICATION_NAME}
        while not self._app.draining.is_set():
            connector = procrastinate.PsycopgConnector(
                kwargs=settings, configure=_use_autocommit, min_size=1, max_size=2, timeout=2, reconnect_timeout=2
            )
            jobs = procrastinate.App(connector=connector)
            jobs.task(name=queue, queue=queue)(self._start_run if queue == "run" else self._run_turn)
            cleaner = asyncio.create_task(self._delete_stalled_jobs(jobs, queue))
            try:
                async with jobs.open_async():
                    await jobs.run_worker_async(
                        queues=[queue],
                        concurrency=CONCURRENCY[queue],
                        delete_jobs="always",
                        fetch_job_polling_interval=1,
                        update_heartbeat_interval=self._lease_seconds / RENEWALS_PER_LEASE,
                        stalled_worker_timeout=PRUNE_WORKERS_SECONDS,
                        shutdown_graceful_timeout=0,  # A job only waits for a thread, which continues without it.
                        install_signal_handlers=False,
                    )
            except Exception as error:
                log.warning("The %s queue was lost (%s), and will be joined again.", queue, type(error).__name__)
            finally:
                cleaner.cancel()
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _delete_stalled_jobs(self, jobs: procrastinate.App, queue: str) -> None:
        """Delete each job that is under way at two looks, since its worker may have died or failed to report its end.

        Its work goes on without it, or else is found by polling the rows.
        """
        manager, seen = jobs.job_manager, set[int | None]()
        while True:
            await asyncio.sleep(self._lease_seconds)
            with suppress(ConnectorException):
                doing = list(await manager.list_jobs_async(queue=queue, status="doing"))
                stalled, seen = [job for job in doing if job.id in seen], {job.id for job in doing}
                for job in stalled:
                    await manager.finish_job(job, Status.ABORTED, delete_job=True)

    async def _start_run(self, id: str) -> None:
        """End the job once the run is queued here. Otherwise other workflows' jobs would wait behind it."""
        await asyncio.to_thread(self._app.dispatcher.queue_locally, [id])

    async def _run_turn(self, id: str) -> None:
        thread = await asyncio.to_thread(self._app.sessions.scheduler.resume, id)
        while thread and thread.is_alive():
            await asyncio.sleep(POLL_SECONDS)


async def _use_autocommit(connection: AsyncConnection[Any]) -> None:
    """In a transaction, a worker that froze while taking a job would block every process that adds one."""
    await connection.set_autocommit(True)


def _ignore_queue_errors(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A job that could not be marked as finished is deleted later, as stalled."""
    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)
