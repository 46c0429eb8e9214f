import json
import re
from dataclasses import replace
from functools import partial
from typing import cast
from urllib.parse import quote, unquote, urlsplit

from builder.engine.connectors.credentials import HIDDEN, TokenCipher, concealed, is_credential, with_tokens
from builder.engine.connectors.gateway import Exchange
from builder.engine.connectors.http_bodies import encoded, query_of
from builder.engine.connectors.http_messages import (
    BUSY,
    GATEWAY_FAILURES,
    RETRYABLE_STATUSES,
    HttpRequest,
    is_binary,
    seconds_until,
    shown,
    validate_url,
)
from builder.engine.context import StepContext
from builder.engine.errors import StepError, UnconfirmedRequest, in_field
from builder.engine.language.expressions import Scope, evaluate, render
from builder.engine.language.values import text_of
from builder.engine.result import Failure, Result
from builder.resources.redaction import Redactor
from contract.shape import JsonObject
from contract.workflow.examples import Reply
from contract.workflow.outside_steps import HttpStep
from contract.workflow.problems import Fault

MARK = "\0"  # stands on both sides of each value put into a URL
LAST_URLENCODE = re.compile(r"\|\s*urlencode\s*(?=-?\}\})")  # left in, it would encode a value twice
ADDRESS = re.compile(r"https?://", re.IGNORECASE)
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
FRAMING_HEADERS = ("content-length", "transfer-encoding")  # these follow from the body
SMALL_REPLY_CHARACTERS = 100_000


def run(step: HttpStep, context: StepContext) -> Result:
    scope = context.scope
    headers, body = {"idempotency-key": context.execution_id} if step.writes() else {}, b""
    if step.body is not None:
        with in_field("body"):
            body, headers["content-type"] = encoded(step.body, step.body_as, scope)
    headers |= _headers(step, scope)
    seconds = min(step.timeout, context.seconds_left())
    url = _url(step, scope)
    sealer = TokenCipher(
        context.services.secrets.store, context.state.run_id, step.connection or urlsplit(shown(url)).netloc
    )
    request = HttpRequest(step.method, url, headers, body, seconds, step.connection, unseal=sealer.unsealed)
    exchange = Exchange(key=request.key)
    if step.writes():
        exchange["call"] = request.as_call()
    else:  # a read can be made again, but a write is heard out so that its outcome is known
        request = replace(request, stopped=context.monitor.stopped)

    try:
        source, reply, declined = context.services.gateway.send(request, writes=step.writes())
    except UnconfirmedRequest as error:
        return Result({}, exchange=exchange, fault=error.fault, failure="unknown" if step.writes() else None)
    except StepError as error:
        return Result({}, fault=error.fault, failure="rejected" if error.fault.code == "unreachable" else "permanent")
    if reply is None:
        why = f"{step.connection} is not connected or the test is offline" if step.connection else "The test is offline"
        message = f"{why}, and no reply is pinned for {request.key}."
        return Result({}, source=source, exchange=exchange, fault=Fault(code="unavailable", message=message))
    reply = sealer.resealed(reply | {"headers": {}}) | {"headers": reply["headers"]}
    status, fault = reply["status"], None
    if not ((200 <= status < 300 and not declined) or step.accept == "any" or status in step.accept):
        text = Redactor(context.secrets).for_errors(reply["text"])  # a key that is cut would not be found
        moved_to = reply["headers"].get("location")
        said = f"it points to {moved_to.partition('?')[0]}" if moved_to else " ".join(text[:200].split())
        place = request.place.partition("?")[0] if request.url.startswith("/") else shown(request.url)
        message = f"{step.method} {place} answered {status}" + (f": {said}" if said else ".")
        fault = Fault(code="http_status", message=message)
    return Result(
        _outputs(reply, sealer if source == "real" else None, context),
        source=source,
        exchange=exchange,
        fault=fault,
        failure=_failure(status),
        busy=status in BUSY,
        retry_after=seconds_until(reply["headers"].get("retry-after", "")),
    )


def _outputs(reply: Reply, sealer: TokenCipher | None, context: StepContext) -> JsonObject:
    """The body is stored in each form that is given, so a form that no step reads is left out if it would cost."""
    outputs = cast(JsonObject, dict(reply))
    if sealer:
        outputs["headers"] = {
            name: concealed(name, value, sealer.seal if context.is_read("headers", name) else lambda _: HIDDEN)
            if is_credential(name)
            else sealer.resealed(value)
            for name, value in reply["headers"].items()
        }
        if not (context.is_read("text") or context.is_read("file")):
            outputs["json"] = with_tokens(reply["json"], partial(_token, sealer, context))
            if outputs["json"] != reply["json"]:
                outputs["text"] = json.dumps(outputs["json"], ensure_ascii=False)
    if is_binary(reply):
        del outputs["text"]
        return outputs
    if not context.is_read("file"):
        del outputs["file"]
    if len(reply["text"]) > SMALL_REPLY_CHARACTERS:
        if reply["json"] is not None and not context.is_read("json"):
            del outputs["json"]
        if not context.is_read("text") and ("file" in outputs or outputs.get("json") is not None):
            del outputs["text"]
    return outputs


def _token(sealer: TokenCipher, context: StepContext, token: str, path: tuple[str, ...]) -> str:
    """One that the workflow works on, or gives out, is its data."""
    if not context.is_read("json", *path):
        return HIDDEN
    return sealer.seal(token) if context.runner.program.only_sends(context.node.step.id, "json", *path) else token


def _failure(status: int) -> Failure:
    if status in RETRYABLE_STATUSES:
        return "rejected"
    return "unknown" if status in GATEWAY_FAILURES else "transient" if status >= 500 else "permanent"


def _url(step: HttpStep, scope: Scope) -> str:
    with in_field("url"):
        marked = render(
            LAST_URLENCODE.sub("", step.url), scope, escape=lambda value: MARK + _escaped(text_of(value)) + MARK
        ).strip()
    if marked.startswith(MARK):
        start, _, rest = marked[1:].partition(MARK)
        if not step.connection or ADDRESS.match(unquote(start).strip()):
            marked = unquote(start).strip() + rest
    url = marked.replace(MARK, "")
    url = "/" + url.lstrip("/").partition("#")[0] if step.connection and not ADDRESS.match(url) else validate_url(url)
    with in_field("query"):
        query = query_of(evaluate(step.query, scope))
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


def _escaped(text: str) -> str:
    return quote(text, safe="") if text.strip(".") else text.replace(".", "%2E")


def _headers(step: HttpStep, scope: Scope) -> dict[str, str]:
    headers = {}
    for name, template in step.headers.items():
        with in_field(f"headers.{name}"):
            value = render(template, scope)
            if not HEADER_NAME.fullmatch(name):
                raise StepError("bad_setting", f"{name!r} cannot be the name of a header.")
            if CONTROL_CHARACTER.search(value):
                raise StepError("wrong_type", "A header cannot hold a line break or another control character.")
        if name.lower() not in FRAMING_HEADERS:
            headers[name.lower()] = value.strip()
    return headers
