"""Text from files as people really save them, and writes that leave a whole file or the old one."""

import codecs
import os
import re
import secrets
import shutil
from pathlib import Path

from contract import limits
from contract.errors import BadInput

_MARKS = (  # the UTF-32 mark starts with the UTF-16 one
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive, or an Excel or Word file",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "a compressed file",
}
_OTHER_ENCODINGS = ["cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)|<meta[^>]*charset=["']?([\w-]+)""", re.I)
# Inside a word these bytes are the Mac's á à ä ç é è ü, where Windows has only capitals and signs.
_MAC_LETTER = re.compile(rb"[A-Za-z][\x87\x88\x8a\x8d\x8e\x8f\x9f][a-z]|[a-z][\x87\x88\x8a\x8e\x8f]")
_NOT_MAC = re.compile(rb"[\xe0-\xff]|[\x80-\xff]{3}")
_SAMPLE = 64 * 1024


def check_size(size: int, source: str) -> None:
    if size > limits.UPLOAD_BYTES:
        raise BadInput(f"{source} is larger than the limit of {limits.UPLOAD_BYTES // limits.MB} MB.")


def decode(data: bytes, source: str) -> str:
    """The text in these bytes, with its line ends as they are. `source` names them in an error."""
    check_size(len(data), source)
    for start, what in _NOT_TEXT.items():
        if data.startswith(start):
            raise BadInput(f"{source} is {what}, not text. Save it as plain text, such as CSV, first.")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding or is_mostly_utf8(data):  # read in another encoding, all its accents would be garbled
            named = (encoding or "utf-8").upper()
            raise BadInput(f"{source} is damaged: byte {error.start:,} is not valid {named}.") from None
        text = _legacy(data, source)
    if "\x00" in text or len(_CONTROL.findall(text, 0, _SAMPLE)) > 2 + min(len(text), _SAMPLE) // 100:
        raise BadInput(f"{source} is not a text file.")
    return text.lstrip("\ufeff").removesuffix("\x1a")  # the last is the end-of-file mark of DOS programs


def is_mostly_utf8(data: bytes) -> bool:
    """Beyond ASCII, it has four sound letters for each broken byte, which other encodings hardly do by chance."""
    sound = data.decode(errors="ignore")
    return len(sound) - len(sound.encode("ascii", errors="ignore")) >= 4 * (len(data) - len(sound.encode()))


def markup_in(data: bytes, name: str) -> str:
    """HTML and XML say what their encoding is, which beats a guess wherever they are not UTF-8."""
    try:
        data.decode()
    except UnicodeDecodeError:
        if declared := _DECLARED_ENCODING.search(data[:2048]):
            encoding = (declared[1] or declared[2]).decode().lower().replace("iso-8859-1", "cp1252", 1)
            try:
                return data.decode(encoding)
            except (LookupError, UnicodeError):
                pass
    return decode(data, name)


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if len(data) % 2 or max(even, odd) * 8 < min(len(data), _SAMPLE) or min(even, odd) * 8 >= max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _legacy(data: bytes, source: str) -> str:
    """Windows' Western encoding wherever it reads as Western text does: detectors misjudge short files."""
    if _MAC_LETTER.search(data) and not _NOT_MAC.search(data):
        return data.decode("mac_roman")
    western = data.decode("cp1252", errors="replace")
    if "\ufffd" not in western and not re.search(r"[^\x00-\x7f]{4}|[a-z][³¹¿¥£¼¾][a-z]", western[:_SAMPLE]):
        return western

    from charset_normalizer import from_bytes

    if best := from_bytes(data, cp_isolation=["cp1252", *_OTHER_ENCODINGS]).best():
        return str(best)
    raise BadInput(f"{source} is not text in a known encoding. Save it as UTF-8.")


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
    """Writes UTF-8 beside the file and then swaps it in, keeping a link to it and its permissions."""
    given = Path(path)
    try:
        if given.exists() and not given.is_file():  # a device or pipe must not be replaced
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
