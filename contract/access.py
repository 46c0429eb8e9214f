"""Defines the roles, the role that each action needs, and the shapes of signing in and of the audit log."""

from datetime import datetime
from typing import Literal, TypeAlias, get_args

from pydantic import Field

from contract.shape import Shape

Role: TypeAlias = Literal["viewer", "builder", "publisher", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""

LOCAL = "local"
"""The actor at the command line, and of a server with no accounts."""
OUTSIDE = "outside"
"""The actor of a request that brings a workflow's key or link, and no account."""
VISITOR = "a visitor"
"""Who starts a run from a public form or chat page. No account can have this name."""
SCHEDULE = "the schedule"
"""Who starts a scheduled run. No account can have this name."""

ACTION_RULES: dict[str, Role] = {
    "send_goal": "builder",
    "open_workflow": "builder",
    "submit_requirements": "builder",
    "confirm_resources": "builder",
    "refresh_resources": "builder",
    "approve_plan": "builder",
    "revise": "builder",
    "discard": "builder",
    "run_test": "builder",
    "provide_testdata": "builder",
    "approve_repair": "builder",
    "accept_outputs": "builder",
    "keep_draft": "builder",
    "publish_workflow": "publisher",
    "accept_learning": "builder",
    "skip_learning": "builder",
    "revert": "builder",
    "redo": "builder",
    "retry_after_revert": "builder",
    "continue_adjusting": "builder",
    "fix": "builder",
    "edit_draft": "builder",
    "restore": "builder",
    "set_address": "builder",
    "refresh_draft": "builder",
    "say": "builder",
    "stop": "builder",
    "proceed": "builder",
}


def denial(role: Role, needed: Role | None) -> str | None:
    """Returns why the role is not enough, or None if it is. With no role needed on record, everyone is denied."""
    if needed is None:
        return "This has no rule for who may do it, so nobody may."
    if ROLES.index(role) < ROLES.index(needed):
        return f"That takes the role {needed}, and yours is {role}. An admin can change it."
    return None


class User(Shape):
    name: str
    role: Role


class Identity(Shape):
    """The caller, as the server has authenticated them."""

    accounts: bool = Field(description="Whether people sign in by name; if not, the server's token lets one in.")
    user: User | None
    actions: list[str] = Field(description="The actions of a conversation that the user's role may take.")


class SignIn(Shape):
    name: str = Field(default="", max_length=200)
    password: str = Field(repr=False, description="With no accounts, the server's token.")


AuditKind: TypeAlias = Literal[
    "approval", "revert", "waiver", "publish", "workflow", "run", "secret", "account", "policy", "retention"
]


class AuditEntry(Shape):
    number: int
    at: datetime
    actor: str
    kind: AuditKind
    subject: str = Field(description="The workflow, run, secret or user that it concerns.")
    text: str
    hash: str | None
    title: str | None = Field(default=None, description="The present title of the workflow that is its subject.")


class AuditPage(Shape):
    entries: list[AuditEntry]
    next: int | None = Field(description="The `before` of the next, older page.")
