"""Helpers for a turn's action: narrowing its type, and echoing it in the chat."""

from typing import TypeVar

from contract import actions
from contract.cards import Card, NoticeCard, UserCard
from contract.key_detection import moved_notice
from contract.machine import LABELS
from contract.turn import Context, Turn
from contract.wording import SAMPLES_REQUEST

A = TypeVar("A")


def action_of(turn: Turn, kind: type[A]) -> A:
    if not isinstance(turn.action, kind):
        raise TypeError(f"the handler of {kind.__name__} was given {turn.action.kind}")
    return turn.action


def echo(turn: Turn, ctx: Context) -> list[Card]:
    """The cards that show what the user sent. They are stored on acceptance, so they survive a stop or a failure."""
    return [*_typed(turn, ctx), *(NoticeCard(text=moved_notice(name)) for name in turn.moved_keys)]


def _typed(turn: Turn, ctx: Context) -> list[Card]:
    if turn.automatic:
        return []
    match turn.action:
        case (
            actions.SendGoal(goal=text, examples=examples) | actions.ContinueAdjusting(request=text, examples=examples)
        ):
            return [UserCard(text=text, examples=examples)]
        case actions.Say(text=text) | actions.Revise(request=text) | actions.RetryAfterRevert(request=str(text)):
            return [UserCard(text=text)]
        case actions.SubmitRequirements(examples=given):
            text = "\n".join(_entered(turn.action, ctx)) or LABELS["submit_requirements"]
            return [UserCard(text=text, examples=given or [])]
        case actions.ProvideTestdata(examples=examples):
            return [UserCard(text="Test it on this" if examples else SAMPLES_REQUEST, examples=examples)]
    return []


def has_no_words(action: actions.Action, ctx: Context) -> bool:
    """Whether it is a form that was sent with nothing typed, so that its echo is in Sayflow's words."""
    if isinstance(action, actions.SubmitRequirements):
        return not _entered(action, ctx)
    return isinstance(action, actions.ProvideTestdata)


def _entered(form: actions.SubmitRequirements, ctx: Context) -> list[str]:
    goal = [form.goal] if form.goal and form.goal != ctx.plan.brief.goal else []
    return [*goal, *form.answers.values()]
