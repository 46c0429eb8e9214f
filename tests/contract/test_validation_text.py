import json
import re

import pytest
from pydantic import TypeAdapter, ValidationError

from contract.connections import ConnectionForm
from contract.errors import explain
from contract.models import ModelForm
from contract.publishing import Notify
from contract.validation_text import PATTERNS
from contract.workflow.definition import Workflow
from contract.workflow.steps import Step
from contract.workspace import Retention

SMTP = {"kind": "smtp", "host": "mail.example.com", "sender": "a@example.com"}
BRANCH = {"id": "fork", "kind": "branch"}
WHEN = {"left": 1, "op": "==", "right": 1}


@pytest.mark.parametrize(
    ("shape", "value", "said"),
    [
        (Retention, {"days": 40_000}, "'days' must be at most 36,500"),
        (Retention, {"days": "x"}, "'days' must be a whole number"),
        (Retention, {"dayz": 1}, "'dayz' is not known here"),
        (Retention, [], "the value must be a set of names and values"),
        (Notify, {"mail_to": "a" * 400}, "'mail to' can have at most 320 characters"),
        (ModelForm, {"protocol": "x"}, "'protocol' must be openai or anthropic; 'base url' is missing"),
        (
            ModelForm,
            {"protocol": "openai", "base_url": "http://host:port"},
            "the address's host or port cannot be read; write it like http://localhost:11434/v1",
        ),
        (ConnectionForm, {"settings": SMTP | {"host": ""}}, "'host' cannot be empty"),
        (
            ConnectionForm,
            {"settings": SMTP | {"host": "smtp://a b"}},
            "'host' must be only a server's name, such as mail.example.com",
        ),
        (ConnectionForm, {"settings": {}}, "'kind' is missing"),
        (Workflow, {"variables": {"my var": 1}}, "the name 'my var' " + PATTERNS["^[A-Za-z_][A-Za-z0-9_]*$"]),
        (Step, BRANCH | {"cases": []}, "'cases' cannot be empty"),
        (Step, BRANCH | {"cases": [{"name": "", "when": WHEN}]}, "'name' in item 1 of 'cases' cannot be empty"),
        (Step, BRANCH | {"cases": [{"name": "a", "when": {"op": "=="}}]}, "'left' in item 1 of 'cases' is missing"),
    ],
)
def test_a_fault_is_said_in_plain_words(shape, value, said):
    with pytest.raises(ValidationError) as raised:
        TypeAdapter(shape).validate_python(value)
    assert explain(raised.value) == said


def test_every_pattern_has_its_words():
    schemas = json.dumps([shape.model_json_schema() for shape in (Workflow, ConnectionForm, ModelForm)])
    found = re.findall(r'"pattern(?:Properties": \{|": )("(?:[^"\\]|\\.)*")', schemas)
    assert set(map(json.loads, found)) == set(PATTERNS)
