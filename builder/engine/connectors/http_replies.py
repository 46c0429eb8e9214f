"""Decodes the body of an HTTP response into a file and, if it is text, a string."""

import codecs
import re
from contextlib import suppress
from email.message import Message
from email.utils import collapse_rfc2231_value
from mimetypes import guess_extension, guess_type
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import httpx
import webencodings

from builder.engine.connectors.http_messages import DEFAULT_FILE_NAME, complete_reply
from builder.files.notes import collect_notes, note
from builder.files.text import decode
from contract.errors import BadInput
from contract.files import NAME, TEXT, file_value
from contract.workflow.examples import Reply

BINARY = re.compile(rb"\A%PDF-|[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")  # browsers sniff the same bytes
SURELY_BINARY = re.compile(rb"\A%PDF-|\0[^\0]")  # overrides any charset label; text may be padded with zeros
SNIFFED_BYTES = 1445
UTF8 = re.compile(rb"[\xc2-\xf4][\x80-\xbf]")
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
TEXT_TYPE = re.compile(r"text/.*|.*[/+](json|xml)")
GENERIC_TYPES = ("application/octet-stream", "text/plain")
SCRIPT_SUFFIXES = ("", ".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".do")
NAME_CHARACTERS = 200


def decode_reply(response: httpx.Response, body: bytes, url: str) -> Reply:
    """The reply's `text` is empty if the body is binary."""
    file, encoding = file_value("", body), _encoding(response.charset_encoding or "")
    if not encoding and TEXT not in file and "json" in response.headers.get("content-type", "") and UTF8.search(body):
        encoding = "utf-8"  # a truncated character must not make the rest look like another encoding
    is_plain = TEXT in file and encoding in (None, "utf-8")
    text = str(file[TEXT]).removeprefix("\ufeff") if is_plain else _text(body, encoding)
    if text and encoding and TEXT not in file and "\ufffd" not in text and not _reads_as(body, text):
        note(f"The reply's file was saved as UTF-8, since only its header shows that it is in {encoding}.")
        file = file_value("", text.encode("utf-8-sig"))
    file[NAME] = _file_name(response.headers, url, text)
    return complete_reply(Reply(status=response.status_code, text=text, headers=dict(response.headers), file=file))


def _encoding(label: str) -> str | None:
    """Returns the Python codec that a browser would use for this charset label."""
    with suppress(LookupError, ValueError):
        found = webencodings.lookup(label) or webencodings.lookup(codecs.lookup(label).name)
        if found and found.name not in ("replacement", "x-user-defined"):
            return "gb18030" if found.name == "gbk" else str(found.codec_info.name)
    return None


def _text(body: bytes, encoding: str | None) -> str:
    has_mark = body.startswith(BYTE_ORDER_MARKS)
    if encoding and not (has_mark or encoding.startswith("utf-16")) and SURELY_BINARY.search(body, 0, SNIFFED_BYTES):
        return ""
    if has_mark or not encoding:
        try:
            return decode(body, "The reply")
        except BadInput:
            if not has_mark and BINARY.search(body, 0, SNIFFED_BYTES):
                return ""
    encoding = encoding or "utf-8"
    text: str = webencodings.decode(body, webencodings.Encoding(encoding, codecs.lookup(encoding)))[0]
    if "\ufffd" in text:
        note(f"Some bytes of the reply are not {encoding}, and stand as \ufffd in its text.")
    return text


def _reads_as(body: bytes, text: str) -> bool:
    """Returns whether these bytes decode to this text without the help of the charset header."""
    with collect_notes(), suppress(BadInput):
        return decode(body, "The reply") == text
    return False


def _file_name(headers: httpx.Headers, url: str, text: str) -> str:
    disposition = Message()
    disposition["content-disposition"] = headers.get("content-disposition", "")
    names = [value for key, value in disposition.get_params([], "content-disposition") if key.lower() == "filename"]
    given = collapse_rfc2231_value(names[-1]) if names else ""  # `filename*` is listed last
    last = re.split(r"[/\\]", unquote(given or urlsplit(url).path).rstrip("/"))[-1]
    name = PurePosixPath("".join(filter(str.isprintable, last)).strip(". ")[-NAME_CHARACTERS:] or DEFAULT_FILE_NAME)
    if (given and name.suffix) or (name.suffix.lower() not in SCRIPT_SUFFIXES and guess_type(name.name)[0]):
        return name.name
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    is_true = bool(TEXT_TYPE.fullmatch(kind)) == bool(text) and (kind != "text/html" or "<" in text[:SNIFFED_BYTES])
    suffix = guess_extension(kind) if is_true and kind not in GENERIC_TYPES else None
    return (name.stem if suffix and name.suffix.lower() in SCRIPT_SUFFIXES else name.name) + (suffix or "")
