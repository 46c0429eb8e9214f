"""Maps the nodes of one level to steps in running order. A node that cannot run here becomes a placeholder."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from pydantic import ValidationError

from builder.dify.importing import control_nodes, data_nodes, model_nodes, start_nodes, web_nodes
from builder.dify.importing.context import OUTCOME, ImportState, MappedNode, NodeReader
from builder.dify.importing.expressions import ValueExpression, member, selectors_in, type_name, typed, word_of
from builder.dify.importing.graph import CONTAINERS, CannotRun, GraphLevel, Predecessors, handles
from builder.dify.importing.schema import ErrorHandling, NodeSchema
from builder.dify.vocabulary import FAIL_BRANCH, MEMBERSHIP, SOURCE
from builder.files.yaml_reader import ValuePath, format_path
from builder.files.yaml_writer import dump
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.validation_text import requirement
from contract.workflow import base
from contract.workflow.control_steps import PlaceholderStep
from contract.workflow.definition import Workflow
from contract.workflow.settings import setting_faults
from contract.workflow.steps import BodyStep, Step

ERROR_TYPES = {  # errors about a code step's outputs begin with `main`
    "code": "('OutputValidationError' if {error} is startswith('main ') else 'CodeExecutionError')",
    "http-request": "'HTTPResponseCodeError'",
    "llm": "'InvokeError'",
}
COSMETIC = ("selected", "isIterationStart", *MEMBERSHIP)
REASONS = {
    "tool": "It is a Dify plugin, and the file does not hold its code.",
    "trigger-plugin": "It is a Dify plugin, and the file does not hold its code.",
    "human-input": "It shows a form of Dify's own. An approval step can ask a person instead.",
}


def _body(reader: NodeReader, outputs: dict[str, ValueExpression]) -> tuple[list[Step], Predecessors]:
    state = reader.state
    if len(state.inside) >= limits.BODY_NESTING:
        raise CannotRun(f"Loops are nested more than {limits.BODY_NESTING} deep, which is the limit.")
    state.inside[reader.node.id] = outputs
    level = state.graph.level(reader.node.id, reader.before)
    return steps_of(state, level), level.end


ENTRIES: dict[str, Callable[[NodeReader], MappedNode]] = {
    "start": start_nodes.start,
    "trigger-webhook": start_nodes.webhook,
    "trigger-schedule": start_nodes.schedule,
    "iteration-start": lambda _: MappedNode([]),
    "loop-start": lambda _: MappedNode([]),
}
MAPPINGS: dict[str, tuple[str, Callable[[NodeReader], MappedNode]]] = {
    "end": ("end", control_nodes.end),
    "answer": ("answer", control_nodes.answer),
    "if-else": ("choose", control_nodes.if_else),
    "variable-aggregator": ("merge", control_nodes.aggregator),
    "variable-assigner": ("merge", control_nodes.aggregator),
    "assigner": ("assign", control_nodes.assigner),
    "code": ("code", data_nodes.code),
    "template-transform": ("template", data_nodes.template),
    "list-operator": ("pick", data_nodes.list_operator),
    "document-extractor": ("read_document", data_nodes.document_extractor),
    "http-request": ("request", web_nodes.request),
    "llm": ("llm", model_nodes.llm),
    "question-classifier": ("classify", model_nodes.classifier),
    "parameter-extractor": ("extract", model_nodes.extractor),
    "agent": ("agent", model_nodes.agent),
    "knowledge-retrieval": ("search", model_nodes.retrieval),
    "iteration": ("each", lambda reader: control_nodes.iteration(reader, _body)),
    "loop": ("repeat", lambda reader: control_nodes.loop(reader, _body)),
    "loop-end": ("leave_loop", control_nodes.loop_end),
}
"""For each type of node, the word that names a step if its title cannot, and the function that maps it."""


def map_start_nodes(state: ImportState, level: GraphLevel) -> None:
    """Maps the start nodes of a level. They have no steps, and a fault in one stops the import."""
    for node in level.order:
        if node.type in ENTRIES and not level.incoming[node.id] and node.id not in state.mapped:
            state.ids[node.id] = "inputs"
            try:
                state.mapped[node.id] = ENTRIES[node.type](NodeReader(state, node, level.before[node.id]))
            except ValidationError as error:
                place, cause = _cause(state, node, error)
                raise BadInput(state.report.placed(place, cause)) from None


def steps_of(state: ImportState, level: GraphLevel) -> list[Step]:
    map_start_nodes(state, level)
    steps: list[Step] = []
    beginning: list[str] = []  # the step that stands for the start, once a join needs one
    for node in level.order:
        if node.id in state.mapped:
            continue
        state.ids[node.id] = state.names.for_step(node.title, word_of(node.setting("tool_name")) or kind_of(node))
        state.mapped[node.id] = mapped = _mapped(state, node, level.before[node.id])
        ways = level.incoming[node.id]
        after = [_edge(state, source, handle) for source, handle in ways if state.mapped[source].steps]
        if after and len(after) < len(ways):  # the edge from the start is always taken, even if the others are not
            if not beginning:
                beginning.append(state.names.new("start"))
                steps.insert(0, control_nodes.empty_step(beginning[0]))
            after = [*beginning, *after]
        for step in mapped.steps:
            title = {"title": node.title} if step.id == state.ids[node.id] else {}
            steps.append(step.model_copy(update={"after": after, **title}))
            after = [step.id]
    return steps


def kind_of(node: NodeSchema) -> str:
    return MAPPINGS[node.type][0] if node.type in MAPPINGS else word_of(node.type) or "step"


def _edge(state: ImportState, source: str, handle: str) -> str:
    mapped = state.mapped[source]
    if handle == FAIL_BRANCH:
        return f"{state.ids[source]}.{base.FAILED}"
    way = mapped.ways.get(handle, handle)
    return f"{mapped.steps[-1].id}.{way}" if way else mapped.steps[-1].id


def _mapped(state: ImportState, node: NodeSchema, before: Predecessors) -> MappedNode:
    known = set(state.mapped) if node.type in CONTAINERS else None
    try:
        if node.type not in MAPPINGS:
            raise CannotRun(unknown_reason(node))
        reader = NodeReader(state, node, before)
        mapped = _with_failure_rules(reader, MAPPINGS[node.type][1](reader))
        declared = Workflow.model_construct(variables=state.variables)
        if fault := next((fault for step in mapped.steps for fault in setting_faults(step, declared)), None):
            raise CannotRun(fault.message)
        return mapped
    except CannotRun as error:
        reason = str(error)
    except ValidationError as error:
        place, cause = _cause(state, node, error)
        reason = f"Its settings cannot be used, at {format_path(place)}: {cause}"
    finally:
        state.inside.pop(node.id, None)
    if known is not None:  # the body is lost with its container, so it is kept as notes
        state.mapped = {id: mapped for id, mapped in state.mapped.items() if id in known}
    reader = NodeReader(state, node, before)
    return _with_failure_rules(reader, placeholder(reader, reason), stands_in=True)


def _cause(state: ImportState, node: NodeSchema, error: ValidationError) -> tuple[ValuePath, str]:
    first = error.errors()[0]
    return (*state.graph.places[node.id], "data", *first["loc"]), f"this {requirement(first)}."


def _with_failure_rules(reader: NodeReader, mapped: MappedNode, stands_in: bool = False) -> MappedNode:
    """Adds retries and error handling. A placeholder gets no default, which would make it seem to have worked."""
    strategy = reader.node.setting("error_strategy")
    changes: dict[str, object] = {"on_error": "branch"} if strategy == FAIL_BRANCH else {}
    main = next(step for step in mapped.steps if step.id == reader.id)
    if not stands_in:
        settings = reader.settings(ErrorHandling)
        retries = settings.retry_config
        if retries.retry_enabled and retries.max_retries >= 1 and not isinstance(main, BodyStep):
            attempts = min(int(retries.max_retries) + 1, limits.ATTEMPTS)
            changes["retry"] = base.Retry(attempts=attempts, delay=retries.retry_interval / 1000, backoff=1)
            if main.writes():
                reader.remark("It is sent again only if it surely did not arrive, unless you mark it `idempotent`.")
        if strategy == "default-value":
            ours = {member(reader.id, name): name for name in main.output_names()}
            default: JsonObject = {
                ours[source.expression]: typed(each.value, type_name(each.type))
                for each in settings.default_value
                if (source := mapped.outputs.get(each.key)) and source.expression in ours
            }
            changes["on_error"] = base.Fallback(default=default)
            mapped.outputs = {name: replace(source, nullable=True) for name, source in mapped.outputs.items()}
    if "on_error" in changes:
        error = member(reader.id, "error")
        kind = ERROR_TYPES.get(reader.node.type, "'NodeError'").format(error=error)
        mapped.outputs["error_message"] = ValueExpression(error, "string", blank_is_missing=True)
        mapped.outputs["error_type"] = ValueExpression(f"{kind} if {error} else none", "string", blank_is_missing=True)
    mapped.steps = [step.model_copy(update=changes) if step is main else step for step in mapped.steps]
    return mapped


def unknown_reason(node: NodeSchema) -> str:
    return REASONS.get(node.type, f"Sayflow does not know nodes of the type '{node.type}'.")


def placeholder(reader: NodeReader, reason: str) -> MappedNode:
    node, state = reader.node, reader.state
    selectors = (selector for _, selector in selectors_in(node.data, state.graph.nodes))
    reads: JsonObject = {}
    for selector in selectors:
        if state.graph.owners.get(selector[0]) != node.id and selector[0] != node.id:
            reads[".".join([state.ids.get(selector[0], selector[0]), *selector[1:]])] = reader.value(selector)
    declared = node.data.get("outputs") if node.type == "code" else None
    names = [*(declared if isinstance(declared, dict) else ()), *state.read.get(node.id, {})]
    read = [name for name in dict.fromkeys(names) if not (name in OUTCOME and node.setting("error_strategy"))]
    every = handles(node) or [handle for handle, _ in state.graph.outgoing[node.id]] or [SOURCE]
    ways = {handle: "" if handle == SOURCE else handle for handle in every if handle != FAIL_BRANCH}
    tool = node.setting("tool_name")
    step = PlaceholderStep(
        id=reader.id,
        lenient=reader.lenient,
        was=f"The tool {tool}" if tool else f"The {node.type or 'unnamed'} node",
        reason=reason,
        reads=reads,
        outputs=list(map(reader.output_name, read)),
        ways=[] if list(ways) == [SOURCE] else list(ways.values()),
        settings={key: reader.renamed(value) for key, value in node.data.items() if key not in COSMETIC},
    )
    return MappedNode([step], {name: reader.own(reader.output_name(name), nullable=True) for name in read}, ways)


def sticky_text(node: NodeSchema) -> str:
    """Extracts the text of a note, which Dify stores as the JSON state of a rich text editor."""
    try:
        state = json.loads(node.setting("text"))
        return "".join(_written(state["root"])).strip().encode(errors="replace").decode()
    except (ValueError, RecursionError, KeyError, TypeError):
        return node.setting("text")


def _written(part: Json) -> Iterator[str]:
    if isinstance(part, dict):
        yield "- " if part.get("type") == "listitem" else str(part.get("text") or "")
        for child in children if isinstance(children := part.get("children"), list) else []:
            yield from _written(child)
        if part.get("url"):
            yield f" ({part['url']})"
        if part.get("type") in ("paragraph", "listitem", "linebreak", "heading", "quote"):
            yield "\n"


def unreached_text(node: NodeSchema) -> str:
    settings: JsonObject = {
        key: value for key, value in node.data.items() if key not in COSMETIC and value not in ("", None)
    }
    return f"{node.title or node.type}: never runs, since nothing leads to it.\n\n{dump(settings)}"
