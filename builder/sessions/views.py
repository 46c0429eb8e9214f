"""Builds the frames that show a session to its clients."""

from functools import cache

from builder.store.sessions import StoredSession
from contract.actions import Action
from contract.frames import CanvasFrame, RefusalCode, RefusedFrame, SessionView
from contract.machine import offers
from contract.recording import Graph
from contract.shape import JsonObject
from contract.shape_docs import members, tag
from contract.states import PHASES
from contract.workflow.diff import changes, downstream
from contract.workflow.validate import validate

ACTIONS = {tag(shape): shape for shape in members(Action)}


def session_view(stored: StoredSession) -> SessionView:
    session, busy = stored.session, stored.pending_turn is not None
    return SessionView(
        id=session.id,
        workflow_id=session.workflow_id,
        version=stored.version,
        state=session.state,
        phase=PHASES[session.state],
        busy=busy,
        offers=offers(session, stored.ctx, busy=busy),
        epoch=stored.ctx.epoch,
    )


def canvas(graph: Graph) -> CanvasFrame:
    draft, ghost = graph.draft, graph.ghost
    changed = changes(draft.workflow, ghost) if ghost else []
    return CanvasFrame(
        revision=draft.revision,
        hash=draft.workflow.hash(),
        draft=draft.workflow,
        problems=validate(draft.workflow) if draft.workflow.steps else [],
        ghost=ghost,
        changes=changed,
        downstream=downstream(ghost, [change.step for change in changed if change.step]) if ghost else [],
    )


def refused(stored: StoredSession, client_id: str | None, code: RefusalCode, why: str) -> RefusedFrame:
    view = session_view(stored)
    schemas: JsonObject = {offer.action: _schema(offer.action) for offer in view.offers}
    return RefusedFrame(id=client_id, code=code, error=why, session=view, schemas=schemas)


@cache
def _schema(action: str) -> JsonObject:
    schema: JsonObject = ACTIONS[action].model_json_schema()
    return schema
