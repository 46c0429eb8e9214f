"""The audit log, to read and to take away."""

from flask import Blueprint, Response

from builder.files.tables.writer import write_table
from builder.server.exchange import app, download, number, reply
from builder.store import audit_log, workflows
from contract.access import AuditEntry, AuditPage

routes = Blueprint("audit", __name__, url_prefix="/api/audit")

PAGE = 100


@routes.get("")
def listing() -> Response:
    with app().db.read() as connection:
        found = workflows.with_titles(connection, audit_log.entries(connection, number("before"), PAGE + 1))
    return reply(AuditPage(entries=found[:PAGE], next=found[PAGE - 1].number if found[PAGE:] else None))


@routes.get("/export")
def export() -> Response:
    """For a spreadsheet: oldest first, with a byte order mark, and no text that could become a formula."""
    with app().db.read() as connection:
        entries = workflows.with_titles(connection, audit_log.entries(connection))
    rows = [entry.model_dump(mode="json") for entry in reversed(entries)]
    table = write_table(rows, list(AuditEntry.model_fields), guard=True)
    return download(f"\ufeff{table}\n", "audit-log.csv", "text/csv")
