"""Lists a workflow's revisions, with their checkpoints and published versions."""

from sqlalchemy import Connection, select

from builder.store.tables import checkpoints, revisions, versions
from builder.store.values import load_document
from builder.store.workflows import head
from contract.editing import Checkpoint, History, Revision
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes, summarise

PAGE = 30


def page(connection: Connection, workflow_id: str, before: int | None = None) -> History:
    newest = head(connection, workflow_id).revision
    newest = newest if before is None else min(newest, before - 1)
    oldest = max(0, newest - PAGE + 1)
    query = select(revisions).where(
        revisions.c.workflow_id == workflow_id, revisions.c.number.between(oldest - 1, newest)
    )
    rows = {row.number: row for row in connection.execute(query)}
    contents = {0: Workflow()} | {
        number: load_document(connection, Workflow, row.content) for number, row in rows.items()
    }
    marks, published = (
        connection.execute(
            select(table)
            .where(table.c.workflow_id == workflow_id, table.c.revision.between(oldest, newest))
            .order_by(table.c.at)
        ).all()
        for table in (checkpoints, versions)
    )

    def described(number: int) -> Revision:
        row = rows.get(number)
        return Revision(
            number=number,
            hash=contents[number].hash(),
            reason=row.reason if row else "The empty canvas",
            summary=summarise(changes(contents[number - 1], contents[number])) if row else "",
            actor=row.actor if row else "",
            at=row.at if row else None,
            checkpoints=[Checkpoint(label=m.label, actor=m.actor, at=m.at) for m in marks if m.revision == number],
            versions=[version.number for version in published if version.revision == number],
        )

    return History(revisions=[described(number) for number in range(newest, oldest - 1, -1)], next=oldest or None)
