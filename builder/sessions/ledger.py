"""The writes of a session. Each function is one transaction's worth, and returns the frames to send after it."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from builder.sessions import audited
from builder.sessions.advance import Advance, graph
from builder.sessions.feeds import FramesStored
from builder.sessions.views import canvas, session_view
from builder.store import positions, sessions, skills, workflows
from builder.store.sessions import StoredSession
from contract.effects import Effect, MarkCheckpoint, PlaceSteps, PublishVersion, SaveDraft, SaveSkill
from contract.errors import Stopped
from contract.frames import CardFrame, RunFrame, StateFrame, StoredFrame, Submission
from contract.recording import Ask
from contract.turn import Context, Session, Turn
from handlers.actions import echo


def begin(connection: Connection, session: Session) -> StoredSession:
    standing = StoredSession(session, Context())
    first = canvas(graph(workflows.draft(connection, session.workflow_id), standing.ctx))
    sessions.create(connection, standing)
    return _write(connection, standing, 0, [first])[0]


def accept(
    connection: Connection, standing: StoredSession, submission: Submission, actor: str, moved: Sequence[str] = ()
) -> tuple[StoredSession, Turn, list[StoredFrame | FramesStored]]:
    """Make it the pending turn. If another was pending, that one can no longer commit."""
    workflows.head(connection, standing.session.workflow_id)  # a removed workflow takes no action
    turn = Turn(number=standing.last_turn + 1, actor=actor, action=submission.action, moved_keys=list(moved))
    sessions.add_turn(connection, standing.session.id, turn, submission.id)
    cards = [CardFrame(epoch=standing.ctx.epoch, card=card) for card in echo(turn, standing.ctx)]
    standing = replace(standing, last_turn=turn.number, pending_turn=turn.number)
    standing, frames = _write(connection, standing, turn.number, cards)
    return standing, turn, frames


def commit(
    connection: Connection, standing: StoredSession, turn: Turn, done: Advance, asks: Sequence[Ask]
) -> tuple[StoredSession, list[StoredFrame | FramesStored]]:
    """State, cards, effects and journal together. Raises `Conflict` if the draft has moved on."""
    session, result = done.session, done.result
    last_frame = _pass_fence(connection, session.id, turn)
    for effect in result.effects:
        _carry_out(connection, session.workflow_id, effect, turn.actor)
    audited.record(connection, session.workflow_id, turn, standing.ctx, result)
    sessions.finish_turn(connection, session, turn.number, asks, result.effects)

    frames: list[StoredFrame] = [CardFrame(epoch=result.context.epoch, card=card) for card in result.cards]
    if done.redraws:
        frames.append(canvas(graph(workflows.draft(connection, session.workflow_id), result.context)))
    standing = replace(standing, session=session, ctx=result.context, last_frame=last_frame, pending_turn=None)
    if done.next_turn:
        sessions.add_turn(connection, session.id, done.next_turn)
        standing = replace(standing, last_turn=done.next_turn.number, pending_turn=done.next_turn.number)
    return _write(connection, standing, turn.number, frames)


def note_steps(connection: Connection, session_id: str, turn: Turn, frame: RunFrame) -> RunFrame:
    frame = frame.model_copy(update={"seq": _pass_fence(connection, session_id, turn) + 1, "turn": turn.number})
    sessions.add_frames(connection, session_id, [frame])
    sessions.set_last_frame(connection, session_id, frame.seq)
    return frame


def _pass_fence(connection: Connection, session_id: str, turn: Turn) -> int:
    """The last frame's number, if this turn may still write."""
    pending, last_frame = sessions.position(connection, session_id)
    if pending != turn.number:
        raise Stopped
    return last_frame


def _carry_out(connection: Connection, workflow_id: str, effect: Effect, actor: str) -> None:
    match effect:
        case SaveDraft():
            workflows.save_draft(connection, workflow_id, effect, actor)
        case PlaceSteps():
            positions.forget(connection, workflow_id)
            positions.move(connection, workflow_id, effect.positions)
        case MarkCheckpoint():
            workflows.mark_checkpoint(connection, workflow_id, effect, actor)
        case PublishVersion():
            workflows.publish(connection, workflow_id, effect, actor)
        case SaveSkill():
            skills.save(connection, effect.skill, workflow_id, actor)


def _write(
    connection: Connection, standing: StoredSession, turn: int, frames: Sequence[StoredFrame]
) -> tuple[StoredSession, list[StoredFrame | FramesStored]]:
    """Save the session's next version, with these frames and a closing state frame."""
    saved = replace(standing, version=standing.version + 1, last_frame=standing.last_frame + len(frames) + 1)
    sessions.save(connection, saved, seen=standing.version)
    numbered = [
        frame.model_copy(update={"seq": seq, "turn": turn})
        for seq, frame in enumerate([*frames, StateFrame(session=session_view(saved))], standing.last_frame + 1)
    ]
    large = sessions.add_frames(connection, standing.session.id, numbered)
    # Each follower reads those, whole or with summaries.
    return saved, [FramesStored(frame.seq) if frame.seq in large else frame for frame in numbered]
