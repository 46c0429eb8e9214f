import pytest

from contract.connections import ConnectionForm
from contract.models import ModelForm
from tests.support.planning import READING, plan_of, with_model
from tests.support.systems import connect, shop
from tests.support.thinking import connect as connect_model

STEPS = {
    "knowledge": {"kind": "knowledge_search", "base": "guess", "query": "{{ inputs.text }}"},
    "connection": {"kind": "email", "connection": "guess", "to": "{{ inputs.text }}", "subject": "Hi", "text": "Hi"},
    "model": {"kind": "llm", "prompt": "{{ inputs.text }}"},
}
FIELDS = {"knowledge": "base", "connection": "connection", "model": "model"}


def add(app, kind, *names, version=""):
    """Nothing here is ever contacted."""
    for name in names:
        if kind == "knowledge":
            app.knowledge.add(name, "a.txt", f"Some words {version}".encode(), if_taken="replace")
        elif kind == "connection":
            settings = {"kind": "smtp", "host": f"{name}{version}.invalid", "sender": "a@a.test"}
            app.connections.save(name, ConnectionForm(settings=settings))
        else:
            app.models.save(name, ModelForm(protocol="openai", base_url="http://m.invalid", model=name + version))


def plan(chat, step, goal="Do the thing"):
    steps = [{"id": "use", **step}, {"id": "result", "kind": "output", "values": {"got": "{{ use }}"}}]
    model = with_model(chat.app, READING, plan_of({"inputs": {"text": "text"}, "steps": steps}))
    chat.plan(goal, {"inputs": {"text": "a@a.test"}})
    assert chat.state == "resource_recommendation"
    return model


def listed(chat):
    return [(one.name, one.state) for one in chat.card("resource_select").resources]


def staged(chat):
    """The step as the plan that waits for approval has it."""
    workflow = chat.app.sessions._load(chat.id).ctx.staged.plan.workflow
    assert chat.card("plan").hash == chat.offers["approve_plan"].arguments["hash"] == workflow.hash()
    return workflow.steps[0]


@pytest.mark.parametrize("kind", STEPS)
def test_prefer_audited_binds_the_audited_rival_and_says_so(app, chat, kind):
    add(app, kind, "one", "two")
    plan(chat, STEPS[kind])
    chat.act("confirm_resources", conflict_policy="prefer_audited")
    assert "None of them is audited" in chat.card("resource_select").questions[0]

    app.inventory.set_audited(kind, "two", True, "tester")
    chat.act("confirm_resources", conflict_policy="prefer_audited")
    assert getattr(staged(chat), FIELDS[kind]) == "two"
    assert "two, because it is audited, rather than" in chat.card("decision").text


@pytest.mark.parametrize("kind", STEPS)
def test_ask_waits_for_a_choice_that_fits_whatever_is_audited(app, chat, kind):
    add(app, kind, "one", "two")
    app.inventory.set_audited(kind, "two", True, "tester")
    plan(chat, STEPS[kind])
    want = chat.card("resource_select").resources[0].want
    for choices in ({}, {want: "three"}):
        chat.act("confirm_resources", choices=choices)
        assert (chat.state, chat.cards("plan")) == ("resource_recommendation", [])
    chat.act("confirm_resources", choices={want: "one"}, conflict_policy="prefer_audited")
    assert getattr(staged(chat), FIELDS[kind]) == "one"


@pytest.mark.parametrize("kind", STEPS)
def test_a_change_to_a_resource_ends_its_audit(app, kind):
    add(app, kind, "one")
    app.inventory.set_audited(kind, "one", True, "tester")
    assert app.inventory.items(kind)[0].audited
    add(app, kind, "one", version="2")
    assert not app.inventory.items(kind)[0].audited


def test_what_is_missing_is_added_and_then_bound_and_built(app, chat):
    plan(chat, STEPS["knowledge"])
    assert listed(chat) == [("guess", "missing")]
    add(app, "knowledge", "staff")
    assert listed(chat.act("refresh_resources")) == [("staff", "ready")]
    chat.act("confirm_resources").act("approve_plan")
    assert (chat.draft.workflow.steps[0].base, chat.card("plan").needs) == ("staff", [])


@pytest.mark.parametrize(("rival", "asks"), [("contracts", False), ("staff-2030", True)])
def test_a_name_in_the_goal_settles_it_unless_it_fits_several(app, chat, rival, asks):
    add(app, "knowledge", "staff", rival)
    plan(chat, STEPS["knowledge"], "Search the Staff base")
    assert bool(chat.card("resource_select").questions) == asks


def test_a_later_change_does_not_ask_again(app, chat):
    add(app, "knowledge", "one", "two")
    model = plan(chat, STEPS["knowledge"])
    chat.act("confirm_resources", choices={"knowledge:guess": "two"}).act("approve_plan")
    model.turns.append({"ops": [{"op": "update", "step": "use", "fields": {"limit": 2}}]})
    chat.act("continue_adjusting", request="Fewer passages").act("confirm_resources")
    assert (staged(chat).base, staged(chat).limit) == ("two", 2)


def test_only_what_could_do_the_work_is_offered(app, chat, tmp_path):
    connect(app, "sales", kind="sql", url=shop(tmp_path / "shop.db"))
    (tmp_path / "empty.db").touch()
    connect(app, "empty", kind="sql", url=f"sqlite:///{tmp_path / 'empty.db'}")
    add(app, "connection", "post")
    query = {"statement": "select * from orders where who = :who", "parameters": {"who": "{{ inputs.text }}"}}
    plan(chat, {"kind": "sql", "connection": "guess", **query})
    assert listed(chat) == [("sales", "ready")]


def test_a_request_is_never_moved_to_another_service(app, chat):
    for name in ("crm", "chat-team"):
        app.connections.save(name, ConnectionForm(settings={"kind": "http", "base_url": f"https://{name}.invalid"}))
    plan(chat, {"kind": "http", "connection": "chat", "url": "/messages/{{ inputs.text }}"})
    assert listed(chat) == [("chat-team", "needs_setup")]


def test_a_model_that_a_step_names_has_no_stand_in(app, chat):
    connect_model(app, name="small")
    plan(chat, STEPS["model"] | {"model": "big"})
    assert listed(chat) == [("big", "missing")]


def test_the_planner_hears_of_resources_only_if_there_are_some_and_briefly(app, chat):
    bare = plan(chat, STEPS["knowledge"]).requests[1].messages[0].text
    assert "Knowledge bases" not in bare
    add(app, "knowledge", *(f"base{number}" for number in range(30)), "thing")
    told = plan(type(chat)(app), STEPS["knowledge"]).requests[1].messages[0].text
    assert "- knowledge thing" in told and len(told) < len(bare) + 1_200
