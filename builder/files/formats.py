"""What kind of file some bytes are, whatever their name says; and the guards that all readers share."""

import io
import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Literal, TypeAlias

from builder.files.text import check_size
from contract import limits
from contract.errors import BadInput

Format: TypeAlias = Literal["pdf", "docx", "xlsx", "text"]

WORDS: dict[Format, str] = {"pdf": "a PDF", "docx": "a Word document", "xlsx": "an Excel workbook", "text": "text"}

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of a new file that has a password
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*")
_PROMISED: dict[str, Format] = {".pdf": "pdf", ".docx": "docx", ".xlsx": "xlsx"}

# They report what they skip, such as a missing style, in words that are of no use to whoever gave the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)
warnings.filterwarnings("ignore", module="openpyxl")


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def format_of(data: bytes, name: str) -> Format:
    check_size(len(data), name)
    if data.startswith(_ZIP):
        return _packed_format(data, name)
    if data.startswith(b"%PDF-") or (suffix(name) == ".pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if data.startswith(_OLD_OFFICE):
        if _ENCRYPTED in data:
            raise locked(name)
        raise BadInput(f"{name} is in an old Office format. Save it as .docx or .xlsx first.")
    if data.startswith(_IMAGES):
        raise BadInput(f"{name} is an image, and Sayflow cannot read text in pictures. Run it through OCR first.")
    if promised := _PROMISED.get(suffix(name)):
        raise BadInput(f"{name} is not {WORDS[promised]}, though its name says so." if data else f"{name} is empty.")
    return "text"


def _packed_format(data: bytes, name: str) -> Format:
    with reading(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    # The sizes can be trusted, since zipfile gives no more of a part than its stated size.
    if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES:
        raise BadInput(f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MB} MB.")
    if any(part.flag_bits & 1 for part in parts):
        raise locked(name)
    folders = {part.filename.partition("/")[0] for part in parts}
    if "xl" in folders:
        return "xlsx"
    if "word" in folders:
        return "docx"
    raise BadInput(f"{name} is an archive, or a kind of document that Sayflow cannot read. Use PDF, .docx or .xlsx.")


def locked(name: str) -> BadInput:
    return BadInput(f"{name} is locked with a password. Save a copy without one.")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Around a library's work on a user's file: a damaged one can make it raise anything at all."""
    try:
        yield
    except (BadInput, ImportError):
        raise
    except Exception as error:
        raise BadInput(f"{name} is damaged, or was cut short, and cannot be read. Save it again.") from error
