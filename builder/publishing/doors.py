"""The form, the chat page and the webhook: addresses that start runs with no key, and so cannot be guessed."""

import hmac
from secrets import token_hex, token_urlsafe

from sqlalchemy import Connection

from builder.publishing.auditing import audit
from builder.resources.secrets import Secrets
from builder.store import secrets, triggers, workflows
from builder.store.database import Database
from builder.store.triggers import doors
from contract.errors import BadInput, NotFound
from contract.publishing import Door, DoorKind
from contract.shape import Json, JsonObject
from contract.workflow.model import Workflow

PATHS = {"form": "/forms/", "chat": "/chats/", "webhook": "/v1/hooks/"}


class Doors:
    def __init__(self, db: Database, secrets: Secrets) -> None:
        self._db, self._secrets = db, secrets

    def of(self, workflow_id: str, kind: DoorKind) -> Door | None:
        with self._db.read() as connection:
            row = triggers.find(connection, doors, workflow_id=workflow_id, kind=kind)
        return Door(path=PATHS[kind] + row.token, signed=row.signed) if row else None

    def open(self, workflow_id: str, kind: DoorKind, signed: bool = False) -> Door:
        """At a new address; any earlier one stops working."""
        if signed and kind != "webhook":
            raise BadInput("Only a webhook can be signed.")
        token, secret = token_urlsafe(24), token_hex(32) if signed else None
        with self._db.write() as connection:
            audit(connection, workflow_id, f"Opened a {'signed ' * signed}{kind} at a new address")
            _close(connection, workflow_id, kind)
            triggers.put(connection, doors, workflow_id=workflow_id, kind=kind, token=token, signed=signed)
            if secret:
                self._secrets.put(connection, secret_of(workflow_id, kind), secret)
        return Door(path=PATHS[kind] + token, signed=signed, secret=secret)

    def close(self, workflow_id: str, kind: DoorKind) -> None:
        with self._db.write() as connection:
            audit(connection, workflow_id, f"Switched the {kind} off")
            _close(connection, workflow_id, kind)

    def behind(self, kind: DoorKind, token: str) -> str:
        """The workflow's id."""
        with self._db.read() as connection:
            row = triggers.find(connection, doors, kind=kind, token=token)
            workflows.check_in_use(connection, row.workflow_id if row else None)
        if row is None:
            raise NotFound(f"There is no {kind} at this address. It may have been switched off.")
        return str(row.workflow_id)

    def accepts(self, workflow_id: str, body: bytes, signature: str) -> bool:
        door, name = self.of(workflow_id, "webhook"), secret_of(workflow_id, "webhook")
        if door and not door.signed:
            return True
        if not self._secrets.has(name):
            return False
        wanted = hmac.new(self._secrets.get(name).encode(), body, "sha256").hexdigest()
        return hmac.compare_digest(f"sha256={wanted}".encode(), signature.strip().lower().encode())


def inputs_from(payload: Json, workflow: Workflow) -> JsonObject:
    """A sender adds fields as it likes, so only the declared ones are taken; a lone input may take the whole."""
    fields = payload if isinstance(payload, dict) else {}
    named = {name: fields[name] for name in workflow.inputs if name in fields}
    if len(workflow.inputs) == 1 and not named:
        ((name, wanted),) = workflow.inputs.items()
        if payload != {} and (not fields or wanted.type in ("object", "any")):
            return {name: payload}
    return named


def _close(connection: Connection, workflow_id: str, kind: DoorKind) -> None:
    triggers.remove(connection, doors, workflow_id=workflow_id, kind=kind)
    secrets.remove(connection, secret_of(workflow_id, kind))


def secret_of(workflow_id: str, kind: DoorKind) -> str:
    return f"{kind}.{workflow_id}"
