"""Replays a recording through the real handlers, with every answer taken from the recording."""

import difflib
import json
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import cast

from builder.files.yaml_writer import dump
from builder.sessions.advance import advance, give_up, graph
from builder.sessions.journal import FACTS, Diverged, Playback
from contract.cards import UserCard
from contract.effects import SaveDraft
from contract.machine import refusal
from contract.recording import Divergence, RecordedTurn, Recording, TurnOutcome
from contract.shape import JsonObject, facts, replace, without_defaults
from contract.turn import Context, Turn
from contract.workspace import Draft
from handlers.action_echo import echo, has_no_words

DIFF_LINES = 24
LINE_CHARACTERS = 200
PARTS = {"state": "state", "epoch": "state", "cards": "cards", "effects": "saved changes", "graph": "graph"}


def replay(recording: Recording) -> Divergence | None:
    """The first difference, if there is one."""
    player = _Player(recording)
    for recorded, following in zip_longest(recording.turns, recording.turns[1:]):
        state, wordless = player.session.state, has_no_words(recorded.turn.action, player.ctx)
        try:
            playback = Playback(recorded.asks, player.known())
            if (outcome := player.play(recorded.turn, playback, recorded)) and recorded.outcome:
                _compare(recorded.outcome, outcome, wordless)
                playback.finish()
                _check_next_turn(player.due, following.turn if following and following.turn.automatic else None)
        except Diverged as difference:
            return Divergence(turn=recorded.turn.number, state=state, message=str(difference))
    return None


def update(recording: Recording) -> Recording | Divergence:
    """Rewrites a recording with what today's handlers make of its turns, or says where that is impossible."""
    player, left = _Player(recording), deque(recording.turns)
    turns: list[RecordedTurn] = []
    parted: int | None = None  # the first turn that now saves something else
    while left or (player.due and turns[-1].outcome):
        if player.due and turns[-1].outcome:
            turn = player.due
            known = left and left[0].turn.automatic and left[0].turn.action.kind == turn.action.kind
            recorded = (
                left.popleft() if known else RecordedTurn(turn=turn, outcome=TurnOutcome(state=player.session.state))
            )
        elif (recorded := left.popleft()).turn.automatic:  # the session no longer takes this turn by itself
            parted = parted or (recorded.turn.number if _saved(recorded.outcome) else None)
            continue
        else:
            turn = replace(recorded.turn, number=len(turns) + 1)
        state, playback = player.session.state, Playback(recorded.asks, player.known())
        try:
            outcome = player.play(turn, playback, recorded)
            if parted and any(ask.port.startswith("workspace.") for ask in playback.asks):
                raise Diverged(f"Turn {parted} now saves something else, and reading that back was never recorded.")
        except Diverged as difference:
            return Divergence(turn=recorded.turn.number, state=state, message=str(difference))
        parted = parted or (recorded.turn.number if _saved(outcome) != _saved(recorded.outcome) else None)
        turns.append(RecordedTurn(turn=turn, asks=playback.asks, outcome=outcome))
    return replace(recording, turns=turns)


def _saved(outcome: TurnOutcome | None) -> str:
    return json.dumps(facts(outcome.effects)) if outcome and outcome.effects else ""


class _Player:
    """Holds the session's state in memory during a replay, as the database does for a live session."""

    def __init__(self, recording: Recording) -> None:
        self.session, self.ctx, self.draft = recording.session, Context(), recording.start
        self.due: Turn | None = None
        self._revisions = {self.draft.revision: self.draft}

    def known(self) -> dict[str, Callable[..., object]]:
        """Answers for reads that a recording lacks, because the handlers that made it did not ask.

        A read that is newer than a release gets the answer with which handlers act as they did in that release.
        """
        return {
            "runs.run": lambda run_id: None,
            "runs.failing": lambda workflow: [],
            "workspace.has_model": bool,
            "workspace.skill_names": list,
            "runs.outdated_pins": lambda before, after: [],
            "workspace.draft": lambda: self.draft,
            "workspace.revision": self._revisions.get,
            "workspace.published_revisions": list,
        }

    def play(self, turn: Turn, playback: Playback, recorded: RecordedTurn) -> TurnOutcome | None:
        self._admit(turn)
        if recorded.outcome is None:
            self.due = turn  # still under way, so only a stop can follow
            return None
        done = advance(playback.env, _as_meant(turn, recorded), self.session, self.ctx)
        if why := playback.unsaved():
            done = give_up(turn, self.session, self.ctx, why)
        result = done.result
        if recorded.outcome.graph:
            self.draft = recorded.outcome.graph.draft  # another session may have changed it
        for effect in result.effects:
            if isinstance(effect, SaveDraft):
                self.draft = Draft(revision=effect.base + 1, workflow=effect.workflow)
        self._revisions[self.draft.revision] = self.draft
        outcome = TurnOutcome(
            state=done.session.state,
            epoch=result.context.epoch,
            cards=[*echo(turn, self.ctx), *result.cards],
            effects=result.effects,
            graph=graph(self.draft, result.context) if done.redraws else None,
        )
        self.session, self.ctx, self.due = done.session, result.context, done.next_turn
        return outcome

    def _admit(self, turn: Turn) -> None:
        if turn.automatic:
            _check_next_turn(self.due, turn)
        elif turn.action.kind == "refresh_draft":
            return  # no button offers it
        elif why := refusal(turn.action, self.session, self.ctx, busy=self.due is not None):
            raise Diverged(f"The recorded {turn.action.kind} is now refused: {why}")


def _as_meant(turn: Turn, recorded: RecordedTurn) -> Turn:
    """In release 0.1.0 edits and test data were exact."""
    if turn.action.kind in ("edit_draft", "provide_testdata") and not all(
        a.question.startswith(FACTS) for a in recorded.asks if a.question
    ):
        return replace(turn, action=replace(turn.action, exact=True))
    return turn


def _check_next_turn(now: Turn | None, recorded: Turn | None) -> None:
    if now == recorded:
        return
    if now and recorded and now.action.kind == recorded.action.kind:
        difference = _diff(dump(without_defaults(recorded)), dump(without_defaults(now)))
        raise Diverged(f"The turn that follows by itself differs:\n{difference}")
    then, today = (f"go on with {turn.action.kind}" if turn else "wait for the user" for turn in (recorded, now))
    raise Diverged(f"The session used to {then}, and would now {today}.")


def _facts(outcome: TurnOutcome, wordless: bool) -> JsonObject:
    cards = [replace(card, text="") if isinstance(card, UserCard) and wordless else card for card in outcome.cards]
    cards = [replace(card, revision=None) if card.kind == "form" else card for card in cards]  # 0.1.0 had none
    return cast(JsonObject, facts(replace(outcome, cards=cards)))


def _compare(recorded: TurnOutcome, now: TurnOutcome, wordless: bool) -> None:
    """Compares as JSON or by `repr`, in which 1 is not true and the order of columns counts."""
    if recorded.model_dump_json() == now.model_dump_json():
        return
    before, after = _facts(recorded, wordless), _facts(now, wordless)
    parts = dict.fromkeys(name for key, name in PARTS.items() if repr(before.get(key)) != repr(after.get(key)))
    if parts:
        raise Diverged(f"There is a difference in the {' and the '.join(parts)}:\n{_diff(dump(before), dump(after))}")


def _diff(recorded: str, now: str) -> str:
    lines = list(islice(_changed_lines(recorded, now), DIFF_LINES + 1))
    return "\n".join([*lines[:DIFF_LINES], *["…"] * (len(lines) > DIFF_LINES)])


def _changed_lines(recorded: str, now: str) -> Iterator[str]:
    for line in difflib.unified_diff(recorded.splitlines(), now.splitlines(), "recorded", "now", n=2, lineterm=""):
        if line.startswith("@@"):
            yield "@@"  # its numbers would not be those of the file
        else:
            yield line if len(line) <= LINE_CHARACTERS else f"{line[:LINE_CHARACTERS]}…"
