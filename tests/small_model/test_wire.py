import pytest

from benchmarks.small_model.server import serving
from builder.llm.interface import ModelMessage, ModelRequest, Picture, TextDelta, user
from builder.llm.loop import ReplyTruncated, converse
from builder.llm.structured import ask
from builder.llm.tools import Tool
from contract.errors import Unavailable
from contract.models import ModelTrial
from tests.support.model_server import PROTOCOLS
from tests.support.small_model import SmallModel

pytestmark = pytest.mark.small_model


def asking(text, max_tokens=120):
    return ModelRequest(messages=[user(text)], temperature=0, max_tokens=max_tokens)


@pytest.fixture(params=PROTOCOLS)
def model(request, app, small_model):
    app.models.save("small", small_model.form(request.param))
    return app.models.get()


def test_text_streams(model):
    events = []
    talk = converse(model, asking("Say hello."), listen=events.append)
    assert "Hello" in talk.text
    assert sum(isinstance(event, TextDelta) for event in events) > 1
    assert model.used.input and model.used.output


def test_a_cut_reply_is_not_used(model):
    with pytest.raises(ReplyTruncated):
        converse(model, asking("Tell a long story.", max_tokens=5))


def test_a_tool_call_makes_the_round_trip(model):
    asked = []

    def weather(arguments):
        asked.append(arguments)
        return "It is 17 degrees in Paris."

    city = {"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}
    tool = Tool("get_weather", "The weather in a city.", city, weather)
    talk = converse(model, asking("Weather in Paris"), tools=[tool])
    assert asked == [{"city": "Paris"}] and "17" in talk.text


def test_a_model_that_cannot_see_says_so(model):
    look = ModelMessage("user", "What is it?", pictures=[Picture("a.png", "image/png", b"\x89PNG")])
    with pytest.raises(Unavailable, match="cannot see pictures"):
        converse(model, ModelRequest(messages=[look]))


def test_a_small_schema_is_kept_to(app, small_model):
    app.models.save("small", small_model.form())
    schema = {"type": "object", "properties": {"fine": {"type": "boolean"}}, "required": ["fine"]}
    answer = ask(app.models.get(), asking("Is the sky blue?"), {**schema, "additionalProperties": False}, tries=1)
    assert answer["fine"] in (True, False)


def test_the_connection_test_finds_a_small_window(app):
    with serving(context=2048) as url:
        for protocol in PROTOCOLS:
            assert app.models.test(ModelTrial(form=SmallModel(url).form(protocol))).outcome == "small_context"
