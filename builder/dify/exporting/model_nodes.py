"""Exports the steps that call a model or search a knowledge base."""

from jinja2 import nodes

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import NotExportable, ValueRef, derived
from builder.dify.exporting.context import ExportContext
from builder.dify.exporting.control_nodes import with_updated_references
from builder.dify.exporting.steps import writer
from builder.dify.runtime import requests
from builder.dify.runtime.values import as_text
from builder.engine.language.values import find
from builder.engine.prompting.prompt import ONLY_DATA, as_data, paragraphs
from contract.shape import Json, JsonObject, jsonable
from contract.workflow.connector_steps import KnowledgeSearchStep
from contract.workflow.model_steps import (
    AgentStep,
    ClassifyStep,
    ExtractFieldsStep,
    LlmStep,
    ModelStep,
    ReadingStep,
    WantedField,
    WritingStep,
)

PROVIDER = "langgenius/openai/openai"
FIELD_TYPES = {
    "text": "string",
    "number": "number",
    "boolean": "boolean",
    "date": "string",
    "list": "array[string]",
    "table": "array[object]",
}
WRITING = "model temperature imported prompt system hint attachments history"
NO_VISION: JsonObject = {"vision": {"enabled": False}}


def _model(step: ModelStep, ctx: ExportContext) -> JsonObject:
    """Returns the model's settings. Those kept from Dify apply only while the step still uses that model."""
    model: JsonObject = {}
    match step.imported:
        case {"agent_parameters": {"model": {"value": {"model": name} as kept}}} | {"model": {"name": name} as kept}:
            if isinstance(kept, dict) and _letters(str(name)).endswith(_letters(step.model)):
                model = {**kept, "name": name}
    if not model:
        ctx.note("Choose its model in Dify.")
        model = {"provider": PROVIDER, "name": step.model, "mode": "chat"}
    parameters = dict(given) if isinstance(given := model.get("completion_params"), dict) else {}
    if isinstance(step, WritingStep):
        parameters.pop("temperature", None)
        parameters |= {} if step.temperature is None else {"temperature": step.temperature}
    return model | {"completion_params": parameters}


def _letters(name: str) -> str:
    return "".join(letter for letter in name.lower() if letter.isascii() and letter.isalnum())


def _files(step: WritingStep | ReadingStep, ctx: ExportContext) -> dict[str, ValueRef]:
    """Returns the attachments that are files in Dify too."""
    found = {name: ctx.native(syntax.expression(value), "either") for name, value in step.attachments.items()}
    return {name: one for name, one in found.items() if one and one.type in ("file", "array[file]")}


def _add(step: WritingStep | ReadingStep, ctx: ExportContext, data: JsonObject) -> None:
    kept = {key: value for key, value in step.imported.items() if key != "memory" or not isinstance(step, LlmStep)}
    files = list(_files(step, ctx).values())
    if len(files) > 1:
        raise NotExportable("a model in Dify takes only one of its `attachments` as files")
    if isinstance(step, ReadingStep) and len(files) < len(step.attachments):
        raise NotExportable("in Dify its `attachments` can only be files, so put the rest in its `text`")
    if files:
        detail = find(kept, "vision", "configs", "detail")
        configs = {"detail": detail if isinstance(detail, str) else "high", "variable_selector": [*files[0].selector]}
        data = {**data, "vision": jsonable({"enabled": True, "configs": configs})}
        if "vision" not in kept:
            ctx.note("Dify gives the model the files themselves, and drops those of a kind that it does not take.")
    ctx.add({**NO_VISION, **with_updated_references(kept, ctx), "model": _model(step, ctx), **data})


def _prompts(step: LlmStep | AgentStep, ctx: ExportContext) -> tuple[str, str]:
    """Returns the system prompt and the user prompt, with attachments marked as data."""
    attached = [
        ctx.computed_text(name, lambda p: p.call(as_data, p.call(as_text, p.value(value)), repr(name)))  # noqa: B023
        for name, value in step.attachments.items()
        if name not in _files(step, ctx)
    ]
    system = paragraphs(ctx.text(step.system, "system"), ONLY_DATA if attached else "")
    return system, paragraphs(ctx.text(step.prompt, "prompt"), *attached)


def _history(history: Json, ctx: ExportContext) -> tuple[list[Json], JsonObject | None]:
    """Returns the literal messages, and the memory window if the chat's history follows them."""
    entries = history if isinstance(history, list) else [] if history is None else [history]
    window = _window(syntax.expression(entries[-1])) if entries else None
    return [_message(entry, ctx) for entry in (entries[:-1] if window else entries)], window


def _window(node: nodes.Node | None) -> JsonObject | None:
    match node:
        case nodes.Getitem(arg=nodes.Slice(start=nodes.Neg(node=nodes.Const(value=int(count))), stop=None, step=None)):
            is_turns = syntax.path(node.node) == ("chat", "history") and count and count % 2 == 0
            return {"enabled": True, "size": count // 2} if is_turns else None
    return {"enabled": False, "size": 50} if syntax.path(node) == ("chat", "history") else None


def _message(entry: Json, ctx: ExportContext) -> JsonObject:
    match entry:
        case {"role": "user" | "assistant" as role, **rest} if isinstance(
            text := rest.get("content", rest.get("text")), str
        ):
            return {"role": role, "text": ctx.text(text, "message")}
    raise NotExportable("in Dify a `history` is only messages that are written out, and then the last turns of a chat")


def _memory(window: JsonObject, prompt: str) -> JsonObject:
    return {"memory": {"window": window, "query_prompt_template": prompt, "role_prefix": {"user": "", "assistant": ""}}}


@writer("llm", f"{WRITING} json_schema")
def llm(step: LlmStep, ctx: ExportContext) -> None:
    (system, prompt), (messages, window) = _prompts(step, ctx), _history(step.history, ctx)
    if system:
        messages.insert(0, {"role": "system", "text": system})
    if not window:
        messages.append({"role": "user", "text": prompt})
    data: JsonObject = {"type": "llm", "prompt_template": messages}
    data |= {"context": {"enabled": False, "variable_selector": []}, "model": _model(step, ctx) | {"mode": "chat"}}
    data |= _memory(window, prompt) if window else {}
    ctx.outputs = {"text": ctx.output("text", "string"), "json": derived((ctx.id, "text"), "None")}
    if step.json_schema is not None:
        data |= {"structured_output_enabled": True, "structured_output": {"schema": step.json_schema}}
        ctx.outputs["json"] = ctx.output("structured_output", "object")
    _add(step, ctx, data)


@writer("agent", f"{WRITING} max_turns")
def agent(step: AgentStep, ctx: ExportContext) -> None:
    (system, prompt), (messages, window) = _prompts(step, ctx), _history(step.history, ctx)
    if _files(step, ctx):
        raise NotExportable("Dify's agent takes no files as `attachments`")
    if messages:
        raise NotExportable("Dify's agent takes no earlier messages but the chat's")
    model = _model(step, ctx)
    chosen = {**model, "model": model["name"], "model_type": "llm", "type": "model-selector"}
    given: JsonObject = {"model": chosen, "instruction": system, "query": prompt, "maximum_iterations": step.max_turns}
    kept = with_updated_references(step.imported, ctx)
    before = kept.get("agent_parameters")
    parameters: JsonObject = {"tools": {"type": "constant", "value": []}}
    parameters |= before if isinstance(before, dict) else {}
    parameters |= {name: {"type": "constant", "value": value} for name, value in given.items()}
    strategy = {"agent_strategy_provider_name": "langgenius/agent/agent", "agent_strategy_name": "function_calling"}
    data = {
        "type": "agent",
        "agent_strategy_label": "FunctionCalling",
        **strategy,
        **kept,
        "agent_parameters": parameters,
    }
    ctx.add(data | (_memory(window, "{{#sys.query#}}") if window else {}))
    ctx.outputs["text"] = ctx.output("text", "string")
    ctx.note("Dify's agent needs its strategy installed as a plugin.")


@writer("classify", "model imported text attachments classes instructions")
def classify(step: ClassifyStep, ctx: ExportContext) -> None:
    ids = {name: str(number) for number, name in enumerate(step.classes, 1)}
    shown = {
        name: f"{name}: {meaning}" if meaning and meaning != name else name for name, meaning in step.classes.items()
    }
    data: JsonObject = {
        "type": "question-classifier",
        "query_variable_selector": list(ctx.text_selector(step.text or "", "text").selector),
        "classes": [{"id": ids[name], "name": text} for name, text in shown.items()],
        "instruction": ctx.text(step.instructions, "instructions"),
    }
    _add(step, ctx, data)
    ctx.ways = {name: [(ctx.id, id)] for name, id in ids.items()} | {"": [(ctx.id, id) for id in ids.values()]}
    names = repr({text: name for name, text in shown.items()}).replace("{", "{{").replace("}", "}}")
    ctx.outputs["label"] = ctx.output("class_name", "string")
    if list(shown) != list(shown.values()):
        ctx.outputs["label"] = derived((ctx.id, "class_name"), names + ".get({0})", "string")
    ctx.note("Where a model names no class, Dify takes the first.")


@writer("extract_fields", "model imported text attachments fields instructions")
def extract_fields(step: ExtractFieldsStep, ctx: ExportContext) -> None:
    parameters: list[Json] = []
    before = step.imported.get("parameters")
    kept = {one.get("name"): one for one in before if isinstance(one, dict)} if isinstance(before, list) else {}
    for name, wanted in step.fields.items():
        ctx.graph.check_supported(wanted, "type description items columns", f"The field {name} of step '{step.id}'")
        description = _described(name, wanted)
        was = kept.get(name, {})
        is_same_list = wanted.type == "list" and str(was.get("type")).startswith("array")
        type = str(was["type"]) if is_same_list else FIELD_TYPES[wanted.type]
        type = f"array[{FIELD_TYPES[wanted.items]}]" if wanted.items else type
        if wanted.columns:
            ctx.note(f"Dify does not check the columns of {name}, which are only described to the model.")
        required = bool(was.get("required"))
        parameters.append({"name": name, "type": type, "description": description, "required": required})
        ctx.outputs[name] = ctx.output(name, type)
    query, instruction = ctx.text_selector(step.text or "", "text"), ctx.text(step.instructions, "instructions")
    data: JsonObject = {"query": list(query.selector), "parameters": parameters, "instruction": instruction}
    mode = step.imported.get("reasoning_mode", "prompt")
    _add(step, ctx, {"type": "parameter-extractor", "reasoning_mode": mode, **data})
    ctx.note("For a field that is not in the text, Dify gives an empty text or 0 where Sayflow gives null.")


def _described(name: str, wanted: WantedField) -> str:
    text = (wanted.description or name) + (" (as YYYY-MM-DD)" if "date" in (wanted.type, wanted.items) else "")
    columns = [
        f"{key!r} ({one.type}): {_described(key, WantedField(**dict(one)))}" for key, one in wanted.columns.items()
    ]
    return f"{text}. Each row is an object with the keys {'; '.join(columns)}" if columns else text


@writer("knowledge_search", "base query limit imported")
def knowledge_search(step: KnowledgeSearchStep, ctx: ExportContext) -> None:
    kept = with_updated_references(step.imported, ctx)
    before = kept.get("multiple_retrieval_config")
    search: JsonObject = {
        "reranking_enable": False,
        **(before if isinstance(before, dict) else {}),
        "top_k": step.limit,
    }
    query = list(ctx.text_selector(step.query, "query").selector)
    data: JsonObject = {"type": "knowledge-retrieval", "dataset_ids": [], "retrieval_mode": "multiple", **kept}
    ctx.add({**data, "query_variable_selector": list(query), "multiple_retrieval_config": search})
    readers = {"passages": requests.passages, "sources": requests.passage_sources, "text": requests.passages_text}
    ctx.outputs = {name: derived((ctx.id, "result"), "{1}({0})", None, read) for name, read in readers.items()}
    if not kept.get("dataset_ids"):
        ctx.note(f"Choose the knowledge in Dify that stands for {step.base}. Its passages have no headings or pages.")
