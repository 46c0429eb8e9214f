import pytest

from builder.app import App
from builder.resources.dependents import find_dependents
from builder.settings import read_settings
from contract.connections import ConnectionForm
from contract.models import ModelForm
from contract.publishing import Notify
from contract.workspace import ResourceRef
from tests.support.chat import Chat
from tests.support.command import sayflow
from tests.support.flows import call, chain, output, post, step
from tests.support.publishing import publish
from tests.support.systems import KEY

MAIL = {"kind": "smtp", "host": "mail.invalid", "user": "ann", "sender": "a@a.test"}
EXAMPLES = [{"expect": {"done": True}}]


@pytest.fixture
def app():
    with App(read_settings()) as opened:  # the one that commands open
        yield opened


def workflow(name, *steps):
    return {"name": name, "steps": chain(*steps, output(done=True)), "examples": EXAMPLES}


def ways(app, kind, name):
    return {use.title: use.ways for use in find_dependents(app.inventory, ResourceRef(kind=kind, name=name))}


def test_use_is_followed_through_skills_connections_models_and_triggers(app):
    app.knowledge.add("staff", "a.md", b"Holiday is 28 days.")
    app.connections.save("mail", ConnectionForm(settings=MAIL, secret=KEY))
    app.secrets.set("workflow.hook", KEY + "2")
    tell = step("email", "tell", connection="mail", to="a@a.test", subject="Hi", text="Hi")
    inner = workflow("inner", step("knowledge_search", "find", base="staff", query="holiday"), tell)
    Chat(app).open(inner).act("run_test").act("keep_draft").act("accept_learning")
    assert ways(app, "knowledge", "staff") == {}

    send = post("send", "http://127.0.0.1/a", headers={"X-Key": "[secret workflow.hook]"})
    ask = step("llm", "ask", prompt="Hi", on_error={"default": {"text": ""}})
    outer = publish(app, workflow("outer", call("do", "inner"), send, ask))
    app.models.save("local", ModelForm(protocol="openai", base_url="http://model.invalid", model="m", key=KEY))
    app.publishing.notifications.set(
        outer, Notify(mail_to="a@a.test", connection="mail", webhook="http://a.invalid"), ""
    )
    app.publishing.links.enable(outer, "webhook", signed=True)

    assert ways(app, "knowledge", "staff") == {"outer": ["the step “find” in the skill inner"]}
    assert ways(app, "connection", "mail")["outer"] == [
        "its notifications by mail",
        "the step “tell” in the skill inner",
    ]
    assert ways(app, "skill", "inner") == {"outer": ["the step “do”"]}
    assert ways(app, "secret", "model.local") == {"outer": ["the step “ask”, through the model local"]}
    assert len(app.secrets.listing()) == 5
    assert all(ways(app, "secret", secret.name) for secret in app.secrets.listing())

    app.secrets.set("spare", KEY)
    assert sayflow("secrets", "remove", "spare").code == 0
    for what in ("secrets connection.mail", "connections mail", "knowledge staff", "knowledge staff a.md"):
        group, *names = what.split()
        refused = sayflow(group, "remove", *names, typed="n\n")
        assert (refused.code, f"outer ({outer}), version 1" in refused.err) == (1, True)
    moved = ConnectionForm(settings=MAIL, from_secret="workflow.hook")
    app.connections.save("other", moved)
    assert app.inventory.needs(app.workflows.draft(outer).workflow) == []
    scripted = sayflow("knowledge", "remove", "staff")
    assert (scripted.code, f"outer ({outer}), version 1" in scripted.err) == (0, True)
    assert [need.name for need in app.inventory.needs(app.workflows.draft(outer).workflow)] == ["staff"]
    assert "outer" in sayflow("skills", "retire", "inner").out
