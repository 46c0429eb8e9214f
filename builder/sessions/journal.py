"""An `Env` that writes every answer down, and one that reads them back."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, cast, get_type_hints

from pydantic import TypeAdapter, ValidationError

from contract.env import Env
from contract.errors import ModelFailed, SayflowError, Stopped, Unavailable, explain
from contract.recording import Ask
from contract.shape import digest, plain

log = logging.getLogger(__name__)
PORTS: dict[str, type] = get_type_hints(Env)
SAVING = "store.commit"  # no port of `Env`: it is written down only when a result could not be saved


class Diverged(BaseException):
    """A replay left its recording. Not an `Exception`, so that nothing on the way up takes it for a failed turn."""


class _Port:
    """Stands in for one port of `Env`, and sends each call to `answer` with its name."""

    def __init__(self, name: str, answer: Callable[..., object]) -> None:
        self._name, self._answer = name, answer

    def __getattr__(self, method: str) -> Callable[..., object]:
        return partial(self._answer, self._name, method)


def _env(answer: Callable[..., object]) -> Env:
    return Env(**{name: cast(Any, _Port(name, answer)) for name in PORTS})


class Journal:
    """The handler gets each answer as it is written down, so that a replay gives it the same."""

    def __init__(self, **ports: Callable[[], object]) -> None:
        """Each port is made when it is first asked, so that a failure to make it is an answer like any other."""
        self._port = cache(lambda name: ports[name]())
        self.asks: list[Ask] = []
        self.errors: list[Exception] = []
        self.env = _env(self._answer)

    def _answer(self, port: str, method: str, *arguments: object) -> object:
        ask = partial(Ask, port=f"{port}.{method}", question=digest(plain(list(arguments))))
        try:
            answer = getattr(self._port(port), method)(*arguments)
        except Stopped:
            raise
        except Exception as error:
            self.errors.append(error)
            self.asks.append(ask(failure=cause_of(error), model_failed=isinstance(error, ModelFailed)))
            raise _failure(self.asks[-1]) from error
        self.asks.append(ask(answer=plain(answer)))
        return answer

    def unsaved(self, error: Exception) -> Unavailable:
        """Write down why the handler's result could not be saved, so that a replay gives up too."""
        self.asks.append(Ask(port=SAVING, question="", failure=cause_of(error)))
        return _failure(self.asks[-1])


def _failure(ask: Ask) -> Unavailable:
    return (ModelFailed if ask.model_failed else Unavailable)(ask.failure)


def cause_of(error: Exception) -> str:
    """What to tell the user. An error that was not meant for them is a bug, and is logged."""
    if isinstance(error, SayflowError):
        return str(error)
    log.error("A turn failed", exc_info=error)
    return f"Sayflow hit a fault of its own ({type(error).__name__}). Its log has the details."


class Playback:
    """The recorded answers, each once and in order."""

    def __init__(self, asks: Sequence[Ask]) -> None:
        self._left = list(asks)
        self.asks: list[Ask] = []
        self.env = _env(self._answer)

    def _answer(self, port: str, method: str, *arguments: object) -> object:
        ask = self._find(f"{port}.{method}", digest(plain(list(arguments))))
        self.asks.append(ask)
        if ask.failure is not None:
            raise _failure(ask)
        try:
            return answer_of(ask)
        except ValidationError as error:
            raise Diverged(f"The recorded answer of {ask.port} cannot be read: {explain(error)}") from error

    def _find(self, name: str, question: str) -> Ask:
        if not self._left:
            raise Diverged(f"The handler asked {name}, which was not recorded.")
        if self._left[0].port == SAVING:  # the turn was given up before it asked
            raise _failure(self._left[0])
        ask = self._left.pop(0)
        if ask.port != name:
            raise Diverged(f"The handler asked {name}, where the recording has {ask.port}.")
        if ask.question != question:
            raise Diverged(f"The handler asked {name} with other arguments than were recorded.")
        return ask

    def unsaved(self) -> Unavailable | None:
        if not self._left or self._left[-1].port != SAVING:
            return None
        self.asks.append(self._left.pop())
        return _failure(self.asks[-1])

    def finish(self) -> None:
        if self._left:
            raise Diverged(f"The recorded answer of {self._left[0].port} was never asked for.")


class LoosePlayback(Playback):
    """The recorded answers in any order, and not all of them; but never one that was given to another question."""

    def _find(self, name: str, question: str) -> Ask:
        read_again = self.asks if name.startswith("workspace.") else []
        for ask in (*self._left, *read_again):
            if (ask.port, ask.question) == (name, question):
                self._left = [other for other in self._left if other is not ask]
                return ask
        how = " with other arguments" if any(ask.port == name for ask in self._left) else ""
        raise Diverged(f"The handler now asks {name}{how}, and that answer was never recorded.")


def answer_of(ask: Ask) -> object:
    return _answer_reader(*ask.port.split(".")).validate_python(ask.answer)


@cache
def _answer_reader(port: str, method: str) -> TypeAdapter[object]:
    return TypeAdapter(get_type_hints(getattr(PORTS[port], method))["return"])
