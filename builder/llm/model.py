"""Wraps a provider with retries, key redaction, truncation checks and cancellation."""

import random
import re
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from math import log2
from queue import Empty, SimpleQueue
from secrets import token_hex
from threading import Lock, Thread

from builder.llm.interface import (
    AbortSignal,
    CallDelta,
    ContextTooSmall,
    ModelMessage,
    ModelRequest,
    Provider,
    ProviderError,
    StopReason,
    StreamEnd,
    StreamEvent,
    TextDelta,
    ToolCall,
    Usage,
)
from builder.monitoring import metrics
from builder.progress import ProgressMonitor
from builder.resources.redaction import Redactor
from contract import limits
from contract.errors import Unavailable

POLL_SECONDS = 0.05
LONGEST_WAIT_SECONDS = 60
UNWATCHED = ProgressMonitor()


@dataclass(frozen=True)
class ModelReply:
    message: ModelMessage
    stop: StopReason
    usage: Usage

    @property
    def cut(self) -> bool:
        return self.stop == "length"


class Model:
    """A model that is ready to call. Threads may share it.

    `label` names it to the user, and `used` and `replies` count its tokens and replies. If `context_advice` is given, a
    prompt that the endpoint silently truncated is an error, which ends with that advice.
    """

    def __init__(
        self,
        provider: Provider,
        label: str = "scripted",
        *,
        redactor: Callable[[], Redactor] = Redactor,
        timeout: float = 180,
        tries: int = limits.MODEL_TRIES,
        backoff: float = 1,
        wider_context: str = "",
    ) -> None:
        self.provider, self.label = provider, label
        self.used, self.replies = Usage(), 0
        self._redactor, self._timeout, self._tries, self._backoff = redactor, timeout, tries, backoff
        self._counting, self._wider_context = Lock(), wider_context

    def reply(
        self,
        request: ModelRequest,
        monitor: ProgressMonitor = UNWATCHED,
        listen: Callable[[StreamEvent], None] = lambda event: None,
    ) -> ModelReply:
        """Gets one reply, which may be truncated. Prefer `converse` and `ask`, which never return a truncated one."""
        reply = self._retried(request, monitor, listen)
        read = reply.usage.input
        if self._wider_context and was_truncated(
            request, read, lambda again: self._retried(again, monitor).usage.input
        ):
            cause = f"read only {read:,} tokens of a longer prompt, so its answer was not used."
            raise ContextTooSmall(f"The model {self.label} {cause} {self._wider_context}")
        return reply

    def _retried(
        self,
        request: ModelRequest,
        monitor: ProgressMonitor,
        listen: Callable[[StreamEvent], None] = lambda event: None,
    ) -> ModelReply:
        redact = self._redactor()
        tried = count(1)
        while True:
            monitor.raise_if_stopped()
            try:
                with metrics.time_model_call():
                    return self._try(request, monitor, listen, redact)
            except ContextTooSmall as error:
                raise ContextTooSmall(self._says(error)) from None
            except ProviderError as error:
                tries = next(tried)
                wait = self._backoff * 2 ** (tries - 1) * random.uniform(0.75, 1) if error.wait is None else error.wait
                if not error.passing or tries >= self._tries or wait > LONGEST_WAIT_SECONDS:
                    raise Unavailable(self._says(error) + (f" Tried {tries} times." if tries > 1 else "")) from None
                monitor.progress(f"{self._says(error)} Trying again.")
                monitor.stopped.wait(wait)

    def others(self) -> list[str]:
        """Lists the models that the endpoint offers."""
        try:
            return sorted(self._redactor()(self.provider.models()))
        except (ProviderError, ContextTooSmall) as error:
            raise Unavailable(self._redactor().for_errors(f"The endpoint {error}")) from None

    def _says(self, error: Exception) -> str:
        return self._redactor().for_errors(f"The model {self.label} {error}")

    def _try(
        self, request: ModelRequest, monitor: ProgressMonitor, listen: Callable[[StreamEvent], None], redact: Redactor
    ) -> ModelReply:
        text: list[str] = []
        calls: dict[int, ToolCall] = {}
        size = 0
        with closing(self._events(request, monitor)) as events:
            for event in events:
                match event:
                    case TextDelta(""):
                        continue
                    case TextDelta():
                        text.append(event.text)
                        size += len(event.text)
                        event = TextDelta(redact(event.text))
                    case CallDelta():
                        call = calls.get(event.index) or ToolCall(event.id or f"call_{token_hex(6)}", "", "")
                        calls[event.index] = ToolCall(
                            call.id, call.name or event.name, call.arguments + event.arguments
                        )
                        size += len(event.arguments)
                if size > limits.MODEL_REPLY_CHARACTERS:
                    raise ProviderError(f"wrote more than the limit of {limits.MODEL_REPLY_CHARACTERS:,} characters.")
                listen(event)
                if isinstance(event, StreamEnd):
                    with self._counting:
                        self.used, self.replies = self.used + event.usage, self.replies + 1
                    metrics.record_tokens(event.usage.input, event.usage.output)
                    message = ModelMessage("assistant", "".join(text), [calls[index] for index in sorted(calls)])
                    return ModelReply(_redacted_message(message, redact), event.stop, event.usage)
        raise ProviderError("broke off before the end of its reply.", passing=True)

    def _events(self, request: ModelRequest, monitor: ProgressMonitor) -> Generator[StreamEvent, None, None]:
        """Streams the provider's events from a separate thread, so that a blocked read cannot delay a Stop."""
        line = AbortSignal()
        arrived: SimpleQueue[StreamEvent | Exception | None] = SimpleQueue()

        def pump() -> None:
            try:
                for event in self.provider.stream(request, line):
                    if line.dropped:
                        break
                    arrived.put(event)
            except Exception as error:
                arrived.put(error)
            arrived.put(None)

        Thread(target=pump, name="model", daemon=True).start()
        try:
            while (item := self._next(arrived, monitor)) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            line.drop()

    def _next(
        self, arrived: SimpleQueue[StreamEvent | Exception | None], monitor: ProgressMonitor
    ) -> StreamEvent | Exception | None:
        for _ in range(max(1, round(self._timeout / POLL_SECONDS))):
            monitor.raise_if_stopped()
            try:
                return arrived.get(timeout=POLL_SECONDS)
            except Empty:
                continue
        raise ProviderError(
            f"sent nothing for {self._timeout:g} seconds. If it is only slow, raise SAYFLOW_MODEL_TIMEOUT.",
            passing=True,
        )


def _redacted_message(message: ModelMessage, redact: Redactor) -> ModelMessage:
    calls = tuple(replace(call, arguments=redact(call.arguments)) for call in message.calls)
    return replace(message, text=redact(message.text), calls=calls)


SMALLEST_WINDOW = 1_000
# Each match is at least about one token: a few digits, a few CJK characters, or a word in any script.
PIECE = re.compile(r"\d{1,4}|[\u3040-\u9fff\uac00-\ud7af]{1,3}|\w[^\s!-@\[-`{-~]{0,15}")


def was_truncated(request: ModelRequest, read: int, count: Callable[[ModelRequest], int]) -> bool:
    """Detects that an endpoint silently dropped part of the prompt, as Ollama does.

    A token count that is too low, or equals a common window size, is checked by counting a longer prompt. That prompt
    starts differently, since some endpoints do not count a cached prefix.
    """
    if read < SMALLEST_WINDOW:
        return False
    least = 0.8 * sum(1 for _ in PIECE.finditer(request.text))
    fills_a_window = abs(read - 2 ** round(log2(read))) <= 8 and read < 4 * least
    if read >= least and not fills_a_window:
        return False
    again = count(replace(request, system=f"{token_hex(4)}\n{request.system}", max_tokens=16))
    return again == read or 0 < again < least
