"""Rewrites an RTF file so that anydoc keeps its meaning. office.py explains the approach."""

import re
import struct

from builder.files.plain_text import check_box, decode_symbol_font

_TOKEN = re.compile(
    r"\\u(?P<code>-?\d+) ?(?:\\'..|\?)?|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\'(?P<hex>[0-9a-fA-F]{2})"
    r"|\\.?|[{}]|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_SIGN_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d*|\{[^{}]*\}|\s){0,20}+(Symbol|Webdings|Wingdings(?: [23])?)\s*[;{]")
_SYMBOL_FIELD = re.compile(r'SYMBOL (\d{1,5}) \\\\f "([^"]{1,40})"')
_CHOICE = re.compile(r"[^{}]*")
_SWAPS = {"b": "", "i": "", "v": r"\strike{} ", "deleted": r"\strike{} "}
_SWAPS |= {"tab": "\t", "nonesttables": r"\*\nonesttables "}
_SHIFTS = {"super": r"\b\i0 ", "up": r"\b\i0 ", "sub": r"\i\b0 ", "dn": r"\i\b0 "}
_FEW_LETTERS = re.compile(r"(?:\\[a-z]+-?\d* ?|[\r\n]){0,20}+[^\s\\{}]{1,4}[\r\n]*[\\}]")
_MARGINS = {f"{margin}{pages}" for margin in ("header", "footer") for pages in ("", "l", "r", "f")}
_NOT_TEXT = {"fonttbl", "stylesheet", "listtable", "fldinst", "pict", "nesttableprops"}


def rewrite_rtf(data: bytes) -> bytes:
    source = data.decode("latin-1")
    fonts = dict(_SIGN_FONT.findall(source))
    written: list[str] = []
    groups = [{"font": "", "end": "}"}]
    field: dict[str, int] = {}
    choices: list[str] = []
    at, answer, in_word = 0, "", False
    while groups and (token := _TOKEN.match(source, at)):
        at, text, word, number, group = token.end(), token[0], token["word"], token["number"], groups[-1]
        if text == "{":
            groups.append(group | {"end": "}"})
        elif text == "}":
            text = groups.pop()["end"]
        elif word in _SWAPS:
            text = _SWAPS[word].format(number or "") or "{}"
        elif word in (*_SHIFTS, "nosupersub", "strike", "striked"):
            mark = "struck" if word.startswith("strike") else "moved" if word in ("up", "dn") else "shift"
            # Converters nudge whole phrases, so only a few letters at the end of a word count as shifted.
            counts = mark != "moved" or (in_word and int(number or 6) >= 4 and _FEW_LETTERS.match(source, at))
            group[mark] = _SHIFTS.get(word, r"\b\i " * (mark == "struck")) if counts and number != "0" else ""
            text = group.get("struck") or group.get("shift") or group.get("moved") or r"\b0\i0 "
        elif word in _MARGINS:
            text, group["end"] = "", r"\par}"
        elif word == "shptxt":
            text, group["end"] = r"\shptxt\line ", r"\line}"
        elif word in _NOT_TEXT:
            group["data"] = word
        elif word in ("f", "plain"):
            group["font"] = fonts.get(number, "")
            group |= dict.fromkeys(("struck", "shift", "moved") if word == "plain" else (), "")
        elif word == "cellx" and "data" in group:  # anydoc would apply a nested row's widths to the next row.
            text = ""
        elif word == "bin":
            text, at = "", at + abs(int(number or 0))
        elif word in ("fftype", "ffres", "ffdefres"):
            field[word] = int(number or 0)
        elif word == "ffl" and (choice := _CHOICE.match(source, at)):
            choices.append(choice[0])
        elif word == "fldrslt":
            chosen = field.get("ffdefres", 0) if field.get("ffres", 25) == 25 else field["ffres"]  # 25 means "not set".
            answers = {1: _escaped(check_box(bool(chosen))), 2: "".join(choices[chosen : chosen + 1])}
            text += "{" + answers.get(field.get("fftype", 0), answer) + "}"
            field, choices, answer = {}, [], ""
        elif group.get("data") == "stylesheet" and (heading := re.match(r"(?i)\s*heading ([1-9]);", text)):
            text = rf"\outlinelevel{int(heading[1]) - 1} {text}"
        elif "data" in group:
            if symbol := _SYMBOL_FIELD.search(source, token.start(), min(at, token.start() + 50) + 50):
                answer = _escaped(decode_symbol_font(chr(int(symbol[1])), symbol[2]))
        elif group["font"] and (token["code"] or token["hex"] or token["text"]):
            shown = token["text"] or chr(int(token["hex"], 16) if token["hex"] else int(token["code"]) % 0x10000)
            text = _escaped(decode_symbol_font(re.sub("[\r\n]", "", shown), group["font"]))
        if letters := (token["text"] or token["hex"] or token["code"] or "").strip("\r\n"):
            in_word = not letters.endswith(" ") and "data" not in group
        elif word in ("par", "line", "tab", "cell"):
            in_word = False
        written.append(text)
    if len(groups) > 1:
        raise EOFError
    return "".join(written).encode("latin-1")


def _escaped(text: str) -> str:
    units = struct.iter_unpack("<h", text.encode("utf-16-le", "surrogatepass"))
    return r"{\uc0" + "".join(rf"\u{unit} " for (unit,) in units) + "}"
