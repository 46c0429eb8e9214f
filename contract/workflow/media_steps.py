"""Steps that hear, speak and draw, through an endpoint that speaks OpenAI's protocol."""

from typing import ClassVar, Literal

from pydantic import Field

from contract.models import Endpoint
from contract.workflow.base import ADVANCED, Value
from contract.workflow.model_steps import IN_USE, ModelStep

REMEDY = "Save a model of a service that can, such as OpenAI, in Settings, and choose it as the step's model."


class MediaStep(ModelStep):
    """It uses the address and key of its `model`, with the endpoint's own model for the job."""

    job: ClassVar[str]
    sends: ClassVar[str] = "text"

    model_id: str = Field(
        default="",
        max_length=200,
        description="The endpoint's name for the model that does this. Empty: the usual one.",
        json_schema_extra=ADVANCED,
    )

    def reach(self) -> str | None:
        return (
            f"Sends {self.sends} to the service of {f'the model {self.model}' if self.model else IN_USE}, to {self.job}"
        )

    def problem_at(self, endpoint: Endpoint) -> str | None:
        """Why the endpoint cannot do the job, if that is known without asking it. Port 11434 is Ollama's."""
        if endpoint.protocol == "openai" and (self.model_id or ":11434/" not in f"{endpoint.base_url}/"):
            return None
        return f"“{self.title or self.id}” has to {self.job}, which {endpoint.base_url} cannot do. {REMEDY}"


class TranscribeStep(MediaStep):
    """Write down the speech in an audio or video file, or a list of them."""

    gives = ("text",)
    templated = ("file", "language")
    job = "transcribe"
    sends = "a recording"

    kind: Literal["transcribe"] = "transcribe"
    file: Value
    language: str = Field(default="", description="A code such as `en`. Empty: detected.", json_schema_extra=ADVANCED)


class SpeechStep(MediaStep):
    """Read a text aloud, into an audio file."""

    gives = ("file",)
    templated = ("text", "voice", "file_name")
    job = "make speech"

    kind: Literal["speech"] = "speech"
    text: str
    voice: str = Field(default="", description="Such as `shimmer` or `echo`.")
    file_name: str = Field(default="", description="Empty: the step's id.", json_schema_extra=ADVANCED)


class PictureStep(MediaStep):
    """Have a model draw a picture."""

    gives = ("file",)
    templated = ("prompt", "size", "file_name")
    job = "make pictures"

    kind: Literal["picture"] = "picture"
    prompt: str
    size: str = Field(default="", description="Such as `1536x1024`.")
    file_name: str = Field(default="", description="Empty: the step's id.", json_schema_extra=ADVANCED)
