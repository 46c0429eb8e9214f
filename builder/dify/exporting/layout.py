"""Where each node goes on Dify's canvas."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from builder.dify.exporting.graph import Node
from contract.editing import Position

WIDTH, HEIGHT, GAP = 244, 90, 60
START_SIZE = 44, 48  # of a container's start
INSET = 24, 68


@dataclass
class Box:
    width: float
    height: float
    x: float = 0
    y: float = 0

    def meets(self, other: "Box") -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height


def lay_out(nodes: Sequence[Node], positions: Mapping[str, Position]) -> dict[str, Box]:
    """Inside a container, places are from its corner."""
    members: dict[str | None, list[Node]] = defaultdict(list)
    for node in nodes:
        members[node.parent].append(node)
    boxes: dict[str, Box] = {}

    def arrange(parent: str | None) -> Box:
        own = members[parent]
        for node in own:
            ways = node.data.get("cases") or node.data.get("classes")
            size = (WIDTH, HEIGHT + 36 * len(ways) if isinstance(ways, list) else HEIGHT) if node.step else START_SIZE
            boxes[node.id] = arrange(node.id) if node.id in members else Box(*size)
        if len(own) > 1 and all(node.id in positions for node in own[1:] if node.id == node.step):
            _as_placed(own, boxes, positions)
        else:
            _in_columns(own, boxes)
        inside = [boxes[node.id] for node in own]
        left, top = min(box.x for box in inside) - INSET[0], min(box.y for box in inside) - INSET[1]
        for box in inside if parent else ():
            box.x, box.y = box.x - left, box.y - top
        return Box(max(b.x + b.width for b in inside) + INSET[0], max(b.y + b.height for b in inside) + INSET[0])

    arrange(None)
    return boxes


def _in_columns(nodes: Sequence[Node], boxes: Mapping[str, Box]) -> None:
    depths: dict[str, int] = {}
    columns: dict[int, list[Box]] = defaultdict(list)
    for node in nodes:
        depths[node.id] = max((depths[source] + 1 for source, _ in node.after), default=0)
        columns[depths[node.id]].append(boxes[node.id])
    x: float = GAP
    for _, column in sorted(columns.items()):
        y: float = GAP
        for box in column:
            box.x, box.y, y = x, y, y + box.height + GAP
        x += max(box.width for box in column) + GAP


def _as_placed(nodes: Sequence[Node], boxes: Mapping[str, Box], positions: Mapping[str, Position]) -> None:
    """A node with no place of its own goes in the first gap below the step that it serves."""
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
