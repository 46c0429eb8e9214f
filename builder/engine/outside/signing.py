"""Turns a request for a path under a connection into the one that is sent."""

import re
from base64 import b64encode
from dataclasses import replace
from urllib.parse import quote, unquote, urlencode, urlsplit

from builder.engine.faults import StepError
from builder.engine.outside.messages import Request, checked_url
from builder.resources.connections import ResolvedConnection
from contract.connections import KEY_PLACE, HttpConnection
from contract.workflow.examples import Reply


def signed(request: Request, opened: ResolvedConnection[HttpConnection]) -> Request:
    settings, key = opened.settings, opened.secret
    base = checked_url(settings.address().replace(KEY_PLACE, quote(key, safe=":/"))).rstrip("/")
    # A lone / is the base itself, which for a webhook is the whole address.
    url = checked_url(base + re.sub(r"^/(?=\?|$)", "", request.url) if request.url[:1] in ("/", "") else request.url)
    if urlsplit(url)[:2] != urlsplit(base)[:2]:
        message = (
            f"The connection {opened.name} is for {urlsplit(base).netloc}, so its key is not sent to another host."
        )
        raise StepError("refused_host", message, field="url")
    headers = {name.lower(): value for name, value in settings.headers.items()} | request.headers
    headers.pop("host", None)  # on a shared server, it would hand the key to another site
    if settings.auth == "bearer":
        headers["authorization"] = f"Bearer {key}"
    elif settings.auth == "basic":
        pair = f"{settings.user}:{key}" if settings.user else f"{key}:"
        headers["authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
    elif settings.auth == "header":
        headers[settings.key_name.lower()] = f"{settings.key_prefix} {key}".lstrip()
    elif settings.auth == "query":
        # A link to the next page comes with the key's mark, and the service may read only the first of the two.
        address, _, query = url.partition("?")
        own = [pair for pair in query.split("&") if pair and unquote(pair.partition("=")[0]) != settings.key_name]
        url = f"{address}?{'&'.join([*own, urlencode({settings.key_name: key})])}"
    return replace(request, url=url, headers=headers, home="" if settings.guarded else base, credential=key)


def is_declined(settings: HttpConnection, reply: Reply) -> bool:
    """Some services answer 200 to a request that failed, and say so in the body."""
    body = reply["json"]
    return bool(settings.ok_field) and isinstance(body, dict) and body.get(settings.ok_field) is False
