"""Runs Typst with our own fonts only, so that a file is the same on every machine."""

from collections.abc import Mapping
from typing import Any

import manimgx_fonts
import manimgx_fonts_cjk
import typst

from builder.files.notes import note
from builder.files.writers.layout import east_asian_language

FOLDERS = [*manimgx_fonts.__path__, *manimgx_fonts_cjk.__path__]
_FONTS = typst.Fonts(include_system_fonts=False, font_paths=FOLDERS)


def typeset(source: str, files: Mapping[str, str], **options: Any) -> bytes:
    """Typst reads nothing outside its root, which holds only fonts."""
    project: Any = {name: text.encode() for name, text in {"main.typ": source, **files}.items()}
    return bytes(typst.compile(project, root=FOLDERS[0], font_paths=_FONTS, **options))


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "") + '"'


def font_rule(text: str) -> str:
    region = east_asian_language(text)[3:].replace("CN", "SC")
    return f'#set text(font: ("Noto Sans", "Noto Sans CJK {region}", "Noto Emoji"))\n'


def stand_ins(text: str) -> dict[int, str]:
    """Returns what to write, such as `[U+0F40]`, for each character that no font has."""
    signs = sorted({sign for sign in text if not sign.isascii()})
    try:
        if signs:  # This standard forbids the box that stands for a missing glyph.
            typeset(f"{font_rule('')}#{quote(' '.join(signs))}", {}, pdf_standards="a-2b", timestamp=0)
    except typst.TypstError:
        if len(signs) > 1:
            return stand_ins("".join(signs[::2])) | stand_ins("".join(signs[1::2]))
        note("Characters that no font has are shown by their numbers, such as [U+0F40].")
        return {ord(signs[0]): f"[U+{ord(signs[0]):04X}]"}
    return {}
