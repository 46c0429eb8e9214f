"""Describes what connections offer: service presets, summaries for the planner, and steps for the palette."""

from functools import cache
from importlib.resources import files

from builder.files.values import compact_json
from contract.connections import (
    HttpConnection,
    McpTool,
    ReadyStep,
    SavedConnection,
    ServicePreset,
    SmtpConnection,
    SqlConnection,
)
from contract.shape import JsonObject, without_defaults
from contract.workflow.connector_steps import HttpStep

MAX_LINES = 30
LINE_CHARACTERS = 400
EMPTY_VALUES: JsonObject = {"number": 0, "integer": 0, "boolean": False, "array": [], "object": {}}


def describe_connection(saved: SavedConnection) -> str:
    settings, test = saved.settings, saved.test
    if isinstance(settings, HttpConnection):
        lines = [f"{action.title or action.id}: {compact_json(_request(action))}" for action in settings.actions]
        head = f"Web service at {settings.address()}, for http steps, whose url is a path under it."
    elif isinstance(settings, SmtpConnection):
        head, lines = f"Mail from {settings.sender}, for email steps.", []
    elif isinstance(settings, SqlConnection):
        dialect = settings.url.partition(":")[0].partition("+")[0]
        access = "which may be changed" if settings.allow_changes else "read-only"
        head = f"{dialect} database, {access}, for sql steps."
        lines = [f"{table}({', '.join(columns)})" for table, columns in (test.tables if test else {}).items()]
    else:
        head = "MCP server, for mcp steps."
        lines = [f"{tool.name}({_signature(tool)}): {tool.description}" for tool in (test.tools if test else [])]
    more = [f"and {len(lines) - MAX_LINES} more"] if len(lines) > MAX_LINES else []
    return "\n".join([head, *(f"- {_clipped(line)}" for line in lines[:MAX_LINES] + more)])


def ready_steps(name: str, saved: SavedConnection) -> list[ReadyStep]:
    if isinstance(saved.settings, HttpConnection):
        return [
            ReadyStep(
                title=action.title or action.id,
                about=f"{action.method} {action.url}",
                fields={**without_defaults(action), "connection": name},
            )
            for action in saved.settings.actions
        ]
    return [
        ReadyStep(
            title=tool.name,
            about=tool.description,
            fields={"kind": "mcp", "connection": name, "tool": tool.name, "arguments": _empty_arguments(tool)},
        )
        for tool in (saved.test.tools if saved.test else [])
    ]


def _request(action: HttpStep) -> JsonObject:
    return {name: value for name, value in without_defaults(action).items() if name not in ("id", "kind", "title")}


def _parameters(tool: McpTool) -> list[tuple[str, JsonObject, bool]]:
    """Lists each parameter's name, its schema, and whether it is required."""
    properties, required = tool.parameters.get("properties"), tool.parameters.get("required")
    return [
        (name, schema if isinstance(schema, dict) else {}, isinstance(required, list) and name in required)
        for name, schema in (properties.items() if isinstance(properties, dict) else ())
    ]


def _signature(tool: McpTool) -> str:
    def type_text(schema: JsonObject) -> str:
        rest = {key: value for key, value in schema.items() if key not in ("title", "description")}
        return str(rest["type"]) if list(rest) == ["type"] else compact_json(rest)

    return ", ".join(
        f"{name}{'' if needed else '?'}: {type_text(schema)}" for name, schema, needed in _parameters(tool)
    )


def _empty_arguments(tool: McpTool) -> JsonObject:
    return {name: EMPTY_VALUES.get(str(schema.get("type")), "") for name, schema, needed in _parameters(tool) if needed}


def _clipped(line: str) -> str:
    text = " ".join(line.split())
    return text if len(text) <= LINE_CHARACTERS else text[:LINE_CHARACTERS] + "…"


@cache
def presets() -> dict[str, ServicePreset]:
    import yaml

    listed = yaml.safe_load(files(__package__).joinpath("presets.yaml").read_text(encoding="utf-8"))
    return {preset["name"]: ServicePreset.model_validate(preset) for preset in listed}
