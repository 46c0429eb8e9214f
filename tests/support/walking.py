"""Sessions taken one turn at a time, with a repertoire of things that a user might do."""

from threading import Event

from builder.store import sessions, turn_claims
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL, Chat, big_orders

BAD_INPUT = {"inputs": {"orders": 7}}
SAMPLE = "https://shop.example.com"
WRONG = {**BIG_EXAMPLE, "expect": {"big": []}}


class SlowChat(Chat):
    """No turn runs until `step` is called, so a stop can fall between any two."""

    def __init__(self, app, workflow_id=None):
        app.sessions.scheduler.start = lambda standing, turn: None
        super().__init__(app, workflow_id)

    @property
    def standing(self):
        return self.app.sessions._load(self.id)

    def step(self):
        """Run the pending turn. Gives its state, its action and the state that it led to."""
        standing = self.standing
        with self.app.db.read() as connection:
            turn = sessions.turn(connection, self.id, standing.pending_turn)
            runner = self.app.sessions.scheduler._runner(turn_claims.find(connection, self.id))
        after, _ = runner.run_one(standing, turn, runner._monitor(self.id, turn, Event()))
        return standing.session.state, turn.action.kind, after.session.state

    def settle(self):
        while self.view.busy:
            self.step()
        return self

    def edit_elsewhere(self, undone=False):
        revision = self.draft.revision
        other = SlowChat(self.app, self.view.workflow_id).edit(describe(revision))
        if undone:
            other.act("restore", revision=revision)


def describe(revision):
    return [{"op": "update", "fields": {"title": f"After revision {revision}"}}]


def repertoire(revision):
    """By action, the different ways to take it: good, bad and awkward."""
    return {
        "send_goal": [
            {"goal": BIG_GOAL, "examples": [BIG_EXAMPLE]},
            {"goal": BIG_GOAL},
            {"goal": "Walk the dog and water the plants"},
        ],
        "open_workflow": [
            {"workflow": big_orders()},
            {"workflow": big_orders("amuont")},
            {"workflow": big_orders(examples=[])},
        ],
        "submit_requirements": [{"goal": BIG_GOAL, "examples": [BIG_EXAMPLE]}, {"goal": "Zorp the blips"}],
        "confirm_resources": [{}, {"skill": "no-such-skill"}],
        "approve_plan": [{"waive": True}],
        "revise": [{"request": "Make it 200, not 100"}, {"request": "Zorp the blips"}],
        "continue_adjusting": [{"request": "Make it 250, not 100"}, {"request": "Zorp the blips"}],
        "provide_testdata": [{}, {"examples": [BIG_EXAMPLE]}, {"examples": [BAD_INPUT]}, {"examples": [WRONG]}],
        "publish_workflow": [{}, {"waiver": "Checked by eye"}],
        "set_address": [{"sample": SAMPLE, "url": "nowhere"}],
        "fix": [{}, {"run_id": "no-such-run"}],
        "edit_draft": [
            {"revision": revision, "ops": describe(revision)},
            {"revision": revision, "ops": [{"op": "remove", "step": "no_such_step"}]},
        ],
        "restore": [{"revision": max(revision - 1, 0)}, {"revision": revision + 5}],
        "say": [{"text": "What does it do?"}, {"text": "Never mind"}],
        "revert": [{}, {"revision": revision + 5}],
    }
