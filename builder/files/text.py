"""Reads text files in their detected encoding, and writes them atomically."""

import os
import secrets
import shutil
from pathlib import Path

from builder.files.notes import note
from contract import limits
from contract.errors import BadInput

# Leaving out rare encodings makes detection more reliable on short files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac_roman", "koi8-r"),
    *(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)),
    *("iso-8859-1", "iso-8859-2", "iso-8859-15", "gb18030", "big5", "euc-jp"),
)


def check_size(size: int, source: str, limit: int | None = None) -> None:
    """Raises BadInput if `size` is over `limit`, which defaults to the upload limit."""
    if size > (limit := limit or limits.UPLOAD_BYTES):
        raise BadInput(f"{source} is larger than the limit of {limit // limits.MB} MB.")


def _encoding_of(data: bytes, source: str) -> str:
    """Detects the encoding. `source` names the data in messages."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise BadInput(f"{source} is not a text file: it holds {found['mime_type']}.")
    if not (found["encoding"].lower().startswith("utf") or data.isascii()):
        note(f"{source} is not UTF-8, and was read as {found['encoding']}.")
    return found["encoding"]


def decode(data: bytes, source: str, encoding: str = "", *, limit: int | None = None) -> str:
    """Decodes the bytes, leaving line ends as they are."""
    check_size(len(data), source, limit)
    encoding = encoding or _encoding_of(data, source)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise BadInput(f"There is no encoding '{encoding}'. Name one such as utf-8 or windows-1252.") from None
    except UnicodeDecodeError as error:
        raise BadInput(f"{source} is damaged, or not in the encoding {encoding}: see byte {error.start:,}.") from None


def read_bytes(path: str | Path) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(limits.UPLOAD_BYTES + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    check_size(len(data), str(path))
    return data


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path), str(path))


def write_text(path: str | Path, text: str) -> None:
    """Writes UTF-8 to a temporary file and swaps it in, keeping symlinks and permissions."""
    given = Path(path)
    try:
        if given.exists() and not given.is_file():  # A device or pipe must not be replaced.
            given.write_bytes(text.encode())
        else:
            _replace(given.resolve(), text.encode())
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".sayflow-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
