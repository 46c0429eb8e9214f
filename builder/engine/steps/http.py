"""Sends an HTTP request, and turns its reply into outputs."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import cast
from urllib.parse import quote, unquote, urlsplit

from builder.engine.connectors.credentials import HIDDEN, TokenCipher, conceal_header, is_credential, map_tokens
from builder.engine.connectors.gateway import Exchange
from builder.engine.connectors.http_bodies import encode_body, encode_query
from builder.engine.connectors.http_messages import HttpRequest, classify_failure, display_url, is_binary, validate_url
from builder.engine.context import StepContext
from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate, render
from builder.engine.language.values import text_of
from builder.engine.result import Result
from builder.engine.steps.connector_call import failed_request
from builder.resources.redaction import Redactor
from contract.shape import JsonObject
from contract.workflow.connector_steps import HttpStep
from contract.workflow.examples import Reply
from contract.workflow.problems import Fault

MARK = "\0"  # surrounds each value that is inserted into a URL
LAST_URLENCODE = re.compile(r"\|\s*urlencode\s*(?=-?\}\})")  # left in, it would encode a value twice
ADDRESS = re.compile(r"https?://", re.IGNORECASE)
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
FRAMING_HEADERS = ("content-length", "transfer-encoding")  # these follow from the body
SMALL_REPLY_CHARACTERS = 100_000


def run(step: HttpStep, context: StepContext) -> Result:
    scope = context.scope
    headers, body = {"idempotency-key": context.execution_id} if step.writes() else {}, b""
    own = _headers(step, scope)
    if step.body is not None:
        form = step.body_as
        if own.get("content-type", "").lower().startswith("multipart/form-data") and form in ("json", "multipart"):
            form = "multipart"
            del own["content-type"]  # it lacks the body's boundary
        with in_field("body"):
            body, headers["content-type"] = encode_body(step.body, form, scope)
    headers |= own
    seconds = min(step.timeout, context.seconds_left())
    url = _url(step, scope)
    service = step.connection or urlsplit(display_url(url)).netloc
    cipher = TokenCipher(context.services.secrets.store, context.state.run_id, service)
    request = HttpRequest(step.method, url, headers, body, seconds, step.connection, unseal=cipher.unseal_request)
    request = replace(request, has_own_type="content-type" in own)
    exchange = Exchange(key=request.key)
    if step.writes():
        exchange["call"] = request.as_call()
    else:  # only a read is cancelled midway, so that the outcome of a write is known
        request = replace(request, stopped=context.monitor.stopped)

    try:
        source, reply, declined = context.services.gateway.send(request, writes=step.writes())
    except StepError as error:
        return failed_request(step, error, error.fault, exchange)
    if reply is None:
        why = f"{step.connection} is not connected or the test is offline" if step.connection else "The test is offline"
        message = f"{why}, and no reply is pinned for {request.key}."
        return Result({}, source=source, exchange=exchange, fault=Fault(code="unavailable", message=message))
    reply = cipher.reseal(reply | {"headers": {}}) | {"headers": reply["headers"]}
    status, fault = reply["status"], None
    if not ((200 <= status < 300 and not declined) or step.accept == "any" or status in step.accept):
        text = Redactor(context.secrets).for_errors(reply["text"])  # redacted first, or a truncated key could be missed
        moved_to = reply["headers"].get("location")
        detail = f"it points to {moved_to.partition('?')[0]}" if moved_to else " ".join(text[:200].split())
        target = request.target.partition("?")[0] if request.url.startswith("/") else display_url(request.url)
        message = f"{step.method} {target} answered {status}" + (f": {detail}" if detail else ".")
        fault = Fault(code="http_status", message=message)
    failure, is_busy, retry_after = classify_failure(reply)
    return Result(
        _outputs(reply, cipher if source == "real" else None, context),
        source=source,
        exchange=exchange,
        fault=fault,
        failure=failure,
        busy=is_busy,
        retry_after=retry_after,
    )


def _outputs(reply: Reply, cipher: TokenCipher | None, context: StepContext) -> JsonObject:
    """Conceals credentials, and drops the large forms of the body that no step reads, since each form is stored."""
    outputs = cast(JsonObject, dict(reply))
    if cipher:
        outputs["headers"] = {
            name: conceal_header(name, value, cipher.seal if context.is_read("headers", name) else lambda _: HIDDEN)
            if is_credential(name)
            else cipher.reseal(value)
            for name, value in reply["headers"].items()
        }
        if not (context.is_read("text") or context.is_read("file")):
            outputs["json"] = map_tokens(
                reply["json"], partial(_token, cipher, context), partial(context.is_read, "json")
            )
            if outputs["json"] != reply["json"]:
                outputs["text"] = json.dumps(outputs["json"], ensure_ascii=False)
    if is_binary(reply):
        del outputs["text"]
        return outputs
    if not context.is_read("file"):
        outputs.pop("file", None)
    if len(reply["text"]) > SMALL_REPLY_CHARACTERS:
        if reply["json"] is not None and not context.is_read("json"):
            del outputs["json"]
        if not context.is_read("text") and ("file" in outputs or outputs.get("json") is not None):
            del outputs["text"]
    return outputs


def _token(cipher: TokenCipher, context: StepContext, token: str, path: tuple[str, ...]) -> str:
    """Hides a token that is not read, and encrypts one that is only sent on. Any other is the workflow's data."""
    if not context.is_read("json", *path):
        return HIDDEN
    return cipher.seal(token) if context.runner.program.is_only_sent(context.node.step.id, "json", *path) else token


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
        query = encode_query(evaluate(step.query, scope))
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
