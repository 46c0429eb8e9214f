"""Nodes that ask a model."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from builder.dify.importing.draft import Mapped
from builder.dify.importing.reader import Reader
from builder.dify.importing.report import CannotRun
from builder.dify.importing.shape import Binding, Count, Part, Selector, Switch, Text
from builder.dify.importing.values import REFERENCE, Source, empty_of, literal, member, spelt, tag, type_name
from builder.dify.importing.words import Words
from builder.dify.vocabulary import FAIL_BRANCH
from contract import limits
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import TemplateStep
from contract.workflow.model_steps import AgentStep, ClassifyStep, ExtractFieldsStep, LlmStep, WantedField
from contract.workflow.steps import Step

FIELD_TYPES: dict[str, Literal["text", "number", "boolean"]] = {"number": "number", "boolean": "boolean"}
LONGEST_LABEL = 72
PLAIN_STRATEGIES = ("function_calling", "react")
NO_FILES = Source("[]", "array[file]", nullable=False)


class Model(Part):
    name: Text = ""
    completion_params: JsonObject = {}


class Window(Switch):
    size: Count = 0


class Memory(Part):
    window: Window = Field(default_factory=Window)
    query_prompt_template: Text = ""


class Asking(Part):
    model: Model = Field(default_factory=Model)
    memory: Memory | None = None
    vision: Switch = Field(default_factory=Switch)
    instruction: Text = ""


class Message(Part):
    role: Text = "user"
    text: Text = ""
    edition_type: Text = "basic"
    jinja2_text: Text = ""


class Context(Switch):
    variable_selector: Selector = []


class PromptConfig(Part):
    jinja2_variables: list[Binding] = []


class Structure(Part):
    json_schema: JsonObject | None = Field(default=None, alias="schema")


class Llm(Asking):
    prompt_template: Annotated[list[Message], BeforeValidator(lambda one: [one] if isinstance(one, dict) else one)] = []
    prompt_config: PromptConfig = Field(default_factory=PromptConfig)
    context: Context = Field(default_factory=Context)
    structured_output_enabled: bool = False
    structured_output_switch_on: bool = False
    structured_output: Structure = Field(default_factory=Structure)


class Class(Part):
    id: Text
    name: Text = ""
    label: Text = ""


class Classifier(Asking):
    query_variable_selector: Selector = []
    classes: list[Class] = []


class Parameter(Part):
    name: Text
    type: Text = "string"
    description: Text = ""
    options: list[Text] = []


class Extractor(Asking):
    query: Selector = []
    parameters: list[Parameter] = []


class Argument(Part):
    type: Text = "constant"
    value: Json = None


class Agent(Asking):
    agent_strategy_name: Text = ""
    agent_parameters: dict[str, Argument] = {}


def llm(reader: Reader) -> Mapped:
    settings = reader.settings(Llm)
    steps: list[Step] = []
    given = {"context": _context(reader, settings.context), "histories": ""}
    said: list[tuple[str, str]] = []
    for message in settings.prompt_template:
        if message.edition_type == "jinja2":
            names = reader.bound(settings.prompt_config.jinja2_variables)
            steps.append(
                TemplateStep(id=reader.helper_id("prompt"), lenient=True, text=message.jinja2_text, names=names)
            )
            said.append((message.role, tag(member(steps[-1].id, "text"))))
        elif message.text.strip():
            said.append((message.role, reader.text(message.text, given=given)))
    system = "\n\n".join(text for role, text in said if role == "system")
    turns = [(role, text) for role, text in said if role != "system"]
    memory = _memory(reader, settings)
    if memory and settings.memory:
        prompt = reader.text(settings.memory.query_prompt_template or "{{#sys.query#}}", given=given)
    elif any(role == "user" for role, _ in turns):
        if turns[-1][0] != "user":
            reader.remark("Its last message is the assistant's, and is sent before the last of the user's.")
        prompt = turns.pop(max(at for at, (role, _) in enumerate(turns) if role == "user"))[1]
    else:
        system, prompt = "", system
    earlier: list[Json] = [{"role": role, "text": text} for role, text in turns]
    is_structured = settings.structured_output_enabled or settings.structured_output_switch_on
    if "reasoning_content" in reader.draft.read.get(reader.node.id, {}):
        reader.remark("The model's reasoning is left out of its text, and not kept, so `reasoning_content` is empty.")
    step = LlmStep(
        **_asking(reader, settings),
        temperature=_temperature(settings.model),
        system=system,
        prompt=prompt,
        history=[*earlier, memory] if earlier and memory else earlier or memory,
        json_schema=settings.structured_output.json_schema if is_structured else None,
    )
    gives = {"text": reader.own("text", "string"), "structured_output": reader.own("json", "object", nullable=True)}
    return Mapped([*steps, step], gives | {"files": NO_FILES, "reasoning_content": Source("''", "string")})


def classifier(reader: Reader) -> Mapped:
    settings = reader.settings(Classifier)
    labels: dict[str, str] = {}
    for number, each in enumerate(settings.classes, 1):
        label = " ".join((each.label or each.name).split())
        is_taken = label in (*labels.values(), "failed", FAIL_BRANCH)
        is_usable = 0 < len(label) <= LONGEST_LABEL and not is_taken and not REFERENCE.search(label)
        labels[each.id] = label if is_usable else f"class {number}"
    text, instructions = reader.printed(settings.query_variable_selector), reader.text(settings.instruction)
    classes = {labels[each.id]: "" if each.name == labels[each.id] else each.name for each in settings.classes}
    for each in settings.classes:
        if REFERENCE.search(each.name):  # a class's own meaning is no template
            classes[labels[each.id]] = ""
            instructions += f"\n{literal(labels[each.id])} means: {reader.text(each.name)}"
    step = ClassifyStep(**_asking(reader, settings), text=text, instructions=instructions, classes=classes)
    chosen = reader.own("label", "string")

    def looked_up(table: JsonObject) -> Source:
        is_same = all(key == value for key, value in table.items())
        return chosen if is_same else Source(f"{spelt(table)}[{chosen.expression}]", "string", nullable=False)

    gives = {
        "class_name": looked_up({labels[each.id]: each.name for each in settings.classes}),
        "class_id": looked_up({label: id for id, label in labels.items()}),
        "class_label": chosen,
    }
    return Mapped([step], gives, labels)


def extractor(reader: Reader) -> Mapped:
    settings = reader.settings(Extractor)
    words, fields = Words(), {}
    gives = {"__is_success": Source("1", "number"), "__reason": Source("none", "string")}
    for each in settings.parameters:
        type = "string" if each.type == "select" else type_name(each.type)
        is_list = type.startswith("array")
        name = words.new(reader.output_name(each.name), "field")
        said = each.description or ("" if name == each.name else each.name)
        hints = [f"One of: {', '.join(each.options)}." if each.options else "", type if is_list else ""]
        description = " ".join([said, *(hint for hint in hints if hint not in said)]).strip()
        fields[name] = WantedField(type="list" if is_list else FIELD_TYPES.get(type, "text"), description=description)
        gives[each.name] = Source(f"{member(reader.id, name)} | default({spelt(empty_of(type))})", type, nullable=False)
    if not reader.draft.read.get(reader.node.id, {}).keys().isdisjoint(("__is_success", "__reason")):
        reader.remark("A reply that cannot be read fails the step, so `__is_success` is always 1.")
    text, instructions = reader.printed(settings.query), reader.text(settings.instruction)
    asking = _asking(reader, settings, "parameters", "reasoning_mode")
    step = ExtractFieldsStep(**asking, text=text, instructions=instructions, fields=fields)
    return Mapped([step], gives)


def agent(reader: Reader) -> Mapped:
    settings = reader.settings(Agent)
    given = {name: each.value for name, each in settings.agent_parameters.items() if each.value}
    tools = given.pop("tools", None)
    if isinstance(tools, list) and (names := [str(tool.get("tool_name")) for tool in tools if isinstance(tool, dict)]):
        raise CannotRun(f"Its tools are Dify plugins, which are not in the file: {', '.join(names)}.")
    model, turns = given.pop("model", None), given.pop("maximum_iterations", 5)
    is_plain = given.keys() <= {"instruction", "query"} and settings.agent_strategy_name.lower() in PLAIN_STRATEGIES
    if not (is_plain and isinstance(model, dict)):
        raise CannotRun(f"Its strategy, {settings.agent_strategy_name}, is a Dify plugin, which is not in the file.")
    system, prompt = (
        reader.printed(list(map(str, value))) if isinstance(value, list) else reader.text(str(value))
        for value in (given.get("instruction", ""), given.get("query", ""))
    )
    settings.model = Model.model_validate({**model, "name": model.get("model")})
    step = AgentStep(
        **_asking(reader, settings, *(key for key in reader.node.data if "agent" in key)),
        temperature=_temperature(settings.model),
        system=system,
        prompt=prompt,
        history=_memory(reader, settings),
        max_turns=min(turns, limits.AGENT_TURNS) if isinstance(turns, int) else 5,
    )
    return Mapped([step], {"text": reader.own("text", "string"), "files": NO_FILES, "json": Source("[]")})


def _asking(reader: Reader, settings: Asking, *kept: str) -> dict[str, Any]:
    """The settings that every model step has. Its texts must have been read already."""
    parameters = settings.model.completion_params
    if unsent := sorted(name for name, value in parameters.items() if name != "temperature" and value != []):
        reader.remark(f"These parameters of the model are kept for export, but not sent: {', '.join(unsent)}.")
    if settings.vision.enabled:
        reader.remark("The model is not shown images.")
    if settings.memory and isinstance(settings, Classifier | Extractor):
        reader.remark("The model is not shown the earlier messages.")
    name = re.sub(r"[^a-z0-9_.-]+", "-", settings.model.name.rpartition("/")[2].lower()).strip("-_.")[:60]
    imported = reader.kept("model", "memory", *["vision"] * settings.vision.enabled, *kept)
    return {"id": reader.id, "lenient": reader.lenient, "model": name, "imported": imported}


def _temperature(model: Model) -> float | None:
    given = model.completion_params.get("temperature")
    return min(max(given, 0), 2) if isinstance(given, int | float) else None


def _memory(reader: Reader, settings: Asking) -> str | None:
    if settings.memory is None or "query" not in reader.draft.globals["sys"]:
        return None
    window = settings.memory.window
    return tag(f"chat.history[-{2 * int(window.size)}:]" if window.enabled and window.size >= 1 else "chat.history")


def _context(reader: Reader, context: Context) -> str:
    selector, nodes = context.variable_selector, reader.draft.layout.nodes
    if not (context.enabled and selector):
        return ""
    search = reader.draft.mapped.get(selector[0])
    if search and nodes[selector[0]].type == "knowledge-retrieval" and "text" in search.gives:
        selector = [selector[0], "text"]
    source = reader.find(selector)
    if source and source.type == "array[object]":
        passages = f"({source.operand} or []) | map(attribute='content', default='') | join('\\n')"
        source = Source(passages, "string", nullable=False, sure=source.sure)
    return tag(reader.as_text(source)) if source else ""
