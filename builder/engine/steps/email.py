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
from builder.engine.context import StepContext
from builder.engine.errors import StepError, bad_input_as, in_field
from builder.engine.language.expressions import Scope, evaluate, lone_expression, render
from builder.engine.language.markdown import evaluate_markdown, is_picture, named_pictures
from builder.engine.language.values import need_file, need_text, text_of
from builder.engine.result import Result
from builder.engine.steps.connector_call import call_connector
from builder.files.formats import media_type, suffix
from builder.files.isolation import isolated_writer
from builder.files.mail_body import MailBody, write_mail
from builder.files.writers.markdown_text import protect
from builder.resources.connections import ResolvedConnection
from contract import limits
from contract.connections import SmtpConnection
from contract.files import NAME, TEXT, file_bytes, file_value
from contract.shape import Json, JsonObject
from contract.workflow.connector_steps import EmailStep
from contract.workflow.examples import Call

POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
PART = re.compile(  # one item of a list: a named address, or all text up to the next separator
    rf"(?=[^\s,;])(?:(?:(?P<quoted>{QUOTED})\s*|(?P<plain>[^<>@;\"]*))<(?P<mailbox>[^<>]*)>(?=\s*(?:[,;]|$))|[^,;]+)"
)
AS_ADDRESS = re.compile(r"""(src\s*=\s*["']?)<img src=(cid:\w+)[^>]*>""", re.IGNORECASE)  # `src="{{ chart.file }}"`
FENCED = re.compile(r"\A\s*```(?:html)?\s*\n(.*)```\s*\Z", re.DOTALL)  # as a model writes a page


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
    body = _body(step, scope)
    with in_field("attachments"):
        files = _files(evaluate(step.attachments, scope))
    parts = [body.text, body.html, *(data for _, data in files), *(picture.data for _, picture in body.pictures)]
    if sum(map(len, parts)) > limits.MAIL_BYTES:
        raise StepError("limit", f"The mail is over the limit of {limits.MAIL_BYTES // limits.MB} MB.")

    def send(opened: ResolvedConnection[SmtpConnection]) -> JsonObject:
        sender = read_address(opened.settings.sender)
        message_id = f"<{context.execution_id}@{sender.mailbox.rpartition('@')[2]}>"  # the same for every attempt
        message = _message({"From": [sender], "To": people["to"], "Cc": people["cc"]}, subject, body, files)
        message["Message-ID"] = message_id
        mail.send(opened, recipients, message.as_bytes())
        return {"message_id": message_id}

    lists = {field: [person.mailbox for person in group] for field, group in people.items()}
    lists["attachments"] = [name for name, _ in files]
    summary = {field: names for field, names in lists.items() if names} | {"subject": subject, "text": body.text}
    call = Call(method="EMAIL", path=step.connection, json=cast(Json, summary))
    result = call_connector(step, context, call, {"message_id": ""}, send)
    if result.exchange and (result.source != "real" or result.fault):  # it was not sent, or may not have been
        page = {"html": {NAME: "mail.html", TEXT: body.preview}} if body.html and not context.secrets else {}
        result.exchange["preview"] = cast(Json, summary | page)
    return result


def _body(step: EmailStep, scope: Scope) -> MailBody:
    with in_field("pictures"):
        pictures = named_pictures(evaluate(step.pictures, scope))
    with in_field("text"):
        if step.format == "plain" and not pictures:
            return MailBody(render(step.text, scope))
        if step.format == "html":
            source = _html(step.text, scope, pictures)
        elif step.format == "markdown":
            source = evaluate_markdown(step.text, scope, pictures, [])
        else:
            source = protect(render(step.text, scope))
        with bad_input_as("bad_input"):
            return isolated_writer(write_mail, source, pictures, step.format)


def _html(template: str, scope: Scope, pictures: dict[str, bytes]) -> str:
    """A value is text, even in an attribute with no quotes, unless it is the whole body. A picture is shown."""

    def insert(value: Json) -> str:
        items = _flatten(value)
        if not (items and all(map(is_picture, items))):
            return re.sub(r"""[\s&<>"'`=]""", lambda sign: f"&#{ord(sign[0])};", text_of(value))
        added = {f"inserted{len(pictures) + at}": data for at, data in enumerate(named_pictures(items).values())}
        pictures.update(added)
        return "".join(f"<img src=cid:{name} alt style=max-width:100%>" for name in added)

    if lone_expression(template.strip()) is None or is_picture(whole := evaluate(template.strip(), scope)):
        return AS_ADDRESS.sub(r"\1\2", render(template, scope, escape=insert))
    return FENCED.sub(r"\1", text_of(whole))


def _message(
    people: dict[str, list[Address]], subject: str, body: MailBody, files: list[tuple[str, bytes]]
) -> EmailMessage:
    message = EmailMessage(POLICY)
    for header, group in people.items():
        if group:
            message.set_raw(header, ",\n ".join(map(formataddr, group)))
    # Encoded here, because the library would first decode whatever in it looks like an encoded word.
    is_plain = subject.isascii() and "=?" not in subject and len(subject) < 900
    message.set_raw("Subject", subject if is_plain else Header(subject, "utf-8", header_name="Subject").encode())
    message["Date"] = formatdate(usegmt=True)
    message.set_content(body.text)
    if body.html:
        message.add_alternative(body.html, subtype="html")
        *_, page = message.iter_parts()
        for id, picture in body.pictures:
            page.add_related(picture.data, "image", picture.format, cid=f"<{id}>")
    for name, data in files:
        kind, packing = mimetypes.guess_type(name)
        kind = kind or ("text/markdown" if suffix(name) == ".md" else media_type(data))  # systems know few endings
        is_opaque = not kind or packing or kind.startswith(("message", "multipart"))
        main, _, sub = ("application/octet-stream" if is_opaque else kind).partition("/")
        charset = {"charset": "utf-8"} if main == "text" and TEXT in file_value(name, data) else {}
        message.add_attachment(data, maintype=main, subtype=sub, filename=name, params=charset)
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
    files = map(need_file, _flatten(value))
    with bad_input_as("wrong_type"):
        return [(one_line(file[NAME]).replace("=?", "=_") or "file", file_bytes(file)) for file in files]


def _flatten(value: Json) -> list[Json]:
    if isinstance(value, list):
        return [item for part in value for item in _flatten(part)]
    return [] if value in (None, "") else [value]
