"""Takes a session to its review, with the decisions of the person at the terminal or of `--yes`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import click

from builder.cli.session import TerminalSession
from builder.cli.terminal import is_interactive
from builder.sessions.failure_summary import what_went_wrong
from contract import cards
from contract.planning import Question
from contract.states import PcState
from contract.wording import hint


class BuildOutcome(NamedTuple):
    status: Literal["built", "needs_input", "failed"]
    message: str


class BuildDriver:
    """`--yes` accepts plans and repairs. It never answers a question, waives a warning or changes an expectation."""

    def __init__(
        self, session: TerminalSession, yes: bool, prefer_audited: bool = False, use: Sequence[str] = ()
    ) -> None:
        self._session, self._yes, self._use = session, yes, use
        self._policy = "prefer_audited" if prefer_audited else "ask"
        self._can_ask = not yes and is_interactive()
        self._done: set[str] = set()
        self._shortfalls: list[str] = []

    def run(self) -> BuildOutcome:
        while (outcome := self._decide()) is None:
            pass
        return outcome

    def _decide(self) -> BuildOutcome | None:
        """Takes the next action, or returns the outcome if there is none to take."""
        match self._session.view.state:
            case PcState.review:
                summary = self._session.last(cards.SummaryCard)
                if summary is None:
                    return self._stopped()
                return BuildOutcome("built", "\n".join([summary.headline, *self._shortfalls]))
            case PcState.goal_analysis:
                return self._requirements()
            case PcState.resource_recommendation if self._first_time("resources"):
                return self._resources()
            case PcState.plan_approval:
                return self._plan()
            case PcState.await_testdata if not self._session.last(cards.ErrorCard) and self._first_time("samples"):
                self._session.act("provide_testdata")
            case PcState.await_repair if self._session.view.offer("approve_repair"):
                return self._approve("approve_repair", "Apply this repair?", self._yes)
            case PcState.await_repair if self._session.view.offer("accept_outputs"):
                why = "The change gives other results than the examples expect. Give new ones with --examples."
                return self._approve("accept_outputs", "Are the new results right?", False, why)
            case PcState.execution if self._can_ask and (asked := self._session.last(cards.ChallengeCard)):
                self._session.act("say", text=_prompt(asked.questions[0]))
            case _:
                return self._stopped()
        return None

    def _first_time(self, what: str) -> bool:
        first = what not in self._done
        self._done.add(what)
        return first

    def _requirements(self) -> BuildOutcome | None:
        form = self._session.last(cards.FormCard)
        if form and form.questions and self._can_ask:
            self._session.act("submit_requirements", answers={asked.id: _prompt(asked) for asked in form.questions})
        elif form and not form.questions and not self._session.last(cards.ErrorCard) and self._first_time("plan"):
            self._session.act("submit_requirements")
        else:
            return self._stopped()
        return None

    def _resources(self) -> BuildOutcome | None:
        session, card = self._session, self._session.last(cards.ResourceSelectCard)
        matching = [one for one in card.resources if one.want and one.state != "missing"] if card else []
        names = [one.name for one in matching]
        if unknown := [name for name in self._use if name not in names]:
            return BuildOutcome(
                "needs_input", f"{unknown[0]} is not a resource that fits this plan.{hint(unknown[0], names)}"
            )
        choices = {one.want: one.name for one in matching if one.name in self._use}
        session.act("confirm_resources", conflict_policy=self._policy, choices=choices)
        if (card := session.last(cards.ResourceSelectCard)) is None:
            return None
        if not self._can_ask:
            return BuildOutcome("needs_input", " ".join([*card.questions, "Pass --use NAME, or --prefer-audited."]))
        for want in dict.fromkeys(one.want for one in matching if one.want not in choices):
            candidates = [one for one in matching if one.want == want]
            if not any(one.chosen for one in candidates):
                choice_type = click.Choice([one.name for one in candidates])
                choices[want] = click.prompt(f"Which {candidates[0].kind} should it use?", type=choice_type, err=True)
        session.act("confirm_resources", choices=choices)
        return None

    def _plan(self) -> BuildOutcome | None:
        plan = self._session.last(cards.PlanCard)
        if plan is None:
            return self._stopped()
        self._shortfalls = [claim.shortfall() for claim in plan.coverage if claim.lacks]
        if not plan.needs_waiver:
            return self._approve("approve_plan", "Build this plan?", self._yes)
        why = " ".join([*(f"Left out: {left}" for left in plan.left_out), *self._shortfalls, *plan.warnings])
        return self._approve("approve_plan", "Build it all the same?", False, why, waive=True)

    def _approve(
        self, action: str, question: str, approved: bool, why: str = "", **fields: object
    ) -> BuildOutcome | None:
        if approved or (self._can_ask and click.confirm(question, err=True)):
            self._session.act(action, **fields)
            return None
        return BuildOutcome("needs_input", why or "It waits for approval. Pass --yes, or go on in the page.")

    def _stopped(self) -> BuildOutcome:
        session = self._session
        if session.last(cards.ErrorCard):
            is_input_error = session.view.state is PcState.await_testdata
            return BuildOutcome("needs_input" if is_input_error else "failed", what_went_wrong(session.latest))
        question_card = session.last(cards.ChallengeCard) or session.last(cards.FormCard)
        if isinstance(question_card, cards.ChallengeCard) and not question_card.questions:
            return BuildOutcome("needs_input", question_card.reason)
        text_card = session.last(cards.AssistantTurnCard) or session.last(cards.NoticeCard)
        questions = [_with_choices(question) for question in question_card.questions] if question_card else []
        return BuildOutcome("needs_input", " ".join([text_card.text if text_card else "", *questions]).strip())


def _with_choices(question: Question) -> str:
    return f"{question.text} ({' | '.join(question.choices)})" if question.choices else question.text


def _prompt(question: Question) -> str:
    return str(click.prompt(_with_choices(question), err=True))
