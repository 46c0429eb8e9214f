"""`sayflow replay`, and the pytest plugin that calls it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.context import FILE, open_app
from builder.cli.results import CommandResult, json_option, judged
from builder.cli.terminal import show

if TYPE_CHECKING:
    from contract.recording import Divergence, Recording


@dataclass(frozen=True)
class Finding:
    """How one file did."""

    ok: bool
    message: str
    divergence: "Divergence | None" = None
    more: dict[str, object] = field(default_factory=dict)


@click.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--update", is_flag=True, help="Accept the differences: rewrite each file that has one.")
@click.option("--live", is_flag=True, help="Take the user's turns again with today's planner, and compare verdicts.")
@json_option
def replay(files: tuple[Path, ...], update: bool, live: bool) -> CommandResult:
    """Run each recording in FILES through today's handlers, with no model, network or clock."""
    if update and live:
        raise click.UsageError("--live compares verdicts and rewrites nothing, so it cannot go with --update.")
    found = {str(file): _examine(file, _live if live else _update if update else _check) for file in files}
    failed = [finding.message for finding in found.values() if not finding.ok]
    data = {
        "ok": not failed,
        "divergences": [
            {"file": file, **finding.divergence.model_dump(mode="json")}
            for file, finding in found.items()
            if finding.divergence
        ],
        "files": [{"file": file, "ok": one.ok, "message": one.message, **one.more} for file, one in found.items()],
    }
    return judged(data, lambda: show(*(one.message for one in found.values())), next(iter(failed), None))


def _examine(file: Path, how: Callable[[Path, "Recording"], Finding]) -> Finding:
    """One bad file does not keep the others from their turn."""
    from builder.sessions.recordings import read_recording
    from contract.errors import BadInput

    try:
        return how(file, read_recording(file))
    except BadInput as error:
        return Finding(False, str(error))


def _check(file: Path, recording: "Recording") -> Finding:
    from builder.sessions.replay import replay
    from contract.wording import count

    if left := replay(recording):
        return Finding(False, f"{file}: {_where(left)}", left)
    return Finding(True, f"{file}: the same, in {count(len(recording.turns), 'turn')}.")


def _update(file: Path, recording: "Recording") -> Finding:
    from builder.files.text import write_text
    from builder.sessions.recordings import dump_recording
    from builder.sessions.replay import update
    from contract.recording import Divergence

    if (first := _check(file, recording)).divergence is None:
        return first
    updated = update(recording)
    if isinstance(updated, Divergence):
        why = f"{file} cannot be updated, and is as it was: {_where(updated)} Record the session again."
        return Finding(False, why, updated)
    write_text(file, dump_recording(updated))
    return Finding(True, f"{file}: updated. The first change is at {_where(first.divergence)}", more={"updated": True})


def _live(file: Path, recording: "Recording") -> Finding:
    from tempfile import TemporaryDirectory

    from builder.app import App
    from builder.sessions.live_replay import LiveReplay, fill_scratch_database

    home = open_app()
    planner = home.workspace.info().planner
    show(f"{file}: asking the planner ({planner})…", aside=True)
    with (
        TemporaryDirectory(prefix="sayflow-") as folder,
        App(home.settings.model_copy(update={"data": Path(folder), "database_url": ""}), models_of=home) as scratch,
    ):
        compared = LiveReplay(scratch.sessions, fill_scratch_database(scratch.db, home.db, recording)).compare(
            recording
        )
    ok = all(one.now == one.recorded for one in compared)
    summary = "the same verdicts" if ok else "other verdicts"
    lines = [f"{file}: {summary if compared else 'it has no test, so nothing was compared'} (planner: {planner})."]
    for one in compared:
        lines.append(f"  turn {one.turn}: recorded {one.recorded}, now {one.now or 'not tested'}")
        lines += [f"    {note}" for note in one.notes]
    return Finding(ok, "\n".join(lines), more={"planner": planner, "verdicts": [one.model_dump() for one in compared]})


def _where(left: "Divergence") -> str:
    return f"turn {left.turn}, in {left.state}. {left.message}"


@click.command("pytest-plugin")
def pytest_plugin() -> None:
    """Print the pytest plugin, to save as pytest_sayflow.py in a project that has an environment of its own."""
    click.echo((Path(__file__).parents[3] / "pytest_sayflow.py").read_text(encoding="utf-8"), nl=False)
