"""A new kind of step, card or state needs only the places that docs/contributing.md lists."""

import re
from pathlib import Path

import pytest

from builder.engine.steps.registry import KINDS
from contract.access import ACTION_RULES
from contract.actions import Action
from contract.cards import Card
from contract.machine import LABELS, edges
from contract.shape_docs import members, tag
from contract.states import PHASES, PcState
from contract.workflow.steps import Step

ROOT = Path(__file__).parent.parent
SOURCES = ("contract/**/*.py", "handlers/**/*.py", "builder/**/*.py", "tools/*.py", "web/src/**/*.ts*")
GENERATED = "web/src/contract.ts"


def spellings(union):
    """Each member as code can name it: by its class, by its tag in quotes, or by its tag as a key."""
    return [{shape.__name__, f'"{tag(shape)}"', f"{tag(shape)}: {{"} for shape in members(union)]


@pytest.fixture(scope="module")
def names_by_file():
    paths = (path for pattern in SOURCES for path in ROOT.glob(pattern) if ".test." not in path.name)
    name = re.compile(r'"\w+"|\w+(?:: \{)?')
    return {path.relative_to(ROOT).as_posix(): set(name.findall(path.read_text("utf-8"))) for path in paths}


@pytest.mark.parametrize(
    ("things", "places"),
    [
        (
            spellings(Step),
            {"contract/workflow/steps.py", "builder/engine/steps/registry.py", "web/src/shared/workflow/kinds.tsx"},
        ),
        (spellings(Card), {"contract/cards.py", "web/src/screens/sessions/conversation/cards/registry.ts"}),
        ([{state.name, f'"{state}"'} for state in PcState], {"contract/states.py", "contract/machine.py"}),
    ],
    ids=["steps", "cards", "states"],
)
def test_only_the_listed_places_name_most_of_them(names_by_file, things, places):
    listing = {
        file
        for file, names in names_by_file.items()
        if sum(not names.isdisjoint(thing) for thing in things) > len(things) * 2 / 3
    }
    assert listing - {GENERATED} == places
    page = (ROOT / "docs/contributing.md").read_text("utf-8")
    assert [place for place in places if f"`{place}`" not in page] == []


def test_no_registry_lacks_a_line():
    actions = set(map(tag, members(Action)))
    assert set(KINDS) == set(map(tag, members(Step)))
    assert set(PHASES) == {edge.source for edge in edges() if edge.action == "stop"} == set(PcState)
    assert set(ACTION_RULES) == {edge.action for edge in edges()} == {*LABELS, "proceed", "refresh_draft"} == actions
