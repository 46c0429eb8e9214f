from concurrent.futures import ThreadPoolExecutor

import pytest
from freezegun import freeze_time

from builder.dify.service.requests import ChatRequest
from builder.engine.chat import ChatHistory
from builder.publishing.chats import Participant
from builder.store import conversations
from contract import limits
from contract.errors import BadInput, NotFound, StillAnswering
from contract.files import file_value
from contract.publishing import ChatMessage
from contract.workflow.diff import changes
from contract.workflow.validate import validate
from tests.support.documents import picture, saved_as
from tests.support.talking import echoing
from tests.support.thinking import connect, report_on

ADA = Participant("echo", "api", "ada")
ASK = {"id": "write", "kind": "llm", "prompt": "{{ inputs.message }}", "history": "{{ chat.history[-2:] }}"}


class Talk:
    def __init__(self, app):
        self.app, self.workflow, self.id = app, echoing(), ""

    def send(self, message, steps=None, **inputs):
        said = ChatMessage(message=message, inputs=inputs, conversation_id=self.id)
        turn = self.app.publishing.chats.send(ADA, self.workflow, said, steps=steps)
        self.id, self.run_id = turn.conversation_id, turn.run_id
        return turn.run_id

    def say(self, message, **options):
        return self.app.engine.follow(self.send(message, **options)).outputs.get("answer")


@pytest.fixture
def talk(app):
    return Talk(app)


def test_a_failed_turn_leaves_nothing_and_a_resumed_one_counts_once(app, talk):
    assert (talk.say("a"), talk.say("fail"), talk.say("b", steps=1)) == ("1: a", None, None)
    with pytest.raises(StillAnswering):
        talk.send("too soon")
    app.engine.controls.resume(talk.run_id)
    app.engine.follow(talk.run_id)
    assert talk.say("c") == "3: a b c"
    assert len(app.engine.list_runs()) == 4


def test_a_run_does_not_end_unless_its_answer_is_saved(app, talk, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(conversations, "answer", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            talk.say("a")
    assert app.engine.run(talk.run_id).status == "running"
    app.engine.follow(talk.run_id)
    assert talk.say("b") == "2: a b"


@pytest.mark.parametrize(("meanwhile", "answer"), [([], "2: a c"), (["b"], "2: b c")])
def test_a_stopped_turn_that_is_rerun_counts_only_if_it_is_the_last(app, talk, meanwhile, answer):
    app.engine.controls.cancel(stopped := talk.send("a"))
    for message in meanwhile:
        talk.say(message)
    app.engine.controls.rerun(stopped)
    assert app.engine.follow(stopped).outputs == {"answer": "1: a"}
    assert talk.say("c") == answer


def test_of_messages_sent_at_once_one_is_taken(app, talk):
    talk.say("a")
    with ThreadPoolExecutor(4) as pool:
        errors = [sent.exception() for sent in [pool.submit(talk.send, word) for word in "bcde"]]
    assert sorted(type(error).__name__ for error in errors) == ["NoneType", *["StillAnswering"] * 3]
    assert len(app.engine.list_runs()) == 2


@pytest.mark.parametrize("other", [{"user": "bo"}, {"workflow": "other"}, {"channel": "page", "user": None}])
def test_nobody_else_finds_a_conversation(app, talk, other):
    talk.say("a")
    with pytest.raises(NotFound):
        app.publishing.chats.send(
            ADA._replace(**other), talk.workflow, ChatMessage(message="b", conversation_id=talk.id)
        )
    with pytest.raises(NotFound):
        app.publishing.chats.stop(ADA._replace(**other), talk.run_id)


def test_a_conversation_is_pruned_with_the_last_of_its_runs(app, talk):
    with freeze_time("2020-01-01"):
        talk.say("a")
        (waiting := Talk(app)).say("a", steps=1)
    app.pruner.prune(30)
    assert [found.id for found in app.publishing.chats.list_conversations(ADA, 5)] == [waiting.id]


def test_inputs_hold_and_a_variable_that_no_step_sets_follows_the_version(talk):
    def version(greeting):
        greet = {"id": "greet", "kind": "answer", "text": "{{ vars.greeting }} {{ inputs.name }} ({{ chat.user }}), "}
        return echoing(greet, inputs={"message": {}, "name": {}}, variables={"said": [], "greeting": greeting})

    talk.workflow = version("Hi")
    with pytest.raises(BadInput, match="'name' is missing"):
        talk.say("a")
    assert talk.say("a", name="Ada") == "Hi Ada (ada), 1: a"
    talk.workflow = version("Hello")
    assert talk.say("b") == "Hello Ada (ada), 2: a b"


@pytest.mark.parametrize("kind", ["llm", "agent"])
def test_a_model_is_given_its_window_of_the_history(app, talk, kind):
    model, talk.workflow = connect(app, "x", "y", "z"), echoing(ASK | {"kind": kind})
    for message in "abc":
        talk.say(message)
    assert [message.text for message in model.requests[-1].messages] == ["b", "2: a b", "c"]


def test_the_history_is_bounded():
    def held(exchanges):
        return len(ChatHistory(exchanges=exchanges).names(echoing())["chat"]["history"]) // 2

    assert held([("a", "b")] * (limits.HISTORY_TURNS + 1)) == limits.HISTORY_TURNS
    assert held([("a", "b" * (limits.HISTORY_CHARACTERS // 3))] * 5) == 2


@pytest.mark.parametrize(("lenient", "ending"), [(False, ("failed", {})), (True, ("succeeded", {"answer": ""}))])
def test_a_run_that_reaches_no_answer(app, lenient, ending):
    fork = {"id": "fork", "kind": "branch", "cases": [{"name": "never", "when": {"left": 1, "op": "==", "right": 2}}]}
    reply = {"id": "reply", "kind": "answer", "after": ["fork.never"], "text": "x"}
    run = app.engine.follow(app.engine.start(echoing(steps=[fork, reply], lenient=lenient), {"message": "a"}).run_id)
    assert (run.status, run.outputs) == ending


def test_an_examples_earlier_turns_are_really_run(app):
    def result(first, *between, **pins):
        earlier = [{"inputs": {"message": first}, "replies": pins}]
        expect = {"answer": {"$contains": "2: a b"}}
        example = {"earlier": earlier, "inputs": {"message": "b"}, "replies": {"write": "y"}, "expect": expect}
        return report_on(app, echoing(*between, examples=[example])).results[0]

    assert (result("a").verdict, result("other").verdict) == ("passed", "failed")
    assert result("fail").fault.message.startswith("In earlier turn 1")
    thinking = (ASK, {"id": "tell", "kind": "answer", "text": "{{ write.text }}"})
    assert result("a", *thinking, write="x").verdict == "passed"
    assert "Earlier turn 1 depends on" in result("a", *thinking).doubt


def test_an_answer_that_no_model_wrote_is_not_judged(app):
    assert (
        report_on(app, echoing(ASK, {"id": "tell", "kind": "answer", "text": "{{ write.text }}"})).verdict == "unknown"
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"chat": None}, "Nothing here is named 'chat'"),
        ({"chat": {"message": "query"}}, "no text input of that name"),
        ({"steps": [{"id": "out", "kind": "output", "values": {"n": 1}}]}, "Add an answer step"),
        ({"steps": [{"id": "chat", "kind": "answer", "text": "x"}]}, "another id"),
    ],
)
def test_the_validator_knows_chats(fields, cause):
    assert cause in validate(echoing(**fields))[0].message


@pytest.mark.parametrize("fields", [{"chat": None}, {"chat": {}}, {"notes": [{"id": "why", "text": "Because"}]}])
def test_chat_settings_and_notes_are_part_of_a_change(fields):
    for before, after in ((echoing(), echoing(**fields)), (echoing(**fields), echoing())):
        assert after.hash() != before.hash()
        assert changes(before, after)[0].fields[0].path.startswith(*fields)


def test_a_step_sees_the_earlier_pictures_of_its_own_inputs_while_their_turns_are_in_its_history(app, talk):
    provider = connect(app, *["Seen."] * 4)
    a, b, private = (file_value(f"{name}.png", saved_as(picture(name))) for name in ("a", "b", "private"))
    files = {"type": "files", "required": False}
    ask = ASK | {"attachments": "{{ inputs.photos }}"}
    talk.workflow = echoing(ask, inputs={"message": {}, "photos": files, "passport": files})
    for photos in ([a], [b], None, None):
        talk.say("And this?", photos=photos, passport=[private])
    seen = [[one.name for one in request.messages[-1].pictures] for request in provider.requests]
    assert seen == [["a.png"], ["b.png", "a.png"], ["b.png"], []]
    assert provider.requests[1].messages[0].text == "And this?\n\n[attached picture 2: a.png]"


def test_the_apis_files_go_to_the_only_input_that_takes_files():
    sent = ChatRequest(user="ada", query="Look", files=[{"n": 1}, {"n": 2}])
    assert sent.inputs_for(echoing(inputs={"message": {}, "photos": {"type": "files"}})) == {"photos": sent.files}
    with pytest.raises(BadInput, match="does not take `files`"):
        sent.inputs_for(echoing(inputs={"message": {}, "a": {"type": "files"}, "b": {"type": "file"}}))
