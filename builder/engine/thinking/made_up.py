"""Replies for a test in which no model answers. They have the right shape, and mean nothing."""

from contract.shape import Json, JsonObject

DEEPEST = 8
FORMATS = {"date": "2000-01-01", "date-time": "2000-01-01T00:00:00Z"}


def made_up_text(step: str) -> str:
    return f"[Simulated: no model was asked for {step}]"


def made_up_value(schema: JsonObject, step: str) -> Json:
    """Follows types, choices and local references, but not rules such as `pattern`."""

    def value(part: Json, depth: int) -> Json:
        if not isinstance(part, dict) or depth > DEEPEST:
            return None
        match part:
            case {"const": only} | {"enum": [only, *_]}:
                return only
            case {"$ref": str(pointer)}:
                return value(_pointed_at(schema, pointer), depth + 1)
            case {"anyOf": [first, *_]} | {"oneOf": [first, *_]} | {"allOf": [first, *_]}:
                return value(first, depth + 1)
            case {"properties": dict(properties)}:
                return {name: value(inner, depth + 1) for name, inner in properties.items()}
        kinds = part.get("type", "string")
        match next((kind for kind in kinds if kind != "null"), None) if isinstance(kinds, list) else kinds:
            case "string":
                return FORMATS.get(str(part.get("format"))) or made_up_text(step)
            case "number" | "integer":
                return part.get("minimum", 1)
            case "boolean":
                return False
            case "array":
                return [value(part.get("items", {}), depth + 1)]
            case "object":
                return {}
        return None

    return value(schema, 0)


def _pointed_at(schema: Json, pointer: str) -> Json:
    for key in pointer.split("/")[1:]:
        schema = schema.get(key) if isinstance(schema, dict) else None
    return schema
