"""A worker: Procrastinate brings it the names of runs and sessions, and it drives them from their rows."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import procrastinate
from procrastinate.exceptions import ConnectorException

from builder.app import App
from builder.cluster.connection import options
from builder.sessions.shared import SharedSessions
from builder.shutdown import ShutdownSignal, drain, exit_soon
from builder.store import jobs
from contract.errors import Unavailable

AT_ONCE: dict[jobs.Kind, int] = {"run": 16, "turn": 64}  # a queue each, so that no flood of runs holds up a person
LOOK_SECONDS = 0.05
AGAIN_SECONDS = 1

log = logging.getLogger(__name__)


def work(app: App) -> None:
    """Works until SIGTERM or Ctrl-C."""
    stop = ShutdownSignal(app.settings.drain_seconds)
    with stop.by_signals():
        with working(app):
            print("Sayflow's worker is ready.", file=sys.stderr, flush=True)
            stop.wait()
        drain(app, stop)
        exit_soon()


@contextmanager
def working(app: App) -> Iterator[None]:
    """Takes jobs in the background. Those that it has taken go on afterwards, while the application drains."""
    assert app.cluster is not None
    app.secrets.check_key()  # before it is counted on
    jobs.install(app.db)
    app.cluster.crew.join()
    app.recover()
    taker = Thread(target=_Taker(app).run, name="jobs", daemon=True)
    taker.start()
    try:
        yield
    finally:
        app.draining.set()
        app.cluster.crew.leave()
        taker.join(AGAIN_SECONDS)


def _unless_of_the_queue(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A job that could not be marked as over is removed as abandoned."""
    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)


class _Taker:
    def __init__(self, app: App) -> None:
        assert app.cluster is not None and isinstance(app.sessions, SharedSessions)
        self._app, self._sessions, self._jobs = app, app.sessions, app.cluster.crew.jobs()

    def run(self) -> None:
        logging.getLogger("procrastinate").setLevel(logging.CRITICAL)  # of an outage it tells many times a second
        logging.getLogger("psycopg.pool").setLevel(logging.CRITICAL)
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # psycopg can use no other on Windows
            runner.get_loop().set_exception_handler(_unless_of_the_queue)
            runner.run(self._until_draining())

    async def _until_draining(self) -> None:
        duties = asyncio.gather(*map(self._keep_taking, AT_ONCE), self._keep_tidy())
        while not self._app.draining.is_set():
            await asyncio.sleep(LOOK_SECONDS)
        duties.cancel()
        with suppress(asyncio.CancelledError):
            await duties

    async def _keep_taking(self, kind: jobs.Kind) -> None:
        """Procrastinate's worker ends when it loses the database."""
        lease = self._app.settings.lease_seconds
        while not self._app.draining.is_set():
            connector = procrastinate.PsycopgConnector(
                kwargs=options(self._app.db.url), min_size=1, max_size=2, timeout=2, reconnect_timeout=2
            )
            queue = procrastinate.App(connector=connector)
            queue.task(name=kind, queue=kind)(self._drive_run if kind == "run" else self._drive_turn)
            try:
                async with queue.open_async():
                    await queue.run_worker_async(
                        queues=[kind],
                        concurrency=AT_ONCE[kind],
                        delete_jobs="always",
                        fetch_job_polling_interval=1,
                        update_heartbeat_interval=lease / 3,
                        stalled_worker_timeout=lease,
                        shutdown_graceful_timeout=0,  # a job only waits for a thread, which goes on without it
                        install_signal_handlers=False,
                    )
            except Exception as error:
                log.warning("The %s queue was lost (%s), and will be joined again.", kind, type(error).__name__)
            await asyncio.sleep(AGAIN_SECONDS)

    async def _keep_tidy(self) -> None:
        lease = self._app.settings.lease_seconds
        while True:
            await asyncio.sleep(lease)
            with suppress(Unavailable):
                await asyncio.to_thread(self._jobs.forget_abandoned, lease)

    async def _drive_run(self, id: str) -> None:
        """The job ends once the run is queued here. Were it to wait, so would other workflows' jobs behind it."""
        await asyncio.to_thread(self._app.dispatch.take, [id])

    async def _drive_turn(self, id: str) -> None:
        drive = await asyncio.to_thread(self._sessions.take, id)
        while drive and drive.is_alive():
            await asyncio.sleep(LOOK_SECONDS)
