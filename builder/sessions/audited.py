"""What a turn adds to the audit log."""

from collections.abc import Iterator

from sqlalchemy import Connection

from builder.store import workflows
from contract.access import AuditKind
from contract.cards import DecisionCard, PublishCard
from contract.effects import SaveDraft
from contract.machine import STAGED_FOR
from contract.turn import Context, StepResult, Turn

GOING_BACK = ("revert", "redo", "restore")


def record(connection: Connection, workflow_id: str, turn: Turn, before: Context, result: StepResult) -> None:
    for kind, text, content in _entries(turn, before, result):
        workflows.audit(connection, workflow_id, kind, text, actor=turn.actor, hash=content)


def _entries(turn: Turn, before: Context, result: StepResult) -> Iterator[tuple[AuditKind, str, str | None]]:
    published = [card for card in result.cards if isinstance(card, PublishCard)]
    if published or turn.action.kind in STAGED_FOR:
        for decision in (card for card in result.cards if isinstance(card, DecisionCard)):
            yield "approval", decision.text, decision.hash
            if turn.action.kind == "approve_plan" and before.staged and before.staged.needs_waiver:
                yield "waiver", f"Waived the warnings of plan {before.plan.version}", decision.hash
    if turn.action.kind in GOING_BACK:
        for saved in (effect for effect in result.effects if isinstance(effect, SaveDraft)):
            yield "revert", saved.reason, saved.workflow.hash()
    for card in published:
        if card.waiver:
            yield "waiver", f"Version {card.version} has no passed test: {card.waiver}", card.hash
        yield "publish", f"Published version {card.version}", card.hash
