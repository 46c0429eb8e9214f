"""Manages the unguessable addresses that start runs without a key: the form, the chat page and the webhook."""

import hmac
from collections.abc import Sequence
from secrets import token_hex, token_urlsafe

from sqlalchemy import Connection

from builder.publishing.live import LiveVersions, audit_change
from builder.resources.secrets import Secrets
from builder.store import secrets, workflows
from builder.store.database import Database
from builder.store.runs import StoredRun
from builder.store.tables import deliveries, doors
from contract.errors import BadInput, NotFound, Replayed
from contract.publishing import LinkKind, PublicLink
from contract.shape import Json, JsonObject
from contract.workflow.definition import Workflow

PATHS = {"form": "/forms/", "chat": "/chats/", "webhook": "/v1/hooks/"}


class PublicLinks:
    def __init__(self, db: Database, secrets: Secrets) -> None:
        self._db, self._secrets = db, secrets

    def get(self, workflow_id: str, kind: LinkKind) -> PublicLink | None:
        row = self._db.query(doors.find, workflow_id=workflow_id, kind=kind)
        return PublicLink(path=PATHS[kind] + row.token, signed=row.signed) if row else None

    def enable(self, workflow_id: str, kind: LinkKind, signed: bool = False) -> PublicLink:
        """Creates a new address. Any earlier one stops working."""
        if signed and kind != "webhook":
            raise BadInput("Only a webhook can be signed.")
        token, secret = token_urlsafe(24), token_hex(32) if signed else None
        with self._db.write() as connection:
            audit_change(connection, workflow_id, f"Opened a {'signed ' * signed}{kind} at a new address")
            _delete(connection, workflow_id, kind)
            doors.put(connection, workflow_id=workflow_id, kind=kind, token=token, signed=signed)
            if secret:
                self._secrets.put(connection, secret_name(workflow_id, kind), secret)
        return PublicLink(path=PATHS[kind] + token, signed=signed, secret=secret)

    def disable(self, workflow_id: str, kind: LinkKind) -> None:
        with self._db.write() as connection:
            audit_change(connection, workflow_id, f"Switched the {kind} off")
            _delete(connection, workflow_id, kind)

    def resolve(self, kind: LinkKind, token: str) -> str:
        """Returns the id of the workflow that the token belongs to."""
        with self._db.read() as connection:
            row = doors.find(connection, kind=kind, token=token)
            workflows.check_in_use(connection, row.workflow_id if row else None)
        if row is None:
            raise NotFound(f"There is no {kind} at this address. It may have been switched off.")
        return str(row.workflow_id)

    def verify_signature(self, workflow_id: str, body: bytes, signature: str) -> bool:
        link, name = self.get(workflow_id, "webhook"), secret_name(workflow_id, "webhook")
        if link and not link.signed:
            return True
        if not self._secrets.has(name):
            return False
        expected = hmac.new(self._secrets.get(name).encode(), body, "sha256").hexdigest()
        return hmac.compare_digest(f"sha256={expected}".encode(), signature.strip().lower().encode())


def webhook_inputs(payload: Json, workflow: Workflow, uploads: Sequence[tuple[str, Json]] = ()) -> JsonObject:
    """Takes only the declared inputs, since senders add other fields. A single input may take the whole payload.

    Likewise, a single input for files takes the uploads if none of them names an input.
    """
    fields = payload if isinstance(payload, dict) else {}
    named = {name: fields[name] for name in workflow.inputs if name in fields}
    takers = workflow.file_inputs() or ([] if fields else list(workflow.inputs))
    if len(takers) == 1 and takers[0] not in named and not any(field in workflow.inputs for field, _ in uploads):
        uploads = [(takers[0], file) for _, file in uploads]
    for name in workflow.inputs:
        if files := [file for field, file in uploads if field == name]:
            named[name] = files if len(files) > 1 else files[0]
    if len(workflow.inputs) == 1 and not named:
        ((name, declared),) = workflow.inputs.items()
        if payload != {} and (not fields or declared.type in ("object", "any")):
            return {name: payload}
    return named


def handshake_answer(payload: Json, github_event: str | None) -> JsonObject | None:
    """Returns the answer to a delivery that only checks the address, or None if it is an event."""
    fields = payload if isinstance(payload, dict) else {}
    if fields.get("type") == "url_verification" and "challenge" in fields:
        return {"challenge": fields["challenge"]}
    # GitHub's ping is also known by its body, since the signature does not cover the header.
    return {} if github_event == "ping" or {"zen", "hook_id"} <= fields.keys() or "ssl_check" in fields else None


def _delete(connection: Connection, workflow_id: str, kind: LinkKind) -> None:
    doors.remove(connection, workflow_id=workflow_id, kind=kind)
    secrets.remove(connection, secret_name(workflow_id, kind))


def secret_name(workflow_id: str, kind: LinkKind) -> str:
    return f"{kind}.{workflow_id}"


class SignedDeliveries:
    """Identifies a signed webhook's deliveries by their signature, since a replay can change everything else."""

    def __init__(self, db: Database, live: LiveVersions) -> None:
        self._db, self._live = db, live

    def start(self, workflow_id: str, inputs: JsonObject, signature: str, key: str) -> StoredRun | str:
        """Returns the new run, or the id of the run that this delivery started before, even if that was deleted."""
        delivery = {"workflow_id": workflow_id, "signature": signature.strip().lower()}
        key = key or delivery["signature"]
        with self._db.write(only=workflow_id) as connection:  # concurrent deliveries must agree on one key
            if (first := deliveries.find(connection, **delivery)) is None:
                deliveries.put(connection, **delivery, key=key)
        if first and first.started:
            if first.key != key:
                raise Replayed(
                    f"This signature has started {first.started} under another delivery id, and starts no other run. "
                    "For a new event, put an id or a time in the body, or sign the delivery id, a dot and the body."
                )
            return str(first.started)
        run = self._live.start_run(workflow_id, inputs, ("webhook", first.key if first else key), "webhook")
        with self._db.write(only=workflow_id) as connection:
            deliveries.change(connection, delivery, started=run.run_id)
        return run
