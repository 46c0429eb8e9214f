"""Holds the workflow being built, and resolves one node's references to templates."""

import re
from dataclasses import dataclass, field, replace
from typing import TypeVar

from builder.dify.importing.credentials import Credentials
from builder.dify.importing.expressions import (
    REFERENCE,
    TAKEN_IDS,
    NameAllocator,
    ValueExpression,
    escaped,
    is_selector,
    member,
    selectors_in,
    tag,
    to_literal,
)
from builder.dify.importing.graph import STARTS, ImportReport, NodeGraph, Predecessors
from builder.dify.importing.schema import DifySchema, NodeSchema, VariableBinding
from builder.dify.vocabulary import FAIL_BRANCH, FILES, RENAMED, SOURCE
from builder.files.yaml_reader import ValuePath, format_path
from contract.shape import Json, JsonObject
from contract.workflow.base import OUTCOME_NAMES
from contract.workflow.definition import Input
from contract.workflow.placeholders import BROKEN
from contract.workflow.steps import Step

P = TypeVar("P", bound=DifySchema)
FILE_FACTS = {"name": "string", "extension": "string", "mime_type": "string", "type": "string", "size": "number"}
DESCRIBED = {"file": "{} | file_info", "array[file]": "({} or []) | map('file_info')"}
OUTCOME = ("error_message", "error_type")


@dataclass
class MappedNode:
    steps: list[Step]
    """These run in order. The one with the node's own id carries its title and error strategy."""
    outputs: dict[str, ValueExpression] = field(default_factory=dict)
    """The outputs by Dify's names. A nested one is named `group.output`."""
    ways: dict[str, str] = field(default_factory=lambda: {SOURCE: ""})
    """Our handle for each of Dify's."""


class ImportState:
    def __init__(self, graph: NodeGraph, report: ImportReport, credentials: Credentials) -> None:
        self.graph, self.report, self.credentials = graph, report, credentials
        self.names = NameAllocator(TAKEN_IDS)
        self.ids: dict[str, str] = {}
        """Our id for each node seen so far."""
        self.mapped: dict[str, MappedNode] = {}
        self.inside: dict[str, dict[str, ValueExpression]] = {}
        """The values that each open container gives its body."""
        self.loop_variables: dict[str, dict[str, ValueExpression]] = {}
        """Each loop's variables."""
        self.globals: dict[str, dict[str, ValueExpression]] = {"sys": {}, "env": {}, "conversation": {}}
        self.inputs: dict[str, Input] = {}
        self.variables: JsonObject = {}
        self._variable_names = NameAllocator()
        self.read: dict[str, dict[str, set[str]]] = {}
        """The nodes that read each output, by node and output name."""
        for id, node in graph.nodes.items():
            for _, (owner, name, *_) in selectors_in(node.data, graph.nodes):
                self.read.setdefault(owner, {}).setdefault(name, set()).add(id)

    def declare(self, name: str, type: str, value: Json) -> ValueExpression:
        name = self._variable_names.new(name)
        self.variables[name] = value
        return ValueExpression(member("vars", name), type, nullable=value is None)

    def add_input(self, name: str, type: str, wanted: Input) -> ValueExpression:
        """Adds an input that the start node does not declare, under a name that is still free."""
        name = NameAllocator(self.inputs).new(name)
        self.inputs[name] = wanted
        return ValueExpression(member("inputs", name), type, nullable=False)


class NodeReader:
    def __init__(self, state: ImportState, node: NodeSchema, before: Predecessors) -> None:
        self.state, self.node, self.before = state, node, before
        self.id = state.ids[node.id]
        self.lenient = False
        """True once the node has read something that needs a lenient step."""
        self.required: list[ValueExpression] = []

    def settings(self, shape: type[P]) -> P:
        return shape.model_validate(self.node.data)

    def remark(self, sentence: str) -> None:
        self.state.report.remark(sentence, self.id, self.node.title)

    def helper_id(self, purpose: str) -> str:
        """Returns an id for an extra step that the node needs."""
        return self.state.names.new(f"{self.id}_{purpose}"[:70])

    def own(self, name: str, type: str = "", *, nullable: bool = False) -> ValueExpression:
        return ValueExpression(member(self.id, name), type, nullable)

    def output_name(self, name: str) -> str:
        """Renames an output that would clash with the `error` or `succeeded` of a step that may fail."""
        return name + RENAMED if name in OUTCOME_NAMES and self.node.setting("error_strategy") else name

    def find(self, selector: list[str]) -> ValueExpression | None:
        """Resolves a selector. If Sayflow has no such value, this tells the user and returns None."""
        if len(selector) < 2:
            self.remark("One of its variables was never chosen, so it reads as missing.")
            return None
        owner, *path = selector
        state = self.state
        dotted = ".".join(path).split(".")
        if dotted[0] == "sys" and owner in state.graph.nodes and state.graph.nodes[owner].type in STARTS:
            return self.find(dotted)  # older files read these as outputs of the start node
        if (owner, path[0]) == ("sys", "files") and "files" not in state.globals["sys"]:
            files = Input(type="files", description="Files sent along", required=False, default=[])
            state.globals["sys"]["files"] = state.add_input(FILES, "array[file]", files)
        if owner in ("env", "conversation") and path[0] not in state.globals[owner]:
            return self._broken(selector, "there is no such variable")
        if owner in state.globals:
            return self._within(state.globals[owner], selector)
        if owner in state.inside:
            return self._within(state.inside[owner], selector)
        if owner not in state.graph.nodes:
            return self._broken(selector, f"there is no node '{owner}'")
        if owner not in self.before.upstream:
            return self._absent(selector, "that node does not run before it")
        source = self._within(state.mapped[owner].outputs, selector)
        handles = [FAIL_BRANCH] if path[0] in OUTCOME and state.mapped[owner].steps else state.mapped[owner].ways
        ran = not state.mapped[owner].steps or any((owner, handle) in self.before.taken for handle in handles)
        return source if source is None or ran else replace(source, sure=False)

    def needed(self, selector: list[str]) -> ValueExpression:
        """Resolves a selector without which the node fails."""
        self.required.append(self.find(selector) or ValueExpression(member("{}", ".".join(selector)), sure=False))
        return self.required[-1]

    def value(self, selector: list[str], *, for_code: bool = False) -> str | None:
        """Resolves a selector that is null when missing. With `for_code`, a file gives only its details."""
        if (source := self.find(selector)) is None:
            return None
        self.lenient |= not source.sure
        if for_code and source.type in DESCRIBED:
            self.remark("Of a file it is given the filename, extension, size, mime_type and type, but no url.")
            source = replace(source, expression=DESCRIBED[source.type].format(source.operand))
        return source.template if source.is_path else source.or_null

    def bound(self, bindings: list[VariableBinding], *, for_code: bool = True) -> JsonObject:
        return {each.variable: self.value(each.value_selector, for_code=for_code) for each in bindings if each.variable}

    def text(self, text: str, printer: str = "as_prompt", given: dict[str, str] | None = None) -> str:
        """Converts Dify's text to a template. `given` holds the templates for names such as `context`."""
        pieces = []
        for at, piece in enumerate(REFERENCE.split(text)):
            if at % 2 == 0:
                pieces.append(escaped(piece))
            elif "." in piece:
                pieces.append(self.printed(piece.split("."), printer))
            else:
                pieces.append((given or {}).get(piece, escaped(f"{{{{#{piece}#}}}}")))
        return "".join(pieces)

    def printed(self, selector: list[str], printer: str = "as_prompt") -> str:
        """Returns a template that prints a value, or its path if it is missing, as Dify does."""
        source, bare = self.find(selector), ".".join(selector)
        return tag(self.as_text(source, printer, bare)) if source else escaped(bare)

    def as_text(self, source: ValueExpression, printer: str = "as_prompt", missing: str = "") -> str:
        self.lenient |= source.type in ("", "number")  # only a lenient step tells 2.0 from 2
        shown = (
            source.expression if source.type == "string" and not source.nullable else f"{source.operand} | {printer}"
        )
        return source.guarded(shown, to_literal(missing))

    def kept(self, *keys: str) -> JsonObject:
        """Returns those of the settings that are in use, to keep them for export."""
        return {key: self.renamed(self.node.data[key]) for key in keys if self.node.data.get(key)}

    def renamed(self, value: Json) -> Json:
        """Returns settings unchanged, except that references use our ids."""
        ids = self.state.ids

        def in_text(found: re.Match[str]) -> str:
            owner, dot, rest = found[1].partition(".")
            return f"{{{{#{ids.get(owner, owner)}{dot}{rest}#}}}}"

        if isinstance(value, str):
            return REFERENCE.sub(in_text, value)
        if isinstance(value, dict):
            return {key: self.renamed(item) for key, item in value.items()}
        if isinstance(value, list) and is_selector(value, ids):
            return [ids.get(str(value[0]), value[0]), *value[1:]]
        return list(map(self.renamed, value)) if isinstance(value, list) else value

    def _within(self, outputs: dict[str, ValueExpression], selector: list[str]) -> ValueExpression | None:
        _, name, *keys = selector
        if keys and f"{name}.{keys[0]}" in outputs:
            name = f"{name}.{keys.pop(0)}"
        if name not in outputs:
            return self._absent(selector, "nothing here gives that")
        source = outputs[name]
        if not keys:
            return source
        if source.type != "file":
            return ValueExpression(member(source.operand, *keys), sure=False)
        if keys[0] not in FILE_FACTS:
            return self._absent(selector, f"a file here has no {keys[0]}")
        facts = f"({source.operand} | file_info)"
        expression = f"{facts}.{keys[0]} if {source.operand} else none" if source.nullable else f"{facts}.{keys[0]}"
        return ValueExpression(expression, FILE_FACTS[keys[0]], source.nullable, source.sure)

    def _broken(self, selector: list[str], why: str) -> ValueExpression:
        path = ".".join(selector)
        self.state.report.problem(self._place_of(selector), f"it reads {path}, but {why}.")
        return ValueExpression(f"{BROKEN}[{to_literal(path)}]", sure=False)

    def _absent(self, selector: list[str], why: str) -> ValueExpression | None:
        self.remark(f"{'.'.join(selector)}, at {format_path(self._place_of(selector))}, reads as missing: {why}.")
        return None

    def _place_of(self, selector: list[str]) -> ValuePath:
        places = (place for place, found in selectors_in(self.node.data, selector[:1]) if found == selector)
        return (*self.state.graph.places[self.node.id], "data", *next(places, ()))
