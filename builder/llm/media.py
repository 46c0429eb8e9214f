"""Asks an endpoint that speaks OpenAI's protocol for a transcript, speech or a picture."""

import base64
import io
import re
import wave
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import filetype

from builder.files.formats import media_type
from builder.llm.interface import ProviderError
from builder.llm.presets import is_openai
from builder.llm.registry import ModelRegistry
from builder.progress import ProgressMonitor
from contract.errors import Unavailable
from contract.workflow.media_steps import REMEDY, MediaStep

T = TypeVar("T")
SPEECH_BYTES = 4000  # of text in one request: under OpenAI's 4,096 characters and 2,000 tokens, in any script
REALTIME_BYTES = 1000  # about a minute, so that a part which is misread costs little to read again
TOO_LONG = re.compile(r"too.long|too.large|HTTP 413|maximum|at most|exceed", re.IGNORECASE)
BREAKS = (r"\n", r"[.!?]\s|[。！？]", r"\s|[，、；]", r".")  # where to split a text, best first


class JobModels(NamedTuple):
    at_openai: str
    elsewhere: str  # the name that compatible servers answer to
    pattern: str  # how a saved model's name shows that it is meant for this job


MODELS = {
    "transcribe": JobModels("gpt-transcribe", "whisper-1", "whisper|transcri|voxtral|parakeet|asr|stt"),
    "speech": JobModels("gpt-realtime-2.1-mini", "tts-1", "realtime|tts|speech|kokoro|orpheus|piper|voice"),
    "picture": JobModels("gpt-image-2.6-flare", "gpt-image-2.6-flare", "imag|dall-e|flux|diffusion|sdxl|seedream"),
}


class MediaModel:
    """The model for one step's job. Its methods raise Unavailable."""

    def __init__(self, registry: ModelRegistry, step: MediaStep, job: str, monitor: ProgressMonitor) -> None:
        endpoint, usual = registry.find(step.model), MODELS[job]
        if problem := step.problem_at(endpoint):
            raise Unavailable(problem)
        at_openai = is_openai(endpoint.base_url)
        default = usual.at_openai if at_openai else usual.elsewhere
        self.name = step.model_id or (endpoint.model if re.search(usual.pattern, endpoint.model.lower()) else default)
        if at_openai and job == "speech" and "tts" in self.name:  # OpenAI ends these on 6 January 2027.
            self.name = default
        self._is_realtime = "realtime" in self.name.lower()
        self._registry, self._step, self._monitor = registry, step, monitor

    def transcribe(self, data: bytes, language: str) -> str:
        hint = {"languages": [language]} if self.name.startswith("gpt-transcribe") else {"language": language}
        file = (f"recording.{filetype.guess_extension(data) or 'mp3'}", data)  # endpoints go by the ending

        async def ask(client: Any) -> str:
            made = await client.audio.transcriptions.create(model=self.name, file=file, **(hint if language else {}))
            text: str = made if isinstance(made, str) else made.text
            return text.strip()

        return self._call(ask)

    def speak(self, text: str, voice: str) -> bytes:
        parts = list(self._spoken(text, voice or "alloy", REALTIME_BYTES if self._is_realtime else SPEECH_BYTES))
        kinds = set(map(media_type, parts))
        if len(parts) == 1:
            return parts[0]
        if kinds == {"audio/mpeg"}:
            return b"".join(map(_mp3_frames, parts))
        try:
            return _joined_wav(parts)
        except (wave.Error, EOFError):
            raise Unavailable(f"The model {self.name} sent audio that cannot be joined. Shorten the text.") from None

    def draw(self, prompt: str, size: str) -> bytes | str:
        """Returns the picture, or the address at which to fetch it."""

        async def ask(client: Any) -> bytes | str:
            made = await client.images.generate(model=self.name, prompt=prompt, **({"size": size} if size else {}))
            if not (given := made.data and (made.data[0].b64_json or made.data[0].url)):
                raise ProviderError("sent no picture. Its safety system may have refused the prompt.")
            return given if re.match("https?://", given) else base64.b64decode(given.rpartition(",")[2])

        return self._call(ask)

    def _spoken(self, text: str, voice: str, room: int) -> Iterator[bytes]:
        for part in split_text(text, room):
            try:
                yield self._speak_part(part, voice)
            except Unavailable as error:
                is_too_long = re.search("HTTP (400|413|422)", str(error)) and TOO_LONG.search(str(error))
                if not is_too_long or len(part) <= 100:
                    raise
                yield from self._spoken(part, voice, len(part.encode()) // 2)  # this endpoint takes less

    def _speak_part(self, text: str, voice: str) -> bytes:
        async def ask(client: Any) -> bytes:
            if self._is_realtime:
                from builder.llm.realtime import read_aloud

                return await read_aloud(client, self.name, text, voice)
            data: bytes = (await client.audio.speech.create(model=self.name, input=text, voice=voice)).content
            if not media_type(data).startswith("audio/"):
                raise ProviderError("sent something that is not audio.")
            return data

        return self._call(ask)

    def _call(self, ask: Callable[[Any], Awaitable[T]]) -> T:
        async def work(client: Any) -> T:
            try:
                return await ask(client)
            except Exception as error:
                if getattr(error, "status_code", None) not in (404, 405, 501):
                    raise
            lack = f"is not offered at {client.base_url}. If that service can {self._step.job} with another model"
            raise ProviderError(f"{lack}, name it in the step's `model_id`. If not: {REMEDY}")

        return self._registry.call(self._step.model, self.name, work, self._monitor)


def split_text(text: str, room: int) -> Iterator[str]:
    """Yields parts of at most `room` bytes, which end at a paragraph or a sentence where they can."""
    while text := text.lstrip():
        start = text[:room].encode()[:room].decode(errors="ignore")
        ends = (found.end() for mark in BREAKS for found in reversed([*re.finditer(mark, start)]))
        end = len(start) if start == text else next(end for end in ends if end > len(start) / 2)
        yield text[:end]
        text = text[end:]


def _mp3_frames(data: bytes) -> bytes:
    """Drops the tag and blanks the header that states the length, by which a player would stop after the first part."""
    if data.startswith(b"ID3"):
        data = data[10 + sum(byte << 7 * place for place, byte in enumerate(reversed(data[6:10]))) :]
    return re.sub(b"Xing|Info|VBRI", bytes(4), data[:40]) + data[40:]


def _joined_wav(parts: list[bytes]) -> bytes:
    sounds, joined = [wave.open(io.BytesIO(part)) for part in parts], io.BytesIO()  # noqa: SIM115
    with wave.open(joined, "wb") as whole:
        whole.setparams(sounds[0].getparams()._replace(nframes=0))
        whole.writeframes(b"".join(sound.readframes(sound.getnframes()) for sound in sounds))
    return joined.getvalue()
