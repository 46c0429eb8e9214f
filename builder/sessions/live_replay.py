"""Takes a recording's user turns again with today's planner, and compares the verdicts."""

from collections.abc import Iterator, Sequence
from itertools import count

from builder.sessions.journal import answer_of
from builder.sessions.service import Sessions
from builder.store import preferences, workflows
from builder.store.database import Database
from builder.store.tables import skills
from contract import actions
from contract.cards import Card, ChallengeCard, ErrorCard, FormCard, TestResultCard
from contract.effects import SaveDraft
from contract.errors import refusing_invalid
from contract.frames import CanvasFrame, CardFrame, Offer, RefusedFrame, Submission
from contract.recording import RecordedTurn, Recording, VerdictComparison
from contract.runs import Report
from contract.states import PcState
from contract.workspace import Policy

ACTOR = "replay"


def fill_scratch_database(scratch: Database, home: Database, recording: Recording) -> str:
    """Fills an empty database with the user's skills, the recorded policy and the first draft. Returns the
    workflow's id.
    """
    with home.read() as source, scratch.write() as connection:
        for row in skills.every(source):
            skills.add(connection, **row._asdict())
        if isinstance(policy := _answer(recording.turns, "workspace.policy"), Policy):
            preferences.put(connection, policy)
        workflow_id, start = workflows.create(connection), recording.start
        for base in range(start.revision):  # so that revisions keep their numbers
            workflows.save_draft(
                connection, workflow_id, SaveDraft(base=base, workflow=start.workflow, reason=""), ACTOR
            )
    return workflow_id


class LiveReplay:
    def __init__(self, sessions: Sessions, workflow_id: str) -> None:
        self._sessions, self._view = sessions, sessions.create(workflow_id)
        self._ids = count(1)
        self._seen = self._revision = 0
        self._cards: list[Card] = []
        self._notes: list[str] = []
        self._catch_up()

    def compare(self, recording: Recording) -> Iterator[VerdictComparison]:
        """One for each turn of the user's that led to a test. Repairs count towards the turn that needed them."""
        for group in _user_turns(recording.turns):
            before = len(self._cards)
            self._take(group)
            if recorded := _last_report([card for turn in group if turn.outcome for card in turn.outcome.cards]):
                self._repair(group, recorded)
                now = _last_report(self._cards[before:])
                number, verdict = group[0].turn.number, now.verdict if now else None
                yield VerdictComparison(turn=number, recorded=recorded.verdict, now=verdict, notes=self._notes)
                self._notes = []

    def _take(self, group: Sequence[RecordedTurn]) -> None:
        first = group[0]
        if first.outcome is None or isinstance(first.turn.action, actions.Stop | actions.RefreshDraft):
            return  # these changed nothing
        kind = first.turn.action.kind
        self._confirm_forms(kind)
        if offer := self._view.offer(kind):
            self._act(self._for_today(first, offer))
        else:
            self._notes.append(f"Turn {first.turn.number}, {kind}, was not on offer.")

    def _confirm_forms(self, wanted: str) -> None:
        """Confirms the forms at which today's planner waits and the recorded one did not. It answers no question."""
        form = next((card for card in reversed(self._cards) if isinstance(card, FormCard)), None)
        if not self._view.offer(wanted) and self._view.offer("submit_requirements") and form and not form.questions:
            self._act(actions.SubmitRequirements())
        if not self._view.offer(wanted) and self._view.offer("confirm_resources"):
            self._act(actions.ConfirmResources())

    def _for_today(self, recorded: RecordedTurn, offer: Offer) -> actions.Action:
        action = recorded.turn.action
        changes: dict[str, object] = dict(offer.arguments)
        if getattr(action, "real_writes", False):
            changes["real_writes"] = False
            self._notes.append(f"The writes of turn {recorded.turn.number} were simulated this time.")
        if isinstance(action, actions.EditDraft) and recorded.outcome and recorded.outcome.effects:
            changes["revision"] = self._revision
        if isinstance(action, actions.ProvideTestdata):
            changes["revision"] = None
        if isinstance(action, actions.Fix) and (example := _answer([recorded], "runs.as_example")):
            changes.update(run_id=None, examples=[*action.examples, example])
        return action.model_copy(update=changes)

    def _repair(self, group: Sequence[RecordedTurn], recorded: Report) -> None:
        """Approve repairs, unless the user left the fault as it was. New results count only if they are the same."""
        taken = [turn.turn.action.kind for turn in group if not turn.turn.automatic]
        left_it = any(turn.outcome and turn.outcome.state is PcState.await_repair for turn in group[-1:])
        repairs, allowed = 0, taken.count("approve_repair")
        while (offer := self._view.offer("approve_repair")) and (repairs < allowed or not left_it):
            repairs += 1
            if not self._act(actions.ApproveRepair.model_validate(offer.arguments)):
                break
        if repairs != allowed:
            self._notes.append(f"Repairs approved: {repairs} now, {allowed} in the recording.")
        if "accept_outputs" in taken and (offer := self._view.offer("accept_outputs")):
            now = _last_report(self._cards)
            if now and [result.actual for result in now.results] == [result.actual for result in recorded.results]:
                self._act(actions.AcceptOutputs.model_validate(offer.arguments))
            else:
                self._notes.append("The new results are not those that the user accepted.")

    def _act(self, action: actions.Action) -> bool:
        """Whether it was taken, and led to no error."""
        submission = Submission(id=str(next(self._ids)), version=self._view.version, action=action)
        answer = self._sessions.submit(self._view.id, submission, ACTOR)
        if isinstance(answer, RefusedFrame):
            self._notes.append(answer.error)
            return False
        self._view = self._sessions.settle(self._view.id)
        cards = self._catch_up()
        self._notes += filter(None, map(_obstacle, cards))
        return not any(isinstance(card, ErrorCard) for card in cards)

    def _catch_up(self) -> list[Card]:
        frames = self._sessions.frames(self._view.id, self._seen)
        self._seen += len(frames)
        self._revision = max([self._revision, *(f.revision for f in frames if isinstance(f, CanvasFrame))])
        cards = [frame.card for frame in frames if isinstance(frame, CardFrame)]
        self._cards += cards
        return cards


def _user_turns(turns: Sequence[RecordedTurn]) -> Iterator[list[RecordedTurn]]:
    """Groups each turn of the user's with the turns and repairs that followed from it."""
    group: list[RecordedTurn] = []
    for recorded in turns:
        follows = recorded.turn.automatic or recorded.turn.action.kind in ("approve_repair", "accept_outputs")
        if group and not follows:
            yield group
            group = []
        group.append(recorded)
    if group:
        yield group


def _answer(turns: Sequence[RecordedTurn], port: str) -> object:
    with refusing_invalid(f"The recorded answer of {port} cannot be read"):
        return next((answer_of(ask) for t in turns for ask in t.asks if ask.port == port and not ask.failure), None)


def _last_report(cards: Sequence[Card]) -> Report | None:
    return next((card.report for card in reversed(cards) if isinstance(card, TestResultCard)), None)


def _obstacle(card: Card) -> str | None:
    match card:
        case ErrorCard():
            return f"{card.title}. {card.message}"
        case ChallengeCard(questions=[]):
            return card.reason
        case ChallengeCard() | FormCard() if card.questions:
            return f"It asked: {' '.join(question.text for question in card.questions)}"
    return None
