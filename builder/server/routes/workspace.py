"""Serves the workspace's policy, its retention setting, its extras and its audit log."""

from flask import Blueprint, Response

from builder.extras import EXTRAS
from builder.files.tables.writer import write_table
from builder.server.helpers import app, body, download, int_arg, reply, web
from builder.store import audit_log, workflows
from contract.access import AuditEntry, AuditPage
from contract.errors import BadInput
from contract.workspace import ExtraInfo, ExtraList, Policy, PruneResult, Retention

routes = Blueprint("workspace", __name__, url_prefix="/api")

AUDIT_PAGE_SIZE = 100


@routes.get("/workspace", role="viewer")
def info() -> Response:
    return reply(app().workspace.info())


@routes.put("/policy", role="admin")
def set_policy() -> Response:
    policy = body(Policy)
    if policy.second_person and not web().auth.has_accounts():
        raise BadInput("A second person needs an account. Add accounts with `sayflow users add NAME` first.")
    app().workspace.set_policy(policy)
    return reply(policy)


@routes.get("/extras", role="admin")
def extras() -> Response:
    listed = [
        ExtraInfo(name=one.name, purpose=one.purpose, installed=one.is_installed(), command=one.command())
        for one in EXTRAS
    ]
    return reply(ExtraList(extras=listed))


@routes.get("/retention", role="viewer")
def get_retention() -> Response:
    return reply(app().pruner.policy())


@routes.put("/retention", role="admin")
def set_retention() -> Response:
    app().pruner.set_policy(retention := body(Retention))
    return reply(retention)


@routes.post("/retention/preview", role="admin")
def preview_retention() -> Response:
    days = body(Retention).days
    return reply(app().pruner.prune(days, dry_run=True) if days else PruneResult())


@routes.get("/audit", role="admin")
def list_audit_log() -> Response:
    with app().db.read() as connection:
        found = workflows.with_titles(connection, audit_log.entries(connection, int_arg("before"), AUDIT_PAGE_SIZE + 1))
    page = found[:AUDIT_PAGE_SIZE]
    return reply(AuditPage(entries=page, next=page[-1].number if len(found) > len(page) else None))


@routes.get("/audit/export", role="admin")
def export_audit_log() -> Response:
    """Writes CSV for a spreadsheet: oldest first, with a byte order mark, and with formulas escaped."""
    with app().db.read() as connection:
        entries = workflows.with_titles(connection, audit_log.entries(connection))
    rows = [entry.model_dump(mode="json") for entry in reversed(entries)]
    table = write_table(rows, list(AuditEntry.model_fields), guard=True)
    return download(f"\ufeff{table}\n", "audit-log.csv", "text/csv")
