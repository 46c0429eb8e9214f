"""The decisions on a conversation's way to its review, made by the person at the terminal or by `--yes`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import click

from builder.cli.session import TerminalSession
from builder.cli.terminal import at_a_terminal
from builder.sessions.failure_summary import what_went_wrong
from contract import cards
from contract.planning import Question
from contract.states import PcState
from contract.workflow.names import hint


@dataclass(frozen=True)
class BuildOutcome:
    status: Literal["built", "needs_input", "failed"]
    message: str


class BuildDriver:
    """`--yes` accepts plans and repairs. It never answers a question, waives a warning or changes an expectation."""

    def __init__(self, talk: TerminalSession, yes: bool, prefer_audited: bool = False, use: Sequence[str] = ()) -> None:
        self._talk, self._yes, self._use = talk, yes, use
        self._policy = "prefer_audited" if prefer_audited else "ask"
        self._can_ask = not yes and at_a_terminal()
        self._done: set[str] = set()

    def take_all(self) -> BuildOutcome:
        while (outcome := self._decide()) is None:
            pass
        return outcome

    def _decide(self) -> BuildOutcome | None:
        """Take the next action, or say how it ends."""
        match self._talk.session.state:
            case PcState.review:
                summary = self._talk.last(cards.SummaryCard)
                return BuildOutcome("built", summary.headline) if summary else self._dead_end()
            case PcState.goal_analysis:
                return self._requirements()
            case PcState.resource_recommendation if self._first_time("resources"):
                return self._resources()
            case PcState.plan_approval:
                return self._plan()
            case PcState.await_testdata if not self._talk.last(cards.ErrorCard) and self._first_time("samples"):
                self._talk.act("provide_testdata")
            case PcState.await_repair if self._talk.offer("approve_repair"):
                return self._approve("approve_repair", "Apply this repair?", self._yes)
            case PcState.await_repair if self._talk.offer("accept_outputs"):
                why = "The change gives other results than the examples expect. Give new ones with --examples."
                return self._approve("accept_outputs", "Are the new results right?", False, why)
            case PcState.execution if self._can_ask and (asked := self._talk.last(cards.ChallengeCard)):
                self._talk.act("say", text=_prompt(asked.questions[0]))
            case _:
                return self._dead_end()
        return None

    def _first_time(self, what: str) -> bool:
        first = what not in self._done
        self._done.add(what)
        return first

    def _requirements(self) -> BuildOutcome | None:
        form = self._talk.last(cards.FormCard)
        if form and form.questions and self._can_ask:
            self._talk.act("submit_requirements", answers={asked.id: _prompt(asked) for asked in form.questions})
        elif form and not form.questions and not self._talk.last(cards.ErrorCard) and self._first_time("plan"):
            self._talk.act("submit_requirements")
        else:
            return self._dead_end()
        return None

    def _resources(self) -> BuildOutcome | None:
        talk, card = self._talk, self._talk.last(cards.ResourceSelectCard)
        fitting = [one for one in card.resources if one.want and one.state != "missing"] if card else []
        names = [one.name for one in fitting]
        if stray := [name for name in self._use if name not in names]:
            return BuildOutcome(
                "needs_input", f"{stray[0]} is not a resource that fits this plan.{hint(stray[0], names)}"
            )
        choices = {one.want: one.name for one in fitting if one.name in self._use}
        talk.act("confirm_resources", conflict_policy=self._policy, choices=choices)
        if (card := talk.last(cards.ResourceSelectCard)) is None:
            return None
        if not self._can_ask:
            return BuildOutcome("needs_input", " ".join([*card.questions, "Pass --use NAME, or --prefer-audited."]))
        for want in dict.fromkeys(one.want for one in fitting if one.want not in choices):
            rivals = [one for one in fitting if one.want == want]
            if not any(one.chosen for one in rivals):
                among = click.Choice([one.name for one in rivals])
                choices[want] = click.prompt(f"Which {rivals[0].kind} should it use?", type=among, err=True)
        talk.act("confirm_resources", choices=choices)
        return None

    def _plan(self) -> BuildOutcome | None:
        plan = self._talk.last(cards.PlanCard)
        if plan is None:
            return self._dead_end()
        if not plan.needs_waiver:
            return self._approve("approve_plan", "Build this plan?", self._yes)
        why = " ".join([*(f"Left out: {left}" for left in plan.left_out), *plan.warnings])
        return self._approve("approve_plan", "Build it all the same?", False, why, waive=True)

    def _approve(
        self, action: str, question: str, agreed: bool, why: str = "", **fields: object
    ) -> BuildOutcome | None:
        if agreed or (self._can_ask and click.confirm(question, err=True)):
            self._talk.act(action, **fields)
            return None
        return BuildOutcome("needs_input", why or "It waits for approval. Pass --yes, or go on in the page.")

    def _dead_end(self) -> BuildOutcome:
        talk = self._talk
        if talk.last(cards.ErrorCard):
            about_input = talk.session.state is PcState.await_testdata
            return BuildOutcome("needs_input" if about_input else "failed", what_went_wrong(talk.latest))
        asking = talk.last(cards.ChallengeCard) or talk.last(cards.FormCard)
        if isinstance(asking, cards.ChallengeCard) and not asking.questions:
            return BuildOutcome("needs_input", asking.reason)
        said = talk.last(cards.AssistantTurnCard) or talk.last(cards.NoticeCard)
        questions = [_with_choices(question) for question in asking.questions] if asking else []
        return BuildOutcome("needs_input", " ".join([said.text if said else "", *questions]).strip())


def _with_choices(question: Question) -> str:
    return f"{question.text} ({' | '.join(question.choices)})" if question.choices else question.text


def _prompt(question: Question) -> str:
    return str(click.prompt(_with_choices(question), err=True))
