import json

from playwright.sync_api import expect

from builder.llm.interface import Usage
from builder.llm.scripted import HANG, says
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL
from tests.support.model_server import ModelServer, error
from tests.support.planning import READING, plan_of
from tests.support.thinking import asking, routing

KEY = "sk-never-shown-again"
GUESSES = [
    {"name": "Exactly 100", "inputs": {"orders": [{"id": 7, "amount": 100}]}, "expect": {"big": []}},
    {"name": "A wrong guess", "inputs": {"orders": [{"id": 8, "amount": 1}]}, "expect": {"big": [{"id": 8}]}},
]


def fill_in(visitor, model):
    visitor.button("Connect a model").last.click()  # an earlier card may offer it too
    visitor.page.get_by_text("Other", exact=True).click()
    visitor.box("Address").fill(model.address("openai"))
    visitor.page.get_by_label("Key, if it needs one").fill(KEY)
    visitor.press("List models")
    visitor.page.get_by_placeholder("Choose from 2 models").click()
    visitor.page.get_by_role("option", name="tiny").click()


def test_a_model_is_connected_plans_fails_and_is_left_only_by_choice(visitor):
    page = visitor.page
    with ModelServer() as model:
        page.get_by_role("link", name="Settings").click()
        page.get_by_role("region", name="Models").wait_for()
        fill_in(visitor, model)
        model.turns += ["OK", says("?", usage=Usage(2048, 1)), "OK", says("?", usage=Usage(8000, 1))]
        visitor.press("Test connection")
        expect(page.get_by_role("group", name="What to do")).to_contain_text("OLLAMA_CONTEXT_LENGTH")
        visitor.press("Test connection")
        expect(page.get_by_role("alert")).to_contain_text("It works")
        visitor.press("Save the model")
        expect(page.get_by_role("region", name="Secrets")).to_contain_text("model.local")
        assert model.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert KEY not in page.content() + page.evaluate("JSON.stringify([sessionStorage, localStorage])")

        model.turns += [[*says('{"summary": "Keep the big')[:-1], HANG], error(401, "Wrong key.")]
        page.get_by_role("link", name="Sayflow home").click()
        expect(page.get_by_text("Plans are made by tiny.")).to_be_visible()
        visitor.state_goal(BIG_GOAL)
        expect(page.get_by_text("Keep the big", exact=True)).to_be_visible()
        visitor.press("Stop")
        expect(visitor.cards("notice")).to_contain_text("Stopped")
        assert model.hung_up.wait(10)

        visitor.box("Message").fill(BIG_GOAL)
        visitor.press("Send")
        expect(visitor.cards("error")).to_contain_text("Wrong key.")
        model.turns += [
            {
                **READING,
                "inputs": [{"name": "orders", "type": "list"}],
                "outputs": [{"name": "big"}],
                "edge_cases": GUESSES,
            }
        ]
        visitor.press("Try again")
        expect(visitor.cards("assistant_turn")).to_contain_text("1 model call · 15 tokens")

        model.turns += [error(401, "Wrong key."), plan_of()]
        visitor.paste("input", json.dumps(BIG_EXAMPLE["inputs"]["orders"]))
        visitor.paste("expected output", json.dumps(BIG_EXAMPLE["expect"]["big"]))
        page.get_by_role("group", name="Exactly 100").get_by_role("button", name="That is right").click()
        visitor.press("Make a plan")
        expect(visitor.button("Plan offline instead")).to_be_visible()
        expect(visitor.button("Planner: tiny")).to_be_visible()
        visitor.press("Plan offline instead")
        expect(visitor.button("Planner: Offline planner")).to_be_visible()
        visitor.press("Approve and build")
        expect(visitor.cards("test_result")).to_contain_text("2 of 2 examples")
        expect(visitor.cards("test_result")).to_contain_text("Exactly 100")
        assert model.turns == [plan_of()]

        visitor.press("Planner: Offline planner")
        page.get_by_role("switch").click()
        expect(visitor.button("Planner: tiny")).to_be_visible()


def test_a_missing_model_is_connected_from_the_review_with_no_rebuild(visitor):
    workflow = routing({"expect": {"team": "finance"}}).model_dump(mode="json")
    visitor.open_file(json.dumps({"sayflow": 1, **workflow}))
    visitor.press("Run the test")
    expect(visitor.page.get_by_role("group", name="Why this is not proven")).to_contain_text("route")
    expect(visitor.cards("test_result")).to_contain_text("Simulated, not really done")
    changes = visitor.cards("change_set").count()

    with ModelServer(then={"label": "billing"}) as model:
        fill_in(visitor, model)
        visitor.press("Save the model")
        expect(visitor.cards("test_result").last).to_contain_text("Passed")
        expect(visitor.button("Planner: tiny")).to_be_visible()
        visitor.press("Publish")
        expect(visitor.cards("publish")).to_contain_text("Version 1 is live")
        assert (len(model.bodies), visitor.cards("change_set").count()) == (1, changes)


def connect_from_home(visitor, monkeypatch):
    page = visitor.page
    with ModelServer(then=says("OK", usage=Usage(8000, 1))) as model:
        monkeypatch.setenv("DEEPSEEK_BASE_URL", model.address("openai"))
        monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-from-the-environment")
        monkeypatch.setenv("OLLAMA_HOST", model.url)
        page.reload()
        visitor.box("Your goal").fill(BIG_GOAL)
        expect(page.get_by_role("button", name="Use DEEPSEEK_API_KEY")).to_be_visible()
        page.get_by_label("Provider's key").fill("sk-ant-never-sent")
        expect(visitor.button("Connect to Anthropic")).to_be_visible()
        page.get_by_label("Provider's key").fill("")
        assert model.requests == []
        model.turns = ["OK", says("?", usage=Usage(2048, 1))]
        page.get_by_role("button", name="Use Ollama").click()
        expect(page.get_by_role("group", name="What to do")).to_contain_text("OLLAMA_CONTEXT_LENGTH")
        page.get_by_label("Provider's key").fill(KEY)
        expect(page.get_by_text("Whose key is this?")).to_be_visible()
        page.get_by_role("button", name=f"DeepSeek 127.0.0.1:{model.port}").click()
        expect(page.get_by_text("Plans are made by large.")).to_be_visible()
        page.get_by_role("textbox", name="Model").click()
        page.get_by_role("option", name="tiny").click()
        expect(page.get_by_text("Plans are made by tiny.")).to_be_visible()
        assert model.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
    expect(visitor.box("Your goal")).to_have_value(BIG_GOAL)
    assert KEY not in page.content() + page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_a_model_is_connected_at_home_and_its_prompt_from_a_hint_is_used_only_when_taken(visitor, monkeypatch):
    connect_from_home(visitor, monkeypatch)
    page, prompt = visitor.page, "Put this into French: {{ inputs.text }}"
    with ModelServer({"prompt": prompt}) as model:
        page.request.put("/api/models/saved/local", data=model.form().model_dump())
        page.request.put("/api/models/choice", data={"default": "local"})
        visitor.open_file(json.dumps({"sayflow": 1, **asking().model_dump(mode="json")}))
        visitor.steps("[data-step=ask]").click()
        visitor.press("Write the prompt from my hint")
        visitor.box("Your hint").fill("french")
        visitor.press("Suggest a prompt")
        visitor.press("Use this prompt")
        assert "Hint: french" in model.bodies[0]["messages"][-1]["content"]
    visitor.press("Save")
    expect(visitor.button("Save")).to_have_count(0)
    [workflow] = page.request.get("/api/workflows").json()["workflows"]
    assert prompt in page.request.get(f"/api/workflows/{workflow['id']}/file").text()
