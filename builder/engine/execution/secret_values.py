"""Substitutes the values of a step's secrets for one attempt, and replaces them with their marks in the result."""

import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import cast
from urllib.parse import unquote, urlsplit

from builder.engine.connectors.gateway import redact_reply
from builder.engine.context import StepContext
from builder.engine.errors import StepError
from builder.engine.language.expressions import render
from builder.engine.program import references_in
from builder.engine.result import Result
from builder.engine.step_secrets import SecretUse
from builder.resources.redaction import ASSIGNS, Redactor, encodings, replace_strings
from contract.key_detection import SECRET_NAME, could_be_data, mark
from contract.shape import JsonObject
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import SkillStep, VariablesStep
from contract.workflow.data_steps import ComputeStep, TemplateStep
from contract.workflow.examples import Reply
from contract.workflow.steps import BodyStep

LOGIN = re.compile(r"https?://([^/:@]*:([^/@]+))@")


def with_secrets(context: StepContext, call: Callable[[StepContext], Result]) -> Result:
    node, step = context.node, context.node.step
    use = context.runner.secrets_by_step.get(step.id) or _use_in_link(context)
    if not use or isinstance(step, BodyStep | SkillStep):  # these only pass marks on
        return call(context)
    try:
        values = context.services.secrets.values(use.names)
    except StepError as error:
        return Result({}, fault=error.fault)
    forms = _encodings_by_mark(values)
    names = context.names.new_child()
    for root, *field in use.paths:
        if isinstance(read := names.get(root), dict):
            names[root] = read | {key: replace_strings(read[key], forms) for key in field or read if key in read}
    filled = replace(context, node=replace(node, step=replace_strings(step, forms)), names=names, secrets=values)
    try:
        result = call(filled)
    finally:
        context.has_children = filled.has_children
    result = _with_marks(result, filled, values)
    if isinstance(step, ComputeStep | TemplateStep | VariablesStep) and any(map(could_be_data, values.values())):
        # Such a password cannot be told from data by searching, but its mark may pass through the step unchanged.
        marked = call(context)
        if replace_strings(marked.outputs, forms) == replace_strings(result.outputs, forms):
            return replace(result, outputs=marked.outputs)
    return result


def _use_in_link(context: StepContext) -> SecretUse | None:
    """Lets a link to a next page carry a key, but only back to a host that the workflow already sends it to."""
    step, uses = context.node.step, context.runner.secrets_by_step
    if not (uses and isinstance(step, HttpStep) and step.url.startswith("{{")):
        return None
    with suppress(StepError, ValueError):
        host = urlsplit(render(step.url, context.scope).strip())[:2]
        names = {
            name
            for other in context.runner.program.steps.values()
            if isinstance(other, HttpStep) and other.id in uses and host[1] and urlsplit(other.url)[:2] == host
            for name in uses[other.id].names
        }
        reads = {read.path[:2] for read in references_in(context.node.references, "url") if read.path[0] != "inputs"}
        return SecretUse(names, reads) if names else None
    return None


def _encodings_by_mark(values: Mapping[str, str]) -> dict[str, str]:
    """Returns each encoding of each value by its mark. The mark names the encoding, so the text can be restored."""
    return {
        mark(f"{name} as {how}" if how else name): form
        for name, value in values.items()
        for how, form in encodings(value).items()
    }


def _with_marks(result: Result, context: StepContext, values: Mapping[str, str]) -> Result:
    step = context.node.step
    if isinstance(step, HttpStep) and (login := LOGIN.match(step.url)):
        pair = b64encode(unquote(login[1]).encode()).decode()
        values = {**values, **{f"{name} as basic": pair for name, value in values.items() if value == login[2]}}
    redact = Redactor(values).for_errors
    if isinstance(step, HttpStep) and result.outputs:
        redactor = Redactor(values, _key_prefix_pattern(step))
        outputs = cast(JsonObject, redact_reply(cast(Reply, result.outputs), redactor))
    else:
        keys = {name: value for name, value in values.items() if not could_be_data(value)}
        outputs = replace_strings(result.outputs, {form: name for name, form in _encodings_by_mark(keys).items()})
    wait = result.wait and result.wait._replace(question=redact(result.wait.question))
    return replace(result, outputs=outputs, exchange=redact(result.exchange), fault=redact(result.fault), wait=wait)


def _key_prefix_pattern(step: HttpStep) -> str:
    """Returns a pattern for the text that precedes a key in this request, and so in an echo of it."""
    words = re.findall(r"[\w.-]{1,60}", str([step.url, *step.query, step.body]))
    names = {*step.headers, *filter(SECRET_NAME.fullmatch, words), "authorization"}
    return rf"bearer |\b(?:{'|'.join(map(re.escape, names))}){ASSIGNS}(?:token |basic )?"
