"""Manages a workflow's live version, keys, public links, schedule and notifications."""

from functools import partial

from flask import Blueprint, Response, request

from builder.publishing.sample_requests import sample_request
from builder.publishing.schedules import next_runs
from builder.server.helpers import app, base_url, body, reply
from contract.api import ApiKey, VersionList
from contract.errors import BadInput
from contract.publishing import LinkKind, LinkRequest, LiveChoice, Notify, ScheduleForm

routes = Blueprint("publishing", __name__, url_prefix="/api")

WORKFLOW = "/workflows/<workflow_id>"


@routes.get(f"{WORKFLOW}/publication", role="publisher")
def publication(workflow_id: str) -> Response:
    return reply(app().publishing.get(workflow_id))


@routes.put(f"{WORKFLOW}/live", role="publisher")
def set_live(workflow_id: str) -> Response:
    number = body(LiveChoice).version
    for need in app().inventory.needs(app().publishing.live.get_version(workflow_id, number)) if number else ():
        if not need.optional:
            raise BadInput(f"Version {number} could not run now. {need.reason}")
    app().publishing.live.set_live(workflow_id, number)
    return reply(VersionList(versions=app().workflows.versions(workflow_id)))


@routes.post(f"{WORKFLOW}/keys", role="publisher")
def create_key(workflow_id: str) -> Response:
    return reply(ApiKey(api_key=app().publishing.keys.create(workflow_id)))


@routes.post(f"{WORKFLOW}/sample-request", role="publisher")
def sample(workflow_id: str) -> Response:
    _, workflow = app().publishing.live.public_view(workflow_id)
    return reply(sample_request(workflow, partial(app().publishing.keys.upload, workflow_id)))


@routes.delete(f"{WORKFLOW}/keys/<key_id>", role="publisher")
def revoke_key(workflow_id: str, key_id: str) -> Response:
    app().publishing.keys.revoke(workflow_id, key_id)
    return publication(workflow_id)


@routes.post(f"{WORKFLOW}/<any(form, chat, webhook):kind>", role="publisher")
def enable_link(workflow_id: str, kind: LinkKind) -> Response:
    return reply(app().publishing.links.enable(workflow_id, kind, body(LinkRequest).signed))


@routes.delete(f"{WORKFLOW}/<any(form, chat, webhook):kind>", role="publisher")
def disable_link(workflow_id: str, kind: LinkKind) -> Response:
    app().publishing.links.disable(workflow_id, kind)
    return publication(workflow_id)


@routes.put(f"{WORKFLOW}/schedule", role="publisher")
def set_schedule(workflow_id: str) -> Response:
    app().publishing.schedules.set(workflow_id, body(ScheduleForm))
    return publication(workflow_id)


@routes.delete(f"{WORKFLOW}/schedule", role="publisher")
def remove_schedule(workflow_id: str) -> Response:
    app().publishing.schedules.remove(workflow_id)
    return publication(workflow_id)


@routes.get("/next-runs", role="viewer")
def preview() -> Response:
    return reply(next_runs(request.args.get("cron", "")[:200], request.args.get("zone", "")[:80]))


@routes.put(f"{WORKFLOW}/notify", role="publisher")
def set_notify(workflow_id: str) -> Response:
    app().publishing.notifications.set(workflow_id, body(Notify), base_url())
    return publication(workflow_id)
