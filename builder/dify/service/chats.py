"""Formats conversations for Dify's service API. A message and its task both have the id of their run."""

import re
from collections.abc import Callable, Iterator

from builder.dify.service import runs
from builder.dify.vocabulary import CHAT_MODE
from builder.files.formats import data_url, media_type
from builder.files.values import as_text
from builder.store.conversations import StoredConversation
from contract.files import NAME, file_bytes, files_in
from contract.publishing import ChatTurn
from contract.runs import Run, RunTotals, StepRecord
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import ANSWER_FILES
from contract.workflow.definition import Workflow

PRICES = (
    *(f"{side}_{price}" for side in ("prompt", "completion") for price in ("unit_price", "price_unit", "price")),
    "total_price",
)


def reply(turn: ChatTurn, run: Run, totals: RunTotals) -> JsonObject:
    """Formats a reply. Sayflow adds `status`, since a reply that was stopped or is waiting is incomplete."""
    more: JsonObject = {"mode": CHAT_MODE, "status": runs.STATUSES.get(turn.status, turn.status), "files": _files(run)}
    return {**_about(turn), "event": "message", "answer": turn.answer, "metadata": _metadata(run, totals), **more}


def failure(turn: ChatTurn) -> JsonObject:
    return _about(turn) | {"code": "completion_request_error", "message": turn.error, "status": 400}


def events(
    turn: ChatTurn,
    run: Run,
    workflow: Workflow,
    looks: Iterator[list[StepRecord]],
    said: Callable[[], str],
    at_rest: Callable[[], tuple[ChatTurn, Run, RunTotals]],
) -> Iterator[list[JsonObject]]:
    about, sent = _about(turn), ""
    yield [about | runs.started(run)]
    for batch in runs.node_events(run, workflow, looks):
        if not sent.startswith(text := said()):
            batch, sent = [*batch, _more(sent, text)], text
        yield [about | event for event in batch]
    turn, run, totals = at_rest()
    if turn.status == "failed":
        yield [about | runs.final_event(run, totals), failure(turn) | {"event": "error"}]
        return
    if turn.answer != sent and turn.status != "cancelled":
        yield [about | _more(sent, turn.answer)]
    end: JsonObject = {"event": "message_end", "metadata": _metadata(run, totals), "files": _files(run)}
    yield [about | end, about | runs.final_event(run, totals)]


def conversation(found: StoredConversation, workflow: Workflow) -> JsonObject:
    return {
        "id": found.id,
        "name": found.name,
        "inputs": found.inputs,
        "status": "normal",
        "introduction": _filled(workflow.chat.opening, found.inputs) if workflow.chat else "",
        "created_at": int(found.created_at.timestamp()),
        "updated_at": int(found.updated_at.timestamp()),
    }


def message(turn: ChatTurn, found: StoredConversation, run: Run | None) -> JsonObject:
    return {
        "id": turn.run_id,
        "conversation_id": found.id,
        "inputs": found.inputs,
        "query": turn.message,
        "answer": turn.answer,
        "status": "error" if turn.status == "failed" else "normal",
        "error": turn.error or None,
        "message_files": _files(run) if run else [],
        "feedback": None,
        "retriever_resources": [],
        "created_at": int(turn.at.timestamp()),
    }


def page(items: list[JsonObject], limit: int, has_more: bool) -> JsonObject:
    return {"limit": limit, "has_more": has_more, "data": [*items]}


def _files(run: Run) -> list[Json]:
    """Formats the answer's files. Dify signs an address for each; a `data:` address needs no key either."""
    listed: list[Json] = []
    for at, file in enumerate(files_in(run.outputs.get(ANSWER_FILES))):
        kind = media_type(data := file_bytes(file)) or "text/plain"
        family = kind.partition("/")[0] if kind.startswith(("image", "audio", "video")) else "document"
        about: JsonObject = {"id": f"{run.run_id}-{at}", "type": family, "filename": file[NAME], "mime_type": kind}
        about |= {"size": len(data), "url": data_url(kind, data)}
        listed.append(about | {"belongs_to": "assistant", "transfer_method": "tool_file"})
    return listed


def _filled(opening: str, inputs: JsonObject) -> str:
    return re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda found: as_text(inputs.get(found[1], found[0])), opening)


def _more(sent: str, text: str) -> JsonObject:
    """Returns the event that updates an answer. A retried model call starts over, which replaces the text."""
    if text.startswith(sent):
        return {"event": "message", "answer": text[len(sent) :]}
    return {"event": "message_replace", "answer": text}


def _about(turn: ChatTurn) -> JsonObject:
    names: JsonObject = dict.fromkeys(("id", "task_id", "message_id"), turn.run_id)
    return names | {"conversation_id": turn.conversation_id, "created_at": int(turn.at.timestamp())}


def _metadata(run: Run, totals: RunTotals) -> JsonObject:
    """Formats usage. Clients require prices, which Sayflow does not know, so they are zero."""
    read, written = totals.input_tokens, totals.output_tokens
    usage: JsonObject = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    usage |= {**dict.fromkeys(PRICES, "0"), "currency": "USD", "latency": runs.outcome(run, totals)["elapsed_time"]}
    return {"usage": usage, "retriever_resources": []}
