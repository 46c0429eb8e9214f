"""`sayflow replay`, and the pytest plugin that calls it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.context import FILE, open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result
from builder.cli.terminal import show
from contract.errors import BadInput
from contract.shape import replace
from contract.wording import count

if TYPE_CHECKING:
    from contract.recording import Divergence, Recording


@dataclass(frozen=True)
class FileResult:
    ok: bool
    message: str
    divergence: "Divergence | None" = None
    extra: dict[str, object] = field(default_factory=dict)


@sayflow.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--update", is_flag=True, help="Accept the differences: rewrite each file that has one.")
@click.option("--live", is_flag=True, help="Take the user's turns again with today's planner, and compare verdicts.")
def replay(files: tuple[Path, ...], update: bool, live: bool) -> CommandResult:
    """Run each recording in FILES through today's handlers, with no model, network or clock."""
    if update and live:
        raise click.UsageError("--live compares verdicts and rewrites nothing, so it cannot go with --update.")
    found = {str(file): _replay_file(file, _live if live else _update if update else _check) for file in files}
    failed = [finding.message for finding in found.values() if not finding.ok]
    data = {
        "ok": not failed,
        "divergences": [
            {"file": file, **finding.divergence.model_dump(mode="json")}
            for file, finding in found.items()
            if finding.divergence
        ],
        "files": [{"file": file, "ok": one.ok, "message": one.message, **one.extra} for file, one in found.items()],
    }
    return text_result(data, *(one.message for one in found.values()), error=next(iter(failed), None))


def _replay_file(file: Path, replayer: Callable[[Path, "Recording"], FileResult]) -> FileResult:
    """Returns a bad file's error as its result, so that the other files are still replayed."""
    from builder.sessions.recordings import read_recording

    try:
        return replayer(file, read_recording(file))
    except BadInput as error:
        return FileResult(False, str(error))


def _check(file: Path, recording: "Recording") -> FileResult:
    from builder.sessions.replay import replay

    if divergence := replay(recording):
        return FileResult(False, f"{file}: {_describe(divergence)}", divergence)
    return FileResult(True, f"{file}: the same, in {count(len(recording.turns), 'turn')}.")


def _update(file: Path, recording: "Recording") -> FileResult:
    from builder.files.text import write_text
    from builder.sessions.recordings import dump_recording
    from builder.sessions.replay import update
    from contract.recording import Divergence

    if (first := _check(file, recording)).divergence is None:
        return first
    updated = update(recording)
    if isinstance(updated, Divergence):
        why = f"{file} cannot be updated, and is as it was: {_describe(updated)} Record the session again."
        return FileResult(False, why, updated)
    write_text(file, dump_recording(updated))
    return FileResult(
        True, f"{file}: updated. The first change is at {_describe(first.divergence)}", extra={"updated": True}
    )


def _live(file: Path, recording: "Recording") -> FileResult:
    from tempfile import TemporaryDirectory

    from builder.app import App
    from builder.sessions.live_replay import LiveReplay, fill_scratch_database

    home = open_app()
    planner = home.workspace.info().planner
    show(f"{file}: asking the planner ({planner})…", stderr=True)
    with (
        TemporaryDirectory(prefix="sayflow-") as folder,
        App(replace(home.settings, data=Path(folder), database_url=""), models_of=home) as scratch,
    ):
        replayer = LiveReplay(scratch.sessions, fill_scratch_database(scratch.db, home.db, recording))
        compared = list(replayer.compare(recording))
    ok = all(one.now == one.recorded for one in compared)
    summary = "the same verdicts" if ok else "other verdicts"
    lines = [f"{file}: {summary if compared else 'it has no test, so nothing was compared'} (planner: {planner})."]
    for one in compared:
        lines.append(f"  turn {one.turn}: recorded {one.recorded}, now {one.now or 'not tested'}")
        lines += [f"    {note}" for note in one.notes]
    return FileResult(
        ok, "\n".join(lines), extra={"planner": planner, "verdicts": [one.model_dump() for one in compared]}
    )


def _describe(divergence: "Divergence") -> str:
    return f"turn {divergence.turn}, in {divergence.state}. {divergence.message}"


@sayflow.command("pytest-plugin", cls=click.Command)
def pytest_plugin() -> None:
    """Print the pytest plugin, to save as pytest_sayflow.py in a project that has an environment of its own."""
    click.echo((Path(__file__).parents[3] / "pytest_sayflow.py").read_text(encoding="utf-8"), nl=False)
