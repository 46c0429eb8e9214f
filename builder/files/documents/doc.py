"""Rewrites a binary Word file so that anydoc keeps its meaning. office.py explains the approach.

The file cannot grow, so each symbol or struck character is replaced by one struck placeholder letter. Offsets and
property codes come from Microsoft's [MS-DOC].
"""

import io
import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise
from struct import unpack_from

from builder.files.plain_text import TextLine, check_box, decode_symbol_font, is_symbol_font

_BOLD, _ITALIC, _STRUCK = b"\x35\x08\x01", b"\x36\x08\x01", b"\x37\x08\x01"
_SHIFTS = {b"\x01": _BOLD, b"\x02": _ITALIC}
_DELETED, _IS_FORM, _HIDDEN, _SHIFT = 0x0800, 0x0806, 0x083C, 0x2A48
_STRIKES = (0x0837, 0x2A53)
_STYLE, _FONT, _DATA_AT, _SYMBOL = 0x4A30, 0x4A4F, 0x6A03, 0x6A09
_ON = (b"\x01", b"\x81")
_IN_STYLES = {b"\x48\x2a\x01": _BOLD, b"\x48\x2a\x02": _ITALIC, b"\x3c\x08\x01": _STRUCK}
_IN_STYLES |= {flag[:2] + on: flag[:2] + b"\x00" for flag in (_BOLD, _ITALIC, _STRUCK) for on in _ON}
_LETTERS = "".join(map(chr, (*range(0x21, 0x7F), *range(0xAE, 0x100))))


def rewrite_doc(data: bytes) -> tuple[bytes, dict[str, str], list[TextLine], list[TextLine]]:
    """Returns the new file, the text behind each placeholder letter, the headers and footers, and the text boxes."""
    from olefile import OleFileIO

    streams = OleFileIO(file := io.BytesIO(data), write_mode=True)
    main = streams.openstream("WordDocument").read()
    if main[:2] != b"\xec\xa5" or main[11] & 1:  # anydoc reports old and locked files itself.
        return data, {}, [], []
    table = streams.openstream(table_name := "1Table" if main[11] & 2 else "0Table").read()
    forms = streams.openstream("Data").read() if streams.exists("Data") else b""

    def part(entry: int) -> bytes:
        start, size = unpack_from("<II", main, entry)
        return bytes(table[start : start + size])

    fonts, pieces = list(_fonts(part(0x112))), list(_pieces(part(0x1A2)))
    in_order, changed, letters = sorted(pieces), bytearray(main), dict[str, str]()

    def letter(sign: str) -> str:
        sign = sign if sign in letters or len(letters) < len(_LETTERS) - 2 else "\ufffd"
        return letters.setdefault(sign, _LETTERS[len(letters)])

    for start, end, at in _runs(main, part(0xFA)):
        given = dict(_properties(main[at + 1 : at + 1 + main[at]]))
        encoding = in_order[bisect(in_order, (start + 1,)) - 1][2]
        text = old = main[start:end].decode(encoding, "replace")
        flags = (b"\x30\x4a" + given[_STYLE] if _STYLE in given else b"") + _SHIFTS.get(given.get(_SHIFT, b""), b"")
        font = "".join(fonts[int.from_bytes(given.get(_SYMBOL, given.get(_FONT, b"\xff\xff"))[:2], "little") :][:1])
        if given.get(_HIDDEN) in _ON or given.get(_DELETED) in _ON:
            text = re.sub("[^\x00-\x1d]", lambda found: "\x1f" * (1 + (found[0] > "\uffff")), text)
        elif given.get(_IS_FORM) in _ON and (answer := _form_value(forms, *unpack_from("<I", given[_DATA_AT]))):
            start -= len(" ".encode(encoding))  # The space that ends the field's code becomes the start of its result.
            text, flags = "\x14" + letter(answer), _STRUCK
        elif any(given.get(line) in _ON for line in _STRIKES):
            shown = re.sub("[^\x00-\uffff]", "\ufffd\x1f", decode_symbol_font(text, font))
            text = "".join(char if char < " " else letter(f"~~{char}~~") for char in shown)
            flags = _STRUCK
        elif _SYMBOL in given or is_symbol_font(font):
            shown = given[_SYMBOL][2:].decode("utf-16-le") * len(text) if _SYMBOL in given else text
            text = "".join(char if char < " " else letter(decode_symbol_font(char, font)) for char in shown)
            flags += _STRUCK
        if text != old:
            written = text.encode(encoding)
            changed[start : start + len(written)] = written
        changed[at : at + 1 + len(flags)] = bytes([len(flags)]) + flags
    styles = re.sub(b"|".join(map(re.escape, _IN_STYLES)), lambda found: _IN_STYLES[found[0]], part(0xA2))
    streams.write_stream(table_name, table.replace(part(0xA2), styles, 1))
    streams.write_stream("WordDocument", bytes(changed))

    whole = "".join(main[start:end].decode(encoding, "replace") for start, end, encoding in pieces)
    stories = list(pairwise(accumulate(unpack_from("<8I", main, 0x4C), initial=0)))
    margins, boxes = (_story_lines(whole[slice(*stories[place])]) for place in (2, 6))
    return file.getvalue(), {key: sign for sign, key in letters.items()}, list(dict.fromkeys(margins)), boxes


def _pieces(clx: bytes) -> Iterator[tuple[int, int, str]]:
    """Yields the start, end and encoding of each piece of text."""
    at = 0
    while clx[at] == 1:
        at += 3 + unpack_from("<H", clx, at + 1)[0]
    count = unpack_from("<I", clx, at + 1)[0] // 12
    for place, (first, last) in enumerate(pairwise(unpack_from(f"<{count + 1}I", clx, at + 5))):
        narrow, start = divmod(unpack_from("<I", clx, at + 11 + 4 * count + 8 * place)[0], 1 << 30)
        start, size = (start // 2, last - first) if narrow else (start, 2 * (last - first))
        yield start, start + size, "cp1252" if narrow else "utf-16-le"


def _runs(main: bytes, index: bytes) -> Iterator[tuple[int, int, int]]:
    """Yields the start and end of each formatted run, and the offset of its properties."""
    count = len(index) // 8
    for number in unpack_from(f"<{count}I", index, 4 * count + 4):
        page = 512 * (number & 0x3FFFFF)
        runs = main[page + 511]
        for place, (start, end) in enumerate(pairwise(unpack_from(f"<{runs + 1}I", main, page))):
            if offset := main[page + 4 * runs + 4 + place]:
                yield start, end, page + 2 * offset


def _properties(listed: bytes) -> Iterator[tuple[int, bytes]]:
    while len(listed) > 2:
        size = (1, 1, 2, 4, 2, 2, listed[2] + 1, 3)[listed[1] >> 5]
        yield int.from_bytes(listed[:2], "little"), listed[2 : 2 + size]
        listed = listed[2 + size :]


def _fonts(listed: bytes) -> Iterator[str]:
    at = 4
    while at < len(listed):
        yield listed[at + 40 : at + 1 + listed[at]].decode("utf-16-le", "replace").partition("\x00")[0]
        at += 1 + listed[at]


def _form_value(forms: bytes, at: int) -> str:
    """Returns the value of a check box or drop-down. A text field's value is already in the text."""
    stream = io.BytesIO(forms)
    stream.seek(at + 68)

    def number() -> int:
        return int.from_bytes(stream.read(2), "little")

    def text(end: int = 2) -> str:
        return stream.read(2 * number() + end).decode("utf-16-le", "replace")

    version, _, bits, _, _ = (number() for _ in range(5))
    if version != 0xFFFF or not bits & 3:  # Links also store data here.
        return ""
    _name, default, chosen = text(), number(), bits >> 2 & 31
    chosen = default if chosen == 25 else chosen  # 25 means "not set".
    if bits & 3 == 1:
        return check_box(bool(chosen))
    _help_and_macros, _, count, _ = [text() for _ in range(5)], number(), number(), number()
    return "".join([text(0) for _ in range(count)][chosen : chosen + 1])


def _story_lines(story: str) -> list[TextLine]:
    lines = re.split("[\r\x07\x0b]", re.sub("\x13[^\x13-\x15]*", "", story).replace("\x1e", "-"))
    return [TextLine(text) for line in lines if (text := re.sub("[\x00-\x08\x0e-\x1f]", "", line).strip())]
