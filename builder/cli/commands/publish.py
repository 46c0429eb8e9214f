"""`sayflow publish`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.endings import Ending, failing_with, json_option
from builder.cli.opening import FILE, open_app, open_remote, open_workflow, server_option
from builder.cli.terminal import show

if TYPE_CHECKING:
    from builder.cli.conversation import Conversation
    from builder.cli.remote import Remote
    from contract.workflow.model import Workflow


@click.command()
@click.argument("file", type=FILE)
@click.option("--waive", metavar="REASON", help="Publish although the test had nothing to compare with.")
@click.option("--skill", is_flag=True, help="Also save it as a skill, for other workflows to call.")
@server_option
@json_option
@failing_with(workflow_id=None, version=None, api_key=None)
def publish(file: Path, waive: str | None, skill: bool, server: str | None) -> Ending:
    """Test the workflow in FILE, and make it the live version of the workflow of that name."""
    from builder.cli.conversation import Conversation

    if server and skill:
        raise click.UsageError("--skill cannot be used with --server.")
    workflow = open_workflow(file, keep_keys=not server).workflow
    if server:
        return _publish_at(open_remote(server), workflow, waive)
    app = open_app()
    talk = Conversation(app, app.published_as(workflow.name))
    workflow_id = talk.session.workflow_id
    _replace_and_publish(talk, workflow, waive)

    version = next(version.number for version in app.versions(workflow_id) if version.live)
    saved = {"skill_version": _save_as_skill(talk, workflow, version)} if skill else {}
    key = None if app.publishing.keys.of(workflow_id) else app.publishing.keys.create(workflow_id)
    lines = [
        f"Version {version} of {workflow.name} is live on `sayflow serve`.",
        f"Its API key, shown only now: {key}" if key else "Its API keys are unchanged.",
        *(f"It is version {number} of the skill {workflow.name}." for number in saved.values()),
    ]
    return Ending({"workflow_id": workflow_id, "version": version, "api_key": key, **saved}, lambda: show(*lines))


def _publish_at(remote: "Remote", workflow: "Workflow", waive: str | None) -> Ending:
    from builder.cli.remote import RemoteConversation

    workflow_id, key = remote.published_as(workflow.name), None
    live = [version for version in remote.versions(workflow_id) if version.live] if workflow_id else []
    changed = not (live and live[0].workflow_hash == workflow.hash())
    if changed:
        talk = RemoteConversation(remote, workflow_id)
        changed = _replace_and_publish(talk, workflow, waive, live[0].workflow_hash if live else None)
    if changed:
        workflow_id = talk.session.workflow_id
        live, key = [version for version in remote.versions(workflow_id) if version.live], remote.first_key(workflow_id)
    lines = [
        f"Version {live[0].number} of {workflow.name} {'is' if changed else 'was already'} live at {remote.address}.",
        f"Its API key, shown only now: {key}" if key else "Its API keys are unchanged.",
    ]
    return Ending({"workflow_id": workflow_id, "version": live[0].number, "api_key": key}, lambda: show(*lines))


def _replace_and_publish(
    talk: "Conversation", workflow: "Workflow", waive: str | None, live: str | None = None
) -> bool:
    """False if it has the hash `live` once its keys are moved, which only the server can tell."""
    from contract.errors import BadInput

    before = talk.draft()
    talk.act("open_workflow", workflow=workflow)
    if talk.draft().workflow.hash() == live:
        if talk.draft().revision != before.revision:
            talk.act("restore", revision=before.revision)
        return False
    try:
        _pass_the_gate(talk, talk.draft().workflow, waive)  # in which a server may have moved a key
    except BadInput:
        if before.revision and not _awaits_approval(talk):  # the draft may hold work from the page
            talk.act("restore", revision=before.revision)
        raise
    return True


def _save_as_skill(talk: "Conversation", workflow: "Workflow", version: int) -> int:
    from builder.store import skills
    from contract.cards import NoticeCard
    from contract.errors import BadInput

    if talk.offer("accept_learning"):
        talk.act("accept_learning")
    with talk.app.db.read() as connection:
        skill = skills.latest(connection, workflow.name)
    if skill is None or (skill.built or skill.workflow).hash() != workflow.hash():
        notice = talk.last(NoticeCard)
        raise BadInput(f"Version {version} is live. {notice.text if notice else 'It was not saved as a skill.'}")
    return skill.version


def _awaits_approval(talk: "Conversation") -> bool:
    from contract.cards import DecisionCard, SummaryCard

    review = talk.last(SummaryCard)
    return bool(review and review.not_by and talk.last(DecisionCard))


def _pass_the_gate(talk: "Conversation", workflow: "Workflow", waive: str | None) -> None:
    from contract.cards import ErrorCard, TestResultCard
    from contract.errors import BadInput
    from contract.states import PcState

    talk.act("run_test")
    if talk.session.state is PcState.await_testdata and not talk.last(ErrorCard):
        if not waive:
            raise BadInput("Not published: it has no example to prove it. Add one, or pass --waive REASON.")
        talk.act("provide_testdata")
    if talk.session.state is PcState.review:
        draft = talk.draft().workflow
        if draft.model_copy(update={"examples": workflow.examples}).hash() != workflow.hash():
            raise BadInput("Not published: the file passes only after a repair. See `sayflow fix`.")
        talk.act("publish_workflow", waiver=waive)
        if _awaits_approval(talk):
            where = talk.link
            raise BadInput(f"Not published yet: the policy needs a second person. A publisher approves it at {where}.")
    if talk.session.state not in (PcState.await_learning, PcState.complete):
        tested, error = talk.last(TestResultCard), talk.last(ErrorCard)
        causes = [tested.headline if tested else "", f"{error.message} {error.next}" if error else ""]
        raise BadInput(f"Not published. {' '.join(causes).strip()}")
