import pytest

from builder.planner.offline.chatbots import chatbot
from contract.planning import Brief, MessageContext
from tests.support.thinking import connect


@pytest.mark.parametrize(
    ("goal", "base"),
    [
        ("Make me a support chatbot", None),
        ("I'd like a friendly chat bot for my bakery. Keep it short", None),
        ("Can you set up a virtual assistant that speaks {{ French }}?", None),
        ("customer service bot", None),
        ("Build a bot that answers customer questions using our FAQ", "faq"),
        ("A chatbot over the staff handbook", "staff-handbook"),
        ("Let me chat with my documents", "documents"),
        ("Create a helpdesk bot that searches the knowledge base called IT", "IT"),
    ],
)
def test_a_goal_that_asks_for_a_chatbot(built, goal, base):
    workflow = built(goal)
    assert workflow.chat
    assert [step.kind for step in workflow.steps][-2:] == ["llm", "answer"]
    assert [name for step in workflow.steps for name in step.bases()] == ([base] if base else [])


@pytest.mark.parametrize(
    "goal",
    [
        "Summarise the chatbot transcripts",
        "Count the rows where the channel is chatbot",
        "Make a chatbot usage report",
        "Make a list of chatbot vendors",
        "Answer questions from my handbook",
        "Make a bot that posts the weather to Slack",
    ],
)
def test_a_goal_that_only_mentions_one(goal):
    assert chatbot(Brief(goal=goal)) is None


def test_what_takes_more_than_talk_is_said_to_be_left_out():
    plan = chatbot(Brief(goal="Make a chatbot that is polite, looks up orders and sends a summary to Slack"))
    assert plan.left_out == ["looks up orders", "sends a summary to Slack"]


def test_it_takes_the_examples_names(built):
    workflow = built("Make a chatbot", {"question": "Hi", "plan": "pro"}, {"reply": {"$contains": "Hello"}})
    assert (workflow.chat.message, workflow.output_names()) == ("question", ["answer", "reply"])


def test_it_needs_a_model_and_then_answers(app, built):
    workflow = built("Make me a support chatbot")
    assert [need.kind for need in app.inventory.needs(workflow)] == ["model"]
    connect(app, "Hello")
    assert app.engine.follow(app.engine.start(workflow, {"message": "Hi"}).run_id).outputs == {"answer": "Hello"}


def test_asked_what_a_chatbot_does_it_names_the_answer(built, planner):
    situation = MessageContext(brief=Brief(), workflow=built("Make me a support chatbot"))
    assert "It takes message, and gives answer." in planner.interpret("What does it do?", situation).reply
