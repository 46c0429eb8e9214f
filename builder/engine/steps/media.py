"""Transcribes recordings, and makes speech and pictures. A test makes neither, and gets a stand-in."""

import io
from collections.abc import Callable
from operator import itemgetter
from pathlib import PurePosixPath

import filetype

from builder.engine.context import StepContext, render_field
from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import evaluate
from builder.engine.language.values import wrong_type
from builder.engine.prompting.prompt import TEXT
from builder.engine.prompting.queries import ModelCaller, ModelQuery, answer
from builder.engine.result import Result
from contract.files import file_value, is_file
from contract.shape import JsonObject
from contract.workflow.media_steps import PictureStep, SpeechStep, TranscribeStep

SILENCE = b"\xff\xfb\x18\xc0".ljust(144, b"\0") * 28  # a second of empty MP3 frames


def transcribe(step: TranscribeStep, context: StepContext) -> Result:
    with in_field("file"):
        file = evaluate(step.file, context.scope)
        if not is_file(file):
            raise wrong_type("a file", file)
    return answer(step, context, ModelQuery(TEXT, lambda text: Result({"text": text}), itemgetter("text"), _unwired))


def speech(step: SpeechStep, context: StepContext) -> Result:
    _needed(step.text, "text", context)
    return _made(step, context, lambda: SILENCE, _unwired)


def picture(step: PictureStep, context: StepContext) -> Result:
    _needed(step.prompt, "prompt", context)
    return _made(step, context, _stand_in_picture, _unwired)


def _unwired(caller: ModelCaller) -> Result:
    raise StepError("unavailable", "This step cannot call an endpoint yet.")


def _needed(template: str, field: str, context: StepContext) -> str:
    if text := render_field(template, field, context.scope).strip():
        return text
    raise StepError("bad_input", f"The {field} is empty.", field=field)


def _made(
    step: SpeechStep | PictureStep,
    context: StepContext,
    stand_in: Callable[[], bytes],
    make: Callable[[ModelCaller], Result],
) -> Result:
    name = render_field(step.file_name, "file_name", context.scope).strip() or step.id
    if context.example and not context.services.gateway.makes_writes:
        return Result({"file": _file(f"simulated-{name}", stand_in())}, source="simulated")
    return answer(step, context, ModelQuery({}, lambda file: Result({"file": file}), itemgetter("file"), make))


def _file(name: str, data: bytes) -> JsonObject:
    """The ending follows the content, since it decides which program opens the file."""
    path = PurePosixPath(name)
    stem = name.removesuffix(path.suffix) if filetype.get_type(ext=path.suffix[1:].lower()) else name
    return file_value(f"{stem}.{filetype.guess_extension(data)}", data)


def _stand_in_picture() -> bytes:
    from PIL import Image, ImageDraw

    image, saved = Image.new("L", (512, 512), 225), io.BytesIO()
    words = "Simulated picture\nA real run draws it."
    ImageDraw.Draw(image).text((256, 256), words, fill=70, anchor="mm", align="center", spacing=14, font_size=36)
    image.save(saved, "PNG")
    return saved.getvalue()
