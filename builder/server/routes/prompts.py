from flask import Blueprint, Response

from builder.planner.prompt_writer import write_prompt
from builder.server.exchange import app, body, reply
from contract.api import PromptRequest

routes = Blueprint("prompts", __name__)


@routes.post("/api/prompts")
def from_hint() -> Response:
    wanted = body(PromptRequest)
    return reply(write_prompt(app().models, wanted.workflow, wanted.step, wanted.hint))
