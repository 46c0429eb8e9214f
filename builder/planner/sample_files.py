"""Makes a sample's files real. A planner writes each as a text, under a name whose ending says what it is."""

import mimetypes
from pathlib import PurePosixPath

from builder.engine.steps.media import SILENCE
from builder.files.formats import suffix
from builder.files.isolation import isolated, isolated_writer
from builder.files.pictures import for_model
from builder.files.writers import write_document
from contract.files import NAME, TEXT, file_value, is_file
from contract.shape import Json, replace
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.media_steps import TranscribeStep
from contract.workflow.steps import walk

TEXT_ENDINGS = dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".pptx"), ".txt") | {".xls": ".csv", ".xlsx": ".csv"}
"""A step reads these as it reads their text, which a person can also read and edit."""


def with_real_files(workflow: Workflow, sample: Example) -> Example:
    """A picture shows its text. A recording is silent, and its text is pinned as what was heard."""
    heard: list[str] = []

    def real(value: Json) -> Json:
        if isinstance(value, list):
            return list(map(real, value))
        if not (is_file(value) and TEXT in value):
            return value
        name, text = PurePosixPath(value[NAME] or "sample"), value[TEXT]
        kind = mimetypes.guess_type(name)[0] or ""
        if kind.startswith(("audio/", "video/")):
            heard.append(text)
            return file_value(f"{name.stem}.mp3", SILENCE)
        if kind.startswith("image/") and kind != "image/svg+xml":
            page = isolated_writer(write_document, text or name.stem, {}, "pdf")
            return file_value(f"{name.stem}.png", isolated(for_model, page, name.name, [1])[0][0][1])
        return {NAME: name.stem + TEXT_ENDINGS.get(suffix(name.name), name.suffix), TEXT: text}

    inputs = {name: real(value) for name, value in sample.inputs.items()}
    pins = {step.id: heard[0] for step in walk(workflow.steps) if heard and isinstance(step, TranscribeStep)}
    return replace(sample, inputs=inputs, replies=sample.replies | pins)
