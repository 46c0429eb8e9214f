from tests.support.command import sayflow, write_flow
from tests.support.publishing import multiplier
from tests.support.talking import echo


def test_a_named_conversation_goes_on(tmp_path):
    file = write_flow(tmp_path / "chat.json", echo())
    asked = [("a", "--conversation", "x"), ("b",), ("c", "--conversation", "x")]
    answers = [sayflow("run", file, "--json", "--query", *more).json["outputs"]["answer"] for more in asked]
    assert answers == ["1: a", "1: b", "2: a c"]


def test_a_message_goes_with_a_chat_and_nothing_else(tmp_path):
    assert "--query TEXT" in sayflow("run", write_flow(tmp_path / "chat.json", echo())).err
    assert "not a chat" in sayflow("run", write_flow(tmp_path / "plain.json", multiplier()), "--query", "a").err
