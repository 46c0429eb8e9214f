"""Tracks what one step can read in Dify, and collects the nodes that stand for it.

A value that Dify can read directly stays a selector. Any other is computed by a code node before the step's own node.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from jinja2 import nodes

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import CodeNode, NotExportable, Selector, ValueRef, constant, derived
from builder.dify.exporting.graph import START, DifyGraph, DifyNode, Exit
from builder.dify.exporting.library import UniqueNames
from builder.dify.vocabulary import SOURCE
from builder.engine.language.values import need_list
from contract.key_detection import MARK
from contract.shape import Json, JsonObject
from contract.workflow.base import FAILED, split_edge
from contract.workflow.connector_steps import HttpStep
from contract.workflow.placeholders import BROKEN
from contract.workflow.steps import Step

ABSENT = "<no value: the node was skipped>"
_LIKE_A_PATH = re.compile(r"\w+(\.\w+)+", re.ASCII)  # graphon would treat such a text as a reference


@dataclass(frozen=True)
class ExportLevel:
    """Describes the top of the graph, or the inside of an iteration or loop."""

    start: str = START
    parent: str | None = None
    owner: str = ""
    names: dict[str, dict[str, ValueRef]] = field(default_factory=dict)
    """The values that the enclosing containers give their bodies."""
    assignable: dict[str, ValueRef] = field(default_factory=dict)
    """The variables that an assigner can change here."""
    in_iteration: bool = False
    """True inside an iteration, whose items share no variables."""


class ExportContext:
    def __init__(self, graph: DifyGraph, step: Step, level: ExportLevel, after: Iterable[str], key: str = "") -> None:
        self.graph, self.step, self.level, self.key = graph, step, level, key or step.id
        self.library, self.lenient = graph.library, step.lenient
        self.id = graph.node_ids[step.id]
        edges = list(map(split_edge, after))
        self.edges: list[Exit] = [way for edge in edges for way in graph.exits.get(edge, ())]
        self.edges = self.edges if edges else [(level.start, SOURCE)]
        self.nodes: list[DifyNode] = []
        self.ways: dict[str, list[Exit]] = {}
        self.outputs: dict[str, ValueRef] = {}
        self._prelude: tuple[str, CodeNode, UniqueNames] | None = None
        self._probes: dict[tuple[Selector, ...], ValueRef] = {}

        outer = graph.upstream.get(level.owner, frozenset())
        self.upstream = graph.upstream[self.key] = outer.union(*(graph.upstream[id] | {id} for id, _ in edges))
        ways = [graph.taken[id] | {(id, handle)} for id, handle in edges] or [graph.taken.get(level.owner, frozenset())]
        graph.taken[self.key] = ways[0] if len(ways) == 1 else self._with_implied_exits(frozenset.intersection(*ways))
        self._succeeded = {id for id, handle in graph.taken[self.key] if handle != FAILED}

    def _with_implied_exits(self, ways: frozenset[Exit]) -> frozenset[Exit]:
        taken = set(ways)
        for id in self.graph.sources:  # in running order
            step = self.graph.steps.get(id)
            follows = step and (not step.after or taken.intersection(map(split_edge, step.after)))
            if step and follows and id in self.upstream and "" in step.exits() and FAILED not in step.exits():
                taken.add((id, ""))
        return frozenset(taken)

    def note(self, text: str) -> None:
        self.graph.note(text, self.step.id)

    # Reading

    def is_sure(self, root: str) -> bool:
        """Returns whether `root` has its values whenever this step runs."""
        return root not in self.upstream or root in self._succeeded

    def names_in(self, root: str) -> list[str] | None:
        if root == "vars":
            return list(self.graph.workflow.variables)
        if root in self.upstream:
            return [name for name in self.graph.steps[root].readable_names() if not self._is_download(root, name)]
        known = self.level.names.get(root) or (None if root in self.graph.steps else self.graph.sources.get(root))
        return None if known is None else list(known)

    def look_up(self, root: str, name: str) -> ValueRef | None:
        if (root, name) == ("chat", "history") and self.graph.workflow.chat:
            raise NotExportable("in Dify only a model's memory can read chat.history")
        if self._is_download(root, name):
            raise NotExportable(f"it reads {root}.file, and Dify makes a file only of some replies")
        if root == BROKEN:
            self.note(f"It reads {name}, which is not in the file.")
            return ValueRef(tuple(name.split(".")))
        if name not in (self.names_in(root) or ()):
            return None
        if root == "vars":
            return self.variable(name)
        if source := (self.level.names.get(root) or self.graph.sources[root]).get(name):
            return source
        if self.graph.sources[root] or not self.graph.refusals:
            raise NotExportable(f"it reads {root}.{name}, which Dify's node does not give")
        return ValueRef((root, name))  # that step has been refused already

    def _is_download(self, root: str, name: str) -> bool:
        return name == "file" and isinstance(self.graph.steps.get(root), HttpStep)

    def variable(self, name: str) -> ValueRef:
        """Returns a variable. Outside chats and loops Dify has none, so this is the last value set upstream."""
        if name in self.level.assignable:
            return self.level.assignable[name]
        value: ValueRef | None = None
        for write in self.graph.writes[name]:
            if (write.step and write.step not in self.upstream) or (
                write.within and write.within not in self.level.names
            ):
                continue
            there = write.source and value and self.presence(write.step, write.source)
            if there and write.source and value:
                value = _either(there, write.source, value)
            elif value or self.is_sure(write.step):
                value = write.source
        if value is None:
            raise NotExportable(f"it reads the variable {name}, which Dify cannot carry from one item to the next")
        return value

    def presence(self, root: str, source: ValueRef) -> ValueRef | None:
        """Returns a test for whether a value exists, or None if it always does. It takes an aggregator to tell."""
        if root == BROKEN:
            return constant(False)
        signs = [source] if source.selector and not source.is_absent_for_null else []
        if self.is_sure(root):
            return None
        if not signs and self.graph.steps[root].on_error != "stop" and root not in dict(self.graph.taken[self.key]):
            signs = [
                each for each in self.graph.sources[root].values() if each.selector
            ]  # any output shows that it ran
        if not signs:
            return None

        def there(script: CodeNode) -> str:
            if (key := tuple(sign.selector for sign in signs)) not in self._probes:
                absent = self.graph.setting("absent", ABSENT, description="Stands for the output of a skipped node.")
                probe = self._node(
                    self.graph.ids.fresh(f"{root}_ran"), aggregator([*signs, absent]), f"Did {root} run?"
                )
                self._probes[key] = derived((probe.id, "output"), f"{{0}} != {ABSENT!r}")
            return script.read(self._probes[key])

        return ValueRef(derive=there)

    def native(self, node: nodes.Node | None, absent: str = "null") -> ValueRef | None:
        """Returns the selector for a plain reference, if Dify treats its absence as `absent` asks."""
        match node := self.without_default(node):
            case nodes.Getattr(node=nodes.Filter(name="file_info", node=file), attr=key) if key != "filename":
                found, type = self.native(file, absent), "number" if key == "size" else "string"
                return replace(found.inside((key,)), type=type) if found and found.type == "file" else None
            case nodes.Filter(name="first" | "last" as end) if (names := syntax.path(node.node))[1:] == ("rows",):
                source = self.graph.sources[names[0]].get(f"rows|{end}") if names[0] in self.upstream else None
            case _:
                names = syntax.path(node)
                source = self.look_up(*names[:2]) if len(names) > 1 else None
        if source is None or not source.is_native:
            return None
        agrees = absent in ("either", "null" if self.lenient else "fails")
        is_there = len(names) == 2 and self.is_sure(names[0]) and (absent == "null" or not source.is_absent_for_null)
        return source.inside(names[2:]) if agrees or is_there else None

    def without_default(self, node: nodes.Node | None) -> nodes.Node | None:
        """Drops a `default` filter after an extractor, since Dify's extractor fills in empty values itself."""
        match node:
            case nodes.Filter(name="default", args=[nodes.Const(value="" | 0) | nodes.List(items=[])], kwargs=[]):
                step = self.graph.steps.get(next(iter(syntax.path(node.node)), ""))
                return node.node if step and step.kind == "extract_fields" and self.is_sure(step.id) else node
        return node

    def selector(self, value: Json, preferred: str, absent: str = "null") -> ValueRef:
        match node := syntax.expression(value):
            case nodes.Filter(name="default", args=[nodes.Const(value=None)], kwargs=[]):
                node, absent = node.node, "either"
            case (
                nodes.Filter(name="file_info", node=files)
                | nodes.Filter(name="map", args=[nodes.Const(value="file_info")], node=nodes.Or(left=files))
            ) if self.lenient and self.step.kind in ("code", "template"):
                node = files  # Dify describes a file to code by itself
        found = self.native(node, absent)
        return found or self.computed(preferred, lambda script: script.value(value), self.prelude.type(value))

    def list_selector(self, value: Json) -> ValueRef:
        """Returns a selector for a list. Dify's iteration treats null as an empty list."""
        match syntax.expression(value):
            case nodes.Or(left=items, right=nodes.List(items=[])) if (found := self.native(items, "fails")) and str(
                found.type
            ).startswith("array"):
                return found
        found = self.native(syntax.expression(value), "fails")
        if found and (found.type or "").startswith("array"):
            return found
        return self.computed("items", lambda script: script.call(need_list, script.value(value)), None)

    def text_selector(self, template: str, preferred: str) -> ValueRef:
        node = syntax.expression(template)
        is_printed = isinstance(node, nodes.Filter) and node.name == "as_prompt"
        found = self.native(node.node if isinstance(node, nodes.Filter) and is_printed else node)
        if found and found.type == "string":
            return found
        return self.computed(preferred, lambda script: script.text(template), "string")

    def text(self, template: str, preferred: str, printer: str = "as_prompt") -> str:
        """Converts a template to Dify's text with references."""
        parts = syntax.pieces(template)
        if parts is None or "{{#" in "".join(str(_literal(part) or "x") for part in parts):
            return self.computed_text(preferred, lambda script: script.text(template))
        return "".join(self.in_text(part, preferred, printer) for part in parts)

    def in_text(self, part: nodes.Expr, preferred: str, printer: str) -> str:
        if (text := _literal(part)) is not None and not (printer == "as_markdown" and _LIKE_A_PATH.fullmatch(text)):
            return self.with_secrets(text)
        if reference := self.reference(part, printer):
            return reference
        return self.computed_text(preferred, lambda script: script.piece(part))

    def with_secrets(self, text: str) -> str:
        return MARK.sub(lambda mark: str(self.graph.setting(mark[1], "", "secret").in_text()), text)

    def reference(self, part: nodes.Node, printer: str) -> str | None:
        if isinstance(part, nodes.CondExpr) and isinstance(part.test, nodes.Test) and part.test.name == "defined":
            source = self.native(part.test.node, "either")  # Dify prints a missing value as its path
            shown = part.expr1.node if isinstance(part.expr1, nodes.Filter) else part.expr1
            if source and shown == part.test.node and part.expr2 == nodes.Const(".".join(source.selector)):
                return source.in_text() if _prints_alike(part.expr1, source, printer) else None
        plain = self.without_default(part)
        source = self.native(plain.node if isinstance(plain, nodes.Filter) else plain, "prints its path")
        return source.in_text() if source and _prints_alike(plain, source, printer) else None

    # Adding nodes

    @property
    def prelude(self) -> CodeNode:
        self._prelude = self._prelude or (self.graph.ids.fresh(f"{self.id}_values"), CodeNode(self), UniqueNames())
        return self._prelude[1]

    def computed(self, preferred: str, translate: Callable[[CodeNode], str], type: str | None) -> ValueRef:
        code = translate(self.prelude)
        assert self._prelude
        id, script, names = self._prelude
        return script.give(id, names.fresh(preferred), code, type)

    def computed_text(self, preferred: str, translate: Callable[[CodeNode], str]) -> str:
        return str(self.computed(preferred, translate, "string").in_text())

    def flush_prelude(self) -> None:
        """Adds the code node for what has been computed so far."""
        if self._prelude and self._prelude[1].outputs:
            self._node(self._prelude[0], self._prelude[1].data(), f"Values for {self.title}")
        self._prelude = None

    @property
    def title(self) -> str:
        return self.step.title or self.step.id

    def add(self, data: JsonObject, role: str = "") -> DifyNode:
        """Adds the step's own node, or a helper node if `role` is given."""
        self.flush_prelude()
        if role:
            return self._node(self.graph.ids.fresh(f"{self.id}_{role}"), data, f"{self.title}: {role}")
        return self._node(self.id, data, self.title)

    def _node(self, id: str, data: JsonObject, title: str) -> DifyNode:
        node = DifyNode(id, {"title": title, "desc": "", **data}, self.edges, self.level.parent, self.step.id)
        self.edges = [(id, SOURCE)]
        self.nodes.append(node)
        self.graph.nodes.append(node)
        return node

    def output(self, name: str, type: str | None = None) -> ValueRef:
        return ValueRef((self.id, name), type)


def aggregator(sources: list[ValueRef]) -> JsonObject:
    type = next((source.type for source in sources if source.type), "any")
    return {"type": "variable-aggregator", "output_type": type, "variables": [list(s.selector) for s in sources]}


def _either(there: ValueRef, new: ValueRef, old: ValueRef) -> ValueRef:
    def code(script: CodeNode) -> str:
        return f"{script.read(new)} if {script.read(there)} else {script.read(old)}"

    return replace(old, selector=(), type=new.type if new.type == old.type else None, derive=code, constant=())


def _literal(part: nodes.Expr) -> str | None:
    if isinstance(part, nodes.TemplateData):
        return part.data
    return part.value if isinstance(part, nodes.Const) and isinstance(part.value, str) else None


def _prints_alike(part: nodes.Node | None, source: ValueRef, printer: str) -> bool:
    return part.name == printer if isinstance(part, nodes.Filter) else source.type == "string"
