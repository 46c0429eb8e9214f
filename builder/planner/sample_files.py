"""Makes a sample's files real. A planner writes each as a text, under a name whose ending says what it is."""

import mimetypes
from contextlib import suppress
from pathlib import PurePosixPath

from builder.engine.steps.media import SILENCE
from builder.files.formats import suffix
from builder.files.isolation import isolated, isolated_writer
from builder.files.pictures import for_model
from builder.files.writers import draw, write_document
from contract.errors import BadInput
from contract.files import NAME, TEXT, file_value, is_file
from contract.shape import Json, replace
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.media_steps import TranscribeStep
from contract.workflow.steps import walk

TEXT_ENDINGS = dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".pptx"), ".txt") | {".xls": ".csv", ".xlsx": ".csv"}
"""A step reads these as it reads their text, which a person can also read and edit."""


def with_real_files(workflow: Workflow, sample: Example) -> Example:
    """A picture is its SVG, or shows its words. A recording is silent, and its text is pinned as what was heard."""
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
            return file_value(f"{name.stem}.png", _picture(text or name.stem))
        return {NAME: name.stem + TEXT_ENDINGS.get(suffix(name.name), name.suffix), TEXT: text}

    inputs = {name: real(value) for name, value in sample.inputs.items()}
    pins = {step.id: heard[0] for step in walk(workflow.steps) if heard and isinstance(step, TranscribeStep)}
    return replace(sample, inputs=inputs, replies=sample.replies | pins)


def _picture(text: str) -> bytes:
    if "<svg" in text:
        with suppress(BadInput):
            return isolated_writer(draw, "svg", text)
    return isolated(for_model, isolated_writer(write_document, text, {}, "pdf"), "sample", [1])[0][0][1]
