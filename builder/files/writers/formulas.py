"""Writes the LaTeX formulas that models put in Markdown as plain text, such as `x² ≤ (a + b)/2`."""

import re

# Prices, as in `$5 to $6`, are no formula, nor are brackets that were only escaped.
FORMULA = re.compile(
    r"\$\$([^$]{1,2000})\$\$|\\\((.{1,2000}?)\\\)|\\\[(?=\n|[^]]{0,200}(?<!\\)\\[a-z])(.{1,2000}?)\\\]"
    r"|(?<![A-Za-z\d])\$((?=[a-zA-Z\\(]|[\d-][^$\n]*[\\^_=])[ -#%-~]{1,500}(?<![ (*]))\$(?![A-Za-z\d])",
    re.DOTALL,
)
_WORDS = {name: f"{name} " for name in ("sin", "cos", "tan", "exp", "ln")} | {"log": "log", "lim": "lim"}
_WORDS |= dict.fromkeys(("left", "right", "displaystyle", "!"), "") | dict.fromkeys(("quad", "qquad", *",;: "), " ")
_WORDS |= {"%": "%", "le": "≤", "ge": "≥", "sqrt": r"\sqrt", "\\": r"\\"}
_GROUP = r"\s*\{([^{}]*)\}"
_CALL = re.compile(
    rf"\\[dt]?frac{_GROUP}{_GROUP}|\\sqrt{_GROUP}|\\(?:text(?:bf|it)?|math(?:rm|bf|it)|boxed){_GROUP}"
    rf"|([_^])(?:{_GROUP}|([^\s{{}}\\(]))"
)
_SCRIPTS = {
    "^": dict(zip("0123456789+-nix∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱˣ°", strict=True)),
    "_": dict(zip("0123456789+-=nikx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₙᵢₖₓ", strict=True)),
}


def readable(formula: str) -> str:
    """Returns nothing if a line of text cannot show all of it, such as a matrix."""
    text, count = re.sub(r"\\([a-zA-Z]+|.)", _symbol, formula), 1
    while count:  # from the innermost braces outwards
        text, count = _CALL.subn(_call, text)
    return "" if re.search(r"[\\{}]", text) else " ".join(text.split())


def _symbol(found: re.Match[str]) -> str:
    if found[1] in _WORDS or found.string.startswith("{", found.end()):
        return _WORDS.get(found[1], found[0])
    from matplotlib.mathtext import get_unicode_index

    try:
        return chr(get_unicode_index(found[0])) if found[1].isalpha() else found[0]
    except ValueError:
        return found[0]


def _call(found: re.Match[str]) -> str:
    above, below, root, words, script, group, sign = found.groups()
    if script:
        signs = [_SCRIPTS[script].get(each, "") for each in group or sign or ""]
        return "".join(signs) if all(signs) else f"{script}({group or sign})"
    if above is None:
        return words if root is None else f"√{_grouped(root)}" + " " * found.string[found.end() :][:1].isalnum()
    before, after = found.string[: found.start()].rstrip()[-1:], found.string[found.end() :].lstrip()[:1]
    fraction = f"{_grouped(above)}/{_grouped(below)}"
    is_factor = before in ("/", "÷", "^", "_") or after.isalnum() or after in ("(", "^", "\\", "√")
    return f"({fraction})" if is_factor else " " * before.isalnum() + fraction


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.]+|[^\W\d][⁰-₉²³]*", text) else f"({text})"
