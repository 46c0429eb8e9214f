"""One turn, with no storage: the part of the runner that a replay shares."""

from dataclasses import dataclass

from builder.sessions.journal import cause_of
from contract.actions import Proceed
from contract.env import Env
from contract.errors import ModelFailed, Stopped
from contract.moves import follow
from contract.states import WORKING
from contract.turn import Context, Session, StepResult, Turn
from handlers import HANDLERS
from handlers.steering import failed


@dataclass(frozen=True)
class Advance:
    result: StepResult
    session: Session
    next_turn: Turn | None
    """The turn that follows by itself, if the session does not come to rest."""


def advance(env: Env, turn: Turn, session: Session, ctx: Context) -> Advance:
    try:
        result = HANDLERS[session.state](env, turn, session, ctx)
        state = follow(session.state, turn.action.kind, result.move)
    except Stopped:
        raise
    except Exception as error:
        result = failed(session, ctx, cause_of(error), model_failed=isinstance(error, ModelFailed))
        state = follow(session.state, "stop", result.move)
    action = Proceed() if state in WORKING else result.then
    next_turn = Turn(number=turn.number + 1, actor=turn.actor, action=action, automatic=True) if action else None
    return Advance(result, session.model_copy(update={"state": state}), next_turn)
