"""Tests that a model answers, that its context window fits Sayflow's prompts, and whether it uses tools."""

import time
from secrets import randbelow
from typing import Literal

from builder.llm.interface import ContextTooSmall, ModelRequest, user
from builder.llm.loop import converse
from builder.llm.model import Model, ModelReply
from builder.llm.parsing import without_thinking
from builder.llm.tools import Tool
from contract.errors import Unavailable
from contract.models import ModelTest

PROMPT_TOKENS, REPLY_TOKENS = 6000, 2000
ANSWER_TOKENS = 100
WORDS = PROMPT_TOKENS + REPLY_TOKENS - 2 * ANSWER_TOKENS
# Each is one token in any vocabulary.
FILLER = ("one", "day", "the", "old", "man", "and", "his", "dog", "went", "home")
NEEDED = f"a {PROMPT_TOKENS:,}-token prompt and its reply"


def check_model(model: Model, remedy: str) -> ModelTest:
    """Sends a short prompt and a long one. The long one also fills the room that a real reply would need."""
    started = time.monotonic()
    outcome, message = _run_checks(model)
    ok = outcome in ("ready", "unsure")
    return ModelTest(
        ok=ok,
        outcome=outcome,
        message=f"{message} {_check_tools(model)}" if ok else message,
        remedy=remedy if outcome in ("small_context", "unsure") else None,
        seconds=round(time.monotonic() - started, 2),
        tokens=model.used.total,
    )


def _run_checks(model: Model) -> tuple[Literal["ready", "failed", "small_context", "unsure"], str]:
    marker = str(100_000 + randbelow(900_000))
    filler = " ".join(FILLER * (WORDS // len(FILLER)))
    long = f"The code is {marker}.\n\n{filler}\n\nWhat is the code in the first line? Reply with the code alone."
    try:
        reply = model.reply(ModelRequest(messages=[user("Reply with the word OK.")], max_tokens=REPLY_TOKENS))
    except Unavailable as error:
        return "failed", str(error)
    if _is_blank(reply) or reply.stop == "refused":
        how = {"length": f"wrote no answer within {REPLY_TOKENS:,} tokens", "refused": "refused to answer"}
        return "failed", f"The model {model.label} was reached, but {how.get(reply.stop, 'answered with nothing')}."
    try:
        reply = model.reply(ModelRequest(messages=[user(long)], max_tokens=ANSWER_TOKENS))
    except ContextTooSmall as error:
        return "small_context", f"It answers, but has no room for {NEEDED}. {error}"
    except Unavailable as error:
        return "failed", f"It answers a short prompt, but not one as long as Sayflow's. {error}"
    if _is_blank(reply) and not reply.truncated:
        return "failed", "It answers a short prompt, but a long one with nothing."
    # An endpoint may drop the start or the middle of a long prompt. Only the token count reveals the latter.
    read, recalled = reply.usage.input, marker in reply.message.text
    if 0 < read < 0.95 * WORDS:
        return "small_context", (
            f"It answers, but silently read only {read:,} tokens of about {WORDS:,}, so it has no room for {NEEDED}."
        )
    if read or recalled:
        ready = f"The model {model.label} answers, and has room for {NEEDED}."
        weak = " It did not repeat a code from that prompt, so it may be too weak to plan."
        return "ready", ready if recalled or reply.truncated else ready + weak
    return "unsure", (
        "It answers, but did not repeat a code from the start of a long prompt, and does not say how much it read. "
        "Its context window may be too small."
    )


def _check_tools(model: Model) -> str:
    """Makes a tool round trip. A model that fails it can still plan and run the other model steps."""
    tool = Tool("get_code", "Gives the code.", {"type": "object", "properties": {}}, lambda _: "The code is 4721.")
    request = ModelRequest(messages=[user("Call get_code, then reply with the code.")], max_tokens=REPLY_TOKENS)
    try:
        messages = converse(model, request, tools=[tool], max_turns=3).messages
    except Unavailable as error:
        return f"It can plan, but failed the tool call that agent steps need. {error}"
    called = any(message.call_id and not message.failed for message in messages)
    return "It uses tools." if called else "It did not call a tool when asked to, so agent steps may not work."


def _is_blank(reply: ModelReply) -> bool:
    return not "".join(filter(str.isprintable, without_thinking(reply.message.text))).strip()
