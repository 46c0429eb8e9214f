"""Exports the HTTP step."""

from jinja2 import nodes

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import CodeNode, NotExportable, derived
from builder.dify.exporting.context import ExportContext
from builder.dify.exporting.steps import writer
from builder.dify.runtime import requests, values
from builder.engine.steps import http
from contract.connections import KEY_PLACE, HttpConnection
from contract.shape import Json, JsonObject
from contract.workflow.connector_steps import HttpStep
from contract.workflow.references import references

CONTENT_TYPES = {
    "json": "application/json",
    "json_text": "application/json",
    "form": "application/x-www-form-urlencoded",
}
NO_KEY: JsonObject = {"type": "no-auth", "config": None}


@writer("http", "connection method url query headers body body_as accept timeout only_reads")
def request(step: HttpStep, ctx: ExportContext) -> None:
    # Dify takes any status for a success, unless the node retries or handles failures; then it takes only 2xx.
    is_checked = (step.retry is not None and step.retry.attempts > 1) or step.on_error != "stop"
    if is_checked and step.accept:
        raise NotExportable("Dify cannot `accept` more statuses in a request that is retried or handles failure")
    base, authorization, headers, query = _connection(step, ctx)
    body = _body(step, ctx)
    if body["type"] == "raw-text" and step.body_as in CONTENT_TYPES:
        headers["content-type"] = CONTENT_TYPES[step.body_as]
    headers |= {name.lower(): _header(value, ctx) for name, value in step.headers.items()}
    seconds = max(1, round(step.timeout))
    ctx.add(
        {
            "type": "http-request",
            "method": step.method.lower(),
            "url": base + _url(step, ctx, query),
            "authorization": authorization,
            "headers": "\n".join(f"{name}:{value}" for name, value in headers.items()),
            "params": "",
            "body": body,
            "timeout": {"connect": min(seconds, 10), "read": seconds, "write": seconds},
            "retry_config": {"retry_enabled": False, "max_retries": 0, "retry_interval": 100},
        }
    )
    ctx.outputs = {
        "status": ctx.output("status_code", "number"),
        "text": ctx.output("body", "string"),
        "headers": ctx.output("headers", "object"),
        "json": derived((ctx.id, "body"), "{1}({0}, None)", None, values.json_or),
    }
    if not is_checked and step.accept != "any":
        check = CodeNode(ctx)
        check.give(
            "", "status", check.call(requests.accepted, check.read(ctx.outputs["status"]), repr(step.accept)), "number"
        )
        reads = (read.path[:2] for each in ctx.graph.steps.values() for read in references(each))
        if {(step.id, "text"), (step.id, "json")}.intersection(reads):
            check.line(
                check.call(requests.check_text, *(check.read(ctx.outputs[name]) for name in ("text", "headers")))
            )
        ctx.add(check.data(), "check")
    ctx.note("Dify reads at most 1 MB of a reply, and gives no text for an attachment.")
    if step.writes():
        ctx.note("Dify sends no Idempotency-Key.")
    elif step.retry is None:
        ctx.note("Dify does not try a busy service again, unless the step has `retry`.")


def _connection(step: HttpStep, ctx: ExportContext) -> tuple[str, JsonObject, dict[str, str], str]:
    """Returns the address, authorization, headers and query. A blank variable stands for the key."""
    if not step.connection:
        return "", NO_KEY, {}, ""
    if http.ADDRESS.match(step.url):
        raise NotExportable(
            "its `url` is a whole address, and Dify would not keep the connection's key to its own host"
        )
    known = ctx.graph.connections.get(step.connection)
    connection = known or HttpConnection(base_url="https://example.com", auth="bearer")
    ctx.graph.check_supported(
        connection,
        "kind base_url auth user key_name key_prefix headers test_path ok_field guarded actions",
        f"The connection {step.connection}",
    )
    base, headers = connection.address(), {name.lower(): value for name, value in connection.headers.items()}
    if not known:
        base = str(ctx.graph.setting(f"{step.connection}_url", "", description="The service's address.").in_text())
        ctx.note(
            f"The connection {step.connection} is not set up here: give its address, and check how its key is sent."
        )
    if connection.ok_field:
        ctx.note(f"Dify takes a reply whose `{connection.ok_field}` is false for a success.")
    if not connection.needs_secret():
        return base, NO_KEY, headers, ""
    key = str(ctx.graph.setting(f"{step.connection}_key", "", "secret").in_text())
    if connection.auth == "header":
        headers[connection.key_name.lower()] = f"{connection.key_prefix} {key}".strip()
    if connection.auth in ("bearer", "basic"):
        given = key if connection.auth == "bearer" else f"{connection.user}:{key}" if connection.user else f"{key}:"
        return base, {"type": "api-key", "config": {"type": connection.auth, "api_key": given}}, headers, ""
    return base.replace(KEY_PLACE, key), NO_KEY, headers, f"{connection.key_name}={key}" * (connection.auth == "query")


def _url(step: HttpStep, ctx: ExportContext, key: str) -> str:
    """Returns the URL. Dify does not encode inserted values, so a URL that has any is built in code."""
    if syntax.is_constant([step.url, step.query]):
        url = ctx.text(requests.address(step.url, requests.query_of(step.query), bool(step.connection)), "url")
    else:

        def code(script: CodeNode) -> str:
            template = http.LAST_URLENCODE.sub("", step.url)
            marked = script.text(template, requests.marked)
            query = script.call(requests.query_of, script.value(step.query)) if step.query else "''"
            return script.call(requests.address, marked, query, repr(bool(step.connection)))

        url = ctx.computed_text("url", code)
    return url + (("&" if "?" in step.url or step.query else "?") + key if key else "")


def _header(template: str, ctx: ExportContext) -> str:
    """Returns a header's value, checked in code so that a line break cannot start another header."""
    parts = syntax.pieces(template) or [nodes.Const(None)]
    if all(
        isinstance(part, nodes.TemplateData) or "{{#env." in (ctx.reference(part, "as_prompt") or "") for part in parts
    ):
        return ctx.text(template, "header")
    return ctx.computed_text("header", lambda script: script.call(requests.one_line, script.text(template)))


def _body(step: HttpStep, ctx: ExportContext) -> JsonObject:
    def one(type: str, text: str) -> JsonObject:
        return {"type": type, "data": [{"id": "body", "type": "text", "key": "", "value": text}]}

    def field(key: str, value: Json) -> JsonObject:
        file = ctx.native(syntax.expression(value), "either")
        if file and file.type in ("file", "array[file]"):
            return {"id": key, "type": "file", "key": key, "value": "", "file": list(file.selector)}
        if step.body_as == "file" or not isinstance(value, str):
            raise NotExportable("Dify sends only texts, and files that it was given, in such a body")
        return {"id": key, "type": "text", "key": key, "value": ctx.text(value, "field")}

    match step.body_as, step.body:
        case _, None:
            return {"type": "none", "data": []}
        case "json", value:  # as text, since Dify would try to repair JSON
            return one("raw-text", ctx.computed_text("body", lambda p: p.call(requests.json_text, p.value(value))))
        case "form", value:
            return one("raw-text", ctx.computed_text("body", lambda p: p.call(requests.query_of, p.value(value))))
        case "json_text", str(text) if not (syntax.is_constant(text) or syntax.expression(text.strip())):

            def code(script: CodeNode) -> str:
                return script.call(requests.filled_json, script.text(text, requests.marked_json), repr(step.lenient))

            return one("raw-text", ctx.computed_text("body", code))
        case "text" | "json_text", value:
            type = "raw-text" if step.body_as == "text" else "json"
            if isinstance(value, str):
                return one(type, ctx.text(value, "body"))
            return one(type, ctx.computed_text("body", lambda p: p.call(values.as_text, p.value(value))))
        case "multipart", dict(fields):
            return {"type": "form-data", "data": [field(key, value) for key, value in fields.items()]}
        case "file", value:
            return {"type": "binary", "data": [field("", value)]}
    raise NotExportable(f"Dify cannot send this body as {step.body_as}")
