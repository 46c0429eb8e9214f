"""Runs one turn's handler and follows the state machine. It stores nothing, so a replay uses it too."""

from dataclasses import dataclass

from builder.sessions.journal import cause_of
from contract.actions import Proceed, ProvideTestdata, Restore
from contract.effects import SaveDraft
from contract.env import Env
from contract.errors import ModelFailed, Stopped, refusing_invalid
from contract.machine import follow
from contract.recording import Graph
from contract.shape import replace, without_defaults
from contract.states import WORKING
from contract.turn import Context, Session, Staged, StepResult, Turn
from contract.workflow.definition import Workflow
from contract.workspace import Draft
from handlers import HANDLERS
from handlers.messages import failed


@dataclass(frozen=True)
class Advance:
    result: StepResult
    session: Session
    next_turn: Turn | None
    """The turn that follows by itself, if the session does not come to rest."""
    redraws: bool
    """Whether the canvas changes."""


def advance(env: Env, turn: Turn, session: Session, ctx: Context) -> Advance:
    try:
        result = HANDLERS[session.state](env, turn, session, ctx)
        _check_readable(result, ctx)
        return _advanced(follow(session, result.context, turn.action.kind, result.move), turn, ctx, result)
    except Stopped:
        raise
    except Exception as error:
        return give_up(turn, session, ctx, error)


def give_up(turn: Turn, session: Session, ctx: Context, error: Exception) -> Advance:
    """Ends a turn that could not finish with an error card, and changes nothing else."""
    result = failed(session, ctx, cause_of(error), model_failed=isinstance(error, ModelFailed))
    return _advanced(follow(session, result.context, "stop", result.move), turn, ctx, result)


def _check_readable(result: StepResult, before: Context) -> None:
    """Validates the workflows to be stored. A copy skips validation, and an unreadable one would lock its session."""
    made = [effect.workflow for effect in result.effects if isinstance(effect, SaveDraft)]
    if (staged := result.context.staged) and staged != before.staged:
        made.append(staged.plan.workflow)
    for workflow in made:
        with refusing_invalid("The workflow cannot be kept like that"):
            Workflow.model_validate(without_defaults(workflow))


def _advanced(session: Session, turn: Turn, ctx: Context, result: StepResult) -> Advance:
    action = Proceed() if session.state in WORKING else result.then
    next_turn = Turn(number=turn.number + 1, actor=turn.actor, action=action, automatic=True) if action else None
    # These actions can find that another session has changed the draft, so the canvas is sent again.
    may_be_stale = turn.action.kind in ("edit_draft", "refresh_draft")
    if isinstance(turn.action, ProvideTestdata) or (isinstance(turn.action, Restore) and turn.action.base is not None):
        may_be_stale = result.move == "stay"
    saves = any(isinstance(effect, SaveDraft) for effect in result.effects)
    redraws = may_be_stale or saves or _drawn(result.context) != _drawn(ctx)
    return Advance(result, session, next_turn, redraws)


def _drawn(ctx: Context) -> Staged | None:
    return replace(ctx.staged, confirmed=False, replaces_confirmed=False) if ctx.staged else None


def graph(draft: Draft, ctx: Context) -> Graph:
    return Graph(draft=draft, ghost=ctx.staged.plan.workflow if ctx.staged else None)
