"""Lays out the finished graph and writes it as Dify's YAML document."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import NAMESPACE_URL, uuid5

from builder.dify.exporting.graph import DifyGraph, DifyNode
from builder.dify.vocabulary import CHAT_MODE, MEMBERSHIP
from contract.editing import Position
from contract.shape import Json, JsonObject

WIDTH, HEIGHT, GAP = 244, 90, 60
START_SIZE = 44, 48  # of a container's start node
INSET = 24, 68
NOTE_HEIGHT = 160


@dataclass
class NodeBox:
    width: float
    height: float
    x: float = 0
    y: float = 0

    def meets(self, other: "NodeBox") -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height


def lay_out(nodes: Sequence[DifyNode], positions: Mapping[str, Position]) -> dict[str, NodeBox]:
    """Places every node. Positions inside a container are relative to its corner."""
    members: dict[str | None, list[DifyNode]] = defaultdict(list)
    for node in nodes:
        members[node.parent].append(node)
    boxes: dict[str, NodeBox] = {}

    def arrange(parent: str | None) -> NodeBox:
        own = members[parent]
        for node in own:
            ways = node.data.get("cases") or node.data.get("classes")
            size = (WIDTH, HEIGHT + 36 * len(ways) if isinstance(ways, list) else HEIGHT) if node.step else START_SIZE
            boxes[node.id] = arrange(node.id) if node.id in members else NodeBox(*size)
        if len(own) > 1 and all(node.id in positions for node in own[1:] if node.id == node.step):
            _as_placed(own, boxes, positions)
        else:
            _in_columns(own, boxes)
        inside = [boxes[node.id] for node in own]
        left, top = min(box.x for box in inside) - INSET[0], min(box.y for box in inside) - INSET[1]
        for box in inside if parent else ():
            box.x, box.y = box.x - left, box.y - top
        return NodeBox(max(b.x + b.width for b in inside) + INSET[0], max(b.y + b.height for b in inside) + INSET[0])

    arrange(None)
    return boxes


def _in_columns(nodes: Sequence[DifyNode], boxes: Mapping[str, NodeBox]) -> None:
    depths: dict[str, int] = {}
    columns: dict[int, list[NodeBox]] = defaultdict(list)
    for node in nodes:
        depths[node.id] = max((depths[source] + 1 for source, _ in node.after), default=0)
        columns[depths[node.id]].append(boxes[node.id])
    x: float = GAP
    for _, column in sorted(columns.items()):
        y: float = GAP
        for box in column:
            box.x, box.y, y = x, y, y + box.height + GAP
        x += max(box.width for box in column) + GAP


def _as_placed(nodes: Sequence[DifyNode], boxes: Mapping[str, NodeBox], positions: Mapping[str, Position]) -> None:
    """Keeps the user's positions, and puts each helper node in the first gap below its step."""
    if not (placed := [node for node in nodes if node.id in positions]):
        return _in_columns(nodes, boxes)
    taken = [boxes[node.id] for node in placed]
    for node, box in zip(placed, taken, strict=True):
        box.x, box.y = positions[node.id].x, positions[node.id].y
    first, last = min(taken, key=lambda box: box.x), max(taken, key=lambda box: box.x)
    for node in (node for node in nodes if node.id not in positions):
        box = boxes[node.id]
        if not node.after:
            box.x, box.y = first.x - box.width - GAP, first.y
        else:
            near = positions[node.step] if node.step in positions and node.step != node.parent else last
            box.x, box.y = near.x, near.y
        while other := next(filter(box.meets, taken), None):
            box.y = other.y + other.height + GAP / 2
        taken.append(box)
    return None


def document(graph: DifyGraph, positions: Mapping[str, Position]) -> JsonObject:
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


def _version(graph: DifyGraph) -> str:
    """Returns the oldest format that has every feature used, since Dify warns about files newer than itself."""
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


def _membership(node: DifyNode, by_id: Mapping[str, DifyNode]) -> JsonObject:
    if node.parent is None:
        return {}
    kind = str(by_id[node.parent].data["type"])
    return {f"isIn{kind.capitalize()}": True, f"{kind}_id": node.parent}


def _placed(box: NodeBox) -> JsonObject:
    return {"position": {"x": round(box.x), "y": round(box.y)}, "width": round(box.width), "height": round(box.height)}


def _node(node: DifyNode, box: NodeBox, by_id: Mapping[str, DifyNode]) -> JsonObject:
    data = {key: value for key, value in node.data.items() if key not in MEMBERSHIP} | _membership(node, by_id)
    data |= {"width": round(box.width), "height": round(box.height)} if "start_node_id" in data else {}
    inside: JsonObject = {"parentId": node.parent, "zIndex": 1002} if node.parent else {}
    type = "custom" if node.step else f"custom-{data['type']}"
    sides = {"sourcePosition": "right", "targetPosition": "left"}
    return {"id": node.id, "type": type, **_placed(box), **sides, **inside, "data": data}


def _edge(way: tuple[str, str], target: DifyNode, by_id: Mapping[str, DifyNode]) -> JsonObject:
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


def _notes(graph: DifyGraph, positions: Mapping[str, Position], boxes: Mapping[str, NodeBox]) -> Iterator[Json]:
    """Yields the sticky notes. Their text is a document of the Lexical editor."""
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
        yield {"id": note.id, "type": "custom-note", **_placed(NodeBox(WIDTH, NOTE_HEIGHT, at.x, at.y)), "data": data}
