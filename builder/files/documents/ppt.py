"""Rewrites a binary PowerPoint file so that anydoc keeps its raised and lowered text.

The file cannot grow, so each such run is replaced by placeholder letters that the file does not use. Record types and
field sizes come from Microsoft's [MS-PPT].
"""

import io
from collections.abc import Iterator
from struct import unpack_from

from builder.files.plain_text import super_or_subscript
from contract.errors import BadInput

_ENCODINGS = {4000: "utf-16-le", 4008: "latin-1"}
_STYLES, _TABS, _POSITION = 4001, 0x100000, 0x80000
# The size of each optional field, by the bits of the mask that say it is there.
_BEFORE_TABS = {0xF: 2, 0x20: 4} | dict.fromkeys(
    (0x10, 0x40, 0x80, 0x100, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000), 2
)
_AFTER_TABS = {0x10000: 2, 0xE0000: 2, 0x200000: 2}
_CHARACTER = {0x40000: 4} | dict.fromkeys((0xFFFF, 0x10000, 0x20000, _POSITION, 0x200000, 0x400000, 0x800000), 2)


def rewrite_ppt(data: bytes, name: str) -> tuple[bytes, dict[str, str]]:
    """Returns the new file, and the text behind each placeholder letter."""
    from olefile import OleFileIO

    streams = OleFileIO(file := io.BytesIO(data), write_mode=True)
    main = bytearray(streams.openstream("PowerPoint Document").read())
    texts = list(_texts(main))
    used = "".join(main[start:end].decode(encoding, "replace") for start, end, encoding, _ in texts)
    free, letters = [letter for letter in map(chr, range(0xAE, 0x100)) if letter not in used], dict[str, str]()

    def letter(sign: str) -> str:
        if sign not in letters and not free:
            raise BadInput(f"{name} has too much raised and lowered text to read as a .ppt. Save it as .pptx.")
        return letters.get(sign) or letters.setdefault(sign, free.pop())

    for start, end, encoding, styles in texts:
        width = len(" ".encode(encoding))
        for first, last, up in _shifted(styles, (end - start) // width):
            run = slice(start + first * width, min(start + last * width, end))
            lines = main[run].decode(encoding, "replace").split("\r")
            marks = (line and letter(super_or_subscript(line, up)).ljust(len(line), letter("")) for line in lines)
            main[run] = "\r".join(marks).ljust((run.stop - run.start) // width, letter("")).encode(encoding)
    streams.write_stream("PowerPoint Document", bytes(main))
    return file.getvalue(), {key: sign for sign, key in letters.items()}


def _texts(main: bytearray) -> Iterator[tuple[int, int, str, bytes]]:
    """Yields the start, end and encoding of each text, with the styles that follow it."""
    at = 0
    while at + 8 <= len(main):
        version, kind, size = unpack_from("<HHI", main, at)
        start, at = at + 8, at + 8 + (0 if version & 0xF == 0xF else size)  # a container's records follow its header
        if kind in _ENCODINGS and at + 8 <= len(main):
            _, following, length = unpack_from("<HHI", main, at)
            yield start, at, _ENCODINGS[kind], bytes(main[at + 8 : at + 8 + length]) if following == _STYLES else b""


def _shifted(styles: bytes, length: int) -> Iterator[tuple[int, int, bool]]:
    """Yields the start and end of each run that is off the line, and whether it is raised."""
    at = done = 0
    while done <= length and at < len(styles):  # the paragraphs' runs come first
        count, _, mask = unpack_from("<IHI", styles, at)
        at, done = at + 10 + _size(mask, _BEFORE_TABS), done + count
        at += (2 + 4 * unpack_from("<H", styles, at)[0] if mask & _TABS else 0) + _size(mask, _AFTER_TABS)
    done = 0
    while done < length and at < len(styles):
        count, mask = unpack_from("<II", styles, at)
        at, done = at + 8 + _size(mask, _CHARACTER), done + count
        if mask & _POSITION and (position := unpack_from("<h", styles, at - 2)[0]):
            yield done - count, done, position > 0


def _size(mask: int, fields: dict[int, int]) -> int:
    return sum(size for bits, size in fields.items() if mask & bits)
