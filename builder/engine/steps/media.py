"""Transcribes recordings, and makes speech and pictures. A test makes neither, and gets a stand-in."""

import re
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from pathlib import PurePosixPath

import filetype

from builder.engine.connectors.gateway import Exchange
from builder.engine.connectors.http_messages import HttpRequest, validate_url
from builder.engine.context import StepContext, render_field
from builder.engine.errors import StepError, bad_input_as, in_field
from builder.engine.language.expressions import evaluate
from builder.engine.language.values import need_file
from builder.engine.prompting.prompt import TEXT
from builder.engine.prompting.queries import ModelQuery, answer, fault_of, simulated_value
from builder.engine.result import Result
from builder.files.contents import unnamed_file
from builder.files.formats import media_type
from builder.files.pictures import encoded
from builder.llm.media import MediaModel
from builder.llm.registry import NotConnected
from contract import limits
from contract.errors import Unavailable
from contract.files import BYTES, NAME, file_bytes, file_value, is_file
from contract.shape import JsonObject
from contract.workflow.media_steps import PictureStep, SpeechStep, TranscribeStep

SILENCE = b"\xff\xfb\x18\xc0".ljust(144, b"\0") * 28  # a second of empty MP3 frames


def transcribe(step: TranscribeStep, context: StepContext) -> Result:
    with in_field("file"):
        given = evaluate(step.file, context.scope)
        files = list(map(need_file, given if isinstance(given, list) else [given]))
    language = re.split("[-_]", _text(step, "language", context).lower())[0]  # endpoints take `pt`, and not `pt-BR`

    if context.example and context.example.generated and any(one == file_value(one[NAME], SILENCE) for one in files):
        doubt = f"The recording is made up, so {context.name} was simulated. Add an example with a real one."
        text = context.pinned_reply() or simulated_value(TEXT, step.id)
        return Result({"text": text}, source="simulated", exchange=Exchange(key=context.name, doubt=doubt))

    def heard(file: dict[str, str]) -> str:
        with bad_input_as("bad_input", "file"):
            data = file_bytes(file)
        if BYTES not in file or media_type(data).startswith(("image", "application")):
            raise StepError("bad_input", f"{file[NAME]} is not audio or video.", field="file")
        text = _model(step, context).transcribe(data, language)
        return f"# {file[NAME]}\n\n{text}" if isinstance(given, list) else text

    def ask(_: object) -> Result:
        return Result({"text": "\n\n".join(map(heard, files))})

    return answer(step, context, ModelQuery(TEXT, lambda text: Result({"text": text}), itemgetter("text"), ask))


def speech(step: SpeechStep, context: StepContext) -> Result:
    text, voice = _text(step, "text", context, limits.SPEECH_CHARACTERS), _text(step, "voice", context)
    return _generated(step, context, lambda: SILENCE, lambda: _model(step, context).speak(text, voice))


def picture(step: PictureStep, context: StepContext) -> Result:
    prompt = _text(step, "prompt", context, limits.PICTURE_PROMPT_CHARACTERS)
    size = re.sub(r"(?<=\d) *[X×*x] *", "x", _text(step, "size", context))

    def draw() -> bytes:
        model = _model(step, context)
        made = model.draw(prompt, size)
        if isinstance(made, str):  # fetched like any address: past the guard, and with no key
            request = HttpRequest("GET", validate_url(made), stopped=context.monitor.stopped)
            reply = context.services.gateway.send(request, writes=False).reply
            made = file_bytes(reply["file"]) if reply and is_file(reply["file"]) and reply["status"] == 200 else b""
        if not media_type(made).startswith("image/"):
            raise StepError("bad_reply", f"The model {model.name} sent something that is not a picture.")
        return made

    return _generated(step, context, _stand_in_picture, draw)


def _model(step: TranscribeStep | SpeechStep | PictureStep, context: StepContext) -> MediaModel:
    if context.services.models is None:
        raise NotConnected("No model is connected.")
    return MediaModel(context.services.models, step, step.kind, context.monitor)


def _text(step: object, field: str, context: StepContext, limit: int = 0) -> str:
    """A field with a limit must not be empty."""
    text = render_field(getattr(step, field), field, context.scope).strip()
    if limit and not text:
        raise StepError("bad_input", f"The {field} is empty.", field=field)
    if 0 < limit < len(text):
        raise StepError("limit", f"The {field} is longer than the limit of {limit:,} characters.", field=field)
    return text


def _generated(
    step: SpeechStep | PictureStep, context: StepContext, stand_in: Callable[[], bytes], make: Callable[[], bytes]
) -> Result:
    """A test with real writes makes a real file, so that no stand-in is sent to anyone."""
    name = _text(step, "file_name", context) or "-".join([step.id, *(str(index + 1) for index in context.path)])
    if (pin := context.pinned_reply()) is not None and context.example and not context.example.generated:
        if not is_file(pin):
            raise StepError("bad_input", f"The reply pinned for {context.name} must be a file.")
        return Result({"file": dict(pin)}, source="pinned", exchange=Exchange(key=context.name, reply=dict(pin)))
    if context.example and not context.services.gateway.makes_writes:
        return Result({"file": _file(f"simulated-{name}", stand_in())}, source="simulated")
    try:
        return Result({"file": _file(name, make())})
    except (StepError, Unavailable) as error:
        fault = fault_of(error)
        return Result({}, fault=fault, failure="transient" if fault.code == "bad_reply" else None)


def _file(name: str, data: bytes) -> JsonObject:
    """The ending follows the content, since it decides which program opens the file."""
    path = PurePosixPath(name)
    stem = name.removesuffix(path.suffix) if filetype.get_type(ext=path.suffix[1:].lower()) else name
    return unnamed_file(stem, data)


@cache
def _stand_in_picture() -> bytes:
    from PIL import Image, ImageDraw

    image = Image.new("L", (512, 512), 225)
    words = "Simulated picture\nA real run draws it."
    ImageDraw.Draw(image).text((256, 256), words, fill=70, anchor="mm", align="center", spacing=14, font_size=36)
    return encoded(image, "PNG")
