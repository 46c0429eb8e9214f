"""Runs an accepted turn, and the turns that follow by themselves, until the session waits for its user."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from threading import Event

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from builder.cluster import Cluster
from builder.engine.errors import AlreadyRunning, RecoveryDeferred
from builder.engine.runs.recovery import CRASH_LOOP_MESSAGE
from builder.monitoring import metrics
from builder.progress import WORKFLOW, ProgressMonitor
from builder.sessions import transactions
from builder.sessions.advance import Advance, advance, give_up
from builder.sessions.feeds import FrameBroker
from builder.sessions.ports import Ports
from builder.store.audit_log import current_actor
from builder.store.base import Conflict
from builder.store.database import Database
from builder.store.sessions import StoredSession
from builder.store.turn_claims import Claim
from contract.errors import Stopped, Unavailable
from contract.frames import DeltaFrame, ProgressFrame, RunFrame
from contract.recording import EnvCall
from contract.runs import StepEvent
from contract.states import WORKING
from contract.turn import Turn

TRIES = 5
DEFER_SECONDS = 0.5


class TurnRunner:
    def __init__(self, db: Database, cluster: Cluster, broker: FrameBroker, ports: Ports, claim: Claim) -> None:
        self._db, self._cluster, self._broker, self._ports, self._claim = db, cluster, broker, ports, claim

    def run(
        self, stored: StoredSession, turn: Turn | None, stopped: Event, hand_over: Callable[[], bool], interrupted: bool
    ) -> None:
        """Raises `Stopped` if it loses the session. `hand_over` may pass a working state to another process."""
        while turn:
            current_actor.set(turn.actor)
            WORKFLOW.set(stored.session.workflow_id)
            monitor = self._monitor(stored.session.id, turn, stopped)
            with metrics.time_turn(stored.session.id, turn.number):
                stored, turn = (self._resume if interrupted else self.run_one)(stored, turn, monitor)
            interrupted = False
            if turn and stored.session.state in WORKING and hand_over():
                return

    def _resume(self, stored: StoredSession, turn: Turn, monitor: ProgressMonitor) -> tuple[StoredSession, Turn | None]:
        """Run a turn that an earlier process began. The turn itself may have caused that crash."""
        session, crashes = stored.session, self._ports.engine.crashes
        key, check = f"{session.id} {turn.number}", partial(self._check_claim, session_id=session.id)
        if crashes.is_over_limit(key):
            journal = self._ports.journal(session, turn, monitor)
            done = give_up(turn, session, stored.ctx, journal.unsaved(Unavailable(CRASH_LOOP_MESSAGE)))
            return self._commit(stored, turn, done, journal.asks)
        while True:
            with suppress(RecoveryDeferred), crashes.resuming(key, monitor, check) as watching:
                return self.run_one(stored, turn, watching)
            monitor.stopped.wait(DEFER_SECONDS)
            monitor.raise_if_stopped()

    def run_one(self, stored: StoredSession, turn: Turn, monitor: ProgressMonitor) -> tuple[StoredSession, Turn | None]:
        session = stored.session
        why: Exception = Unavailable("The draft keeps changing elsewhere.")
        for _ in range(TRIES):
            journal = self._ports.journal(session, turn, monitor)
            done = advance(journal.env, turn, session, stored.ctx)  # No transaction is open here.
            monitor.raise_if_stopped()
            self._raise_if_transient(journal.errors)
            try:
                return self._commit(stored, turn, done, journal.asks)
            except Conflict:
                continue  # Another session changed the draft, so the handler must run again.
            except (Stopped, Unavailable):
                raise  # Nothing can be written, not even an error card.
            except Exception as error:
                why = error
                break
        done = give_up(turn, session, stored.ctx, journal.unsaved(why))
        return self._commit(stored, turn, done, journal.asks)

    def _commit(
        self, stored: StoredSession, turn: Turn, done: Advance, asks: Sequence[EnvCall]
    ) -> tuple[StoredSession, Turn | None]:
        with self._db.write() as connection:
            self._check_claim(connection, stored.session.id)
            stored, frames = transactions.commit(connection, stored, turn, done, asks)
        self._broker.publish(stored.session.id, frames)
        return stored, done.next_turn

    def _check_claim(self, connection: Connection, session_id: str) -> None:
        if not self._cluster.holds_turn(connection, session_id, self._claim):
            raise Stopped

    def _raise_if_transient(self, errors: Sequence[Exception]) -> None:
        """Leave the turn pending if PostgreSQL was unreachable, or another process still holds the turn's test run."""
        for error in errors if self._cluster.is_shared else ():
            cause = error.__cause__
            was_unreachable = isinstance(cause, OperationalError) or getattr(cause, "connection_invalidated", False)
            if was_unreachable or isinstance(error, AlreadyRunning):
                raise error

    def _monitor(self, session_id: str, turn: Turn, stopped: Event) -> ProgressMonitor:
        def steps(run_id: str, events: list[StepEvent]) -> None:
            try:
                with self._db.write() as connection:
                    self._check_claim(connection, session_id)
                    frame = transactions.add_run_frame(
                        connection, session_id, turn, RunFrame(run_id=run_id, events=events)
                    )
            except Stopped:
                stopped.set()
            else:
                self._broker.publish(session_id, [frame])

        def unstored(frame: type[ProgressFrame | DeltaFrame]) -> Callable[[str], None]:
            return lambda text: None if stopped.is_set() else self._broker.publish(session_id, [frame(text=text)])

        return ProgressMonitor(
            progress=unstored(ProgressFrame), delta=unstored(DeltaFrame), steps=steps, stopped=stopped
        )
