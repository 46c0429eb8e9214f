"""Talking to models.

    model = app.models.get()                        # or .get(saved_name), or .planning(), which may be None
    request = Request(system="...", messages=[user("...")])

    converse(model, request, watch=watch).text      # text, with tools if given: see `loop`
    ask(model, request, SomeShape, watch=watch)     # a checked value: see `structured`
    model.used                                      # the tokens so far, also after a failure

Both raise `Stopped` when `monitor.stopped` is set, and `Unavailable`, with the cause in plain words, when the model
fails. In a test, `app.models.use(ScriptedProvider(...))` stands in for the endpoint: see `scripted`.
"""

from builder.llm.loop import Conversation, CutShort, OutOfTurns, converse, text_to
from builder.llm.model import Model, Reply
from builder.llm.models import Models, NotConnected
from builder.llm.port import Message, Request, ToolCall, Usage, assistant, user
from builder.llm.scripted import ScriptedProvider
from builder.llm.structured import BadAnswer, ask
from builder.llm.tools import Tool, ToolFailed

__all__ = [
    "BadAnswer",
    "Conversation",
    "CutShort",
    "Message",
    "Model",
    "Models",
    "NotConnected",
    "OutOfTurns",
    "Reply",
    "Request",
    "ScriptedProvider",
    "Tool",
    "ToolCall",
    "ToolFailed",
    "Usage",
    "ask",
    "assistant",
    "converse",
    "text_to",
    "user",
]
