"""The modules that code can import. A name comes from a shim, else is lent by CPython, else is Monty's own.

A shim is a file in `shims`, named for its module, that runs inside the sandbox. Its public names are its members; the
member `datetime.utcnow` is spelt `datetime_utcnow`. What a shim imports is lent or Monty's own.
"""

import ast
from functools import cache
from pathlib import Path

SHIMS = {path.stem.replace("_", "."): path for path in Path(__file__).with_name("shims").glob("[a-z]*.py")}

LENT = {
    module: names.split()
    for module, names in {
        "ast": "literal_eval",
        "builtins": "hasattr",
        "calendar": "isleap leapdays monthcalendar monthrange timegm weekday",
        "codecs": "decode encode",
        "difflib": "get_close_matches",
        "html": "escape unescape",
        "json": "loads",
        "string": "capwords",
        "struct": "calcsize pack unpack",
        "textwrap": "dedent fill indent shorten wrap",
        "unicodedata": "decimal digit east_asian_width numeric",
        "urllib.parse": "parse_qs parse_qsl quote quote_plus unquote unquote_plus urlencode urljoin urlparse urlsplit "
        "urlunparse urlunsplit",
        "xml.etree.ElementTree": "fromstring",
    }.items()
}

NATIVE = {
    module: names.split()
    for module, names in {
        "base64": "", "binascii": "", "bisect": "", "copy": "", "decimal": "", "hashlib": "", "itertools": "",
        "math": "", "time": "", "typing": "", "unicodedata": "", "re": "", "os.path": "",
        "collections": "ChainMap UserDict UserList UserString abc",
        "csv": "Sniffer register_dialect",
        "dataclasses": "asdict astuple fields make_dataclass replace",
        "datetime": "tzinfo",
        "functools": "cached_property cmp_to_key singledispatch total_ordering",
        "json": "JSONDecoder JSONEncoder",
        "random": "SystemRandom",
        "statistics": "NormalDist correlation covariance geometric_mean harmonic_mean linear_regression",
    }.items()
}  # fmt: skip
"""Monty's own modules, each with the better-known names that it lacks."""

PARTLY = {"sys": ["maxsize", "stderr", "stdout"]}
"""Monty's own modules that are about the machine, each with the names that are of use without one."""

INNER = ("builtins", "methods")  # reached by rewriting, not by importing
MODULES = tuple(sorted({*SHIMS, *LENT, *NATIVE} - {*INNER}))


@cache
def members(module: str) -> frozenset[str]:
    """The public names of a module's shim."""
    names = set()
    for node in ast.parse(shim_source(module)).body if module in SHIMS else ():
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign):
            names |= {name.id for target in node.targets for name in ast.walk(target) if isinstance(name, ast.Name)}
    return frozenset(name for name in names if not name.startswith("_"))


def shim_source(module: str) -> str:
    return SHIMS[module].read_text(encoding="utf-8")


def split(path: str) -> tuple[str, list[str]] | None:
    """A dotted path as the module that it is in, and the names within that."""
    parts = path.split(".")
    for cut in range(len(parts), 0, -1):
        module = ".".join(parts[:cut])
        if module in MODULES or module in PARTLY or module == "builtins":
            return module, parts[cut:]
    return None


def has(path: str) -> bool:
    """Whether there is such a module or member, or a package that holds one."""
    module, names = split(path) or ("", [])
    if not module:
        return any(known.startswith(f"{path}.") for known in MODULES)
    if not names or names[0] in members(module) or names[0] in LENT.get(module, ()):
        return True
    return names[0] not in NATIVE[module] if module in NATIVE else names[0] in PARTLY.get(module, ())
