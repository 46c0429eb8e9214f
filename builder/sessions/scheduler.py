"""Runs each session's pending turn in a thread, retries it if it cannot be saved, and recovers it after a crash.

The process that accepts an action runs its turn. The working states that follow go to a worker, if there is one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Lock, Thread
from time import monotonic

from sqlalchemy import Connection

from builder.cluster import Cluster
from builder.periodic import PeriodicThread
from builder.sessions.feeds import FrameBroker, Frames
from builder.sessions.journal import cause_of
from builder.sessions.runner import TurnRunner
from builder.store import sessions, tables, turn_claims
from builder.store.database import Database
from builder.store.sessions import StoredSession
from builder.store.turn_claims import Claim
from contract.errors import Stopped, Unavailable
from contract.frames import ProgressFrame
from contract.turn import Turn

POLL_SECONDS = 0.5
CLOSING_SECONDS = 2
RETRY_SECONDS = 2
RETRIES = 3  # Each one may call a model again.


class TurnThread(Thread):
    def __init__(self, session_id: str, claim: Claim, work: Callable[["TurnThread"], None]) -> None:
        super().__init__(target=work, args=[self], name=f"turn-{session_id}", daemon=True)
        self.session_id, self.claim, self.stopped = session_id, claim, Event()
        self.failure: str | None = None


class TurnScheduler:
    def __init__(
        self,
        db: Database,
        cluster: Cluster,
        broker: FrameBroker,
        runner: Callable[[Claim], TurnRunner],
        draining: Event,
    ) -> None:
        self._db, self._cluster, self._owners = db, cluster, cluster.owners
        self._broker, self._runner, self._draining = broker, runner, draining
        self.threads: dict[str, TurnThread] = {}  # A failed thread stays here until its turn is retried or stopped.
        self._lock = Lock()  # It is held from a claim to its start, so that threads start in the order of their turns.
        self._retries = 0  # A command gives up at once.
        self._poller = PeriodicThread("turns", POLL_SECONDS, self._poll)
        cluster.subscribe("turn", self._on_remote_turn)

    def recover(self) -> None:
        """Resume every turn that was accepted and never finished. On a shared database, keep polling for more."""
        self._retries = RETRIES
        if self._cluster.is_shared:
            self._poll()
            self._poller.start()
            return
        with self._lock, self._db.read() as connection:
            for session_id in sessions.unfinished(connection):
                stored = sessions.load(connection, session_id)
                self.start(stored, sessions.turn(connection, session_id, stored.last_turn), interrupted=True)

    @contextmanager
    def accepting(self) -> Iterator[tuple[Connection, Callable[[StoredSession, Turn, Frames], None]]]:
        """Open a write, and yield a function that takes a pending turn. It starts once the write has committed."""
        accepted: list[tuple[StoredSession, Turn, Frames]] = []
        with self._lock:
            with self._db.write() as connection:
                yield connection, lambda stored, turn, frames: accepted.append((stored, turn, frames))
                for stored, turn, _ in accepted:
                    self._cluster.claim_turn(connection, stored.session.id, turn.number)
            for stored, turn, frames in accepted:
                self._broker.publish(stored.session.id, frames)
                self.start(stored, turn)

    def start(self, stored: StoredSession, turn: Turn, attempt: int = 0, interrupted: bool = False) -> None:
        """Run a claimed turn, and stop the session's previous one, in whichever process it runs."""
        session_id = stored.session.id
        if previous := self.threads.get(session_id):
            previous.stopped.set()
        self._cluster.publish("turn", session_id, turn.number)
        work = partial(self._run, stored, turn, attempt, interrupted)
        thread = TurnThread(session_id, Claim(self._owners.name, turn.number), work)
        thread.start()
        self.threads[session_id] = thread

    def resume(self, session_id: str, attempt: int = 0) -> TurnThread | None:
        """Claim and start the session's pending turn, unless a live thread of any process has it."""
        with self._lock:
            if self._draining.is_set() or self._poller.closed.is_set():
                return None
            with self._db.write(session_id) as connection:
                stored, owner = sessions.load(connection, session_id), self._cluster.turn_owner(connection, session_id)
                if stored.pending_turn is None or not self._is_free(session_id, owner):
                    return None
                # This write changes nothing, but fails on a full disk before the turn calls a model again.
                sessions.set_last_frame(connection, session_id, stored.last_frame)
                turn = sessions.turn(connection, session_id, stored.pending_turn)
                interrupted = owner not in (None, self._owners.name)
                self._cluster.claim_turn(connection, session_id, turn.number)
            self.start(stored, turn, attempt, interrupted)
            return self.threads[session_id]

    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in self.threads.copy().values())

    def close(self) -> None:
        """Stop the running turns. They stay pending, so the next process to start resumes them."""
        self._poller.close()
        threads, deadline = self.threads.copy().values(), monotonic() + CLOSING_SECONDS
        for thread in threads:
            thread.stopped.set()
        for thread in threads:
            thread.join(max(0, deadline - monotonic()))

    def _run(self, stored: StoredSession, turn: Turn, attempt: int, interrupted: bool, thread: TurnThread) -> None:
        try:
            self._runner(thread.claim).run(stored, turn, thread.stopped, partial(self._hand_over, thread), interrupted)
        except Stopped:
            pass
        except Exception as error:
            thread.failure = f"That could not be saved. {cause_of(error)}"
            will_retry = attempt < self._retries
            advice = "It goes on by itself once that is mended." if will_retry else "Stop, and try again."
            self._broker.publish(thread.session_id, [ProgressFrame(text=f"{thread.failure} {advice}")])
            if will_retry:
                Thread(target=self._retry, args=(thread, attempt + 1), name="retry", daemon=True).start()
            return
        self._forget(thread)

    def _retry(self, failed: TurnThread, attempt: int) -> None:
        while not failed.stopped.wait(RETRY_SECONDS):
            with suppress(Unavailable):
                if not self.resume(failed.session_id, attempt):
                    self._forget(failed)
                return

    def _forget(self, thread: TurnThread) -> None:
        with self._lock:
            if self.threads.get(thread.session_id) is thread:
                del self.threads[thread.session_id]

    def _is_free(self, session_id: str, owner: str | None) -> bool:
        if owner == self._owners.name:
            return (thread := self.threads.get(session_id)) is None or thread.failure is not None
        return self._owners.is_gone(owner)

    def _hand_over(self, thread: TurnThread) -> bool:
        """Give up the claim if another process should run the next turn, and return whether it was given up."""
        cluster = self._cluster
        if not (cluster.is_shared and (self._draining.is_set() or (cluster.has_workers() and not cluster.is_worker))):
            return False
        with self._db.write(thread.session_id) as connection:
            tables.turn_claims.remove(connection, session_id=thread.session_id, **thread.claim._asdict())
        cluster.enqueue("turn", [thread.session_id])
        return True

    def _on_remote_turn(self, session_id: str, number: int) -> None:
        if (thread := self.threads.get(session_id)) and thread.claim.turn < number:
            thread.stopped.set()

    def _poll(self) -> None:
        """Make up for lost messages and jobs: stop threads that lost their claim, and find turns that have no owner."""
        threads = self.threads.copy()  # Copied first, so that no thread is compared with claims older than itself.
        claims = self._db.query(turn_claims.of_pending)
        for session_id, thread in threads.items():
            if claims.get(session_id) != thread.claim:
                thread.stopped.set()
                if thread.failure:
                    self._forget(thread)
        owners = {session_id: claim.owner if claim else None for session_id, claim in claims.items()}
        gone = set(filter(self._owners.is_gone, set(owners.values())))
        orphans = [id for id, owner in owners.items() if owner in gone]
        dropped = [id for id, owner in owners.items() if owner == self._owners.name and id not in self.threads]
        for session_id in dropped + ([] if self._cluster.enqueue("turn", orphans) else orphans):
            self.resume(session_id)
