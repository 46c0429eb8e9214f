"""Detects a file's format from its bytes."""

import base64
import io
import logging
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Literal, TypeAlias

import filetype

from builder.files.text import check_size
from contract import limits
from contract.errors import BadInput

Format: TypeAlias = Literal["pdf", "document", "workbook", "picture", "recording", "text"]

ZIP = b"PK\x03\x04"

# anydoc calls every Excel file xlsx.
_FORMATS: dict[str, Format] = {"pdf": "pdf", "xlsx": "workbook", "ods": "workbook"}
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_MEDIA: dict[str, Format] = {"image": "picture", "audio": "recording", "video": "recording"}
_PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".tif", ".tiff", ".bmp")
_PROMISED = {".pdf": "a PDF", ".docx": "a Word document", ".xlsx": "an Excel workbook"}

# pypdf's warnings about skipped content mean nothing to users.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def media_type(data: bytes) -> str:
    """Returns the media type that the bytes show, such as `image/png` or `audio/mpeg`, or "" for text."""
    may_be_text = b"\0" not in data[:4096] and not data.startswith((b"%PDF-", b"{\\rtf"))  # "BMI" begins as a BMP does.
    return "" if may_be_text else filetype.guess_mime(data) or ""


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def format_of(data: bytes, name: str) -> Format:
    import anydoc

    check_size(len(data), name)
    if data.startswith(ZIP):
        _check_archive(data, name)
    found = anydoc.format_from_bytes(data)
    # A text file may quote the PDF marker.
    if found and (found != "pdf" or data.startswith(b"%PDF-") or suffix(name) == ".pdf"):
        return _FORMATS.get(found, "document")
    if _ENCRYPTED in data:
        raise locked(name)
    if data.startswith(ZIP):
        raise BadInput(f"{name} is an archive, or a kind of document that Sayflow cannot read.")
    if media := _MEDIA.get(media_type(data).partition("/")[0]):
        return media
    if promised := _PROMISED.get(suffix(name)):
        raise BadInput(f"{name} is not {promised}, though its name says so." if data else f"{name} is empty.")
    if not data and suffix(name) in _PICTURE_ENDINGS:
        raise BadInput(f"{name} is empty.")
    return "text"


def _check_archive(data: bytes, name: str) -> None:
    with reading(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    room = max(limits.UNPACKED_BYTES, limits.UNPACKED_TIMES * len(data))
    if sum(part.file_size for part in parts) > room:
        raise BadInput(f"{name} unpacks to more than the limit of {room // limits.MB} MB for a file of its size.")
    if any(part.flag_bits & 1 for part in parts):
        raise locked(name)


def locked(name: str) -> BadInput:
    return BadInput(f"{name} is locked with a password. Save a copy without one.")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns any error from a parsing library into BadInput, since a damaged file can cause any exception."""
    try:
        yield
    except (BadInput, ImportError, MemoryError):
        raise
    except Exception as error:
        raise BadInput(f"{name} is damaged, cut short or locked with a password. Save it again.") from error
