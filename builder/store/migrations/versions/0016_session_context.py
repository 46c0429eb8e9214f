"""Groups a session's context into records, and moves the two states that it held to where they now are."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

RETURN_STATES = {"back_to_review": "review", "back_to_complete": "complete"}
RECORDS = {
    "plan": {
        "brief": "brief",
        "form": "form",
        "questions": "questions",
        "request": "request",
        "plan_version": "version",
    },
    "repair": {"faults": "faults", "report": "report", "repairs": "attempts"},
    "publish": {"waiver": "waiver", "approved": "approved", "asked": "asked"},
}


def upgrade() -> None:
    op.add_column("sessions", sa.Column("return_state", sa.String(), nullable=False, server_default="execution"))
    connection = op.get_bind()
    for id, state in connection.execute(sa.text("SELECT id, state FROM sessions")).all():
        context = json.loads(connection.scalar(sa.text("SELECT context FROM sessions WHERE id = :id"), {"id": id}))
        if isinstance(context, list):  # large values are stored apart under their top-level names, which now change
            context = {name: value for name, value in context[0].items() if name not in context[1]}
        return_state = RETURN_STATES.get(context.pop("way_back", None), "execution")
        connection.execute(
            sa.text("UPDATE sessions SET context = :context, return_state = :return_state WHERE id = :id"),
            {"id": id, "context": json.dumps(_grouped(context, state)), "return_state": return_state},
        )


def _grouped(context: dict[str, Any], state: str) -> dict[str, Any]:
    for record, names in RECORDS.items():
        context[record] = {new: context.pop(old) for old, new in names.items() if old in context}
    change = {"base": context.pop("changed_from", 0), "examples": context.pop("change_examples", [])}
    if context.pop("changed_on_purpose", False):
        context["repair"]["change"] = change
    was_confirmed = not context.pop("choosing", False)
    if staged := context.get("staged"):
        is_planning = state in ("initial_plan", "impact_analysis")
        staged["confirmed"] = state == "plan_approval" or (is_planning and was_confirmed)
        staged["replaces_confirmed"] = was_confirmed
    return context
