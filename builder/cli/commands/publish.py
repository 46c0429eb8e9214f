"""`sayflow publish`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.context import FILE, open_app, open_remote, open_workflow, server_option
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, failure_fields, text_result
from contract.errors import BadInput, refusing_invalid

if TYPE_CHECKING:
    from builder.app import App
    from contract.api import PublishOutcome


@sayflow.command()
@click.argument("file", type=FILE)
@click.option("--waive", metavar="REASON", help="Publish although the test had nothing to compare with.")
@click.option("--skill", is_flag=True, help="Also save it as a skill, for other workflows to call.")
@server_option
@failure_fields(workflow_id=None, version=None, api_key=None)
def publish(file: Path, waive: str | None, skill: bool, server: str | None) -> CommandResult:
    """Test the workflow in FILE, and make it the live version of the workflow of that name."""
    from builder.cli.session import show_cards
    from contract.access import LOCAL
    from contract.api import PublishFile

    if server and skill:
        raise click.UsageError("--skill cannot be used with --server.")
    secrets_before = [] if server else open_app().secrets.listing()
    with refusing_invalid("It cannot be published"):
        request = PublishFile(workflow=open_workflow(file, keep_keys=not server).workflow, waiver=waive)
    if server:
        remote = open_remote(server)
        outcome, address = remote.publish(request), remote.address
    else:
        app = open_app()
        outcome, address = app.sessions.publish(request, LOCAL, even_if_live=skill), app.settings.public_url
    show_cards(outcome.cards)
    if outcome.status == "awaits_approval":
        where = f"{address}/sessions/{outcome.session_id}"
        raise BadInput(f"Not published yet: the policy needs a second person. A publisher approves it at {where}.")
    if outcome.workflow_id is None:
        from builder.resources.inline_keys import remove_new_secrets

        undone = "" if server else remove_new_secrets(request.workflow, app.secrets, secrets_before)
        raise BadInput(f"{outcome.error}{undone}")

    name, changed = request.workflow.name, outcome.status == "published"
    saved = _save_as_skill(app, outcome, name) if skill else {}
    first_key = remote.first_key if server else partial(_first_key, app)
    key = first_key(outcome.workflow_id) if changed else None
    lines = [
        f"Version {outcome.version} of {name} {'is' if changed else 'was already'} live "
        + (f"at {address}." if server else "on `sayflow serve`."),
        f"Its API key, shown only now: {key}" if key else "Its API keys are unchanged.",
        *([f"It is version {saved['skill_version']} of the skill {saved['skill']}."] if saved else []),
    ]
    data = {"workflow_id": outcome.workflow_id, "version": outcome.version, "api_key": key, **saved}
    return text_result(data, *lines)


def _first_key(app: "App", workflow_id: str) -> str | None:
    return None if app.publishing.keys.listing(workflow_id) else app.publishing.keys.create(workflow_id)


def _save_as_skill(app: "App", outcome: "PublishOutcome", name: str) -> dict[str, str | int]:
    from builder.cli.session import TerminalSession
    from builder.store import skills
    from contract.cards import NoticeCard

    session = TerminalSession(app, outcome.session_id)
    if session.view.offer("accept_learning"):
        session.act("accept_learning")
    with app.db.read() as connection:
        own = [one.name for one in skills.names(connection, session.view.workflow_id) if one.own]
        known = list(filter(None, (skills.latest(connection, each) for each in (*own, name))))
    skill = next((one for one in known if (one.built or one.workflow).hash() == session.draft().workflow.hash()), None)
    if skill is None:
        notices = [card.text for card in (*outcome.cards, *session.cards) if isinstance(card, NoticeCard)]
        raise BadInput(
            f"Version {outcome.version} is live. {notices[-1] if notices else 'It was not saved as a skill.'}"
        )
    return {"skill": skill.name, "skill_version": skill.version}
