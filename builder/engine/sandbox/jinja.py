"""Renders lenient templates with Jinja2 itself."""

import json

from builder.engine.faults import StepError
from builder.engine.sandbox.jobs import renderer
from builder.workers import Workers
from contract import limits
from contract.shape import JsonObject
from contract.workflow.jinja_text import EXTENSIONS


class Jinja(Workers):
    def __init__(self) -> None:
        super().__init__(renderer, EXTENSIONS)

    def render(self, text: str, names: JsonObject) -> str:
        try:
            reply = self.ask(json.dumps([text, names, limits.JINJA_CHARACTERS]).encode(), limits.TEMPLATE_SECONDS)
        except TimeoutError:
            raise StepError("timeout", f"The template ran for more than {limits.TEMPLATE_SECONDS} seconds.") from None
        except MemoryError:
            megabytes = limits.WORKER_MEMORY_BYTES // limits.MB
            raise StepError("limit", f"The template needs more than the limit of {megabytes} MB.") from None
        except ChildProcessError as error:
            raise StepError("code_error", str(error)) from None
        match json.loads(reply):
            case ["text", str(rendered)]:
                return rendered
            case ["too_long"]:
                raise StepError("limit", f"The text would be longer than {limits.JINJA_CHARACTERS:,} characters.")
            case failure:
                raise StepError("bad_expression", failure[1])
