"""A session driven from the terminal, through the same door as the page."""

import sys
from collections.abc import Sequence
from secrets import token_hex
from typing import TypeVar
from uuid import uuid4

import click
from pydantic import ValidationError

from builder.app import App
from builder.cli.results import wants_json
from builder.cli.terminal import at_a_terminal, show
from contract.access import LOCAL
from contract.cards import Card
from contract.errors import BadInput, as_sentence
from contract.frames import CardFrame, Frame, Offer, ProgressFrame, RefusedFrame, StateFrame, Submission
from contract.key_detection import MOVED, moved_notice
from contract.workspace import Draft

C = TypeVar("C", bound=Card)
MOST_KEYS = 20  # in one message
PATIENCE_SECONDS = 1


class TerminalSession:
    def __init__(self, app: App, session_id: str | None = None) -> None:
        """A new one, or that session from where it now stands."""
        self.app = app
        self.session = app.sessions.view(session_id) if session_id else app.sessions.create()
        self.cards: list[Card] = []
        self.latest: list[Card] = []
        """The cards since the last action."""
        self._seen = sys.maxsize

    def act(self, kind: str, **fields: object) -> None:
        """Take an action, and show what follows until the session rests."""
        offer = self.offer(kind)
        action = {"kind": kind, **(offer.arguments if offer else {}), **fields}
        self.latest = []
        with self.app.sessions.follow(self.session.id, self._seen) as feed:
            self._submit(action)
            before = self.session.version
            try:
                while self.session.busy or self.session.version <= before:
                    frames = feed.next(PATIENCE_SECONDS)
                    for frame in frames:
                        self._take(frame)
                    if not frames:
                        self.app.sessions.settle(self.session.id, timeout=0)  # raises if the turn cannot be saved
            except KeyboardInterrupt:
                self._submit({"kind": "stop"})
                self.app.sessions.settle(self.session.id, PATIENCE_SECONDS)
                raise

    def draft(self) -> Draft:
        return self.app.workflows.draft(self.session.workflow_id)

    def offer(self, kind: str) -> Offer | None:
        return next((offer for offer in self.session.offers if offer.action == kind), None)

    def last(self, kind: type[C]) -> C | None:
        """The newest card of that kind since the last action."""
        return next((card for card in reversed(self.latest) if isinstance(card, kind)), None)

    def _submit(self, action: dict[str, object]) -> None:
        try:
            sent = Submission.model_validate({"id": uuid4().hex, "version": self.session.version, "action": action})
        except ValidationError as error:
            raise BadInput(as_sentence(error)) from error
        answer = self.app.sessions.submit(self.session.id, sent, LOCAL)
        for _ in range(MOST_KEYS):
            if not (isinstance(answer, RefusedFrame) and answer.code == "holds_key"):
                break
            answer = self.app.sessions.submit(self.session.id, sent.model_copy(update=_about_key(answer.error)), LOCAL)
        if isinstance(answer, RefusedFrame):
            raise BadInput(answer.error)

    def _take(self, frame: Frame) -> None:
        if isinstance(frame, StateFrame):
            self.session, self._seen = frame.session, frame.seq
        elif isinstance(frame, CardFrame):
            self.cards.append(frame.card)
            self.latest.append(frame.card)
            show_cards([frame.card])
        elif isinstance(frame, ProgressFrame) and _is_watched():
            show(f"{frame.text}...", aside=True)


def show_cards(cards: Sequence[Card]) -> None:
    if _is_watched():
        from builder.cli.rendering import card_lines

        for card in cards:
            show(*card_lines(card), aside=True)


def _is_watched() -> bool:
    return at_a_terminal() or not wants_json()  # nobody is asked to approve what they were not shown


def _about_key(why: str) -> dict[str, object]:
    if not at_a_terminal():
        name = f"{MOVED}key-{token_hex(5)}"  # under such a name, steps get its value
        show(moved_notice(name), aside=True)
        return {"store_key_as": name}
    name = click.prompt(f"{why} Name it to store it as a secret, or type - to send it anyway", err=True)
    return {"send_key": True} if name == "-" else {"store_key_as": name}
