"""What cannot run here, and what never runs: kept where it can be seen."""

import json
from collections.abc import Iterator

from builder.dify.importing.draft import Mapped
from builder.dify.importing.graph import handles
from builder.dify.importing.reader import OUTCOME, Reader
from builder.dify.importing.shape import Node
from builder.dify.importing.values import selectors_in
from builder.dify.vocabulary import FAIL_BRANCH, MEMBERSHIP, SOURCE
from builder.files.yaml_writer import dump
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import PlaceholderStep

COSMETIC = ("selected", "isIterationStart", *MEMBERSHIP)
REASONS = {
    "tool": "It is a Dify plugin, and the file does not hold its code.",
    "trigger-plugin": "It is a Dify plugin, and the file does not hold its code.",
    "human-input": "It shows a form of Dify's own. An approval step can ask a person instead.",
}


def unknown_reason(node: Node) -> str:
    return REASONS.get(node.type, f"Sayflow does not know nodes of the type '{node.type}'.")


def placeholder(reader: Reader, reason: str) -> Mapped:
    node, draft = reader.node, reader.draft
    selectors = (selector for _, selector in selectors_in(node.data, draft.layout.nodes))
    reads: JsonObject = {}
    for selector in selectors:
        if draft.layout.owners.get(selector[0]) != node.id and selector[0] != node.id:
            reads[".".join([draft.ids.get(selector[0], selector[0]), *selector[1:]])] = reader.value(selector)
    declared = node.data.get("outputs") if node.type == "code" else None
    names = [*(declared if isinstance(declared, dict) else ()), *draft.read.get(node.id, {})]
    outputs = [name for name in dict.fromkeys(names) if not (name in OUTCOME and node.setting("error_strategy"))]
    every = handles(node) or [handle for handle, _ in draft.layout.outgoing[node.id]] or [SOURCE]
    ways = {handle: "" if handle == SOURCE else handle for handle in every if handle != FAIL_BRANCH}
    tool = node.setting("tool_name")
    step = PlaceholderStep(
        id=reader.id,
        lenient=reader.lenient,
        was=f"The tool {tool}" if tool else f"The {node.type or 'unnamed'} node",
        reason=reason,
        reads=reads,
        outputs=list(map(reader.output_name, outputs)),
        ways=[] if list(ways) == [SOURCE] else list(ways.values()),
        settings={key: reader.renamed(value) for key, value in node.data.items() if key not in COSMETIC},
    )
    return Mapped([step], {name: reader.own(reader.output_name(name), nullable=True) for name in outputs}, ways)


def sticky_text(node: Node) -> str:
    """A note's text is the JSON state of a rich text editor."""
    try:
        state = json.loads(node.setting("text"))
        return "".join(_written(state["root"])).strip().encode(errors="replace").decode()
    except (ValueError, RecursionError, KeyError, TypeError):
        return node.setting("text")


def _written(part: Json) -> Iterator[str]:
    if isinstance(part, dict):
        yield "- " if part.get("type") == "listitem" else str(part.get("text") or "")
        for child in children if isinstance(children := part.get("children"), list) else []:
            yield from _written(child)
        if part.get("url"):
            yield f" ({part['url']})"
        if part.get("type") in ("paragraph", "listitem", "linebreak", "heading", "quote"):
            yield "\n"


def unreached_text(node: Node) -> str:
    settings: JsonObject = {
        key: value for key, value in node.data.items() if key not in COSMETIC and value not in ("", None)
    }
    return f"{node.title or node.type}: never runs, since nothing leads to it.\n\n{dump(settings)}"
