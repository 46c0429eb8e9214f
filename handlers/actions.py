"""A turn's action: its type for the handler, and its echo for the chat."""

from typing import TypeVar

from contract import actions
from contract.cards import Card, NoticeCard, UserCard
from contract.keys import moved_notice
from contract.offers import LABELS
from contract.turn import Context, Turn

A = TypeVar("A")


def action_of(turn: Turn, kind: type[A]) -> A:
    if not isinstance(turn.action, kind):
        raise TypeError(f"the handler of {kind.__name__} was given {turn.action.kind}")
    return turn.action


def echo(turn: Turn, ctx: Context) -> list[Card]:
    """What the user typed. It is shown on acceptance, so that it outlasts a stop or a failure."""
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
        case actions.SubmitRequirements(goal=goal, answers=answers, examples=given):
            typed = [goal] if goal and goal != ctx.brief.goal else []
            text = "\n".join([*typed, *answers.values()]) or LABELS["submit_requirements"]
            return [UserCard(text=text, examples=given or [])]
        case actions.ProvideTestdata(examples=examples):
            return [UserCard(text="Test it on this" if examples else "Make up sample inputs", examples=examples)]
    return []
