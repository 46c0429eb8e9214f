"""One node's view of the workflow: its references, as templates."""

import re
from dataclasses import replace
from typing import TypeVar

from builder.dify.importing.draft import Draft
from builder.dify.importing.graph import FAILED, STARTS, Before
from builder.dify.importing.shape import Binding, Node, Part
from builder.dify.importing.values import REFERENCE, Source, escaped, is_selector, member, selectors_in, spelt, tag
from builder.files.yaml_reader import spell
from contract.shape import Json, JsonObject
from contract.workflow.model import Input

P = TypeVar("P", bound=Part)
FILE_FACTS = {"name": "string", "extension": "string", "mime_type": "string", "type": "string", "size": "number"}
OUTCOME = ("error_message", "error_type")


class Reader:
    def __init__(self, draft: Draft, node: Node, before: Before) -> None:
        self.draft, self.node, self.before = draft, node, before
        self.id = draft.ids[node.id]
        self.lenient = False
        """Whether what has been read so far calls for a lenient step."""

    def settings(self, shape: type[P]) -> P:
        return shape.model_validate(self.node.data)

    def remark(self, sentence: str) -> None:
        self.draft.report.remark(sentence, self.id)

    def helper_id(self, purpose: str) -> str:
        """For a further step that the node needs."""
        return self.draft.words.new(f"{self.id}_{purpose}"[:70])

    def own(self, name: str, type: str = "", *, nullable: bool = False) -> Source:
        return Source(member(self.id, name), type, nullable)

    def find(self, selector: list[str]) -> Source | None:
        """None if no run has it, which the user is told."""
        if len(selector) < 2:
            self.remark("One of its variables was never chosen, so it reads as missing.")
            return None
        owner, *path = selector
        draft = self.draft
        dotted = ".".join(path).split(".")
        if dotted[0] == "sys" and owner in draft.layout.nodes and draft.layout.nodes[owner].type in STARTS:
            return self.find(dotted)  # older files read these as outputs of the start node
        if (owner, path[0]) == ("sys", "files") and "files" not in draft.globals["sys"]:
            files = Input(type="list", description="Files sent along", required=False, default=[])
            draft.globals["sys"]["files"] = draft.add_input("files", "array[file]", files)
        if owner in draft.globals:
            return self._within(draft.globals[owner], selector)
        if owner in draft.inside:
            return self._within(draft.inside[owner], selector)
        if owner not in draft.layout.nodes:
            place, sentence = (
                self._place_of(selector),
                f"it reads {'.'.join(selector)}, but there is no node '{owner}'.",
            )
            draft.report.problem(place, sentence)
            return None
        if owner not in self.before.upstream:
            return self._absent(selector, "that node does not run before it")
        source = self._within(draft.mapped[owner].gives, selector)
        handles = [FAILED] if path[0] in OUTCOME and draft.mapped[owner].steps else draft.mapped[owner].ways
        ran = not draft.mapped[owner].steps or any((owner, handle) in self.before.taken for handle in handles)
        return source if source is None or ran else replace(source, sure=False)

    def needed(self, selector: list[str]) -> Source:
        """For a node that fails without it."""
        return self.find(selector) or Source(member("{}", ".".join(selector)))

    def value(self, selector: list[str]) -> str | None:
        """For a node that reads what is missing as null."""
        source = self.find(selector)
        self.lenient |= source is not None and not source.sure
        return source.template if source else None

    def bound(self, bindings: list[Binding]) -> JsonObject:
        return {each.variable: self.value(each.value_selector) for each in bindings if each.variable}

    def text(self, text: str, printer: str = "as_prompt", given: dict[str, str] | None = None) -> str:
        """`given` has the templates for names such as `context`."""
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
        """Dify prints what is missing as its bare path."""
        source, bare = self.find(selector), ".".join(selector)
        return tag(self.as_text(source, printer, bare)) if source else escaped(bare)

    def as_text(self, source: Source, printer: str = "as_prompt", missing: str = "") -> str:
        self.lenient |= source.type in ("", "number")  # only a lenient step tells 2.0 from 2
        shown = (
            source.expression if source.type == "string" and not source.nullable else f"{source.operand} | {printer}"
        )
        return source.guarded(shown, spelt(missing))

    def renamed(self, value: Json) -> Json:
        """Settings that are kept as they are, but for the ids of the nodes that they read."""
        ids = self.draft.ids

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

    def _within(self, gives: dict[str, Source], selector: list[str]) -> Source | None:
        _, name, *keys = selector
        if keys and f"{name}.{keys[0]}" in gives:
            name = f"{name}.{keys.pop(0)}"
        if name not in gives:
            return self._absent(selector, "nothing here gives that")
        source = gives[name]
        if not keys:
            return source
        if source.type != "file":
            return Source(member(source.operand, *keys), sure=False)
        if keys[0] not in FILE_FACTS:
            return self._absent(selector, f"a file here has no {keys[0]}")
        facts = f"({source.operand} | file_info)"
        expression = f"{facts}.{keys[0]} if {source.operand} else none" if source.nullable else f"{facts}.{keys[0]}"
        return Source(expression, FILE_FACTS[keys[0]], source.nullable, source.sure)

    def _absent(self, selector: list[str], why: str) -> Source | None:
        self.remark(f"{'.'.join(selector)}, at {spell(self._place_of(selector))}, reads as missing: {why}.")
        return None

    def _place_of(self, selector: list[str]) -> tuple[str | int, ...]:
        places = (place for place, found in selectors_in(self.node.data, selector[:1]) if found == selector)
        return (*self.draft.layout.places[self.node.id], "data", *next(places, ()))
