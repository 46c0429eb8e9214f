import json
from contextlib import closing

import pytest
from sqlalchemy import text

from builder.store import sessions
from builder.store.database import Database
from contract.machine import follow
from tests.support.chat import BIG_EXAMPLE, big_orders

STAGED = {"purpose": "plan", "plan": {"workflow": big_orders()}, "hash": "h", "base": 1}


def upgraded(folder, url, state, context):
    """A session as release 0.1.0 stored it, opened today."""
    row = {"state": state, "context": json.dumps(context), "at": "2026-01-01 00:00:00"}
    with closing(Database(folder, url, schema="0006")) as db, db.write() as connection:
        connection.execute(
            text("INSERT INTO workflows (id, name, title, revision, steps) VALUES ('w', '', '', 0, 0)"), row
        )
        connection.execute(
            text(
                "INSERT INTO sessions (id, workflow_id, state, version, context, goal, last_turn, last_frame, "
                "updated_at) VALUES ('s', 'w', :state, 1, :context, '', 0, 0, :at)"
            ),
            row,
        )
    with closing(Database(folder, url)) as db, db.read() as connection:
        return sessions.load(connection, "s")


@pytest.mark.parametrize(
    ("context", "state"),
    [
        ({}, "execution"),
        ({"way_back": "back_to_review"}, "review"),
        ({"way_back": "back_to_complete"}, "complete"),
        ({"way_back": "back_to_review", "staged": STAGED}, "plan_approval"),
        ({"staged": STAGED, "choosing": True}, "resource_recommendation"),
    ],
)
def test_planning_that_was_under_way_returns_to_where_it_would_have(tmp_path, empty_url, context, state):
    stored = upgraded(tmp_path, empty_url, "impact_analysis", context)
    assert follow(stored.session, stored.ctx, "stop", "cut_off").state == state


def test_each_field_moves_into_its_record(tmp_path, empty_url):
    old = {"brief": {"goal": "Add up"}, "plan_version": 3, "repairs": ["a:timeout"], "asked": {"kim": "h"}, "epoch": 2}
    changed = {"changed_on_purpose": True, "change_examples": [BIG_EXAMPLE]}
    ctx = upgraded(tmp_path, empty_url, "execution", old | changed).ctx
    assert (ctx.plan.brief.goal, ctx.plan.version, ctx.repair.attempts) == ("Add up", 3, ["a:timeout"])
    assert (ctx.publish.asked, ctx.epoch, len(ctx.repair.change.examples)) == ({"kim": "h"}, 2, 1)
