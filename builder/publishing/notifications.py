"""Notifies people of runs that failed or wait for them.

Each notification is itself a run, with an id derived from its event. So it is started once, and it is retried, guarded
and listed like any other run.
"""

from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row

from builder.dispatcher import Dispatcher
from builder.engine.engine import Engine
from builder.engine.errors import StepError
from builder.engine.runs import notification_runs
from builder.publishing.live import audit_change, derive_id
from builder.resources.secrets import Secrets
from builder.store import run_steps, runs, secrets, triggers
from builder.store.base import from_text, now, to_text
from builder.store.database import Database
from builder.store.tables import notifications, workflows
from contract.errors import BadInput, Unavailable
from contract.key_detection import mark
from contract.publishing import Notify
from contract.shape import JsonObject, replace
from contract.workflow.connector_steps import HttpStep, is_web_address
from contract.workflow.definition import Workflow

HEADLINES = {
    "failed": "failed",
    "held_write": "is held on a write whose outcome is unknown",
    "approval": "waits for an approval",
    "not_started": "did not start on schedule",
}
RETRY = {"attempts": 5, "delay": 10, "backoff": 4, "within": timedelta(hours=1).total_seconds()}
MAX_MESSAGE_LENGTH = 2_000
COMMIT_MARGIN = timedelta(minutes=5)  # runs commit in parallel and clocks differ, so a failure may appear late


class RunEvent(NamedTuple):
    workflow_id: str
    run_id: str
    event: str
    occurrence: str  # distinguishes it from the run's other events of the same kind
    message: str = ""


class Notifications:
    def __init__(self, db: Database, engine: Engine, dispatch: Dispatcher, secrets: Secrets) -> None:
        self._db, self._engine, self._dispatch, self._secrets = db, engine, dispatch, secrets
        self._notified: frozenset[RunEvent] = frozenset()  # saves a query for each event at every poll
        self._encrypt_addresses()

    def get(self, workflow_id: str) -> Notify:
        row = self._db.query(notifications.find, workflow_id=workflow_id)
        return _masked(workflow_id, from_text(Notify, row.content)) if row else Notify()

    def set(self, workflow_id: str, notify: Notify, address: str) -> None:
        """Links in messages will begin with `address`. A webhook that is sent back masked is left unchanged."""
        masked, name = _masked(workflow_id, notify), notification_runs.secret_of(workflow_id)
        keeps_webhook = notify == masked and self._secrets.has(name)
        self._validate(replace(notify, webhook="") if keeps_webhook else notify)
        with self._db.write() as connection:
            audit_change(connection, workflow_id, "Changed where notifications go")
            notifications.remove(connection, workflow_id=workflow_id)
            if not notify.webhook:
                secrets.remove(connection, name)
            elif not keeps_webhook:
                self._secrets.put(connection, name, notify.webhook)
            if notify.mail_to or notify.webhook:
                notifications.put(connection, workflow_id=workflow_id, content=to_text(masked), address=address)

    def send_due(self) -> None:
        with self._db.read() as connection:
            rows = {row.workflow_id: row for row in notifications.every(connection)}
            failures = {key: runs.failed_since(connection, key, row.since) for key, row in rows.items()}
            waiting = [item for key in rows for item in run_steps.inbox(connection, workflow_id=key)]
        events = [RunEvent(key, id, "failed", str(at)) for key, failed in failures.items() for id, at in failed.items()]
        for item in waiting:
            occurrence = repr((item.run_id, item.step, item.path, item.since))
            events.append(RunEvent(str(item.workflow_id), item.run_id, item.kind, occurrence, item.message))
        for run_event in events:
            if run_event not in self._notified:
                self._notify(rows[run_event.workflow_id], run_event)
        self._notified = frozenset(events)
        for workflow_id, failed in failures.items():
            if since := max((at for at in failed.values() if at < now() - COMMIT_MARGIN), default=None):
                with self._db.write() as connection:
                    triggers.update_if_unchanged(connection, notifications, rows[workflow_id], since=since)

    def report_missed_run(self, workflow_id: str, reason: str) -> None:
        """Reports why the schedule started no run, once a day for each reason and live version."""
        with self._db.read() as connection:
            row = notifications.find(connection, workflow_id=workflow_id)
            head = workflows.find(connection, id=workflow_id)
        if row and head:
            facts: JsonObject = {"event": "not_started", "workflow": head.published_name, "run_id": None}
            dedup_key = (workflow_id, reason, str(head.live_version), now().date().isoformat())
            self._send(row, facts | {"workflow_id": workflow_id}, "/", reason, dedup_key)

    def _encrypt_addresses(self) -> None:
        """Version 0.1 stored webhook addresses as plain text. A migration cannot encrypt them, as it has no key."""
        rows = [(row, from_text(Notify, row.content)) for row in self._db.query(notifications.every)]
        for row, notify in rows:
            if notify != (masked := _masked(row.workflow_id, notify)):
                with suppress(Unavailable), self._db.write() as connection:  # without a key, a later start does it
                    self._secrets.put(connection, notification_runs.secret_of(row.workflow_id), notify.webhook)
                    triggers.update_if_unchanged(connection, notifications, row, content=to_text(masked))
                    sender = _sender_workflow("http", row.workflow_id, notify)
                    for workflow_hash, old in runs.workflows_of(connection, notification_runs.PREFIX).items():
                        if any(isinstance(step, HttpStep) and step.url == notify.webhook for step in old.steps):
                            runs.rewrite_workflow(connection, workflow_hash, sender)

    def _notify(self, row: Row[Any], run_event: RunEvent) -> None:
        _, run_id, event, occurrence, message = run_event
        run = self._engine.run(run_id, whole=False)
        if run.version is None:  # whoever runs a draft is watching it
            return
        if event == "failed" and run.fault:
            message = run.fault.describe()
        facts: JsonObject = {"event": event, "workflow": run.workflow_name, "run_id": run_id}
        self._send(row, facts, f"/runs/{run_id}", message, (run_id, event, occurrence))

    def _send(self, row: Row[Any], facts: JsonObject, path: str, message: str, dedup_key: tuple[str, ...]) -> None:
        notify, link, message = from_text(Notify, row.content), row.address + path, message[:MAX_MESSAGE_LENGTH]
        title = self._db.query(workflows.value, "given_title", id=row.workflow_id)
        subject = f"{title or facts['workflow']} {HEADLINES[str(facts['event'])]}"
        body = facts | {"link": link, "message": message, "text": f"{subject}.\n\n{message}\n\n{link}"}
        for channel, to in (("email", notify.mail_to), ("http", notify.webhook)):
            if to:
                inputs: JsonObject = {"subject": subject, "body": body}
                run_id = derive_id(*dedup_key, channel, prefix=notification_runs.PREFIX)
                sender = _sender_workflow(channel, row.workflow_id, notify)
                self._dispatch.submit(self._engine.start(sender, inputs, run_id=run_id, trigger="notification").run_id)

    def _validate(self, notify: Notify) -> None:
        from builder.engine.connectors.mail import read_address

        if any("{" in text for text in (notify.mail_to, notify.webhook)):
            raise BadInput("An address for notifications cannot hold a {.")
        if notify.webhook and not is_web_address(notify.webhook):
            raise BadInput("The webhook's address is not an http:// or https:// address.")
        if notify.mail_to:
            try:
                read_address(notify.mail_to)
            except StepError as error:
                raise BadInput(error.fault.message.removesuffix(" For several, give a list.")) from None
            saved = {each.name for each in self._engine.connections.list() if each.kind == "smtp"}
            if notify.connection not in saved:
                raise BadInput("Choose a mail connection to send through. Add one in Settings.")


def _masked(workflow_id: str, notify: Notify) -> Notify:
    return replace(notify, webhook=notify.webhook and mark(notification_runs.secret_of(workflow_id)))


def _sender_workflow(channel: str, workflow_id: str, notify: Notify) -> Workflow:
    mail = {"to": notify.mail_to, "subject": "{{ inputs.subject }}", "text": "{{ inputs.body.text }}"}
    settings = {
        "email": {"connection": notify.connection, **mail},
        "http": {
            "method": "POST",
            "connection": notification_runs.WEBHOOK,
            "url": f"/{workflow_id}",
            "body": "{{ inputs.body }}",
        },
    }[channel]
    return Workflow.model_validate(
        {
            "name": "notification",
            "inputs": {"subject": {"type": "text"}, "body": {"type": "object"}},
            "steps": [  # a duplicate notification is better than a lost one
                {"id": "send", "kind": channel, "retry": RETRY, "idempotent": True, **settings},
                {"id": "done", "kind": "output", "after": ["send"], "values": {"sent": True}},
            ],
        }
    )
