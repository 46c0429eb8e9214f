"""Builds the list of workflows for the home page and the command line."""

from sqlalchemy import ColumnElement, Connection, func, select

from builder.store.tables import frames, runs, schedules, sessions, workflows
from builder.store.workflows import UNTITLED, free_title
from contract.api import WorkflowSummary
from contract.runs import LIVE
from contract.shape import from_fields
from contract.states import PHASES, PcState


def summaries(connection: Connection, *, removed: bool = False, only: str | None = None) -> list[WorkflowSummary]:
    """List the workflows that hold any work, most recently changed first, or `only` one in any state."""
    own = sessions.c.id.label("session_id"), sessions.c.state, sessions.c.goal, sessions.c.updated_at
    query = select(workflows, *own, schedules.c.cron).select_from(workflows.join(sessions).outerjoin(schedules))
    unfinished = select(runs.c.workflow_id, func.count()).where(runs.c.status.in_(LIVE), ~runs.c.is_test)
    if only:
        query, unfinished = query.where(workflows.c.id == only), unfinished.where(runs.c.workflow_id == only)
    else:
        query = query.where(workflows.c.removed_at.is_not(None) == removed, (workflows.c.title != "") | _has_a_goal())
    counts = dict(connection.execute(unfinished.group_by(runs.c.workflow_id)).all())
    latest = {row.id: row for row in connection.execute(query.order_by(sessions.c.updated_at))}

    titles = {row.id: row.title for row in latest.values()}
    taken = {title.casefold() for title in titles.values()}
    for key in sorted(key for key in titles if not titles[key]):  # Nothing is built yet, so the goal is the title.
        titles[key] = free_title(latest[key].goal or UNTITLED, taken)
        taken.add(titles[key].casefold())
    return [
        from_fields(
            WorkflowSummary,
            row._mapping,
            title=titles[row.id],
            renamed=row.title == row.given_title,
            phase=PHASES[PcState(row.state)],
            scheduled=row.cron is not None,
            unfinished_runs=counts.get(row.id, 0),
        )
        for row in sorted(latest.values(), key=lambda row: row.updated_at, reverse=True)
    ]


def _has_a_goal() -> ColumnElement[bool]:
    """Match a goal that was neither declined nor dropped. One that a model failed to read counts, for a retry."""

    def last(*kinds: str) -> ColumnElement[int]:
        newest = select(func.coalesce(func.max(frames.c.seq), 0))
        return newest.where(frames.c.session_id == sessions.c.id, frames.c.kind.in_(kinds)).scalar_subquery()

    is_open = (sessions.c.state != PcState.capability_check) | sessions.c.pending_turn.is_not(None)
    return (sessions.c.goal != "") & (is_open | (last("card.challenge", "card.form") <= last("card.error")))
