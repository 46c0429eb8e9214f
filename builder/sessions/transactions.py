"""The database writes of a session. Each function belongs in one transaction, and returns the frames to send."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from builder.sessions.advance import Advance, graph
from builder.sessions.feeds import Frames, FramesStored
from builder.sessions.views import canvas, session_view
from builder.store import positions, sessions, skills, workflows
from builder.store.sessions import StoredSession
from contract.access import AuditKind
from contract.cards import DecisionCard, PublishCard
from contract.effects import Effect, MarkCheckpoint, PlaceSteps, PublishVersion, SaveDraft, SaveSkill
from contract.errors import Stopped
from contract.frames import CardFrame, RunFrame, StateFrame, StoredFrame, Submission
from contract.machine import STAGED_FOR
from contract.recording import EnvCall
from contract.shape import replace
from contract.turn import Context, Session, StepResult, Turn
from handlers.action_echo import echo

GOING_BACK = ("revert", "redo", "restore")


def begin(connection: Connection, session: Session) -> StoredSession:
    stored = StoredSession(session, Context())
    first = canvas(graph(workflows.draft(connection, session.workflow_id), stored.ctx))
    sessions.create(connection, stored)
    return _write(connection, stored, 0, [first])[0]


def accept(
    connection: Connection, stored: StoredSession, submission: Submission, actor: str, moved: Sequence[str] = ()
) -> tuple[StoredSession, Turn, Frames]:
    """Stores an action as the pending turn. A turn that was pending before can no longer commit."""
    workflows.head(connection, stored.session.workflow_id)  # a removed workflow takes no action
    turn = Turn(number=stored.last_turn + 1, actor=actor, action=submission.action, moved_keys=list(moved))
    sessions.add_turn(connection, stored.session.id, turn, submission.id)
    cards = [CardFrame(epoch=stored.ctx.epoch, card=card) for card in echo(turn, stored.ctx)]
    stored = replace(stored, last_turn=turn.number, pending_turn=turn.number)
    stored, frames = _write(connection, stored, turn.number, cards)
    return stored, turn, frames


def commit(
    connection: Connection, stored: StoredSession, turn: Turn, done: Advance, asks: Sequence[EnvCall]
) -> tuple[StoredSession, Frames]:
    """Stores a turn's state, cards, effects and journal together. Raises `Conflict` if the draft has changed."""
    session, result = done.session, done.result
    last_frame = _check_pending(connection, session.id, turn)
    for effect in result.effects:
        _apply_effect(connection, session.workflow_id, effect, turn.actor)
    for kind, text, content in _audit_entries(turn, stored.ctx, result):
        workflows.audit(connection, session.workflow_id, kind, text, actor=turn.actor, hash=content)
    sessions.finish_turn(connection, session, turn.number, asks, result.effects)

    frames: list[StoredFrame] = [CardFrame(epoch=result.context.epoch, card=card) for card in result.cards]
    if done.redraws:
        frames.append(canvas(graph(workflows.draft(connection, session.workflow_id), result.context)))
    stored = replace(stored, session=session, ctx=result.context, last_frame=last_frame, pending_turn=None)
    if done.next_turn:
        sessions.add_turn(connection, session.id, done.next_turn)
        stored = replace(stored, last_turn=done.next_turn.number, pending_turn=done.next_turn.number)
    return _write(connection, stored, turn.number, frames)


def add_run_frame(connection: Connection, session_id: str, turn: Turn, frame: RunFrame) -> RunFrame:
    frame = replace(frame, seq=_check_pending(connection, session_id, turn) + 1, turn=turn.number)
    sessions.add_frames(connection, session_id, [frame])
    sessions.set_last_frame(connection, session_id, frame.seq)
    return frame


def _check_pending(connection: Connection, session_id: str, turn: Turn) -> int:
    """Raises `Stopped` unless this turn is still the pending one. Returns the last frame's number."""
    pending, last_frame = sessions.position(connection, session_id)
    if pending != turn.number:
        raise Stopped
    return last_frame


def _apply_effect(connection: Connection, workflow_id: str, effect: Effect, actor: str) -> None:
    match effect:
        case SaveDraft():
            workflows.save_draft(connection, workflow_id, effect, actor)
        case PlaceSteps():
            positions.move(connection, workflow_id, effect.positions, only=True)
        case MarkCheckpoint():
            workflows.mark_checkpoint(connection, workflow_id, effect, actor)
        case PublishVersion():
            workflows.publish(connection, workflow_id, effect, actor)
        case SaveSkill():
            skills.save(connection, effect.skill, workflow_id, actor)


def _write(
    connection: Connection, stored: StoredSession, turn: int, frames: Sequence[StoredFrame]
) -> tuple[StoredSession, Frames]:
    """Save the session's next version, with these frames and a closing state frame."""
    saved = replace(stored, version=stored.version + 1, last_frame=stored.last_frame + len(frames) + 1)
    sessions.save(connection, saved, seen=stored.version)
    numbered = [
        replace(frame, seq=seq, turn=turn)
        for seq, frame in enumerate([*frames, StateFrame(session=session_view(saved))], stored.last_frame + 1)
    ]
    large = sessions.add_frames(connection, stored.session.id, numbered)
    # A large frame is only announced. Each client then reads it, whole or with summaries.
    return saved, [FramesStored(frame.seq) if frame.seq in large else frame for frame in numbered]


def _audit_entries(turn: Turn, before: Context, result: StepResult) -> Iterator[tuple[AuditKind, str, str | None]]:
    published = [card for card in result.cards if isinstance(card, PublishCard)]
    if published or turn.action.kind in STAGED_FOR:
        for decision in (card for card in result.cards if isinstance(card, DecisionCard)):
            yield "approval", decision.text, decision.hash
            if turn.action.kind == "approve_plan" and before.staged and before.staged.needs_waiver:
                yield "waiver", f"Waived the warnings of plan {before.plan.version}", decision.hash
    if turn.action.kind in GOING_BACK:
        for saved in (effect for effect in result.effects if isinstance(effect, SaveDraft)):
            yield "revert", saved.reason, saved.workflow.hash()
    for card in published:
        if card.waiver:
            yield "waiver", f"Version {card.version} has no passed test: {card.waiver}", card.hash
        yield "publish", f"Published version {card.version}", card.hash
