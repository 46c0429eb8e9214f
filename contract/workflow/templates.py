"""Parses a template and finds the names that it reads. Jinja2 gives the tree, and MiniJinja words syntax errors."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from contract.wording import hint

if TYPE_CHECKING:
    import jinja2
    import minijinja
    from jinja2.nodes import Node, Template

Path: TypeAlias = tuple[str, ...]

FUNCTIONS = frozenset({"range", "dict", "namespace", "cycler", "joiner", "debug"})
KEYWORDS = frozenset(
    {"true", "false", "none", "True", "False", "None", "and", "or", "not", "in", "is", "if", "else"}
    | {"loop", "self", "super", "caller"}
)
EXTENSIONS = ("jinja2.ext.do", "jinja2.ext.loopcontrols")
LONGEST_CACHED = 10_000

_ONE_PATH = re.compile(r"\{\{ *([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+) *\}\}", re.ASCII)
_ESCAPE = re.compile(r"""(\\(?:[\\'"nrt]|u[0-9a-fA-F]{4}))|\\""")


class TemplateReads(NamedTuple):
    paths: tuple[Path, ...] = ()
    error: str | None = None


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def read_template(text: str) -> TemplateReads:
    """The outside names that a template reads, each as far as its keys are spelt out; or its syntax error."""
    if not is_template(text):
        return TemplateReads()
    return _read_cached(text) if len(text) <= LONGEST_CACHED else _read(text)


def parse_template(text: str) -> "Template":
    """A template's tree. Raises jinja2.TemplateSyntaxError."""
    return _jinja().parse(_with_literal_backslashes(text))


@lru_cache(maxsize=256)
def template_obstacle(text: str) -> str | None:
    """Why Jinja2 itself cannot render a lenient step's text, as far as reading it tells. Nothing of it is run."""
    from jinja2 import TemplateSyntaxError, nodes

    jinja = _jinja()
    try:
        tree = jinja.parse(text)
        for node in tree.find_all((nodes.Filter, nodes.Test)):
            noun, known = ("filter", jinja.filters) if isinstance(node, nodes.Filter) else ("test", jinja.tests)
            if node.name not in known:
                return f"Jinja2 has no {noun} '{node.name}' (line {node.lineno}).{hint(node.name, known)}"
        if other := next(tree.find_all((nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)), None):
            return f"Line {other.lineno} uses another template, and there are no others."
    except TemplateSyntaxError as error:
        return f"The template cannot be read: {(error.message or '').rstrip('.')} (line {error.lineno})."
    except (RecursionError, ValueError):
        return "The template cannot be read: it is nested too deeply, or holds too long a number."
    return None


def _with_literal_backslashes(text: str) -> str:
    r"""In a quoted text, \d, \b and \1 are meant for a pattern, so they stay as they are written."""
    if "\\" not in text:
        return text
    return "".join(
        _ESCAPE.sub(lambda found: found[1] or "\\\\", token) if kind == "string" else token
        for _, kind, token in _jinja().lex(text)
    )


def _read(text: str) -> TemplateReads:
    if (simple := _ONE_PATH.fullmatch(text)) and (path := tuple(simple[1].split(".")))[0] not in KEYWORDS:
        return TemplateReads((path,))

    import jinja2
    import minijinja

    with suppress(jinja2.TemplateSyntaxError):  # MiniJinja names the mistake below
        text = _with_literal_backslashes(text)
    try:
        dotted = _minijinja().undeclared_variables_in_str(text, nested=True)
    except minijinja.TemplateError as error:
        return TemplateReads(error=(error.detail or error.message) + (f" (line {error.line})" if "\n" in text else ""))
    paths: list[Path] = []
    try:
        _collect(_jinja().parse(text), set(), paths)
    except (jinja2.TemplateSyntaxError, RecursionError):  # MiniJinja accepts it, so its coarser answer stands
        paths = [tuple(name.split(".")[:2]) for name in sorted(dotted)]
    return TemplateReads(tuple(dict.fromkeys(paths)))


_read_cached = lru_cache(maxsize=20_000)(_read)


@cache
def _minijinja() -> "minijinja.Environment":
    import minijinja

    return minijinja.Environment()


@cache
def _jinja() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(extensions=EXTENSIONS, keep_trailing_newline=True)


def _collect(node: "Node", local: set[str], paths: list[Path]) -> None:
    """Adds what `node` reads to `paths`, and the names that it sets to `local`."""
    from jinja2 import nodes

    keys: list[str] = []
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):  # a method's name is not a key
        children = [node.node.node, *node.iter_child_nodes(exclude=("node",))]
    else:
        while isinstance(node, nodes.Getattr | nodes.Getitem):
            if isinstance(node, nodes.Getattr):
                keys.insert(0, node.attr)
            elif isinstance(node.arg, nodes.Const) and isinstance(node.arg.value, str):
                keys.insert(0, node.arg.value)
            else:
                keys.clear()
                _collect(node.arg, local, paths)
            node = node.node
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            _collect(node, local, paths)
            return
        children = list(node.iter_child_nodes())

    match node:
        case nodes.Name(ctx="load"):
            if node.name not in local:
                paths.append((node.name, *keys))
        case nodes.Name():
            local.add(node.name)
        case nodes.Assign() | nodes.AssignBlock():
            children = [*node.iter_child_nodes(exclude=("target",)), node.target]
        case nodes.For():
            for outside in (node.iter, *node.else_):
                _collect(outside, local, paths)
            local = local | {"loop"}
            children = [node.target, *node.iter_child_nodes(only=("test", "body"))]
        case nodes.With():
            local = set(local)
            children = [child for pair in zip(node.values, node.targets, strict=True) for child in pair] + node.body
        case nodes.Macro() | nodes.CallBlock():
            if isinstance(node, nodes.Macro):
                local.add(node.name)
            local = local | {"caller"}
    for child in children:
        _collect(child, local, paths)
