"""Sessions on PostgreSQL, where any process may accept an action, take a turn or follow the frames."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from threading import Event
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from builder.cluster.pubsub import PubSub
from builder.engine.dispatch.crew import Crew
from builder.engine.engine import Engine
from builder.engine.errors import AlreadyRunning
from builder.periodic import PeriodicThread
from builder.progress import ProgressMonitor
from builder.resources.secrets import Secrets
from builder.sessions.feeds import FrameBroker, FramesStored
from builder.sessions.runner import TurnRunner, TurnThread
from builder.sessions.service import RETRIES, RETRY_SECONDS, Sessions
from builder.store import sessions, turn_claims
from builder.store.database import Database
from builder.store.sessions import StoredSession
from builder.store.turn_claims import Claim
from contract.env import Planner, Workspace
from contract.errors import Stopped, Unavailable
from contract.frames import DeltaFrame, Frame, Numbered, ProgressFrame
from contract.states import WORKING
from contract.turn import Turn

SWEEP_SECONDS = 0.5
PASSING: dict[str, type[ProgressFrame | DeltaFrame]] = {"progress": ProgressFrame, "delta": DeltaFrame}


class SharedHub(FrameBroker):
    """Of a stored frame, only its number travels."""

    def __init__(self, relay: PubSub) -> None:
        super().__init__()
        self._relay = relay
        relay.on("frames", self._hear)
        relay.after_gap(self._catch_up)

    def publish(self, session_id: str, frames: Sequence[Frame | FramesStored]) -> None:
        super().publish(session_id, frames)
        told = [frame.model_dump() for frame in frames if isinstance(frame, ProgressFrame | DeltaFrame)]
        numbers = [frame.seq for frame in frames if isinstance(frame, Numbered)]
        self._relay.send("frames", session_id, [*told, *numbers[-1:]])

    def _hear(self, session_id: str, told: list[Any]) -> None:
        frames = [FramesStored(one) if isinstance(one, int) else PASSING[one["kind"]](text=one["text"]) for one in told]
        super().publish(session_id, frames)

    def _catch_up(self) -> None:
        for session_id in self._feeds.copy():
            super().publish(session_id, [FramesStored(sys.maxsize)])


class ClaimedRunner(TurnRunner):
    """Commits only while its claim stands and its lease runs."""

    def __init__(self, *parts: Any, claim: Claim, hand_on: Callable[[str, Claim], bool]) -> None:
        super().__init__(*parts)
        self.claim, self._hand_on = claim, hand_on

    def take(self, standing: StoredSession, turn: Turn, monitor: ProgressMonitor) -> tuple[StoredSession, Turn | None]:
        standing, following = super().take(standing, turn, monitor)
        if following and standing.session.state in WORKING and self._hand_on(standing.session.id, self.claim):
            return standing, None
        return standing, following

    def _check_claim(self, connection: Connection, session_id: str) -> None:
        is_ours = turn_claims.find(connection, session_id) == self.claim
        if not (is_ours and self._engine.owners.may_commit(connection, self.claim.owner)):
            raise Stopped

    def _raise_if_passing(self, errors: Sequence[Exception]) -> None:
        """The turn stays pending if the database was away, or its test run has not yet been let go."""
        for error in errors:
            cause = error.__cause__
            was_away = isinstance(cause, OperationalError) or getattr(cause, "connection_invalidated", False)
            if was_away or isinstance(error, AlreadyRunning):
                raise error


class SharedSessions(Sessions):
    """Whoever accepts an action takes its turn. The working states that follow go to a worker, if there is one."""

    def __init__(
        self,
        db: Database,
        engine: Engine,
        planner: Callable[[ProgressMonitor], Planner],
        workspace: Callable[[str], Workspace],
        secrets: Secrets,
        draining: Event,
        crew: Crew,
        relay: PubSub,
    ) -> None:
        super().__init__(db, engine, planner, workspace, secrets, SharedHub(relay))
        self._owners, self._draining, self._crew, self._relay = engine.owners, draining, crew, relay
        self._claimed = partial(ClaimedRunner, db, engine, self._hub, planner, workspace)
        self._sweeper = PeriodicThread("turns", SWEEP_SECONDS, self._sweep)
        relay.on("turn", self._overtaken)

    def recover(self) -> None:
        """From now on, see to every pending turn that nobody is taking."""
        self._retries = RETRIES
        if not self._sweeper.has_started:
            self._sweep()
            self._sweeper.start()

    def take(self, session_id: str, tried: int = 0) -> TurnThread | None:
        """Start the pending turn here, unless somebody has it."""
        with self._accepting:
            if self._draining.is_set() or self._sweeper.closed.is_set():
                return None
            with self._db.write(session_id) as connection:
                standing = sessions.load(connection, session_id)
                if standing.pending_turn is None or not self._is_free(connection, session_id):
                    return None
                turn = sessions.turn(connection, session_id, standing.pending_turn)
                earlier = turn_claims.find(connection, session_id)
                was_cut_off = earlier is not None and earlier.owner != self._owners.name
                self._claim(connection, session_id, turn)
            self._start(standing, turn, tried, was_cut_off)
            return self._drives.get(session_id)

    def close(self) -> None:
        self._sweeper.close()
        super().close()

    def _claim(self, connection: Connection, session_id: str, turn: Turn) -> None:
        turn_claims.put(connection, session_id, Claim(self._owners.register(), turn.number))

    def _runner_for(self, session_id: str, turn: Turn) -> TurnRunner:
        self._relay.send("turn", session_id, turn.number)
        return self._claimed(claim=Claim(self._owners.name, turn.number), hand_on=self._hand_on)

    def _hand_on(self, session_id: str, claim: Claim) -> bool:
        if not self._draining.is_set() and (self._crew.is_joined or not self._crew.is_there()):
            return False
        with self._db.write(session_id) as connection:
            if turn_claims.find(connection, session_id) == claim:
                turn_claims.drop(connection, session_id)
        self._crew.send("turn", [session_id])
        return True

    def _overtaken(self, session_id: str, number: int) -> None:
        if (drive := self._drives.get(session_id)) and _claim_of(drive).turn < number:
            drive.stopped.set()

    def _is_free(self, connection: Connection, session_id: str) -> bool:
        claim = turn_claims.find(connection, session_id)
        if claim and claim.owner == self._owners.name:
            return (drive := self._drives.get(session_id)) is None or drive.failure is not None
        return claim is None or self._owners.is_gone(claim.owner)

    def _retry(self, failed: TurnThread, tried: int) -> None:
        while not failed.stopped.wait(RETRY_SECONDS):
            with suppress(Unavailable):
                self.take(failed.session_id, tried)
                return

    def _sweep(self) -> None:
        drives = self._drives.copy()  # before the claims, so that a drive is never judged by older ones
        with self._db.read() as connection:
            claims = turn_claims.of_pending(connection)
        for session_id, drive in drives.items():
            if claims.get(session_id) != _claim_of(drive):  # in case the news of a stop was lost
                drive.stopped.set()
                if drive.failure:
                    self._forget(drive)
        owners = {session_id: claim.owner if claim else None for session_id, claim in claims.items()}
        gone = {owner for owner in set(owners.values()) if self._owners.is_gone(owner)}
        orphans = [session_id for session_id, owner in owners.items() if owner in gone]
        dropped = [id for id, owner in owners.items() if owner == self._owners.name and id not in self._drives]
        for session_id in dropped + ([] if self._crew.send("turn", orphans) else orphans):
            self.take(session_id)


def _claim_of(drive: TurnThread) -> Claim:
    assert isinstance(drive.runner, ClaimedRunner)
    return drive.runner.claim
