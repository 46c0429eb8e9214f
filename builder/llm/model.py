"""Wraps a provider with retries, key redaction, truncation checks and cancellation."""

import random
import re
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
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
    StreamListener,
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
MAX_WAIT_SECONDS = 60
MIN_CONTEXT_WINDOW = 1_000
# Each match is at least about one token: a few digits, a few CJK characters, or a word in any script.
TOKEN_LIKE = re.compile(r"\d{1,4}|[\u3040-\u9fff\uac00-\ud7af]{1,3}|\w[^\s!-@\[-`{-~]{0,15}")
NO_MONITOR = ProgressMonitor()


@dataclass(frozen=True)
class ModelReply:
    message: ModelMessage
    stop: StopReason
    usage: Usage

    @property
    def truncated(self) -> bool:
        return self.stop == "length"


class Model:
    """A model that is ready to call. Threads may share it.

    `label` names it to the user, and `used` and `replies` count its tokens and replies. If `context_advice` is given, a
    prompt that the endpoint silently truncated is an error, which ends with that advice.
    """

    def __init__(
        self,
        provider: Provider,
        label: str = "model",
        *,
        redactor: Callable[[], Redactor] = Redactor,
        timeout: float = 180,
        tries: int = limits.MODEL_TRIES,
        backoff: float = 1,
        context_advice: str = "",
    ) -> None:
        self.provider, self.label = provider, label
        self.used, self.replies = Usage(), 0
        self._redactor, self._timeout, self._tries, self._backoff = redactor, timeout, tries, backoff
        self._lock, self._context_advice = Lock(), context_advice

    def reply(
        self, request: ModelRequest, monitor: ProgressMonitor = NO_MONITOR, listen: StreamListener = lambda event: None
    ) -> ModelReply:
        """Gets one reply, which may be truncated. Prefer `converse` and `ask`, which never return a truncated one."""
        reply = self._with_retries(request, monitor, listen)
        read = reply.usage.input
        if self._context_advice and self._was_truncated(request, read, monitor):
            cause = f"read only {read:,} tokens of a longer prompt, so its answer was not used."
            raise ContextTooSmall(f"The model {self.label} {cause} {self._context_advice}")
        return reply

    def _was_truncated(self, request: ModelRequest, read: int, monitor: ProgressMonitor) -> bool:
        """Detects that the endpoint silently dropped part of the prompt, as Ollama does.

        A token count that is too low, or equals a common window size, is checked by counting a longer prompt. That
        prompt starts differently, since some endpoints do not count a cached prefix.
        """
        if read < MIN_CONTEXT_WINDOW:
            return False
        least = 0.8 * sum(1 for _ in TOKEN_LIKE.finditer(request.text))
        fills_a_window = abs(read - 2 ** round(log2(read))) <= 8 and read < 4 * least
        if read >= least and not fills_a_window:
            return False
        longer = replace(request, system=f"{token_hex(4)}\n{request.system}", max_tokens=16)
        again = self._with_retries(longer, monitor, lambda event: None).usage.input
        return again == read or 0 < again < least

    def _with_retries(self, request: ModelRequest, monitor: ProgressMonitor, listen: StreamListener) -> ModelReply:
        redact, tries = self._redactor(), 0
        while True:
            monitor.raise_if_stopped()
            try:
                with metrics.time_model_call():
                    return self._attempt(request, monitor, listen, redact)
            except ContextTooSmall as error:
                raise ContextTooSmall(self._message_for(error)) from None
            except ProviderError as error:
                message, tries = self._message_for(error), tries + 1
                backoff = self._backoff * 2 ** (tries - 1) * random.uniform(0.75, 1)
                wait = backoff if error.retry_after is None else error.retry_after
                if not error.transient or tries >= self._tries or wait > MAX_WAIT_SECONDS:
                    raise Unavailable(message + (f" Tried {tries} times." if tries > 1 else "")) from None
                monitor.progress(f"{message} Trying again.")
                monitor.stopped.wait(wait)

    def list_models(self) -> list[str]:
        """Lists the models that the endpoint offers."""
        try:
            return sorted(self._redactor()(self.provider.models()))
        except (ProviderError, ContextTooSmall) as error:
            raise Unavailable(self._redactor().for_errors(f"The endpoint {error}")) from None

    def _message_for(self, error: Exception) -> str:
        return self._redactor().for_errors(f"The model {self.label} {error}")

    def _attempt(
        self, request: ModelRequest, monitor: ProgressMonitor, listen: StreamListener, redact: Redactor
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
                        name, arguments = call.name or event.name, call.arguments + event.arguments
                        calls[event.index] = ToolCall(call.id, name, arguments)
                        size += len(event.arguments)
                if size > limits.MODEL_REPLY_CHARACTERS:
                    raise ProviderError(f"wrote more than the limit of {limits.MODEL_REPLY_CHARACTERS:,} characters.")
                listen(event)
                if isinstance(event, StreamEnd):
                    with self._lock:
                        self.used, self.replies = self.used + event.usage, self.replies + 1
                    metrics.record_tokens(event.usage.input, event.usage.output)
                    made = tuple(replace(calls[at], arguments=redact(calls[at].arguments)) for at in sorted(calls))
                    return ModelReply(ModelMessage("assistant", redact("".join(text)), made), event.stop, event.usage)
        raise ProviderError("broke off before the end of its reply.", transient=True)

    def _events(self, request: ModelRequest, monitor: ProgressMonitor) -> Generator[StreamEvent, None, None]:
        """Streams the provider's events from a separate thread, so that a blocked read cannot delay a Stop."""
        signal = AbortSignal()
        arrived: SimpleQueue[StreamEvent | Exception | None] = SimpleQueue()

        def pump() -> None:
            try:
                for event in self.provider.stream(request, signal):
                    if signal.aborted:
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
            signal.abort()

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
            transient=True,
        )
