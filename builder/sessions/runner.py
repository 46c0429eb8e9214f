"""The turn runner: from an accepted turn to the session's next rest."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from threading import Event, Thread

from sqlalchemy import Connection

from builder.engine.engine import Engine
from builder.engine.errors import RecoveryDeferred
from builder.engine.runs.crash_loops import CRASH_LOOP_MESSAGE
from builder.monitoring import metrics
from builder.progress import WORKFLOW, ProgressMonitor
from builder.sessions import ledger
from builder.sessions.advance import Advance, advance, give_up
from builder.sessions.feeds import FrameBroker
from builder.sessions.journal import Journal, cause_of
from builder.sessions.world import TurnRuns
from builder.store.audit_log import current_actor
from builder.store.database import Database
from builder.store.schema import Conflict
from builder.store.sessions import StoredSession
from contract.env import Planner, Workspace
from contract.errors import Stopped, Unavailable
from contract.frames import DeltaFrame, ProgressFrame, RunFrame
from contract.recording import Ask
from contract.runs import StepEvent
from contract.turn import Session, Turn

TRIES = 5
DEFER_SECONDS = 0.5


class TurnRunner:
    def __init__(
        self,
        db: Database,
        engine: Engine,
        hub: FrameBroker,
        planner: Callable[[ProgressMonitor], Planner],
        workspace: Callable[[str], Workspace],
    ) -> None:
        self._db, self._engine, self._hub, self._planner, self._workspace = db, engine, hub, planner, workspace

    def drive(self, standing: StoredSession, turn: Turn | None, stopped: Event, was_cut_off: bool = False) -> None:
        """Run this turn and those that follow by themselves. Raises `Stopped` if it loses the session."""
        while turn:
            current_actor.set(turn.actor)
            WORKFLOW.set(standing.session.workflow_id)
            monitor = self._monitor(standing.session.id, turn, stopped)
            with metrics.time_turn(standing.session.id, turn.number):
                standing, turn = (self._resume if was_cut_off else self.take)(standing, turn, monitor)
            was_cut_off = False

    def _resume(
        self, standing: StoredSession, turn: Turn, monitor: ProgressMonitor
    ) -> tuple[StoredSession, Turn | None]:
        """A turn that an earlier process began, and may have died of."""
        session, crashes = standing.session, self._engine.crashes
        key, check = f"{session.id} {turn.number}", partial(self._check_claim, session_id=session.id)
        if crashes.are_too_many(key):
            journal = self._journal(session, turn, monitor)
            done = give_up(turn, session, standing.ctx, journal.unsaved(Unavailable(CRASH_LOOP_MESSAGE)))
            return self._commit(standing, turn, done, journal.asks)
        while True:
            with suppress(RecoveryDeferred), crashes.resuming(key, monitor, check) as watching:
                return self.take(standing, turn, watching)
            monitor.stopped.wait(DEFER_SECONDS)
            monitor.raise_if_stopped()

    def take(self, standing: StoredSession, turn: Turn, monitor: ProgressMonitor) -> tuple[StoredSession, Turn | None]:
        session = standing.session
        why: Exception = Unavailable("The draft keeps changing elsewhere.")
        for _ in range(TRIES):
            journal = self._journal(session, turn, monitor)
            done = advance(journal.env, turn, session, standing.ctx)  # no transaction is open here
            monitor.raise_if_stopped()
            self._raise_if_passing(journal.errors)
            try:
                return self._commit(standing, turn, done, journal.asks)
            except Conflict:
                continue  # another session changed the draft, so the handler must look again
            except (Stopped, Unavailable):
                raise  # nothing can be written, not even an error card
            except Exception as error:
                why = error
                break
        done = give_up(turn, session, standing.ctx, journal.unsaved(why))
        return self._commit(standing, turn, done, journal.asks)

    def _journal(self, session: Session, turn: Turn, monitor: ProgressMonitor) -> Journal:
        return Journal(
            planner=partial(self._planner, monitor),
            workspace=partial(self._workspace, session.workflow_id),
            runs=partial(TurnRuns, self._engine, session, turn, monitor),
        )

    def _commit(
        self, standing: StoredSession, turn: Turn, done: Advance, asks: Sequence[Ask]
    ) -> tuple[StoredSession, Turn | None]:
        with self._db.write() as connection:
            self._check_claim(connection, standing.session.id)
            standing, frames = ledger.commit(connection, standing, turn, done, asks)
        self._hub.publish(standing.session.id, frames)
        return standing, done.next_turn

    def _check_claim(self, connection: Connection, session_id: str) -> None:
        """On SQLite nobody claims a turn: of two who take it, the first to commit wins."""

    def _raise_if_passing(self, errors: Sequence[Exception]) -> None:
        """On SQLite every error ends the turn with a card."""

    def _monitor(self, session_id: str, turn: Turn, stopped: Event) -> ProgressMonitor:
        def steps(run_id: str, events: list[StepEvent]) -> None:
            try:
                with self._db.write() as connection:
                    self._check_claim(connection, session_id)
                    frame = ledger.note_steps(connection, session_id, turn, RunFrame(run_id=run_id, events=events))
            except Stopped:
                stopped.set()
            else:
                self._hub.publish(session_id, [frame])

        def passing(frame: type[ProgressFrame | DeltaFrame]) -> Callable[[str], None]:
            return lambda text: None if stopped.is_set() else self._hub.publish(session_id, [frame(text=text)])

        return ProgressMonitor(progress=passing(ProgressFrame), delta=passing(DeltaFrame), steps=steps, stopped=stopped)


class TurnThread(Thread):
    """A runner at work on one session. If it dies, the turn stays accepted, to be stopped or picked up again."""

    def __init__(
        self,
        runner: TurnRunner,
        standing: StoredSession,
        turn: Turn,
        ended: Callable[["TurnThread"], None],
        was_cut_off: bool,
    ) -> None:
        super().__init__(name=f"turn-{standing.session.id}", daemon=True)
        self.session_id, self.stopped = standing.session.id, Event()
        self.runner = runner
        self.failure: str | None = None
        self._work = partial(runner.drive, standing, turn, self.stopped, was_cut_off)
        self._ended = ended

    def run(self) -> None:
        try:
            self._work()
        except Stopped:
            pass
        except Exception as error:
            self.failure = f"That could not be saved. {cause_of(error)}"
        finally:
            self._ended(self)
