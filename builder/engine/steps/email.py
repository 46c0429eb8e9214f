"""Builds a mail and sends it through an SMTP connection."""

import mimetypes
import re
from collections.abc import Iterator
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate
from typing import cast

from builder.engine.connectors import mail
from builder.engine.connectors.mail import QUOTED, Address, address, name_in, one_line, read_address
from builder.engine.connectors.placeholders import Placeholders
from builder.engine.context import StepContext, render_field
from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate, render
from builder.engine.language.values import need_text, wrong_type
from builder.engine.result import Result
from builder.engine.steps.connector_call import call_connector
from builder.resources.connections import ResolvedConnection
from contract import limits
from contract.connections import SmtpConnection
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.shape import Json, JsonObject
from contract.workflow.connector_steps import EmailStep
from contract.workflow.examples import Call

POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
PART = re.compile(  # one item of a list: a named address, or all text up to the next separator
    rf"(?=[^\s,;])(?:(?:(?P<quoted>{QUOTED})\s*|(?P<plain>[^<>@;\"]*))<(?P<mailbox>[^<>]*)>(?=\s*(?:[,;]|$))|[^,;]+)"
)


def run(step: EmailStep, context: StepContext) -> Result:
    scope = context.scope
    people = {field: _addresses(step, field, scope) for field in ("to", "cc", "bcc")}
    recipients = list(dict.fromkeys(person.mailbox for group in people.values() for person in group))
    if not recipients:
        raise StepError("wrong_type", "The mail has no recipient.", field="to")
    if len(recipients) > limits.MAIL_RECIPIENTS:
        raise StepError("limit", f"A mail may go to at most {limits.MAIL_RECIPIENTS} addresses.", field="to")
    with in_field("subject"):
        subject = one_line(render(step.subject, scope))
    text = render_field(step.text, "text", scope)
    with in_field("attachments"):
        files = _files(evaluate(step.attachments, scope))
    if len(text) + sum(len(data) for _, data in files) > limits.MAIL_BYTES:
        raise StepError("limit", f"The mail is over the limit of {limits.MAIL_BYTES // limits.MB} MB.")

    def send(opened: ResolvedConnection[SmtpConnection]) -> JsonObject:
        sender = read_address(opened.settings.sender)
        message_id = f"<{context.execution_id}@{sender.mailbox.rpartition('@')[2]}>"  # the same for every attempt
        message = _message({"From": [sender], "To": people["to"], "Cc": people["cc"]}, subject, text, files)
        message["Message-ID"] = message_id
        mail.send(opened, recipients, message.as_bytes())
        return {"message_id": message_id}

    lists = {field: [person.mailbox for person in group] for field, group in people.items()}
    lists["attachments"] = [name for name, _ in files]
    summary = {field: names for field, names in lists.items() if names} | {"subject": subject, "text": text}
    call = Call(method="EMAIL", path=step.connection, json=cast(Json, summary))
    return call_connector(step, context, call, {"message_id": ""}, send)


def _message(people: dict[str, list[Address]], subject: str, text: str, files: list[tuple[str, bytes]]) -> EmailMessage:
    message = EmailMessage(POLICY)
    for header, group in people.items():
        if group:
            message.set_raw(header, ",\n ".join(map(formataddr, group)))
    # Encoded here, because the library would first decode whatever in it looks like an encoded word.
    is_plain = subject.isascii() and "=?" not in subject and len(subject) < 900
    message.set_raw("Subject", subject if is_plain else Header(subject, "utf-8", header_name="Subject").encode())
    message["Date"] = formatdate(usegmt=True)
    message.set_content(text)
    for name, data in files:
        kind, packing = mimetypes.guess_type(name)
        is_opaque = not kind or packing or kind.startswith(("message", "multipart"))
        main, _, sub = ("application/octet-stream" if is_opaque else str(kind)).partition("/")
        message.add_attachment(data, maintype=main, subtype=sub, filename=name)
    return message


def _addresses(step: EmailStep, field: str, scope: Scope) -> list[Address]:
    with in_field(field):
        return [
            person for item in _flatten(getattr(step, field)) for person in _parse_addresses(need_text(item), scope)
        ]


def _parse_addresses(template: str, scope: Scope) -> Iterator[Address]:
    """Parses a list of addresses. Only a comma or semicolon in the template itself separates them."""
    placeholders = Placeholders()
    for part in PART.finditer(placeholders.render(template, scope)):
        if part["mailbox"] is None:
            yield from (read_address(need_text(item)) for item in _flatten(placeholders.value(part[0].strip())))
            continue
        name = placeholders.text(name_in(part))
        if "," in (part["plain"] or "") and "@" in name:
            raise StepError("wrong_type", f"{name.strip()!r:.200} may be a name or an address. Give a list.")
        yield address(name, placeholders.text(part["mailbox"]))


def _files(value: Json) -> list[tuple[str, bytes]]:
    files = []
    for item in _flatten(value):
        if not is_file(item):
            raise wrong_type("a file", item)
        try:
            files.append((one_line(item[NAME]).replace("=?", "=_") or "file", file_bytes(item)))
        except BadInput as error:
            raise StepError("wrong_type", str(error)) from error
    return files


def _flatten(value: Json) -> list[Json]:
    if isinstance(value, list):
        return [item for part in value for item in _flatten(part)]
    return [] if value in (None, "") else [value]
