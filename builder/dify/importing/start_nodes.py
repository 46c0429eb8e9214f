"""Imports start nodes and triggers as inputs, and declares the file's variables."""

from builder.dify.importing.context import ImportState, MappedNode, NodeReader
from builder.dify.importing.expressions import ValueExpression, empty_of, member, type_name, typed
from builder.dify.importing.schema import Count, DifySchema, Text, WorkflowSchema
from contract.shape import Json, JsonObject
from contract.workflow.definition import Input, InputType

FORM_TYPES = {"checkbox": "boolean", "file-list": "array[file]", "json_object": "object", "json": "object"}
INPUT_TYPES: dict[str, InputType] = {
    "number": "number",
    "boolean": "boolean",
    "object": "object",
    "file": "file",
    "array[file]": "files",
}
UNCHECKED = ("allowed_file_types", "allowed_file_extensions", "json_schema", "hide")
SECONDS = "('1970-01-01T00:00:00Z' | hours_between(now) * 3600) | int"


class FormField(DifySchema):
    variable: Text
    label: Json = ""
    type: Text = "text-input"
    required: bool = False
    default: Json = None
    max_length: Count = 0
    options: list[Text] = []


class StartNode(DifySchema):
    variables: list[FormField] = []


class WebhookParameter(DifySchema):
    name: Text
    type: Text = "string"
    required: bool = False


class WebhookNode(DifySchema):
    body: list[WebhookParameter] = []
    params: list[WebhookParameter] = []
    headers: list[WebhookParameter] = []


def start(reader: NodeReader) -> MappedNode:
    fields = reader.settings(StartNode).variables
    written = reader.node.data.get("variables")
    for each in written if isinstance(written, list) else []:
        if isinstance(each, dict) and (lost := [key for key in UNCHECKED if each.get(key) and _applies(key, each)]):
            reader.state.report.remark(f"The input {each['variable']} is taken without its {', '.join(lost)}.")
    return MappedNode([], {field.variable: _declared(reader.state, field) for field in fields})


def _applies(key: str, field: JsonObject) -> bool:
    """Returns whether a setting is in effect. Dify's editor leaves file settings on an input whose type has changed."""
    return "file" not in key or "file" in str(field.get("type"))


def webhook(reader: NodeReader) -> MappedNode:
    hook = reader.settings(WebhookNode)
    reader.state.report.remark(
        "The webhook trigger's headers, query and body became inputs. Publish the workflow, and turn on its webhook."
    )
    fields = [
        FormField(variable=each.name.replace("-", "_"), type=each.type, required=each.required)
        for each in (*hook.body, *hook.params, *hook.headers)
    ]
    return MappedNode([], {field.variable: _declared(reader.state, field) for field in fields})


def schedule(reader: NodeReader) -> MappedNode:
    settings = (reader.node.data.get(key) for key in ("cron_expression", "frequency", "visual_config", "timezone"))
    when = ", ".join(str(setting) for setting in settings if setting)
    reader.state.report.remark(f"The schedule ({when}) is not turned on. Publish the workflow, and set it there.")
    return MappedNode([])


def _declared(state: ImportState, field: FormField) -> ValueExpression:
    type = type_name(FORM_TYPES.get(field.type, field.type))
    if type not in INPUT_TYPES and not type.startswith("array"):
        type = "string"
    has_default = not field.required and field.default not in (None, "")
    default = typed(field.default, type) if has_default or (type == "string" and not field.required) else None
    state.inputs[field.variable] = Input(
        type=INPUT_TYPES.get(type, "list" if type.startswith("array") else "text"),
        description=field.label if isinstance(field.label, str) and field.label != field.variable else "",
        required=field.required,
        default=default,
        options=field.options if field.type == "select" else [],
        max_length=int(field.max_length)
        if field.type in ("text-input", "paragraph") and field.max_length >= 1
        else None,
    )
    return ValueExpression(member("inputs", field.variable), type, nullable=not field.required and default is None)


def declare_variables(state: ImportState, flow: WorkflowSchema) -> None:
    for owner, declared in (("env", flow.environment_variables), ("conversation", flow.conversation_variables)):
        for each in declared:
            type = type_name(each.value_type)
            value = empty_of(type) if each.value is None else typed(each.value, type)
            state.globals[owner][each.name] = state.declare(each.name, type, value)
    state.globals["sys"]["timestamp"] = ValueExpression(SECONDS, "number", nullable=False)


def declare_chat(state: ImportState) -> str:
    """Declares the chat's values, and returns the name of the input that carries the message."""
    message = state.add_input("message", "string", Input())
    state.globals["sys"] |= {
        "query": message,
        "conversation_id": ValueExpression("chat.id", "string", nullable=False),
        "user_id": ValueExpression("chat.user", "string", nullable=False),
        "dialogue_count": ValueExpression("chat.turn", "number", nullable=False),
    }
    return message.expression.removeprefix("inputs.")
