"""Writes a workflow as a file that Dify opens."""

from collections import Counter
from collections.abc import Iterable, Mapping

from builder.dify.exporting import control_nodes, data_nodes, loop_nodes, model_nodes, table_nodes, variables, web_nodes
from builder.dify.exporting.context import ExportLevel
from builder.dify.exporting.document import document
from builder.dify.exporting.graph import START, DifyGraph, DifyNode
from builder.dify.exporting.start_node import write_start
from builder.dify.exporting.steps import write_steps
from builder.dify.vocabulary import SOURCE
from builder.files.yaml_writer import dump
from contract.connections import ConnectionInfo, HttpConnection
from contract.editing import ExportedFile, Position
from contract.errors import BadInput
from contract.key_detection import MARK
from contract.shape import JsonObject
from contract.workflow.control_steps import VariablesStep, delivered
from contract.workflow.definition import Workflow
from contract.workflow.samples import address_needs
from contract.workflow.steps import titles
from contract.workflow.validate import validate

# Importing them registers their writers.
__all__ = ["control_nodes", "data_nodes", "export", "loop_nodes", "model_nodes", "table_nodes", "web_nodes"]

MOST_BYTES = 10 * 1024 * 1024


def export(
    workflow: Workflow, positions: Mapping[str, Position] | None = None, connections: Iterable[ConnectionInfo] = ()
) -> ExportedFile:
    """Raises BadInput, which names everything that Dify cannot express."""
    if problems := validate(workflow):
        raise BadInput(
            " ".join(["The workflow has problems, so it is not exported.", *(p.describe() for p in problems)])
        )
    graph = DifyGraph(workflow, {c.name: c.settings for c in connections if isinstance(c.settings, HttpConnection)})
    handled = "name title goal chat sample_addresses inputs variables steps notes examples lenient"
    graph.check_supported(workflow, handled, "The workflow")
    for need in address_needs(workflow):
        graph.note(f"{need.name} is a sample address. Put your own in its place.", need.steps[0])
    if workflow.chat:
        graph.check_supported(workflow.chat, "message opening suggestions", "The chat")
    write_start(graph)
    write_steps(graph, workflow.steps, ExportLevel(assignable=variables.declare(graph)))
    if not workflow.chat and not workflow.output_names():  # Dify publishes nothing without an end
        ending: JsonObject = {"title": "End", "desc": "", "type": "end", "outputs": []}
        graph.nodes.append(DifyNode(graph.ids.fresh("end"), ending, [(START, SOURCE)], None, START))
    if graph.refusals:
        raise BadInput(" ".join(["The workflow cannot be exported to Dify.", *dict.fromkeys(graph.refusals)]))
    _add_general_notes(graph)
    text = dump(document(graph, positions or {}))
    if len(text.encode()) > MOST_BYTES:
        raise BadInput("The workflow cannot be exported to Dify, which opens files of at most 10 MB.")
    about = {note: titles(graph.steps[id] for id in ids if id in graph.steps) for note, ids in graph.notes.items()}
    notes = [f"{steps}: {note}" if steps else note for note, steps in about.items()]
    return ExportedFile(name=f"{workflow.name}.yml", text=text, notes=notes)


def _add_general_notes(graph: DifyGraph) -> None:
    if graph.workflow.examples:
        graph.note("The examples are left out: Dify has no place for them.")
    if any("{'value': " in str(node.data.get("code")) for node in graph.nodes):
        graph.note(
            "Dify fails a code node that gives a list of lists, a list of mixed types, values nested more than "
            "four deep, a number with over 20 decimals, or more than 200 KB in one value."
        )
    for node in graph.nodes:
        if MARK.search(str(node.data)):
            graph.note("It holds a mark, [secret NAME], in place of a key. Put the key there in Dify.", node.step)
    forks = any(count > 1 for count in Counter(way for node in graph.nodes for way in node.after).values())
    outputs = Counter(name for step in graph.steps.values() for name in delivered(step))
    shares = max(outputs.values(), default=0) > 1 or any(isinstance(s, VariablesStep) for s in graph.steps.values())
    if forks and shares:
        graph.note("Dify runs parallel branches at once, so their answers, outputs and variables come in any order.")
