"""Creates sessions, accepts their actions and serves their frames, for the server and the command line."""

import time
from contextlib import AbstractContextManager, suppress
from functools import partial
from threading import Event
from uuid import uuid4

from sqlalchemy import Connection

from builder.cluster import Cluster
from builder.resources import legacy_keys
from builder.resources.export_masking import mask_recording
from builder.resources.inline_keys import move_keys, remove_new_secrets
from builder.resources.secrets import Secrets
from builder.sessions import transactions
from builder.sessions.feeds import Feed, FrameBroker
from builder.sessions.ports import Ports
from builder.sessions.publishing import UnsavedSession
from builder.sessions.recordings import dump_recording
from builder.sessions.runner import TRIES, TurnRunner
from builder.sessions.scheduler import TurnScheduler
from builder.sessions.submissions import HoldsKey, Malformed, read_submission, without_secrets
from builder.sessions.views import refused, session_view
from builder.store import sessions, value_summaries, workflows
from builder.store.base import Conflict, new_id
from builder.store.database import Database
from builder.store.sessions import StoredSession
from contract.access import ACTION_RULES, Role, denial
from contract.actions import EditDraft, RefreshDraft
from contract.api import PublishFile, PublishOutcome
from contract.errors import BadInput, Unavailable
from contract.frames import AcceptedFrame, CardFrame, RefusedFrame, SessionView, StoredFrame, Submission
from contract.machine import refusal
from contract.shape import Json
from contract.states import PcState
from contract.turn import Session

POLL_SECONDS = 0.1
REFRESH_SECONDS = 5
TESTED = (PcState.await_repair, PcState.review, PcState.await_learning, PcState.complete)


class Sessions:
    def __init__(self, db: Database, ports: Ports, secrets: Secrets, cluster: Cluster, draining: Event) -> None:
        self._db, self._ports, self._broker, self._secrets = db, ports, FrameBroker(cluster), secrets
        runner = partial(TurnRunner, db, cluster, self._broker, ports)
        self.scheduler = TurnScheduler(db, cluster, self._broker, runner, draining)

    def create(self, workflow_id: str | None = None) -> SessionView:
        with self._db.write() as connection:
            session = Session(id=new_id("s"), workflow_id=workflow_id or workflows.create(connection))
            return session_view(transactions.begin(connection, session))

    def publish(self, file: PublishFile, actor: str, *, even_if_live: bool = False) -> PublishOutcome:
        """Take a file through the gate, as the workflow of its name. If it is refused, none of it is stored."""
        before = self._secrets.listing()
        workflow, moved = move_keys(file.workflow, self._secrets)
        for _ in range(TRIES):
            with self._db.read() as connection:
                workflow_id = workflows.published_as(connection, workflow.name)
                live = workflows.version(connection, workflow_id) if workflow_id else None
            if live and live[0].workflow_hash == workflow.hash() and not even_if_live:
                return PublishOutcome(status="unchanged", workflow_id=workflow_id, version=live[0].number)
            unsaved = UnsavedSession(self._ports, workflow_id, actor)
            if not (why := unsaved.try_publishing(workflow, moved, self._secrets.redact(file.waiver))):
                with suppress(Conflict):
                    return self._save(unsaved)
            with self._db.write() as connection:
                unsaved.discard(connection)
            if why:
                why += remove_new_secrets(workflow, self._secrets, before)
                return PublishOutcome(status="refused", error=why, cards=unsaved.cards)
        raise Unavailable("Not published: the draft keeps changing elsewhere.")

    def _save(self, unsaved: UnsavedSession) -> PublishOutcome:
        session = unsaved.session
        with self.scheduler.accepting() as (connection, start):
            stored, pending = unsaved.save(connection)
            version = workflows.head(connection, session.workflow_id).live_version
            if pending:
                start(stored, pending, [])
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
        frames = self._db.query(sessions.frames_after, session_id, after, limit, whole=whole)
        return legacy_keys.hide_legacy_keys(frames, self._secrets)

    def follow(self, session_id: str, after: int = 0, *, whole: bool = True) -> AbstractContextManager[Feed]:
        after = min(after, self._load(session_id).last_frame)
        shown = partial(legacy_keys.hide_legacy_keys, secrets=self._secrets)
        return self._broker.subscribe(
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
        with self.scheduler.accepting() as (connection, start):
            stored = sessions.load(connection, session_id)
            if sessions.has_turn(connection, session_id, submission.id):
                return AcceptedFrame(id=submission.id, repeat=True)
            if objection := _refusal(stored, submission):
                return objection
            start(*transactions.accept(connection, stored, submission, actor, moved))
        return AcceptedFrame(id=submission.id)

    def refresh(self, session_id: str, timeout: float = REFRESH_SECONDS) -> None:
        """If the draft has changed elsewhere, take a turn that shows it. For whoever is about to look."""
        if not self._db.query(_is_behind, session_id):
            return
        with self.scheduler.accepting() as (connection, start):
            if not _is_behind(connection, session_id):
                return
            stored = sessions.load(connection, session_id)
            actor = workflows.last_editor(connection, stored.session.workflow_id)
            start(*transactions.accept(connection, stored, Submission(id=uuid4().hex, action=RefreshDraft()), actor))
        self.settle(session_id, timeout)

    def settle(self, session_id: str, timeout: float | None = None) -> SessionView:
        """Waits until no turn is pending, or the time is up."""
        deadline = time.monotonic() + (timeout if timeout is not None else float("inf"))
        while True:
            if thread := self.scheduler.threads.get(session_id):
                thread.join(POLL_SECONDS)
                if thread.failure:
                    raise Unavailable(thread.failure)
            with self._db.read() as connection:  # the context may be large, so it is read only at the end
                if sessions.position(connection, session_id)[0] is None or time.monotonic() >= deadline:
                    return session_view(sessions.load(connection, session_id))
            if not thread:
                time.sleep(POLL_SECONDS)  # another process has the turn

    def recording(self, session_id: str) -> str:
        """The session as a file. Secrets are masked again, since a key may have become one after it was stored."""
        recording = self._db.query(sessions.recording, session_id)
        return dump_recording(mask_recording(recording, self._secrets))

    def _restored(self, sent: Json) -> Json:
        return self._db.query(value_summaries.restored, sent)

    def _load(self, session_id: str) -> StoredSession:
        return self._db.query(sessions.load, session_id)


def _is_behind(connection: Connection, session_id: str) -> bool:
    stored = sessions.load(connection, session_id)
    if stored.pending_turn is not None:
        return False
    shown, proof = sessions.last_canvas(connection, session_id), stored.ctx.proof
    # After a refused edit the canvas is current, but the review may still be of an older draft.
    claims_another = stored.session.state in TESTED and proof is not None and proof.hash != shown.hash
    return claims_another or shown.revision != workflows.head(connection, stored.session.workflow_id).revision


def _refusal(stored: StoredSession, submission: Submission) -> RefusedFrame | None:
    action = submission.action
    merges = (isinstance(action, EditDraft) and not action.exact) or getattr(action, "base", None) is not None
    is_current = submission.version == stored.version or (merges and submission.version is not None)
    if not (is_current or action.kind == "stop"):
        why = "The conversation has moved on since you last saw it. Look again, and repeat it if it still fits."
        if submission.version is None:
            why = f"Send the version that you saw; the session is at {stored.version}."
        return refused(stored, submission.id, "stale", why)
    busy = stored.pending_turn is not None
    why_not = refusal(submission.action, stored.session, stored.ctx, busy=busy)
    return refused(stored, submission.id, "not_offered", why_not) if why_not else None
