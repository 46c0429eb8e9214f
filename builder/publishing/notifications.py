"""Telling people of runs that need them.

Each message is itself a run of one step, named for its cause. So it is started once, retried, guarded and listed.
"""

from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from builder.dispatcher import Dispatcher
from builder.engine.connectors.http_messages import validate_url
from builder.engine.engine import Engine
from builder.engine.errors import StepError
from builder.engine.runs import notification_runs
from builder.publishing.live import audit_change, derive_id
from builder.resources.secrets import Secrets
from builder.store import run_steps, runs, secrets, triggers
from builder.store.database import Database
from builder.store.schema import from_text, now, to_text
from builder.store.triggers import notifications
from builder.store.workflows import workflows
from contract.errors import BadInput, Unavailable
from contract.key_detection import mark
from contract.publishing import Notify
from contract.shape import JsonObject
from contract.workflow.model import Workflow
from contract.workflow.outside_steps import HttpStep

HEADLINES = {
    "failed": "failed",
    "held_write": "is held on a write whose outcome is unknown",
    "approval": "waits for an approval",
    "not_started": "did not start on schedule",
}
RETRY = {"attempts": 5, "delay": 10, "backoff": 4, "within": timedelta(hours=1).total_seconds()}
LONGEST_MESSAGE = 2_000
SETTLING = timedelta(minutes=5)  # runs commit side by side, and clocks differ, so an earlier failure may show later


class Cause(NamedTuple):
    workflow_id: str
    run_id: str
    event: str
    when: str  # tells it from the run's other events of that sort
    message: str = ""


class Notifications:
    def __init__(self, db: Database, engine: Engine, dispatch: Dispatcher, secrets: Secrets) -> None:
        self._db, self._engine, self._dispatch, self._secrets = db, engine, dispatch, secrets
        self._told: frozenset[Cause] = frozenset()  # spares asking about each at every look
        self._encrypt_addresses()

    def get(self, workflow_id: str) -> Notify:
        with self._db.read() as connection:
            row = triggers.find(connection, notifications, workflow_id=workflow_id)
        return _shown(workflow_id, from_text(Notify, row.content)) if row else Notify()

    def set(self, workflow_id: str, notify: Notify, address: str) -> None:
        """Links will begin with `address`. A webhook that is given as `of` shows it stays as it is."""
        shown, name = _shown(workflow_id, notify), notification_runs.secret_of(workflow_id)
        keeps = notify == shown and self._secrets.has(name)
        self._check(notify.model_copy(update={"webhook": ""}) if keeps else notify)
        with self._db.write() as connection:
            audit_change(connection, workflow_id, "Changed where notifications go")
            triggers.remove(connection, notifications, workflow_id=workflow_id)
            if not notify.webhook:
                secrets.remove(connection, name)
            elif not keeps:
                self._secrets.put(connection, name, notify.webhook)
            if notify.mail_to or notify.webhook:
                triggers.put(
                    connection, notifications, workflow_id=workflow_id, content=to_text(shown), address=address
                )

    def send_due(self) -> None:
        with self._db.read() as connection:
            rows = {row.workflow_id: row for row in connection.execute(select(notifications))}
            failures = {key: runs.failed_since(connection, key, row.since) for key, row in rows.items()}
            asking = [item for key in rows for item in run_steps.inbox(connection, workflow_id=key)]
        causes = [Cause(key, id, "failed", str(at)) for key, failed in failures.items() for id, at in failed.items()]
        for item in asking:
            when = repr((item.run_id, item.step, item.path, item.since))
            causes.append(Cause(str(item.workflow_id), item.run_id, item.kind, when, item.message))
        for cause in causes:
            if cause not in self._told:
                self._tell(rows[cause.workflow_id], cause)
        self._told = frozenset(causes)
        for workflow_id, failed in failures.items():
            if since := max((at for at in failed.values() if at < now() - SETTLING), default=None):
                with self._db.write() as connection:
                    triggers.update_if_unchanged(connection, notifications, rows[workflow_id], since=since)

    def report_missed_run(self, workflow_id: str, cause: str) -> None:
        """Tells why its schedule started no run: once a day for each cause and live version."""
        with self._db.read() as connection:
            row = triggers.find(connection, notifications, workflow_id=workflow_id)
            head = triggers.find(connection, workflows, id=workflow_id)
        if row and head:
            facts: JsonObject = {"event": "not_started", "workflow": head.published_name, "run_id": None}
            once = (workflow_id, cause, str(head.live_version), now().date().isoformat())
            self._send(row, facts | {"workflow_id": workflow_id}, "/", cause, once)

    def _encrypt_addresses(self) -> None:
        """Version 0.1 stored them in the clear, here and in the runs that used them. A migration has no key."""
        with self._db.read() as connection:
            rows = [(row, from_text(Notify, row.content)) for row in connection.execute(select(notifications))]
        for row, notify in rows:
            if notify != (shown := _shown(row.workflow_id, notify)):
                with suppress(Unavailable), self._db.write() as connection:  # with no key, it is done at a later start
                    if not self._db.is_shared:
                        connection.exec_driver_sql("PRAGMA secure_delete=ON")
                    self._secrets.put(connection, notification_runs.secret_of(row.workflow_id), notify.webhook)
                    triggers.update_if_unchanged(connection, notifications, row, content=to_text(shown))
                    sender = _sender("http", row.workflow_id, notify)
                    for workflow_hash, old in runs.workflows_of(connection, notification_runs.PREFIX).items():
                        if any(isinstance(step, HttpStep) and step.url == notify.webhook for step in old.steps):
                            runs.rewrite_workflow(connection, workflow_hash, sender)

    def _tell(self, row: Row[Any], cause: Cause) -> None:
        _, run_id, event, when, message = cause
        run = self._engine.run(run_id, whole=False)
        if run.version is None:  # whoever runs a draft is watching it
            return
        if event == "failed" and run.fault:
            message = run.fault.describe()
        facts: JsonObject = {"event": event, "workflow": run.workflow_name, "run_id": run_id}
        self._send(row, facts, f"/runs/{run_id}", message, (run_id, event, when))

    def _send(self, row: Row[Any], facts: JsonObject, path: str, message: str, once: tuple[str, ...]) -> None:
        notify, link, message = from_text(Notify, row.content), row.address + path, message[:LONGEST_MESSAGE]
        with self._db.read() as connection:
            title = connection.scalar(select(workflows.c.given_title).filter_by(id=row.workflow_id))
        subject = f"{title or facts['workflow']} {HEADLINES[str(facts['event'])]}"
        body = facts | {"link": link, "message": message, "text": f"{subject}.\n\n{message}\n\n{link}"}
        for way, to in (("email", notify.mail_to), ("http", notify.webhook)):
            if to:
                inputs: JsonObject = {"subject": subject, "body": body}
                name, sender = (
                    derive_id(*once, way, prefix=notification_runs.PREFIX),
                    _sender(way, row.workflow_id, notify),
                )
                self._dispatch.submit(self._engine.start(sender, inputs, run_id=name, trigger="notification").run_id)

    def _check(self, notify: Notify) -> None:
        from builder.engine.connectors.mail import read_address

        if any("{" in text for text in (notify.mail_to, notify.webhook)):
            raise BadInput("An address for notifications cannot hold a {.")
        try:
            if notify.webhook:
                validate_url(notify.webhook)
        except StepError:
            raise BadInput("The webhook's address is not an http:// or https:// address.") from None
        try:
            if notify.mail_to:
                read_address(notify.mail_to)
        except StepError as error:
            raise BadInput(error.fault.message.removesuffix(" For several, give a list.")) from None
        if notify.mail_to:
            saved = {each.name for each in self._engine.connections.list() if each.kind == "smtp"}
            if notify.connection not in saved:
                raise BadInput("Choose a mail connection to send through. Add one in Settings.")


def _shown(workflow_id: str, notify: Notify) -> Notify:
    return notify.model_copy(update={"webhook": notify.webhook and mark(notification_runs.secret_of(workflow_id))})


def _sender(way: str, workflow_id: str, notify: Notify) -> Workflow:
    mail = {"to": notify.mail_to, "subject": "{{ inputs.subject }}", "text": "{{ inputs.body.text }}"}
    settings = {
        "email": {"connection": notify.connection, **mail},
        "http": {
            "method": "POST",
            "connection": notification_runs.WEBHOOK,
            "url": f"/{workflow_id}",
            "body": "{{ inputs.body }}",
        },
    }[way]
    return Workflow.model_validate(
        {
            "name": "notification",
            "inputs": {"subject": {"type": "text"}, "body": {"type": "object"}},
            "steps": [  # hearing twice is better than not hearing
                {"id": "send", "kind": way, "retry": RETRY, "idempotent": True, **settings},
                {"id": "done", "kind": "output", "after": ["send"], "values": {"sent": True}},
            ],
        }
    )
