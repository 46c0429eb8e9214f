"""Running a recording through the real handlers, with every answer taken from the recording."""

import difflib
import json

from builder.sessions.advance import advance
from builder.sessions.journal import Diverged, Playback
from contract.offers import refusal
from contract.recording import Divergence, Outcome, RecordedTurn, Recording
from contract.shape import Shape, brief
from contract.turn import Context, Session, Turn
from handlers.actions import echo

DIFF_LINES = 30


def replay(recording: Recording) -> Divergence | None:
    """The first difference, if there is one."""
    session, ctx = recording.session, Context()
    due: Turn | None = None
    for recorded in recording.turns:
        try:
            _check_order(recorded.turn, due, session, ctx)
            session, ctx, due = _play(recorded, session, ctx)
        except Diverged as difference:
            return Divergence(turn=recorded.turn.number, state=session.state, message=str(difference))
    return None


def _check_order(turn: Turn, due: Turn | None, session: Session, ctx: Context) -> None:
    if turn.automatic:
        if turn != due:
            now = f"goes on with {due.action.kind}" if due else "waits for the user"
            raise Diverged(f"The recording goes on by itself with {turn.action.kind}, but the session now {now}.")
    elif why := refusal(turn.action, session.state, ctx, busy=due is not None):
        raise Diverged(f"The recorded {turn.action.kind} is now refused: {why}")


def _play(recorded: RecordedTurn, session: Session, ctx: Context) -> tuple[Session, Context, Turn | None]:
    if recorded.outcome is None:
        return session, ctx, recorded.turn  # still under way, so only a stop can follow
    playback = Playback(recorded.asks)
    done = advance(playback.env, recorded.turn, session, ctx)
    playback.finish()
    cards = [*echo(recorded.turn, ctx), *done.result.cards]
    outcome = Outcome(state=done.session.state, cards=cards, effects=done.result.effects)
    if outcome != recorded.outcome:
        raise Diverged(f"The outcome differs:\n{_diff(recorded.outcome, outcome)}")
    return done.session, done.result.context, done.next_turn


def _diff(recorded: Shape, now: Shape) -> str:
    before, after = (json.dumps(brief(shape), indent=1, ensure_ascii=False).splitlines() for shape in (recorded, now))
    return "\n".join(list(difflib.unified_diff(before, after, "recorded", "now", n=2, lineterm=""))[:DIFF_LINES])
