import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from builder.llm.interface import ModelRequest, user
from builder.llm.model import Model
from builder.llm.parsing import InvalidJson, find_json
from builder.llm.scripted import ScriptedProvider, calls, says
from builder.llm.structured import InvalidAnswer, ask
from builder.llm.tools import Tool
from contract.errors import BadInput
from tests.support.web_service import WebService

GO = ModelRequest(messages=[user("Count")])
WRAPPINGS = [
    "@",
    "```json\n@\n```",
    "```\r\n@\r\n```\r\nHope that helps [1].",
    "Here it is, with {{ row.n }} and {braces} [as asked]:\n@\nDone.",
    'A first try:\n```json\n{"draft": "one that is quite a lot longer than the other"}\n```\nBetter:\n```json\n@\n```',
    '<think>Perhaps {"draft": [1, 2, 3, 4, 5, 6, 7, 8, 9]}?</think>@',
    '<think>It starts {"draft": "and then</think>\n```json\n@\n```',
    'Perhaps ```json\n{"draft": 1}\n```? No.</think>@',
    "<think>I will answer.\n@",
    "```json\n@",
]
TRICKY = st.lists(
    st.sampled_from(["```", "```json\n", "<think>", "</think>", "{", "}", '"', "\\", "\n", "é", '{"a": 1}'])
)


class Count(BaseModel):
    n: int


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@given(parts=TRICKY, indent=st.sampled_from([None, 2]))
def test_json_is_found_whatever_is_around_it_or_in_its_strings(wrapping, parts, indent):
    value = {"code": "".join(parts), "rows": [{"n": 1}]}
    assert find_json(wrapping.replace("@", json.dumps(value, indent=indent))) == value


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot.",
        '{"steps": [{"n": 1}, {"n": 2}',
        '{"steps": [{"n": 1},], "more": {"n": 2}}',
        "{'steps': [{\"n\": 1}]}",
        '<think>{"n": 1}</think>No idea.',
        '{"n": NaN}',
        '{"n": 1e999}',
        "[" * 5000,
        "[" * 100 + "]" * 100,
    ],
    ids=lambda text: text[:30],
)
def test_no_part_of_broken_json_is_taken_for_the_answer(text):
    with pytest.raises(InvalidJson):
        find_json(text)


def test_a_real_line_break_in_a_string_is_read():
    assert find_json('{"code": "a\nb"}') == {"code": "a\nb"}


@pytest.mark.parametrize(
    ("shape", "wrong", "told"),
    [
        (Count, {"n": "many"}, "n: Input should be a valid integer"),
        (Count, "Three.", "holds no JSON"),
        (Count, '{"n": 3 "m": 4}', "Expecting ',' delimiter, near"),
        (Count, says('{"n": 1}', stop="length"), "cut off"),
        (Count.model_json_schema(), {}, "'n' is a required property"),
    ],
)
def test_the_exact_error_goes_back(shape, wrong, told):
    provider = ScriptedProvider(wrong, {"n": 3})
    assert dict(ask(Model(provider), GO, shape)) == {"n": 3}
    assert told in provider.requests[1].messages[-1].text


def test_the_callers_check_counts_and_tries_are_bounded():
    provider = ScriptedProvider(then={"n": 3})
    with pytest.raises(InvalidAnswer, match=r"no usable answer in 3 tries. 3 is odd"):
        ask(Model(provider), GO, Count, check=lambda count: [f"{count.n} is odd"])
    assert [len(request.messages) for request in provider.requests] == [1, 3, 3]


def test_tools_can_be_used_first_and_their_results_outlast_a_wrong_answer():
    provider = ScriptedProvider(calls(("look", {})), "Hm.", {"n": 3})
    assert ask(Model(provider), GO, Count, tools=[Tool("look", "", {}, lambda _: "three pears")], tries=2).n == 3
    assert "three pears" in provider.requests[-1].text


def test_a_large_schema_goes_only_in_the_prompt():
    small, large = ({"type": "object", "description": "x" * size} for size in (10, 5000))
    provider = ScriptedProvider(then="{}")
    ask(Model(provider), GO, small)
    ask(Model(provider), GO, large)
    ask(Model(provider), GO, large, describe=False)
    assert [request.json for request in provider.requests] == [small, {}, {}]
    assert ["x" * 10 in request.system for request in provider.requests] == [True, True, False]


def test_a_faulty_schema_is_refused_before_the_model_is_asked():
    with pytest.raises(BadInput, match="JSON schema cannot be used"):
        ask(Model(ScriptedProvider()), GO, {"type": "thing"})


def test_a_schema_fetches_nothing():
    with WebService() as service, pytest.raises(BadInput, match="not in it"):
        ask(Model(ScriptedProvider("{}")), GO, {"$ref": f"{service.url}/schema"})
    assert service.requests == []
