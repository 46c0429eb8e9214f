"""The form, the chat page and the webhook: addresses that start runs with no key, and so cannot be guessed."""

import hmac
from secrets import token_hex, token_urlsafe

from sqlalchemy import Connection

from builder.publishing.live import LiveVersions, audit_change
from builder.resources.secrets import Secrets
from builder.store import secrets, triggers, workflows
from builder.store.database import Database
from builder.store.runs import StoredRun
from builder.store.triggers import deliveries, doors
from contract.errors import BadInput, NotFound, Replayed
from contract.publishing import LinkKind, PublicLink
from contract.shape import Json, JsonObject
from contract.workflow.model import Workflow

PATHS = {"form": "/forms/", "chat": "/chats/", "webhook": "/v1/hooks/"}


class PublicLinks:
    def __init__(self, db: Database, secrets: Secrets) -> None:
        self._db, self._secrets = db, secrets

    def get(self, workflow_id: str, kind: LinkKind) -> PublicLink | None:
        with self._db.read() as connection:
            row = triggers.find(connection, doors, workflow_id=workflow_id, kind=kind)
        return PublicLink(path=PATHS[kind] + row.token, signed=row.signed) if row else None

    def enable(self, workflow_id: str, kind: LinkKind, signed: bool = False) -> PublicLink:
        """At a new address; any earlier one stops working."""
        if signed and kind != "webhook":
            raise BadInput("Only a webhook can be signed.")
        token, secret = token_urlsafe(24), token_hex(32) if signed else None
        with self._db.write() as connection:
            audit_change(connection, workflow_id, f"Opened a {'signed ' * signed}{kind} at a new address")
            _close(connection, workflow_id, kind)
            triggers.put(connection, doors, workflow_id=workflow_id, kind=kind, token=token, signed=signed)
            if secret:
                self._secrets.put(connection, secret_name(workflow_id, kind), secret)
        return PublicLink(path=PATHS[kind] + token, signed=signed, secret=secret)

    def disable(self, workflow_id: str, kind: LinkKind) -> None:
        with self._db.write() as connection:
            audit_change(connection, workflow_id, f"Switched the {kind} off")
            _close(connection, workflow_id, kind)

    def resolve(self, kind: LinkKind, token: str) -> str:
        """The workflow's id."""
        with self._db.read() as connection:
            row = triggers.find(connection, doors, kind=kind, token=token)
            workflows.check_in_use(connection, row.workflow_id if row else None)
        if row is None:
            raise NotFound(f"There is no {kind} at this address. It may have been switched off.")
        return str(row.workflow_id)

    def verify_signature(self, workflow_id: str, body: bytes, signature: str) -> bool:
        door, name = self.get(workflow_id, "webhook"), secret_name(workflow_id, "webhook")
        if door and not door.signed:
            return True
        if not self._secrets.has(name):
            return False
        wanted = hmac.new(self._secrets.get(name).encode(), body, "sha256").hexdigest()
        return hmac.compare_digest(f"sha256={wanted}".encode(), signature.strip().lower().encode())


def webhook_inputs(payload: Json, workflow: Workflow) -> JsonObject:
    """A sender adds fields as it likes, so only the declared ones are taken; a lone input may take the whole."""
    fields = payload if isinstance(payload, dict) else {}
    named = {name: fields[name] for name in workflow.inputs if name in fields}
    if len(workflow.inputs) == 1 and not named:
        ((name, wanted),) = workflow.inputs.items()
        if payload != {} and (not fields or wanted.type in ("object", "any")):
            return {name: payload}
    return named


def _close(connection: Connection, workflow_id: str, kind: LinkKind) -> None:
    triggers.remove(connection, doors, workflow_id=workflow_id, kind=kind)
    secrets.remove(connection, secret_name(workflow_id, kind))


def secret_name(workflow_id: str, kind: LinkKind) -> str:
    return f"{kind}.{workflow_id}"


class SignedDeliveries:
    def __init__(self, db: Database, live: LiveVersions) -> None:
        self._db, self._live = db, live

    def start(self, workflow_id: str, inputs: JsonObject, signature: str, key: str) -> StoredRun | str:
        """The run to drive; or the id of the one that this delivery started before, even if that has been removed."""
        which = {"workflow_id": workflow_id, "signature": signature.strip().lower()}
        key = key or which["signature"]
        with self._db.write(only=workflow_id) as connection:  # first, so that all who come at once use one key
            if (first := triggers.find(connection, deliveries, **which)) is None:
                triggers.put(connection, deliveries, **which, key=key)
        if first and first.started:
            if first.key != key:
                raise Replayed(
                    f"This signature has started {first.started} under another delivery id, and starts no other run. "
                    "For a new event, put an id or a time in the body, or sign the delivery id, a dot and the body."
                )
            return str(first.started)
        run = self._live.start_run(workflow_id, inputs, ("webhook", first.key if first else key), "webhook")
        with self._db.write(only=workflow_id) as connection:
            connection.execute(deliveries.update().filter_by(**which).values(started=run.run_id))
        return run
