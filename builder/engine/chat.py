"""What a run of a chat workflow knows of the turns before it, and what it leaves for the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from sqlalchemy import Connection

from builder.files.values import as_text
from builder.store import conversations
from builder.store.runs import RunResult
from contract import limits
from contract.runs import RunStatus
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import ANSWER, VariablesStep
from contract.workflow.model import Workflow
from contract.workflow.steps import walk

ANSWERED: tuple[RunStatus, ...] = ("succeeded", "partial_succeeded")


@dataclass(frozen=True)
class ChatHistory:
    """As it is made with no arguments, it is that of a first turn."""

    id: str = ""
    user: str = ""
    turn: int = 1
    exchanges: Sequence[tuple[str, str]] = ()
    variables: JsonObject = field(default_factory=dict)

    def names(self, workflow: Workflow) -> JsonObject:
        """`vars`, and in a chat `chat`. A later version may have other variables than the turn before had."""
        if workflow.chat is None:
            return {"vars": workflow.variables}
        return {
            "vars": workflow.variables | lasting(workflow, self.variables),
            "chat": {"history": self._history(), "turn": self.turn, "id": self.id, "user": self.user},
        }

    def then(self, message: str, answer: str, variables: JsonObject) -> "ChatHistory":
        return replace(self, turn=self.turn + 1, exchanges=[*self.exchanges, (message, answer)], variables=variables)

    def _history(self) -> list[Json]:
        history: list[Json] = []
        room = limits.HISTORY_CHARACTERS
        for message, answer in reversed(self.exchanges[-limits.HISTORY_TURNS :]):
            if (room := room - len(message) - len(answer)) < 0:
                break
            history += [{"role": "assistant", "content": answer}, {"role": "user", "content": message}]
        return history[::-1]


def lasting(workflow: Workflow, variables: Json) -> JsonObject:
    """Those that a step sets. Any other is a setting, and follows the version."""
    changing = {name for step in walk(workflow.steps) if isinstance(step, VariablesStep) for name in step.set}
    return {name: value for name, value in cast(JsonObject, variables).items() if name in changing}


def answer_in(outputs: JsonObject) -> str:
    return as_text(outputs.get(ANSWER, ""))


def saving(run_id: str, workflow: Workflow, ending: RunResult, variables: Json) -> Callable[[Connection], None] | None:
    """What the transaction that ends the run does for its conversation."""
    if workflow.chat is None or ending.status not in ANSWERED:
        return None
    answer, kept = answer_in(ending.outputs), lasting(workflow, variables)
    return lambda connection: conversations.answer(connection, run_id, answer, kept)


def past_of(connection: Connection, run_id: str) -> ChatHistory:
    """The same however often, and however late, the run is resumed."""
    if (place := conversations.position_of(connection, run_id)) is None:
        return ChatHistory()
    before = place.conversation_id, place.number
    return ChatHistory(
        id=place.conversation_id,
        user=place.end_user,
        turn=conversations.count_answered(connection, *before) + 1,
        exchanges=[
            (one.message, one.answer) for one in conversations.answered(connection, *before, limits.HISTORY_TURNS)
        ],
        variables=conversations.variables(connection, *before),
    )
