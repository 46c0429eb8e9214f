"""Every route and action, against every role and against no sign-in."""

import json
import re

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from builder.resources.accounts import Accounts
from builder.server.factory import create_app
from builder.sessions.views import ACTIONS
from contract.access import ACTION_RULES, ROLES
from tests.support.server import AS_OWNER, SEND_GOAL, Conversation, client, receive

# Written out a second time, so that opening a route to all, or a change to viewers, is done on purpose.
OPEN = {"access.me", "access.sign_in", "access.sign_out", "page.page", "monitoring.health", "monitoring.ready"}
POSTS_THAT_ONLY_READ = {
    "editing.check",
    "editing.scope",
    "resources.search_base",
    "values.rows_as_file",
    "values.preview_file",
}
FIELDS = {
    "sample": "https://shop.example.com",
    "url": "https://mine.test",
    "goal": "Do it",
    "request": "Do it",
    "text": "Hello",
    "hash": "0",
    "revision": 0,
    "workflow": {"name": "empty"},
    "ops": [{"op": "update", "fields": {"title": "Mine"}}],
}


def routes(app):
    for rule in create_app(app).url_map.iter_rules():
        path = re.sub(r"<[^>]*>", "unknown", re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule))
        for method in () if rule.websocket else rule.methods - {"HEAD", "OPTIONS"}:
            yield rule.endpoint, method, path, rule.role


def test_each_route_and_action_declares_a_role(app):
    assert {rule.role for rule in create_app(app).url_map.iter_rules()} == {*ROLES, "anyone", "own_credential"}
    assert set(ACTION_RULES) == set(ACTIONS)


def test_what_declares_no_role_is_denied_even_to_the_owner(app, talk, monkeypatch):
    web = create_app(app)
    web.add_url_rule("/api/new", "new", lambda: "reached")
    reply = web.test_client().get("/api/new", headers=AS_OWNER)
    assert (reply.status_code, "declares no role" in reply.json["error"]) == (403, True)

    monkeypatch.delitem(ACTION_RULES, "send_goal")
    assert talk.http.post(f"{talk.path}/actions", json=talk.submission(SEND_GOAL)).status_code == 403


def test_few_routes_are_open_and_a_viewer_changes_nothing(app):
    found = [(endpoint, method, role) for endpoint, method, _, role in routes(app)]
    assert {endpoint for endpoint, _, rule in found if rule == "anyone"} == OPEN
    assert {
        endpoint for endpoint, method, rule in found if rule == "viewer" and method != "GET"
    } == POSTS_THAT_ONLY_READ


def test_every_route_against_every_role_and_no_sign_in(app, address, team, monkeypatch):
    monkeypatch.setattr(type(app.knowledge), "add_sample", lambda self: None)  # the one slow thing that needs no body
    with client(address, None) as stranger, client(address) as former_owner:
        for endpoint, method, path, rule in routes(app):
            if rule == "anyone":
                continue
            callers = {None: stranger, "token": former_owner, **team}
            got = {who: http.request(method, path).status_code for who, http in callers.items()}
            if endpoint == "monitoring.metrics":  # it takes its own token, or any user's
                assert {who for who, status in got.items() if status != 401} == set(team)
                continue
            if rule == "own_credential":  # no account stands in for the route's own key or link
                assert set(got.values()) <= {401, 404}, (endpoint, got)
                continue
            refused = {who: status for who, status in got.items() if status in (401, 403)}
            assert refused == {None: 401, "token": 401, **dict.fromkeys(ROLES[: ROLES.index(rule)], 403)}, endpoint


def test_every_action_against_every_role_and_no_sign_in(address, team):
    talk = Conversation(team["admin"])
    for role, http in team.items():
        talk.http = http
        with talk.socket() as socket:
            for kind, shape in ACTIONS.items():
                fields = {name: FIELDS[name] for name, field in shape.model_fields.items() if field.is_required()}
                sent = {"id": kind, "version": 999, "action": {"kind": kind, **fields}}  # stale, so nothing is done
                if kind == "edit_draft":  # a stale edit is merged, unless it is exact
                    sent["action"]["exact"] = True
                socket.send(json.dumps(sent))
                code = receive(socket, lambda frame: frame["kind"] == "refused")[-1]["code"]
                allowed = ROLES.index(role) >= ROLES.index("publisher" if kind == "publish_workflow" else "builder")
                assert code in (("stale", "not_offered") if allowed else ("forbidden",)), (role, kind)
                assert http.post(f"{talk.path}/actions", json=sent).status_code == (409 if allowed else 403)
    with client(address, "wrong") as talk.http, pytest.raises(InvalidStatus, match="401"), talk.socket():
        pass


def test_a_builder_cannot_store_a_secret_through_a_message(team):
    talk = Conversation(team["builder"])
    sent = {**talk.submission({"kind": "say", "text": "Use sk-" + "a1" * 20}), "store_key_as": "mine"}
    assert talk.http.post(f"{talk.path}/actions", json=sent).status_code == 403
    assert team["admin"].get("/api/secrets").json()["secrets"] == []


def test_an_open_socket_follows_a_change_of_role_and_ends_with_the_account(app, team):
    talk, other = Conversation(team["builder"]), Conversation(team["admin"])
    other.path = talk.path

    def answer():
        socket.send(json.dumps(other.submission({"kind": "stop"})))
        return receive(socket, lambda frame: frame["kind"] == "refused")[-1]["code"]

    with talk.socket() as socket:
        assert answer() == "not_offered"
        Accounts(app.db).set_role("builder", "viewer")
        assert answer() == "forbidden"
        Accounts(app.db).remove("builder")
        other.act({"kind": "say", "text": "Not for them"})
        with pytest.raises(ConnectionClosed) as closed:
            receive(socket, lambda frame: True)
        assert closed.value.rcvd.code == 1008
