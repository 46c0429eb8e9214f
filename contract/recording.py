"""A session as a file: each turn, what the world answered, and what came out."""

from typing import Literal

from pydantic import Field

from contract.cards import Card
from contract.effects import Effect
from contract.shape import Json, Shape
from contract.states import PcState
from contract.turn import Session, Turn

FORMAT = 1


class Ask(Shape):
    """One question put to `env`, and its answer."""

    port: str = Field(description="Such as `planner.plan`.")
    question: str = Field(description="A digest of the arguments.")
    answer: Json = None
    failure: str | None = Field(default=None, description="Why there was no answer.")
    model_failed: bool = False


class Outcome(Shape):
    state: PcState
    cards: list[Card] = []
    effects: list[Effect] = []


class RecordedTurn(Shape):
    turn: Turn
    asks: list[Ask] = []
    outcome: Outcome | None = Field(default=None, description="Absent when it was stopped or has not finished.")


class Recording(Shape):
    sayflow_recording: Literal[1]
    session: Session
    turns: list[RecordedTurn]


class Divergence(Shape):
    """The first place where a replay went another way."""

    turn: int
    state: PcState
    message: str
