"""Drives a building session from the terminal, through the same service as the page."""

import sys
from collections.abc import Sequence
from secrets import token_hex
from typing import TypeVar
from uuid import uuid4

import click

from builder.app import App
from builder.cli.results import wants_json
from builder.cli.terminal import is_interactive, show
from contract.access import LOCAL
from contract.cards import Card
from contract.errors import BadInput, refusing_invalid
from contract.frames import CardFrame, Frame, ProgressFrame, RefusedFrame, StateFrame, Submission
from contract.key_detection import MOVED, moved_notice
from contract.workspace import Draft

C = TypeVar("C", bound=Card)
MAX_KEYS = 20  # in one message
POLL_SECONDS = 1


class TerminalSession:
    def __init__(self, app: App, session_id: str | None = None) -> None:
        """Continues the given session, or creates one."""
        self.app = app
        self.view = app.sessions.view(session_id) if session_id else app.sessions.create()
        self.cards: list[Card] = []
        self.latest: list[Card] = []
        """The cards since the last action."""
        self._seen = sys.maxsize

    def act(self, kind: str, **fields: object) -> None:
        """Submits an action, and prints what follows until the session is idle."""
        offer = self.view.offer(kind)
        action = {"kind": kind, **(offer.arguments if offer else {}), **fields}
        self.latest = []
        with self.app.sessions.follow(self.view.id, self._seen) as feed:
            self._submit(action)
            before = self.view.version
            try:
                while self.view.busy or self.view.version <= before:
                    frames = feed.next(POLL_SECONDS)
                    for frame in frames:
                        self._handle_frame(frame)
                    if not frames:
                        self.app.sessions.settle(self.view.id, timeout=0)  # raises if the turn cannot be saved
            except KeyboardInterrupt:
                self._submit({"kind": "stop"})
                self.app.sessions.settle(self.view.id, POLL_SECONDS)
                raise

    def draft(self) -> Draft:
        return self.app.workflows.draft(self.view.workflow_id)

    def last(self, kind: type[C]) -> C | None:
        """Returns the newest card of that kind since the last action."""
        return next((card for card in reversed(self.latest) if isinstance(card, kind)), None)

    def _submit(self, action: dict[str, object]) -> None:
        with refusing_invalid():
            sent = Submission.model_validate({"id": uuid4().hex, "version": self.view.version, "action": action})
        answer = self.app.sessions.submit(self.view.id, sent, LOCAL)
        for _ in range(MAX_KEYS):
            if not (isinstance(answer, RefusedFrame) and answer.code == "holds_key"):
                break
            answer = self.app.sessions.submit(self.view.id, sent.model_copy(update=_handle_key(answer.error)), LOCAL)
        if isinstance(answer, RefusedFrame):
            raise BadInput(answer.error)

    def _handle_frame(self, frame: Frame) -> None:
        if isinstance(frame, StateFrame):
            self.view, self._seen = frame.session, frame.seq
        elif isinstance(frame, CardFrame):
            self.cards.append(frame.card)
            self.latest.append(frame.card)
            show_cards([frame.card])
        elif isinstance(frame, ProgressFrame) and _shows_progress():
            show(f"{frame.text}...", stderr=True)


def show_cards(cards: Sequence[Card]) -> None:
    if _shows_progress():
        from builder.cli.rendering import card_lines

        for card in cards:
            show(*card_lines(card), stderr=True)


def _shows_progress() -> bool:
    return is_interactive() or not wants_json()  # a person must see what they are asked to approve


def _handle_key(reason: str) -> dict[str, object]:
    if not is_interactive():
        name = f"{MOVED}key-{token_hex(5)}"  # steps can read a secret with this prefix
        show(moved_notice(name), stderr=True)
        return {"store_key_as": name}
    name = click.prompt(f"{reason} Name it to store it as a secret, or type - to send it anyway", err=True)
    return {"send_key": True} if name == "-" else {"store_key_as": name}
