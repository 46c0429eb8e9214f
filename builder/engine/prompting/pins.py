"""Model replies in an example: under the step's name, and in a body, in a list with one for each item or round."""

from builder.store.run_steps import Path
from contract.shape import Json


def pin_at(pins: Json, path: Path) -> Json:
    """Null if there is none. One that is not a list stands for every item."""
    for index in path:
        if isinstance(pins, list):
            pins = pins[index] if index < len(pins) else None
    return pins


def with_pin(pins: Json, path: Path, reply: Json) -> Json:
    if not path:
        return reply
    items = pins if isinstance(pins, list) else []
    items += [None] * (path[0] + 1 - len(items))
    items[path[0]] = with_pin(items[path[0]], path[1:], reply)
    return items
