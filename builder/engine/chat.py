"""Gives a run of a chat workflow the earlier turns of its conversation, and saves its answer for the next turn."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from sqlalchemy import Connection

from builder.files.values import as_text
from builder.store import conversations, runs
from builder.store.runs import RunResult
from builder.store.values import Values
from contract import limits
from contract.files import file_size, files_in
from contract.runs import RunStatus
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import ANSWER, VariablesStep
from contract.workflow.definition import Workflow
from contract.workflow.steps import walk

ANSWERED: tuple[RunStatus, ...] = ("succeeded", "partial_succeeded")


@dataclass(frozen=True)
class ChatHistory:
    """The defaults describe a first turn."""

    id: str = ""
    user: str = ""
    turn: int = 1
    exchanges: Sequence[tuple[str, str]] = ()
    variables: JsonObject = field(default_factory=dict)
    files: Sequence[JsonObject] = ()
    """For each of the latest exchanges, its inputs that hold files."""

    def names(self, workflow: Workflow) -> JsonObject:
        """Returns the template names `vars` and `chat`. A newer version may declare other variables."""
        if workflow.chat is None:
            return {"vars": workflow.variables}
        return {
            "vars": workflow.variables | persistent_variables(workflow, self.variables),
            "chat": {"history": self._messages(), "turn": self.turn, "id": self.id, "user": self.user},
        }

    def with_turn(self, message: str, answer: str, variables: JsonObject, inputs: JsonObject) -> "ChatHistory":
        exchanges, files = [*self.exchanges, (message, answer)], [*self.files, _with_files(inputs)]
        return replace(self, turn=self.turn + 1, exchanges=exchanges, variables=variables, files=files)

    def new_files(self, inputs: Collection[str]) -> Iterator[tuple[str, list[dict[str, str]]]]:
        """Yields each message, the latest first, with the files in these inputs that the message before lacked."""
        held = [list(files_in([one[name] for name in one if name in inputs])) for one in reversed(self.files)]
        for (message, _), now, before in zip(reversed(self.exchanges), held, [*held[1:], []], strict=False):
            yield message, [file for file in now if file not in before]

    def _messages(self) -> list[Json]:
        history: list[Json] = []
        room = limits.HISTORY_CHARACTERS
        for message, answer in reversed(self.exchanges[-limits.HISTORY_TURNS :]):
            if (room := room - len(message) - len(answer)) < 0:
                break
            history += [{"role": "assistant", "content": answer}, {"role": "user", "content": message}]
        return history[::-1]


def persistent_variables(workflow: Workflow, variables: Json) -> JsonObject:
    """Returns the variables that a step sets. The others are settings, which come from the workflow's version."""
    changing = {name for step in walk(workflow.steps) if isinstance(step, VariablesStep) for name in step.set}
    return {name: value for name, value in cast(JsonObject, variables).items() if name in changing}


def answer_in(outputs: JsonObject) -> str:
    return as_text(outputs.get(ANSWER, ""))


def turn_saver(
    run_id: str, workflow: Workflow, result: RunResult, variables: Json
) -> Callable[[Connection], None] | None:
    """Returns the write that saves the answer, for the transaction that ends the run."""
    if workflow.chat is None or result.status not in ANSWERED:
        return None
    answer, kept = answer_in(result.outputs), persistent_variables(workflow, variables)
    return lambda connection: conversations.answer(connection, run_id, answer, kept)


def load_history(connection: Connection, run_id: str, workflow: Workflow) -> ChatHistory:
    """Returns the same history each time that the run is resumed."""
    if (position := conversations.position_of(connection, run_id)) is None:
        return ChatHistory()
    before = position.conversation_id, position.number
    answered = conversations.answered(connection, *before, limits.HISTORY_TURNS)
    files = _latest_files(connection, [one.run_id for one in answered]) if workflow.file_inputs() else ()
    return ChatHistory(
        id=position.conversation_id,
        user=position.end_user,
        turn=conversations.count_answered(connection, *before) + 1,
        exchanges=[(one.message, one.answer) for one in answered],
        variables=conversations.variables(connection, *before),
        files=list(files)[::-1],
    )


def _latest_files(connection: Connection, run_ids: list[str]) -> Iterator[JsonObject]:
    """Yields the files of each run, the latest first, until they would take too much memory."""
    values, sizes = Values(connection), dict[tuple[str, ...], int]()
    for run_id in reversed(run_ids):
        stored = runs.find(connection, run_id, values=values)
        yield (files := _with_files(stored.run.inputs if stored else {}))
        sizes |= {tuple(file.values()): file_size(file) for file in files_in(files)}
        if sum(sizes.values()) > limits.UPLOAD_BYTES:
            return


def _with_files(inputs: JsonObject) -> JsonObject:
    return {name: value for name, value in inputs.items() if any(files_in(value))}
