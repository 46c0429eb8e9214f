"""One code node as it is put together: its bindings, its lines, its outputs and the helpers that it calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from builder.dify.exporting.library import Library, source_of
from builder.dify.exporting.sources import BOX, SCALARS, Selector, Source
from contract.shape import Json, JsonObject


class Script:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.bindings: dict[Selector, str] = {}
        self.outputs: dict[str, tuple[str, str | None]] = {}
        self._fresh = library.names.fresh
        self._lines: list[str] = []
        self._depth = 1
        self._needs: list[str] = []

    def helper(self, function: Callable[..., Any]) -> str:
        self._needs.append(function.__name__)
        return function.__name__

    def call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self.helper(function)}({', '.join(arguments)})"

    def bind(self, selector: Selector) -> str:
        if selector not in self.bindings:
            self.bindings[selector] = self.library.variable(selector)
        return self.bindings[selector]

    def line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    def let(self, wish: str, code: str) -> str:
        self.line(f"{(name := self._fresh(wish))} = {code}")
        return name

    def give(self, node_id: str, name: str, code: str, type: str | None) -> Source:
        self.outputs[name] = code, type
        return Source((node_id, name) if type in SCALARS else (node_id, name, BOX), type)

    def data(self) -> JsonObject:
        outputs: JsonObject = {}
        lines = [f"def main({', '.join(self.bindings.values())}):", *self._lines, "    return {"]
        for name, (code, type) in self.outputs.items():
            outputs[name] = {"type": type if type in SCALARS else "object", "children": None}
            lines.append(f"        {name!r}: {code if type in SCALARS else f'{{{BOX!r}: {code}}}'},")
        lines.append("    }")
        imports, definitions = source_of(self._needs)
        code = "\n\n\n".join(filter(None, ["\n".join(imports), "\n".join(lines), *definitions])) + "\n"
        variables: list[Json] = [{"variable": n, "value_selector": list(s)} for s, n in self.bindings.items()]
        return {"type": "code", "code_language": "python3", "code": code, "variables": variables, "outputs": outputs}

    @contextmanager
    def _indented(self, head: str) -> Iterator[None]:
        self.line(head)
        self._depth += 1
        before = len(self._lines)
        yield
        if len(self._lines) == before:
            self.line("pass")
        self._depth -= 1
