"""Records every answer that a handler gets from `Env`, and plays those answers back in a replay."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, cast, get_type_hints

from pydantic import TypeAdapter, ValidationError

from contract.env import Env
from contract.errors import ModelFailed, SayflowError, Stopped, Unavailable, explain
from contract.recording import EnvCall
from contract.shape import digest, facts, jsonable

log = logging.getLogger(__name__)
PORTS: dict[str, type] = get_type_hints(Env)
SAVING = "store.commit"  # Recorded as if it were a port, when a result could not be saved.
FACTS = "facts-"  # begins a digest that leaves out Sayflow's own sentences


class Diverged(BaseException):
    """A replay differs from its recording. It is no `Exception`, so that nothing mistakes it for a failed turn."""


class _Port:
    """Stands in for one port of `Env`, and sends each call to `answer` with its name."""

    def __init__(self, name: str, answer: Callable[..., object]) -> None:
        self._name, self._answer = name, answer

    def __getattr__(self, method: str) -> Callable[..., object]:
        return partial(self._answer, self._name, method)


def _env(answer: Callable[..., object]) -> Env:
    return Env(**{name: cast(Any, _Port(name, answer)) for name in PORTS})


class Journal:
    """An `Env` that passes each call to the real port and records the answer."""

    def __init__(self, **ports: Callable[[], object]) -> None:
        """Each port is made when it is first asked, so that a failure to make it is an answer like any other."""
        self._port = cache(lambda name: ports[name]())
        self.asks: list[EnvCall] = []
        self.errors: list[Exception] = []
        self.env = _env(self._answer)

    def _answer(self, port: str, method: str, *arguments: object) -> object:
        ask = partial(EnvCall, port=f"{port}.{method}", question=_question(arguments))
        try:
            answer = getattr(self._port(port), method)(*arguments)
        except Stopped:
            raise
        except Exception as error:
            self.errors.append(error)
            self.asks.append(ask(failure=cause_of(error), model_failed=isinstance(error, ModelFailed)))
            raise _failure(self.asks[-1]) from error
        self.asks.append(ask(answer=jsonable(answer)))
        return answer

    def unsaved(self, error: Exception) -> Unavailable:
        """Records why the handler's result could not be saved, so that a replay fails at the same place."""
        self.asks.append(EnvCall(port=SAVING, question="", failure=cause_of(error)))
        return _failure(self.asks[-1])


def _failure(ask: EnvCall) -> Unavailable:
    return (ModelFailed if ask.model_failed else Unavailable)(ask.failure)


def cause_of(error: Exception) -> str:
    """The message to show for an error. An unexpected error is a bug, so it is logged and not quoted."""
    if isinstance(error, SayflowError):
        return str(error)
    log.error("A turn failed", exc_info=error)
    return f"Sayflow hit a fault of its own ({type(error).__name__}). Its log has the details."


class Playback:
    """An `Env` that answers from a recorded turn. Calls may come in any order, but their arguments must match."""

    def __init__(self, asks: Sequence[EnvCall], known: Mapping[str, Callable[..., object]]) -> None:
        """`known` answers, by port, the reads of the workspace that the turn did not record."""
        self._left, self._known = list(asks), known
        self.asks: list[EnvCall] = []
        self.env = _env(self._answer)

    def _answer(self, port: str, method: str, *arguments: object) -> object:
        name = f"{port}.{method}"
        read_again = reversed(self.asks) if _is_a_read(name) else ()
        ask = next((ask for ask in (*self._left, *read_again) if ask.port == name and _fits(ask, arguments)), None)
        if ask is None:
            return self._unrecorded(name, arguments)
        if ask in self._left:
            self._left.remove(ask)
        self.asks.append(ask)
        if ask.failure is not None:
            raise _failure(ask)
        try:
            return answer_of(ask)
        except ValidationError as error:
            raise Diverged(f"The recorded answer of {ask.port} cannot be read: {explain(error)}") from error

    def _unrecorded(self, name: str, arguments: Sequence[object]) -> object:
        if self._left and self._left[-1].port == SAVING:  # the turn was given up before it asked
            raise _failure(self._left[-1])
        if name in self._known:
            return self._known[name](*arguments)
        how = " with other arguments" if any(ask.port == name for ask in self._left) else ""
        raise Diverged(f"The handler now asks {name}{how}, and that answer was never recorded.")

    def unsaved(self) -> Unavailable | None:
        if not self._left or self._left[-1].port != SAVING:
            return None
        self.asks.append(self._left.pop())
        return _failure(self.asks[-1])

    def finish(self) -> None:
        if unused := [ask.port for ask in self._left if not _is_a_read(ask.port)]:
            raise Diverged(f"The recorded answer of {unused[0]} was never asked for.")


def _is_a_read(port: str) -> bool:
    """What a handler reads of the workspace, and how often, is not part of what happened."""
    return port.startswith("workspace.")


def _question(arguments: Sequence[object]) -> str:
    return FACTS + digest([facts(argument) for argument in arguments])


def _fits(ask: EnvCall, arguments: Sequence[object]) -> bool:
    if not ask.question:  # a key was taken out of the recording, and so out of the arguments
        return True
    if ask.question.startswith(FACTS):
        return ask.question == _question(arguments)
    # Release 0.1.0 digested sentences too, so another digest proves a difference only where there are none.
    whole = digest(jsonable(list(arguments)))
    return ask.question == whole or FACTS + whole != _question(arguments)


def answer_of(ask: EnvCall) -> object:
    return _answer_reader(*ask.port.split(".")).validate_python(ask.answer)


@cache
def _answer_reader(port: str, method: str) -> TypeAdapter[object]:
    return TypeAdapter(get_type_hints(getattr(PORTS[port], method))["return"])
