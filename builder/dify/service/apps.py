"""Describes a workflow to callers of the service API."""

from builder.dify.vocabulary import CHAT_MODE, FILES
from contract import limits
from contract.shape import Json, JsonObject
from contract.workflow.definition import Workflow

FORM_TYPES = {"number": "number", "boolean": "checkbox", "object": "json_object", "file": "file", "files": "file-list"}


def info(workflow: Workflow) -> JsonObject:
    name, mode = workflow.title or workflow.name, CHAT_MODE if workflow.chat else "workflow"
    return {"name": name, "description": workflow.goal, "tags": [], "mode": mode, "author_name": ""}


def takes_files(workflow: Workflow) -> bool:
    """Returns whether a request may send `files` beside its inputs."""
    return FILES in workflow.inputs and workflow.inputs[FILES].type in ("files", "list")


def parameters(workflow: Workflow) -> JsonObject:
    form: list[Json] = []
    for name, wanted in workflow.inputs_beside_message().items():
        if name == FILES and takes_files(workflow):
            continue
        kind = "select" if wanted.options else FORM_TYPES.get(wanted.type, "paragraph")
        field: JsonObject = {"type": kind, "variable": name, "label": name, "hint": wanted.description}
        field |= {"options": [*wanted.options], "max_length": wanted.max_length}
        form.append({kind: {**field, "required": wanted.required, "default": wanted.default}})
    features = (
        *("suggested_questions_after_answer", "speech_to_text", "text_to_speech"),
        *("retriever_resource", "annotation_reply", "more_like_this", "sensitive_word_avoidance"),
    )
    sizes = ("file_size_limit", "image_file_size_limit", "audio_file_size_limit", "video_file_size_limit")
    return {
        "user_input_form": form,
        "opening_statement": workflow.chat.opening if workflow.chat else None,
        "suggested_questions": [*workflow.chat.suggestions] if workflow.chat else [],
        "file_upload": {"enabled": takes_files(workflow)},
        **{feature: {"enabled": False} for feature in features},
        "system_parameters": dict.fromkeys(sizes, limits.UPLOAD_BYTES // limits.MB),
    }
