"""Lists the modules that code can import. A name comes from a shim, the host's CPython or Monty, in that order.

A shim is a file in `shims`, named for its module, that runs inside the sandbox. Its public names are the module's
members, and `datetime.utcnow` is spelt `datetime_utcnow`. A shim imports only from the host or from Monty.
"""

import ast
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

SHIMS = {path.stem.replace("_", "."): path for path in Path(__file__).with_name("shims").glob("[a-z]*.py")}

HOST_FUNCTIONS = {
    module: names.split()
    for module, names in {
        "ast": "literal_eval",
        "calendar": "isleap leapdays monthcalendar monthrange timegm weekday",
        "codecs": "decode encode",
        "difflib": "get_close_matches",
        "html": "escape unescape",
        "json": "loads",
        "re": "findall finditer fullmatch match search split subn",
        "string": "capwords",
        "struct": "calcsize pack unpack",
        "textwrap": "dedent fill indent shorten wrap",
        "unicodedata": "decimal digit east_asian_width numeric",
        "urllib.parse": "parse_qs parse_qsl quote quote_plus unquote unquote_plus urlencode urljoin urlparse urlsplit "
        "urlunparse urlunsplit",
        "xml.etree.ElementTree": "fromstring",
    }.items()
}

HOST_BRIDGE = """
def _host_function(module, name):
    def call(*arguments, **named):
        try:
            kinds, result = _call_host(module, name, arguments, named)
        except NotImplementedError:
            raise NotImplementedError(f'The sandbox cannot make this call of {module}.{name} from within a built-in '
                                      'function, as for key=. Work out the values first, in a list.') from None
        if kinds is None:
            return result
        from json import JSONDecodeError
        for kind in (JSONDecodeError, UnicodeDecodeError, UnicodeEncodeError, ValueError, TypeError, KeyError,
                     IndexError, LookupError, AttributeError, SyntaxError, OverflowError, RecursionError):
            if kind.__name__.split('.')[-1] in kinds:
                raise kind(result)
        raise Exception(result)
    return call
"""  # the sandbox's side of a host call; `python_worker` has the other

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
        "json": "JSONEncoder",
        "random": "SystemRandom",
        "statistics": "NormalDist correlation covariance geometric_mean harmonic_mean linear_regression",
    }.items()
}  # fmt: skip
"""Monty's own modules, each with the better-known names that it lacks."""

PARTIAL = {"sys": ["maxsize", "stderr", "stdout"]}
"""Monty's modules that describe the machine, each with the names that make sense in a sandbox."""

REBOUND = frozenset("all any dict filter int len list map max min next range set str sum tuple type zip".split())  # noqa: SIM905
"""Built-in names that users' code may rebind, so a shim captures them first."""

INNER = ("builtins", "iterators", "methods")  # reached by rewriting, not by importing
MODULES = tuple(sorted({*SHIMS, *HOST_FUNCTIONS, *NATIVE} - {*INNER}))


@cache
def members(module: str) -> frozenset[str]:
    """Returns the public names of a module's shim."""
    parts = _parts(module) if module in SHIMS else ()
    return frozenset(name for part in parts for name in part.defines if not name.startswith("_"))


def shim_name(module: str) -> str:
    return "_shim_" + module.replace(".", "_")


def loader(module: str, names: set[str]) -> str:
    """Returns source that puts these members in a dict named by `shim_name`. Every run has to parse it."""
    parts, needed = _parts(module), set(names)
    while more := {name for part in parts if part.defines & needed for name in part.reads} - needed:
        needed |= more
    body = [part.source for part in parts if part.defines & needed or not part.defines]
    body.append("return {" + ", ".join(f"{name!r}: {name}" for name in sorted(names)) + "}")
    name, lines = shim_name(module), indent("\n".join(body), "    ")
    read = {name for part in parts if part.defines & needed for name in part.reads}
    kept = ", ".join(f"{name}={name}" for name in sorted(read & REBOUND))
    return f"def {name}({kept}):\n{lines}\n{name} = {name}()\n"


class _ShimDefinition(NamedTuple):
    source: str
    defines: set[str]
    reads: set[str]


@cache
def _parts(module: str) -> list[_ShimDefinition]:
    parts = []
    for node in ast.parse(SHIMS[module].read_text(encoding="utf-8")).body:
        reads = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                parts.append(_ShimDefinition(ast.unparse(node), {node.name}, reads))
            case ast.Assign() | ast.AnnAssign():
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                defines = {name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)}
                parts.append(_ShimDefinition(ast.unparse(node), defines, reads))
            case ast.ImportFrom(module=str(source), names=[alias]) if alias.name in HOST_FUNCTIONS.get(source, ()):
                parts.append(
                    _ShimDefinition(
                        f"{alias.asname} = _host_function({source!r}, {alias.name!r})", {str(alias.asname)}, set()
                    )
                )
            case ast.ImportFrom(module="collections.abc" | "typing"):
                pass  # only for annotations, which Monty does not evaluate
            case ast.Import() | ast.ImportFrom():
                parts.append(_ShimDefinition(ast.unparse(node), set(), set()))
    return parts


def split(path: str) -> tuple[str, list[str]] | None:
    """Splits a dotted path into its module and the names within that module."""
    parts = path.split(".")
    for cut in range(len(parts), 0, -1):
        module = ".".join(parts[:cut])
        if module in MODULES or module in PARTIAL or module == "builtins":
            return module, parts[cut:]
    return None


def has(path: str) -> bool:
    """Returns whether the path names an available module, member or package."""
    module, names = split(path) or ("", [])
    if not module:
        return any(known.startswith(f"{path}.") for known in MODULES)
    if not names or names[0] in members(module) or names[0] in HOST_FUNCTIONS.get(module, ()):
        return True
    return names[0] not in NATIVE[module] if module in NATIVE else names[0] in PARTIAL.get(module, ())
