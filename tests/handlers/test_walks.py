import logging
import random
from collections import defaultdict, deque

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from builder.sessions.views import ACTIONS
from contract.moves import EDGES
from contract.workspace import Policy
from tests.support.chat import stored
from tests.support.walking import SlowChat, repertoire

MOST_MOVES = 6_000


class Explorer:
    """Tries every option in every kind of situation that it has met, going to the nearest untried one."""

    def __init__(self, app):
        self.app, self.random = app, random.Random(1)
        self.taken, self.untried, self.leads = set(), {}, defaultdict(dict)
        self.restart()

    def restart(self):
        self.chat = SlowChat(self.app)

    def situation(self):
        standing, draft = self.chat.standing, self.chat.draft
        staged = standing.ctx.staged
        steps = [step.model_dump_json() for step in draft.workflow.steps]
        return (
            standing.session.state,
            standing.pending_turn is not None,
            staged and (staged.purpose, staged.base == draft.revision),
            standing.ctx.checkpoint is not None,
            (bool(draft.workflow.examples), "amuont" in str(steps), "250" in str(steps)) if steps else None,
        )

    def options(self):
        view = self.chat.view
        if view.busy:
            return [("go on", 0), ("stop", 0)]
        ways = repertoire(0)
        own = [(offer.action, n) for offer in view.offers for n in range(len(ways.get(offer.action, [{}])))]
        return own + ([("elsewhere", 0)] if self.chat.standing.ctx.staged else [])

    def worth_trying(self, situation):
        """Options whose action still has an edge to take here come first."""
        left = {edge.action for edge in EDGES if edge.source is situation[0] and key(edge) not in self.taken}
        steering = ("say", "restore", "edit_draft", "stop")
        return [option for option in self.untried.get(situation, []) if option[0] in left or option[0] not in steering]

    def choose(self, here):
        queue, first_option = deque([here]), {here: None}
        while queue:
            situation = queue.popleft()
            if options := self.worth_trying(situation):
                return first_option[situation] or self.random.choice(options)
            for option, there in self.leads[situation].items():
                if there not in first_option:
                    first_option[there] = first_option[situation] or option
                    queue.append(there)
        return None

    def move(self):
        here, options = self.situation(), self.options()
        self.untried.setdefault(here, options)
        self.leads[here]["restart", 0] = next(iter(self.untried))
        option = self.choose(here)
        if option is None or (option[0] != "restart" and option not in options):
            self.untried[here] = [known for known in self.untried[here] if known != option]
            self.leads[here].pop(option, None)
            option = self.random.choice(options)
        self.untried[here] = [known for known in self.untried[here] if known != option]
        self.do(*option)
        self.leads[here][option] = self.situation()

    def do(self, action, way):
        if action == "restart":
            return self.restart()
        if action == "elsewhere":
            return self.chat.edit_elsewhere()
        if action != "go on":
            fields = repertoire(self.chat.draft.revision).get(action, [{}])[way]
            assert self.chat.send(action, **fields).kind == "accepted"
        return self.taken.add(self.chat.step())


def key(edge):
    return edge.source, edge.action, edge.dest


def test_generated_walks_take_every_edge_through_the_real_handlers(app, caplog):
    wanted = {key(edge) for edge in EDGES}
    explorer = Explorer(app)
    for _ in range(MOST_MOVES):
        if explorer.taken >= wanted:
            break
        explorer.move()
    assert sorted(wanted - explorer.taken) == []
    assert explorer.taken == wanted
    assert [record.exc_text for record in caplog.records if record.levelno >= logging.ERROR] == []


@settings(max_examples=20, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_random_actions_never_crash_and_a_refused_one_changes_nothing(app, caplog, rng):
    app.set_policy(Policy(learning=rng.choice(["ask", "automatic", "disabled"]), auto_repair=rng.random() < 0.5))
    chat = SlowChat(app)
    for _ in range(25):
        offered = list(chat.offers)
        action = rng.choice(offered[:2] if rng.random() < 0.5 else offered if rng.random() < 0.7 else list(ACTIONS))
        message = chat.message(action, **rng.choice(repertoire(chat.draft.revision).get(action, [{}])))
        stale = action != "stop" and rng.random() < 0.05
        message["version"] -= stale
        before = stored(app) if stale or action not in offered else None
        assert chat.submit(message).kind == ("accepted" if before is None else "refused")
        assert before is None or stored(app) == before
        while chat.view.busy and rng.random() < 0.9:
            chat.step()

    assert [frame.seq for frame in chat.frames] == list(range(1, len(chat.frames) + 1))
    assert [record.exc_text for record in caplog.records if record.levelno >= logging.ERROR] == []
    assert replay(load_recording(app.sessions.recording(chat.id), "the session")) is None
