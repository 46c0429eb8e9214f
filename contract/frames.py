"""What travels between a session and its clients, over the socket or plain HTTP."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from contract.actions import Action
from contract.cards import Card
from contract.runs import StepEvent
from contract.shape import JsonObject, Shape
from contract.states import PcState, Phase
from contract.workflow.definition import Workflow
from contract.workflow.ops import Change
from contract.workflow.problems import Fault

RefusalCode: TypeAlias = Literal["malformed", "stale", "not_offered", "forbidden", "holds_key"]


class Submission(Shape):
    """The one message that a client sends."""

    id: str = Field(min_length=1, max_length=100, description="The client's own; a repeat does nothing.")
    version: int | None = Field(default=None, description="The session version seen. Only `stop` may leave it out.")
    action: Action
    store_key_as: str | None = Field(default=None, description="After `holds_key`: make the key a secret of this name.")
    send_key: bool = Field(default=False, description="After `holds_key`: send the text as it is.")


class Offer(Shape):
    action: str
    label: str
    primary: bool = False
    arguments: JsonObject = Field(default={}, description="Fields to send with it, such as the hash to approve.")


class SessionView(Shape):
    id: str
    workflow_id: str
    version: int
    state: PcState
    phase: Phase
    busy: bool = Field(description="A turn is under way; only `stop` is on offer.")
    offers: list[Offer]
    epoch: int = Field(description="A revert raises it, which voids the cards from before.")

    def offer(self, action: str) -> Offer | None:
        return next((offer for offer in self.offers if offer.action == action), None)


class NumberedFrame(Shape):
    """Stored, and numbered from 1 without gaps in its session."""

    seq: int = 0
    turn: int = 0


class CardFrame(NumberedFrame):
    kind: Literal["card"] = "card"
    epoch: int
    card: Card


class StateFrame(NumberedFrame):
    kind: Literal["state"] = "state"
    session: SessionView


class CanvasFrame(NumberedFrame):
    """The whole canvas; it replaces the one before."""

    kind: Literal["canvas"] = "canvas"
    revision: int
    hash: str
    draft: Workflow
    problems: list[Fault]
    ghost: Workflow | None = Field(description="The plan or repair that waits for approval.")
    changes: list[Change] = Field(description="From the draft to the ghost.")
    downstream: list[str]


class RunFrame(NumberedFrame):
    """Steps of a test run, in the order in which they happened."""

    kind: Literal["run"] = "run"
    run_id: str
    events: list[StepEvent]


class ProgressFrame(Shape):
    """Unstored: what the turn is doing now."""

    kind: Literal["progress"] = "progress"
    text: str


class DeltaFrame(Shape):
    """Unstored: the next piece of a reply."""

    kind: Literal["delta"] = "delta"
    text: str


class AcceptedFrame(Shape):
    """Unstored: the submission is on disk."""

    kind: Literal["accepted"] = "accepted"
    id: str
    repeat: bool = False


class RefusedFrame(Shape):
    """Unstored: the submission changed nothing."""

    kind: Literal["refused"] = "refused"
    id: str | None
    code: RefusalCode
    error: str
    session: SessionView
    schemas: JsonObject = Field(description="The JSON Schema of each action on offer.")


StoredFrame: TypeAlias = Annotated[CardFrame | StateFrame | CanvasFrame | RunFrame, Field(discriminator="kind")]
Frame: TypeAlias = Annotated[
    CardFrame | StateFrame | CanvasFrame | RunFrame | ProgressFrame | DeltaFrame | AcceptedFrame | RefusedFrame,
    Field(discriminator="kind"),
]
