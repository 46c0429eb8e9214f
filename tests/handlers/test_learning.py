"""Whose skill a name is."""

from zipfile import ZipFile

import pytest

from builder.app import App
from builder.settings import Settings, read_settings
from builder.store import skills
from builder.store.base import Conflict
from contract.workspace import Policy
from tests.support.chat import Chat
from tests.support.command import sayflow, write_flow
from tests.support.publishing import multiplier
from tests.support.released import FOLDER


def kept(app, by, workflow_id=None):
    return Chat(app, workflow_id).open(multiplier(by)).act("run_test").act("keep_draft")


def saved(app):
    return {one.name: (len(one.versions), one.retired) for one in app.skills.listing().skills}


def test_another_workflow_gets_a_free_name_and_its_later_saves_are_versions(app):
    kept(app, 2).act("accept_learning")
    app.skills.set_retired("multiply", True)
    second, third = kept(app, 3), kept(app, 4)
    assert second.card("build_learning").name == third.card("build_learning").name == "multiply-2"
    second.act("accept_learning")
    for taken in ("multiply", "multiply-2"):
        assert third.act("accept_learning", name=taken).state == "await_learning"
        assert "another workflow" in third.card("error").message
    third.act("accept_learning")
    app.workspace.set_policy(Policy(learning="automatic"))
    kept(app, 5, second.view.workflow_id)
    kept(app, 6)
    assert saved(app) == {
        "multiply": (1, True),
        "multiply-2": (2, False),
        "multiply-3": (1, False),
        "multiply-4": (1, False),
    }


def test_a_save_that_lost_a_race_for_its_name_is_not_stored(app):
    kept(app, 2).act("accept_learning")
    next_one = app.skills.detail("multiply").skill.model_copy(update={"version": 2})
    with pytest.raises(Conflict), app.db.write() as connection:
        skills.save(connection, next_one, "wf_other", "tester")


@pytest.mark.sqlite
def test_a_skill_that_the_release_stored_is_its_workflows(tmp_path):
    with ZipFile(FOLDER / "0.1.0" / "data.zip") as archive:
        archive.extractall(tmp_path / "old")
    with App(Settings(data=tmp_path / "old")) as app:
        assert kept(app, 3).card("build_learning").name == "multiply-2"
        assert (
            kept(app, 3, app.workflows.published_as("multiply"))
            .act("accept_learning")
            .card("build_learning")
            .saved_version
            == 2
        )


def test_publishing_with_a_skill_says_which_name_it_got(tmp_path):
    with App(read_settings()) as app:
        kept(app, 2).act("accept_learning")
    for by, version in ((3, 1), (3, 1), (4, 2)):
        done = sayflow("publish", write_flow(tmp_path / "flow.json", multiplier(by)), "--skill", "--json").json
        assert (done["skill"], done["skill_version"]) == ("multiply-2", version)
