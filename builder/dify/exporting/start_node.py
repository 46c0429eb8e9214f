"""Writes the start node, and records where Dify keeps `inputs` and `chat`."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from mimetypes import guess_type

from builder.dify.exporting.code_node import ValueRef
from builder.dify.exporting.graph import START, DifyGraph, DifyNode
from builder.dify.exporting.library import UniqueNames
from builder.dify.runtime.values import any_input, list_input
from builder.dify.vocabulary import FILES
from contract.files import NAME, files_in
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import DocumentTextStep
from contract.workflow.definition import Input
from contract.workflow.references import references

CHAT = {
    "turn": ValueRef(("sys", "dialogue_count"), "number"),
    "id": ValueRef(("sys", "conversation_id"), "string"),
    "user": ValueRef(("sys", "user_id"), "string"),
}
FORMS = {
    "text": ("paragraph", "string"),
    "number": ("number", "number"),
    "boolean": ("checkbox", "boolean"),
    "object": ("json_object", "object"),
    "file": ("file", "file"),
    "files": ("file-list", "array[file]"),
}
UPLOADS: JsonObject = {
    "allowed_file_types": ["document", "image", "audio", "video"],
    "allowed_file_upload_methods": ["local_file", "remote_url"],
}


def write_start(graph: DifyGraph) -> None:
    workflow, sources = graph.workflow, {}
    names = UniqueNames(workflow.inputs)
    variables: list[Json] = []
    if workflow.chat:
        graph.sources["chat"] = CHAT
        sources[workflow.chat.message] = ValueRef(("sys", "query"), "string")
    for name, wanted in workflow.inputs_beside_message().items():
        graph.check_supported(wanted, "type description required default options max_length", f"The input '{name}'")
        given = name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else names.fresh(name)
        if given != name:
            graph.note(f"The input '{name}' is called {given} in Dify.")
        if (kind := _kind(name, wanted, graph)) == "files" and name == FILES:
            sources[name] = ValueRef(("sys", "files"), "array[file]")
            continue
        form, type = FORMS.get(kind, ("paragraph", None))
        sources[name] = ValueRef((START, given), type)
        if type is None:
            graph.note(f"Dify has no input for a list, so give a list or an object for '{name}' as JSON text.")
            sources[name] = _from_text(sources[name], wanted)
        variables.append(_variable(given, wanted, "select" if wanted.options else form))
    graph.sources[START] = sources
    graph.nodes.append(
        DifyNode(START, {"title": "Start", "desc": "", "type": "start", "variables": variables}, [], None, START)
    )


def _kind(name: str, wanted: Input, graph: DifyGraph) -> str:
    """Returns an input's type. Dify's code cannot open files, so a file that code reads is asked for as text."""
    if graph.workflow.lenient:
        return "files" if wanted.type == "list" else wanted.type
    if wanted.type not in ("file", "files"):
        return wanted.type
    given = [file[NAME] for example in graph.workflow.examples for file in files_in(example.inputs.get(name))]
    is_shown = wanted.type == "files" or any(str(guess_type(one)[0]).startswith("image") for one in given)
    readers = list(_readers((START, name), graph, is_shown))
    others = [step for step, opens in readers if not opens]
    if others and (len(others) < len(readers) or wanted.type == "files"):
        graph.refusals.append(f"Step '{others[0]}': in Dify only a document extractor can open the file '{name}'.")
    elif others:
        graph.note(f"Dify's code cannot open a file, so paste the text of '{name}'. A workbook has to be saved as CSV.")
    return "text" if others else wanted.type


def _readers(path: tuple[str, str], graph: DifyGraph, is_shown: bool) -> Iterator[tuple[str, bool]]:
    """Yields each step that reads the files, and whether its node in Dify can open them."""
    for step in graph.steps.values():
        for field in (read.field for read in references(step) if read.path[:2] == path):
            if step.kind == "for_each" and field == "items":
                yield from _readers((step.id, "item"), graph, is_shown)
            else:
                is_attached = step.family == "model" and field.startswith("attachments")
                yield step.id, isinstance(step, DocumentTextStep) or (is_shown and is_attached)


def _from_text(source: ValueRef, wanted: Input) -> ValueRef:
    read = list_input if wanted.type == "list" else any_input
    return replace(source, derive=lambda script: script.call(read, script.bind(source.selector), repr(wanted.default)))


def _variable(name: str, wanted: Input, form: str) -> JsonObject:
    variable: JsonObject = {"variable": name, "label": wanted.description or name, "type": form}
    variable |= {"required": wanted.required, "options": list(wanted.options)}
    variable |= {"max_length": wanted.max_length} if wanted.max_length else {}
    if wanted.default is not None and not form.startswith("file"):
        is_json = form == "paragraph" and not isinstance(wanted.default, str)
        variable["default"] = json.dumps(wanted.default, ensure_ascii=False) if is_json else wanted.default
    return variable | (UPLOADS if form.startswith("file") else {})
