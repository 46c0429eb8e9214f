"""Converts a Dify file to a workflow. Nothing is run, sent or stored."""

import re
from dataclasses import dataclass
from typing import cast

from pydantic import ValidationError

from builder.dify.importing import control_nodes, start_nodes
from builder.dify.importing.context import ImportState
from builder.dify.importing.credentials import Credential, Credentials
from builder.dify.importing.graph import BODY_STARTS, GRAPH, ImportReport, NodeGraph, Predecessors, is_note
from builder.dify.importing.schema import FileSchema
from builder.dify.importing.steps import kind_of, map_start_nodes, steps_of, sticky_text, unreached_text
from builder.dify.vocabulary import CHAT_MODE
from builder.files.validation_errors import describe_errors
from contract import limits
from contract.editing import FARTHEST, Position, WorkflowFile
from contract.errors import BadInput
from contract.shape import JsonObject
from contract.wording import listing
from contract.workflow.definition import Chat, Note, Workflow, name_from

__all__ = ["Credential", "Imported", "imported"]

NEWEST = (0, 7)
HELPER_OFFSET = 110  # a node's extra steps go below it


@dataclass(frozen=True)
class Imported:
    file: WorkflowFile
    problems: list[str]
    """The faults in the file that do not stop it from opening."""
    credentials: list[Credential]


def imported(document: JsonObject, text: str, source: str) -> Imported:
    """Converts `document`, which was parsed from `text`. Raises BadInput, naming the path in the file."""
    report, credentials = ImportReport(text, source), Credentials(document)
    file = _validated(credentials.document, report, text, source)
    state = ImportState(NodeGraph(file.workflow.graph, report), report, credentials)
    start_nodes.declare_variables(state, file.workflow)
    top = state.graph.level("", Predecessors())
    map_start_nodes(state, top)
    chat = _chat(state, file.workflow.features) if file.app.mode == CHAT_MODE else None
    steps = steps_of(state, top) or [control_nodes.empty_step(state.names.new("start"))]
    notes = _notes(state)
    _remark_on_features(file, state)
    workflow = Workflow(
        name=name_from(file.app.name),
        title=file.app.name,
        goal=file.app.description,
        chat=chat,
        lenient=True,
        inputs=state.inputs,
        variables=state.variables,
        steps=steps,
        notes=notes,
    )
    opened = WorkflowFile(workflow=workflow, positions=_positions(state), remarks=report.remarks())
    return Imported(opened, report.problems(), credentials.found(workflow.model_dump_json()))


def _validated(document: object, report: ImportReport, text: str, source: str) -> FileSchema:
    match document:
        case {"kind": "rag_pipeline"}:
            raise BadInput(report.placed(("kind",), "this is a Dify knowledge pipeline, and not a workflow."))
        case {"app": {"mode": "chat" | "agent-chat" | "completion" as mode}}:
            sentence = f"a Dify app of the mode '{mode}' has no workflow.graph. Only workflows and chatflows open."
            raise BadInput(report.placed(("app", "mode"), sentence))
        case {"workflow": {"graph": {"nodes": list(nodes)}}} if len(nodes) > limits.STEPS:
            sentence = f"there are {len(nodes):,} nodes; the limit is {limits.STEPS:,}."
            raise BadInput(report.placed((*GRAPH, "nodes"), sentence))
        case {"workflow": {"graph": dict()}}:
            try:
                return FileSchema.model_validate(document)
            except ValidationError as error:
                raise BadInput(describe_errors(error, FileSchema, cast(JsonObject, document), text, source)) from None
    raise BadInput(report.placed(GRAPH, "this Dify app has no graph."))


def _chat(state: ImportState, features: JsonObject) -> Chat:
    opening, offered = features.get("opening_statement"), features.get("suggested_questions")
    return Chat(
        message=start_nodes.declare_chat(state),
        opening=opening if isinstance(opening, str) else "",
        suggestions=[str(each) for each in offered if each] if isinstance(offered, list) else [],
    )


def _notes(state: ImportState) -> list[Note]:
    """Returns notes for sticky notes, unreachable nodes and the nodes' descriptions."""
    notes, unreached = [], []
    for id, node in state.graph.nodes.items():
        if id not in state.mapped and node.type not in BODY_STARTS:
            state.ids[id] = (
                state.names.new("note") if is_note(node) else state.names.for_step(node.title, kind_of(node))
            )
            notes.append(Note(id=state.ids[id], text=sticky_text(node) if is_note(node) else unreached_text(node)))
            unreached += [] if is_note(node) else [f"“{node.title or state.ids[id]}”"]
    nodes = state.graph.nodes
    if said := [
        f"{nodes[id].title or state.ids[id]}: {desc}" for id in state.mapped if (desc := nodes[id].setting("desc"))
    ]:
        notes.append(Note(id=state.names.new("descriptions"), text="\n\n".join(said)))
    if unreached:
        state.report.remark(f"Nodes that nothing leads to never run, so these became notes: {listing(unreached)}.")
    return notes


def _remark_on_features(file: FileSchema, state: ImportState) -> None:
    version = tuple(map(int, re.findall(r"[0-9]{1,6}", file.version)[:2]))
    if version > NEWEST:
        state.report.remark(
            f"The file's format, {file.version}, is newer than any that Sayflow knows. Check the result."
        )
    features = dict(file.workflow.features)
    if not any(node.type == "knowledge-retrieval" for node in file.workflow.graph.nodes):
        features.pop("retriever_resource", None)  # citations are on by default, with nothing to cite
    if "files" in state.globals["sys"]:
        features.pop("file_upload", None)
    if on := [name for name, each in features.items() if isinstance(each, dict) and each.get("enabled")]:
        state.report.remark(f"These features of the app do not carry over: {listing(on)}.")


def _positions(state: ImportState) -> dict[str, Position]:
    def near(value: float) -> float:
        return round(min(max(value, -FARTHEST), FARTHEST))

    positions: dict[str, Position] = {}
    for id, node in state.graph.nodes.items():
        if node.position is None or id not in state.ids:
            continue
        x, y = node.position.x, node.position.y
        if id in state.mapped:
            ids = [step.id for step in state.mapped[id].steps]
        else:  # a note lies on the canvas itself, and not in a body
            ids = [state.ids[id]]
            if (owner := state.graph.nodes.get(node.parent)) and owner.position:
                x, y = x + owner.position.x, y + owner.position.y
        own = ids.index(state.ids[id]) if ids else 0
        positions |= {one: Position(x=near(x), y=near(y + (at - own) * HELPER_OFFSET)) for at, one in enumerate(ids)}
    return positions
