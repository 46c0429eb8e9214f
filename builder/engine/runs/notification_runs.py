"""Supports the runs that send notifications. Every viewer can read them, so they refer to a webhook by a secret."""

from dataclasses import replace
from typing import Any, cast
from urllib.parse import urlsplit

from builder.engine.connectors.gateway import GatewayResponse, LiveGateway
from builder.engine.connectors.http_messages import HttpRequest, display_url, validate_url
from builder.engine.errors import StepError
from builder.resources.connections import ResolvedConnection
from builder.resources.redaction import encodings, replace_strings
from builder.resources.secrets import Secrets
from contract.errors import SayflowError
from contract.key_detection import mark
from contract.workflow.base import Binding
from contract.workflow.examples import Reply

PREFIX = "notice_"  # starts the id of a notification run
WEBHOOK = "webhook"  # the connection that its step names; the path under it is the workflow's id


def secret_of(workflow_id: str) -> str:
    return f"notification.{workflow_id}"


class NotificationGateway:
    makes_writes = True

    def __init__(self, live: LiveGateway, secrets: Secrets) -> None:
        self._live, self._secrets = live, secrets

    def open(self, binding: Binding, *, writes: bool) -> ResolvedConnection[Any]:
        return self._live.open(binding, writes=writes)

    def send(self, request: HttpRequest, *, writes: bool) -> GatewayResponse:
        name = secret_of(request.url.lstrip("/"))
        try:
            url = validate_url(self._secrets.get(name))
        except SayflowError as error:
            raise StepError("unavailable", f"The webhook's address cannot be read. {error}") from None
        address = urlsplit(url)
        parts = (url, display_url(url), address.path.lstrip("/"), address.path.rpartition("/")[2], address.query)
        marks = {form: mark(name) for part in parts if part for form in encodings(part).values()}
        try:
            answer = self._live.send(replace(request, url=url, connection=""), writes=writes)
        except StepError as error:
            raise type(error)(error.fault.code, replace_strings(error.fault.message, marks)) from None
        # The fields keep their names, which a path such as /status would match.
        reply = answer.reply and {field: replace_strings(value, marks) for field, value in answer.reply.items()}
        return answer._replace(reply=cast(Reply, reply))
