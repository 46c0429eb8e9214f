"""Where a step sends its requests."""

import re

from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import WaitStep
from contract.workflow.steps import Step

_AUTHORITY = re.compile(r"\s*(?:[a-zA-Z][\w+.-]*://)?((?:\{\{.*?\}\}|\{%.*?%\}|[^/?#])*)", re.DOTALL)


def host(step: Step) -> str | None:
    """The host and port as written, which may hold a template; None for a step that names none."""
    if isinstance(step, HttpStep) and step.connection:
        return None
    found = _AUTHORITY.match(step.url) if isinstance(step, HttpStep | WaitStep) and step.url is not None else None
    return found[1] if found else None


def destination(step: Step) -> str | None:
    """Its host, or else its connections."""
    return host(step) or " ".join(f"connection:{binding.name}" for binding in step.connections()) or None
