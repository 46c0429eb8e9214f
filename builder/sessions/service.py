"""Sessions, as the server and the command line use them."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from threading import Lock, Thread
from uuid import uuid4

from sqlalchemy import Connection

from builder.engine.engine import Engine
from builder.progress import ProgressMonitor
from builder.resources import legacy_keys
from builder.resources.export_masking import mask_recording
from builder.resources.inline_keys import move_keys
from builder.resources.secrets import Secrets
from builder.sessions import ledger
from builder.sessions.feeds import Feed, FrameBroker
from builder.sessions.pasted_keys import HoldsKey, without_secrets
from builder.sessions.publishing import UnsavedSession
from builder.sessions.recordings import dump_recording
from builder.sessions.runner import TRIES, TurnRunner, TurnThread
from builder.sessions.submissions import Malformed, read_submission
from builder.sessions.views import refused, session_view
from builder.store import sessions, value_summaries, workflows
from builder.store.database import Database
from builder.store.schema import Conflict, new_id
from builder.store.sessions import StoredSession
from contract.access import ACTION_RULES, Role, denial
from contract.actions import EditDraft, RefreshDraft
from contract.api import PublishFile, PublishOutcome
from contract.env import Planner, Workspace
from contract.errors import BadInput, Unavailable
from contract.frames import AcceptedFrame, CardFrame, ProgressFrame, RefusedFrame, SessionView, StoredFrame, Submission
from contract.offers import refusal
from contract.shape import Json
from contract.states import PcState
from contract.turn import Session, Turn

POLL_SECONDS = 0.1
CLOSING_SECONDS = 2
REFRESH_SECONDS = 5
TESTED = (PcState.await_repair, PcState.review, PcState.await_learning, PcState.complete)
RETRY_SECONDS = 2
RETRIES = 3  # of a turn that could not be saved; each may ask a model again


class Sessions:
    def __init__(
        self,
        db: Database,
        engine: Engine,
        planner: Callable[[ProgressMonitor], Planner],
        workspace: Callable[[str], Workspace],
        secrets: Secrets,
        hub: FrameBroker | None = None,
    ) -> None:
        self._db, self._hub, self._secrets = db, hub or FrameBroker(), secrets
        self._runner = TurnRunner(db, engine, self._hub, planner, workspace)
        self._unsaved = partial(UnsavedSession, engine, planner, workspace)
        self._drives: dict[str, TurnThread] = {}
        self._accepting = Lock()  # so that drives start in the order of their turns
        self._retries = 0  # a command gives up at once

    def create(self, workflow_id: str | None = None) -> SessionView:
        with self._db.write() as connection:
            session = Session(id=new_id("s"), workflow_id=workflow_id or workflows.create(connection))
            return session_view(ledger.begin(connection, session))

    def publish(self, file: PublishFile, actor: str, *, even_if_live: bool = False) -> PublishOutcome:
        """Take a file through the gate, as the workflow of its name. If it is refused, none of it is stored."""
        workflow, moved = move_keys(file.workflow, self._secrets)
        for _ in range(TRIES):
            with self._db.read() as connection:
                workflow_id = workflows.published_as(connection, workflow.name)
                live = workflows.version(connection, workflow_id) if workflow_id else None
            if live and live[0].workflow_hash == workflow.hash() and not even_if_live:
                return PublishOutcome(status="unchanged", workflow_id=workflow_id, version=live[0].number)
            unsaved = self._unsaved(workflow_id, actor)
            if not (why := unsaved.pass_the_gate(workflow, moved, self._secrets.redact(file.waiver))):
                with suppress(Conflict):
                    return self._save(unsaved)
            with self._db.write() as connection:
                unsaved.discard(connection)
            if why:
                return PublishOutcome(status="refused", error=why, cards=unsaved.cards)
        raise Unavailable("Not published: the draft keeps changing elsewhere.")

    def _save(self, unsaved: UnsavedSession) -> PublishOutcome:
        session = unsaved.session
        with self._accepting:
            with self._db.write() as connection:
                standing, pending = unsaved.save(connection)
                version = workflows.head(connection, session.workflow_id).live_version
                if pending:
                    self._claim(connection, session.id, pending)
            if pending:
                self._start(standing, pending)
        self.settle(session.id)
        return PublishOutcome(
            status="published" if pending else "awaits_approval",
            workflow_id=session.workflow_id,
            version=version if pending else None,
            session_id=session.id,
            cards=[frame.card for frame in self.frames(session.id) if isinstance(frame, CardFrame)],
        )

    def view(self, session_id: str) -> SessionView:
        return session_view(self._load(session_id))

    def frames(
        self, session_id: str, after: int = 0, limit: int | None = None, *, whole: bool = True
    ) -> list[StoredFrame]:
        with self._db.read() as connection:
            frames = sessions.frames_after(connection, session_id, after, limit, whole=whole)
        return legacy_keys.hide_legacy_keys(frames, self._secrets)

    def follow(self, session_id: str, after: int = 0, *, whole: bool = True) -> AbstractContextManager[Feed]:
        after = min(after, self._load(session_id).last_frame)
        shown = partial(legacy_keys.hide_legacy_keys, secrets=self._secrets)
        return self._hub.following(
            session_id, Feed(after, lambda last: self.frames(session_id, last, whole=whole), shown)
        )

    def submit(
        self, session_id: str, raw: str | bytes | Submission, actor: str, role: Role = "admin"
    ) -> AcceptedFrame | RefusedFrame:
        """Store the action as accepted and start its turn; or refuse it, and change nothing."""
        try:
            submission = raw if isinstance(raw, Submission) else read_submission(raw, self._restored)
        except Malformed as error:
            return refused(self._load(session_id), error.client_id, "malformed", str(error))
        stores_a_secret = submission.store_key_as is not None
        if why := denial(role, ACTION_RULES.get(submission.action.kind)) or (stores_a_secret and denial(role, "admin")):
            return refused(self._load(session_id), submission.id, "forbidden", why)
        try:
            submission, moved = without_secrets(submission, self._secrets)
        except HoldsKey as error:
            return refused(self._load(session_id), submission.id, "holds_key", str(error))
        except BadInput as error:
            return refused(self._load(session_id), submission.id, "malformed", str(error))
        with self._accepting:
            with self._db.write() as connection:
                standing = sessions.load(connection, session_id)
                if sessions.has_turn(connection, session_id, submission.id):
                    return AcceptedFrame(id=submission.id, repeat=True)
                if objection := _objection(standing, submission):
                    return objection
                standing, turn, frames = ledger.accept(connection, standing, submission, actor, moved)
                self._claim(connection, session_id, turn)
            self._hub.publish(session_id, frames)
            self._start(standing, turn)
        return AcceptedFrame(id=submission.id)

    def refresh(self, session_id: str, timeout: float = REFRESH_SECONDS) -> None:
        """If the draft has changed elsewhere, take a turn that shows it. For whoever is about to look."""
        with self._db.read() as connection:
            if not _is_behind(connection, session_id):
                return
        with self._accepting:
            with self._db.write() as connection:
                if not _is_behind(connection, session_id):
                    return
                standing, sent = (
                    sessions.load(connection, session_id),
                    Submission(id=uuid4().hex, action=RefreshDraft()),
                )
                actor = workflows.last_editor(connection, standing.session.workflow_id)
                standing, turn, frames = ledger.accept(connection, standing, sent, actor)
                self._claim(connection, session_id, turn)
            self._hub.publish(session_id, frames)
            self._start(standing, turn)
        self.settle(session_id, timeout)

    def settle(self, session_id: str, timeout: float | None = None) -> SessionView:
        """Wait until the session rests, or the time is up."""
        deadline = time.monotonic() + (timeout if timeout is not None else float("inf"))
        while True:
            if drive := self._drives.get(session_id):
                drive.join(POLL_SECONDS)
                if drive.failure:
                    raise Unavailable(drive.failure)
            with self._db.read() as connection:  # the context may be large, so it is read only at the end
                if sessions.position(connection, session_id)[0] is None or time.monotonic() >= deadline:
                    return session_view(sessions.load(connection, session_id))
            if not drive:
                time.sleep(POLL_SECONDS)  # another process has the turn

    def recording(self, session_id: str) -> str:
        """Searched once more, for a key that the session holds from before it was a secret."""
        with self._db.read() as connection:
            recording = sessions.recording(connection, session_id)
        return dump_recording(mask_recording(recording, self._secrets))

    def recover(self) -> None:
        """Pick up every turn that was accepted and never finished."""
        self._retries = RETRIES
        with self._accepting, self._db.read() as connection:
            for session_id in sessions.unfinished(connection):
                standing = sessions.load(connection, session_id)
                self._start(standing, sessions.turn(connection, session_id, standing.last_turn), was_cut_off=True)

    def is_busy(self) -> bool:
        """Whether this process is in the middle of a turn."""
        return any(drive.is_alive() for drive in list(self._drives.values()))

    def close(self) -> None:
        """Turns under way stay accepted, for the next start."""
        drives = list(self._drives.values())
        for drive in drives:
            drive.stopped.set()
        deadline = time.monotonic() + CLOSING_SECONDS
        for drive in drives:
            drive.join(max(0, deadline - time.monotonic()))

    def _restored(self, sent: Json) -> Json:
        with self._db.read() as connection:
            return value_summaries.restored(connection, sent)

    def _load(self, session_id: str) -> StoredSession:
        with self._db.read() as connection:
            return sessions.load(connection, session_id)

    def _claim(self, connection: Connection, session_id: str, turn: Turn) -> None:
        """Called as a turn is accepted. Only a shared database needs to know who has it."""

    def _runner_for(self, session_id: str, turn: Turn) -> TurnRunner:
        return self._runner

    def _start(self, standing: StoredSession, turn: Turn, tried: int = 0, was_cut_off: bool = False) -> None:
        if overtaken := self._drives.get(standing.session.id):
            overtaken.stopped.set()
        runner, ended = self._runner_for(standing.session.id, turn), partial(self._ended, tried=tried)
        drive = TurnThread(runner, standing, turn, ended, was_cut_off)
        drive.start()
        self._drives[drive.session_id] = drive

    def _ended(self, drive: TurnThread, tried: int) -> None:
        if not drive.failure:
            self._forget(drive)
            return
        goes_on = tried < self._retries
        advice = "It goes on by itself once that is mended." if goes_on else "Stop, and try again."
        self._hub.publish(drive.session_id, [ProgressFrame(text=f"{drive.failure} {advice}")])
        if goes_on:
            Thread(target=self._retry, args=(drive, tried + 1), name="retry", daemon=True).start()

    def _retry(self, failed: TurnThread, tried: int) -> None:
        """Once a small write succeeds, unless a stop has come first."""
        while not failed.stopped.wait(RETRY_SECONDS):
            with suppress(Unavailable), self._accepting:
                if failed.stopped.is_set():
                    return
                with self._db.write() as connection:
                    standing = sessions.load(connection, failed.session_id)
                    if standing.pending_turn is None:
                        self._drives.pop(failed.session_id, None)
                        return
                    sessions.set_last_frame(connection, failed.session_id, standing.last_frame)
                    turn = sessions.turn(connection, failed.session_id, standing.pending_turn)
                self._start(standing, turn, tried)

    def _forget(self, drive: TurnThread) -> None:
        with self._accepting:
            if self._drives.get(drive.session_id) is drive:
                del self._drives[drive.session_id]


def _is_behind(connection: Connection, session_id: str) -> bool:
    standing = sessions.load(connection, session_id)
    if standing.pending_turn is not None:
        return False
    shown, proof = sessions.last_canvas(connection, session_id), standing.ctx.proof
    # A refused edit redraws the canvas, and leaves the review of the draft before it.
    claims_another = standing.session.state in TESTED and proof is not None and proof.hash != shown.hash
    return claims_another or shown.revision != workflows.head(connection, standing.session.workflow_id).revision


def _objection(standing: StoredSession, submission: Submission) -> RefusedFrame | None:
    action = submission.action
    merges = (isinstance(action, EditDraft) and not action.exact) or getattr(action, "base", None) is not None
    if (
        action.kind != "stop"
        and submission.version != standing.version
        and not (merges and submission.version is not None)
    ):
        why = "The conversation has moved on since you last saw it. Look again, and repeat it if it still fits."
        if submission.version is None:
            why = f"Send the version that you saw; the session is at {standing.version}."
        return refused(standing, submission.id, "stale", why)
    busy = standing.pending_turn is not None
    why_not = refusal(submission.action, standing.session.state, standing.ctx, busy=busy)
    return refused(standing, submission.id, "not_offered", why_not) if why_not else None
