"""Imports the nodes that call a model or search a knowledge base."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from builder.dify.importing.context import MappedNode, NodeReader
from builder.dify.importing.expressions import (
    REFERENCE,
    NameAllocator,
    ValueExpression,
    empty_of,
    literal,
    member,
    tag,
    to_literal,
    type_name,
)
from builder.dify.importing.graph import CannotRun
from builder.dify.importing.schema import Count, DifySchema, Selector, Text, ToggleSchema, VariableBinding
from builder.dify.vocabulary import FAIL_BRANCH, FILES
from contract import limits
from contract.shape import Json, JsonObject
from contract.workflow.connector_steps import KnowledgeSearchStep
from contract.workflow.data_steps import TableStep, TemplateStep
from contract.workflow.model_steps import AgentStep, ClassifyStep, ExtractFieldsStep, LlmStep, WantedField
from contract.workflow.steps import Step
from contract.workflow.table import Columns

FIELD_TYPES: dict[str, Literal["text", "number", "boolean"]] = {"number": "number", "boolean": "boolean"}
LONGEST_LABEL = 72
PLAIN_STRATEGIES = ("function_calling", "react")
NO_FILES = ValueExpression("[]", "array[file]", nullable=False)
SEARCH_SETTINGS = ("dataset_ids", "retrieval_mode", "multiple_retrieval_config", "single_retrieval_config")
FILTER_SETTINGS = ("metadata_filtering_mode", "metadata_filtering_conditions", "metadata_model_config")


class ModelConfigSchema(DifySchema):
    name: Text = ""
    completion_params: JsonObject = {}


class MemoryWindow(ToggleSchema):
    size: Count = 0


class MemoryConfig(DifySchema):
    window: MemoryWindow = Field(default_factory=MemoryWindow)
    query_prompt_template: Text = ""


class VisionConfig(DifySchema):
    variable_selector: list[Text] = ["sys", "files"]


class Vision(ToggleSchema):
    configs: VisionConfig = Field(default_factory=VisionConfig)


class ModelNode(DifySchema):
    model: ModelConfigSchema = Field(default_factory=ModelConfigSchema)
    memory: MemoryConfig | None = None
    vision: Vision = Field(default_factory=Vision)
    instruction: Text = ""


class PromptMessage(DifySchema):
    role: Text = "user"
    text: Text = ""
    edition_type: Text = "basic"
    jinja2_text: Text = ""


class LlmContext(ToggleSchema):
    variable_selector: Selector = []


class PromptConfig(DifySchema):
    jinja2_variables: list[VariableBinding] = []


class StructuredOutput(DifySchema):
    json_schema: JsonObject | None = Field(default=None, alias="schema")


class LlmNode(ModelNode):
    prompt_template: Annotated[
        list[PromptMessage], BeforeValidator(lambda one: [one] if isinstance(one, dict) else one)
    ] = []
    prompt_config: PromptConfig = Field(default_factory=PromptConfig)
    context: LlmContext = Field(default_factory=LlmContext)
    structured_output_enabled: bool = False
    structured_output_switch_on: bool = False
    structured_output: StructuredOutput = Field(default_factory=StructuredOutput)


class ClassifierClass(DifySchema):
    id: Text
    name: Text = ""
    label: Text = ""


class ClassifierNode(ModelNode):
    query_variable_selector: Selector = []
    classes: list[ClassifierClass] = []


class ExtractorParameter(DifySchema):
    name: Text
    type: Text = "string"
    description: Text = ""
    options: list[Text] = []


class ExtractorNode(ModelNode):
    query: Selector = []
    parameters: list[ExtractorParameter] = []


class AgentArgument(DifySchema):
    type: Text = "constant"
    value: Json = None


class AgentNode(ModelNode):
    agent_strategy_name: Text = ""
    agent_parameters: dict[str, AgentArgument] = {}


def llm(reader: NodeReader) -> MappedNode:
    settings = reader.settings(LlmNode)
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
    if "reasoning_content" in reader.state.read.get(reader.node.id, {}):
        reader.remark("The model's reasoning is left out of its text, and not kept, so `reasoning_content` is empty.")
    step = LlmStep(
        **_model_settings(reader, settings),
        temperature=_temperature(settings.model),
        system=system,
        prompt=prompt,
        history=[*earlier, memory] if earlier and memory else earlier or memory,
        json_schema=settings.structured_output.json_schema if is_structured else None,
    )
    outputs = {"text": reader.own("text", "string"), "structured_output": reader.own("json", "object", nullable=True)}
    return MappedNode(
        [*steps, step], outputs | {"files": NO_FILES, "reasoning_content": ValueExpression("''", "string")}
    )


def classifier(reader: NodeReader) -> MappedNode:
    settings = reader.settings(ClassifierNode)
    labels: dict[str, str] = {}
    for number, each in enumerate(settings.classes, 1):
        label = " ".join((each.label or each.name).split())
        is_taken = label in (*labels.values(), "failed", FAIL_BRANCH)
        is_usable = 0 < len(label) <= LONGEST_LABEL and not is_taken and not REFERENCE.search(label)
        labels[each.id] = label if is_usable else f"class {number}"
    text, instructions = reader.printed(settings.query_variable_selector), reader.text(settings.instruction)
    classes = {labels[each.id]: "" if each.name == labels[each.id] else each.name for each in settings.classes}
    for each in settings.classes:
        if REFERENCE.search(each.name):  # a class's description cannot hold a template
            classes[labels[each.id]] = ""
            instructions += f"\n{literal(labels[each.id])} means: {reader.text(each.name)}"
    step = ClassifyStep(**_model_settings(reader, settings), text=text, instructions=instructions, classes=classes)
    chosen = reader.own("label", "string")

    def looked_up(table: JsonObject) -> ValueExpression:
        is_same = all(key == value for key, value in table.items())
        return (
            chosen
            if is_same
            else ValueExpression(f"{to_literal(table)}[{chosen.expression}]", "string", nullable=False)
        )

    outputs = {
        "class_name": looked_up({labels[each.id]: each.name for each in settings.classes}),
        "class_id": looked_up({label: id for id, label in labels.items()}),
        "class_label": chosen,
    }
    return MappedNode([step], outputs, labels)


def extractor(reader: NodeReader) -> MappedNode:
    settings = reader.settings(ExtractorNode)
    words, fields = NameAllocator(), {}
    outputs = {"__is_success": ValueExpression("1", "number"), "__reason": ValueExpression("none", "string")}
    for each in settings.parameters:
        type = "string" if each.type == "select" else type_name(each.type)
        is_list = type.startswith("array")
        name = words.new(reader.output_name(each.name), "field")
        said = each.description or ("" if name == each.name else each.name)
        hints = [f"One of: {', '.join(each.options)}." if each.options else "", type if is_list else ""]
        description = " ".join([said, *(hint for hint in hints if hint not in said)]).strip()
        fields[name] = WantedField(type="list" if is_list else FIELD_TYPES.get(type, "text"), description=description)
        outputs[each.name] = ValueExpression(
            f"{member(reader.id, name)} | default({to_literal(empty_of(type))})", type, nullable=False
        )
    if not reader.state.read.get(reader.node.id, {}).keys().isdisjoint(("__is_success", "__reason")):
        reader.remark("A reply that cannot be read fails the step, so `__is_success` is always 1.")
    text, instructions = reader.printed(settings.query), reader.text(settings.instruction)
    asking = _model_settings(reader, settings, "parameters", "reasoning_mode")
    step = ExtractFieldsStep(**asking, text=text, instructions=instructions, fields=fields)
    return MappedNode([step], outputs)


def agent(reader: NodeReader) -> MappedNode:
    settings = reader.settings(AgentNode)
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
    settings.model = ModelConfigSchema.model_validate({**model, "name": model.get("model")})
    step = AgentStep(
        **_model_settings(reader, settings, *(key for key in reader.node.data if "agent" in key)),
        temperature=_temperature(settings.model),
        system=system,
        prompt=prompt,
        history=_memory(reader, settings),
        max_turns=min(turns, limits.AGENT_TURNS) if isinstance(turns, int) else 5,
    )
    return MappedNode([step], {"text": reader.own("text", "string"), "files": NO_FILES, "json": ValueExpression("[]")})


def _model_settings(reader: NodeReader, settings: ModelNode, *kept: str) -> dict[str, Any]:
    """Returns the settings that all model steps share. The node's texts must have been read first."""
    parameters = settings.model.completion_params
    if unsent := sorted(name for name, value in parameters.items() if name != "temperature" and value != []):
        reader.remark(f"These parameters of the model are kept for export, but not sent: {', '.join(unsent)}.")
    selector = settings.vision.configs.variable_selector
    files = reader.value(selector) if settings.vision.enabled and selector else None
    attachments = {FILES: files} if files else {}
    reader.lenient |= bool(files)  # so that nothing is added to the prompt when no file is sent
    if settings.memory and isinstance(settings, ClassifierNode | ExtractorNode):
        reader.remark("The model is not shown the earlier messages.")
    name = re.sub(r"[^a-z0-9_.-]+", "-", settings.model.name.rpartition("/")[2].lower()).strip("-_.")[:60]
    imported = reader.kept("model", "memory", *["vision"] * settings.vision.enabled, *kept)
    return {"id": reader.id, "lenient": reader.lenient, "model": name, "imported": imported, "attachments": attachments}


def _temperature(model: ModelConfigSchema) -> float | None:
    given = model.completion_params.get("temperature")
    return min(max(given, 0), 2) if isinstance(given, int | float) else None


def _memory(reader: NodeReader, settings: ModelNode) -> str | None:
    if settings.memory is None or "query" not in reader.state.globals["sys"]:
        return None
    window = settings.memory.window
    return tag(f"chat.history[-{2 * int(window.size)}:]" if window.enabled and window.size >= 1 else "chat.history")


def _context(reader: NodeReader, context: LlmContext) -> str:
    selector, nodes = context.variable_selector, reader.state.graph.nodes
    if not (context.enabled and selector):
        return ""
    search = reader.state.mapped.get(selector[0])
    if search and nodes[selector[0]].type == "knowledge-retrieval" and "text" in search.outputs:
        selector = [selector[0], "text"]
    source = reader.find(selector)
    if source and source.type == "array[object]":
        passages = f"({source.operand} or []) | map(attribute='content', default='') | join('\\n')"
        source = ValueExpression(passages, "string", nullable=False, sure=source.sure)
    return tag(reader.as_text(source)) if source else ""


class RetrievalConfig(DifySchema):
    top_k: Count = 4


class RetrievalNode(DifySchema):
    query_variable_selector: Selector = []
    dataset_ids: list[Text] = []
    multiple_retrieval_config: RetrievalConfig = Field(default_factory=RetrievalConfig)


def retrieval(reader: NodeReader) -> MappedNode:
    settings = reader.settings(RetrievalNode)
    dataset = re.sub(r"[^A-Za-z0-9]", "", "".join(settings.dataset_ids[:1]))[:8]
    reader.remark("Its documents are not in the file, and its reranking, thresholds and filters are kept but not used.")
    if len(settings.dataset_ids) > 1:
        reader.remark("It searches one knowledge base. Put the documents of all its datasets there.")
    query = reader.printed(settings.query_variable_selector)
    step = KnowledgeSearchStep(
        id=reader.id,
        lenient=reader.lenient,
        base=f"dataset-{dataset}" if dataset else "dataset",
        query=query,
        limit=min(max(int(settings.multiple_retrieval_config.top_k), 1), limits.PASSAGES),
        imported=reader.kept(*SEARCH_SETTINGS, *FILTER_SETTINGS),
    )
    mapped = MappedNode(
        [step], {"result": reader.own("passages", "array[object]"), "text": reader.own("text", "string")}
    )
    nodes, readers = reader.state.graph.nodes, reader.state.read.get(reader.node.id, {}).get("result", ())
    if any(nodes[id].type != "llm" for id in readers):  # code and templates know the passages by Dify's names
        about: JsonObject = {"document_name": "{{ row.document }}"}
        named = Columns(set={"content": "{{ row.text }}", "title": "{{ row.document }}", "metadata": about}, only=True)
        table = TableStep(id=reader.helper_id("result"), rows=mapped.outputs["result"].template, operations=[named])
        mapped.steps.append(table)
        mapped.outputs["result"] = ValueExpression(member(table.id, "rows"), "array[object]", nullable=False)
    return mapped
