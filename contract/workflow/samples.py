"""A template's sample addresses, which must be replaced before it is published."""

import re

from contract.errors import BadInput
from contract.key_detection import MARK
from contract.shape import replace
from contract.workflow.definition import Workflow
from contract.workflow.problems import Need
from contract.workflow.steps import Step, titles, walk

ADDRESS = re.compile(r"https?://[^\s{}/?#][^\s{}]*")
RESERVED_ORIGIN = re.compile(r"https?://([\w-]+\.)*example(\.com|\.net|\.org)?(:\d+)?", re.IGNORECASE)  # RFC 2606


def address_needs(workflow: Workflow) -> list[Need]:
    """Returns a need for each sample whose host a step still calls.

    Only a domain reserved for examples counts, because a search and replace in the file also rewrites the list.
    """
    needs = []
    for sample in workflow.sample_addresses:
        steps = [step for step in walk(workflow.steps) if _origin(sample) in _url(step)]
        if steps and RESERVED_ORIGIN.fullmatch(_origin(sample)):
            is_pinned = any(sample in key for example in workflow.examples for key in example.replies)
            places = f"the url of {titles(steps)}" + (", and in the examples' replies" if is_pinned else "")
            reason = f"{sample} is a sample address. Put your own in its place, in {places}."
            needs.append(Need(kind="address", name=sample, reason=reason, steps=[step.id for step in steps]))
    return needs


def with_address(workflow: Workflow, sample: str, address: str) -> Workflow:
    """In the examples too, whose replies are pinned by address."""
    if sample not in workflow.sample_addresses:
        raise BadInput(f"The draft has no sample address {sample}.")
    if not (MARK.fullmatch(address) or ADDRESS.fullmatch(MARK.sub("x", address))):
        raise BadInput("An address begins with https:// or http://, and has no spaces or braces.")
    if _origin(sample).lower() in address.lower():
        raise BadInput("That is still the sample's host, where nobody listens. Give your own service's address.")

    def replaced(text: str) -> str:
        if sample not in text:  # its path was edited by hand
            return text.replace(_origin(sample), _origin(address))
        return text.replace(sample, address.rstrip("/") if f"{sample}/" in text else address)

    changed = workflow.with_each_step(
        lambda step: step.model_copy(update={"url": replaced(_url(step))}) if _url(step) else step
    )
    examples = [
        replace(example, replies={replaced(key): reply for key, reply in example.replies.items()})
        for example in workflow.examples
    ]
    left = [other for other in workflow.sample_addresses if other != sample]
    return replace(changed, examples=examples, sample_addresses=left)


def _url(step: Step) -> str:
    return getattr(step, "url", None) or ""


def _origin(address: str) -> str:
    return "/".join(address.split("/")[:3])
