"""Calls the tools of an MCP server through the official SDK, with a new session for each call."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from mimetypes import guess_extension
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, TextIO, TypeVar
from urllib.parse import quote, unquote

from builder.engine.connectors.http_messages import BUSY_STATUSES, RETRYABLE_STATUSES, json_or_null, parse_retry_after
from builder.engine.errors import StepError, UnconfirmedRequest
from builder.extras import MCP
from builder.resources.connections import ResolvedConnection
from builder.tls import tls_context
from contract.connections import KEY_PLACE, McpConnection, McpTool
from contract.files import BYTES, NAME, TEXT, file_label
from contract.shape import Json, JsonObject

if TYPE_CHECKING:
    import httpx2
    from mcp import Client
    from mcp.types import ContentBlock

T = TypeVar("T")
TEST_SECONDS = 60  # a launcher may have to download the server first
CALL = b'"tools/call"'
REJECTED = (-32600, -32601, -32602)  # JSON-RPC's codes for a request that was not acted on


def tools(opened: ResolvedConnection[McpConnection]) -> list[McpTool]:
    async def ask(client: "Client") -> list[McpTool]:
        page = await client.list_tools()
        found = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            found += page.tools
        return [McpTool(name=t.name, description=t.description or "", parameters=t.input_schema) for t in found]

    return _in_session(opened, ask, TEST_SECONDS)


def call(opened: ResolvedConnection[McpConnection], tool: str, arguments: JsonObject, seconds: float) -> JsonObject:
    result = _in_session(opened, lambda client: client.call_tool(tool, arguments), seconds)
    parts = [_read_part(part, f"{tool}-{number}") for number, part in enumerate(result.content, 1)]
    text, structured = "\n".join(text for text, _ in parts), result.structured_content
    if not text and structured is not None:
        text = json.dumps(structured, ensure_ascii=False)
    if result.is_error:
        raise StepError("bad_reply", f"The tool {tool} failed: {text}")
    files: list[Json] = [file for _, file in parts if file]
    return {"text": text, "json": json_or_null(text) if structured is None else structured, "files": files}


def _read_part(part: "ContentBlock", name: str) -> tuple[str, JsonObject | None]:
    """Returns the text of one part of a result, and its file if it is one."""
    if part.type == "text":
        return part.text, None
    if part.type == "resource_link":
        return f"{part.name}: {part.uri}", None
    held: Any = part.resource if part.type == "resource" else part
    name = PurePosixPath(unquote(getattr(held, "uri", "").partition("?")[0]).replace("\\", "/")).name or name
    name += "" if "." in name else guess_extension(held.mime_type or "") or ""
    if hasattr(held, "text"):
        return held.text, {NAME: name, TEXT: held.text}
    file = {NAME: name, BYTES: held.blob if part.type == "resource" else held.data}
    return file_label(file), {**file}


def _in_session(
    opened: ResolvedConnection[McpConnection], ask: Callable[["Client"], Awaitable[T]], seconds: float
) -> T:
    if not MCP.is_installed():
        raise StepError("unavailable", MCP.missing())
    has_asked, answers, replies = False, list[T](), list["httpx2.Response"]()

    async def run_session(errors: TextIO) -> None:
        nonlocal has_asked
        async with asyncio.timeout(seconds), AsyncExitStack() as stack:
            client = await _client(opened, stack, errors, replies)
            has_asked = True
            answers.append(await ask(client))

    with TemporaryFile("w+", errors="replace") as errors:
        try:
            asyncio.run(run_session(errors))
        except Exception as error:
            if answers:  # an error while closing does not invalidate the answer
                return answers[0]
            cause = _innermost(error)
            errors.seek(0)
            last_error_line = errors.read().strip().splitlines()[-1:]
            timed_out = isinstance(cause, TimeoutError)
            why = f"no answer within {seconds:g} seconds" if timed_out else str(cause) or repr(cause)
            notes = [why, *(f"status {last.status_code}" for last in replies[-1:] if last.is_error), *last_error_line]
            message = f"{opened.name} failed: {'; '.join(note.rstrip('.') for note in notes)}."
            calls = [reply.status_code for reply in replies if CALL in reply.request.content]
            status = calls[-1] if calls else 0
            if not has_asked or status in RETRYABLE_STATUSES:
                failure = StepError("unreachable", message)
            elif 400 <= status < 500 or getattr(cause, "code", None) in REJECTED:
                failure = StepError("bad_setting", message)
            else:
                failure = UnconfirmedRequest("unreachable", f"{message} It may have acted.")
            for reply in replies:
                if reply.status_code in BUSY_STATUSES:
                    failure.busy_for = parse_retry_after(reply.headers.get("retry-after", ""))
            raise failure from None
    return answers[0]


async def _client(
    opened: ResolvedConnection[McpConnection], stack: AsyncExitStack, errors: TextIO, replies: list["httpx2.Response"]
) -> "Client":
    import httpx2
    from mcp import Client
    from mcp.client.stdio import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    async def note(response: httpx2.Response) -> None:
        replies.append(response)

    settings, key = opened.settings, opened.secret
    if settings.url:  # the SDK follows no redirect to another host
        url = settings.url.replace(KEY_PLACE, quote(key, safe=""))
        bearer = {"authorization": f"Bearer {key}"} if key and url == settings.url else {}
        given = {settings.key_name: key} if settings.key_name else bearer
        web = httpx2.AsyncClient(
            headers=given,
            timeout=None,
            event_hooks={"response": [note]},
            transport=httpx2.AsyncHTTPTransport(verify=tls_context()),
        )
        transport = streamable_http_client(url, http_client=await stack.enter_async_context(web))
    else:  # the SDK passes on only a few harmless variables
        program, *arguments = settings.command
        variables = {settings.key_name: key} if key else {}
        transport = stdio_client(StdioServerParameters(command=program, args=arguments, env=variables), errors)
    return await stack.enter_async_context(Client(transport, validate_tool_results=False))


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
