import re

import pytest

from builder.templates import GALLERY, gallery
from contract.shape import without_defaults
from tests.support.chat import Chat, fetching, stored
from tests.support.command import sayflow
from tests.support.planning import with_model

WITH_SAMPLES = [name for name, workflow in gallery().items() if workflow.sample_addresses]
REFUND = gallery()["approved-refund"]


@pytest.mark.parametrize("name", gallery())
def test_every_address_outside_the_examples_is_listed_as_a_sample(name):
    workflow = gallery()[name]
    text = workflow.model_dump_json(exclude={"examples", "sample_addresses"})
    for address in re.findall(r"https?://[^\s\"]+|[\w.]+@[\w.]+", text):
        assert address.startswith(tuple(workflow.sample_addresses))


@pytest.mark.parametrize("name", WITH_SAMPLES)
def test_a_template_is_published_only_once_its_address_is_given(app, name):
    with_model(app)
    chat = Chat(app).open(without_defaults(gallery()[name])).act("run_test").act("publish_workflow")
    assert (chat.cards("publish"), "sample address" in chat.card("error").message) == ([], True)
    (need,) = chat.card("summary").needs
    chat.act("set_address", sample=need.name, url=" https://mine.test/in/ ").act("publish_workflow")
    assert chat.card("publish").verdict == "passed"
    assert "example.com" not in str(chat.draft.workflow.steps)


@pytest.mark.parametrize("url", ["", "mine.test", "https://", "https://a b", "https://Shop.example.com/other"])
def test_what_is_no_address_of_ones_own_changes_nothing(chat, url):
    before = chat.open(without_defaults(REFUND)).act("run_test").draft
    chat.act("set_address", sample=REFUND.sample_addresses[0], url=url)
    assert (chat.draft, chat.state, chat.cards()[-1].kind) == (before, "review", "error")


def test_a_key_in_the_address_is_moved_to_a_secret(chat, app):
    key = "Zq81hT0pLw93kXv57bNd"
    chat.open(without_defaults(REFUND)).act("run_test")
    chat.act("set_address", sample=REFUND.sample_addresses[0], url=f"https://mine.test/in?token={key}")
    assert (chat.card("summary").blockers, key in str(stored(app))) == ([], False)


def test_the_command_says_what_to_set(app, tmp_path):
    file, text = tmp_path / "refund.yaml", (GALLERY / "02-approved-refund.yaml").read_text()
    file.write_text(text)
    assert "https://shop.example.com/hooks/refund is a sample" in sayflow("publish", file, "--json").json["error"]
    file.write_text(text.replace("url: https://shop.example.com/hooks/refund", "url: https://mine.test/in"))
    assert sayflow("publish", file).code == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("https://shop.example.com/hooks/refund", "https://mine.test/in"),
        ("shop.example.com", "myexample.com"),
        ("example.com", "example.com.mine.test"),
    ],
)
def test_an_address_may_be_replaced_throughout_the_file(app, tmp_path, old, new):
    file = tmp_path / "refund.yaml"
    file.write_text((GALLERY / "02-approved-refund.yaml").read_text().replace(old, new))
    assert sayflow("publish", file, "--json").json["version"] == 1


def test_a_workflow_of_ones_own_may_use_any_address(chat):
    chat.open(fetching("https://shop.example.com/hooks/refund", "POST", [{"calls": [{"method": "POST"}]}]))
    assert chat.act("run_test").card("summary").blockers == []
