"""Wraps a provider with retries, key redaction, truncation checks and cancellation."""

import asyncio
import random
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import log2
from queue import Empty, SimpleQueue
from secrets import token_hex
from threading import Lock, Thread
from typing import TypeVar

from builder.files.notes import note
from builder.llm.interface import (
    BROKE_OFF,
    ContextTooSmall,
    ModelMessage,
    ModelRequest,
    Provider,
    ProviderError,
    StopReason,
    StreamEnd,
    StreamEvent,
    StreamListener,
    StreamStart,
    TextDelta,
    ToolCall,
    Usage,
)
from builder.monitoring import metrics
from builder.progress import ProgressMonitor
from builder.resources.redaction import Redactor
from contract import limits
from contract.errors import Unavailable

T = TypeVar("T")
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
        tries: int = limits.MODEL_TRIES,
        backoff: float = 1,
        context_advice: str = "",
    ) -> None:
        self.provider, self.label = provider, label
        self.used, self.replies = Usage(), 0
        self._redactor, self._tries, self._backoff = redactor, tries, backoff
        self._lock, self._context_advice = Lock(), context_advice

    def reply(
        self, request: ModelRequest, monitor: ProgressMonitor = NO_MONITOR, listen: StreamListener = lambda event: None
    ) -> ModelReply:
        """Gets one reply, which may be truncated. Prefer `converse` and `ask`, which never return a truncated one."""
        try:
            return self._whole_reply(request, monitor, listen)
        except ProviderError as error:
            messages = list(map(_without_optional_pictures, request.messages))
            if error.transient or messages == list(request.messages):
                raise
        reply = self._whole_reply(replace(request, messages=messages), monitor, listen)
        left = [one.name for message in request.messages for one in message.pictures if one.is_optional]
        note(f"The model {self.label} refused the pictures, so it answered without {'; '.join(dict.fromkeys(left))}.")
        return reply

    def _whole_reply(self, request: ModelRequest, monitor: ProgressMonitor, listen: StreamListener) -> ModelReply:
        reply = self._with_retries(partial(self._attempt, request, monitor, listen), monitor)
        read = reply.usage.input
        if self._context_advice and self._was_truncated(request, read, monitor):
            cause = f"read only {read:,} tokens of a longer prompt, so its answer was not used."
            raise ContextTooSmall(f"The model {self.label} {cause} {self._context_advice}")
        return reply

    def call(self, work: Callable[[], Awaitable[T]], monitor: ProgressMonitor) -> T:
        """Gets something other than a reply, such as embeddings, with the same retries and Stop."""
        return self._with_retries(lambda: _in_thread(lambda emit: work(), monitor), monitor)

    def _was_truncated(self, request: ModelRequest, read: int, monitor: ProgressMonitor) -> bool:
        """Detects that the endpoint silently dropped part of the prompt, as Ollama does.

        A token count that is too low, or equals a common window size, is checked by counting a longer prompt. That
        prompt starts differently, since some endpoints do not count a cached prefix.
        """
        if read < MIN_CONTEXT_WINDOW:
            return False
        least = 0.8 * sum(1 for _ in TOKEN_LIKE.finditer(request.text))
        fills_a_window = abs(read - 2 ** round(log2(read))) <= 8 and (read < 4 * least or request.has_pictures)
        if read >= least and not fills_a_window:
            return False
        longer = replace(request, system=f"{token_hex(4)}\n{request.system}", max_tokens=16)
        again = self._with_retries(partial(self._attempt, longer, monitor, lambda event: None), monitor).usage.input
        return again == read or 0 < again < least

    def _with_retries(self, attempt: Callable[[], T], monitor: ProgressMonitor) -> T:
        tries = 0
        while True:
            monitor.raise_if_stopped()
            try:
                with metrics.time_model_call():
                    return attempt()
            except ProviderError as error:
                message, tries = self._redactor().for_errors(f"The model {self.label} {error}"), tries + 1
                backoff = self._backoff * 2 ** (tries - 1) * random.uniform(0.75, 1)
                wait = backoff if error.retry_after is None else error.retry_after
                if not error.transient or tries >= self._tries or wait > MAX_WAIT_SECONDS:
                    advice = self._context_advice if isinstance(error, ContextTooSmall) else ""
                    tried = f"Tried {tries} times." if tries > 1 else ""
                    raise type(error)(" ".join(filter(None, [message, advice, tried])), error.transient) from None
                monitor.progress(f"{message} Trying again.")
                monitor.stopped.wait(wait)

    def list_models(self) -> list[str]:
        """Lists the models that the endpoint offers."""
        try:
            return sorted(self._redactor()(_in_thread(lambda emit: self.provider.models(), NO_MONITOR)))
        except ProviderError as error:
            raise Unavailable(self._redactor().for_errors(f"The endpoint {error}")) from None

    def _attempt(self, request: ModelRequest, monitor: ProgressMonitor, listen: StreamListener) -> ModelReply:
        events: list[StreamEvent] = []
        size, redact = 0, self._redactor()

        def receive(event: StreamEvent) -> None:
            nonlocal size
            if isinstance(event, StreamStart):
                events.clear()
            size += len(event.text) if isinstance(event, TextDelta) else 0
            if size > limits.MODEL_REPLY_CHARACTERS:
                raise ProviderError(f"wrote more than the limit of {limits.MODEL_REPLY_CHARACTERS:,} characters.")
            events.append(event)
            listen(TextDelta(redact(event.text)) if isinstance(event, TextDelta) else event)

        _in_thread(partial(self.provider.stream, request), monitor, receive)
        if not events or not isinstance(end := events[-1], StreamEnd):
            raise ProviderError(BROKE_OFF, transient=True)
        with self._lock:
            self.used, self.replies = self.used + end.usage, self.replies + 1
        metrics.record_tokens(end.usage.input, end.usage.output)
        text = redact("".join(event.text for event in events if isinstance(event, TextDelta)))
        calls = tuple(replace(call, arguments=redact(call.arguments)) for call in events if isinstance(call, ToolCall))
        return ModelReply(ModelMessage("assistant", text, calls, original=redact(end.original)), end.stop, end.usage)


def _without_optional_pictures(message: ModelMessage) -> ModelMessage:
    if not (left := "; ".join(one.name for one in message.pictures if one.is_optional)):
        return message
    text = f"{message.text}\n\nThese pictures could not be attached. Say so if the answer needs them: {left}"
    return replace(message, text=text, pictures=[one for one in message.pictures if not one.is_optional])


def _in_thread(
    work: Callable[[StreamListener], Awaitable[T]], monitor: ProgressMonitor, listen: StreamListener = lambda _: None
) -> T:
    """Awaits `work` in another thread, and hears its events in this one. Leaving early cancels it, which hangs up."""
    arrived: SimpleQueue[StreamEvent | asyncio.Future[T]] = SimpleQueue()
    loop = asyncio.new_event_loop()
    task = asyncio.ensure_future(work(arrived.put), loop=loop)
    task.add_done_callback(arrived.put)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):  # It cleans up and closes the loop.
            loop.run_until_complete(asyncio.gather(task, return_exceptions=True))

    Thread(target=run, name="model", daemon=True).start()
    try:
        while True:
            monitor.raise_if_stopped()
            with suppress(Empty):
                if isinstance(event := arrived.get(timeout=POLL_SECONDS), asyncio.Future):
                    return event.result()
                listen(event)
    finally:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(task.cancel)
