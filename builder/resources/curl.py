"""Parses a curl command into a connection with one request. The command is never run."""

import argparse
import json
import re
import shlex
from base64 import b64decode
from typing import Any, NoReturn
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from pydantic import ValidationError

from builder.resources.redaction import SHORTEST
from contract.connections import KEY_PLACE, ConnectionForm, HttpConnection
from contract.errors import BadInput, explain
from contract.key_detection import KNOWN, first_key
from contract.workflow.connector_steps import HttpStep
from contract.workflow.plan_checks import CREDENTIAL
from contract.workflow.templates import is_template

IGNORED = "-s --silent -S --show-error -L --location -i --include -v --verbose -f --fail -g --globoff --compressed"
IGNORED_WITH_VALUE = "-o --output -m --max-time --connect-timeout --retry -w --write-out"
OWN_HEADERS = ("host", "content-length", "accept-encoding", "connection")
PLACEHOLDER = re.compile(r"\$\{?\w+\}?|<.*>|\{+.*\}+|(?i:your[_-]).*")
SECRET_FIELD = re.compile(r'"(?:password|(?:client_)?secret|api_?key|(?:access_)?token)": "[^"]', re.IGNORECASE)
STRAIGHT = str.maketrans("‘’“”", "''\"\"")
Credential = tuple[dict[str, str], str]  # The connection's auth settings, and the secret.


class _CurlParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput("The curl line cannot be read: an option lacks its value, or is one that Sayflow cannot follow.")


def from_curl(line: str, secret: str | None = None) -> ConnectionForm:
    """Builds a connection form. `secret` fills a blank such as `$TOKEN`. Errors never quote the line's key."""
    given = _options(line)
    try:
        url = urlsplit(given.url if "://" in given.url else f"https://{given.url}")
        headers = {name.strip().lower(): value.strip() for name, _, value in (h.partition(":") for h in given.header)}
        headers |= {name: value for name in ("cookie", "user-agent") if (value := getattr(given, name))}
        data = "&".join(given.data)
        query = parse_qsl("&".join([url.query, data if given.get else ""]), keep_blank_values=True)
        found = _credentials(given, url, headers, query)
        if len(found) > 1:
            raise BadInput("The curl line has more than one credential, and a connection holds one. Remove the others.")
        auth, key = found[0] if found else ({}, "")
        base, path = f"{url.scheme}://{url.netloc.rpartition('@')[2]}", url.path or "/"
        if auth.get("auth") == "path":
            before, _, path = path.partition(key)
            base += before + KEY_PLACE
        fields = {"query": _grouped([pair for pair in query if not CREDENTIAL.search(pair[0])])}
        fields |= _body("" if given.get else data, given.json, headers)
        method = given.request or ("HEAD" if given.head else "POST" if "body" in fields else "GET")
        kept = {name: value for name, value in headers.items() if not (CREDENTIAL.search(name) or name in OWN_HEADERS)}
        step = {"id": "request", "method": method.upper(), "url": path or "/", "headers": kept, **fields}
        _check_no_secrets(json.dumps(step), key)
        is_plain_read = step["method"] == "GET" and not fields["query"]
        test_path = path if is_plain_read else ""
        settings = {"base_url": base, "test_path": test_path, "actions": [HttpStep.model_validate(step)], **auth}
        key = secret or ("" if PLACEHOLDER.fullmatch(key) else key)
        if found and not key:
            raise BadInput("The curl line has a blank where the key goes. Give the key too.")
        return ConnectionForm(settings=HttpConnection.model_validate(settings), secret=key if found else "")
    except ValidationError as error:
        raise BadInput(f"The curl line cannot be used: {explain(error)}.") from None
    except ValueError:
        raise BadInput("The curl line's address or credential cannot be read.") from None


def _options(line: str) -> argparse.Namespace:
    line = re.sub(r"[\\^`]\s*[\r\n]", " ", line.strip().removeprefix("$ "))
    try:
        words = shlex.split(line.translate(STRAIGHT) if re.search(r"(-H|-d|curl) [‘“]", line) else line)
    except ValueError:
        raise BadInput("The curl line has a quote that is not closed.") from None
    if not words or words[0].lower() not in ("curl", "curl.exe"):
        raise BadInput("Paste the whole line, starting with curl.")
    parser = _CurlParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-X", "--request")
    parser.add_argument("-H", "--header", action="append", default=[])
    parser.add_argument("-d", "--data", "--data-binary", "--data-ascii", action="append", default=[], type=_not_a_file)
    parser.add_argument("--data-raw", dest="data", action="append")
    parser.add_argument("--data-urlencode", dest="data", action="append", type=_encoded)
    parser.add_argument("--json", type=_not_a_file)
    parser.add_argument("-u", "--user")
    parser.add_argument("-b", "--cookie")
    parser.add_argument("-A", "--user-agent", dest="user-agent")
    parser.add_argument("-G", "--get", action="store_true")
    parser.add_argument("-I", "--head", action="store_true")
    parser.add_argument("--url")
    parser.add_argument(*IGNORED.split(), dest="ignored", action="store_true")
    parser.add_argument(*IGNORED_WITH_VALUE.split(), dest="ignored")
    given, rest = parser.parse_known_args(words[1 : words.index("|") if "|" in words else None])
    if option := next((word for word in rest if word.startswith("-")), None):
        name = option.partition("=")[0] if option.startswith("--") else option[:2]
        raise BadInput(f"Sayflow cannot follow curl's option {name}. Take it out if the request works without it.")
    if len(addresses := [*rest, *filter(None, [given.url])]) != 1:
        raise BadInput("The curl line must have exactly one address.")
    given.url = addresses[0]
    return given


def _not_a_file(text: str) -> str:
    if text.startswith("@"):
        raise BadInput("The curl line reads its body from a file. Put the body itself in the line.")
    return text


def _encoded(text: str) -> str:
    name, equals, value = _not_a_file(text).partition("=")
    return f"{name}={quote(value, safe='')}" if equals else quote(text, safe="")


def _credentials(
    given: argparse.Namespace, url: SplitResult, headers: dict[str, str], query: list[tuple[str, str]]
) -> list[Credential]:
    found = [_in_header(name, value) for name, value in headers.items() if CREDENTIAL.search(name)]
    found += [({"auth": "query", "key_name": name}, value) for name, value in query if CREDENTIAL.search(name)]
    found += [_basic(pair) for pair in (given.user, unquote(url.netloc.rpartition("@")[0])) if pair]
    return found + [({"auth": "path"}, key) for key in KNOWN.findall(url.netloc.rpartition("@")[2] + url.path)]


def _in_header(name: str, value: str) -> Credential:
    scheme, _, rest = value.partition(" ")
    if name == "authorization" and scheme.lower() == "bearer":
        return {"auth": "bearer"}, rest.strip()
    if name == "authorization" and scheme.lower() == "basic":
        return _basic(b64decode(rest).decode())
    if name == "authorization" and rest:
        return {"auth": "header", "key_name": name, "key_prefix": scheme}, rest.strip()
    return {"auth": "header", "key_name": name}, value


def _basic(pair: str) -> Credential:
    user, colon, password = pair.partition(":")
    if colon and not password:
        return {"auth": "basic"}, user
    return {"auth": "basic", "user": user}, password


def _body(data: str, as_json: str | None, headers: dict[str, str]) -> dict[str, Any]:
    text, kind = as_json or data, headers.get("content-type", "")
    if not text:
        return {}
    if as_json or "json" in kind or (not kind and text.lstrip()[:1] in ("{", "[")):
        try:
            return {"body": json.loads(text)}
        except ValueError:
            raise BadInput("The curl line's body is not valid JSON.") from None
    if "=" in text and (not kind or "form-urlencoded" in kind):
        return {"body": _grouped(parse_qsl(text, keep_blank_values=True)), "body_as": "form"}
    return {"body": text, "body_as": "text"}


def _grouped(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    groups = {name: [value for other, value in pairs if other == name] for name, _ in pairs}
    return {name: values if len(values) > 1 else values[0] for name, values in groups.items()}


def _check_no_secrets(request: str, key: str) -> None:
    """Refuses a request that holds a key or a template, since the request is stored unencrypted."""
    if first_key(request) or SECRET_FIELD.search(request) or (len(key) >= SHORTEST and key in request):
        raise BadInput(
            "The request itself holds a key. A connection sends one only in a header, the query or the path."
        )
    if is_template(request):
        raise BadInput("The curl line has blanks in double braces. Fill them in first.")
