"""Reads an endpoint's refusal, to find what the next try goes without: a field, a token limit, or one of the below."""

import re

from builder.llm.interface import ContextTooSmall, ModelRequest, ProviderError, ToolsUnsupported

USUAL_API = "usual API"  # Responses at OpenAI's own address, and Chat Completions at any other
PAST_CALLS = "past calls"  # They lack the signature or reasoning that this model wants, so they are retold as text.
NO_LIMIT = {"max_tokens", "max_completion_tokens", "max_output_tokens"}
FIELDS = {
    "temperature": "temperature",
    "response_format": r"response_format|text\.format|json.(schema|object|mode)|grammar",
    "stream_options": "stream_options|include_usage",
    "cache_control": "cache_control",
    "include": "encrypted content is not supported",
}
# These cost more to go without, so the refusal must name them.
FEATURES = {
    "stream": r"verified to stream|streaming is not (supported|available)|'stream' does not support",
    "system": r"system (role|messages?) (is |are )?not supported|developer instruction is not|not support 'system'",
}
LOWEST_LIMIT = 1000
TOO_LONG = r"context[ _](length|size|window|limit)|prompt is too long|(reduce the|model|prompt) length|token count"
NO_TOOLS = (
    r"support (tool|function)|(tools|tool.(use|call\w*|choice)|function.calling)\W* (is |are |param )?(not|requires)"
    r"|(unsupported|unrecognized|unknown)[\w ]*\W+tools\b(?![.\[])"
)
NO_PICTURES = (
    r"image.input|image_url\W* is only supported|(variant|part type)\W+image_url|not a multimodal|at most 0 image"
    r"|not support (image|vision|multimodal)|content must be a string"
)


def token_limit(request: ModelRequest, without: set[str]) -> int:
    """Each refused limit is in `without` as a number, and halves what is asked for."""
    return min([request.max_tokens, *(int(limit) // 2 for limit in without if limit.isdigit())])


def concession(error: ProviderError, request: ModelRequest, without: set[str], protocol: str) -> tuple[set[str], bool]:
    """Returns what else to go without, and whether that holds for later requests too. Raises if nothing would help."""

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, error.said, re.IGNORECASE))

    limit = token_limit(request, without)
    lower = {str(limit)} if limit >= 2 * LOWEST_LIMIT and not without >= NO_LIMIT else set()
    if lower and says("request too large|fewer max_tokens"):  # A rate limit or a balance counts the reply's room.
        return lower, False
    if error.status in (0, 402, 429):
        raise error
    if request.has_pictures and says(NO_PICTURES):
        remedy = "Choose a model that can, for this step or in Settings, or read the file with document_text first."
        raise ProviderError(f"cannot see pictures. {remedy}", said=error.said)
    if (
        protocol == "openai"
        and USUAL_API not in without
        and 400 <= error.status < 500
        and says(r"[/.]responses\b|responses api")
    ):
        return {USUAL_API}, True
    if request.tools and says(NO_TOOLS):
        raise ToolsUnsupported("cannot use tools, which an agent needs. Choose one that can.", said=error.said)
    if says(TOO_LONG):  # Some count the reply's room. With no limit, they give it what is left of the window.
        if less := NO_LIMIT - without if protocol == "openai" else lower:
            return less, False
        raise ContextTooSmall("has too small a context window for this request.", said=error.said)
    if error.status not in (400, 422, 500, 501):
        raise error
    if named := {name for name, pattern in (FIELDS | FEATURES).items() if says(pattern)} - without:
        return named, True
    if says("signature|reasoning|thinking|encrypted|tool.(use|call).id") and PAST_CALLS not in without:
        return {PAST_CALLS}, False
    if lower and says(r"max\w*tokens|(output|completion) tokens") and says(r"\d{4}"):
        return lower, True
    if named := {name for name in NO_LIMIT if says(name)} - without:
        return {"max_tokens"} & named or named, True  # OpenAI's refusal of the old name also names the new one.
    if error.status < 500 and (rest := {*FIELDS, *NO_LIMIT} - without):  # It names no cause.
        return {"16384"} if limit > 8192 else rest, True
    raise error
