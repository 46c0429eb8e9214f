"""Turns a recording into the frames that its session sent, so that the page can show it."""

from collections.abc import Iterator

from builder.sessions.replay import replay
from builder.sessions.views import canvas, session_view
from builder.store.sessions import StoredSession
from builder.store.value_summaries import abridged
from contract.frames import CardFrame, StateFrame, StoredFrame
from contract.recording import Graph, OpenedRecording, Recording
from contract.shape import replace
from contract.turn import Context, Session
from handlers.action_echo import echo


def open_recording(recording: Recording) -> OpenedRecording:
    frames = [replace(abridged(frame), seq=seq, turn=turn) for seq, (turn, frame) in enumerate(_frames(recording), 1)]
    return OpenedRecording(frames=frames, divergence=replay(recording))


def _frames(recording: Recording) -> Iterator[tuple[int, StoredFrame]]:
    session, ctx = recording.session, Context()
    yield 0, canvas(Graph(draft=recording.start))
    yield 0, _state(session, ctx)
    for recorded in recording.turns:
        number, outcome = recorded.turn.number, recorded.outcome
        if outcome:
            session, ctx = replace(session, state=outcome.state), Context(epoch=outcome.epoch)
        for card in outcome.cards if outcome else echo(recorded.turn, ctx):
            yield number, CardFrame(epoch=ctx.epoch, card=card)
        if outcome and outcome.graph:
            yield number, canvas(outcome.graph)
        yield number, _state(session, ctx)


def _state(session: Session, ctx: Context) -> StateFrame:
    return StateFrame(session=replace(session_view(StoredSession(session, ctx)), offers=[]))
