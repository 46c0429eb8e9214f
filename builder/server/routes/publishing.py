"""Managing what is live, and the ways in to it."""

from functools import partial

from flask import Blueprint, Response, request

from builder.publishing.cron import next_runs
from builder.publishing.sample_requests import sample_request
from builder.server.exchange import address, app, body, reply
from contract.api import ApiKey, VersionList
from contract.errors import BadInput
from contract.publishing import DoorKind, DoorRequest, LiveChoice, Notify, ScheduleForm

routes = Blueprint("publishing", __name__, url_prefix="/api")

WORKFLOW = "/workflows/<workflow_id>"


@routes.get(f"{WORKFLOW}/publication")
def publication(workflow_id: str) -> Response:
    return reply(app().publishing.of(workflow_id))


@routes.put(f"{WORKFLOW}/live")
def choose_live(workflow_id: str) -> Response:
    number = body(LiveChoice).version
    if number and (needs := app().inventory.needs(app().publishing.live.numbered(workflow_id, number))):
        raise BadInput(f"Version {number} could not run now. {needs[0].reason}")
    app().publishing.live.choose(workflow_id, number)
    return reply(VersionList(versions=app().workflows.versions(workflow_id)))


@routes.post(f"{WORKFLOW}/keys")
def create_key(workflow_id: str) -> Response:
    return reply(ApiKey(api_key=app().publishing.keys.create(workflow_id)))


@routes.post(f"{WORKFLOW}/sample-request")
def sample(workflow_id: str) -> Response:
    _, workflow = app().publishing.live.described(workflow_id)
    return reply(sample_request(workflow, partial(app().publishing.keys.upload, workflow_id)))


@routes.delete(f"{WORKFLOW}/keys/<key_id>")
def revoke_key(workflow_id: str, key_id: str) -> Response:
    app().publishing.keys.revoke(workflow_id, key_id)
    return publication(workflow_id)


@routes.post(f"{WORKFLOW}/<any(form, chat, webhook):kind>")
def open_door(workflow_id: str, kind: DoorKind) -> Response:
    return reply(app().publishing.doors.open(workflow_id, kind, body(DoorRequest).signed))


@routes.delete(f"{WORKFLOW}/<any(form, chat, webhook):kind>")
def close_door(workflow_id: str, kind: DoorKind) -> Response:
    app().publishing.doors.close(workflow_id, kind)
    return publication(workflow_id)


@routes.put(f"{WORKFLOW}/schedule")
def set_schedule(workflow_id: str) -> Response:
    app().publishing.schedules.set(workflow_id, body(ScheduleForm))
    return publication(workflow_id)


@routes.delete(f"{WORKFLOW}/schedule")
def remove_schedule(workflow_id: str) -> Response:
    app().publishing.schedules.remove(workflow_id)
    return publication(workflow_id)


@routes.get("/next-runs")
def preview() -> Response:
    return reply(next_runs(request.args.get("cron", "")[:200], request.args.get("zone", "")[:80]))


@routes.put(f"{WORKFLOW}/notify")
def set_notify(workflow_id: str) -> Response:
    app().publishing.notifications.set(workflow_id, body(Notify), address())
    return publication(workflow_id)
