"""`sayflow publish`."""

from pathlib import Path

import click

from builder.cli.output import FILE, Ending, failure, json_option, open_app, show


@click.command()
@click.argument("file", type=FILE)
@click.option("--waive", metavar="REASON", help="Publish although the test had nothing to compare with.")
@json_option
def publish(file: Path, waive: str | None) -> Ending:
    """Test the workflow in FILE, and make it the live version of the workflow of that name."""
    from builder.cli.conversation import Conversation
    from builder.files.workflows import read_workflow
    from contract.cards import ErrorCard, TestResultCard
    from contract.states import PcState

    workflow, app = read_workflow(file), open_app()
    talk = Conversation(app, app.published_as(workflow.name))
    talk.act("open_workflow", workflow=workflow)
    talk.act("run_test")
    if talk.session.state is PcState.await_testdata and not talk.last(ErrorCard):
        if not waive:
            return failure("Not published: it has no example to prove it. Add one, or pass --waive REASON.")
        talk.act("provide_testdata")
    if talk.session.state is PcState.review:
        if app.draft(talk.session.workflow_id).workflow.steps != workflow.steps:
            return failure("Not published: the file passes only after a repair. See `sayflow fix`.")
        talk.act("publish_workflow", waiver=waive)
    if talk.session.state not in (PcState.await_learning, PcState.complete):
        tested, error = talk.last(TestResultCard), talk.last(ErrorCard)
        causes = [tested.headline if tested else "", f"{error.message} {error.next}" if error else ""]
        return failure(f"Not published. {' '.join(causes).strip()}")

    workflow_id = talk.session.workflow_id
    version = app.versions(workflow_id)[0].number
    key = None if app.has_key(workflow_id) else app.create_key(workflow_id)
    lines = [
        f"Version {version} of {workflow.name} is live on `sayflow serve`.",
        f"Its API key, shown only now: {key}" if key else "Its API keys are unchanged.",
    ]
    return Ending({"workflow_id": workflow_id, "version": version, "api_key": key}, lambda: show(*lines))
