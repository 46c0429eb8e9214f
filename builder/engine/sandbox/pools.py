"""Sends users' Python and Jinja2 to worker processes, and turns their failures into step errors."""

import json
from datetime import datetime
from functools import cache

from builder.engine.errors import StepError
from builder.engine.sandbox.jinja_worker import renderer
from builder.engine.sandbox.library import HOST_FUNCTIONS, MODULES
from builder.engine.sandbox.python_worker import interpreter
from builder.engine.sandbox.rewriting import rewritten
from builder.subprocesses.pool import ProcessPool
from contract import limits
from contract.shape import Json, JsonObject
from contract.workflow.templates import EXTENSIONS

WORKERS = 8  # more than most machines have cores, so that endless code does not keep other runs waiting
SPARE_BYTES = 256 * limits.MB  # Monty inherits its worker's limit, and should hit its own first to name the line


class PythonWorkers(ProcessPool):
    def __init__(self) -> None:
        super().__init__(interpreter, HOST_FUNCTIONS, limits.CODE_MEMORY_BYTES + SPARE_BYTES, WORKERS)

    def call_main(self, code: str, inputs: JsonObject, now: datetime, definitions: str = "") -> Json:
        """Calls the code's `main` with the inputs as keyword arguments, and with the clock stopped at `now`.

        `definitions` are whole lines that run before the code.
        """
        source, own_lines = rewritten(definitions + code)
        settings = {
            "program": _program(),
            "source": source,
            "now": now.isoformat(),
            "seconds": limits.CODE_SECONDS,
            "memory": limits.CODE_MEMORY_BYTES,
            "values": limits.CODE_RESULT_VALUES,
            "bytes": limits.CODE_RESULT_BYTES,
        }
        try:
            # The worker itself spends time only on host calls. The extra second is for starting Monty.
            reply = self.ask(f"{json.dumps(settings)}\n{json.dumps(inputs)}".encode(), limits.CODE_SECONDS + 1)
        except (TimeoutError, MemoryError, ChildProcessError) as error:
            raise _explained("code", type(error).__name__, str(error)) from None
        head, result = reply.split(b"\n", 1)
        if failure := json.loads(head):
            stage, kind, message, lines = failure
            lines = [own_lines[line] for line in lines if line in own_lines and stage == "code"]
            raise _explained(stage, kind, message, lines[-1] if lines else 0, definitions.count("\n"))
        returned: Json = json.loads(result)
        return returned


@cache
def _program() -> str:
    """Finds Monty's binary, since a worker lacks the environment in which Monty would look for it."""
    from importlib.metadata import files

    return next(str(file.locate()) for file in files("pydantic-monty-runtime") or () if file.stem == "monty")


def _explained(stage: str, kind: str, message: str, line: int = 0, defining_lines: int = 0) -> StepError:
    field, skipped = ("definitions", 0) if 0 < line <= defining_lines else ("code", defining_lines)
    place = f"Line {line - skipped}: " if line else ""
    memory = f"the limit of {limits.CODE_MEMORY_BYTES // limits.MB} MB"
    match stage, kind:
        case "inputs", "MemoryError":
            return StepError("limit", f"The inputs need more than {memory}.", field="inputs")
        case "result", "MemoryError" | "TimeoutError":
            most = f"{limits.CODE_RESULT_BYTES // limits.MB} MB or {limits.CODE_RESULT_VALUES:,} values"
            return StepError("limit", f"The result is over the limit of {most}.", field=field)
        case "result", _:
            return StepError("wrong_type", f"The result cannot be kept as JSON: {message}.", field=field)
        case _, "TimeoutError":
            said = f"{place}The code ran past the limit of {limits.CODE_SECONDS} seconds."
            return StepError("timeout", said, field=field)
        case _, "MemoryError":
            return StepError("limit", f"{place}The code needs more than {memory}.", field=field)
        case _, "ModuleNotFoundError":
            message += f". The sandbox has {', '.join(MODULES)}."
    return StepError("code_error", f"{place}{kind}: {message}", field=field)


class JinjaWorkers(ProcessPool):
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
