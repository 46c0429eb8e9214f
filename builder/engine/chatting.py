"""What a run of a chat workflow knows of the turns before it."""

from dataclasses import dataclass, field

from contract.shape import Json, JsonObject
from contract.workflow.model import Workflow


@dataclass(frozen=True)
class Past:
    """As it is made with no arguments, it is that of a first turn."""

    id: str = ""
    user: str = ""
    turn: int = 1
    history: list[Json] = field(default_factory=list)
    variables: JsonObject = field(default_factory=dict)

    def names(self, workflow: Workflow) -> JsonObject:
        """`vars`, and in a chat `chat`. A later version may have other variables than the turn before had."""
        if workflow.chat is None:
            return {"vars": workflow.variables}
        return {
            "vars": {name: self.variables.get(name, first) for name, first in workflow.variables.items()},
            "chat": {"history": self.history, "turn": self.turn, "id": self.id, "user": self.user},
        }
