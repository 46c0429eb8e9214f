import os
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from builder.app import App
from builder.resources.accounts import Accounts
from builder.server.authentication import Authenticator
from builder.server.factory import create_app
from builder.settings import Settings, read_settings
from contract.errors import BadInput
from tests.support.command import sayflow
from tests.support.server import AS_OWNER, PASSWORD, TOKEN, Conversation, account, client, serving

PUBLIC = "https://flows.example"


@pytest.fixture
def browser(address):
    with client(address, None) as opened:
        yield opened


def sign_in(http, name="builder", password=PASSWORD, **options):
    return http.post("/api/me", json={"name": name, "password": password}, **options)


def later(**delay):
    return freeze_time(datetime.now(UTC) + timedelta(**delay), tick=True)


@pytest.mark.sqlite
def test_the_printed_link_becomes_a_cookie_that_outlives_a_restart(app, monkeypatch):
    monkeypatch.delenv("SAYFLOW_TOKEN")
    with serving("--no-browser") as (_, link), client(link.partition("/?")[0], None) as browser:
        assert browser.get("/healthz").status_code == 200
        assert "sayflow serve" in browser.get("/api/workflows").json()["error"]
        assert not browser.get("/?token=wrong").cookies
        opened = browser.get(link)
        assert (opened.status_code, opened.headers["Location"]) == (303, "/")
        assert browser.get("/api/me").json()["user"] == {"name": "local", "role": "admin"}
        with client(browser.base_url, link.partition("=")[2]) as script:
            assert script.get("/api/workflows").status_code == 200
    assert (app.settings.data / "token").read_text().strip() not in link
    assert os.name == "nt" or (app.settings.data / "token").stat().st_mode & 0o777 == 0o600
    with App(Settings()) as again:
        restarted = create_app(again).test_client()
        restarted.set_cookie(*next(iter(opened.cookies.items())))
        assert restarted.get("/api/workflows").status_code == 200


def test_a_ticket_is_good_for_minutes_unless_a_script_takes_it_up(app):
    door = Authenticator(app, loopback=True)
    opened, late, printed, taken = (door.tickets.issue(single_use=once) for once in (True, True, False, False))

    def signs_in(*given):
        return [bool(door.sign_in("", each, "", "key")) for each in given]

    assert door.user(opened) is None and door.user(taken)
    assert signs_in(opened, opened, printed, printed, "é") == [True, False, True, True, False]
    with later(minutes=6):
        assert signs_in(late, printed) == [False, False]
        assert door.user(printed) is None and door.user(taken)
    assert Authenticator(app, loopback=True).user(taken) is None


@pytest.mark.parametrize("accounts", [False, True])
def test_the_cookie_that_other_ports_see_lets_nobody_in(app, address, browser, cheap_hashing, accounts):
    if accounts:
        account(app, "ann", "admin")
    login = ("ann", PASSWORD) if accounts else ("", TOKEN)
    assert not browser.get(f"/?token={TOKEN}", headers={"Accept": "text/html"}).cookies
    (keyless,) = sign_in(browser, *login).cookies
    sign_in(browser, *login, headers={"Sayflow-Page-Key": "mine"})
    ((name, cookie),) = browser.cookies.items()
    assert TOKEN not in cookie

    with client(address, None) as other:
        for headers in (
            {"Cookie": f"{name}={cookie}"},
            {"Cookie": f"{keyless}={cookie}"},
            {"Cookie": f"{Authenticator(app, True).cookie_name('guess')}={cookie}", "Sayflow-Page-Key": "guess"},
            {"Authorization": f"Bearer {cookie}"},
            {"Sayflow-Page-Key": "mine"},
        ):
            assert other.get("/api/workflows", headers=headers).status_code == 401
        assert sign_in(other, login[0], cookie).status_code == 401

    sign_in(browser, *login, headers={"Sayflow-Page-Key": "of another port"})
    assert browser.get("/api/workflows?page_key=mine").status_code == 200
    browser.delete("/api/me?page_key=mine")
    assert browser.get("/api/workflows?page_key=mine").status_code == 401


def test_the_token_can_be_pasted_and_is_taken_from_no_other_query(browser):
    assert browser.get(f"/api/workflows?token={TOKEN}").status_code == 401
    assert sign_in(browser, "", "wrong é").status_code == 401
    assert sign_in(browser, "", f" {TOKEN}\n").status_code == 200
    assert browser.get("/api/workflows").status_code == 200


def test_beyond_loopback_the_token_is_no_good_even_with_no_account_left(app):
    assert create_app(app, loopback=False).test_client().get("/api/workflows", headers=AS_OWNER).status_code == 401


@pytest.mark.parametrize(("name", "value"), [("TOKEN", "two words"), ("PUBLIC_URL", "flows.example/sayflow")])
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"SAYFLOW_{name}", value)
    with pytest.raises(BadInput, match=f"SAYFLOW_{name}"):
        read_settings()


def test_a_sign_in_ends_by_signing_out_by_age_and_by_a_new_password(app, team, browser):
    cookie = sign_in(browser, " Builder").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "Secure" not in cookie
    assert browser.post("/api/sessions").status_code == 200
    assert browser.post("/api/sessions", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    with later(days=15):
        assert browser.get("/api/workflows", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401
        assert team["builder"].get("/api/workflows").status_code == 200
    browser.delete("/api/me")
    assert browser.get("/api/workflows", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401

    sign_in(browser)
    Accounts(app.db).set_password("builder", "déjà vu again")
    assert [http.get("/api/workflows").status_code for http in (browser, team["builder"])] == [401, 401]
    assert sign_in(browser, password="de\u0301ja\u0300 vu again").status_code == 200


def test_wrong_passwords_are_throttled_and_do_not_tell_who_exists(team, browser):
    assert {sign_in(browser).status_code for _ in range(6)} == {200}
    wrong = [sign_in(browser, name, "wrong") for name in ("builder", "nobody") for _ in range(5)]
    assert len({(reply.status_code, reply.text) for reply in wrong}) == 1
    barred = sign_in(browser)
    assert (barred.status_code, "Retry-After" in barred.headers) == (429, True)
    assert sign_in(browser, "viewer").status_code == 200
    assert [sign_in(browser, f"name{number}").status_code for number in range(21)] == [401] * 20 + [429]
    with later(minutes=6):
        assert sign_in(browser).status_code == 200


def test_behind_a_proxy_the_public_name_is_answered_and_the_cookie_is_secure(cheap_hashing):
    with App(Settings(public_url=f"{PUBLIC}:443/")) as app:
        account(app, "ann", "admin")
        proxy = create_app(app, loopback=False).test_client()
        for host in ("flows.example", "127.0.0.1:8765"):
            assert "Secure" in sign_in(proxy, "ann", headers={"Host": host, "Origin": PUBLIC}).headers["Set-Cookie"]
        answers = [proxy.get("/healthz", headers={"Host": host}).status_code for host in ("192.0.2.7", "site.example")]
        assert answers == [200, 403]


def test_turns_runs_and_decisions_carry_the_users_name(team, doubler):
    doubler["steps"].insert(0, {"id": "ask", "kind": "approval", "question": "May I?"})
    doubler["steps"][1]["after"] = ["ask.approved"]
    talk = Conversation(team["builder"])
    talk.act({"kind": "open_workflow", "workflow": doubler})
    run = talk.http.post(f"{talk.workflow}/runs?wait=1", json={"draft": True, "inputs": {"n": 1}}).json()
    assert run["started_by"] == "builder"
    assert '"actor":"builder"' in talk.http.get(f"{talk.workflow}/history").text
    team["publisher"].post(f"/api/runs/{run['run_id']}/decide?wait=1", json={"decision": "approved"})
    assert '"by":"publisher"' in talk.http.get(f"/api/runs/{run['run_id']}").text
    newest = team["admin"].get("/api/audit").json()["entries"][0]
    assert (newest["kind"], newest["actor"], run["run_id"] in newest["text"]) == ("approval", "publisher", True)


@pytest.mark.sqlite
def test_the_command_manages_accounts_and_always_leaves_an_admin(app, address, monkeypatch, cheap_hashing):
    def add(*arguments, password=PASSWORD):
        monkeypatch.setattr("click.termui.hidden_prompt_func", lambda prompt: password)
        return sayflow("users", "add", *arguments, typed="")

    assert "no admin" in add("ann", "--role", "viewer").err
    assert "10" in add("ann", password="short").err
    assert "Choose another" in add("local").err
    assert (add("Ann").code, add("bob").code) == (0, 0)
    assert "already" in add("ANN").err
    assert "no admin" in sayflow("users", "remove", "ann").err
    assert "no admin" in sayflow("users", "role", "ann", "viewer").err
    assert "bob" in sayflow("users", "token", "bobb").err
    assert sayflow("users", "list").out.split() == ["ann", "admin", "bob", "builder"]

    old, new = (sayflow("users", "token", "bob").out.strip() for _ in range(2))
    with client(address, old) as before, client(address, new) as now:
        assert (before.get("/api/me").json()["user"], now.get("/api/me").json()["user"]["name"]) == (None, "bob")
    kept = b"".join(path.read_bytes() for path in app.settings.data.glob("sayflow.db*"))
    assert b"$argon2id$" in kept and PASSWORD.encode() not in kept and new.encode() not in kept
