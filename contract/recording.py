"""The shapes of a recording: each turn, the answers that its handler got, and its outcome."""

from typing import Literal

from pydantic import Field

from contract.cards import Card
from contract.effects import Effect
from contract.frames import StoredFrame
from contract.runs import Verdict
from contract.shape import Json, Shape
from contract.states import PcState
from contract.turn import Session, Turn
from contract.workflow.definition import Workflow
from contract.workspace import Draft

FORMAT = 1


class EnvCall(Shape):
    """One question put to `env`, and its answer."""

    port: str = Field(description="Such as `planner.plan`.")
    question: str = Field(description="A digest of the arguments' facts.")
    answer: Json = None
    failure: str | None = Field(default=None, description="Why there was no answer.")
    model_failed: bool = False


class Graph(Shape):
    """What the canvas shows."""

    draft: Draft
    ghost: Workflow | None = Field(default=None, description="The plan or repair that waits for approval.")


class TurnOutcome(Shape):
    state: PcState
    epoch: int = 0
    cards: list[Card] = []
    effects: list[Effect] = []
    graph: Graph | None = Field(default=None, description="Absent when the canvas stayed as it was.")


class RecordedTurn(Shape):
    turn: Turn
    asks: list[EnvCall] = []
    outcome: TurnOutcome | None = Field(default=None, description="Absent when it was stopped or has not finished.")


class Recording(Shape):
    sayflow_recording: Literal[1]
    session: Session
    start: Draft = Draft.model_construct()
    turns: list[RecordedTurn]


class Divergence(Shape):
    """The first place where a replay went another way."""

    turn: int
    state: PcState
    message: str


class OpenedRecording(Shape):
    """A recording, opened: the frames that show it, and how its replay went."""

    frames: list[StoredFrame]
    divergence: Divergence | None


class VerdictComparison(Shape):
    """The verdict that one of the user's turns led to, then and with today's planner."""

    turn: int
    recorded: Verdict
    now: Verdict | None = Field(description="Absent when it did not come to a test.")
    notes: list[str] = Field(description="Where the conversation took another way.")
