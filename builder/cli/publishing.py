"""`sayflow publish`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.output import FILE, Ending, failing_with, json_option, open_app, show

if TYPE_CHECKING:
    from builder.cli.conversation import Conversation
    from contract.workflow.model import Workflow


@click.command()
@click.argument("file", type=FILE)
@click.option("--waive", metavar="REASON", help="Publish although the test had nothing to compare with.")
@json_option
@failing_with(workflow_id=None, version=None, api_key=None)
def publish(file: Path, waive: str | None) -> Ending:
    """Test the workflow in FILE, and make it the live version of the workflow of that name."""
    from builder.cli.conversation import Conversation
    from builder.files.workflows import read_workflow
    from contract.errors import BadInput

    workflow, app = read_workflow(file), open_app()
    talk = Conversation(app, app.published_as(workflow.name))
    workflow_id = talk.session.workflow_id
    before = app.draft(workflow_id)
    talk.act("open_workflow", workflow=workflow)
    try:
        _pass_the_gate(talk, workflow, waive)
    except BadInput:
        if before.revision:  # the draft may hold work from the page
            talk.act("restore", revision=before.revision)
        raise

    version = app.versions(workflow_id)[0].number
    key = None if app.publishing.keys.of(workflow_id) else app.publishing.keys.create(workflow_id)
    lines = [
        f"Version {version} of {workflow.name} is live on `sayflow serve`.",
        f"Its API key, shown only now: {key}" if key else "Its API keys are unchanged.",
    ]
    return Ending({"workflow_id": workflow_id, "version": version, "api_key": key}, lambda: show(*lines))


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
        draft = talk.app.draft(talk.session.workflow_id).workflow
        if draft.model_copy(update={"examples": workflow.examples}).hash() != workflow.hash():
            raise BadInput("Not published: the file passes only after a repair. See `sayflow fix`.")
        talk.act("publish_workflow", waiver=waive)
    if talk.session.state not in (PcState.await_learning, PcState.complete):
        tested, error = talk.last(TestResultCard), talk.last(ErrorCard)
        causes = [tested.headline if tested else "", f"{error.message} {error.next}" if error else ""]
        raise BadInput(f"Not published. {' '.join(causes).strip()}")
