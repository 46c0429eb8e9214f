"""The runs that send notifications. Every viewer reads them, and a webhook's path or query is often its key."""

from urllib.parse import urlsplit

from contract.workflow.model import Workflow
from contract.workflow.outside_steps import HttpStep

PREFIX = "notice_"  # of such a run's id


def private_parts(workflow: Workflow) -> dict[str, str]:
    """What its rows must not show, by the name to show in its place."""
    for step in workflow.steps:
        if isinstance(step, HttpStep):
            address = urlsplit(step.url)
            return {"path": address.path.lstrip("/"), "query": address.query}
    return {}
