"""The finished graph as Dify's YAML document."""

import json
from collections.abc import Iterator, Mapping
from uuid import NAMESPACE_URL, uuid5

from builder.dify.exporting.graph import Graph, Node
from builder.dify.exporting.layout import GAP, WIDTH, Box, lay_out
from builder.dify.vocabulary import CHAT_MODE, MEMBERSHIP
from contract.editing import Position
from contract.shape import Json, JsonObject

NOTE_HEIGHT = 160


def document(graph: Graph, positions: Mapping[str, Position]) -> JsonObject:
    workflow, chat = graph.workflow, graph.workflow.chat
    boxes, by_id = lay_out(graph.nodes, positions), {node.id: node for node in graph.nodes}
    takes_files = any(source.selector == ("sys", "files") for source in graph.sources["inputs"].values())
    return {
        "kind": "app",
        "version": _version(graph),
        "app": {
            "name": workflow.title or workflow.name,
            "mode": CHAT_MODE if chat else "workflow",
            "description": workflow.goal,
            "icon": "🤖",
            "icon_background": "#FFEAD5",
            "use_icon_as_answer_icon": False,
        },
        "dependencies": [],
        "workflow": {
            "features": {
                "opening_statement": chat.opening if chat else "",
                "suggested_questions": list(chat.suggestions) if chat else [],
                "file_upload": {
                    "enabled": takes_files,
                    "allowed_file_types": ["document", "image"],
                    "number_limits": 10,
                },
            },
            "environment_variables": _variables("env", graph.environment, workflow.name),
            "conversation_variables": _variables("conversation", graph.conversation, workflow.name),
            "graph": {
                "nodes": [
                    *(_node(node, boxes[node.id], by_id) for node in graph.nodes),
                    *_notes(graph, positions, boxes),
                ],
                "edges": [_edge(way, node, by_id) for node in graph.nodes for way in dict.fromkeys(node.after)],
                "viewport": {"x": 0, "y": 0, "zoom": 1},
            },
        },
    }


def _version(graph: Graph) -> str:
    """Dify asks before it opens a file that is newer than itself, so this is the oldest that has what is used."""
    written = json.dumps([[node.data for node in graph.nodes], graph.conversation])
    if '"json_object"' in written or '"flatten_output": false' in written:
        return "0.4.0"
    if '"boolean"' in written or '"checkbox"' in written or "array[boolean]" in written:
        return "0.3.1"
    return "0.3.0" if any(f'"{word}"' in written for word in ("loop", "agent", "structured_output")) else "0.1.5"


def _variables(owner: str, declared: Mapping[str, JsonObject], workflow: str) -> list[Json]:
    return [
        {"id": str(uuid5(NAMESPACE_URL, f"{workflow}/{name}")), "name": name, "description": "", **variable}
        | {"selector": [owner, name]}
        for name, variable in declared.items()
    ]


def _membership(node: Node, by_id: Mapping[str, Node]) -> JsonObject:
    if node.parent is None:
        return {}
    kind = str(by_id[node.parent].data["type"])
    return {f"isIn{kind.capitalize()}": True, f"{kind}_id": node.parent}


def _placed(box: Box) -> JsonObject:
    return {"position": {"x": round(box.x), "y": round(box.y)}, "width": round(box.width), "height": round(box.height)}


def _node(node: Node, box: Box, by_id: Mapping[str, Node]) -> JsonObject:
    data = {key: value for key, value in node.data.items() if key not in MEMBERSHIP} | _membership(node, by_id)
    data |= {"width": round(box.width), "height": round(box.height)} if "start_node_id" in data else {}
    inside: JsonObject = {"parentId": node.parent, "zIndex": 1002} if node.parent else {}
    type = "custom" if node.step else f"custom-{data['type']}"
    sides = {"sourcePosition": "right", "targetPosition": "left"}
    return {"id": node.id, "type": type, **_placed(box), **sides, **inside, "data": data}


def _edge(way: tuple[str, str], target: Node, by_id: Mapping[str, Node]) -> JsonObject:
    source, handle = way
    types = {"sourceType": by_id[source].data["type"], "targetType": target.data["type"]}
    return {
        "id": f"{source}-{handle}-{target.id}-target",
        "type": "custom",
        "source": source,
        "sourceHandle": handle,
        "target": target.id,
        "targetHandle": "target",
        "zIndex": 1002 if target.parent else 0,
        "data": types | _membership(target, by_id),
    }


def _notes(graph: Graph, positions: Mapping[str, Position], boxes: Mapping[str, Box]) -> Iterator[Json]:
    """Their text is a document of the Lexical editor."""
    top = min(box.y for box in boxes.values()) - NOTE_HEIGHT - GAP
    block: JsonObject = {"direction": "ltr", "format": "", "indent": 0, "version": 1}
    run: JsonObject = {"type": "text", "detail": 0, "format": 0, "mode": "normal", "style": "", "version": 1}
    for place, note in enumerate(graph.workflow.notes):
        at = positions.get(note.id) or Position(x=GAP + place * (WIDTH + GAP), y=top)
        lines = [
            {"type": "paragraph", **block, "children": [{**run, "text": line}] if line else []}
            for line in note.text.split("\n")
        ]
        text = json.dumps({"root": {"type": "root", **block, "children": lines}}, ensure_ascii=False)
        data: JsonObject = {"type": "", "title": "", "desc": "", "text": text, "theme": "blue", "author": ""}
        data |= {"showAuthor": False, "width": WIDTH, "height": NOTE_HEIGHT}
        yield {"id": note.id, "type": "custom-note", **_placed(Box(WIDTH, NOTE_HEIGHT, at.x, at.y)), "data": data}
