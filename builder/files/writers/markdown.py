"""Parses Markdown, as people and models write it, into the tokens from which every document is written."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePosixPath
from urllib.parse import unquote

from markdown_it.common.normalize_url import normalizeLink
from markdown_it.token import Token

from builder.files.notes import note
from builder.files.writers.markdown_parser import PARSER
from builder.files.writers.markdown_text import CODE, VALUE, escape, escape_match, protect, restore, unfenced
from builder.files.writers.pictures import load_picture
from contract.errors import BadInput

_DEEPEST = 90  # The parser drops what lies below 100 levels.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_SAFE_LINK = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)
_PORTABLE = re.compile(
    rf"{CODE}"
    r'|(?P<image>!?)\[(?P<label>[^][]*)\]\( *<?(?P<address>(?:[^\s()<>]|\(\S*?\))*)>?(?P<title> "[^"]*")? *\)'
    rf"|{VALUE}|<(?!br ?/?>|https?:)(?=[a-z/!?])",
    re.MULTILINE | re.IGNORECASE,
)
# Blank lines between rows, as a loop leaves them, but not those before the header of another table.
_ROW_GAP = re.compile(rf"{CODE}|(?<=\|)[ \t]*\n\s*\n(?= *\|.*$(?!\n *\|[ :]*-[ |:-]*$))", re.MULTILINE)
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_NUMBER = re.compile(r"[-+−(]?(?:[A-Z]{0,3} ?[$€£¥￥₹₩]? ?)[-−]?\d[\d,. ]*(?:[%kKMB€万亿元]|[A-Z]{3})?\)?|[-–—]?")


def parse(text: str, pictures: Mapping[str, bytes]) -> list[Token]:
    """Returns the tokens. An image has its picture as `meta["picture"]`, and a block its direction as `meta["rtl"]`.

    Pictures that the text never names are added at the end. HTML stays text, and nothing is fetched.
    """
    tokens, used = PARSER.parse(_tidied(text, pictures)), set[bytes]()
    _finish(tokens, pictures, used)
    _finish(rest := PARSER.parse(_unnamed(pictures, used)), pictures, used)
    return tokens + rest


def portable(text: str, pictures: Mapping[str, bytes]) -> str:
    """Returns the Markdown as it was written, but with its pictures in it, and its values and HTML escaped."""

    def rewrite(found: re.Match[str]) -> str:
        if found["address"] is None:
            return escape_match(found)
        label, address = _PORTABLE.sub(rewrite, found["label"]), restore(found["address"])
        if found["image"] and (data := find_picture(address, pictures)):
            used.add(data)
            return f"![{label}]({load_picture(data, address[:60]).data_url()})"
        if found["image"]:
            return escape(_missing(restore(found["label"]), address))
        if _SAFE_LINK.match(address) or not re.search("[:&]", address):
            return f"[{label}]({normalizeLink(address)}{found['title'] or ''})"
        return f"{label} ({escape(address)})"

    used = set[bytes]()
    text = _PORTABLE.sub(rewrite, _tidied(text, pictures))
    return f"{text}\n\n{_PORTABLE.sub(rewrite, _unnamed(pictures, used))}".rstrip() + "\n"


def _tidied(text: str, pictures: Mapping[str, bytes]) -> str:
    for name in pictures:  # Markdown allows no space in an address.
        text = text.replace(f"]({name})", f"]({protect(name)})")
    text = unfenced(_CONTROL.sub(" ", text.replace("\r\n", "\n")).strip())
    return _ROW_GAP.sub(lambda found: found["code"] or "\n", text)


def _unnamed(pictures: Mapping[str, bytes], used: set[bytes]) -> str:
    names = {data: name for name, data in pictures.items() if data not in used}
    return "\n\n".join(f"![]({protect(name)})" for name in names.values())


def plain_text(inline: Token) -> str:
    return "".join(" " if child.type == "hardbreak" else child.content for child in inline.children or ())


def title_of(tokens: list[Token]) -> str:
    return next((plain_text(tokens[at + 1]) for at, token in enumerate(tokens) if token.type == "heading_open"), "")


def table_rows(tokens: list[Token], start: int) -> list[list[Token]]:
    """Returns the cells of the table that opens at `start`, each with its alignment as `meta["align"]`."""
    rows: list[list[Token]] = []
    while tokens[start := start + 1].type != "table_close":
        if tokens[start].type == "tr_open":
            rows.append([])
        elif tokens[start].type == "inline":
            tokens[start].meta.setdefault("align", str(tokens[start - 1].attrs.pop("style", "")).partition(":")[2])
            rows[-1].append(tokens[start])
    return rows


def has_header(rows: list[list[Token]]) -> bool:
    """Markdown needs a header, so a table of totals or of details is written with an empty one."""
    return len(rows) == 1 or any(cell.children for cell in rows[0])


def _finish(tokens: list[Token], pictures: Mapping[str, bytes], used: set[bytes]) -> None:
    for at, token in enumerate(tokens):
        if token.level > _DEEPEST:
            raise BadInput("The text has lists or quotes nested too deeply to show.")
        if token.children and token.level > 2 and tokens[at - 2].tag == "li":
            first = token.children[0]
            first.content = _BOXES.get(first.content[:4], first.content[:4]) + first.content[4:]
        token.content = restore(token.content)
        if token.type == "inline":
            token.children = _finished_inline(token.children or [], pictures, used)
    _set_directions(tokens)
    for at, token in enumerate(tokens):
        for column in zip(*table_rows(tokens, at), strict=True) if token.type == "table_open" else ():
            numeric = all(_NUMBER.fullmatch(plain_text(cell)) for cell in column[1:])
            for cell in column:
                is_right = (numeric and column[1:]) or token.meta["rtl"]
                cell.meta["align"] = cell.meta["align"] or ("right" if is_right else "left")


def _set_directions(tokens: list[Token]) -> None:
    """A paragraph or list runs as most of its letters do, a table as its header, and one with none as the last."""
    starts, rtl = [at for at, token in enumerate(tokens) if not token.level and token.nesting >= 0], False
    for start, end in pairwise([*starts, len(tokens)]):
        read = table_rows(tokens, start)[0] if tokens[start].tag == "table" else tokens[start:end]
        if letters := "".join(filter(str.isalpha, "".join(map(plain_text, read)))):
            rtl = len(_RIGHT_TO_LEFT.findall(letters)) > len(letters) / 3
        for token in tokens[start:end]:
            token.meta["rtl"] = rtl and tokens[start].type != "fence"


def _finished_inline(children: list[Token], pictures: Mapping[str, bytes], used: set[bytes]) -> list[Token]:
    """Leaves only safe links, pictures that are at hand, and text with no line break in it."""
    done: list[Token] = []
    address = ""
    for child in children:
        if child.type == "link_open":
            address = restore(str(child.attrs["href"])).strip()
            child.attrs = {"href": normalizeLink(address)}
        if child.type in ("link_open", "link_close") and not _SAFE_LINK.match(address):
            done += _text(f" ({address})") if child.type == "link_close" and address[:1] not in "#" else []
        elif child.type == "image":
            name, child.content = restore(str(child.attrs["src"])), restore(plain_text(child))
            if data := find_picture(name, pictures):
                used.add(data)
                child.meta["picture"] = load_picture(data, name[:60])
                done.append(child)
            else:
                done += _text(_missing(child.content, name))
        elif child.type in ("text", "softbreak"):
            done += _text(restore(child.content) if child.type == "text" else "\n")
        else:
            child.content = restore(child.content).replace("\n", " ")
            done.append(child)
    return done


def _text(text: str) -> list[Token]:
    parts = filter(None, re.split("(\n)", text))
    return [Token("hardbreak", "br", 0) if part == "\n" else Token("text", "", 0, content=part) for part in parts]


def _missing(label: str, name: str) -> str:
    note(f"The picture {name[:200]} is not among `pictures`, and the document says so in its place.")
    return f"[Missing picture: {f'{label} ({name[:200]})'.strip()}]"


def find_picture(name: str, pictures: Mapping[str, bytes]) -> bytes | None:
    with suppress(ValueError):
        if name.startswith("data:image/"):
            return base64.b64decode(name.partition(";base64,")[2])
    if name in pictures or _SAFE_LINK.match(name):
        return pictures.get(name)
    stem = PurePosixPath(unquote(name)).stem.casefold()  # A model writes `sales.png` for the picture `sales`.
    return next((data for key, data in pictures.items() if PurePosixPath(key).stem.casefold() == stem), None)
